"""The models as the host sees them: getting ready, and answering off the event loop."""

import hashlib
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from outrider import Embedder, Host, OutriderError, Ranker

from . import EMBEDDER, RERANKER
from .calibration import calibration_of
from .languages import languages_of

if TYPE_CHECKING:
    from .installer import Installer
    from .runtime import Runtime


class _Model:
    name = "onnx"
    _warmup = "outrider warmup --models"

    def __init__(self, host: Host, source: str) -> None:
        self._host = host
        local = Path(source).expanduser()
        self._source = str(local.absolute()) if local.is_dir() else source
        # A folder's model can be replaced in place, which must not go unnoticed.
        files = sorted(local.rglob("*")) if local.is_dir() else []
        stamps = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files if f.is_file()]
        digest = hashlib.sha256(repr((self._source, stamps)).encode()).hexdigest()[:12]
        self.identity = f"{local.name}-{digest}"
        self._folder = host.settings.cache_dir / "models" / self.identity
        self._runtime: Runtime | None = None
        self._turn = anyio.Lock()
        self.languages: Collection[str] | None = self._languages()

    def _languages(self) -> Collection[str] | None:
        source = Path(self._source)
        if source.is_dir():
            return languages_of(source.name, source)
        if self._folder.is_dir() or self._source in (RERANKER.default, EMBEDDER.default):
            return languages_of(source.name, self._folder)
        # Only its download can tell, so a question in any language has to start that.
        return None

    def lacks(self) -> str | None:
        if self._folder.is_dir():
            return None
        return f"the model {self._source} is not downloaded. {self._remedy()}"

    def _remedy(self) -> str:
        return f"Run `{self._warmup}` when online."

    @cached_property
    def _installer(self) -> "Installer":
        from .installer import Installer

        return Installer(self._host, self._source, self._folder, self._warmup)

    async def install(self) -> None:
        if self.lacks():
            await self._installer.run()

    async def load(self) -> str | None:
        if self._runtime is not None:
            return None
        if self.lacks() and (reason := await self._installer.run_in_background()):
            return reason
        self.languages = self._languages()
        return await self._open()

    async def _open(self) -> str | None:
        async with self._turn:
            try:
                self._runtime = self._runtime or await anyio.to_thread.run_sync(
                    _run, self._folder, abandon_on_cancel=True
                )
            except Exception as error:
                return (
                    f"the model cannot be loaded ({type(error).__name__}). Delete {self._folder}."
                )
        return None

    async def _ready(self) -> "Runtime":
        reason = await self.load()
        if self._runtime is None:
            message = f"No model: {reason}"
            raise OutriderError("model_unavailable", message, self._remedy(), status=503)
        return self._runtime


def _run(folder: Path) -> "Runtime":
    from .runtime import Runtime

    return Runtime(folder)


class CrossEncoder(_Model, Ranker):
    async def score(self, query: str, texts: Sequence[str]) -> list[float]:
        runtime = await self._ready()
        async with self._turn:
            logits = await anyio.to_thread.run_sync(
                runtime.score, query, texts, abandon_on_cancel=True
            )
        calibration = calibration_of(Path(self._source).name)
        return [calibration.apply(logit) for logit in logits]


class MultilingualCrossEncoder(CrossEncoder):
    name = "onnx-multilingual"
    # After any plugin's ranker for one language, which spares the download.
    priority = 90
    on_demand = True
    _warmup = "outrider warmup --multilingual"

    def _languages(self) -> None:
        """Its setting says that it reads any."""

    def _remedy(self) -> str:
        return f"The first question in another language fetches it, as does `{self._warmup}`."


class SentenceEncoder(_Model, Embedder):
    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        runtime = await self._ready()
        return await anyio.to_thread.run_sync(runtime.embed, texts)
