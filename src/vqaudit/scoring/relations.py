"""Comparing two statements of the form "A is larger than B" or "A is above B"."""

from vqaudit.scoring.cues import Cued
from vqaudit.scoring.grammar import EMPTY_NOUNS, stems_of

RELATION = Cued(
    r"\b((?:more|less) \w+|\w+er)(?: in \w+)? (?:than|compared (?:to|with))\b"
    r"|\b(\w+erior|medial|lateral|proximal|distal) to\b|\b(left|right|in front) of\b"
    r"|\b(above|below|under|beneath|behind)\b",
    " than|compared| to|t of|above|below|under|beneath|behind",
)
SCALES = (
    ("larger bigger greater", "smaller"),
    ("longer taller", "shorter"),
    ("wider", "narrower"),
    ("thicker", "thinner"),
    ("brighter lighter", "darker"),
    ("above higher superior", "below under beneath lower inferior"),
    ("anterior front", "posterior behind"),
    ("medial", "lateral"),
    ("proximal", "distal"),
    ("left", "right"),
)
DIRECTIONS = {
    word: (ends[0], sign)
    for ends in SCALES
    for sign, words in zip((1, -1), ends, strict=True)
    for word in words.split()
}


def relation_holds(clause: str, question: str) -> bool | None:
    """Whether a clause orders two things as the question does; None unless both order the same."""
    if not (asked := RELATION.search(question)) or not (said := RELATION.search(clause)):
        return None
    (scale, sign), (said_scale, said_sign) = _direction(asked[0]), _direction(said[0])
    first, second = stems_of(question[: asked.start()]), stems_of(question[asked.end() :])
    first, second = first - second - EMPTY_NOUNS, second - first - EMPTY_NOUNS
    before, after = stems_of(clause[: said.start()]), stems_of(clause[said.end() :])
    if scale != said_scale or not (first and second):
        return None
    if first <= before and second <= after:
        return sign == said_sign
    return sign != said_sign if second <= before and first <= after else None


def turned_round(clause: str, question: str) -> bool:
    """Whether a clause puts after its relation what the question put before, and not the rest."""
    if not (asked := RELATION.search(question)) or not (said := RELATION.search(clause)):
        return False
    first, second = stems_of(question[: asked.start()]), stems_of(question[asked.end() :])
    before, after = stems_of(clause[: said.start()]), stems_of(clause[said.end() :])
    return bool(before & second - first - EMPTY_NOUNS and after & first - second - EMPTY_NOUNS)


def _direction(relation: str) -> tuple[str, int]:
    """The scale on which a relation orders things, and towards which end."""
    word, *rest = relation.lower().removeprefix("in ").split()
    if word in ("more", "less"):
        return rest[0], 1 if word == "more" else -1
    return DIRECTIONS.get(word, (word, 1))
