"""Reading yes or no from a sentence, whether or not it has either word."""

import re

from vqaudit.data.kinds import YES_OR_NO
from vqaudit.scoring.clauses import is_sentence, spelt_out, without_opening
from vqaudit.scoring.denials import PADDING, denies_something_else
from vqaudit.scoring.grammar import (
    DISMISSAL,
    EMPTY_NOUNS,
    FUNCTION_WORDS,
    HEDGE,
    MEDIA,
    NEGATION,
    pattern,
    stems_of,
)
from vqaudit.scoring.questions import Asked
from vqaudit.scoring.relations import relation_holds, turned_round

PAUSE = re.compile(r" ?[,;:，] ?(?:(?:or|and) )?| [-–—] |—")
RUN_ON = pattern(r"(yes|no) (?:it|there|they|this|the|he|she)\b")
# "Yes, but I cannot tell how old it is" doubts a detail, not the answer.
DETAIL = pattern(r"(?:but|though|although) .*\b(?:how|what|which|why|exact|specific|cause)\b")
NORMAL = stems_of("normal healthy unremarkable")
ABNORMAL = stems_of("abnormal unhealthy pathology pathologic pathological wrong affected")
FINDINGS = stems_of("mass tumor lesion nodule opacity effusion fracture pneumonia")
SIDES = stems_of("left right")
# To assert one member of a group is to deny the others.
CONTRASTS = [
    stems_of(group)
    for group in (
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
    r"|(?:,| and) (?=not )|, (?=it is )"
)
INSTEAD = pattern(r",? (?:rather than|instead of|as opposed to|unlike) ")
DOUBT = pattern(
    r"\b(?:may|might|could|possibl[ey]|perhaps|maybe|necessarily|whether|if|doubt(?:ful)?|not only"
    r"|to (?:confirm|exclude|rule out|look for|check for)"
    r"|(?:part\w+|mostly|largely|nearly|almost)(?: \w+)? resolved)\b"
)
# "A cyst is a sac of fluid" says nothing of this picture.
DEFINITION = pattern(r"an? [\w -]{1,30} (?:is an?|refers to) ")
# "The heart lies in the chest, so it is not visible" asserts nothing of this picture.
OUT_OF_SIGHT = pattern(r"\b(?:it|they) (?:is|are) not (?:\w+ly )?(?:visible|seen|present|shown)\b")
EVERY = re.compile(r"\b(?:both|all|bilateral(?:ly)?)\b")
UNSURE = pattern(
    r"(?:(?:but|or) )?(?:maybe|perhaps|possibly|it (?:could|might|may) be"
    r"|(?:i am )?(?:not sure|not certain|unsure)|i (?:do not know|cannot tell))(?: not)?"
)
SECOND_THOUGHT = pattern(
    r"(?:(?:or|but|actually|wait|maybe|perhaps|possibly|sorry|i mean|on second thought)\W+)+"
    r"(yes|no)(?:$|[,;:!]| it\b| there\b)"
)
NOT_EXCLUDED = pattern(r"not (?:be )?(?:\w+ly )?(?:exclude|rule)")
# "It is not." and "There is." leave out what the question said.
ELLIPSIS = pattern(r"(?:it|there|they|he|she) (?:is|are|was|were|does|do|has|have|can)(?: not)?")


def stated_yes_or_no(sentence: str, asked: Asked) -> str | None:
    """The yes or no with which a sentence starts; empty if it is then taken back."""
    if sentence.isascii() and not sentence[:3].lower().startswith(("yes", "no")):
        return None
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
    return "" if hedged or taken_back(first, others, asked) else first


def taken_back(word: str, later: list[str], asked: Asked) -> bool:
    """Whether what follows a yes or no gives the other, or doubts the answer as a whole."""
    for text in map(spelt_out, later):
        second = SECOND_THOUGHT.match(text)
        said = YES_OR_NO.get((second[1] if second else text).lower())
        if said and said != YES_OR_NO[word.lower()]:
            return True
        if UNSURE.fullmatch(text) and "ability" not in asked.topics:
            return True
    return False


def polarity(sentence: str, asked: Asked) -> str | None:
    """Yes or no; empty if the sentence doubts; None if it is about something else."""
    if ELLIPSIS.fullmatch(sentence):
        return "no" if NEGATION.search(sentence) else "yes"
    if DEFINITION.match(sentence) and "there" in asked.text.split():
        return None
    for clause in CLAUSE_BREAK.split(INSTEAD.sub(", not ", without_opening(sentence))):
        if (agrees := _agrees(clause, asked)) is None:
            continue
        if NOT_EXCLUDED.search(clause) or (DOUBT.search(clause) and not DOUBT.search(asked.text)):
            return ""
        if DISMISSAL.search(clause) and len(NEGATION.findall(clause)) > 1:
            return ""  # "It has not resolved."
        if denies_something_else(clause, asked.stems | NORMAL | ABNORMAL):
            return ""
        if agrees and not _negated(clause) and OUT_OF_SIGHT.search(sentence):
            return "no" if "existence" in asked.topics else ""
        return "yes" if agrees != _negated(clause) ^ _negated(asked.text) else "no"
    return None


def completed(sentence: str, asked: Asked) -> str:
    """Finish a last word that was cut off, if it starts a word of the question."""
    before, _, last = sentence.rpartition(" ")
    whole = re.search(rf"\b{re.escape(last)}\w+", asked.text) if len(last) > 2 else None
    return f"{before} {whole[0]}" if whole and last not in FUNCTION_WORDS else sentence


def contradicts(clause: str, asked: Asked) -> bool:
    """Whether a clause says the opposite of what the question looks for."""
    opposed = _health(stems_of(clause)) * _health(asked.stems) < 0
    return opposed != _negated(clause) ^ _negated(asked.text)


def _agrees(clause: str, asked: Asked) -> bool | None:
    """Whether a clause, negation aside, states what was asked or its contrary."""
    said = stems_of(clause)
    wanted = asked.stems - EMPTY_NOUNS or asked.stems
    if (holds := relation_holds(clause, asked.text)) is not None:
        # If B is not larger than A, the two may still be equal.
        as_asked = holds and not turned_round(clause, asked.text)
        return holds if as_asked or not _negated(clause) else None
    if turned_round(clause, asked.text):
        return None
    if EVERY.search(asked.text) and not EVERY.search(clause.lower()) and not _negated(clause):
        if "only" in clause.lower().split() and wanted - SIDES <= said | stems_of("both all"):
            return False
        if len(said & SIDES - wanted) == 1 and _health(said) * _health(wanted) >= 0:
            return None  # One side does not speak for both.
    for group in (SIDES, *CONTRASTS):
        if group & wanted and group & said and not group & wanted & said:
            # A mass on the left rules out none on the right, nor says anything of the right lung.
            elsewhere = group is SIDES and not re.search(
                r"\bthe (?:left|right)( side)?\W*$", asked.text
            )
            return None if elsewhere or _negated(clause) or "is there" in asked.text else False
    health = _health(said) or -bool(said & FINDINGS and not _negated(clause))
    if health and _health(wanted) and _is_about(said, asked):
        return health == _health(wanted)
    shared = len(wanted & said)
    if _negated(clause):
        # "No fracture" denies "a fracture of the left rib"; "no effusion on the left" does not.
        denied = stems_of(NEGATION.split(clause)[-1]) - PADDING
        if shared and denied <= asked.stems:
            return True
    return True if shared and shared >= SHARE_RESTATED * len(wanted) else None


def _is_about(said: frozenset[str], asked: Asked) -> bool:
    """Whether a clause is about the thing asked of or the whole picture, not some other organ."""
    general = NORMAL | ABNORMAL | PADDING
    thing = asked.stems - general - MEDIA
    if said & FINDINGS and not _health(said):
        return thing <= said
    return not thing or bool(said & (thing | MEDIA)) or said <= general


def _health(said: frozenset[str]) -> int:
    return bool(said & NORMAL) - bool(said & ABNORMAL)


def _negated(text: str) -> bool:
    return NEGATION.search(text) is not None
