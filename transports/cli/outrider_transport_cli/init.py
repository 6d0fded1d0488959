"""`outrider init`: warm up, and add our server to each agent's configuration."""

import sys
from argparse import Namespace
from dataclasses import dataclass

from outrider import Host, Json, OutriderError, compact, content_hash, invalid, nearest

from .agents import NAME, Agent, agents
from .userfiles import UserFile
from .warmup import warm_models

_KIND = "init"


@dataclass(frozen=True)
class _Edit:
    file: UserFile
    says: str
    text: str | None = None
    """The new text; None for no change."""
    memo: Json | None = None
    """What undoing it will need."""


def _others(agent: Agent, text: str) -> Json:
    values = agent.values(text)
    return values | {
        agent.section: {k: v for k, v in values.get(agent.section, {}).items() if k != NAME}
    }


def _common(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))


def _adding(host: Host, agent: Agent, file: UserFile, memo: Json) -> _Edit:
    values, entry = agent.values(file.text), agent.entry(host)
    present = values.get(agent.section, {}).get(NAME)
    if present is not None and (present == entry or present != memo.get("entry")):
        return _Edit(file, "has an entry already, which is kept")
    if present is not None:
        text = agent.with_entry(agent.without_entry(file.text, with_section=False), entry)
        return _Edit(file, f"update to {compact(entry)}", text, memo | {"entry": entry, "hash": ""})
    text = agent.with_entry(file.text, entry)
    # The memo holds only where our text went in, as the file may hold secrets.
    start = _common(file.text, text)
    kept = _common(file.text[start:][::-1], text[start:][::-1])
    memo = {
        "entry": entry,
        "new_file": not file.path.exists(),
        "new_section": agent.section not in values,
    }
    if start + kept == len(file.text):
        memo |= {"hash": content_hash(text), "span": [start, len(text) - kept]}
    return _Edit(file, f"add {compact(entry)}", text, memo)


def _undoing(host: Host, agent: Agent, file: UserFile, memo: Json) -> _Edit:
    servers = agent.values(file.text).get(agent.section, {})
    if NAME not in servers or not (memo or servers[NAME] == agent.entry(host)):
        return _Edit(file, "has nothing that init added")
    if memo.get("hash") == content_hash(file.text):
        text = file.text[: memo["span"][0]] + file.text[memo["span"][1] :]
    else:
        text = agent.without_entry(
            file.text, with_section=memo.get("new_section", False) and len(servers) == 1
        )
    return _Edit(file, "remove our entry", text, memo)


async def _plan(host: Host, agent: Agent, options: Namespace) -> _Edit:
    file = UserFile.read(agent.path)
    is_used = host.settings.data_dir.exists()
    memo = (is_used and await host.store.get("", _KIND, str(agent.path))) or {}
    try:
        edit = (_undoing if options.undo else _adding)(host, agent, file, memo)
        if edit.text is not None and _others(agent, edit.text) != _others(agent, file.text):
            raise ValueError("its layout is one that we would damage")
    except (ValueError, RecursionError) as error:
        raise invalid(
            f"{agent.path} cannot be edited: {error}.", "Repair it; no file was changed."
        ) from None
    return edit


def _chosen(given: str | None) -> dict[str, Agent]:
    known = agents()
    names = (
        given.lower().replace(",", " ").split()
        if given
        else [n for n in known if known[n].is_installed]
    )
    for name in names:
        if name not in known:
            raise invalid(f"There is no agent {name!r}.", nearest(name, known))
    return {name: known[name] for name in names}


async def run(host: Host, options: Namespace) -> int:
    edits = {
        name: await _plan(host, agent, options) for name, agent in _chosen(options.agents).items()
    }
    for name, edit in edits.items():
        if edit.text is not None and not options.dry_run:
            await host.store.put("", _KIND, str(edit.file.path), edit.memo)
            edit.file.write(edit.text)
            if options.undo:
                await host.store.put("", _KIND, str(edit.file.path), None)
                if not edit.text and (edit.memo or {}).get("new_file"):
                    edit.file.path.resolve().unlink()
        print(
            f"{name}: {edit.file.path}: {'would ' * (options.dry_run and edit.text is not None)}{edit.says}"
        )
    if not edits:
        print(f"No agent was found. Name yours with --agents: {', '.join(agents())}.")
    if not (options.dry_run or options.undo):
        try:
            await warm_models(host)
        except OutriderError as error:
            print(
                f"{error.message} Search ranks by keywords until `outrider warmup` works.",
                file=sys.stderr,
            )
        if edits:
            print("Restart each agent to use Outrider. `outrider init --undo` takes it out again.")
    return 0
