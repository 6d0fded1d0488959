"""Whether Camoufox's two downloads fit the installed library, judged from its files.

Asking the library takes most of a second, for its import. Each of its releases runs one build of
the browser, kept in the user's cache, and one version of the fingerprint data, kept inside the
Python environment. So an upgrade outdates the first, and a new environment lacks the second.
"""

import hashlib
import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import platformdirs


def missing_download() -> str | None:
    if not _has_browser():
        return "its browser"
    if not _has_fingerprints():
        return "its fingerprint data"
    return None


def _package_folder(name: str) -> Path:
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name)
    return Path(spec.origin).parent


def _read(file: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(file.read_bytes()))
    except (OSError, ValueError):
        return {}


def _has_browser() -> bool:
    cache = platformdirs.user_cache_path("camoufox")
    # Camoufox writes this flag last, and discards a cache that is without it.
    if not (cache / ".0.5_FLAG").exists():
        return False
    config = _read(cache / "config.json")
    if config.get("channel") or config.get("pinned"):
        # The user chose a build, with `camoufox set`.
        active = config.get("active_version")
        return bool(active) and (cache / str(active) / "version.json").exists()
    pin = _read(_package_folder("camoufox") / "browser-pin.json")
    builds = map(_read, cache.glob(f"browsers/{pin['repo_name'].lower()}/*/version.json"))
    return (pin["version"], pin["build"]) in {(b.get("version"), b.get("build")) for b in builds}


def _has_fingerprints() -> bool:
    folder = _package_folder("fpgen") / "data"
    digests = _read(_package_folder("camoufox") / "fpgen-model.json")["file_sha256"]
    try:
        return all(
            hashlib.sha256((folder / name).read_bytes()).hexdigest() == digest
            for name, digest in digests.items()
        )
    except OSError:
        return False
