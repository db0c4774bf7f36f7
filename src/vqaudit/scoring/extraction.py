"""Finding the answer in a reply. This sees the question, never the reference or the kind."""

import re

from vqaudit.data.kinds import YES_OR_NO
from vqaudit.records import Question
from vqaudit.scoring.chinese import CHINESE, chinese_answer
from vqaudit.scoring.grammar import (
    DETERMINERS,
    FUNCTION_WORDS,
    HEDGE,
    NEGATION,
    PRONOUNS,
    Asked,
    pattern,
    read_question,
    spelt_out,
    stems_of,
    subject_and_predicate,
    without_opening,
)
from vqaudit.scoring.phrases import answer_phrase
from vqaudit.scoring.polarity import polarity
from vqaudit.scoring.replies import BULLET, answering_lines, bare, listed, sentences

CLAUSE_END = re.compile(r" ?[,;:，] ?(?:(?:or|and) )?| [-–—] |—")
OPTION_LETTER = pattern(r"(?:option\s+)?\(?([a-z])(?:[.):,]+\s+(.*)|[.):]*)")
MORE_LETTERS = re.compile(r"(?:(?:or|and) )?\(?[A-Z](?:[,)]|\.?$| or | and )")
LETTER_IN_SENTENCE = re.compile(
    r"\(([A-Z])\)|\b(?:[Oo]ption|is|be|or) ([A-Z])(?:$|[,:]|(?= is| or))|^([A-Z]) is\b"
)
YES_NO_FIRST = pattern(r"(yes|no) (?:it|there|they|this|the|he|she)\b")
YES_AND_NO = pattern(r"\byes\W{1,3}(?:or |and )\W?no\b|\byes/no\b|\bno or yes\b|是或否")
CONCLUSION = pattern(
    r"(?:therefore|thus|hence|so|overall|in (?:conclusion|summary)|(?:based on|given) th[eo]se)\b"
    r"|因此|所以|综上"
)
PLAN = pattern(r"\b(?:let's|let us|let me|i will|i'll|(?:we|i) need to|step by step)\b|^step \d")
ASKS_EXISTENCE = pattern(r"\b(?:there|any|show|contain|have|evidence)\b")
ASKS_ABILITY = pattern(r"\b(?:can|able|possible|enough|sufficient)\b")
PHRASE_WORDS = 4


def extract(reply: str, question: Question) -> str:
    """The answer that a reply gives, or "" if it gives none.

    An answer marker outranks a bare answer at the start, which outranks a conclusion at the end,
    which outranks the first sentence that answers.
    """
    lines, marked = answering_lines(reply)
    if not lines:
        return ""
    for line in lines[:1] if marked else (lines[0], lines[-1]):
        if question.options and (option := _option(line, question)) is not None:
            return option
    asked = read_question(question.text)
    if not marked and (members := _list(lines, asked)):
        return members
    lines = lines[:1] if marked else lines
    said = [text for line in lines for text in sentences(BULLET.sub("", line, count=1) if BULLET.match(line) else line)]
    if not said:
        return ""
    if (first := _yes_or_no(said[0], asked)) is not None:
        others = {YES_OR_NO.get(text.lower()) for text in said[1:]} - {None}
        return "" if others - {YES_OR_NO.get(first.lower())} else first
    unfinished = "" if lines[-1].rstrip("\"”'").endswith((".", "!", "?", "。")) else said[-1]
    for sentence in _by_rank(said, lines, asked):
        answer = _read(sentence, asked, question, cut_off=sentence is unfinished)
        if answer is not None:
            return answer
    return ""


def _by_rank(said: list[str], lines: list[str], asked: Asked) -> list[str]:
    """The sentences that may hold the answer, the likeliest first."""
    planned = PLAN.search(said[0]) is not None
    if len(said) == 1 or not (planned or said[0].endswith(":") or _is_sentence(said[0], asked)):
        return [] if planned else said[:1]
    last = said[-1]
    ends_on_answer = _yes_or_no(last, asked) is not None or (
        last == bare(lines[-1])
        and len(last.split()) <= PHRASE_WORDS
        and not FUNCTION_WORDS.intersection(last.lower().split()[-1:])
        and not (_is_sentence(last, asked) or CONCLUSION.match(last))
        and not re.match(r"(?i)(?:final|the|this|given|based|\d+)\b(?<!^\d)|.*:$", last)
    )
    conclusions = [text for text in reversed(said[1:]) if CONCLUSION.match(text)]
    # The steps of a plan are not its outcome, and a later fragment is a sentence that was cut off.
    body = [] if planned else [said[0], *(t for t in said[1:] if _is_sentence(t, asked))]
    ranked = [last] * ends_on_answer + [t for t in conclusions if _concludes(t, asked)] + body
    return [text for text in ranked if not text.endswith(":")]


