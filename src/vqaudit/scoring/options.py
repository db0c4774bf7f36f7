"""Reading which listed option a reply chooses."""

import re

from vqaudit.records import Question
from vqaudit.scoring.grammar import NEGATION, pattern, stems_of
from vqaudit.scoring.replies import bare

OPTION_LETTER = pattern(r"(?:option\s+)?\(?([a-z])(?:[.):,]+\s+(.*)|[.):]*)")
MORE_LETTERS = re.compile(r"(?:(?:or|and) )?\(?[A-Z](?:[,)]|\.?$| or | and )")
LETTER_IN_SENTENCE = re.compile(
    r"\(([A-Z])\)|\b(?:[Oo]ption|is|be|or) ([A-Z])(?:$|[,:]|(?= is| or))|^([A-Z]) is\b"
)


def option_of_line(line: str, question: Question) -> str | None:
    """The option that a line gives by letter or in full; empty if it gives two."""
    by_text = {bare(option).lower(): option for option in question.options}
    in_full = by_text.get(bare(line).lower())
    letter = OPTION_LETTER.fullmatch(line)
    # "C. difficile" may be an option's own text.
    if not letter or letter[1].upper() not in question.letters or (in_full and letter[2]):
        return in_full
    if MORE_LETTERS.match(letter[2] or ""):
        return ""
    lettered = question.options[question.letters.index(letter[1].upper())]
    return lettered if by_text.get(bare(letter[2] or "").lower(), lettered) == lettered else ""


def option_in_sentence(sentence: str, question: Question) -> str | None:
    """The option whose letter a sentence gives, or the sentence if it holds an option's text."""
    letters = {"".join(found) for found in LETTER_IN_SENTENCE.findall(sentence)}
    if letters and letters <= set(question.letters):
        if len(letters) > 1 or NEGATION.search(sentence):
            return ""
        return question.options[question.letters.index(letters.pop())]
    said = stems_of(sentence)
    return sentence if any(stems_of(option) <= said for option in question.options) else None
