"""Camoufox's downloads, with the real library and a loopback stand-in for GitHub."""

import hashlib
import io
import json
import shutil
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import pytest

from outrider.testing import Answer
from support import closed_port, run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it lays out Linux's cache")


def archive(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as file:
        file.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture
def site(tmp_path, env, web):
    """A copy of the library whose addresses are the loopback web's, with nothing downloaded."""
    site = tmp_path / "site"
    for name in ("camoufox", "fpgen"):
        source = Path(find_spec(name).origin).parent
        shutil.copytree(source, site / name, ignore=shutil.ignore_patterns("data", "__pycache__"))
    module = site / "camoufox" / "pkgman.py"
    module.write_text(module.read_text().replace("https://api.github.com", web.origin))
    data = archive("values.dat.zst", b"fingerprints")
    pin = {
        "tag": "test",
        "url": web.add("/data.zip", Answer(data)),
        "sha256": hashlib.sha256(data).hexdigest(),
        "file_sha256": {"values.dat.zst": hashlib.sha256(b"fingerprints").hexdigest()},
        "decompressed_sha256": {},
    }
    (site / "camoufox" / "fpgen-model.json").write_text(json.dumps(pin))
    release(site, web, "beta.36")
    env |= {
        "PYTHONPATH": str(site),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "GITHUB_TOKEN": "",
        # Whatever is not for the loopback web ends here.
        "OUTRIDER_PROXY": f"http://127.0.0.1:{closed_port()}",
    }
    return site


def release(site, web, build):
    """Publish a build, and pair the library with it."""
    file = site / "camoufox" / "browser-pin.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"version": "156.0", "build": build}))
    url = web.add("/browser.zip", Answer(archive("camoufox-bin", build)))
    assets = [
        {"name": f"camoufox-156.0-{build}-lin.{arch}.zip", "browser_download_url": url}
        for arch in ("x86_64", "arm64")
    ]
    web.add("/repos/daijro/camoufox/releases", Answer.json([{"assets": assets}]))


def lack(env):
    parts = json.loads(run(env, "plugins", "--json").stdout)["plugins"]
    return next(part["lacks"] for part in parts if part["name"] == "camoufox")


def warm_up(env, web):
    """Return what was downloaded."""
    web.seen.clear()
    done = run(env, "warmup", "--browser")
    assert done.stdout == "camoufox: ready\n", done.stderr
    return [seen.path for seen in web.seen if seen.path.endswith(".zip")]


def test_warmup_downloads_just_what_no_longer_fits(site, env, web, tmp_path):
    assert warm_up(env, web) == ["/browser.zip", "/data.zip"]
    warm_up(env, web)
    assert web.seen == []

    shutil.rmtree(site / "fpgen" / "data")
    assert "its fingerprint data" in lack(env)
    assert warm_up(env, web) == ["/data.zip"]

    release(site, web, "beta.37")
    assert "its browser" in lack(env)
    assert warm_up(env, web) == ["/browser.zip"]

    next(tmp_path.glob("cache/camoufox/browsers/*/*beta.37*/camoufox-bin")).unlink()
    assert warm_up(env, web) == ["/browser.zip"]


def test_warmup_fails_when_it_cannot_mend(site, env, web):
    warm_up(env, web)
    (site / "fpgen" / "data" / "values.dat.zst").write_bytes(b"older fingerprints")
    web.add("/data.zip", Answer("Gone", 404))
    done = run(env, "warmup", "--browser")
    assert (done.returncode, done.stdout) == (1, "")
    assert "could not be installed: 404" in done.stderr
