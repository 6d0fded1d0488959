"""Results and the engines' outcomes, as the reply carries them."""

from collections.abc import Sequence

from outrider import Json, OutriderError, origin_of
from outrider_lib_core.engines import EngineOutcome
from outrider_lib_core.evidence import paragraph_end
from outrider_lib_core.pages import timestamp

from .candidates import Candidate
from .engines import EnginePool
from .request import OutputOptions
from .scores import explain

_SNIPPET_CHARS = 200
_IMAGES_PER_PAGE = 3
_CONFIDENCE = {"page": "high", "engine": "medium", "url": "low"}


def _result(candidate: Candidate, output: OutputOptions) -> Json:
    hit, found, score = candidate.hit, candidate.found, explain(candidate)
    published, source = candidate.dated
    metadata = found.page.details.metadata if found else {}
    optional = {
        "published_date": published and str(published),
        "freshness_signal": published
        and {
            "published_date": str(published),
            "inferred": source == "url",
            "confidence": _CONFIDENCE[source],
        },
        "fetch_failed": candidate.failure and candidate.failure.reason,
        "cached": found and found.cached,
        "cached_at": found and found.cached and timestamp(found.page.fetched_at),
        "stale": found and bool(found.stale),
        "favicon": output.include_favicon
        and metadata.get("favicon", f"{origin_of(hit.url)}/favicon.ico"),
        "image_url": hit.image_url,
        "image_alt": hit.image_url and hit.title,
        "thumbnail_url": hit.thumbnail_url,
        "width": isinstance(hit.width, int) and hit.width,
        "height": isinstance(hit.height, int) and hit.height,
    }
    head = {"title": hit.title, "url": hit.url, "snippet": hit.snippet[:_SNIPPET_CHARS]}
    scores = {"relevance_score": score["final"], "evidence_score": score}
    return head | scores | {name: value for name, value in optional.items() if value}


def results(candidates: Sequence[Candidate], output: OutputOptions) -> Json:
    rows = [_result(candidate, output) for candidate in candidates]
    room, images = output.max_total_chars, []
    for row, candidate in zip(rows, candidates, strict=True):
        page = candidate.found.page if candidate.found else None
        if page and output.include_full_markdown:
            limit = min(room, output.max_page_chars)
            row["markdown_content"] = page.markdown[: paragraph_end(page.markdown, limit)]
            row["content_truncated"] = len(row["markdown_content"]) < len(page.markdown)
            room -= len(row["markdown_content"])
        shown = [page.details.metadata.get("og_image"), *page.details.images] if page else []
        urls = list(dict.fromkeys(filter(None, [candidate.hit.image_url, *shown])))
        images += [{"url": url, "source_url": row["url"]} for url in urls[:_IMAGES_PER_PAGE]]
    return {"results": rows} | ({"images": images} if output.include_images else {})


def nothing_read(candidates: Sequence[Candidate]) -> str | None:
    """Say why there are no quotes, if every page failed: that is likely one fault of this machine."""
    failure = next((candidate.failure for candidate in candidates if candidate.failure), None)
    if failure is None or any(candidate.found for candidate in candidates):
        return None
    return f"No page could be read. {failure.message} {failure.hint}".strip()


def highlights(evidence: Sequence[Json], citations: Sequence[Json]) -> list[Json]:
    numbers = {citation["url"]: citation["index"] for citation in reversed(citations)}
    return [
        {
            "text": item["excerpt"],
            "source_index": numbers[item["url"]],
            "relevance_score": item["score"],
            "source_url": item["url"],
            "source_title": item["title"],
            "source_span": item["source_span"],
        }
        for item in evidence
    ]


def _telemetry(
    name: str, outcomes: Sequence[EngineOutcome], candidates: Sequence[Candidate]
) -> Json:
    failure = next((outcome for outcome in outcomes if outcome.code), None)
    row = {
        "name": name,
        "latency_ms": max(outcome.latency_ms for outcome in outcomes),
        "result_count": sum(len(outcome.hits) for outcome in outcomes),
        "outcome": "ok",
        "dedup_kept": sum(name in candidate.engines for candidate in candidates),
    }
    if failure and all(outcome.code for outcome in outcomes):
        row |= {"outcome": "skipped" if failure.skipped else "error", "error": failure.message}
    return row


def engines(pool: EnginePool, candidates: Sequence[Candidate], output: OutputOptions) -> Json:
    names = list(dict.fromkeys(outcome.engine for outcome in pool.outcomes))
    rows = [_telemetry(n, [a for a in pool.outcomes if a.engine == n], candidates) for n in names]
    failures = {outcome.engine: outcome for outcome in pool.outcomes if outcome.code}
    healthy = [row["name"] for row in rows if row["outcome"] == "ok"]
    report: Json = {
        "engines_used": healthy,
        "engine_telemetry": rows,
        "engine_warnings": [
            {"engine": name, "code": a.code, "message": a.message, "hint": a.hint}
            for name, a in failures.items()
        ],
        "engine_pool": {
            "healthy": len(healthy),
            "total": len(rows),
            "degraded": len(healthy) < len(rows),
        },
    }
    if failures:
        report["engine_pool"]["reasons"] = sorted(
            {str(outcome.code) for outcome in failures.values()}
        )
    if pool.signals:
        report["fallback_signal"] = " ".join(pool.signals)
    if output.include_engine_outcomes:
        report["engine_outcomes"] = [
            {"engine": a.engine, "outcome": a.code or "ok", "urls": [hit.url for hit in a.hits]}
            for a in pool.outcomes
        ]
    return report


def every_engine_failed(pool: EnginePool, report: Json) -> OutriderError:
    causes = "; ".join(dict.fromkeys(f"{a.engine}: {a.message}" for a in pool.outcomes))
    hint = " ".join(dict.fromkeys(outcome.hint for outcome in pool.outcomes))
    details = {"engine_telemetry": report["engine_telemetry"]}
    return OutriderError("search_failed", f"Every engine failed. {causes}", hint, details=details)
