"""Short hashes that let stored rows be grouped by a text without holding it."""

import re
from collections.abc import Sequence

from vqaudit.files import digest


def wording(question: str) -> str:
    """A question without its case, punctuation and spacing."""
    return " ".join(re.findall(r"\w+", question.casefold()))


def wording_code(question: str) -> str:
    """Equal for questions in the same words."""
    return digest(wording(question), 10)


def answer_code(item_id: str, words: Sequence[str]) -> str:
    """Equal for equal answers to one item; empty for no answer."""
    return digest([item_id, words], 6) if words else ""
