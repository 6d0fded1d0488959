"""Freely licensed images on Wikimedia Commons."""

from outrider import CONTACT, Engine, Hit, Host, Json, Query, Reply, Request, hookimpl
from outrider_engine_wikipedia import WikimediaEngine, mediawiki_result
from outrider_lib_engines import strip_html

_MAX_CHARS = 280
_DESCRIBING = ("LicenseShortName", "Artist", "ImageDescription")


def _hit(page: Json) -> Hit:
    info = page["imageinfo"][0]
    notes = (info.get("extmetadata", {}).get(name, {}).get("value", "") for name in _DESCRIBING)
    return Hit(
        info["descriptionurl"],
        page["title"].removeprefix("File:"),
        " · ".join(filter(None, map(strip_html, notes))),
        image_url=info["url"],
        thumbnail_url=info.get("thumburl"),
        width=info.get("width"),
        height=info.get("height"),
    )


class WikimediaCommons(WikimediaEngine):
    name = "wikimedia_commons"
    categories = ("images",)
    priority = 55

    def request(self, query: Query) -> Request:
        params: dict[str, str | int] = {
            "action": "query",
            "format": "json",
            "formatversion": 2,
            "generator": "search",
            "gsrnamespace": 6,
            "gsrsearch": f"filetype:bitmap {query.text[:_MAX_CHARS]}",
            "gsrlimit": query.limit,
            "prop": "imageinfo",
            "iiprop": "url|size|extmetadata",
            "iiurlwidth": 330,
        }
        return Request("https://commons.wikimedia.org/w/api.php", params)

    def parse(self, reply: Reply) -> list[Hit]:
        pages = sorted(mediawiki_result(reply).get("pages", []), key=lambda page: page["index"])
        return [_hit(page) for page in pages if page.get("imageinfo")]


@hookimpl
def engines(host: Host) -> list[Engine]:
    return [WikimediaCommons(host.settings[CONTACT])]
