"""Read one address, or several."""

from outrider import Call, Json, clean_url, invalid

from .page import read_page
from .request import FetchRequest


async def check(call: Call, arguments: Json) -> None:
    """Refuse the arguments of a job that could only fail, or do harm."""
    from . import batch

    if arguments.get("actions"):
        message = "A job may be run twice, so it takes no `actions`."
        raise invalid(message, "Leave out `background`.")
    if "urls" in arguments:
        batch.check(arguments)
    elif url := FetchRequest.of(arguments).page.url:
        clean_url(url)


async def run(call: Call, arguments: Json) -> Json:
    if "urls" in arguments:
        from .batch import read_batch

        return await read_batch(call, arguments)
    return await read_page(call, FetchRequest.of(arguments))
