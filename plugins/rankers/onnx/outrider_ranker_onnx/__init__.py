"""The cross-encoders and the embedder, on onnxruntime."""

import os

from outrider import Embedder, Host, Ranker, Setting, hookimpl

# Unless it finds this when it is imported, onnxruntime writes a device id and reports to Microsoft.
# It is set here, because no module of this package can be imported before this one.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

RERANKER = Setting(
    "RERANKER", "cross-encoder/ms-marco-MiniLM-L6-v2", "A hub name, a folder, or `none`."
)
MULTILINGUAL_RERANKER = Setting(
    "MULTILINGUAL_RERANKER",
    "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "For languages that `RERANKER` does not read; downloaded when the first comes. "
    "A hub name, a folder, or `none`. `RERANKER=none` switches it off too.",
)
EMBEDDER = Setting("EMBEDDER", "Xenova/all-MiniLM-L6-v2", "A hub name, a folder, or `none`.")


@hookimpl
def rankers(host: Host) -> list[Ranker]:
    from .models import CrossEncoder, MultilingualCrossEncoder

    source, multilingual = host.settings[RERANKER], host.settings[MULTILINGUAL_RERANKER]
    if source.lower() == "none":
        return []
    if multilingual.lower() == "none" or multilingual == source:
        return [CrossEncoder(host, source)]
    return [CrossEncoder(host, source), MultilingualCrossEncoder(host, multilingual)]


@hookimpl
def embedders(host: Host) -> list[Embedder]:
    from .models import SentenceEncoder

    source = host.settings[EMBEDDER]
    return [] if source.lower() == "none" else [SentenceEncoder(host, source)]


@hookimpl
def settings() -> list[Setting[str]]:
    return [RERANKER, MULTILINGUAL_RERANKER, EMBEDDER]
