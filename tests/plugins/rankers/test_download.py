"""A model's download, from a loopback stand-in for the hub that can be slow, or break off."""

import hashlib
import json
import re
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
import trustme

from support import PARTIAL, PROGRAM, closed_port, onnx_of, publish_manual, run

WEIGHTS = "onnx/model_quantized.onnx"
CHUNK = 50_000
pytestmark = pytest.mark.anyio


class Handler(BaseHTTPRequestHandler):
    """As the hub does, it answers for a large file with its checksum and a redirect."""

    def do_GET(self):
        hub = self.server
        hub.headers.append({name.title(): value for name, value in self.headers.items()})
        name = re.sub(r"^/(acme/model/resolve/main|cdn)/", "", self.path)
        body = hub.files.get(name)
        if body is None:
            self.reply(404, {})
        elif name != WEIGHTS:
            self.reply(200, {"ETag": f'"{hashlib.sha1(body).hexdigest()}"'}, body)
        elif self.path.startswith("/cdn/"):
            self.send_weights(hub, body)
        else:
            checksum = hub.checksum or hashlib.sha256(body).hexdigest()
            linked = {"X-Linked-ETag": f'"{checksum}"', "X-Linked-Size": len(body)}
            self.reply(302, {"Location": f"/cdn/{name}", **linked})

    do_HEAD = do_GET  # noqa: N815

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (
            {"Content-Length": len(body), "X-Repo-Commit": "a" * 40} | headers
        ).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def send_weights(self, hub, body):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        hub.starts.append(start)
        if not hub.has_ranges:
            start = 0
        end = hub.breaks.pop(0) if hub.breaks else len(body)
        self.reply(206 if start else 200, {"Content-Length": len(body) - start})
        with suppress(OSError):
            for offset in range(start, end, CHUNK):
                self.wfile.write(body[offset : offset + CHUNK])
                hub.fast.wait(0.25)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def address():
    return "127.0.0.1"


@pytest.fixture
async def hub(make_host, models, env, web, tmp_path, address):
    """It serves the real reranker over HTTPS, under an authority that the system trusts."""
    host = make_host(**models)
    folder = host.settings.cache_dir / "models" / host.rankers["onnx"].identity
    server = ThreadingHTTPServer((address, 0), Handler)
    server.files = {
        "config.json": b"{}",
        "tokenizer.json": (folder / "tokenizer.json").read_bytes(),
        WEIGHTS: onnx_of(folder),
    }
    server.headers, server.starts, server.breaks = [], [], []
    server.checksum, server.has_ranges, server.fast = None, True, threading.Event()
    server.fast.set()
    server.models = tmp_path / "cache" / "models"
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(address).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    publish_manual(web)
    env |= {
        "OUTRIDER_RERANKER": "acme/model",
        "OUTRIDER_CACHE_DIR": str(tmp_path / "cache"),
        "HF_HOME": str(tmp_path / "hub"),
        "HF_TOKEN": "",
        "HF_ENDPOINT": f"https://{address}:{server.server_port}",
        "SSL_CERT_FILE": str(tmp_path / "authority.pem"),
    }
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.fast.set()
    server.shutdown()
    server.server_close()


def search(env):
    done = run(env, "search", "partial index predicate", "--json")
    reply = json.loads(done.stdout)
    assert PARTIAL in reply["evidence"][0]["excerpt"]
    return reply.get("warning", ""), done.stderr


