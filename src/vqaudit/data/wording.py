"""When two questions count as the same."""

import re


def wording(question: str) -> str:
    """A question without its case, punctuation and spacing."""
    return " ".join(re.findall(r"\w+", question.casefold()))
