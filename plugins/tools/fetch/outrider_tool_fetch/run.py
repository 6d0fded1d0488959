"""Read one address, or several."""

from outrider import Call, Json

from .page import read_page
from .request import FetchRequest


async def run(call: Call, arguments: Json) -> Json:
    if "urls" in arguments:
        from .batch import read_batch

        return await read_batch(call, arguments)
    return await read_page(call, FetchRequest.of(arguments))
