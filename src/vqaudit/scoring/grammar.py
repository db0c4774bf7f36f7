"""The English word classes that extraction needs."""

import re
from functools import lru_cache
from itertools import groupby

from vqaudit.scoring.cues import Cued
from vqaudit.scoring.tokens import standard_tokens, stems


def word_set(text: str) -> frozenset[str]:
    """The words of a text, as a class to test against."""
    return frozenset(text.split())


def any_of(words: frozenset[str]) -> str:
    """A pattern for one whole word of a class."""
    # Grouping by first letter spares the engine from trying every word at every position.
    groups = groupby(sorted(words), key=lambda word: word[0])
    branches = (f"{first}(?:{'|'.join(word[1:] for word in group)})" for first, group in groups)
    return rf"\b(?:{'|'.join(branches)})\b"


def pattern(text: str) -> re.Pattern[str]:
    """Compile a pattern that ignores case."""
    return re.compile(text, re.IGNORECASE)


@lru_cache(maxsize=50_000)
def stems_of(text: str) -> frozenset[str]:
    """The stems of a text's words, leaving out those that only hold a sentence together."""
    words = standard_tokens(POSSESSIVE.sub("", text) if "'" in text else text)
    return frozenset(stems([word for word in words if word not in FUNCTION_WORDS]))


POSSESSIVE = re.compile(r"'s?(?!\w)")
AUXILIARIES = word_set(
    "is are was were has have had does do did can cannot could may might will would should must"
)
# Verbs by which a reply presents its answer, and which are no part of it.
PRESENTING_VERBS = word_set(
    """appears appear seems seem looks look shows show reveals reveal demonstrates demonstrate
    depicts depict displays represents represent indicates indicate suggests suggest includes
    include contains contain belongs belong lies consists involves involve affects refers
    corresponds exhibits measures see notice observe captures signifies locate"""
)
LINKS = word_set(
    """be been being located situated found seen shown visible present taken used using described
    depicted displayed observed noted identified considered called known performed obtained
    acquired captured scanned imaged pictured visualized positioned placed due caused related
    characterized associated composed consistent indicative suggestive showing focusing focused
    likely probably most also quite only just mainly primarily clearly specifically particularly
    namely such including indeed actually typically causing very represented representing need
    made"""
)
PREPOSITIONS = word_set(
    "in on at of to as by with from via within for into through throughout during about"
)
DETERMINERS = word_set("a an the this these that those its their his her some any")
PRONOUNS = word_set("it there they he she i we you here")
WH_WORDS = word_set("what which where how why who when whose")
FUNCTION_WORDS = (
    AUXILIARIES | PRESENTING_VERBS | LINKS | PREPOSITIONS | DETERMINERS | PRONOUNS | WH_WORDS
) | {"and", "or"}
MODIFIERS = word_set("large small dark bright white black gray round thin thick long irregular and")
PICTURES = word_set("image images picture pictures photo photograph scan scans film view study")
MODALITIES = word_set("ct mri mr x-ray xray radiograph cxr ultrasound tomography resonance")
MEDIUM = any_of(PICTURES | MODALITIES)
MEDIA = stems_of(" ".join(PICTURES | MODALITIES))
# Nouns that any reply may use without answering: "the presence of", "a person with".
EMPTY_NOUNS = stems_of(
    """presence evidence sign patient person body human area region part type kind variety case
    medical close-up closeup provided given condition finding structure organ disease exist
    various several clear specific different function purpose aspect cause form"""
) | stems_of(" ".join(PICTURES))

# How a report denies a finding without a "no".
DISMISSAL = Cued(
    r"\b(?:negative for|rule[ds] out|excluded|unlikely|resolved|far from(?= normal| healthy))\b",
    "negative|rule|excluded|unlikely|resolved|far from",
)
NEGATION = Cued(
    r"\b(?:no|not|never|neither|nor|none|without|cannot|absent|absence|free of)\b"
    rf"|{DISMISSAL.pattern}",
    "|".join(["no|never|neither|without|absen|free of", *DISMISSAL.cues]),
)
REJECTION = pattern(rf"\b(?:wrong|incorrect|false|le(?:ss|ast) likely)\b|{DISMISSAL.pattern}")
HEDGE = Cued(
    r"\b(?:no (?:idea|way to)\b|(?:unable|unsure|not sure|uncertain)\b|depends? on\b"
    r"|(?:cannot|can't|not able to|not possible to|impossible to|difficult to|hard to) (?:be )?"
    r"(?:\w+ly )?(?:tell|say|determin|answer|provid|assess|confirm|identif|diagnos|know|conclu"
    r"|giv|comment|interpret)|i (?:cannot|do not|am not)\b(?! (?:see|think|find))"
    r"|i cannot see (?:the )?image|(?:not enough|insufficient) (?:information|context)"
    r"|(?:is|remains) (?:unclear|not (?:clear|known|specified)(?= (?:if|from|wh\w+)\b|$))"
    r"|may or may not\b|as an ai\b|consult (?:with )?(?:a|your)\b|not (?:provide|specify)\b)"
    r"|^(?:i am )?sorry\b|无法(?:确定|判断|回答)|不(?:确定|知道|清楚)|抱歉",
    "no idea|no way|not|able|sure|certain|depend|can't|possible|difficult|hard|sufficient|unclear"
    "|as an ai|consult|sorry",
)
