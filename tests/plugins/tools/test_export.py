import json
import os
import tomllib
from dataclasses import replace
from functools import partial

import pytest

from outrider import Page, Record, Redirect, Scope, Source, Version, each_of, parse_command
from outrider.testing import loopback_host
from outrider_lib_core.credentials import Login, is_credential, stored_login
from support import failure

pytestmark = pytest.mark.anyio

MINE, BOT = Scope(), Scope("bot:1")
CHANNEL = {"id": "bot", "owner": "bot:1", "token_hash": "aa", "created_at": 1}
WEIR = "https://a.test/weir"


def page(name, text, at):
    return Page(f"https://a.test/{name}", name, text, at, at + 10**10)


@pytest.fixture
def outrider(capsys):
    async def run(host, *argv):
        command, options = parse_command(host, list(map(str, argv)))
        assert await command.run(options) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
async def source(make_host, tmp_path):
    (folder := tmp_path / "data").mkdir(mode=0o700)
    (folder / "login.json").write_text('{"cookies": []}')
    (folder / "webhook.secret").write_text("s3cret")
    (folder / "config.toml").write_text(
        'store = "sqlite"\ncache_ttl = 5\nllm_api_key = "k"\nchromium_path = "chrome"\n'
        'allow_private = "10.0.0.0/8"\ncontact = "me@a.test"\n'
    )
    async with make_host() as host:
        archive, records = host.store.archive, host.store.records
        # The last save is with the clock set back.
        for text, at in (("Low.", 100), ("High.", 200), ("Low.", 300), ("Dry 水.", 50)):
            await archive.save(MINE, page("weir", text, at), source=Source("text/html", b"\xff"))
        await archive.save(MINE, gone := page("gone", "Gone.", 100))
        await archive.withdraw(MINE, [gone.url])
        await archive.save(MINE, old := page("old", "Moved.", 100))
        new = page("new", "Here.", 200)
        await archive.save(MINE, new, redirect=Redirect(MINE, "", old.url, new.url, 900))
        await archive.save(MINE, replace(new, view="page"))
        await archive.save(Scope(access="login"), page("inbox", "Private.", 100))
        await archive.save(BOT, theirs := page("theirs", "The bot's.", 100))
        await archive.pin(BOT.owner, "job", [theirs.content_hash])
        await records.put("*", "channel", "bot", CHANNEL)
        job = {"channel": "bot", "outbox": [{"detected_at": 1}]}
        await records.write(Record(BOT.owner, "watch", "job", job, 1, due_at=123.5), 0)
        await records.put("", "watch", "tokenless", {"channel": "bot"})
        await records.put("", "search", "cached", {}, ttl=600)
        yield host


@pytest.fixture
async def target(tmp_path):
    async with loopback_host(tmp_path / "target", store="lancedb") as host:
        yield host


@pytest.fixture
async def backup(source, outrider, tmp_path):
    await outrider(source, "export", "--all", tmp_path / "backup.jsonl")
    return tmp_path / "backup.jsonl"


async def entries(host, owner=None):
    return [entry async for entry in each_of(partial(host.store.archive.dump, owner))]


async def lasting_records(host):
    found = each_of(partial(host.store.records.scan, None, None))
    lasting = [each async for each in found if not (each.expires_at or is_credential(each))]
    return [replace(record, version=0) for record in lasting]


async def test_the_plain_form_keeps_order_and_what_is_current(source, target, outrider, tmp_path):
    report = await outrider(source, "export", file := tmp_path / "pages.jsonl")
    for part in ("1 pages read with credentials", "1 pages of channels", "1 redirects", "watches"):
        assert part in report
    rows = map(json.loads, file.read_text("utf-8").splitlines())
    assert [row["markdown"] for row in rows if row["url"] == WEIR] == ["High.", "Low.", "Dry 水."]
    for _ in range(2):
        await outrider(target, "import", file)
        versions = await entries(target)
        assert len(versions) == 6
        assert {each.page.markdown for each in versions if each.current} == {"Dry 水.", "Here."}
    before = await entries(source)
    await outrider(source, "import", file)
    assert await entries(source) == before


