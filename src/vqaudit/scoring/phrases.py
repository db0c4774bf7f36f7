"""Finding the answer phrase in a sentence: the part that says more than the question did."""

import re

from vqaudit.scoring.grammar import (
    AUXILIARIES,
    EMPTY_NOUNS,
    FUNCTION_WORDS,
    MODALITIES,
    NEGATION,
    PICTURES,
    VERB,
    Asked,
    any_of,
    pattern,
    stems_of,
    subject_and_predicate,
    without_opening,
)
from vqaudit.scoring.polarity import contradicts
from vqaudit.scoring.tokens import NUMBER_WORDS, TENS

MEDIUM = any_of(PICTURES | MODALITIES)
MODALITY = pattern(any_of(MODALITIES))
ASKS_COUNT = pattern(r"\bhow many\b|\bnumber of\b")
ASKS_PLACE = pattern(r"\bwhere\b|\blocat|\b(?:which|what) (?:side|part|lobe|area|region)")
ASKS_IMAGING = pattern(
    r"modalit|\bplane|weight|sequence|\bview\b|techni|\bhow (?:was|is) th\w+ \w+ (?:taken|made)"
    rf"|\b(?:type|kind|sort) of (?:\w+ )?(?:imag|{MEDIUM})|\bwhat (?:imaging|is this)|orientation"
)
ASKS_QUALITY = pattern(r"\b(?:how|shape|size|colou?r|describe|density|intensity)\b")
ASKS_PURPOSE = pattern(r"\b(?:function|effect|role|purpose) of\b|\bused for\b")
ASKS_METHOD = pattern(r"^how (?:to|can|do|should)\b")
ASKS_SYMPTOMS = pattern(r"\bsymptoms\b")
ASKS_AMOUNT = pattern(r"\bhow much (\w+)")
ASKS_ANATOMY = pattern(r"\b(?:organs?|body|where)\b")
ASKS_FINDING = pattern(r"patholog|disease|condition|diagnos|abnormal|wrong")

NUMERAL = rf"(?:{any_of(frozenset([*NUMBER_WORDS, *TENS, 'hundred']))}|\b\d+(?:[.,]\d+)*\b)"
COUNT = pattern(
    rf"(?:\b(?:not|(?:more|less|fewer) than|at least|at most|over) )?"
    rf"{NUMERAL}(?:(?:[ -]| or | to ){NUMERAL}){{0,4}}"
)
COMPARISON = pattern(r",? (?:than|(?:when |as )?compared (?:to|with)|among|relative to|rather)\b")
OPPOSITES = [
    (stems_of(more), stems_of(less))
    for more, less in (
        ("bigger larger biggest largest", "smaller smallest"),
        ("brighter lighter", "darker"),
        ("higher", "lower"),
        ("longer taller", "shorter"),
    )
]
ASIDE = pattern(r"(?<=\w), (?:which|who) [^,]{1,120},(?= (?:is|are|appears?|shows?|can|may) )")
# A comma that is not in a list starts a comment, as do these words without one.
COMMENT = pattern(
    r", (?:and )?(?=(?:which|where|who|specifically|particularly|especially|namely|as|with|but|so"
    r"|such|near|in|on|at|to|just|between|above|below|close|likely|possibly|it|there|they|this|not"
    r"|due|rather|also|while|although|because|since|along|adjacent|more|similar|consistent"
    r"|\w+(?:ing|ed) (?:a|an|the|that|in|on|to|by|as|from|at|it|with|of)|including|indicating"
    r"|suggesting|causing|meaning|occupying)\b)|, (?=an? (?!person|patient|.*(?:,| and )))|;| [-–—] "
    r"|, and (?=the (?:\w+ ){1,4}(?:is|are)\b)|(?<! in)(?<! of)(?<! to) (?=(?:because|which|whereas|while|but|since|as (?:it|they|indicated|evidenced|seen))\b)"
    r"| and (?=(?:it|there|is|are|has|appears|shows)\b)"
)
NARROWS = pattern(r"specifically|particularly|namely|such as|including|which is likely")
PURPOSE = pattern(
    r"\b(?:responsible for|(?:roles?|involved) in|(?:function|purpose)s? (?:is|are) to|used (?:to"
    r"|for)|serves to|(?:that|which) (?=(?!is|has|was|appears|includes|means)\w+s (?!from|to)))"
)
ADVICE = pattern(r"\b(?:(?:important|essential|recommended|necessary) to|should|includes?|involves?"
    r"|(?:treated|prevented|managed) (?:by|with))\b")
