"""When two questions count as the same."""

import re
from functools import lru_cache

WORD = re.compile(r"\w+")


@lru_cache(maxsize=100_000)
def wording(question: str) -> str:
    """A question without its case, punctuation and spacing."""
    return " ".join(WORD.findall(question.casefold()))
