"""`POST /tavily/extract`."""

from outrider import Caller, Host, Json
from outrider.schema import text, texts
from outrider_lib_core.evidence import rank

from .content import CONTENT_FIELDS, ContentOptions, page_of, page_result
from .options import read_options

_FIELDS = CONTENT_FIELDS | {
    "urls": texts(minItems=1, maxItems=20),
    "query": text(maxLength=2000, default=""),
}


async def extract(host: Host, caller: Caller, body: Json) -> Json:
    options = read_options(body, _FIELDS, "urls", {})
    content, query = ContentOptions.of(options), options["query"].strip()
    urls = list(dict.fromkeys(options["urls"]))
    reply = await host.call("fetch", {"urls": urls}, caller=caller, default_budget=False)
    results, failures = [], []
    with host.admit(caller):
        # Callers look a result up by the address that they gave, wherever it led.
        for url, row in zip(urls, reply["pages"], strict=True):
            if "error" in row:
                failures.append({"url": url, "error": row["error"]})
                continue
            passages = (await rank(host, query, [page_of(row)])).items if query else None
            results.append(await page_result(host, row, content, passages) | {"url": url})
    return {"results": results, "failed_results": failures}
