import re
import runpy

from outrider import Host, Settings
from support import ROOT

DOCS = ROOT / "docs"


def test_the_reference_is_current():
    for name, text in runpy.run_path(str(DOCS / "generate.py"))["pages"]().items():
        assert (DOCS / name).read_text("utf-8") == text, "run docs/generate.py"


def test_every_hook_is_documented(tmp_path):
    text = (DOCS / "plugins.md").read_text("utf-8")
    for hook in Host(Settings({"data_dir": tmp_path})).plugins.hooks:
        assert f"| `{hook}` |" in text


def test_every_setting_in_the_source_is_documented():
    text = (DOCS / "settings.md").read_text("utf-8")
    for folder in ("kernel", "plugins", "transports"):
        for file in (ROOT / folder).rglob("*.py"):
            for name in re.findall(r'\bSetting\(\s*"(\w+)"', file.read_text("utf-8")):
                assert f"| `{name}` |" in text, file


def test_links_between_pages_hold():
    for page in (ROOT / "README.md", *DOCS.glob("*.md")):
        for target in re.findall(r"\]\((?!http)([\w./-]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
