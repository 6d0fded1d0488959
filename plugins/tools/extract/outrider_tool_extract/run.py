"""Get the markup, and run the mode."""

import time
from contextlib import suppress

import anyio

from outrider import Call, Json, OutriderError, Request, clean_url, compact, invalid
from outrider_extractor_html.tree import select
from outrider_lib_answers.llm import fallback_note, fill_gaps
from outrider_lib_core.evidence import bm25, passages, plain, query_terms, terms
from outrider_lib_core.pages import PageRequest, read
from outrider_lib_schemas import leaves, simplified

from . import about, structures
from .fields import Filler
from .named import fill_named
from .source import Source, text_of

_STYLE_SHEETS = 3
_PASSAGES_FOR_MODEL = 16


def _mode(arguments: Json) -> str:
    schemas = [name for name in ("schema", "named_schema") if name in arguments]
    mode: str = arguments.get("mode", "selector" if "css_selector" in arguments else "metadata")
    if len(schemas) > 1:
        raise invalid("Give schema or named_schema, not both.")
    if mode == "schema" and not schemas:
        raise invalid("Mode `schema` needs schema or named_schema.")
    if mode == "selector" and not (schemas or arguments.get("css_selector", "").strip()):
        raise invalid("Mode `selector` needs css_selector.")
    return "schema" if schemas else mode


async def _markup(call: Call, arguments: Json) -> tuple[str, str | None]:
    if not arguments.get("url"):
        if not arguments.get("html", "").strip():
            raise invalid("Give url or html.")
        return arguments["html"], clean_url(
            arguments["base_url"]
        ) if "base_url" in arguments else None
    if arguments.get("execution_mode") == "cache":
        raise invalid("The store keeps markdown and no HTML, so extract has to fetch the page.")
    stealth = arguments.get("execution_mode") == "stealth"
    ask = PageRequest(
        arguments["url"],
        cache="never",
        render_js="always" if stealth else "auto",
        use_auth=arguments.get("use_auth", False),
        may_be_empty=True,
    )
    reply = (await read(call, ask)).reply
    if reply is None or not ("html" in reply.media_type or reply.body.lstrip()[:1] == b"<"):
        raise OutriderError(
            "unsupported_content", "That address serves no HTML.", "Use `fetch`.", status=422
        )
    return reply.text, reply.url


async def _linked_css(call: Call, source: Source) -> str:
    sheets: list[str] = []

    async def get(url: str) -> None:
        with suppress(OutriderError):
            sheets.append(
                (await call.host.http.send(Request(url, timeout=5, max_bytes=2**21))).text
            )

    async with anyio.create_task_group() as group:
        for link in source.served.css('link[rel~="stylesheet" i][href]')[:_STYLE_SHEETS]:
            group.start_soon(get, source.link(link.attrs.get("href")) or "")
    return "\n".join(sorted(sheets))


def _extract(source: Source, mode: str, arguments: Json, css: str) -> Json:
    if "named_schema" in arguments:
        return fill_named(source, arguments["named_schema"])
    if mode == "schema":
        data, provenance = Filler(source).fill(arguments["schema"])
        return {"data": data, "provenance": provenance}
    if mode == "selector":
        selector = arguments["css_selector"]
        nodes = select(source.seen, selector) or select(source.served, f"head :is({selector})")
        texts = [
            n.text().strip("\n")
            if n.tag == "pre"
            else text_of(n) or n.attrs.sget("content") or n.attrs.sget("src")
            for n in nodes
        ]
        missed = {} if texts else {"warnings": ["The selector matches nothing visible."]}
        return {"data": texts if arguments.get("multiple") else "".join(texts[:1])} | missed
    if mode == "tables":
        if not (found := structures.tables(source.seen)):
            hint = "Try mode `structured`, or a schema."
            raise OutriderError(
                "no_tables_detected", "The page has no table of data.", hint, status=422
            )
        return {"data": found}
    if mode == "brand":
        return {"data": about.brand(source, css)}
    return {"data": about.metadata(source) if mode == "metadata" else structures.everything(source)}


async def _with_model(call: Call, source: Source, schema: Json, reply: Json) -> Json:
    def relevant_text() -> str:
        markdown = source.document.markdown
        parts = [plain(markdown[p.start : p.end]) for p in passages(markdown)]
        scores = bm25(query_terms(compact(schema.get("properties", schema))), [*map(terms, parts)])
        best = sorted(sorted(range(len(parts)), key=lambda i: -scores[i])[:_PASSAGES_FOR_MODEL])
        return "\n\n".join([source.heading, *(parts[i] for i in best)])

    try:
        data, provenance = await fill_gaps(
            call, schema, reply["data"], await anyio.to_thread.run_sync(relevant_text)
        )
    except OutriderError as error:
        return {"warnings": [fallback_note(error)]}
    return {"data": data, "provenance": reply["provenance"] | provenance}


async def run(call: Call, arguments: Json) -> Json:
    started, mode = time.monotonic(), _mode(arguments)
    if "schema" in arguments:
        arguments = arguments | {"schema": simplified(arguments["schema"])}
    html, url = await _markup(call, arguments)
    source = await anyio.to_thread.run_sync(Source, html, url, abandon_on_cancel=True)
    css = await _linked_css(call, source) if mode == "brand" and arguments.get("url") else ""
    reply = await anyio.to_thread.run_sync(
        _extract, source, mode, arguments, css, abandon_on_cancel=True
    )
    if (
        "schema" in arguments
        and call.llm
        and any(value is None for _, value in leaves(reply["data"]))
    ):
        reply |= await _with_model(call, source, arguments["schema"], reply)
    reply |= {"mode": mode} | ({"source_url": url} if url else {})
    return reply | {"response_time_ms": round(1000 * (time.monotonic() - started))}