@pytest.mark.parametrize("times", [({"fetched_at": 1}, {"fetched_at": 2}), ({}, {})])
async def test_a_file_that_does_not_say_what_is_current(target, outrider, tmp_path, times):
    rows = [{"url": WEIR, "markdown": text} | at for text, at in zip("AB", times, strict=True)]
    (file := tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for _ in range(2):
        await outrider(target, "import", file)
    found = [(each.page.markdown, each.current) for each in await entries(target)]
    assert found == [("A", False), ("B", True)]


async def test_a_backup_restores_everything_and_twice(source, target, backup, outrider):
    folder = target.settings.data_dir
    for _ in range(2):
        report = await outrider(target, "import", backup)
        assert await entries(target) == await entries(source)
        assert await lasting_records(target) == await lasting_records(source)
    assert await target.store.records.get("", "search", "cached") is None
    assert await outrider(target, "secret") == "s3cret\n"
    assert await stored_login(target) == Login([])
    config = tomllib.loads((folder / "config.toml").read_text())
    assert config == {"cache_ttl": 5, "llm_api_key": "k", "contact": "me@a.test"}
    assert "store, chromium_path, allow_private" in report
    if os.name == "posix":
        files = (backup, folder / "config.toml")
        assert {file.stat().st_mode & 0o777 for file in files} == {0o600}


async def test_an_import_that_was_cut_short_is_finished(source, target, backup, outrider):
    await target.store.records.put("*", "channel", "bot", CHANNEL)
    await target.store.archive.load((await entries(source))[:3])
    await outrider(target, "import", backup)
    assert await entries(target) == await entries(source)
    assert await lasting_records(target) == await lasting_records(source)


async def test_a_cut_or_changed_backup_stores_nothing(target, backup, outrider):
    whole = backup.read_bytes()
    lines = whole.splitlines(keepends=True)
    damaged = [b"".join(lines[:count]) for count in range(len(lines))]
    damaged += [whole[:-9], whole + whole, whole.replace(b"High.", b"Huge.")]
    damaged.append(whole.replace(b'backup":1', b'backup":2'))
    for content in damaged:
        backup.write_bytes(content)
        assert "Nothing was imported" in (await failure(outrider(target, "import", backup))).hint
    assert await entries(target) == await lasting_records(target) == []
    assert await stored_login(target) is None


async def test_a_failed_export_leaves_no_file(source, outrider, tmp_path):
    (login := source.settings.data_dir / "login.json").unlink()
    login.mkdir()
    error = await failure(outrider(source, "export", "--all", tmp_path / "backup.jsonl"))
    assert "login.json cannot be read" in error.message
    assert list(tmp_path.glob("backup*")) == []


async def test_what_the_target_has_stays(backup, outrider, tmp_path):
    (folder := tmp_path / "target").mkdir()
    (folder / "login.json").write_text('{"cookies": [{"name": "another"}]}')
    own = '# Mine\ncache_ttl = 9\nllm_base_url = "https://llm.test"\ncache_max_mb = 0.00001\n'
    (folder / "config.toml").write_text(own)
    namesake = CHANNEL | {"owner": "bot:2", "token_hash": "bb"}
    async with loopback_host(folder, store="sqlite") as target:
        await target.store.records.put("*", "channel", "bot", namesake)
        report = await outrider(target, "import", backup)
        assert [record.value for record in await lasting_records(target)] == [namesake]
        assert await entries(target, "bot:1") == await entries(target, "bot:2") == []
        versions = [each for each in await entries(target) if isinstance(each, Version)]
        assert [each.page.fresh_until for each in versions if each.scope.access] == [0]
        assert await stored_login(target) == Login([{"name": "another"}])
    assert (folder / "config.toml").read_text() == own + 'contact = "me@a.test"\n'
    for part in ("named bot", "login.json", "cache_ttl, llm_api_key", "over the quota"):
        assert part in report
