import re
import runpy
from importlib import import_module

import pytest

from documents import word, workbook
from outrider import Host, Settings
from outrider.testing import Answer, article
from support import ROOT, run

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


def test_the_documented_commands_run(env, web, tmp_path):
    """Every site that they name is played by the loopback web."""
    recipe = '<script type="application/ld+json">{"@type": "Recipe", "name": "Tea", "recipeIngredient": ["tea"]}</script>'
    table = "<h2>Match objects</h2><table><tr><th>Port<th>Use<tr><td>5432<td>Default</table>"
    page = (
        article(
            "Python and Postgres", "A partial index is an index built over a subset of a table."
        )
        + table
        + recipe
    )
    web.add("*", page)
    web.add("/search", Answer.json({"results": [{"url": f"{web.origin}/a", "title": "Python"}]}))
    for name, text in {"page.html": page, "old.md": "One two.", "new.md": "One three."}.items():
        (tmp_path / name).write_text(text, "utf-8")
    for name in ("minutes", "contract-v1", "contract-v2"):
        (tmp_path / f"{name}.docx").write_bytes(word(name))
    (tmp_path / "budget.xlsx").write_bytes(workbook())
    pages = "".join(
        file.read_text("utf-8") for file in (ROOT / "README.md", *sorted(DOCS.glob("*.md")))
    )
    blocks = "".join(re.findall(r"```sh\n(.*?)```", pages, re.S)).replace("\\\n", "")
    lines = re.findall(r"(?m)^(?:uv run )?outrider (?!serve)(.*?)(?: +# .*)?$", blocks)
    lines += re.findall(r"\| `outrider ([^`]*)` \|", pages)
    script = re.sub(
        r"[\w.]+\.(?:org|dev)/",
        f"{web.origin}/",
        "\n".join(["fetch go.dev/doc/devel/release", *lines]),
    )
    done = run(
        env | {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)},
        "shell",
        input=script,
        cwd=tmp_path,
    )
    assert len(lines) > 25
    assert done.returncode == 0, done.stderr


def test_hints_name_the_config_command_since_agents_strip_the_environment():
    for folder in ("kernel", "plugins", "transports"):
        for file in (ROOT / folder).rglob("*.py"):
            named = set(re.findall(r"OUTRIDER_[A-Z_]+", file.read_text("utf-8")))
            assert named <= {"OUTRIDER_DATA_DIR"}, file


@pytest.mark.parametrize(
    "name",
    ["pages", "evidence", "engines", "index", "sandbox", "webhooks", "credentials", "pacing"],
)
def test_every_public_name_of_the_core_library_is_documented(name):
    text = (DOCS / "library.md").read_text("utf-8")
    for public in import_module(f"outrider_lib_core.{name}").__all__:
        assert re.search(rf"`(?:await )?{public}\b", text), public
