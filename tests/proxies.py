"""Real proxies, and sites on HTTPS. Only the proxies know the names in SITES."""

import os
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import trustme

from outrider.testing import Web
from support import closed_port

SITES = ("manual.test", "secure.test")
USER, PASSWORD = "ann", "se-cret.9"
AUTHORITY = trustme.CA()


def wait_for_port(port, process):
    while True:
        assert process.poll() is None, "the server stopped"
        try:
            return socket.create_connection(("127.0.0.1", port)).close()
        except OSError:
            time.sleep(0.02)


def resolving_sites(folder):
    """Return an environment in which a program finds SITES on loopback."""
    library = next(Path("/usr/lib").glob("*/libnss_wrapper.so"), None)
    if library is None:
        pytest.skip("libnss-wrapper is not installed")
    (folder / "hosts").write_text("".join(f"127.0.0.1 {name}\n" for name in SITES))
    return os.environ | {"LD_PRELOAD": str(library), "NSS_WRAPPER_HOSTS": str(folder / "hosts")}


@contextmanager
def running(command, port, env):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), env=env, **quiet) as process:
        try:
            wait_for_port(port, process)
            yield
        finally:
            process.kill()


@contextmanager
def tinyproxy(folder, tunnel_port):
    """Like most proxies, it tunnels to the port of HTTPS alone."""
    port, config = closed_port(), folder / "tinyproxy.conf"
    config.write_text(
        f"Port {port}\nListen 127.0.0.1\nBasicAuth {USER} {PASSWORD}\nConnectPort {tunnel_port}\n"
    )
    with running(["tinyproxy", "-d", "-c", config], port, resolving_sites(folder)):
        yield f"http://{USER}:{PASSWORD}@127.0.0.1:{port}"


@contextmanager
def microsocks(folder):
    port = closed_port()
    command = ["microsocks", "-i", "127.0.0.1", "-p", port, "-u", USER, "-P", PASSWORD]
    with running(command, port, resolving_sites(folder)):
        yield f"socks5://{USER}:{PASSWORD}@127.0.0.1:{port}"


def secure_web():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    AUTHORITY.issue_cert(*SITES, "127.0.0.1").configure_cert(context)
    return Web(context)


def authority_file(folder):
    AUTHORITY.cert_pem.write_to_path(folder / "authority.pem")
    return str(folder / "authority.pem")
