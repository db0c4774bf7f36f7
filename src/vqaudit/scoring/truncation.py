"""Telling an answer from the start of one, where a reply was cut off."""

import re

from vqaudit.scoring.grammar import FUNCTION_WORDS, MODIFIERS, any_of, pattern
from vqaudit.scoring.questions import Asked
from vqaudit.scoring.trimming import EDGE, NAMES_TECHNIQUE

# Adjectives that wait for their noun, then perhaps the first letters of a word.
WAITING = pattern(rf"(?:(?:{any_of(MODIFIERS)}|\w+ly\b),? ?)*(?-i:[a-z]{{0,2}})")
# "A large, fatty," still waits for its noun, whatever the later adjectives.
LISTED_ADJECTIVES = pattern(rf"{any_of(MODIFIERS)}(?:,(?: and| or)? [\w-]+)+(?: [a-z]{{1,2}})?")
# "In the shape of", "a lack of": what follows would have been the answer.
LEADS_ON = pattern(r"\b(shape|result|appearance|lack|series|number|amount) of(?: the| an?)?$")
# "A plane that is ..." has not yet said which.
DEFINES = pattern(r"\ban? (\w+) (?:that|which) ")
LAST_LETTERS = re.compile(r"(?: of the [a-z]{1,2}|,? (?:with|and) (?:the |an? )[a-z])$")
# "Left" is a word of its own, though "leftmost" starts with it.
SUFFIX = re.compile(r"e?[sd]|ing|ly|e?r|e?st|most|al|ic|ity|ness")


def without_stump(clause: str, asked: Asked) -> str:
    """Drop a last word that only starts a word of the question, or one that answers nothing."""
    before, _, last = clause.rpartition(" ")
    words = {*re.findall(r"\w+", asked.text), *FUNCTION_WORDS, "presence"}
    endings = [word[len(last) :] for word in words if word.startswith(last)]
    is_stump = (
        len(last) > 3 and endings and all(end and not SUFFIX.fullmatch(end) for end in endings)
    )
    return before if is_stump else clause


def finished_part(phrase: str, sentence: str, asked: Asked) -> str:
    """What stands of a phrase in a sentence that breaks off; empty if it had only begun."""
    if "imaging" in asked.topics and not NAMES_TECHNIQUE.search(phrase):
        defined = DEFINES.search(sentence.partition(phrase)[0])
        if defined and not asked.news(defined[1]):
            return ""
    if (lead := LEADS_ON.search(sentence)) and phrase == lead[1]:
        return ""
    if "quality" not in asked.topics:
        if LISTED_ADJECTIVES.fullmatch(phrase) and f"a {phrase}" in sentence:
            return ""
        at_end = sentence.removesuffix(" and").rstrip(EDGE).endswith(phrase)
        if at_end and WAITING.fullmatch(phrase):
            return ""
    return LAST_LETTERS.sub("", phrase)
