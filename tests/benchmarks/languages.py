"""XQuAD: how often the first quote has the answer, with and without the models.

    uv run tests/benchmarks/languages.py FOLDER [--questions 150] [--languages de zh]

Each question is searched over its own article and four others, which an engine lists in a fixed order.
"Declined" is the share of replies with a warning when the engine lists only the four others.
"""

import argparse
import json
import lzma
import random
from collections import defaultdict
from pathlib import Path

from harness import server

from outrider.testing import Answer, Web, article
from support import run

parser = argparse.ArgumentParser()
parser.add_argument("folder", type=Path)
parser.add_argument("--questions", type=int, default=150, help="for each language")
parser.add_argument("--languages", nargs="+")
options = parser.parse_args()
listed = []


def records(name):
    with lzma.open(options.folder / f"{name}.jsonl.xz") as lines:
        return [json.loads(line) for line in lines]


def search(client, question, urls):
    listed[:] = [{"url": url} for url in sorted(urls)]
    reply = client.post("/v1/search", json={"query": question["question"], "force_refresh": True})
    return reply.raise_for_status().json()


def is_first(client, question):
    evidence = search(client, question, [question["own"], *question["others"]])["evidence"]
    quote = evidence[0]["excerpt"].lower() if evidence else ""
    return any(answer.lower() in quote for answer in question["answers"])


def is_declined(client, question):
    return "warning" in search(client, question, question["others"])


def share(measure, client, questions):
    return f"{sum(measure(client, question) for question in questions) / len(questions):.2f}"


with Web() as web:
    urls, questions, seeded = defaultdict(dict), defaultdict(list), random.Random(1)
    for number, page in enumerate(records("articles")):
        urls[page["lang"]][page["id"]] = web.add(
            f"/{number}", article(page["title"], *page["paragraphs"])
        )
    for question in records("questions"):
        pages = dict(urls[question["lang"]])
        question["own"] = pages.pop(question["article_id"])
        question["others"] = seeded.sample(sorted(pages.values()), 4)
        questions[question["lang"]].append(question)
    web.add("/search", lambda seen: Answer.json({"results": listed}))
    # A server would rank by keywords until the download is done.
    run(None, "warmup", "--multilingual").check_returncode()
    with server(web) as models, server(web, RERANKER="none", EMBEDDER="none") as plain:
        print("language keywords models declined")
        for language in options.languages or sorted(questions):
            sample = random.Random(1).sample(questions[language], options.questions)
            found = [share(is_first, client, sample) for client in (plain, models)]
            print(language, *found, share(is_declined, models, sample[::4]), flush=True)
        print(f"peak memory: {max(models.memory):.0f} MB")
