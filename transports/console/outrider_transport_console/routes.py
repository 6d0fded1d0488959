"""The page, as one document, and the snapshots that its citations open."""

import base64
import hashlib
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from outrider import Host, OutriderError, Scope
from outrider_transport_server.gate import OPEN, caller_of
from outrider_transport_server.replies import error_reply, json_reply

_SCRIPTS = ("dom", "api", "replies", "chat", "stored", "admin", "start")


def _read(name: str) -> str:
    return (files(__package__) / "page" / name).read_text("utf-8")


def _source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def console_routes(host: Host) -> list[Route]:
    # A browser sends no token for a linked script, so the page carries all of itself.
    style, script = _read("style.css"), "\n".join(_read(f"{name}.js") for name in _SCRIPTS)
    html = _read("index.html").replace("/* style */", style).replace("/* script */", script)
    rules = (
        f"default-src 'none'; script-src {_source(script)}; style-src {_source(style)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'"
    )
    headers = {"Content-Security-Policy": rules, "Referrer-Policy": "same-origin"}

    async def page(request: Request) -> Response:
        try:
            caller_of(request.scope)
        except OutriderError as error:
            if "text/html" not in request.headers.get("accept", ""):
                return error_reply(error)
            return HTMLResponse(html, 401, headers | {"WWW-Authenticate": "Bearer"})
        return HTMLResponse(html, headers=headers)

    async def caller(request: Request) -> Response:
        who = caller_of(request.scope)
        return json_reply({"channel": who.channel, "is_admin": who.is_admin})

    async def snapshot(request: Request) -> Response:
        """Only a reply that the caller was given names a whole hash, so no category guards this."""
        owner, name = (
            (await host.grant(caller_of(request.scope).channel)).owner,
            request.path_params["hash"],
        )
        found = await host.store.archive.snapshots(Scope(owner), name) if len(name) == 64 else []
        if not found:
            hint = "It was cleared, or the site forbids storing it."
            raise OutriderError("cache_miss", "That snapshot is not stored.", hint, status=404)
        return json_reply(
            {"url": found[0].url, "title": found[0].title, "markdown": found[0].markdown}
        )

    return [
        Route("/", page, name=OPEN),
        Route("/console", page, name=OPEN),
        Route("/console/caller", caller),
        Route("/console/snapshots/{hash}", snapshot),
    ]
