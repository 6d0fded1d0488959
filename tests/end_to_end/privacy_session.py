"""Use Outrider against a loopback web: `python privacy_session.py python|command|browser|documents`.

test_privacy.py runs this under strace. It prints the reply.
"""

import importlib.util
import json
import os
import sys
import time

import documents
from outrider import SyncOutrider
from outrider.testing import Answer, Web, article
from support import PARTIAL, publish_manual, run, searxng

QUESTION = "which rows does a partial index cover"
# Telemetry is sent in batches, some seconds after the work.
LINGER = 15


def from_python(web):
    with SyncOutrider() as client:
        reply = client.search(QUESTION)
        assert "warning" not in client.cache(query=QUESTION, mode="hybrid")
        time.sleep(LINGER)
    return reply


def from_commands(web):
    """Install the models, search with them, and index the pages in LanceDB."""
    commands = [
        ["warmup", "--models"],
        ["search", QUESTION],
        ["cache", QUESTION, "--mode=hybrid", "--json"],
    ]
    for argv in commands:
        done = run(os.environ, *argv)
        assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def in_a_browser(web):
    form = '<form><input name="email"><input type="password" name="password"></form>'
    url = web.add("/form", article("Partial indexes", PARTIAL) + form)
    with SyncOutrider() as client:
        reply = client.fetch(url.replace("127.0.0.1", "localhost"), render_js="always")
        time.sleep(LINGER)
    return reply


def with_documents(web):
    """Each parser reads a file that names an outside address."""
    outside = "https://outside.test/part"
    files = {
        "a.pdf": documents.pdf([f"See {outside} on weirs."]),
        "a.docx": documents.word(f"See {outside} on weirs."),
        "a.xlsx": documents.workbook(),
        "a.csv": b"gauge,metres\nMarlow,2.5\n",
        "a.rss": f'<?xml version="1.0"?><!DOCTYPE rss SYSTEM "{outside}"><rss version="2.0"><channel>'
        "<title>Weirs</title><item><title>Marlow</title></item></channel></rss>".encode(),
    }
    if importlib.util.find_spec("rapidocr"):
        files["a.png"] = documents.picture("The weir at Marlow")
    with SyncOutrider() as client:
        urls = [web.add(f"/{name}", Answer(body, content_type="")) for name, body in files.items()]
        replies = [client.fetch(url)["markdown"] for url in urls]
        time.sleep(LINGER)
    return replies


if __name__ == "__main__":
    session = {"python": from_python, "command": from_commands, "browser": in_a_browser}
    session["documents"] = with_documents
    with Web() as server:
        server.add("/search", searxng(server))
        publish_manual(server)
        os.environ["OUTRIDER_SEARXNG_URL"] = server.origin
        print(json.dumps(session[sys.argv[1]](server)))
