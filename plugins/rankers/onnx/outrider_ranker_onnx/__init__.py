"""The cross-encoder and the embedder, on onnxruntime."""

from outrider import Embedder, Host, Ranker, Setting, hookimpl

RERANKER = Setting(
    "RERANKER", "cross-encoder/ms-marco-MiniLM-L6-v2", "A hub name, a folder, or `none`."
)
EMBEDDER = Setting("EMBEDDER", "Xenova/all-MiniLM-L6-v2", "A hub name, a folder, or `none`.")


@hookimpl
def rankers(host: Host) -> list[Ranker]:
    from .models import CrossEncoder

    source = host.settings[RERANKER]
    return [] if source.lower() == "none" else [CrossEncoder(host, source)]


@hookimpl
def embedders(host: Host) -> list[Embedder]:
    from .models import SentenceEncoder

    source = host.settings[EMBEDDER]
    return [] if source.lower() == "none" else [SentenceEncoder(host, source)]


@hookimpl
def settings() -> list[Setting[str]]:
    return [RERANKER, EMBEDDER]
