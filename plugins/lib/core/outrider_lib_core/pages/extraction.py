"""Turn a reply into a document, by the first extractor that accepts it and does not break."""

from dataclasses import dataclass

from outrider import Document, Extractor, Host, OutriderError, Reply, View, host_of

from .ocr import INSTALL_OCR, is_image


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
    if broken:
        hint = "Report it with the log from stderr, and use another source."
        raise OutriderError("extractor_failed", f"{site} served a page. {broken}", hint, status=422)
    if not reply.body.strip():
        return Extracted(Document(""))
    if is_image(reply.body):
        message = "That is an image, and nothing that is installed reads images."
        raise OutriderError("unsupported_content", message, INSTALL_OCR, status=422)
    message = f"{site} served {reply.media_type or 'data'}, which cannot be read."
    hint = f"The installed extractors are: {', '.join(host.extractors) or 'none'}."
    raise OutriderError("unsupported_content", message, hint, status=422)
