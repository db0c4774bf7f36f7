"""Reading yes or no from a sentence, whether or not it has either word."""

import re

from vqaudit.data.kinds import YES_OR_NO
from vqaudit.scoring.clauses import is_sentence, spelt_out, without_opening
from vqaudit.scoring.grammar import EMPTY_NOUNS, HEDGE, NEGATION, pattern, stems_of
from vqaudit.scoring.questions import Asked

PAUSE = re.compile(r" ?[,;:，] ?(?:(?:or|and) )?| [-–—] |—")
RUN_ON = pattern(r"(yes|no) (?:it|there|they|this|the|he|she)\b")
# "Yes, but I cannot tell how old it is" doubts a detail, not the answer.
DETAIL = pattern(r"(?:but|though|although) .*\b(?:how|what|which|why|exact|specific|cause)\b")
NORMAL = stems_of("normal healthy unremarkable")
ABNORMAL = stems_of("abnormal unhealthy pathology pathologic pathological wrong affected")
# To assert one member of a group is to deny the others.
CONTRASTS = [
    stems_of(group)
    for group in (
        "left right",
        "ct mri ray ultrasound",
        "axial coronal sagittal",
        "transverse coronal sagittal",
        "larger smaller",
        "bigger smaller",
        "enlarged normal small",
        "hyperdense hypodense isodense",
        "hyperintense hypointense isointense",
        "symmetric asymmetric",
        "male female",
        "benign malignant",
    )
]
# The share of a question's content words that a clause must repeat to be about it.
SHARE_RESTATED = 0.7
CLAUSE_BREAK = pattern(
    r"[;:]|,? (?:but|whereas|while|because|although|(?=with no\b|without\b))"
    r"|, (?=which|with|as|meaning|so|indicating|suggesting)|,? and (?=it |there |no |the \w+ is )"
)
DOUBT = pattern(r"\b(?:may|might|could|possibl[ey]|perhaps|maybe|necessarily|whether|if)\b")
NOT_EXCLUDED = pattern(r"not (?:be )?(?:\w+ly )?(?:exclude|rule)")
# "It is not." and "There is." leave out what the question said.
ELLIPSIS = pattern(r"(?:it|there|they|he|she) (?:is|are|was|were|does|do|has|have|can)(?: not)?")


def stated_yes_or_no(sentence: str, asked: Asked) -> str | None:
    """The yes or no with which a sentence starts; empty if it is then taken back."""
    first, *others = PAUSE.split(sentence)
    if run_on := RUN_ON.match(first):
        first, others = run_on[1], [first[run_on.end(1) :], *others]
    if first.lower() not in YES_OR_NO:
        return None
    if not others:
        return first
    reason = spelt_out(others[0])
    if asked.open and is_sentence(reason, asked):
        return None  # "Yes, it is the liver" to "Which organ is it?".
    hedged = HEDGE.search(reason) and not (DETAIL.match(reason) or "ability" in asked.topics)
    opposite = "no" if YES_OR_NO[first.lower()] == "yes" else "yes"
    return "" if hedged or opposite in map(str.lower, others) else first


def polarity(sentence: str, asked: Asked) -> str | None:
    """Yes or no; empty if the sentence doubts; None if it is about something else."""
    if ELLIPSIS.fullmatch(sentence):
        return "no" if NEGATION.search(sentence) else "yes"
    for clause in CLAUSE_BREAK.split(without_opening(sentence)):
        if (agrees := _agrees(clause, asked)) is None:
            continue
        if NOT_EXCLUDED.search(clause) or (DOUBT.search(clause) and not DOUBT.search(asked.text)):
            return ""
        return "yes" if agrees != _negated(clause) ^ _negated(asked.text) else "no"
    return None


def contradicts(clause: str, asked: Asked) -> bool:
    """Whether a clause says the opposite of what the question looks for."""
    opposed = _health(stems_of(clause)) * _health(asked.stems) < 0
    return opposed != _negated(clause) ^ _negated(asked.text)


def _agrees(clause: str, asked: Asked) -> bool | None:
    """Whether a clause, negation aside, states what was asked or its contrary."""
    said = stems_of(clause)
    wanted = asked.stems - EMPTY_NOUNS or asked.stems
    for group in CONTRASTS:
        if group & wanted and group & said and not group & wanted & said:
            # A mass on the left does not rule out one on the right.
            return None if _negated(clause) or asked.text.startswith("is there") else False
    if health := _health(said) * _health(wanted):
        return health > 0
    shared = len(wanted & said)
    if _negated(clause):
        # "No fracture" denies "a fracture of the left rib"; "no effusion on the left" does not.
        denied = stems_of(NEGATION.split(clause)[-1]) - EMPTY_NOUNS
        if shared and denied <= asked.stems:
            return True
    return True if shared and shared >= SHARE_RESTATED * len(wanted) else None


def _health(said: frozenset[str]) -> int:
    return bool(said & NORMAL) - bool(said & ABNORMAL)


def _negated(text: str) -> bool:
    return NEGATION.search(text) is not None
