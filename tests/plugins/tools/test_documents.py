"""Every tool on documents, and on files that a caller hands over."""

import io
import json
import time

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents import DOCX, PAGES, XLSX, pdf, word, workbook
from outrider import File, Outrider, OutriderError, Page, Request, Scope
from outrider.testing import Answer, article
from outrider_lib_core.evidence import page_number, page_span, passages
from support import failure, run

pytestmark = pytest.mark.anyio


def serve(web, path, body, content_type):
    return web.add(path, Answer(body, content_type=content_type))


async def test_a_quote_from_a_pdf_cites_its_page(host, web):
    url = serve(web, "/works.pdf", pdf(), "application/pdf")
    asked = {"url": url, "focus": "How wide is the spillway?"}
    reply = await host.call("fetch", asked | {"include_full_markdown": False})
    quote = max(reply["evidence"], key=lambda item: item["score"])
    assert (quote["page"], quote["excerpt"]) == (2, PAGES[1])
    lean = await host.call("fetch", asked | {"detail": "lean"})
    assert f"[{quote['citation_id']}] page 2\n" in lean["markdown"]
    assert (await host.call("fetch", {"citation_id": quote["citation_id"]}))["page"] == 2
    assert (await host.call("verify", {"quote": PAGES[2], "url": url}))["page"] == 3
    found = await host.call("cache", {"query": "spillway", "detail": "lean"})
    assert found["results"][0]["page"] == 2
    web.add("/search", Answer.json({"results": [{"url": url, "title": "River works"}]}))
    answer = await host.call("search", {"query": "spillway at Marlow", "format": "answer"})
    assert "(page 2)" in answer["answer"]
    assert answer["citations"][0]["link"] == f"{url}#page=2"


async def test_the_link_of_a_page_gives_that_page(host, web):
    url = serve(web, "/works.pdf", pdf(), "application/pdf")
    reply = await host.call("fetch", {"url": f"{url}#page=2&zoom=100"})
    assert reply["markdown"] == f"[Page 2]\n\n{PAGES[1]}"


@given(st.lists(st.text("ab .\n#[]Page1", max_size=40), min_size=1, max_size=6))
def test_a_passage_lies_on_one_page(texts):
    markdown = "\n\n".join(f"[Page {n}]\n\nx{text}" for n, text in enumerate(texts, 1))
    for passage in passages(markdown):
        start, end = page_span(markdown, page_number(markdown, passage.start))
        assert start < passage.start < passage.end <= end


async def test_tables_and_values_are_extracted_from_documents(host, web):
    url = serve(web, "/levels", workbook(), XLSX)
    [table] = (await host.call("extract", {"url": url, "mode": "tables"}))["data"]
    assert table["caption"] == "Levels"
    assert table["rows"] == [
        {"Gauge": "Marlow", "Metres": "2.5"},
        {"Gauge": "<b>a|b</b>", "Metres": "3"},
    ]
    url = serve(web, "/invoice", word("Customer: Thames Ltd", "Total: 1,250.50"), DOCX)
    schema = {"customer": "string", "total": "number", "discount": "number"}
    reply = await host.call("extract", {"url": url, "schema": schema})
    assert reply["data"] == {"customer": "Thames Ltd", "total": 1250.5, "discount": None}
    assert (await host.call("extract", {"url": url}))["data"]["title"] == "Invoice"
    error = await failure(host.call("extract", {"url": url, "css_selector": "p"}))
    assert error.reason == "unsupported_content"


async def test_a_document_is_crawled_compared_and_watched(host, web):
    url = serve(web, "/terms.docx", word("The fee is 10 pounds."), DOCX)
    seed = web.add("/", article("Rivers", *PAGES) + '<a href="/terms.docx">Terms</a>')
    crawled = await host.call("crawl", {"url": seed})
    assert url in [page["url"] for page in crawled["pages"]]
    watch = await host.call("watch", {"action": "create", "url": url, "interval_seconds": 3600})
    serve(web, "/terms.docx", word("The fee is 12 pounds."), DOCX)
    reply = await host.call("diff", {"old": {"url": url}, "new": {"url": url}})
    assert "-The fee is 10 pounds.\n" in reply["unified_diff"]
    checked = await host.call("watch", {"action": "check", "job_id": watch["job"]["id"]})
    assert "12 pounds" in json.dumps(checked)


