"""What a question's wording says of its answer. The reference is never consulted."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from vqaudit.scoring.alternatives import alternatives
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
    topic: re.compile(wording)
    for topic, wording in {
        "ability": r"\b(?:can|able|possible|enough|sufficient)\b",
        "anatomy": r"\b(?:organs?|body|where)\b",
        "count": r"\bhow many\b|\bnumber of\b",
        "detail": r"\b(?:artifacts?|vessels?|arter(?:y|ies)|veins?|devices?|signs?)\b",
        "disease": r"\b(?:diseases?|diagnosis|condition|pathology)\b",
        "existence": r"\b(?:there|any|show|contain|have|evidence)\b",
        "finding": r"patholog|disease|condition|diagnos|abnormal|wrong",
        "imaging": (
            r"modalit|\bplane|weighting|weighted|sequence|\bview\b|techni|orientation|section"
            r"|\bhow (?:was|is) th\w+ \w+ (?:taken|made)|\bwhat imaging"
            rf"|\b(?:type|kind|sort) of (?:\w+ )?(?:imag|{MEDIUM})"
        ),
        "members": r"\borgans?\b.* (?:belongs? to|part of) .*\bsystem\b",
        "method": r"^how (?:to|can|do|should)\b",
        "place": r"\bwhere\b|\blocat|\b(?:which|what) (?:side|part|lobe|area|region)",
        "purpose": r"\b(?:function|effect|role|purpose) of\b|\bused for\b",
        "quality": r"\b(?:how|shape|size|colou?r|describe|density|intensity)\b",
        "reason": r"^why\b",
        "symptoms": r"\bsymptoms\b",
    }.items()
}


@dataclass(frozen=True)
class Asked:
    """A question in lower case. Each property is worked out on first use: most go unused."""

    text: str

    @cached_property
    def stems(self) -> frozenset[str]:
        """The stems of its content words, but for the "large" of "How large?", which may answer."""
        return stems_of(re.sub(r"\bhow (?!to)\w+", "", self.text))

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
        return frozenset(topic for topic, wording in TOPICS.items() if wording.search(self.text))

    def named(self, text: str) -> list[set[str]]:
        """The alternatives that a text names."""
        return [choice for choice in self.choices if choice & stems_of(text)]

    def news(self, text: str) -> frozenset[str]:
        """The stems by which a text says more than the question did."""
        return stems_of(text) - self.stems - EMPTY_NOUNS


@lru_cache(maxsize=50_000)
def read_question(question: str) -> Asked:
    """Prepare a question once for all the replies to it."""
    text = re.sub(r" or not\W*$", "", question.strip().lower())
    return Asked(re.sub(r" (?:vs\.?|versus) ", " or ", text))
