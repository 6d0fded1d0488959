"""Large and hostile pages: time, outcome, the slowest /health meanwhile, and peak memory."""

import gzip
import itertools
import time
from concurrent.futures import ThreadPoolExecutor

from harness import server, timed

from outrider.testing import Answer, Web

SECTION = (
    "<h2>Gauge {0}</h2><p>The gauge at mile {0} is read <a href='/r/{0}'>every hour</a>, and its "
    "record goes back many years. Floods are marked on the wall beside it.</p><pre>read({0})</pre>"
    "<table><tr><th>Day<th>Level<tr><td>Monday<td>{0}</table><ul><li>One<li>Two</ul>"
)


def page(megabytes):
    sections = (SECTION.format(n) for n in range(megabytes * 2**20 // len(SECTION)))
    return f"<title>Gauges</title><main>{''.join(sections)}</main>"


def drip():
    while True:
        yield b"<p>drop"
        time.sleep(0.5)


CASES = {
    "warm-up": "<p>A first page.</p>",
    **{f"{size} MB": page(size) for size in (1, 2, 5)},
    "gzip bomb": Answer(gzip.compress(b" " * 2**30, 6), headers={"Content-Encoding": "gzip"}),
    "endless body": Answer(itertools.repeat(b"<p>more</p>" * 5000)),
    "slow drip": Answer(drip()),
    "redirect loop": Answer.redirect(""),
    "100,000 nested tags": "<div>" * 100_000 + "Deep text." + "</div>" * 100_000,
    "broken PDF": Answer(b"%PDF-1.7\n" + bytes(range(256)) * 999, content_type="application/pdf"),
}

with Web() as web, server(web, EMBEDDER="none") as client, ThreadPoolExecutor() as pool:
    for number, (name, answer) in enumerate(CASES.items()):
        url = web.add(f"/{number}", Answer.redirect(f"/{number}") if "loop" in name else answer)
        call = pool.submit(timed, client.post, "/v1/fetch", json={"url": url})
        slowest = 0
        while not call.done():
            slowest = max(slowest, timed(client.get, "/health")[0])
            time.sleep(0.02)
        seconds, reply = call.result()
        outcome = reply.json().get("error_reason", "read")
        print(f"{name}: {seconds:.2f} s, {outcome}, /health {slowest:.2f} s")
    print(f"peak memory: {max(client.memory):.0f} MB")
