"""Finding which part of a sentence answers a question that is not one of yes or no."""

import re

from vqaudit.scoring.clauses import (
    COMMENT,
    COMPARISON,
    VERB,
    subject_and_predicate,
    without_opening,
)
from vqaudit.scoring.cues import Cued
from vqaudit.scoring.grammar import (
    AUXILIARIES,
    EMPTY_NOUNS,
    MEDIA,
    MEDIUM,
    MODALITIES,
    NEGATION,
    REJECTION,
    any_of,
    pattern,
    stems_of,
    word_set,
)
from vqaudit.scoring.polarity import contradicts
from vqaudit.scoring.questions import TOPICS, Asked
from vqaudit.scoring.tokens import NUMBER_WORDS, TENS
from vqaudit.scoring.trimming import EDGE, SETTING, runs, trimmed
from vqaudit.scoring.truncation import finished_part, without_stump

ASSENT = pattern(r"^(?:yes|no|sure|certainly), ")
# A gloss between a subject and its verb, or before the last member of a list.
ASIDE = pattern(
    r", (?:which|who) [^,]{1,120}"
    r"(?:,(?= (?:is|are|appears?|shows?|can|may) )|(?=, and (?:the|an?) [\w-]+(?: [\w-]+)?(?:,|$)))"
)
GLOSS = pattern(r", which (?:is|means) [^,]{1,80}(?=, )")
NARROWS = pattern(r"specifically|particularly|namely|such as|including|(?:which is )?likely")
SOME_OF = pattern(
    r"(?:various|several|multiple|different) (?:\w+ )?(?:diseases|conditions|\w+ities)$"
)
MODALITY = pattern(any_of(MODALITIES))
THE_PICTURE = pattern(rf"(?:the|this|these) .*{MEDIUM}\)?(?: provided)?")
SEEN = word_set("visible seen shown present noted imaged pictured depicted used")
IS_SEEN = pattern(rf"\w+ (?:being |clearly |also )?{any_of(SEEN)}")
IDENTIFIES = pattern(
    r"(?:is|are|shows|appears to be)(?: likely| also)? (?:an?|the|part|located|not)\b"
)
AMOUNT = pattern(r"\b(?:low|high|little|minimal|moderate)\b")
HOW_MUCH = Cued(r"\bhow much (\w+)", "how much", re.NOFLAG)
# "Is expected to bring little pain".
BEFORE_AMOUNT = pattern(rf"^is \w+ to \w+ (?={AMOUNT.pattern})")
DIAGNOSIS = pattern(r"(?:which (?:is|are) )?(?:indicative of|suggestive of|consistent with) ")
DENIAL = pattern(r"which (?:is|are|does|do) not\b")
REGION = pattern(r"\b(?:chest|thorax|abdomen|pelvis|head|neck|region|area|cavity)$")
HOLDS = pattern(r"which (?:includes|contains) ")
RELATION = Cued(
    r"\b(?:\w+erior to|(?:lateral|medial|adjacent|next) to|above|below|under|beneath|behind) ",
    " to |above|below|under|beneath|behind",
)

# The words after which each kind of answer is given.
PURPOSE = pattern(
    r"\b(?:responsible for|(?:roles?|involved) in|(?:function|purpose)s? (?:is|are) to|used (?:to"
    r"|for)|serves to|(?:that|which) (?=(?!is|has|was|appears|includes|means)\w+s (?!from|to)))"
)
ADVICE = pattern(
    r"\b(?:(?:important|essential|recommended|necessary) to|should|includes?|involves?"
    r"|(?:treated|prevented|managed) (?:by|with))\b"
)
# Advice that would fit any disease.
GENERIC = pattern(
    r"^(?:consider|identify|address|determine|follow|seek|various)"
    r"|\bother (?:therap|treat|interven)|\b(?:healthcare|doctor|physician)\b"
)
REASON = pattern(r"\b(?:because(?: of)?|due to)\b")
EXAMPLES = pattern(r"\b(?:such as|includ\w+|like|experience)\b")