EXAMPLES = pattern(r"\b(?:such as|includ\w+|like|experience)\b")
GLOSS = pattern(r", which (?:is|means) [^,]{1,80}(?=, )")
OWNER = pattern(r"^(?:patient|person)'s ")
# "Abdominal CT scan", "coronal plane MRI" and "left-sided effusion" answer by their first part.
BEFORE_MODALITY = pattern(rf"([\w-]+(?: plane)?) (?:computed|magnetic|{any_of(MODALITIES)})")
SIDED = pattern(r"(?:\w+-sided|bilateral)\b")
VAGUE_PLACE = stems_of("middle center")
SETTING = pattern(
    rf" (?:in|on|for|from|within) (?:the|this|these) (?:(?!of )[\w()'-]+ ){{0,5}}{MEDIUM}.*"
)
DEPICTION = pattern(rf"(?<!\S)(?:[\w()'-]+ ){{0,7}}?(?:{MEDIUM}|close-up|section)\)? (?:of|showing) ")
MEDIUM_ONLY = pattern(rf"(?:the|this|these) .*{MEDIUM}\)?(?: provided)?")
BODY = stems_of("abdomen abdominal chest brain head heart lung liver kidney stomach large pelvis pelvic neck thoracic")
UNFINISHED = pattern(
    r"(?:(?:large|small|dark|bright|white|black|round|thin|long|\w+ly),? ?)*(?:(?-i:[a-z]{1,2}))?"
)
EDGE = " \"'“”,:"


def answer_phrase(sentence: str, asked: Asked, *, cut_off: bool) -> str | None:
    """The phrase that answers; empty if there is none to find; None to read on."""
    sentence = ASIDE.sub("", without_opening(sentence))
    if ASKS_COUNT.search(asked.text):
        return _count(sentence, asked)
    clause, *comments = COMMENT.split(sentence)
    if asked.choices and asked.named(sentence):
        chosen = _choice([clause, *comments], asked)
        if chosen is not None:
            return chosen
    subject, predicate = subject_and_predicate(clause, asked) or ("", clause)
    if ASKS_METHOD.search(asked.text):
        return _after(ADVICE, sentence, asked)
    if ASKS_SYMPTOMS.search(asked.text) and (EXAMPLES.search(sentence) or "related" in clause):
        return _after(EXAMPLES, GLOSS.sub("", sentence), asked)
    if amount := ASKS_AMOUNT.search(asked.text):
        if nothing := re.search(rf"\b(?:no|little|minimal) (?:\w+ )?{amount[1]}", sentence):
            return nothing[0]
        if MEDIUM_ONLY.fullmatch(subject) and amount[1] not in clause:
            return None
    if cut_off and not subject and not VERB.match(predicate):
        return None
    if ASKS_PURPOSE.search(asked.text) and _only_identifies(subject, predicate, asked):
        return _after(PURPOSE, sentence, asked)
    if _answers_first(subject, predicate, asked):
        return "" if contradicts(predicate, asked) else _trimmed(subject, asked)
    phrase = _first_phrase(predicate, comments, asked)
    if phrase and cut_off and sentence.rstrip(EDGE).endswith(phrase):
        if UNFINISHED.fullmatch(phrase) and not ASKS_QUALITY.search(asked.text):
            return ""
    return phrase


def _first_phrase(text: str, comments: list[str], asked: Asked) -> str | None:
    """The phrase in a clause or, if that says nothing, in a comment that narrows it down."""
    parts = [text.rpartition(": ")[2], *filter(NARROWS.match, comments)]
    return next(filter(None, (_trimmed(part, asked) for part in parts)), None)


def _count(sentence: str, asked: Asked) -> str | None:
    counts = [count for count in COUNT.findall(sentence) if asked.news(count)]
    if counts:
        return str(counts[0])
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
        if contradicts(claim, asked):
            denied = True
            continue
        if part is subject and _reversed(stems_of(predicate), asked.stems):
            # "A is smaller than B" says that B is the larger.
            part = "".join(rivals)
        runs = [run for run in _runs(SETTING.sub("", part) or part) if asked.named(run)]
        if re.search(r" or | and |, ", part) and len(asked.named(part)) > 1:
            return ""
        return runs[0].strip(EDGE) if runs else ""
    return "" if denied else None