def _concludes(sentence: str, asked: Asked) -> bool:
    claim = without_opening(sentence)
    return bool(CHINESE.search(claim) or claim.lower() in YES_OR_NO or stems_of(claim) & asked.stems)


def _read(sentence: str, asked: Asked, question: Question, *, cut_off: bool) -> str | None:
    """What one sentence answers; empty if it declines to; None if another sentence may."""
    full = spelt_out(sentence)
    claim = without_opening(full)
    if (word := _yes_or_no(claim, asked)) is not None:
        return word
    if HEDGE.search(re.split(r", (?:but|which|although)\b", claim)[0]) or YES_AND_NO.search(full):
        return ""
    if CHINESE.search(sentence):
        return chinese_answer(sentence, question.text)
    if not _is_sentence(full, asked):
        return "" if " or " in full and len(asked.named(full)) > 1 else sentence
    if question.options:
        return _option_named(sentence, question)
    if asked.polar and not asked.choices:
        return polarity(full, asked)
    if not asked.open and (not asked.choices or ASKS_EXISTENCE.search(asked.text)):
        word = polarity(full, asked)
        repeats = len(asked.named(full)) != 1 and not asked.news(claim)
        if word == "no" or (word == "yes" and repeats and (asked.polar or not cut_off)):
            return word
    return answer_phrase(full, asked, cut_off=cut_off)


def _is_sentence(text: str, asked: Asked) -> bool:
    """Whether a text is a clause, or the start of one, rather than a bare answer."""
    if CHINESE.search(text):
        return len(text) > 2 * PHRASE_WORDS
    words = spelt_out(text).lower().split()
    if len(words) < 3:
        return len(words) == 2 and words[0] in PRONOUNS and words[1] in FUNCTION_WORDS
    parts = subject_and_predicate(without_opening(" ".join(words)), asked)
    if parts and (words[0] in DETERMINERS | PRONOUNS or stems_of(text) & asked.stems):
        return len(words) > 3 or words[0] in PRONOUNS or parts[1] not in FUNCTION_WORDS
    if parts:
        return len(words) > PHRASE_WORDS
    # Cut off while it was still restating the question.
    echoed = len(stems_of(text) & asked.stems)
    return len(words) > 2 * PHRASE_WORDS and words[0] in FUNCTION_WORDS and (echoed > 1 or words[-1] in FUNCTION_WORDS)


def _yes_or_no(sentence: str, asked: Asked) -> str | None:
    """The yes or no with which a sentence starts; empty if it is then taken back."""
    first, *others = CLAUSE_END.split(sentence)
    if run_on := YES_NO_FIRST.match(first):
        first, others = run_on[1], [first[run_on.end(1) :], *others]
    if first.lower() not in YES_OR_NO:
        return None
    if asked.open and others and not CHINESE.search(first) and _is_sentence(others[0], asked):
        return None  # "Yes, it is the liver" to "Which organ is it?".
    opposite = {"yes": "no", "no": "yes"}[YES_OR_NO[first.lower()]]
    hedged = others and HEDGE.search(spelt_out(others[0])) and not ASKS_ABILITY.search(asked.text)
    return "" if hedged or opposite in map(str.lower, others) else first


def _list(lines: list[str], asked: Asked) -> str:
    """An answer set out as a list, on one line."""
    introduced = lines[0].endswith(":")
    members = listed(lines[introduced:])
    if asked.polar or PLAN.search(lines[0]) or len(members) < len(lines) - introduced:
        return ""
    return "" if any(len(text.split()) > PHRASE_WORDS for text in members) else ", ".join(members)


def _option_named(sentence: str, question: Question) -> str | None:
    """The option whose letter a sentence gives. Marking looks for an option's text in the rest."""
    letters = {"".join(found) for found in LETTER_IN_SENTENCE.findall(sentence)}
    if letters and letters <= set(question.letters):
        if len(letters) > 1 or NEGATION.search(spelt_out(sentence)):
            return ""
        return question.options[question.letters.index(letters.pop())]
    said = stems_of(sentence)
    return sentence if any(stems_of(option) <= said for option in question.options) else None


def _option(line: str, question: Question) -> str | None:
    """The option that a line gives by letter or in full; empty if letter and text conflict."""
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
