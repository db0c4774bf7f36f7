"""The `standard` protocol's rules for right and wrong."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from vqaudit.data.kinds import NUMBER, YES_OR_NO
from vqaudit.records import Item
from vqaudit.scoring.alternatives import alternatives
from vqaudit.scoring.chinese import echoed_polarity
from vqaudit.scoring.extraction import extract
from vqaudit.scoring.grammar import HEDGE, REJECTION
from vqaudit.scoring.questions import read_question
from vqaudit.scoring.terse import terse_polarity
from vqaudit.scoring.tokens import standard_tokens, stems

NEGATIONS = {"no", "non", "not", "neither", "nor", "without"}
INEXACT = {"than", "least", "most", "over", "under", "hundred", "thousand", "<", ">", "≤", "≥"}
SIDES = {"left", "right"}
PRONOUNS = {"it", "there", "they", "this", "he", "she"}
SIGHTINGS = {"seen", "visible", "present", "evidence", "sign"}
CLASS_NOUNS = {"plane", "side", "scan", "image", "modality", "area", "region", "position"}
AXES = {
    word: axis
    for axis in (
        "left right",
        "upper middle lower top bottom superior inferior",
        "anterior posterior",
    )
    for word in axis.split()
}
PLACED = re.compile(r"(?:(?:located|situated) )?(?:in|on|at|within) (.+)", re.IGNORECASE)
ONE_NOT_OTHER = re.compile(r"(.+?),? (?:(?:and |but )?not|rather than|instead of) (.+)")
ABBREVIATED = re.compile(r"([^()]+) \(([A-Z]+)\)(.*)")
SEPARATOR = re.compile(r",(?!\d{3}\b)|[;&，、；和与及]|\band\b", re.IGNORECASE)
CHINESE_NUMBER = re.compile(
    r"([一二三四五六七八九]?十)?([零一二两三四五六七八九])?[个只处条块根颗种张]?"
)
CHINESE_DIGITS = {digit: n for n, digit in enumerate("零一二三四五六七八九")} | {"两": 2}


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
    if chosen := _without_rival(answer, item.question.text):
        return mark_standard(item, chosen, accepted)
    if any(_members(form) in map(_members, accepted) for form in _forms(answer)):
        return Mark(1.0)
    if item.kind == "open":
        # A reference that is itself a sentence is met by the answer that it gives.
        stated = any(" " in text and extract(text, item.question) == answer for text in accepted)
        return Mark(1.0) if stated and len(words) > 2 else UNSETTLED
    if HEDGE.search(answer):
        return UNREADABLE
    if item.kind == "yes/no":
        said = (
            _polarity(words, item.question.text)
            or terse_polarity(answer, read_question(item.question.text))
            or echoed_polarity(answer, item.question.text)
        )
        right = [_polarity(reference, item.question.text) for reference in references]
        return UNREADABLE if said is None else Mark(float(said in right))
    if item.kind == "number":
        return _mark_number(words, references)
    if REJECTION.search(answer) and not REJECTION.search(item.question.text):
        return UNREADABLE
    return _mark_alternative(words, references, item.question.text)


def _without_rival(answer: str, question: str) -> str | None:
    """The "rib" of "rib, not ulna", where the question offers both."""
    if not (parts := ONE_NOT_OTHER.fullmatch(answer)):
        return None
    chosen, denied = map(read_question(question).named, parts.groups())
    return parts[1] if len(chosen) == 1 and denied and chosen[0] not in denied else None


def _forms(answer: str) -> list[str]:
    """A place stands without its "in", and a term with its initials for either of the two."""
    if place := PLACED.fullmatch(answer):
        return [answer, place[1]]
    term = ABBREVIATED.fullmatch(answer)
    if not term or "".join(word[0] for word in term[1].split()).upper() != term[2]:
        return [answer]
    return [answer, term[1] + term[3], term[2] + term[3]]


@lru_cache(maxsize=50_000)
def _members(text: str) -> frozenset[tuple[str, ...]]:
    """The members of a list, whose order does not count, without a last noun that adds nothing."""
    members = [words for part in SEPARATOR.split(text) if (words := standard_tokens(part))] or [
        [text]
    ]
    return frozenset(
        _directions_sorted(words[:-1] if words[1:] and words[-1] in CLASS_NOUNS else words)
        for words in members
    )


def _directions_sorted(words: list[str]) -> tuple[str, ...]:
    """Make "lower left" and "left lower" one. Two words of one axis keep their order."""
    ordered: list[str] = []
    for are_directions, group in groupby(words, AXES.__contains__):
        run = list(group)
        one_place = are_directions and len({AXES[word] for word in run}) == len(run)
        ordered += sorted(run) if one_place else run
    return tuple(ordered)


def _polarity(words: list[str], question: str) -> str | None:
    whole = "".join(words)
    if whole in YES_OR_NO:
        # "Normal" is yes only to a question that asks whether something is normal.
        return None if "正常" in whole and "正常" not in question else YES_OR_NO[whole]
    if {"yes", "no"} & set(words) != {words[0]}:
        return None
    if words[0] == "yes" or words[1] in PRONOUNS:
        return words[0]
    # "No nodule is seen" answers "Is there a nodule?", but not "Is the lung normal?".
    denied = stems([word for word in words[1:] if word not in SIGHTINGS])
    return "no" if set(denied) <= set(stems(standard_tokens(question))) else None


def _mark_number(words: list[str], references: list[list[str]]) -> Mark:
    if (chinese := CHINESE_NUMBER.fullmatch("".join(words))) and any(chinese.groups()):
        tens = CHINESE_DIGITS.get(chinese[1][0], 1) if chinese[1] else 0
        words = [str(10 * tens + CHINESE_DIGITS.get(chinese[2], 0))]
    numbers = {0.0} if words == ["none"] else {float(w) for w in words if NUMBER.fullmatch(w)}
    if len(numbers) != 1 or (NEGATIONS | INEXACT) & set(words):
        return UNREADABLE
    return Mark(float(any(float(reference[0]) in numbers for reference in references)))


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
    keys, shared = alternatives(question)
    wanted = [set(stems(reference)) - shared or set(stems(reference)) for reference in references]
    right = [key for key in keys if any(key & stems_ for stems_ in wanted)]
    if len(right) != 1:
        return UNSETTLED  # The question could not be taken apart, or lacks its own answer.
    said = set(stems(words))
    named = [key for key in keys if key & said]
    if len(named) != 1 or NEGATIONS.intersection(words).difference(*references):
        return UNREADABLE
    sides = [SIDES & set(tokens) for tokens in (words, *references)]
    if named != right or (all(sides) and sides[0] not in sides[1:]):
        return Mark(0.0)
    # "Bowel" and "large bowel" each share a word with "small bowel"; a rule cannot tell which.
    return Mark(1.0) if any(stems_ <= said for stems_ in wanted) else UNSETTLED
