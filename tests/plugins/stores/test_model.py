"""Random lives of a store, beside a model that is too simple to be wrong."""

import random
from collections import defaultdict
from contextlib import AsyncExitStack

import pytest

from outrider import OutriderError, Scope, parse_command
from outrider.testing import Answer

pytestmark = pytest.mark.anyio
PATHS = [f"/{folder}/{name}" for folder in "ab" for name in "xyz"]
STEPS = 120


class Model:
    """The site, and what the store should know of it. A text is its own unique word."""

    def __init__(self):
        self.site = {path: ("text", f"first{number}") for number, path in enumerate(PATHS)}
        self.current = {}
        self.redirects = {}
        self.history = defaultdict(list)
        self.words = {word for _, word in self.site.values()}

    def fetch(self, path):
        """Return the word that a refresh gives, or None if it fails."""
        target = self.site[path][1] if self.site[path][0] == "redirect" else path
        kind, word = self.site[target]
        for each in (path, target):
            self.current.pop(each, None)
            self.redirects.pop(each, None)
        if kind == "gone":
            return None
        if target != path:
            self.redirects[path] = target
        self.current[target] = word
        if self.history[target][-1:] != [word]:
            self.history[target].append(word)
        return word

    def forget(self, paths):
        for path in paths:
            self.current.pop(path, None)
            self.history.pop(path, None)
        self.redirects = {a: b for a, b in self.redirects.items() if not {a, b} & set(paths)}


class Life:
    def __init__(self, seed, make_host, web, folder, store, cluster=None):
        self.random, self.model, self.web = random.Random(seed), Model(), web
        self.make_host, self.folder, self.store = make_host, folder, store
        self.data_dir, self.stack, self.count = folder / "data0", AsyncExitStack(), 0
        self.cluster, self.database_url = cluster, cluster.new_database() if cluster else ""
        web.add("*", self.serve)

    def serve(self, seen):
        kind, value = self.model.site[seen.path]
        if kind == "redirect":
            return Answer.redirect(value)
        if kind == "gone":
            return Answer("Gone", 410)
        return Answer(f"{value} {'filler ' * 140}", content_type="text/plain")

    async def restart(self, **settings):
        await self.stack.aclose()
        settings["database_url"] = self.database_url
        host = self.make_host(data_dir=self.data_dir, store=self.store, **settings)
        self.host = await self.stack.enter_async_context(host)

    async def word_at(self, path, **arguments):
        try:
            reply = await self.host.call("fetch", {"url": self.web.origin + path} | arguments)
        except OutriderError as error:
            if error.reason not in ("http_410", "cache_miss"):
                raise
            return None
        return reply["markdown"].split()[0]

    async def fetch(self):
        path = self.random.choice(PATHS)
        assert await self.word_at(path, force_refresh=True) == self.model.fetch(path)

    async def change(self):
        self.count += 1
        state = self.random.choice([("text", f"word{self.count}")] * 4 + [("gone", "")])
        self.model.site[self.random.choice(PATHS)] = state
        self.model.words.add(f"word{self.count}")

    async def redirect(self):
        path, target = self.random.choice(PATHS[:2]), self.random.choice(PATHS[2:])
        self.model.site[path] = ("redirect", target)

    async def clear(self):
        start = self.random.choice(["/a/", "/b/", *PATHS])
        known = {path for path, words in self.model.history.items() if words}
        doomed = {path for path in known if path.startswith(start)}
        doomed |= {b for a, b in self.model.redirects.items() if a.startswith(start)}
        await self.host.call("cache", {"clear": True, "url_pattern": self.web.origin + start})
        self.model.forget(doomed)

    async def evict(self):
        """With no room at all, only the page that was just read stays."""
        path = self.random.choice(PATHS[2:])
        await self.restart(cache_max_mb=0)
        word = self.model.fetch(path)
        assert await self.word_at(path, force_refresh=True) == word
        if word:
            self.model.forget(set(PATHS) - {path} - set(self.model.redirects))
            self.model.history = defaultdict(list, {path: [word]})
        await self.restart()

    async def export(self):
        """Move to a new database, or to a new folder of the other local store."""
        self.count += 1
        file = str(self.folder / f"backup{self.count}")
        await self.command("export", "--all", file)
        self.data_dir = self.folder / f"data{self.count}"
        if self.cluster:
            self.database_url = self.cluster.new_database()
        else:
            self.store = {"sqlite": "lancedb", "lancedb": "sqlite"}[self.store]
        await self.restart()
        await self.command("import", file)

    async def command(self, *argv):
        command, options = parse_command(self.host, list(argv))
        assert await command.run(options) == 0

    async def compare(self):
        model, archive = self.model, self.host.store.archive
        for path in PATHS:
            target = model.redirects.get(path, path)
            assert await self.word_at(path, mode="cache") == model.current.get(target)
            versions = (await archive.history(Scope(), self.web.origin + path)).items
            words = [version.page.markdown.split()[0] for version in versions]
            if target == path:
                assert words == model.history[path][::-1]
            else:
                assert sorted(words) == sorted(model.history[path] + model.history[target])
        reply = await self.host.call(
            "cache", {"query": " ".join(model.words), "max_tokens_out": 10**5}
        )
        found = {
            row["url"].removeprefix(self.web.origin): row["excerpt"].split()[0]
            for row in reply["results"]
        }
        assert found == model.current


@pytest.mark.parametrize("store", ["sqlite", "lancedb", "postgres"])
@pytest.mark.parametrize("seed", range(3))
async def test_a_store_follows_the_model(make_host, web, tmp_path, request, store, seed):
    cluster = request.getfixturevalue("cluster") if store == "postgres" else None
    life = Life(seed, make_host, web, tmp_path, store, cluster)
    weights = {
        "fetch": 24,
        "change": 9,
        "redirect": 3,
        "clear": 2,
        "evict": 1,
        "export": 1,
        "restart": 2,
    }
    async with life.stack:
        await life.restart()
        for step in life.random.choices(list(weights), list(weights.values()), k=STEPS):
            print(step)
            await getattr(life, step)()
            # Not after each, so that the index often has several changes to take in.
            if life.random.random() < 0.5:
                await life.compare()