async def test_python_reads_a_path_and_stores_nothing(tmp_path):
    path = tmp_path / "my works #1.pdf"
    path.write_bytes(pdf())
    options = {"store": "sqlite", "reranker": "none", "embedder": "none"}
    async with Outrider(data_dir=tmp_path / "data", **options) as outrider:
        reply = await outrider.fetch(path, focus="spillway")
        assert (reply["url"], reply["stored"]) == (path.as_uri(), False)
        cited = max(reply["passages"], key=lambda passage: passage["score"])["citation_id"]
        assert (await outrider.fetch(path, citation_id=cited))["markdown"] == PAGES[1]
        assert (await outrider.cache(query="spillway"))["results"] == []
        path.write_bytes(pdf(["Other words."]))
        assert "has changed" in (await failure(outrider.fetch(path, citation_id=cited))).message
        assert "No such file" in (await failure(outrider.fetch(tmp_path / "gone.pdf"))).message


@pytest.mark.parametrize("tool", ["fetch", "extract"])
async def test_no_text_names_a_file(host, tmp_path, tool):
    """A model, a client of the server and one of MCP can send only JSON."""
    path = tmp_path / "secret.txt"
    path.write_text("The key is under the mat.")
    for text in (str(path), path.as_uri()):
        error = await failure(host.call(tool, {"url": text}))
        assert "pathlib.Path" in error.hint


async def test_a_server_is_sent_no_file(tmp_path, web):
    async with Outrider(server=web.origin) as outrider:
        with pytest.raises(OutriderError, match="A server reads no local file"):
            await outrider.fetch(url=tmp_path)
    assert not web.seen


async def test_an_upload_is_read_by_its_bytes(host):
    reply = await host.call("fetch", {"url": File.named("a.bin", word("Dear all."))})
    assert "Dear all." in reply["markdown"]


def test_the_command_line_takes_files(env, tmp_path):
    old, new, book = tmp_path / "old.docx", tmp_path / "new.docx", tmp_path / "levels.xlsx"
    old.write_bytes(word("The fee is 10 pounds."))
    new.write_bytes(word("The fee is 12 pounds."))
    book.write_bytes(workbook())
    assert "The fee is 10 pounds." in run(env, "fetch", str(old)).stdout
    assert run(env, "extract", str(book), "--csv").stdout.startswith("Gauge,Metres\nMarlow,2.5\n")
    assert "+The fee is 12 pounds." in run(env, "diff", str(old), str(new)).stdout
    assert "gone.pdf cannot be read" in run(env, "fetch", "gone.pdf").stderr


async def test_the_bytes_of_a_zip_are_no_older_text(host, web):
    url = serve(web, "/terms.docx", word("The fee is 10 pounds."), DOCX)
    await host.store.archive.save(Scope(), Page(url, "", "PK\x03\x04\x14 word", time.time()))
    reply = await host.call("fetch", {"url": url})
    assert "The fee" in reply["markdown"]
    assert not reply["changed"]


async def test_a_document_may_be_larger_than_a_page(host, web):
    body = word("Slides are mostly pictures.")
    request = Request(serve(web, "/a.docx", body, DOCX), max_bytes=len(body) // 4)
    assert (await host.http.send(request)).body == body


@pytest.mark.parametrize(
    ("rows", "numbers"),
    [
        ("a;1.500\nb;2,50\nc;1.234,56", [1500, 2.5, 1234.56]),
        ("a;1.459 €\nb;2.50", [1.459, 2.5]),
        ("a;(20)\nb;$(1,234.50)\nc;1 1/2\nd;=C4/B4-1\ne;7 (20)", [-20, -1234.5, 1.5, None, 7]),
    ],
)
async def test_numbers_are_read_as_their_table_writes_them(host, rows, numbers):
    file = File.named("a.csv", f"Name;Amount\n{rows}\n".encode())
    schema = {"note": "string", "items": [{"name": "string", "amount": "number"}]}
    reply = await host.call("extract", {"url": file, "schema": schema})
    assert [row["amount"] for row in reply["data"]["items"]] == numbers


def test_the_command_line_says_what_a_file_hides(env, tmp_path):
    book, path = openpyxl.load_workbook(io.BytesIO(workbook())), tmp_path / "a.xlsx"
    book.active.row_dimensions[2].hidden = True
    book.save(path)
    assert "hidden" in run(env, "extract", path, "--csv").stderr.lower()
    assert "hidden" in run(env, "diff", path, path).stdout.lower()


def test_the_command_line_takes_a_page_of_a_file(env, tmp_path):
    (tmp_path / "a.pdf").write_bytes(pdf())
    assert run(env, "fetch", "a.pdf#page=3", cwd=tmp_path).stdout == f"[Page 3]\n\n{PAGES[2]}\n"
