"""XQuAD: fit the line that takes the multilingual ranker's logits to the English ranker's.

    uv run tests/benchmarks/calibration.py FOLDER

XQuAD is a translation, so each pair of a question and a paragraph exists in every language. The
English ranker scores it in English, and the multilingual one in each other language. A logistic
regression for each gives the odds that a paragraph with some logit is the one that answers, and the
line makes those odds agree. It is fitted on half of the articles; the table is of the other half.
"""

import json
import lzma
import random
import re
import sys
import tempfile
from pathlib import Path

import anyio
import numpy as np

from outrider import Host, Settings
from outrider_ranker_onnx.calibration import calibration_of

QUESTIONS = 100
MAX_CHARS = 750
KINDS = ("answer", "same article", "shared words", "unrelated")
THRESHOLDS = (-6, -4, -2, 0)


def records(name):
    with lzma.open(Path(sys.argv[1]) / f"{name}.jsonl.xz") as lines:
        return {record["id"]: record for record in map(json.loads, lines)}


def words(text):
    return set(re.findall(r"\w{4,}", text.lower()))


def choose(articles, questions):
    """Yield English questions, each with the place of one paragraph of each kind."""
    seeded = random.Random(1)
    short = {
        (article["id"], number): words(paragraph)
        for article in articles.values()
        for number, paragraph in enumerate(article["paragraphs"])
        if article["lang"] == "en" and len(paragraph) <= MAX_CHARS
    }
    usable = [q for q in questions.values() if (q["article_id"], q["paragraph_index"]) in short]
    for question in seeded.sample(usable, QUESTIONS):
        own, asked = (
            (question["article_id"], question["paragraph_index"]),
            words(question["question"]),
        )
        others = [place for place in short if place[0] != own[0]]
        neighbour = own[0], (own[1] + 1) % len(articles[own[0]]["paragraphs"])
        nearest = max(others, key=lambda place: len(short[place] & asked))
        yield question, [own, neighbour, nearest, seeded.choice(others)]


async def logits(ranker, language, chosen, articles, questions):
    def translated(found, english_id):
        return found[f"{language}:{english_id.removeprefix('en:')}"]

    rows = []
    for question, places in chosen:
        texts = [translated(articles, article)["paragraphs"][number] for article, number in places]
        rows.append(await ranker.score(translated(questions, question["id"])["question"], texts))
    return np.array(rows)


def log_odds(table):
    """Return the slope and intercept, by Newton's method. The first column holds the answers."""
    answers = np.zeros_like(table)
    answers[:, 0] = 1
    inputs, line = np.c_[table.ravel(), np.ones(table.size)], np.zeros(2)
    for _ in range(30):
        chances = 1 / (1 + np.exp(-inputs @ line))
        curvature = inputs.T @ (inputs * (chances * (1 - chances))[:, None])
        line += np.linalg.solve(curvature, inputs.T @ (answers.ravel() - chances))
    return line


def describe(name, table):
    spreads = ["{:5.1f} {:5.1f} {:5.1f}".format(*np.percentile(c, [10, 50, 90])) for c in table.T]
    above = [f"{(table[:, 0] > t).mean():.2f}/{(table[:, 2:] > t).mean():.2f}" for t in THRESHOLDS]
    print(f"{name:4}", " | ".join([*spreads, *above]))


async def main():
    articles, questions = records("articles"), records("questions")
    chosen = list(choose(articles, questions))
    languages = sorted({question["lang"] for question in questions.values()} - {"en"})
    with tempfile.TemporaryDirectory() as folder:
        async with Host(Settings({"data_dir": folder})) as host:
            english, other = host.rankers["onnx"], host.rankers["onnx-multilingual"]
            await english.install()
            await other.install()
            target = await logits(english, "en", chosen, articles, questions)
            given = {c: await logits(other, c, chosen, articles, questions) for c in languages}
    halves = sorted({question["article_id"] for question, _ in chosen})[::2]
    fitted = np.array([question["article_id"] in halves for question, _ in chosen])
    used = calibration_of("mmarco-mMiniLMv2-L12-H384-v1")
    raw = (np.array(list(given.values()))[:, fitted] - used.offset) / used.slope
    wanted, found = log_odds(target[fitted]), log_odds(np.concatenate(raw))
    slope, offset = found[0] / wanted[0], (found[1] - wanted[1]) / wanted[0]
    print(f"fitted: {slope:.2f} x {offset:+.2f}; in use: {used}")
    print(f"Percentiles 10, 50 and 90 of {KINDS}; answers/other articles above {THRESHOLDS}")
    describe("en", target[~fitted])
    describe("rest", np.concatenate([table[~fitted] for table in given.values()]))
    for language, table in given.items():
        describe(language, table[~fitted])


anyio.run(main)
