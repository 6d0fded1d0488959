"""Use Outrider against a loopback web: `python privacy_session.py python|command|browser`.

test_privacy.py runs this under strace. It prints the reply.
"""

import json
import os
import sys
import time

from outrider import SyncOutrider
from outrider.testing import Web, article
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


if __name__ == "__main__":
    session = {"python": from_python, "command": from_commands, "browser": in_a_browser}
    with Web() as server:
        server.add("/search", searxng(server))
        publish_manual(server)
        os.environ["OUTRIDER_SEARXNG_URL"] = server.origin
        print(json.dumps(session[sys.argv[1]](server)))
