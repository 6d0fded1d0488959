"""Write data.tar.xz. Run it with the Python of a checkout of commit d15a1f9."""

import json
import sqlite3
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

import anyio

from outrider import Host, Settings
from outrider.testing import Answer, Web, article
from outrider_lib_channels import records as channels
from outrider_lib_pool import providers

CENTURY = {"Cache-Control": "max-age=3153600000"}


async def resolver(name, port):
    return ["127.0.0.1"] if name == "site.test" else []


async def write(folder, web):
    site = web.origin.replace("127.0.0.1", "site.test")
    settings = Settings({"data_dir": folder, "allow_private": "site.test"}, environ={})

    def publish(path, *texts):
        web.add(path, Answer(article(*texts), headers=CENTURY))
        return site + path

    async with Host(settings, resolver=resolver) as host:

        async def fetch(url, channel="", **more):
            return await host.call(
                "fetch", {"url": url, "force_refresh": True} | more, channel=channel
            )

        cookie = {"name": "sid", "value": "test", "domain": "site.test", "path": "/"}
        (folder / "login.json").write_text(json.dumps({"cookies": [cookie]}))
        first = await fetch(publish("/weir", "Weirs", "A weir raises the river."))
        await fetch(publish("/weir", "Weirs", "A weir raises the river by two metres."))
        await fetch(f"{site}/weir", scope="page")
        await fetch(publish("/cats", "Cats", "Kittens purr and chase mice around the barn."))
        await fetch(publish("/moved", "Pumps", "The pump was here once."))
        web.add("/moved", Answer.redirect("/cats"))
        await fetch(f"{site}/moved")
        await fetch(publish("/members", "Members", "The payroll is late."), use_auth=True)
        await fetch(publish("/keyed", "Keyed", "The safe is open."), headers={"X-Key": "test"})
        token = (await channels.create(host, {"id": "guest", "token": True}))["token"]
        await fetch(publish("/theirs", "Sourdough", "Feed the starter daily."), "guest")
        await providers.add(host, "searxng", "http://searx.test")
        price = publish("/price", "Gauge", "The gauge costs $10 today, with delivery.")
        made = await host.call(
            "watch", {"action": "create", "url": price, "interval_seconds": 10**8}
        )
        publish("/price", "Gauge", "The gauge costs $12 today, with delivery.")
        # With no room in the reply, the change stays undelivered.
        check = {"action": "check", "job_id": made["job"]["id"], "max_tokens_out": 100}
        await host.call("watch", check)
        await host.call("cache", {"query": "feline", "mode": "hybrid"})
    return {"site": site, "token": token, "job": made["job"]["id"], "hash": first["content_hash"]}


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


with tempfile.TemporaryDirectory() as scratch, Web() as server:
    data = Path(scratch)
    (data / "facts.json").write_text(json.dumps(anyio.run(write, data, server)))
    with closing(sqlite3.connect(data / "ledger.sqlite")) as db:
        if db.execute("pragma user_version").fetchone() != (1,):
            sys.exit("This is not the release that writes format 1.")
    with tarfile.open(Path(__file__).with_name("data.tar.xz"), "w:xz") as archive:
        archive.add(data, "data", filter=anonymous)
