"""Cutting a clause down to the words that say more than the question did."""

from vqaudit.scoring.clauses import COMPARISON
from vqaudit.scoring.grammar import (
    EMPTY_NOUNS,
    FUNCTION_WORDS,
    MEDIA,
    MEDIUM,
    MODALITIES,
    MODIFIERS,
    any_of,
    pattern,
    stems_of,
)
from vqaudit.scoring.questions import Asked

EDGE = " \"'“”,:"
# "... in this chest X-ray", and whatever follows.
SETTING = pattern(
    rf" (?:in|on|for|from|within) (?:the|this|these) (?:(?!of |in |on )[\w()'-]+ ){{0,5}}{MEDIUM}.*"
)
AFTER_SETTING = pattern(rf"{MEDIUM} (?=due to|as )")
NAMES_MEDIUM = pattern(MEDIUM)
DEPICTS = rf"(?:{MEDIUM}|close-up|section)\)? (?:of|showing) "
DEPICTION = pattern(DEPICTS)
LEADING_DEPICTION = pattern(rf"(?:[\w()'-]+ ){{0,7}}?{DEPICTS}")
NO_TECHNIQUE = pattern(
    r"\b(?:the plane of an?|a close-up(?: \w+)? of|medical (?:context|setting))\b"
)
NAMES_TECHNIQUE = pattern(rf"{any_of(MODALITIES)}|\b(?:axial|transverse|coronal|sagittal)\b")
QUOTED = pattern(r'(?:^|\b(?:as|the|a|words?|called|is|says?) )"([^"]{1,80})"')
OWNER = pattern(r"^(?:patient|person)'s ")
# "Abdominal CT scan", "coronal plane MRI" and "left-sided effusion" answer by their first part.
BEFORE_MODALITY = pattern(rf"([\w-]+(?: plane)?) (?:computed|magnetic|{any_of(MODALITIES)})")
SIDED = pattern(r"(?:\w+-sided|bilateral)\b")
ADJUNCT = pattern(
    r" (?:in|on|at|within|around|near|from|for|under|above|below|behind|located|situated) "
)
JOINS = pattern(r"(?:\bof|\band|\bor|\bto|,) (?:an? |the )?$")
PART_OF = pattern(r"\b(?:middle|center|part|portion|top|bottom) of the $")
VAGUE_PLACE = stems_of("middle center")
# What a picture may be "of" without that being a finding.
BODY = stems_of(
    "abdomen abdominal chest brain head heart lung liver kidney stomach pelvis pelvic neck thoracic"
    " large"
)
# "Shows a gray brain" describes the picture, where "shows the brain" may answer.
DESCRIBES = pattern(rf"shows an? (?:{any_of(MODIFIERS)},? )*(?:(?:person|patient)'s )?(\w+),?")
REPEATED = pattern(r"\b(\w+),? (?:and |or )?\1-?$")


def trimmed(text: str, asked: Asked) -> str:
    """Drop from both ends of a phrase whatever repeats the question or names the picture."""
    quoted = QUOTED.search(text) if '"' in text else None
    if quoted and asked.news(quoted[1]) and not asked.news(text[: quoted.start()]):
        return quoted[1].strip(EDGE)
    scene = DESCRIBES.fullmatch(text) if "detail" in asked.topics else None
    if scene and stems_of(scene[1]) <= BODY:
        return ""
    text = OWNER.sub("", _past_the_picture(text, asked))
    if "place" in asked.topics:
        if (side := SIDED.match(text)) and not asked.news(text[side.end() :]):
            return side[0]
    elif " of " in text and asked.news(text) <= VAGUE_PLACE:
        return ""  # It says where, and was asked what.
    return REPEATED.sub(r"\1", _to_last_news(text, asked))


def runs(text: str) -> list[str]:
    """The stretches of content words between function words: roughly, the noun phrases."""
    found: list[list[str]] = [[]]
    for word in text.split(" "):
        # The "A" of "vitamin A" is no article.
        if word.lower().strip(EDGE) in FUNCTION_WORDS and (word != "A" or not found[-1]):
            found.append([])
        else:
            found[-1].append(word)
    return [run for run in map(" ".join, found) if run.strip(EDGE)]


def _past_the_picture(text: str, asked: Asked) -> str:
    """In "a CT scan of the neck", keep the scan or the neck, whichever was asked about."""
    phrase = _from_first_news(SETTING.sub("", text), asked)
    if not phrase and (rest := AFTER_SETTING.search(text)):
        phrase = _from_first_news(text[rest.end() :], asked)
    if not phrase and "imaging" in asked.topics and asked.news(text) - MEDIA:
        phrase = _from_first_news(text, asked)  # "It was taken in the axial view."
    if (first := BEFORE_MODALITY.match(phrase)) and (
        first[1].endswith("plane") or ("anatomy" in asked.topics and stems_of(first[1]) <= BODY)
    ):
        return first[1]
    if "imaging" in asked.topics:
        return _technique(text, phrase, asked)
    if depiction := LEADING_DEPICTION.match(phrase):
        phrase = _from_first_news(phrase[depiction.end() :], asked)
    if "finding" in asked.topics and "anatomy" not in asked.topics:
        news = asked.news(phrase)
        only_anatomy = DEPICTION.search(text) and {stem for stem in news if len(stem) > 2} <= BODY
        if only_anatomy or all(stem.isdigit() for stem in news):
            return ""
    return phrase


def _technique(text: str, phrase: str, asked: Asked) -> str:
    head = phrase.partition(" of ")[0]
    if NO_TECHNIQUE.search(text) and not NAMES_TECHNIQUE.search(phrase):
        return ""
    if NAMES_MEDIUM.search(head):
        return head
    # "A photo of the neck" names no more of a technique than "photo".
    if (depicts := DEPICTION.search(text)) and text.find(phrase) >= depicts.end():
        named = runs(text[: depicts.end()])[-1]
        return "" if stems_of(named) <= asked.stems or "plane" in asked.text else named
    return phrase


def _from_first_news(text: str, asked: Asked) -> str:
    position = 0
    for run in runs(text):
        position = text.index(run, position)
        if asked.news(run):
            return text[position:]
        position += len(run)
    return ""


def _to_last_news(text: str, asked: Asked) -> str:
    if "more than" not in text and "less than" not in text:
        text = COMPARISON.split(text)[0]
    for adjunct in ADJUNCT.finditer(text):
        if not asked.news(text[adjunct.end() :]):
            text = text[: adjunct.start()]
            break
    for run in reversed(runs(text)[1:]):
        before = text[: text.rindex(run)]
        completes = PART_OF.search(before) or (stems_of(run) - EMPTY_NOUNS and JOINS.search(before))
        if asked.news(run) or completes:
            break
        text = before
    words = [word for word in text.replace('"', "").split() if word.strip(EDGE)]
    while words and words[-1].strip(EDGE) in FUNCTION_WORDS:
        words.pop()
    return " ".join(words).strip(EDGE)
