"""Reading which listed option a reply chooses."""

import re

from vqaudit.records import Question
from vqaudit.scoring.grammar import NEGATION, REJECTION, pattern, stems_of
from vqaudit.scoring.replies import bare

OPTION_LETTER = pattern(
    r"(?:i (?:would )?(?:choose|pick|select) |我?选[择项]? ?)?(?:option\s+)?"
    r"\(?([a-z])(?:(?:[.):,]+\s+| (?=because |since ))(.*)|[.):。]*)"
)
MORE_LETTERS = re.compile(r"(?:(?:or|and) )?(?i:maybe |perhaps )?\(?[A-Z](?:[,)]|\.?$| or | and )")
LETTER_IN_SENTENCE = re.compile(
    r"\(([A-Z])\)|\b(?:[Oo]ption|is|be|or|choose|pick|select) ([A-Z])(?:$|[,:]|(?= is| or))"
    r"|^([A-Z]) is\b"
)
CLAUSE_BREAK = pattern(r"; |,? (?:but|because|since|whereas|while) |, (?:and )?(?=not )")
VERDICT = pattern(rf"\W*(?:(?:this|it) )?(?:is )?(?:{REJECTION.pattern})")
LEAD_IN = pattern(r"\b(?:most \w+|likeliest|best|correct)\b[^.]*\b(?:is|be):$")
ASKS_FOR_ODD_ONE = pattern(r"\b(?:not|except|least|false|incorrect|wrong|unlikely)\b[^.]*\.?$")


def option_of_lines(lines: list[str], question: Question, *, marked: bool) -> str | None:
    """The option on the first line or, with no marker, the last or that after "The best is:".

    It is empty if a rival stands beside it.
    """
    places = [lines[:2]] if marked else [lines[:2], lines[:-3:-1]]
    if not marked and lines[1:] and LEAD_IN.search(lines[0]) and not _rejects(lines[0], question):
        places.append(lines[1:3])
    for line, *beside in places:
        if (option := _option_of_line(line, question)) is not None:
            rivals = {_option_of_line(text, question, alone=True) for text in beside}
            return "" if rivals - {None, option} else option
    return None


def option_in_sentence(sentence: str, question: Question) -> str | None:
    """The option whose letter a sentence asserts, or the clauses that assert an option's text."""
    if not (naming := _naming(sentence, question)):
        return None
    chosen = [clause for clause in naming if not _rejects(clause, question)]
    if letters := set().union(*(_letters(clause, question) for clause in chosen)):
        return "" if len(letters) > 1 else question.options[question.letters.index(letters.pop())]
    return "; ".join(chosen)


def only_rejects(sentence: str, question: Question) -> bool:
    """Whether a sentence names options only to set them aside, so that another may choose."""
    naming = _naming(sentence, question)
    rejected = naming and all(_rejects(clause, question) for clause in naming)
    # To "Which is false?", the option that is called wrong may be the one chosen.
    return bool(rejected) and not ASKS_FOR_ODD_ONE.search(question.text)


def _option_of_line(line: str, question: Question, *, alone: bool = False) -> str | None:
    """The option that a line gives by letter or in full; empty if it gives two."""
    by_text = {bare(option).lower(): option for option in question.options}
    in_full = by_text.get(bare(line).lower())
    letter = OPTION_LETTER.fullmatch(line)
    # "C. difficile" may be an option's own text.
    if not letter or letter[1].upper() not in question.letters or (in_full and letter[2]):
        return in_full
    lettered = question.options[question.letters.index(letter[1].upper())]
    rest = bare(letter[2] or "").lower()
    comment = rest.removeprefix(bare(lettered).lower())
    if comment and (alone or VERDICT.match(comment)):
        return None
    if MORE_LETTERS.match(letter[2] or ""):
        return ""
    return lettered if by_text.get(rest, lettered) == lettered else ""


def _naming(sentence: str, question: Question) -> list[str]:
    """The clauses that name an option; the whole sentence if an option runs across them."""
    for parts in (CLAUSE_BREAK.split(sentence), [sentence]):
        naming = [
            part
            for part in parts
            if _letters(part, question)
            or any(stems_of(option) <= stems_of(part) for option in question.options)
        ]
        if naming:
            return naming
    return []


def _letters(clause: str, question: Question) -> set[str]:
    letters = {"".join(found) for found in LETTER_IN_SENTENCE.findall(clause)}
    return letters if letters <= set(question.letters) else set()


def _rejects(clause: str, question: Question) -> bool:
    """Whether a clause denies, apart from any denial in an option's own text."""
    rest = clause.lower()
    for option in question.options:
        if (text := bare(option).lower()) in rest:  # Compiling a pattern is slow.
            rest = re.sub(rf"\b{re.escape(text)}\b", "", rest)
    return bool(NEGATION.search(rest) or REJECTION.search(rest))
