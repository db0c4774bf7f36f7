"""Finding the answer in a reply. This sees the question, never the reference or the kind."""

import re

from vqaudit.data.kinds import YES_OR_NO
from vqaudit.records import Question

THINKING = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL | re.IGNORECASE)
EMPHASIS = re.compile(r"(?<!\w)[*`]+|\*{2,}|`+|^#+ ", re.MULTILINE)
MARKER = re.compile(r"\banswer\s*[:：]|\bthe (?:\w+ )?answer is\b:?|答案\s*[:：是]", re.IGNORECASE)
# A full stop after one letter or a usual abbreviation does not end a sentence.
SENTENCE_END = re.compile(
    r"(?<!\b[^\W\d])(?<!\bdr|\bmr|\bst|\bvs)(?<!\bapprox)[.!?]\s|[。！？]", re.IGNORECASE
)
OPENING_WORD = re.compile(r"(\w+)\s*[,;:，]\s*(?:(?:or|and)\s+)?(\w+\W*$)?")
OPTION_LETTER = re.compile(r"(?:option\s+)?\(?([a-z])(?:[.):]+\s.*|[.):]*)", re.IGNORECASE)


def extract(reply: str, question: Question) -> str:
    """Take the first sentence after the last answer marker, or else the first of the reply."""
    text = EMPHASIS.sub("", THINKING.sub("", reply))
    line = MARKER.split(text)[-1].strip().partition("\n")[0].strip()
    letter = OPTION_LETTER.fullmatch(line)
    if letter and letter[1].upper() in question.letters:
        return question.options[question.letters.index(letter[1].upper())]
    sentence = SENTENCE_END.split(line)[0].strip(" \"'“”").rstrip(".").strip(" \"'“”")
    opening = OPENING_WORD.match(sentence)
    if opening and opening[1].lower() in YES_OR_NO:
        # "Yes, there is no fracture" is yes; "Yes, no" is left whole, and earns nothing.
        last_word = re.sub(r"\W", "", opening[2] or "").lower()
        return sentence if last_word in YES_OR_NO else opening[1]
    return sentence
