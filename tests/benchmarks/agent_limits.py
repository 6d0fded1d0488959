"""How long `agent` and `research` take, and how much they say, on hanging sites and huge pages."""

from harness import server, timed

from outrider import count_tokens
from outrider.testing import Answer, Web, article

QUESTION = "How tall is the Marlow Tower?"
LINES = [
    f"Floor {n} of the east wing makes the Marlow Tower {n} metres tall." for n in range(40_000)
]

for case in ("hanging", "huge"):
    with Web() as web, server(web, EMBEDDER="none") as client:
        rows = [{"url": f"{web.origin}/{n}", "title": f"Marlow Tower {n}"} for n in range(10)]
        web.add("/search", Answer.json({"results": rows}))
        huge = article("Marlow Tower", *LINES)
        web.add("*", huge if case == "huge" else lambda seen, web=web: str(web.closed.wait()))
        for tool, arguments in (
            ("agent", {"prompt": QUESTION, "max_time_ms": 3000}),
            ("agent", {"prompt": QUESTION, "max_time_ms": 3000, "schema": {"owner": "string"}}),
            ("research", {"question": QUESTION, "depth": "quick"}),
        ):
            body = arguments | {"max_tokens_out": 800, "include_full_markdown": True}
            seconds, response = timed(client.post, f"/v1/{tool}", json=body)
            reply = response.json()
            print(
                f"{case:<8}{tool:<9}{seconds:5.1f} s {count_tokens(reply):4} tokens  {reply.get('warning')}"
            )
