"""Debian's searx, with its example settings and one engine on loopback."""

import os
import re
from contextlib import contextmanager
from pathlib import Path

import pytest

from proxies import running
from support import closed_port

EXAMPLE = Path("/usr/share/doc/searx/examples/settings.yml")
ENGINES = """engines:
  - name: loopback
    engine: json_engine
    shortcut: lo
    enable_http: True
    timeout: 8.0
    search_url: {origin}/find?q={{query}}
    results_query: results
    url_query: url
    title_query: title
    content_query: content

"""


@contextmanager
def searx(folder, origin):
    if not EXAMPLE.exists():
        pytest.skip("searx is not installed")
    port, settings = closed_port(), folder / "searx.yml"
    text = re.sub(
        r"(?ms)^engines:.*?(?=^\w)", ENGINES.format(origin=origin), EXAMPLE.read_text("utf-8")
    )
    text = text.replace("8888", str(port)).replace("ultrasecretkey", "not-a-secret")
    settings.write_text(text, "utf-8")
    env = {"PATH": os.environ["PATH"], "SEARX_SETTINGS_PATH": str(settings)}
    with running(["searx-run"], port, env):
        yield f"http://127.0.0.1:{port}"
