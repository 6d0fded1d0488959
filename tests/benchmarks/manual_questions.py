"""Keyless `research` on Debian's manuals, behind a loopback engine. Prints each report's opening.

The questions and the patterns that count as right are model-written.
"""

import re
import sys

from harness import MANUALS, publish, server

from outrider.testing import Web

QUESTIONS = {
    "What is the default protocol of the pickle module?": r"(?i)default protocol is 4|currently 4|version 4.*default",
    "What is the default maxsize of functools.lru_cache?": r"128",
    "How do I run a coroutine from ordinary code with asyncio?": r"asyncio\.run\(",
    "Which exception does subprocess.run raise when the timeout expires?": r"TimeoutExpired",
    "In which version was the tomllib module added?": r"3\.11",
    "What is the difference between copy and deepcopy?": r"(?s)(?=.*references)(?=.*recursively)",
    "What is the default precision of the decimal module?": r"\b28\b",
    "Which algorithm does the random module use as its core generator?": r"Mersenne",
    "How do I make a dataclass immutable?": r"frozen",
    "How many workers does ThreadPoolExecutor use by default?": r"min\(32",
}
ISOLATION = (
    "What is the default isolation level in PostgreSQL, and how does Repeatable Read differ?"
)


def opening(client, question):
    """The first three quotes of the report."""
    report = client.post("/v1/research", json={"question": question}).json()["report"]
    text = "\n".join(report.split("\n")[:3])
    print(f"\n{question}\n{report if '--whole' in sys.argv else text}")
    return text


with Web() as web, server(web, EMBEDDER="none") as client:
    publish(web, MANUALS["postgres"])
    opening(client, ISOLATION)
    opening(client, "What does PostgreSQL's mascot eat for breakfast?")
    task = {
        "prompt": "PostgreSQL server defaults",
        "schema": {"port": "integer", "max_connections": "integer"},
    }
    reply = client.post("/v1/agent", json=task).json()
    print(reply["result"], reply["pages_fetched"], reply["provenance"])

with Web() as web, server(web, EMBEDDER="none") as client:
    publish(web, MANUALS["python"])
    right = [
        bool(re.search(pattern, opening(client, question)))
        for question, pattern in QUESTIONS.items()
    ]
    print(f"\n{sum(right)} of {len(right)} right: {right}")
