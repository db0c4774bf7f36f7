"""Reading the alternatives that a question offers in its own words."""

import re
from collections import Counter

from vqaudit.scoring.tokens import STOP_WORDS, standard_tokens, stems

ASKS_WHICH = re.compile(r"\b(?:which|what|where|how)\b")
ASKS_WHETHER = re.compile(r"\b(?:is|are|was|were|does|do)\b")
UNTELLING = STOP_WORDS | {"just", "only"}
REST_OF_SENTENCE = re.compile(r"\b(?:in|on|of|for|than|compared|relative|image|picture)\b")


def alternatives(question: str) -> tuple[list[set[str]], set[str]]:
    """The stems that tell each alternative from the others, and those that several share."""
    before, found, after = question.lower().rpartition(" or ")
    parts = [part for part in re.split("[,:?]| or ", before) if part.strip()]
    if not found or not parts:
        return [], set()
    asking = [
        n for n, part in enumerate(parts) if ASKS_WHICH.search(part) or ASKS_WHETHER.search(part)
    ]
    start = max(asking, default=0)
    # The first alternative runs on from the question, except in "Which is it, A or B?".
    runs_on = start == len(parts) - 1 or not ASKS_WHICH.search(parts[start])
    last = _content(REST_OF_SENTENCE.split(after)[0]) or _content(after)
    phrases = [*map(_content, parts[start if runs_on else start + 1 :]), last]
    counts = Counter(stem for phrase in phrases for stem in set(phrase))
    keys = [[stem for stem in phrase if counts[stem] == 1] for phrase in phrases]
    shared = {stem for stem, count in counts.items() if count > 1}
    if runs_on:
        # In "Is it in the left or right kidney?", only the words beside "or" differ.
        shared.update(keys[-1][1:])
        keys[0], keys[-1] = keys[0][-1:], keys[-1][:1]
    return [set(key) for key in keys], shared


def _content(text: str) -> list[str]:
    return stems([word for word in standard_tokens(text) if word not in UNTELLING])
