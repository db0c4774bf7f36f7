"""Confidence from the few likeliest tokens that a server lists at each step."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean
from typing import Annotated, Any

from pydantic import BaseModel, Field

from vqaudit.records import YES_NO, Request

DECIMALS = 5
# Servers write -9999 or the like for a token that was masked or not measured.
UNMEASURED = -1_000.0
# How far the choices that a server did not list may be able to move a probability.
TOLERANCE = 0.005
# Three cases, with and without a space before.
SPELLINGS = 6
# A word followed by another is prose: "No acute findings", "A large mass".
LONE_WORD = re.compile(r"\W*(\w+)(?![\w'-]| +\w)")


class Candidate(BaseModel):
    """A token and its log-probability, which rounding can leave just above zero."""

    token: str
    logprob: float = Field(le=1e-3)


class Step(Candidate):
    """A token of the reply, and the likeliest ones in its place."""

    utf8: list[Annotated[int, Field(ge=0, le=255)]] | None = Field(default=None, alias="bytes")
    top_logprobs: list[Candidate] | None = None

    @property
    def spelt(self) -> bytes:
        """The token's bytes, which may be part of a character."""
        return bytes(self.utf8) if self.utf8 else self.token.encode(errors="replace")

    @property
    def listed(self) -> list[Candidate]:
        """The measured candidates, the chosen one among them."""
        top = [each for each in self.top_logprobs or () if each.logprob > UNMEASURED]
        return top if any(each.token == self.token for each in top) else [*top, self]


def are_measured(steps: Sequence[Step]) -> bool:
    """Log-probabilities taken after greedy sampling are all zero, and say nothing."""
    sound = all(step.logprob > UNMEASURED for step in steps)
    return sound and any(each.logprob < 0 for step in steps for each in step.listed)


def confidence(request: Request, text: str, steps: Sequence[Step]) -> dict[str, Any]:
    """A reply's fields of confidence, as a local model's are defined. None if it is unknown."""
    spelt = b"".join(step.spelt for step in steps).decode(errors="replace")
    # Tokens that spell something else, such as hidden reasoning, are not the reply's.
    if not are_measured(steps) or not spelt.lstrip().startswith(text.strip()):
        return {}
    indent = len(spelt) - len(spelt.lstrip())
    chosen = _chosen(request, spelt[: indent + len(text.strip())], steps)
    if chosen is None:
        mean = round(fmean(step.logprob for step in steps), DECIMALS)
        return {"confidence": mean, "confidence_kind": "mean_log_prob"}
    label, step = chosen
    if (among := _shares(request.choices, step)) is None:
        return {}
    if request.choices == YES_NO:
        return {"confidence": among[label], "confidence_kind": "yes_no"}
    return {"confidence": among[label], "confidence_kind": "options", "probabilities": among}


def picked(choices: Sequence[str], step: Step) -> dict[str, Any]:
    """A reply's fields for the likeliest of the listed choices; empty if none is listed."""
    mass = _mass(choices, step)
    label = max(choices, key=mass.__getitem__)
    if not mass[label]:
        return {"text": "", "stop": "empty"}
    among = _shares(choices, step)
    sure = {"confidence": among[label], "confidence_kind": "options"} if among else {}
    return {"text": label, "stop": "end", "probabilities": among, **sure}


def _chosen(request: Request, text: str, steps: Sequence[Step]) -> tuple[str, Step] | None:
    """The choice that the answer opens with, and the step at which it was made."""
    markers = re.finditer(re.escape(request.marker), text, re.IGNORECASE) if request.marker else ()
    word = LONE_WORD.match(text, max((marker.end() for marker in markers), default=0))
    if word is None:
        return None
    start = len(text[: word.start(1)].encode())
    ends = accumulate(len(step.spelt) for step in steps)
    step = next((step for step, end in zip(steps, ends, strict=True) if end > start), None)
    for label in request.choices:
        if step and _spells(step, label) and word[1].lower() == label.lower():
            return label, step
    return None


def _spells(candidate: Candidate, label: str) -> bool:
    return candidate.token.removeprefix(" ") in (label, label.title(), label.upper())


def _mass(choices: Sequence[str], step: Step) -> dict[str, float]:
    return {
        label: sum(math.exp(each.logprob) for each in step.listed if _spells(each, label))
        for label in choices
    }


def _shares(choices: Sequence[str], step: Step) -> dict[str, float] | None:
    """Each choice's probability among the choices, unless unlisted ones could change it."""
    listed, mass = [math.exp(each.logprob) for each in step.listed], _mass(choices, step)
    absent, total = sum(not p for p in mass.values()), sum(mass.values())
    # An unlisted token is no likelier than the last listed, and all have only what is left.
    unlisted = min(absent * SPELLINGS * min(listed), 1 - sum(listed))
    if not total or unlisted > TOLERANCE * total:
        return None
    return {label: round(p / total, DECIMALS) for label, p in mass.items()}
