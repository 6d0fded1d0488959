"""`POST /tavily/search`."""

import sys
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime

from outrider import Caller, Host, Json, invalid
from outrider.schema import choice, flag, integer, number, text, texts

from .content import chunks_of, plain_text
from .countries import country_code
from .options import read_options, unsupported, with_warning

# Tavily's `fast` still gives chunks of pages, and its `ultra-fast` still asks the web.
_DEPTHS = {"ultra-fast": "fast", "fast": "balanced", "basic": "balanced", "advanced": "deep"}
_PERIODS = {
    name: period for period in ("day", "week", "month", "year") for name in (period, period[0])
}
_DATES = {"start_date": "from_date", "end_date": "to_date"}
_UNDATED = "start_date and end_date drop any undated result. time_range and days keep them."
_SAME = (
    "query",
    "include_domains",
    "exclude_domains",
    "include_images",
    "include_favicon",
    "exact_match",
    "language",
)
_MAX_RESULTS = 5
# These take a flag or a word.
_MEANINGS_OF_TRUE = {"include_answer": "basic", "include_raw_content": "markdown"}
_REFUSED = {
    "include_image_descriptions": "no model looks at the images",
    "filter_by_language": "`language` only guides the engines",
    "max_hours": "its meaning is not documented",
    "safe_search": "results are not screened",
}
_FIELDS = {
    "query": text(),
    "search_depth": choice(_DEPTHS, default="basic"),
    "topic": choice(["general", "news", "finance"], default="general"),
    "max_results": integer(minimum=0, maximum=20, default=_MAX_RESULTS),
    "chunks_per_source": integer(minimum=1, maximum=5, default=3),
    "time_range": choice(_PERIODS),
    "days": integer(minimum=0, maximum=36_500),
    "start_date": text(),
    "end_date": text(),
    "max_age_hours": number(minimum=0),
    "include_domains": texts(),
    "exclude_domains": texts(),
    "include_domains_mode": choice(["restrict", "prefer"]),
    "include_answer": choice(["basic", "advanced"]),
    "include_raw_content": choice(["markdown", "text"]),
    "include_images": flag(),
    "include_favicon": flag(),
    "exact_match": flag(),
    "country": text(),
    "language": text(),
    "timeout": number(),
}


def _dates(options: Json) -> Json:
    dates: Json = {}
    for theirs, ours in _DATES.items():
        if theirs in options:
            try:
                dates[ours] = str(date.fromisoformat(options[theirs].strip()[:10]))
            except ValueError:
                raise invalid(f"{theirs} is not a date.", "Write it as YYYY-MM-DD.") from None
    if len(dates) == len(_DATES) and dates["from_date"] > dates["to_date"]:
        raise invalid("start_date is after end_date.")
    if "time_range" in options:
        dates["time_range"] = _PERIODS[options["time_range"]]
    # Clients send `days` with every topic, and Tavily reads it only for news.
    if not dates and options["topic"] == "news" and options.get("days"):
        dates["from_date"] = str(date.today() - timedelta(options["days"]))
        dates["keep_undated"] = True
    return dates


def _arguments(options: Json) -> Json:
    if options.get("include_domains_mode") == "prefer" and options.get("include_domains"):
        raise unsupported("include_domains_mode 'prefer'", "domains can only restrict a search")
    arguments = {name: options[name] for name in _SAME if name in options} | _dates(options)
    arguments |= {
        # With 0, the answer and the images still need pages.
        "max_results": options["max_results"] or _MAX_RESULTS,
        "quotes_per_result": options["chunks_per_source"],
        "search_depth": _DEPTHS[options["search_depth"]],
        "force_refresh": "max_age_hours" in options,
    }
    if options["topic"] == "news":
        arguments["category"] = "news"
    if "country" in options:
        arguments["country"] = country_code(options["country"])
    if options.get("include_answer"):
        arguments["format"] = "answer"
    if options.get("include_raw_content"):
        arguments["include_full_markdown"] = True
        arguments["content_max_chars"] = arguments["max_total_chars"] = sys.maxsize
    needs_pages = (
        options.get("include_answer")
        or options.get("include_raw_content")
        or options.get("include_images")
    )
    if needs_pages and arguments["search_depth"] == "fast":
        arguments["search_depth"] = "balanced"
    return arguments


async def _result(host: Host, row: Json, *, as_text: bool) -> Json:
    raw_content = row.get("markdown_content")
    result = {
        "url": row["url"],
        "title": row["title"],
        "content": chunks_of(row.get("quotes", ())) or row["snippet"],
        "score": row["relevance_score"],
        "raw_content": await plain_text(host, raw_content)
        if raw_content and as_text
        else raw_content,
    }
    if "published_date" in row:
        published = datetime.fromisoformat(row["published_date"]).replace(tzinfo=UTC)
        result["published_date"] = format_datetime(published, usegmt=True)
    if "favicon" in row:
        result["favicon"] = row["favicon"]
    return result


def _answer(found: Json) -> str | None:
    """Tavily's reply has no citations, so the answer itself says what each [N] stands for."""
    if "answer" not in found:
        return None
    cited = [each for each in found["citations"] if f"[{each['index']}]" in found["answer"]]
    sources = "\n".join(f"[{each['index']}] {each['url']}" for each in cited)
    return f"{found['answer']}\n\nSources:\n{sources}" if sources else str(found["answer"])


async def search(host: Host, caller: Caller, body: Json) -> Json:
    for name, word in _MEANINGS_OF_TRUE.items():
        if isinstance(body.get(name), bool):
            body = body | {name: word if body[name] else None}
    options = read_options(body, _FIELDS, "query", _REFUSED)
    found = await host.call("search", _arguments(options), caller=caller, default_budget=False)
    rows, as_text = (
        found["results"][: options["max_results"]],
        options.get("include_raw_content") == "text",
    )
    with host.admit(caller):
        results = [await _result(host, row, as_text=as_text) for row in rows]
    reply = {
        "query": options["query"],
        "follow_up_questions": None,
        "answer": _answer(found),
        "images": list(dict.fromkeys(image["url"] for image in found.get("images", ()))),
        "results": results,
    }
    has_range = any(name in options for name in _DATES)
    return with_warning(reply, found.get("warning"), _UNDATED if has_range else None)
