"""Settings: given values, over `OUTRIDER_*` variables, over config.toml, over defaults."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from ._errors import OutriderError

T = TypeVar("T", str, int, float, bool, tuple[str, ...])
PREFIX = "OUTRIDER_"
TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "0"), False
)


@dataclass(frozen=True)
class Setting(Generic[T]):
    """A named setting. Its default gives its type; a tuple is a comma-separated list."""

    name: str
    default: T
    description: str
    secret: bool = False

    def parse(self, value: object) -> T:
        """Read a value as it stands in the environment or in config.toml."""
        text = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value).strip()
        kind: Any = type(self.default)
        if kind is tuple:
            return cast("T", tuple(text.replace(",", " ").split()))
        try:
            parsed = TRUTH[text.lower()] if kind is bool else kind(text)
            if kind in (int, float) and not 0 <= parsed < math.inf:
                raise ValueError(text)
        except (KeyError, ValueError):
            wanted = {bool: "true or false", int: "a whole number, 0 or more"}
            raise bad_setting(
                f"{self.name} must be {wanted.get(kind, 'a number, 0 or more')}, not {text!r}."
            ) from None
        return cast("T", parsed)


DATA_DIR = Setting("DATA_DIR", "", "The data folder; by default the platform's. Environment only.")
CACHE_DIR = Setting("CACHE_DIR", "", "The folder for models; by default the platform's cache.")
ALLOW_PRIVATE: Setting[tuple[str, ...]] = Setting(
    "ALLOW_PRIVATE", (), "Loopback or private hosts and CIDR ranges that may be fetched."
)
PROXY = Setting(
    "PROXY", "", "A proxy in place of the environment's: http, https or socks5; or `none`.", True
)
NO_PROXY: Setting[tuple[str, ...]] = Setting(
    "NO_PROXY", (), "Domains and CIDR ranges that are reached without the proxy."
)
STORE = Setting("STORE", "", "The store to use; by default the first that is installed.")
CONTACT = Setting("CONTACT", "", "Your e-mail address or site, sent to APIs in the User-Agent.")
LOG_LEVEL = Setting("LOG_LEVEL", "warning", "debug, info, warning or error. Logs go to stderr.")
KERNEL_SETTINGS = (DATA_DIR, CACHE_DIR, ALLOW_PRIVATE, PROXY, NO_PROXY, STORE, CONTACT, LOG_LEVEL)


def bad_setting(message: str) -> OutriderError:
    hint = f"Correct it with `outrider config set`, or in its {PREFIX} variable if that is set."
    return OutriderError("invalid_setting", message, hint, status=503)


def setting_name(name: str) -> str:
    return name.upper().replace("-", "_").removeprefix(PREFIX)


class Settings:
    def __init__(
        self, given: Mapping[str, object] | None = None, environ: Mapping[str, str] | None = None
    ) -> None:
        # As a default value, help() would print it.
        self.environ = os.environ if environ is None else environ
        self._given: dict[str, object] = {
            setting_name(name): value
            for name, value in self.environ.items()
            if name.startswith(PREFIX) and value.strip()
        }
        self._given |= {setting_name(name): value for name, value in (given or {}).items()}

    def __getitem__(self, setting: Setting[T]) -> T:
        for source in (self._given, self.file_values):
            if setting.name in source:
                return setting.parse(source[setting.name])
        return setting.default

    @property
    def names(self) -> list[str]:
        """The names that were given a value."""
        return sorted({*self._given, *self.file_values})

    def source(self, name: str) -> str:
        """Say where a setting's value comes from."""
        if name in self._given:
            return "environment"
        return "config.toml" if name in self.file_values else "default"

    @cached_property
    def data_dir(self) -> Path:
        if folder := self._given.get(DATA_DIR.name):
            return Path(str(folder)).expanduser().absolute()
        import platformdirs

        return platformdirs.user_data_path("outrider", appauthor=False)

    @cached_property
    def cache_dir(self) -> Path:
        if folder := self[CACHE_DIR]:
            return Path(folder).expanduser().absolute()
        import platformdirs

        return platformdirs.user_cache_path("outrider", appauthor=False)

    @property
    def config_path(self) -> Path:
        return self.data_dir / "config.toml"

    @cached_property
    def file_values(self) -> dict[str, object]:
        if not self.config_path.exists():
            return {}
        import tomllib

        try:
            values = tomllib.loads(self.config_path.read_text("utf-8-sig"))
        except UnicodeDecodeError:
            raise bad_setting(f"{self.config_path} is not saved as UTF-8.") from None
        except (tomllib.TOMLDecodeError, OSError) as error:
            raise bad_setting(f"{self.config_path} cannot be read: {error}.") from None
        for name, value in values.items():
            if isinstance(value, dict):
                raise bad_setting(f"{self.config_path} has no sections: remove [{name}].")
        return {setting_name(name): value for name, value in values.items()}
