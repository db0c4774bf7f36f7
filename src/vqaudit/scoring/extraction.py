"""Finding the answer in a reply. This sees the question, never the reference or the kind."""

import re

from vqaudit.data.kinds import YES_OR_NO
from vqaudit.records import Question

THINKING = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL | re.IGNORECASE)
EMPHASIS = re.compile(r"(?<!\w)[*`]+|\*{2,}|`+|^#+ ", re.MULTILINE)
MARKER = re.compile(
    r"\banswer(?:\s*[:：]| *\n)|\bthe (?:\w+ )?answer is\b(?! based):?|答案\s*[:：是]",
    re.IGNORECASE,
)
# A full stop after one letter or a usual abbreviation does not end a sentence.
SENTENCE_END = re.compile(
    r"(?<!\b[^\W\d])(?<!\bdr|\bmr|\bst|\bvs)(?<!\bapprox)[.!?]\s|[。！？]", re.IGNORECASE
)
HEDGE = re.compile(
    r"\b(?:no (?:idea|way to)|(?:cannot|can't) (?:tell|say|determine|be determined)|unable|unsure"
    r"|not sure)\b",
    re.IGNORECASE,
)
CLAUSE_END = re.compile(r"\s*[,;:，]\s*(?:(?:or|and)\s+)?")
OPTION_LETTER = re.compile(r"(?:option\s+)?\(?([a-z])(?:[.):,]+\s+(.*)|[.):]*)", re.IGNORECASE)


def extract(reply: str, question: Question) -> str:
    """Take the first sentence after the last answer marker, or else the first of the reply."""
    text = EMPHASIS.sub("", THINKING.sub("", reply))
    line = MARKER.split(text)[-1].strip().partition("\n")[0].strip()
    if (option := _option(line, question)) is not None:
        return option
    sentence = _bare(SENTENCE_END.split(line)[0])
    first, *others = CLAUSE_END.split(sentence)
    # "Yes, there is no fracture" is yes. "No, wait, yes" is left whole, and earns nothing.
    wavers = HEDGE.search(sentence) or any(clause.lower() in ("yes", "no") for clause in others)
    return first if first.lower() in YES_OR_NO and not wavers else sentence


def _option(line: str, question: Question) -> str | None:
    """The option that a line gives by letter or in full; empty if letter and text conflict."""
    by_text = {_bare(option).lower(): option for option in question.options}
    in_full = by_text.get(_bare(line).lower())
    letter = OPTION_LETTER.fullmatch(line)
    # "C. difficile" may be an option's own text.
    if not letter or letter[1].upper() not in question.letters or (in_full and letter[2]):
        return in_full
    lettered = question.options[question.letters.index(letter[1].upper())]
    return lettered if by_text.get(_bare(letter[2] or "").lower(), lettered) == lettered else ""


def _bare(text: str) -> str:
    return text.strip(" \"'“”").rstrip(".").strip(" \"'“”")
