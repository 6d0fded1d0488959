"""What a caller may want besides the markdown. All of it comes from one reply of the site."""

from dataclasses import replace

from outrider import Call, File, Json, Reply, View, invalid
from outrider_lib_core import sandbox
from outrider_lib_core.pages import PageResult

from .request import HTML_FORMATS, FetchRequest

_NO_HTML = "It is not an HTML page, so there is only its markdown."


async def other_formats(
    call: Call, found: PageResult, request: FetchRequest
) -> tuple[Json, list[str]]:
    """Return the fields to add to the reply, and warnings."""
    details, reply = found.page.details, found.reply
    lists = {"links": details.links, "images": details.images}
    fields: Json = {name: items for name, items in lists.items() if name in request.formats}
    warnings: list[str] = []
    if reply is None:
        return fields, warnings
    is_html = details.is_html
    view = request.page.view
    if not is_html and HTML_FORMATS.intersection(request.formats):
        warnings.append(_NO_HTML)
    if is_html and "raw_html" in request.formats:
        fields["raw_html"] = reply.text
    if is_html and "html" in request.formats:
        fields["html"] = await _rewritten(call, "cleaned", reply, view)
    if request.schema is not None:
        if is_html and (view.selector or view.exclude):
            part = await _rewritten(call, "narrowed", reply, view)
            headers = {"content-type": "text/html; charset=utf-8"}
            reply = Reply(reply.url, headers=headers, body=part.encode(errors="replace"))
        extracted = await _extracted(call, reply, request.schema)
        fields["data"] = extracted["data"]
        warnings += [each for each in extracted.get("warnings", ()) if each not in details.warnings]
    return fields, warnings


async def _rewritten(call: Call, name: str, reply: Reply, view: View) -> str:
    """Run the function `name` of the module `markup`."""
    limits = sandbox.Limits.for_input(len(reply.body))
    function = f"outrider_tool_fetch.markup:{name}"
    try:
        with sandbox.working_for(call.owner):
            html: str = await sandbox.run(
                call.host, function, reply.text, reply.url, view, limits=limits
            )
    except sandbox.LimitError as error:
        raise invalid(f"Cleaning the HTML {error.problem}.", "Ask for `raw_html`.") from None
    return html


async def _extracted(call: Call, reply: Reply, schema: Json) -> Json:
    """Hand the reply to `extract` as a file, so that the site is not asked again."""
    url = File.named(reply.file_name, b"").url
    file = File(url, reply.body, reply.headers.get("content-type", ""))
    base = {"base_url": reply.url} if reply.url.startswith("http") else {}
    return await replace(call, files={url: file}).tool("extract", url=url, schema=schema, **base)