def start(env, *argv):
    return subprocess.Popen(
        [*PROGRAM, *argv], env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def installer_named_in(log):
    return psutil.Process(int(re.search(r"in the background.*pid=(\d+)", log)[1]))


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_installed_cleanly(hub):
    files = [file for file in hub.models.rglob("*") if file.is_file() and file.suffix != ".lock"]
    if sorted(file.name for file in files) != ["config.json", "model.onnx", "tokenizer.json"]:
        return False
    return sorted(files)[1].read_bytes() == hub.files[WEIGHTS]


async def test_on_a_slow_line_search_answers_and_the_model_arrives_by_itself(hub, env):
    hub.fast.clear()
    warning, log = search(env)
    assert re.search(r"keywords.* downloading in the background \(\d+ of \d+ MB\)", warning)
    assert installer_named_in(log).is_running()
    assert "downloading in the background" in search(env)[0]
    hub.fast.set()
    until(lambda: is_installed_cleanly(hub))
    assert "keywords" not in search(env)[0]
    assert hub.starts == [0]


@pytest.mark.parametrize("meanwhile", ["nothing", "new version", "no ranges"])
async def test_a_killed_download_is_taken_up_again(hub, env, meanwhile):
    hub.fast.clear()
    with start(env, "warmup") as warmup:
        assert any(re.search(rb"\d+ of \d+ MB", line) for line in warmup.stderr)
        for child in psutil.Process(warmup.pid).children():
            child.kill()
    hub.fast.set()
    hub.has_ranges = meanwhile != "no ranges"
    if meanwhile == "new version":
        hub.files[WEIGHTS] = hub.files[WEIGHTS][::-1]
    assert run(env, "warmup").returncode == 0
    assert (hub.starts[1] == 0) == (meanwhile == "new version")
    assert is_installed_cleanly(hub)


async def test_searches_at_once_share_one_download_that_outlasts_broken_connections(hub, env):
    hub.breaks = [10 * CHUNK, 30 * CHUNK]
    searches = [start(env, "search", "partial index predicate", "--json") for _ in range(3)]
    for reply in [json.loads(each.communicate()[0]) for each in searches]:
        assert "keywords" not in reply.get("warning", "")
    assert hub.starts == [0, 10 * CHUNK, 30 * CHUNK]
    until(lambda: is_installed_cleanly(hub))


async def test_a_damaged_download_is_not_installed_or_kept(hub, env):
    hub.checksum = "0" * 64
    assert "checksum" in search(env)[0]
    assert "checksum" in search(env)[0]
    assert hub.starts == [0]
    assert not [file for file in hub.models.rglob("*") if file.suffix in (".part", ".onnx")]


async def test_the_hub_is_told_nothing_about_the_user(hub, env):
    assert run(env | {"CLAUDECODE": "1"}, "warmup").returncode == 0
    assert {headers["User-Agent"] for headers in hub.headers} == {"outrider"}
    sent = {name for headers in hub.headers for name in headers}
    assert sent == {"Host", "Accept", "Accept-Encoding", "Connection", "User-Agent"}


async def test_an_unknown_authority_is_refused(hub, env):
    del env["SSL_CERT_FILE"]
    assert "CERTIFICATE_VERIFY_FAILED" in run(env, "warmup").stderr
    assert hub.headers == []


@contextmanager
def proxy(scheme, folder):
    """Yield the port of a real proxy that wants the password `secret`."""
    port, config = closed_port(), folder / "tinyproxy.conf"
    config.write_text(f"Port {port}\nListen 127.0.0.1\nBasicAuth user secret\n")
    command = ["tinyproxy", "-d", "-c", config]
    if scheme == "socks5":
        command = ["microsocks", "-i", "127.0.0.1", "-p", str(port), "-u", "user", "-P", "secret"]
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            until(is_listening)
            yield port
        finally:
            process.kill()


# The installer goes direct to 127.0.0.1, but not to the rest of loopback.
@pytest.mark.skipif(sys.platform != "linux", reason="127.0.0.2 is not there")
@pytest.mark.parametrize("address", ["127.0.0.2"])
@pytest.mark.parametrize("scheme", ["http", "socks5"])
async def test_the_download_takes_the_proxy(hub, env, tmp_path, scheme):
    with proxy(scheme, tmp_path) as port:
        refused = run(env | {"OUTRIDER_PROXY": f"{scheme}://user:wrong@127.0.0.1:{port}"}, "warmup")
        assert refused.returncode == 1
        assert "wrong" not in refused.stderr
        assert hub.headers == []
        done = run(env | {"OUTRIDER_PROXY": f"{scheme}://user:secret@127.0.0.1:{port}"}, "warmup")
    assert done.returncode == 0, done.stderr
    assert is_installed_cleanly(hub)