def _reversed(said: frozenset[str], wanted: frozenset[str]) -> bool:
    return any(
        (said & more and wanted & less) or (said & less and wanted & more)
        for more, less in OPPOSITES
    )


def _only_identifies(subject: str, predicate: str, asked: Asked) -> bool:
    """Whether a reply says what a thing is, when it was asked what the thing does."""
    return not ASKS_PURPOSE.search(subject) and bool(
        re.match(r"(?:is|are|shows|appears to be)(?: likely| also)? (?:an?|the|part|located|not)\b", predicate)
        or predicate in AUXILIARIES
    )


def _after(cue: re.Pattern[str], text: str, asked: Asked) -> str | None:
    if not (found := cue.search(text)):
        return None
    clause, *comments = COMMENT.split(text[found.end() :])
    return _first_phrase(clause, comments, asked)


def _answers_first(subject: str, predicate: str, asked: Asked) -> bool:
    """Whether the subject is the answer, and the predicate the question restated."""
    if not asked.news(subject):
        return False
    claim = SETTING.sub("", COMPARISON.split(predicate)[0])
    if MEDIUM_ONLY.fullmatch(subject) and re.match(r"(?!is used|was used)", predicate):
        return False
    if not asked.news(claim):
        return bool(stems_of(claim) & asked.stems) or "used" in claim or "visible" in claim
    restated = len(stems_of(claim) & asked.stems - EMPTY_NOUNS) + ("used" in claim.split()[:3])
    return restated >= len(asked.news(claim)) and not stems_of(subject) & asked.stems - EMPTY_NOUNS


def _trimmed(text: str, asked: Asked) -> str:
    """Drop from both ends of a phrase whatever repeats the question or names the picture."""
    text = OWNER.sub("", _past_the_picture(text, asked))
    if ASKS_PLACE.search(asked.text):
        if (side := SIDED.match(text)) and not asked.news(text[side.end() :]):
            return side[0]
    elif asked.news(text) <= VAGUE_PLACE and " of " in text:
        return ""
    if not ASKS_QUALITY.search(asked.text) or "color" in asked.text:
        text = COMPARISON.split(text)[0]
    for run in reversed(_runs(text)[1:]):
        before = text[: text.rindex(run)]
        joined = re.search(r"(?:\bof|\band|\bor|\bto|,) (?:an? |the )?$", before)
        if asked.news(run) or (joined and stems_of(run) - EMPTY_NOUNS):
            break
        text = before
    words = text.split()
    while words and words[-1].strip(EDGE) in FUNCTION_WORDS | {""}:
        words.pop()
    return " ".join(words).strip(EDGE)


def _past_the_picture(text: str, asked: Asked) -> str:
    """In "a CT scan of the neck", keep the scan or the neck, whichever was asked about."""
    phrase = _from_first_news(SETTING.sub("", text), asked)
    depicts = DEPICTION.search(text)
    if (first := BEFORE_MODALITY.match(phrase)) and (
        first[1].endswith("plane") or (ASKS_ANATOMY.search(asked.text) and stems_of(first[1]) <= BODY)
    ):
        return first[1]
    if ASKS_IMAGING.search(asked.text):
        head = phrase.partition(" of ")[0]
        if MODALITY.search(head):
            return head
        # "A photo of the neck" names no more of a technique than "photo".
        if depicts and text.find(phrase) >= depicts.end():
            named = _runs(depicts[0])[-1]
            return "" if stems_of(named) <= asked.stems or "plane" in asked.text else named
        return phrase
    if depiction := DEPICTION.match(phrase):
        phrase = _from_first_news(phrase[depiction.end() :], asked)
    wants_finding = ASKS_FINDING.search(asked.text) and not ASKS_ANATOMY.search(asked.text)
    only_anatomy = {stem for stem in asked.news(phrase) if len(stem) > 2} <= BODY
    return "" if depicts and wants_finding and only_anatomy else phrase


def _from_first_news(text: str, asked: Asked) -> str:
    position = 0
    for run in _runs(text):
        position = text.index(run, position)
        if asked.news(run):
            return text[position:]
        position += len(run)
    return ""


def _runs(text: str) -> list[str]:
    """The stretches of content words between function words: roughly, the noun phrases."""
    runs: list[list[str]] = [[]]
    for word in text.split(" "):
        if word.lower().strip(EDGE) in FUNCTION_WORDS and (word != "A" or not runs[-1]):
            runs.append([])
        else:
            runs[-1].append(word)
    return [joined for run in runs if (joined := " ".join(run)).strip(EDGE)]
