"""`outrider init`: warm up, and add our server to each agent's configuration."""

import os
import re
import sys
from argparse import Namespace
from dataclasses import dataclass

from outrider import Host, Json, OutriderError, compact, content_hash, invalid, nearest

from .agents import NAME, PROXY_VARIABLES, Agent, agents
from .config import save
from .plugins import declared_settings
from .userfiles import UserFile
from .warmup import warm_models

_KIND = "init"
_CONTACT = re.compile(
    r"[\w.+'%-]+@[\w-]+(\.[\w-]+)+|(https?://)?[\w-]+(\.[\w-]+)+(/[\w./~%+=?#@-]*)?", re.A
)
_CONTACT_OFFER = (
    "Wikipedia and some other services answer more requests if they can reach who is asking.\n"
    "Your e-mail address or site would be sent in Outrider's User-Agent header."
)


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


def _is_ours(present: object, entry: Json) -> bool:
    """It starts Outrider just as `entry` does."""
    return isinstance(present, dict) and all(
        key in entry and present.get(key) == entry[key] for key in ("command", "args")
    )


def _upgraded(present: Json, written: Json, entry: Json) -> Json:
    """What was changed since we wrote it stays: Codex, for one, keeps its approvals there."""
    changed = {key: value for key, value in present.items() if value != written.get(key)}
    removed = written.keys() - present.keys()
    return {key: value for key, value in entry.items() if key not in removed} | changed


def _adding(host: Host, agent: Agent, file: UserFile, memo: Json) -> _Edit:
    values, entry = agent.values(file.text), agent.entry(host)
    present = values.get(agent.section, {}).get(NAME)
    if present is not None:
        written = memo.get("entry", {})
        is_ours = _is_ours(present, written or entry)
        if not is_ours or (upgraded := _upgraded(present, written, entry)) == present:
            return _Edit(file, "has an entry already, which is kept")
        text = agent.with_entry(agent.without_entry(file.text, with_section=False), upgraded)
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
    if NAME not in servers or not (memo or _is_ours(servers[NAME], agent.entry(host))):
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
    memo = (is_used and await host.store.records.get("", _KIND, str(agent.path))) or {}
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


async def _ask_contact() -> str:
    from prompt_toolkit import PromptSession

    print(_CONTACT_OFFER)
    while True:
        try:
            answer = (await PromptSession[str]().prompt_async("Contact (Enter skips): ")).strip()
        except EOFError:
            return ""
        if not answer or _CONTACT.fullmatch(answer):
            return answer
        print("That is neither an e-mail address nor a site.")


async def _offer_contact(host: Host, options: Namespace) -> None:
    contact = options.contact
    if contact and not _CONTACT.fullmatch(contact):
        message = "--contact is neither an e-mail address nor a site."
        raise invalid(message, "Give one in ASCII, or leave the flag out; no file was changed.")
    if contact is None and host.settings.source("CONTACT") == "default" and not options.dry_run:
        if sys.stdin.isatty() and sys.stdout.isatty():
            contact = await _ask_contact()
        else:
            print(f"{_CONTACT_OFFER}\nTo give one: `outrider config set contact VALUE`.")
    if contact and options.dry_run:
        print(f"contact: would set {contact}")
    elif contact:
        save(host, "CONTACT", contact)
        print(f"contact: set {contact}")


def _warn_of_variables(host: Host) -> None:
    """Only names are shown, as a value may be a secret."""
    names = [
        name
        for name in declared_settings(host)
        if name != "DATA_DIR" and host.settings.source(name) == "environment"
    ]
    proxies = [name for name in PROXY_VARIABLES if name != "NO_PROXY"]
    has_proxy = any(os.environ.get(name) or os.environ.get(name.lower()) for name in proxies)
    if has_proxy and host.settings.source("PROXY") == "default":
        names.append("PROXY")
    unsaved = sorted(set(names) - set(host.settings.file_values))
    if unsaved:
        print("These are set in this shell alone, and an agent may not pass them on. To keep them:")
        for name in unsaved:
            print(f"  outrider config set {name.lower()} VALUE")


async def run(host: Host, options: Namespace) -> int:
    edits = {
        name: await _plan(host, agent, options) for name, agent in _chosen(options.agents).items()
    }
    if not options.undo:
        await _offer_contact(host, options)
    for name, edit in edits.items():
        if edit.text is not None and not options.dry_run:
            if edit.memo:
                await host.store.records.put("", _KIND, str(edit.file.path), edit.memo)
            edit.file.write(edit.text)
            if options.undo:
                await host.store.records.delete("", _KIND, str(edit.file.path))
                if not edit.text and (edit.memo or {}).get("new_file"):
                    edit.file.path.resolve().unlink()
        would = "would " if options.dry_run and edit.text is not None else ""
        print(f"{name}: {edit.file.path}: {would}{edit.says}")
    if edits and not options.undo:
        _warn_of_variables(host)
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
