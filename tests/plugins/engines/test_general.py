import base64
from datetime import date

import pytest

from outrider import EngineError, Query
from outrider.testing import Answer
from support import Installed


class TestDuckDuckGo(Installed):
    name = "duckduckgo"
    first_url = "https://a.test/?x=%20"

    def serve(self, seen):
        assert seen.path == "/html/"
        if any(word.startswith("!") for word in seen.params["q"].split()):
            return Answer.redirect("/elsewhere")
        if seen.params["kl"] not in ("wt-wt", "uk-en") or seen.params.get("df", "d") not in "dwmy":
            return Answer("", 400)
        if seen.params["q"] == "nothing":
            return '<div id="links"><div class="web-result result--no-result"></div></div>'
        return """<div id="links"><div class="result result--ad"><a class="result__a" href="/y.js">Ad</a>
            </div><div class="web-result"><a class="result__a"
            href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.test%2F%3Fx%3D%2520&rut=1">
            <span class="result__type">PDF</span> River gauges</a></div></div>"""

    def test_a_bang_is_searched_for(self):
        assert [hit.title for hit in self.search(Query("css !important"))] == ["River gauges"]

    def test_status_202_is_a_captcha(self):
        with pytest.raises(EngineError, match="captcha"):
            self.search(Query("gauges"), lambda seen: Answer("<p>Wait</p>", 202))


class TestBing(Installed):
    name = "bing"
    first_url = "https://a.test/gauges?"

    def serve(self, seen):
        if seen.path == "/":
            return Answer("Home", headers={"Set-Cookie": "MUID=1"})
        trusted = seen.headers.get("cookie") == "MUID=1" and seen.params["form"] == "QBRE"
        if not trusted or {"count", "cc"} & set(seen.params):
            return Answer("", 400)
        if seen.params["q"] == "nothing":
            return '<ol id="b_results"><li class="b_no">None</li></ol>'
        target = base64.urlsafe_b64encode(self.first_url.encode()).decode().rstrip("=")
        return f"""<ol id="b_results"><li class="b_algo"><h2><a
            href="https://www.bing.com/ck/a?u=a1{target}">River gauges</a></h2>
            <p><span class="news_dt">Jul 16, 2025</span> · How they work</p></li></ol>"""

    def test_the_date_leaves_the_snippet(self):
        [hit] = self.search(Query("river gauges"))
        assert (hit.snippet, hit.published) == ("How they work", date(2025, 7, 16))


class TestWikipedia(Installed):
    name = "wikipedia"
    first_url = "https://en.wikipedia.org/wiki/River_gauge_(hydrology)%3F"

    def serve(self, seen):
        if not seen.headers["user-agent"].startswith("Outrider/"):
            return Answer("", 403)
        if len(seen.params["srsearch"]) > 300:
            return Answer.json({"error": {"code": "request_too_long"}})
        row = {"title": "River gauge (hydrology)?", "snippet": "A <span>gauge</span> &amp; more"}
        return Answer.json({"query": {"search": [row] * (seen.params["srsearch"] != "nothing")}})

    def test_the_language_picks_the_edition(self):
        assert self.search(Query("Pegel " * 99, language="de"))[0].url.startswith("https://de.")


class TestSearxng(Installed):
    name = "searxng"
    first_url = "https://a.test/"
    settings = {"searxng_url": "https://searx.test/inner/search?q=pasted"}

    def serve(self, seen):
        if (seen.path, seen.params["format"]) != ("/inner/search", "json"):
            return Answer("", 404)
        row = {"url": self.first_url, "title": "River gauges", "publishedDate": None}
        return Answer.json({"results": [row] * (seen.params["q"] != "nothing")})

    def test_failures_of_the_instance_are_named(self):
        down = Answer.json({"results": [], "unresponsive_engines": [["one", "CAPTCHA"]]})
        with pytest.raises(EngineError, match="CAPTCHA"):
            self.search(Query("gauges"), lambda seen: down)
        with pytest.raises(EngineError, match="JSON"):
            self.search(Query("gauges"), lambda seen: Answer("", 403))
