"""Taking a sentence apart: its opening, subject, predicate and comments."""

from vqaudit.scoring.grammar import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    MEDIA,
    MEDIUM,
    PICTURES,
    PRESENTING_VERBS,
    PRONOUNS,
    any_of,
    pattern,
    stems_of,
    word_set,
)
from vqaudit.scoring.questions import Asked

PHRASE_WORDS = 4
CONTRACTIONS = (
    (pattern(r"\bcan(?:'t| not)\b"), "cannot"),
    (pattern(r"n't\b"), " not"),
    (pattern(r"\b(it|there|that|he|she)'s\b"), r"\1 is"),
    (pattern(r"\b(they|we)'re\b"), r"\1 are"),
    (pattern(r"\bi'm\b"), "I am"),
)
FRONTED = word_set(
    """in on from based according given looking judging compared upon after to for as under below
    above within at near around behind between"""
)
# What stands before the subject: "In this image,", "Therefore,", "It appears that".
OPENING = pattern(
    rf"(?:{any_of(FRONTED)}[^,]{{0,160}},"
    r"|(?:therefore|thus|hence|so|however|overall|additionally|but|and)\b,?"
    r"|(?:it|the [\w -]{1,30}?) (?:appears|seems|is likely|shows|suggests|indicates|reveals) that"
    r"|(?:there is )?(?:no|without a?) ?doubt(?: that|,)"
    r"|it is (?:important to note|worth noting) that"
    r"|i (?:think|believe|would say)(?: that)?)\s+"
)
VERB = pattern(rf"{any_of(AUXILIARIES | PRESENTING_VERBS)}")
# After these, "can" and "show" are nouns or infinitives.
BEFORE_NO_VERB = (" to ", " a ", " the ")
# Whatever a picture does to something ("features", "portrays"), it shows it.
PICTURE_AS_SUBJECT = pattern(
    rf"((?:the|this) (?:[\w-]+ ){{0,3}}?{MEDIUM}) (?:\w+ly )?\w{{3,}}s(?= (?:the|an?) )"
)
RELATIVE = pattern(r" (?:that|which|who)\b")
EQUATES = pattern(r"(?<!that )(?<!which )(?:is|are) the \w")
COMMENT_STARTS = word_set(
    """which where who specifically particularly especially namely as with without but so such near
    in on at to just between above below under close likely possibly it there they this not due
    rather also while although because since along adjacent more similar consistent including
    indicating suggesting causing meaning occupying"""
)
PARTICIPLE_CLAUSE = r"\w+(?:ing|ed) (?:a|an|the|that|in|on|to|by|as|from|at|it|with|of)\b"
# A comma that is not in a list starts a comment, as do some words without one.
COMMENT = pattern(
    rf", (?:and )?(?={any_of(COMMENT_STARTS)}|{PARTICIPLE_CLAUSE})"
    r"|,? (?:and|or|among) other (?=structures|organs|things)"
    r"|, (?=an? (?!person|patient|.*(?:,| and )))|;| [-–—] "
    r"|, and (?=the (?:\w+ ){1,4}(?:is|are)\b)| and (?=(?:it|there|is|are|has|appears|shows)\b)"
    r"| (?<! in )(?<! of )(?<! to )"
    r"(?=(?:because|which|whereas|while|but|since|as (?:it|they|indicated|evidenced|seen))\b)"
)
COMPARISON = pattern(r",? (?:than|(?:when |as )?compared (?:to|with)|among|relative to|rather)\b")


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
    if (picture := PICTURE_AS_SUBJECT.match(clause)) and not VERB.search(picture[0]):
        return picture[1], "shows" + clause[picture.end() :]
    starts = (verb.start() for verb in VERB.finditer(clause, 1))
    verbs = (start for start in starts if not f" {clause[:start]}".lower().endswith(BEFORE_NO_VERB))
    for earlier, start in enumerate(verbs):
        # Each relative clause in the subject has a verb of its own, which may be unknown to us.
        if len(RELATIVE.findall(clause, 0, start)) <= earlier or EQUATES.match(clause, start):
            return clause[:start].strip(), clause[start:]
    # Any other verb is known by coming from the question: "The vein drains into ...".
    words = clause.split()
    if words and words[0].lower() in DETERMINERS:
        for n, word in enumerate(words[2:-1], 2):
            follows = words[n + 1]
            inflected = word.endswith(("s", "ed")) and follows in FUNCTION_WORDS and follows != "of"
            if inflected and stems_of(" ".join(words[: n + 1])) <= asked.stems | MEDIA:
                return " ".join(words[:n]), " ".join(words[n:])
    return None


def is_sentence(text: str, asked: Asked) -> bool:
    """Whether a text is a clause, or the start of one, rather than a bare answer."""
    words = spelt_out(text).lower().split()
    if len(words) < 3:
        return len(words) == 2 and words[0] in PRONOUNS and words[1] in FUNCTION_WORDS
    if parts := subject_and_predicate(without_opening(" ".join(words)), asked):
        if words[0] in DETERMINERS or words[0] in PRONOUNS or stems_of(text) & asked.stems:
            return len(words) > 3 or words[0] in PRONOUNS or parts[1] not in FUNCTION_WORDS
        return len(words) > PHRASE_WORDS
    if len(words) <= PHRASE_WORDS + 1 or words[0] not in FUNCTION_WORDS:
        return False
    # Cut off before its verb, while restating the question or describing the picture.
    if len(words) <= 2 * PHRASE_WORDS:
        restates = asked.open and not asked.news(text) and not asked.choices
        return restates or (words[0] in ("the", "this") and words[1] in PICTURES)
    open_ended = words[-1] in FUNCTION_WORDS or text.endswith(",") or ", which" in text
    return open_ended or words[1] in PICTURES or len(stems_of(text) & asked.stems) > 1
