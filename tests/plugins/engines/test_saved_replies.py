"""Real replies of the services, where the benchmark data is at hand."""

import csv

import pytest

from outrider import EngineError, Reply
from support import shared


def captures(host):
    folder = shared("engines")
    with (folder / "INDEX.tsv").open(encoding="utf-8") as index:
        for row in csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["engine"] in host.engines:
                status = 400 if row["kind"] == "error" else 200
                reply = Reply("https://a.test/", status, body=(folder / row["file"]).read_bytes())
                yield row, host.engines[row["engine"]], reply


@pytest.mark.anyio
async def test_every_saved_reply(host):
    for row, engine, reply in captures(host):
        if row["kind"] in ("blocked", "error"):
            with pytest.raises(EngineError) as raised:
                engine.read(reply)
            assert raised.value.kind == row["kind"].replace("error", "rejected"), row["file"]
            continue
        hits = engine.read(reply)
        assert len(hits) == int(row["organic_results"]), row["file"]
        assert not hits or row["first_url"].endswith(hits[0].url.replace("'", "%27")), row["file"]
        assert all(hit.title for hit in hits), row["file"]
