"""Firecrawl's browser actions, as those of `fetch`."""

from outrider import Json, invalid

from .errors import unsupported


def action_of(given: Json) -> Json:
    match given.get("type"):
        case "wait" if given.get("selector"):
            return {"type": "wait_for", "selector": given["selector"], "timeout": 30_000}
        case "wait":
            return {"type": "wait", "ms": given.get("milliseconds")}
        case "click":
            _refuse(given, "all")
            return {"type": "click", "selector": given.get("selector")}
        case "write":
            return {"type": "type", "selector": ":focus", "text": given.get("text")}
        case "press":
            return {"type": "press", "text": given.get("key")}
        case "scroll":
            _refuse(given, "selector")
            return {"type": "scroll", "direction": given.get("direction")}
        case "screenshot":
            _refuse(given, "fullPage", "viewport")
            return {"type": "screenshot"}
        case str(kind):
            hint = "The actions are wait, click, write, press, scroll and screenshot."
            raise unsupported(f"actions.{kind}", hint)
    raise invalid("Each of `actions` needs a `type`.")


def _refuse(action: Json, *names: str) -> None:
    for name in names:
        if action.get(name):
            raise unsupported(f"actions.{action['type']}.{name}")
