"""A small site, and a server that may read it, for the tests of Firecrawl's clients."""

import time
from contextlib import contextmanager
from types import SimpleNamespace

from outrider.testing import Answer, Web, article
from support import environment, searxng, serving

ADMIN = "the-admins-token-for-these-tests"
MANY = 30
DOCS = {"/docs/", "/docs/weirs", "/docs/locks", "/docs/old/mills", "/docs/listed"}


def page(title, *links):
    anchors = "".join(f'<a href="{link}">{link}</a> ' for link in links)
    text = f"This page tells of {title}, and of all that a keeper must know about {title}."
    return article(title, text).replace("</main>", f"<p>{anchors}</p></main>")


def slow(seen):
    time.sleep(0.3)
    return page(seen.path, f"/slow/{int(seen.path.split('/')[-1] or 0) + 1}")


def publish(web):
    web.add("/search", searxng(web))
    web.add("/robots.txt", Answer("User-agent: *\nDisallow: /docs/private"))
    web.add("/sitemap.xml", f"<urlset><url><loc>{web.origin}/docs/listed</loc></url></urlset>")
    web.add("/", page("Front", "/docs/", "/blog/news"))
    links = ["weirs", "locks", "gone", "private", "/blog/news"]
    web.add("/docs/", page("Manual", *links))
    web.add("/docs/weirs", page("Weirs", "old/mills", "locks?from=weirs"))
    for path in ("/docs/locks", "/docs/old/mills", "/docs/listed", "/blog/news"):
        web.add(path, page(path.split("/")[-1].title()))
    web.add("/moved", Answer("", 301, headers={"Location": "/docs/weirs"}))
    for number in range(MANY):
        web.add(f"/many/{number}", page(f"Number {number}"))
        web.add(f"/slow/{number}", slow)
    web.add("/slow/", slow)


@contextmanager
def site_and_server(folder):
    with Web() as web, Web() as forbidden:
        publish(web)
        env = environment(folder, web) | {"OUTRIDER_API_TOKEN": ADMIN}
        with serving(env) as http:
            http.headers["Authorization"] = f"Bearer {ADMIN}"
            url = str(http.base_url).rstrip("/")
            yield SimpleNamespace(
                web=web, origin=web.origin, forbidden=forbidden, env=env, http=http, url=url
            )
