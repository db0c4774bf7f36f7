"""What a question's wording says of its answer. The reference is never consulted."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from vqaudit.scoring.alternatives import alternatives
from vqaudit.scoring.cues import Cued
from vqaudit.scoring.grammar import AUXILIARIES, EMPTY_NOUNS, MEDIUM, any_of, stems_of

POLAR = re.compile(
    rf"(?:^|[,.:;] *){any_of(AUXILIARIES)}(?! you (?:tell|describe|name|say))"
    r"|^(?:any|(?:evidence|signs?|presence) of)\b"
)
OPEN = re.compile(
    r"\b(?:what|how|why|describe|name|list)\b"
    r"|(?:^|, *|\b(?:in|on|of|to|from|is|me) )(?:which|where|who|when|whose)\b"
)
TOPICS = {
    topic: Cued(wording, cues, re.NOFLAG)
    for topic, (wording, cues) in {
        "ability": (r"\b(?:can|able|possible|enough|sufficient)\b", "can|ble|enough|sufficient"),
        "anatomy": (r"\b(?:organs?|body|where)\b", "organ|body|where"),
        "count": (r"\bhow many\b|\bnumber of\b", "how many|number of"),
        "detail": (
            r"\b(?:artifacts?|vessels?|arter(?:y|ies)|veins?|devices?|signs?)\b",
            "art|vessel|vein|device|sign",
        ),
        "disease": (
            r"\b(?:diseases?|diagnosis|condition|pathology)\b",
            "disease|diagnosis|condition|pathology",
        ),
        "existence": (
            r"\b(?:there|any|show|contain|have|evidence)\b",
            "there|any|show|contain|have|evidence",
        ),
        "finding": (r"patholog|disease|condition|diagnos|abnormal|wrong",) * 2,
        "imaging": (
            r"modalit|\bplane|weighting|weighted|sequence|\bview\b|techni|orientation|section"
            r"|\bhow (?:was|is) th\w+ \w+ (?:taken|made)|\bwhat imaging"
            rf"|\b(?:type|kind|sort) of (?:\w+ )?(?:imag|{MEDIUM})",
            "modalit|plane|weight|sequence|view|techni|orientation|section|taken|made|imaging"
            "|type|kind|sort",
        ),
        "members": (r"\borgans?\b.* (?:belongs? to|part of) .*\bsystem\b", "system"),
        "method": (r"^how (?:to|can|do|should)\b", "how "),
        "place": (
            r"\bwhere\b|\blocat|\b(?:which|what) (?:side|part|lobe|area|region)",
            "where|locat|side|part|lobe|area|region",
        ),
        "purpose": (
            r"\b(?:function|effect|role|purpose) of\b|\bused for\b",
            "function|effect|role|purpose|used for",
        ),
        "quality": (
            r"\b(?:how|shape|size|colou?r|describe|density|intensity)\b",
            "how|shape|size|colo|describe|ensity",
        ),
        "reason": (r"^why\b", "why"),
        "symptoms": (r"\bsymptoms\b", "symptoms"),
    }.items()
}
TOPIC_CUES = [(cue, topic) for topic, wording in TOPICS.items() for cue in wording.cues]
SIZED = re.compile(r"\bhow (?!to)\w+")
OR_NOT = re.compile(r" or not\W*$")
VERSUS = re.compile(r" (?:vs\.?|versus) ")


@dataclass(frozen=True)
class Asked:
    """A question in lower case. Each property is worked out on first use: most go unused."""

    text: str

    @cached_property
    def stems(self) -> frozenset[str]:
        """The stems of its content words, but for the "large" of "How large?", which may answer."""
        return stems_of(SIZED.sub("", self.text) if "how " in self.text else self.text)

    @cached_property
    def polar(self) -> bool:
        """Whether it is worded as a yes/no question, which "Is it A or B?" also is."""
        auxiliary, word = POLAR.search(self.text), OPEN.search(self.text)
        return bool(auxiliary and not (word and word.start() < auxiliary.end()))

    @cached_property
    def open(self) -> bool:
        """Whether it has a question word. A fragment is neither polar nor open."""
        return not self.polar and OPEN.search(self.text) is not None

    @cached_property
    def choices(self) -> list[set[str]]:
        """The stems that tell apart the alternatives that it names, if any."""
        return [key for key in alternatives(self.text)[0] if key]

    @cached_property
    def topics(self) -> frozenset[str]:
        """What it asks about, from `TOPICS`."""
        text = self.text
        cued = {topic for cue, topic in TOPIC_CUES if cue in text}
        return frozenset([topic for topic in cued if TOPICS[topic].plain.search(text)])

    def named(self, text: str) -> list[set[str]]:
        """The alternatives that a text names."""
        return [choice for choice in self.choices if choice & stems_of(text)]

    def news(self, text: str) -> frozenset[str]:
        """The stems by which a text says more than the question did."""
        return stems_of(text) - self.stems - EMPTY_NOUNS


@lru_cache(maxsize=50_000)
def read_question(question: str) -> Asked:
    """Prepare a question once for all the replies to it."""
    text = OR_NOT.sub("", question.strip().lower())
    return Asked(VERSUS.sub(" or ", text))