NUMERAL = rf"(?:{any_of(frozenset([*NUMBER_WORDS, *TENS, 'hundred']))}|\b\d+(?:[.,]\d+)*\b)"
COUNT = pattern(
    r"(?:\b(?:not|(?:more|less|fewer) than|at least|at most|over) )?"
    rf"{NUMERAL}(?:(?:[ -]| or | to ){NUMERAL}){{0,4}}"
)
OPPOSITES = [
    (stems_of(more), stems_of(less))
    for more, less in (
        ("bigger larger biggest largest", "smaller smallest"),
        ("brighter lighter", "darker"),
        ("higher", "lower"),
        ("longer taller", "shorter"),
    )
]


def answer_phrase(sentence: str, asked: Asked, *, cut_off: bool) -> str | None:
    """The phrase that answers; empty if there is none to find; None to read on."""
    sentence = ASIDE.sub("", without_opening(ASSENT.sub("", sentence)))
    if "count" in asked.topics:
        return _count(sentence, asked)
    clause, *comments = COMMENT.split(sentence)
    if asked.named(sentence) and (chosen := _choice([clause, *comments], asked)) is not None:
        return chosen
    if cut_off:
        sentence = without_stump(sentence, asked)
        clause, *comments = COMMENT.split(sentence)
    if "method" in asked.topics:
        advice = _after(ADVICE, sentence, asked)
        return None if advice and GENERIC.search(advice) else advice
    if "symptoms" in asked.topics and (EXAMPLES.search(sentence) or "related" in clause):
        return _after(EXAMPLES, GLOSS.sub("", sentence), asked)
    subject, predicate = subject_and_predicate(clause, asked) or ("", clause)
    if amount := HOW_MUCH.search(asked.text):
        if nothing := re.search(rf"\b(?:no|little|minimal) (?:\w+ )?{amount[1]}", sentence):
            return nothing[0]
        predicate = BEFORE_AMOUNT.sub("is ", predicate)
        if THE_PICTURE.fullmatch(subject) and amount[1] not in clause and not AMOUNT.search(clause):
            return None
    if cut_off and not subject and not VERB.match(predicate):
        return None
    if "reason" in asked.topics and REASON.search(sentence):
        return _after(REASON, sentence, asked)
    if "purpose" in asked.topics:
        purpose = _after(PURPOSE, sentence, asked)
        if purpose or _only_identifies(subject, predicate):
            return purpose
    if _turned_round(subject, predicate, asked):
        return None
    if "members" in asked.topics and comments:
        if DENIAL.match(comments[0]):
            return None
        if REGION.search(clause) and (held := HOLDS.match(comments[0])):
            return trimmed(comments[0][held.end() :], asked) or None
    if _answers_first(subject, predicate, asked):
        return "" if contradicts(predicate, asked) else trimmed(subject, asked)
    # A sign, then what it is a sign of: the second is the disease.
    if "disease" in asked.topics and comments and (sign := DIAGNOSIS.match(comments[0])):
        return trimmed(comments[0][sign.end() :], asked) or trimmed(predicate, asked)
    phrase = _first_phrase(predicate, comments, asked)
    return finished_part(phrase, sentence, asked) if phrase and cut_off else phrase


def _first_phrase(text: str, comments: list[str], asked: Asked) -> str | None:
    """The phrase in a clause or, if that says too little, in a comment that narrows it down."""
    parts = [text.rpartition(": ")[2], *filter(NARROWS.match, comments)]
    phrases = [phrase for part in parts if (phrase := trimmed(part, asked))]
    if "imaging" in asked.topics:
        phrases = [phrase for phrase in phrases if MODALITY.search(phrase)][:1] or phrases
    if len(phrases) < 2:
        return phrases[0] if phrases else None
    wide, narrow = phrases[:2]
    if SOME_OF.match(wide):
        return narrow
    # "In the lungs, specifically in the right lung" is one place, unless it was cut off.
    whole = parts[1].endswith(narrow) and " " in narrow and len(narrow.split()[-1]) > 3
    if (
        "located" in text
        and whole
        and parts[1] == comments[0]
        and asked.news(narrow) - stems_of(wide)
    ):
        return f"{wide}, {parts[1]}"
    return wide


