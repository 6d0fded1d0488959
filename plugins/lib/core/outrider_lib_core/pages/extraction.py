"""Turn a reply into a document, by the first extractor that accepts it and does not break."""

from dataclasses import dataclass

from outrider import MB, Document, Extractor, Host, OutriderError, Reply, View, host_of

from ..ocr import INSTALL_OCR, is_image

_PARSER_SECONDS, _PARSER_MEMORY = 30, 512 * MB


@dataclass(frozen=True)
class Extracted:
    document: Document
    extractor: str = ""
    """Its name and version."""


def extractor_id(extractor: Extractor) -> str:
    return f"{extractor.name}/{extractor.version}"


async def extract(host: Host, owner: str, reply: Reply, view: View) -> Extracted:
    from ..sandbox import working_for  # A stored page is answered without it.

    with working_for(owner):
        return await _extract(host, reply, view)


async def parse_in_sandbox(host: Host, function: str, reply: Reply, view: View) -> Document:
    """For an extractor: `function`, named "module:name", turns a reply into a document's fields."""
    from .. import sandbox

    view.refuse_selector()
    file = Reply(reply.url, headers=reply.headers, body=reply.body)
    limits = sandbox.Limits(_PARSER_SECONDS, _PARSER_MEMORY)
    return Document(**await sandbox.run(host, function, file, limits=limits))


async def _extract(host: Host, reply: Reply, view: View) -> Extracted:
    broken = None
    for extractor in host.extractors.values():
        try:
            if not extractor.lacks() and extractor.accepts(reply):
                return Extracted(await extractor.extract(reply, view), extractor_id(extractor))
        except OutriderError:
            raise
        except Exception as error:
            host.log("warning", "extractor failed", extractor=extractor.name, exc_info=error)
            broken = f"The extractor {extractor.name} failed on it ({type(error).__name__})."
    site = host_of(reply.url)
    holds = f"{site} served" if site else "The file holds"
    if broken:
        hint = "Report it with the log from stderr, and use another source."
        raise OutriderError("extractor_failed", f"{holds} a page. {broken}", hint, status=422)
    if not reply.body.strip():
        return Extracted(Document(""))
    if is_image(reply.body):
        message = "That is an image, and nothing that is installed reads images."
        raise OutriderError("unsupported_content", message, INSTALL_OCR, status=422)
    is_mislabelled = reply.is_binary and reply.media_type.startswith("text/")
    kind = "binary data" if is_mislabelled else reply.media_type or "data"
    message = f"{holds} {kind}, which cannot be read."
    hint = f"The installed extractors are: {', '.join(host.extractors) or 'none'}."
    raise OutriderError("unsupported_content", message, hint, status=422)
