"""Seeded fuzzing of our own parsers. `FUZZ_ROUNDS=1000` makes it a run of some minutes."""

import csv
import json
import os
import random
import re
from html import escape

from jsonschema import Draft202012Validator
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from outrider import EngineError, OutriderError, Page, Reply, View, prepare
from outrider.testing import loopback_host
from outrider_extractor_html.document import convert
from outrider_lib_answers import quote_text
from outrider_lib_core.engines import tidy
from outrider_lib_core.evidence import Ranked, judge, passages, quote_link, sentences
from support import shared

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
RENDERER = MarkdownIt().enable(["table", "strikethrough"])
ODD = [None, True, 0, -1, 1.5, 1e308, 10**30, "", " ", "\0", "\ud800", "NaN", "[", "[[]]", '{"a":1e999}', "9" * 5000, "http://[", "2026-13-45", "é" * 300, [], [None], [[]], {}, {"a": None}]  # fmt: skip
TAGS = "div p span a b i s sup code pre ul ol li table tr td th blockquote h2 dl dt dd br img label".split()
ATTRIBUTES = [
    "",
    "",
    " href=/x",
    " href='/a)b(<i>'",
    " src=i.png alt='a](x)['",
    " colspan=2",
    " class='language-`<i>'",
    " start=0",
]
MARKUP = ["<", "img src=x>", "<img src=x>", "[", "]", "](", "(//bad.test)", "[a]: //bad.test", "!", "`", "```", "*", "_", "\\", "|", "&", "lt;", "#", "\n", " ", "    ", "-", "1.", "~~~", "$$"]  # fmt: skip


def soup(pick, words, depth=0):
    parts = []
    for _ in range(pick.randint(1, 4)):
        if depth < 4 and pick.random() < 0.5:
            tag = pick.choice(TAGS)
            parts.append(f"<{tag}{pick.choice(ATTRIBUTES)}>{soup(pick, words, depth + 1)}</{tag}>")
        elif pick.random() < 0.4:
            words.append(f"w{len(words)}w")
            parts.append(words[-1])
        else:
            parts.append(escape("".join(pick.choices(MARKUP, k=pick.randint(1, 2)))))
    return "".join(parts)


def conversion_fault(html, words):
    convert(html, "https://a.test/", View())
    markdown = convert(html, "https://a.test/", View("page")).markdown
    shown = LexborHTMLParser(RENDERER.render(markdown))
    if any(word not in markdown for word in words):
        return "a word is lost"
    if any(
        "a.test" not in (node.attrs.get("src") or node.attrs.get("href") or "")
        for node in shown.css("img, a")
    ):
        return "text became markup"
    return None


def test_html_keeps_its_words_and_its_text_stays_text():
    for seed in range(100 * ROUNDS):
        html = soup(random.Random(seed), words := [])
        assert conversion_fault(html, words) is None, html


def mutated(pick, value):
    if isinstance(value, dict | list) and value and pick.random() < 0.9:
        copy = value.copy()
        key = (
            pick.choice(list(copy)) if isinstance(copy, dict) else pick.randrange(min(len(copy), 3))
        )
        copy[key] = mutated(pick, copy[key])
        return copy
    return pick.choice(ODD)


def damaged(pick, body):
    if body.lstrip()[:1] in (b"{", b"["):
        try:
            return json.dumps(mutated(pick, mutated(pick, json.loads(body)))).encode()
        except ValueError:
            return body
    parts = re.split(rb'((?<=")[^"<>]*(?=")|(?<=>)[^<]+)', body)
    for _ in range(len(parts) // 20 + 1):
        parts[pick.randrange(len(parts))] = str(pick.choice(ODD)).encode(errors="replace")
    return b"".join(parts)


def test_a_damaged_engine_reply_gives_hits_or_an_engine_error(tmp_path):
    folder, engines = shared("engines"), loopback_host(tmp_path).engines
    with (folder / "INDEX.tsv").open(encoding="utf-8") as index:
        captures = [
            row
            for row in csv.DictReader(index, delimiter="\t")
            if row["engine"] not in ("feeds", "duckduckgo_images")
        ]
    for seed in range(40 * ROUNDS):
        capture = (pick := random.Random(seed)).choice(captures)
        reply = Reply(
            "https://a.test/", body=damaged(pick, (folder / capture["file"]).read_bytes())
        )
        try:
            hits = tidy(engines[capture["engine"]].read(reply))
        except EngineError:
            continue
        for hit in hits:
            texts = (hit.url, hit.title, hit.snippet, hit.image_url or "", hit.thumbnail_url or "")
            assert all(isinstance(text, str) and text.encode() is not None for text in texts), (
                seed,
                hit,
            )
            assert all(size is None or type(size) is int for size in (hit.width, hit.height)), (
                seed,
                hit,
            )


def test_passages_and_sentences_are_spans_that_lose_nothing():
    pieces = [
        *MARKUP,
        "\n\n",
        "## ",
        "word ",
        "Dr. ",
        "End. ",
        "。",
        "\r\n",
        "\u2028",
        "\x0c",
        "x" * 90,
        "🙂",
    ]
    for seed in range(200 * ROUNDS):
        text = "".join((pick := random.Random(seed)).choices(pieces, k=pick.randint(1, 80)))
        size, end = pick.randint(20, 200), 0
        for passage in passages(text, size):
            excerpt = text[passage.start : passage.end]
            assert end <= passage.start < passage.end, seed
            assert not re.sub(r"#+ .*|>", "", text[end : passage.start]).strip(), seed
            spans = sentences(text, passage.start, end := passage.end)
            assert "".join("".join(text[a:b] for a, b in spans).split()) == "".join(
                excerpt.split()
            ), seed
            assert judge(excerpt, text)["verdict"] == "exact"
            assert "\n" not in quote_text(Ranked(Page("u", "", text, 0), passage, 1)) + quote_link(
                "u", excerpt
            )


def test_any_argument_is_coerced_to_the_schema_or_refused(tmp_path):
    schemas = [tool.input_schema for tool in loopback_host(tmp_path).tools.values()]
    values = [
        *ODD,
        "true",
        "5",
        " 7.0 ",
        "a,b",
        '["a"]',
        '[{"type":"wait","ms":"5"}]',
        '{"url":1}',
        "[" * 2000,
        float("nan"),
        b"x",
    ]
    for seed in range(300 * ROUNDS):
        schema = (pick := random.Random(seed)).choice(schemas) | {"required": []}
        given = {
            name: mutated(pick, pick.choice(values)) if pick.random() < 0.3 else pick.choice(values)
            for name in pick.choices(list(schema["properties"]), k=2)
        }
        try:
            ready = prepare(schema, given)
        except OutriderError as error:
            assert (error.status, len(error.message.encode()) < 400) == (400, True), given
        else:
            assert Draft202012Validator(schema).is_valid(
                json.loads(json.dumps(ready, allow_nan=False, ensure_ascii=False).encode())
            ), given
