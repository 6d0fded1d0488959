"""What every engine must do."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import unquote_plus

import anyio
import pytest

from ... import Engine, EngineError, Hit, Host, Query, Reply, Request, clean_url, origin_of
from .. import Answer, Seen, Web, loopback_host


class EngineContract:
    """Write `engine`, `serve` and `first_url`.

    `serve` stands in for the service. It has results for "river gauges" and none for
    "nothing", and it should refuse whatever the real service refuses.
    """

    first_url: str
    settings: ClassVar[dict[str, object]] = {}
    sends_query = True
    """False for an engine that downloads a list and filters it by itself."""

    def engine(self, host: Host) -> Engine:
        raise NotImplementedError

    def serve(self, seen: Seen) -> str | Answer:
        raise NotImplementedError

    @pytest.fixture(autouse=True)
    def _folder(self, tmp_path: Path) -> None:
        self.folder = tmp_path
        self.seen: list[Seen] = []

    def search(self, query: Query, serve: Callable[[Seen], Any] | None = None) -> list[Hit]:
        """Run the engine against a loopback server; `self.seen` then holds its requests."""

        async def run(web: Web) -> list[Hit]:
            async with loopback_host(self.folder, **self.settings) as host:  # type: ignore[arg-type]

                async def send(request: Request) -> Reply:
                    url = web.origin + request.url.removeprefix(origin_of(request.url))
                    return await host.http.send(replace(request, url=url))

                return await self.engine(host).search(query, send)

        with Web() as web:
            web.add("*", serve or self.serve)
            self.seen = web.seen
            return anyio.run(run, web)

    def test_results_have_addresses_and_plain_titles(self) -> None:
        hits = self.search(Query("river gauges"))
        assert hits[0].url == self.first_url
        for hit in hits:
            assert hit.url.startswith("http")
            assert clean_url(hit.url)
            assert hit.title
            assert "<" not in hit.title + hit.snippet

    def test_no_results_is_an_empty_list(self) -> None:
        assert self.search(Query("nothing")) == []

    def test_the_service_accepts_every_hint(self) -> None:
        today = date.today()
        since = today - timedelta(7)
        query = Query("river gauges", 20, language="en", country="GB", since=since, until=today)
        assert self.search(query)[0].url == self.first_url

    def test_the_query_stays_text(self) -> None:
        self.search(Query("tide&injected=1#ø"))
        assert all("injected" not in seen.params for seen in self.seen)
        sent = " ".join(f"{seen.params} {unquote_plus(seen.body.decode())}" for seen in self.seen)
        assert not self.sends_query or ("tide" in sent and "ø" in sent)

    @pytest.mark.parametrize("body", ["", "<html><p>Down for repairs</p></html>", "[1]", "null"])
    def test_an_unknown_reply_is_not_no_results(self, body: str) -> None:
        with pytest.raises(EngineError) as raised:
            self.search(Query("river gauges"), lambda seen: body)
        assert raised.value.kind in ("unreadable", "blocked")

    def test_a_rate_limit_says_how_long(self) -> None:
        with pytest.raises(EngineError) as raised:
            limited = Answer("Slow down", 429, headers={"Retry-After": "77"})
            self.search(Query("river gauges"), lambda seen: limited)
        assert (raised.value.kind, raised.value.retry_after) == ("rate_limited", 77)

    def test_an_outage_is_a_failure(self) -> None:
        with pytest.raises(EngineError) as raised:
            self.search(Query("river gauges"), lambda seen: Answer("Bad gateway", 502))
        assert raised.value.kind == "unavailable"
