"""The `standard` protocol's rules for right and wrong."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from vqaudit.data.kinds import NUMBER, YES_OR_NO
from vqaudit.records import Item
from vqaudit.scoring.tokens import STOP_WORDS, standard_tokens, stems

HEDGE = re.compile(r"\b(?:no (?:idea|way to)|cannot|can't|unable|unsure|not sure)\b", re.IGNORECASE)
NEGATIONS = {"no", "not", "neither", "nor", "without"}
SIDES = {"left", "right"}
QUESTION_WORD = re.compile(r"\b(?:which|what|where|how|is|are|was|were|does|do)\b")


@dataclass(frozen=True)
class Mark:
    """A rule's finding.

    Attributes:
        credit: From 0 to 1.
        settled: False if the answer might be right in other words, which is for the judge.
        readable: False if the reply gave no answer of the kind that was asked for.
    """

    credit: float
    settled: bool = True
    readable: bool = True


UNREADABLE = Mark(0.0, readable=False)
UNSETTLED = Mark(0.0, settled=False)


def mark_standard(item: Item, answer: str, accepted: Sequence[str]) -> Mark:
    """Mark an extracted answer against the accepted references."""
    if answer in accepted:
        return Mark(1.0)
    words = standard_tokens(answer)
    references = [standard_tokens(reference) for reference in accepted]
    if not words:
        return UNREADABLE
    if item.question.options:
        return _mark_option(words, references, item.question.options)
    if words in references:
        return Mark(1.0)
    if item.kind == "open":
        return UNSETTLED
    if HEDGE.search(answer):
        return UNREADABLE
    if item.kind == "yes/no":
        said = _polarity(words)
        return UNREADABLE if said is None else Mark(float(said in map(_polarity, references)))
    if item.kind == "number":
        numbers = {float(word) for word in words if NUMBER.fullmatch(word)}
        numbers = numbers or ({0.0} if words[0] in ("none", "no") else set())
        if len(numbers) != 1:
            return UNREADABLE
        return Mark(float(any(float(reference[0]) in numbers for reference in references)))
    return _mark_alternative(words, references, item.question.text)


def _polarity(words: list[str]) -> str | None:
    if whole := YES_OR_NO.get("".join(words)):
        return whole
    return words[0] if {"yes", "no"} & set(words) == {words[0]} else None


def _mark_option(words: list[str], references: list[list[str]], options: Sequence[str]) -> Mark:
    """An answer must name exactly one of the listed options."""
    said = f" {' '.join(words)} "
    spelt = [f" {' '.join(standard_tokens(option))} " for option in options]
    named = [option for option in spelt if option in said]
    # "Left lung" names that option, and not also the option "lung".
    named = [one for one in named if not any(one in other for other in named if other != one)]
    if len(named) != 1 or NEGATIONS & set(words) - set(named[0].split()):
        return UNREADABLE
    return Mark(float(named[0].split() in references))


def _mark_alternative(words: list[str], references: list[list[str]], question: str) -> Mark:
    """Mark a choice whose alternatives stand in the question: "the liver or the spleen?"."""
    alternatives = _alternatives(question)

    def named(tokens: list[str]) -> list[int]:
        return [number for number, keys in enumerate(alternatives) if keys & set(stems(tokens))]

    right = [named(reference) for reference in references]
    if any(len(numbers) != 1 for numbers in right):
        return UNSETTLED  # The reference is "both", or the question could not be taken apart.
    said = named(words)
    if len(said) != 1 or NEGATIONS & set(words):
        return UNREADABLE
    # "Right kidney" does not name the alternative "left kidney".
    sides = [SIDES & set(tokens) for tokens in (words, *references)]
    other_side = all(sides) and sides[0] not in sides[1:]
    return Mark(float(said in right and not other_side))


def _alternatives(question: str) -> list[set[str]]:
    """For each alternative that a question offers, the stems that tell it from the others."""
    before, found, after = question.lower().rpartition(" or ")
    if not found:
        return []
    parts = [part for part in re.split("[,:?]| or ", before) if part.strip()]
    # Listed alternatives run back to the last part that is still the question itself.
    asking = max((n for n, part in enumerate(parts) if QUESTION_WORD.search(part)), default=-1)
    listed = parts[asking + 1 :]
    phrases = [_content(part) for part in [*(listed or parts[-1:]), after]]
    keys = [
        [word for word in phrase if sum(word in other for other in phrases) == 1]
        for phrase in phrases
    ]
    # Where an alternative runs into the rest of the sentence, only its word beside "or" is sure.
    if not listed:
        keys = [keys[0][-1:], keys[-1][:1]]
    return [set(key) for key in keys]


def _content(text: str) -> list[str]:
    return stems([word for word in standard_tokens(text) if word not in STOP_WORDS])