def _after(cue: re.Pattern[str], text: str, asked: Asked) -> str | None:
    if not (found := cue.search(text)):
        return None
    clause, *comments = COMMENT.split(text[found.end() :])
    return _first_phrase(clause, comments, asked)


def _count(sentence: str, asked: Asked) -> str | None:
    for count in COUNT.finditer(sentence):
        if asked.news(count[0]):
            return count[0]
    if found := re.search(r"\b(?:single|both|multiple|several|many|numerous)\b", sentence):
        return {"single": "one", "both": "two"}.get(found[0], found[0])
    return "0" if NEGATION.search(sentence) and asked.stems & stems_of(sentence) else None


def _choice(clauses: list[str], asked: Asked) -> str | None:
    """The one alternative that a sentence asserts; empty if it offers several or denies one."""
    denied = False
    for clause in clauses:
        claim, *rivals = COMPARISON.split(clause, maxsplit=1)
        subject, predicate = subject_and_predicate(claim, asked) or ("", claim)
        part = predicate if asked.named(predicate) else subject
        if not asked.named(part):
            continue
        rejected = REJECTION.search(predicate) and not REJECTION.search(asked.text)
        if rejected or contradicts(claim, asked):
            denied = True
            continue
        if part is subject and _reversed(stems_of(predicate), asked.stems):
            part = "".join(rivals)  # "A is smaller than B" says that B is the larger.
        several = len(asked.named(part)) > 1 and re.search(r" or | and |, ", part)
        naming = [run for run in runs(SETTING.sub("", part) or part) if asked.named(run)]
        return "" if several or part.endswith(" or") or not naming else naming[0].strip(EDGE)
    return "" if denied else None


def _reversed(said: frozenset[str], wanted: frozenset[str]) -> bool:
    return any(
        (said & more and wanted & less) or (said & less and wanted & more)
        for more, less in OPPOSITES
    )


def _only_identifies(subject: str, predicate: str) -> bool:
    """Whether a reply says what a thing is, when it was asked what the thing does."""
    says_what = IDENTIFIES.match(predicate) is not None or predicate in AUXILIARIES
    return says_what and not TOPICS["purpose"].search(subject.lower())


def _turned_round(subject: str, predicate: str, asked: Asked) -> bool:
    """Whether "What is under the rib?" is met with what the rib is under."""
    if not (relation := RELATION.search(asked.text)) or not asked.text.startswith(
        ("what", "which")
    ):
        return False
    landmark, named = stems_of(asked.text[relation.end() :]), stems_of(subject) - MEDIA
    return bool(named) and named <= landmark and f" {relation[0]}" in predicate


def _answers_first(subject: str, predicate: str, asked: Asked) -> bool:
    """Whether the subject is the answer, and the predicate the question restated."""
    if not asked.news(subject):
        return False
    introduced = subject.lower().startswith(("a ", "an ")) or re.match(r"\w+ used", predicate)
    if introduced and "imaging" in asked.topics and MODALITY.search(subject):
        return True
    if THE_PICTURE.fullmatch(SETTING.sub("", subject)):
        return False
    claim = SETTING.sub("", COMPARISON.split(predicate)[0])
    restated = stems_of(claim) & asked.stems - MEDIA
    if stems_of(subject) & asked.stems - EMPTY_NOUNS:
        return bool(restated or IS_SEEN.match(claim)) and not asked.news(claim)
    news = [stem for stem in asked.news(claim) if not stem.isdigit()]
    if IS_SEEN.match(claim) and not (news and "place" in asked.topics):
        return True
    return len(restated) >= max(len(news), 1)
