"""Our search's reply, in SearXNG's fields."""

from urllib.parse import urlparse

from outrider import Json

from .options import SearchOptions


def _result(row: Json, position: int, category: str, outcomes: list[Json]) -> Json:
    finders = [outcome["engine"] for outcome in outcomes if row["url"] in outcome["urls"]]
    engines = list(dict.fromkeys(finders)) or ["outrider"]
    published, thumbnail = row.get("published_date"), row.get("thumbnail_url", "")
    return {
        "url": row["url"],
        "title": row["title"],
        "content": row["snippet"],
        "engine": engines[0],
        "engines": engines,
        "score": row["relevance_score"],
        "positions": [position],
        "category": category,
        "publishedDate": f"{published}T00:00:00" if published else None,
        "img_src": row.get("image_url", ""),
        "thumbnail": thumbnail,
        "thumbnail_src": thumbnail,
        "template": "images.html" if category == "images" else "default.html",
        "parsed_url": list(urlparse(row["url"])),
    }


def results_page(options: SearchOptions, found: Json, missing_engines: list[str]) -> Json:
    outcomes = found.get("engine_outcomes", [])
    results = [
        _result(row, position, options.category, outcomes)
        for position, row in enumerate(found.get("results", []), 1)
    ]
    failed = [[each["engine"], each["message"]] for each in found.get("engine_warnings", [])]
    return {
        "query": options.query,
        "number_of_results": len(results),
        "results": results,
        "answers": [],
        "corrections": [],
        "infoboxes": [],
        "suggestions": [],
        "unresponsive_engines": failed + [[name, "not available"] for name in missing_engines],
    }
