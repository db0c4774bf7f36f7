"""The little English grammar that extraction needs: closed word classes, questions and clauses."""

import re
from dataclasses import dataclass
from functools import lru_cache

from vqaudit.scoring.alternatives import alternatives
from vqaudit.scoring.tokens import standard_tokens, stems


def word_set(text: str) -> frozenset[str]:
    """The words of a text, as a class to test against."""
    return frozenset(text.split())


def any_of(words: frozenset[str]) -> str:
    """A pattern for one whole word of a class."""
    return rf"\b(?:{'|'.join(sorted(words))})\b"


def pattern(text: str) -> re.Pattern[str]:
    """Compile a pattern that ignores case."""
    return re.compile(text, re.IGNORECASE)


@lru_cache(maxsize=50_000)
def stems_of(text: str) -> frozenset[str]:
    """The stems of a text's words, leaving out those that only hold a sentence together."""
    words = standard_tokens(POSSESSIVE.sub("", text))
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
    corresponds exhibits measures see captures signifies locate"""
)
LINKS = word_set(
    """be been being located situated found seen shown visible present taken used using described
    depicted displayed observed noted identified considered called known performed obtained
    acquired captured scanned imaged pictured visualized positioned placed due caused related
    characterized associated composed consistent indicative suggestive showing focusing focused
    likely probably most also quite only just mainly primarily clearly specifically particularly
    namely such including indeed actually typically cause causing"""
)
PREPOSITIONS = word_set("in on at of to as by with from via within for into through about")
DETERMINERS = word_set("a an the this these that those its their his her some any")
PRONOUNS = word_set("it there they he she i we you here")
WH_WORDS = word_set("what which where how why who when whose")
FUNCTION_WORDS = (
    AUXILIARIES | PRESENTING_VERBS | LINKS | PREPOSITIONS | DETERMINERS | PRONOUNS | WH_WORDS
) | {"and", "or"}
PICTURES = word_set("image images picture pictures photo photograph scan scans film view study")
MODALITIES = word_set("ct mri mr x-ray xray radiograph cxr ultrasound tomography resonance")
MEDIA = stems_of(" ".join(PICTURES | MODALITIES))
# Nouns that any reply may use without answering: "the presence of", "a person with".
EMPTY_NOUNS = stems_of(
    """presence evidence sign patient person body human area region part type kind variety case
    medical close-up closeup provided given condition finding structure organ disease exist
    various several clear specific different function purpose aspect"""
) | stems_of(" ".join(PICTURES))

NEGATION = pattern(r"\b(?:no|not|never|neither|nor|none|without|cannot|absent|absence|free of)\b")
HEDGE = pattern(
    r"\bno (?:idea|way to)\b|\b(?:unable|unsure|not sure|uncertain)\b|^(?:i am )?sorry\b"
    r"|\b(?:cannot|can't|not able to|not possible to|impossible to|(?:difficult|hard) to)"
    r" (?:be )?(?:\w+ly )?(?:tell|say|determin|answer|provid|assess|confirm|identif|diagnos|know"
    r"|conclu|giv|comment|interpret)|\bi (?:cannot|do not|am not)\b(?! (?:see|think|find))"
    r"|\bi cannot see (?:the )?image|\b(?:is|remains) (?:unclear|not (?:clear|known|specified)"
    r"(?= (?:if|whether|from|wh\w+)\b|$))|\b(?:not enough|insufficient) (?:information|context)"
    r"|\bdepends? on\b|\bmay or may not\b|\bas an ai\b|\bconsult (?:with )?(?:a|your)\b"
    r"|\b(?:does not|not) (?:provide|specify)\b|无法(?:确定|判断|回答)|不(?:确定|知道|清楚)|抱歉"
)
VERB = pattern(rf"(?<!\bto ){any_of(AUXILIARIES | PRESENTING_VERBS)}")
RELATIVE = pattern(r" (?:that|which|who)\b")
CONTRACTIONS = (
    (pattern(r"\bcan(?:'t| not)\b"), "cannot"),
    (pattern(r"n't\b"), " not"),
    (pattern(r"\b(it|there|that|he|she)'s\b"), r"\1 is"),
    (pattern(r"\b(they|we)'re\b"), r"\1 are"),
    (pattern(r"\bi'm\b"), "I am"),
)
# What stands before the subject: "In this image,", "Therefore,", "It appears that".
OPENING = pattern(
    r"(?:(?:in|on|from|based|according|given|looking|upon|after|to|for|as)\b[^,]{0,160},"
    r"|(?:therefore|thus|hence|so|however|overall|additionally|but|and)\b,?"
    r"|(?:it|the [\w -]{1,30}?) (?:appears|seems|is likely|shows|suggests|indicates|reveals) that"
    r"|i (?:think|believe|would say)(?: that)?)\s+"
)
POLAR = pattern(rf"(?:^|[,.:;] *){any_of(AUXILIARIES)}(?! you (?:tell|describe|name|say))")
ASKS_OPEN = pattern(
    r"\b(?:what|how|why)\b|(?:^|, *|\b(?:in|on|of|to|from|is|me) )(?:which|where|who|when|whose)\b"
    r"|\b(?:describe|name|list)\b"
)


@dataclass(frozen=True)
class Asked:
    """What a question's wording says of its answer.

    Attributes:
        text: The question in lower case.
        stems: The stems of its content words.
        polar: Whether it is worded as a yes/no question, which "A or B?" also is.
        open: Whether it has a question word. A fragment is neither polar nor open.
        choices: The stems that tell apart the alternatives that it names, if any.
    """

    text: str
    stems: frozenset[str]
    polar: bool
    open: bool
    choices: tuple[frozenset[str], ...]

    def named(self, text: str) -> list[frozenset[str]]:
        """The alternatives that a text names."""
        return [choice for choice in self.choices if choice & stems_of(text)]

    def news(self, text: str) -> frozenset[str]:
        """The stems by which a text says more than the question did."""
        return stems_of(text) - self.stems - EMPTY_NOUNS


@lru_cache(maxsize=50_000)
def read_question(question: str) -> Asked:
    """Classify a question by its wording alone."""
    text = question.strip().lower()
    auxiliary, word = POLAR.search(text), ASKS_OPEN.search(text)
    polar = bool(auxiliary and not (word and word.start() < auxiliary.end()))
    choices = tuple(frozenset(key) for key in alternatives(text)[0] if key)
    # "How large?" may be answered by "large".
    given = stems_of(re.sub(r"\bhow (?!to)\w+", "", text))
    return Asked(text, given, polar, bool(word) and not polar, choices)


def spelt_out(text: str) -> str:
    """Undo contractions, so that every verb and negation is a word."""
    if "'" in text or "can not" in text:
        for contraction, full in CONTRACTIONS:
            text = contraction.sub(full, text)
    return text


def without_opening(sentence: str) -> str:
    """A sentence from its subject on."""
    while opening := OPENING.match(sentence):
        sentence = sentence[opening.end() :]
    return sentence


def subject_and_predicate(clause: str, asked: Asked) -> tuple[str, str] | None:
    """Split a clause at its main verb. A bare phrase has none."""
    for earlier, verb in enumerate(VERB.finditer(clause, 1)):
        # Each relative clause in the subject has a verb of its own.
        if len(RELATIVE.findall(clause, 0, verb.start())) <= earlier:
            return clause[: verb.start()].strip(), clause[verb.start() :]
    # Any other verb is known by coming from the question: "The vein drains into ...".
    words = clause.split()
    if words and words[0].lower() in DETERMINERS:
        for n, word in enumerate(words[2:-1], 2):
            inflected = word.endswith(("s", "ed")) and words[n + 1] in FUNCTION_WORDS - {"of"}
            if inflected and stems_of(" ".join(words[: n + 1])) <= asked.stems | MEDIA:
                return " ".join(words[:n]), " ".join(words[n:])
    return None
