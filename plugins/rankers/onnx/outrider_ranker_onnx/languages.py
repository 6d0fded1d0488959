"""Which languages a model reads. Its files do not say, but its vocabulary's size shows it."""

import json
import re
from pathlib import Path

ENGLISH = frozenset({"en"})
_MULTILINGUAL_NAME = re.compile(r"multi-?lingual|mmarco|xlm|labse|mbert|\bm3\b", re.I)
# English BERT has 30,522 tokens and RoBERTa 50,265; multilingual BERT 105,879 and XLM-R 250,002.
_MULTILINGUAL_VOCABULARY = 100_000
# English DeBERTa has 128,100, and the multilingual one 251,000.
_MULTILINGUAL_DEBERTA_VOCABULARY = 200_000


def languages_of(name: str, folder: Path) -> frozenset[str] | None:
    """Return None for a multilingual model. `folder` may hold its config.json."""
    if _MULTILINGUAL_NAME.search(name):
        return None
    try:
        config = json.loads((folder / "config.json").read_bytes())
        size = int(config["vocab_size"])
    except (OSError, ValueError, LookupError, TypeError):
        return ENGLISH
    is_deberta = config.get("model_type") == "deberta-v2"
    least = _MULTILINGUAL_DEBERTA_VOCABULARY if is_deberta else _MULTILINGUAL_VOCABULARY
    return None if size >= least else ENGLISH
