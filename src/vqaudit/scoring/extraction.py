"""Finding the answer in a reply. This sees the question, never the reference or the kind."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from vqaudit.data.kinds import YES_OR_NO
from vqaudit.records import Question
from vqaudit.scoring.chinese import CHINESE, chinese_answer
from vqaudit.scoring.clauses import PHRASE_WORDS, is_sentence, spelt_out, without_opening
from vqaudit.scoring.cues import Cued
from vqaudit.scoring.grammar import FUNCTION_WORDS, HEDGE, pattern, stems_of
from vqaudit.scoring.options import only_rejects, option_in_sentence, option_of_lines
from vqaudit.scoring.phrases import answer_phrase
from vqaudit.scoring.polarity import completed, polarity, stated_yes_or_no, taken_back
from vqaudit.scoring.questions import Asked, read_question
from vqaudit.scoring.replies import answering_lines, bare, listed, sentences

YES_AND_NO = Cued(r"\byes\W{1,3}(?:or |and )\W?no\b|\byes/no\b|\bno or yes\b|是或否", "yes")
CONCESSION = re.compile(r", (?:but|which|although)\b")
CONCLUSION = pattern(
    r"(?:therefore|thus|hence|so|overall|in (?:conclusion|summary)|(?:based on|given) th[eo]se)\b"
    r"|因此|所以|综上"
)
PLAN = Cued(
    r"\b(?:let's|let us|let me|i will|i'll|(?:we|i) need to|step by step)\b"
    r"|^step \d|^to determine\b.*:$",
    "let|i will|i'll|need to|step|to determine",
)
START_OF_MORE = pattern(r"(?:final|the|this|given|based)\b")
# "Maybe" alone is an answer in some data sets.
GUESS = pattern(r"(?:maybe|perhaps|possibly) (?!because\b)\w|(?:可能|也许|或许)是")
OTHER_GUESS = pattern(r"(?:or|maybe|perhaps|possibly)\b")
# A short line that is no member of a list.
NO_MEMBER = pattern(r"[:：。]|[.!?] |^(?:explanation|reason\w*|rationale|note|thanks?|yes|no)\b")


def extract(reply: str, question: Question) -> str:
    """The answer that a reply gives, or "" if it gives none.

    An answer marker outranks a bare answer at the start, which outranks a conclusion at the end,
    which outranks the first sentence that answers.
    """
    return _extract(reply, question.text, question.options)


# Models repeat their replies, and data sets their questions, from one image to the next.
@lru_cache(maxsize=100_000)
def _extract(reply: str, wording: str, options: tuple[str, ...]) -> str:
    question = Question(wording, options=options)
    lines, marked = answering_lines(reply)
    if not lines:
        return ""
    asked = read_question(question.text)
    if question.options and (option := option_of_lines(lines, question, marked=marked)) is not None:
        return option
    if members := _list(lines, asked) or _unbulleted_list(lines, asked):
        return members
    if marked:
        lines = lines[:1]
    said = [sentence for line in lines for sentence in sentences(line)]
    if question.options:
        said = [text for text in said if not only_rejects(spelt_out(text), question)]
    if not said:
        return ""
    if (first := stated_yes_or_no(said[0], asked)) is not None:
        return "" if first and taken_back(first, said[1:], asked) else first
    if _is_guesswork(said, lines[0], asked):
        return ""
    finished = lines[-1].rstrip("\"”'").endswith((".", "!", "?", "。"))
    for sentence in _by_rank(said, lines[-1], asked):
        answer = _read(sentence, asked, question, cut_off=sentence is said[-1] and not finished)
        if answer is not None:
            return answer
    return ""


def _list(lines: list[str], asked: Asked) -> str:
    """An answer set out as a list, on one line."""
    items = lines[1:] if lines[0].endswith(":") else lines
    members = listed(items)
    if len(members) < len(items) or asked.polar or PLAN.search(lines[0]):
        return ""
    return "" if any(len(text.split()) > PHRASE_WORDS for text in members) else ", ".join(members)


def _unbulleted_list(lines: list[str], asked: Asked) -> str:
    """The bare phrases with which a reply starts, if there are several, each on its own line."""
    if len(lines) < 2 or (asked.polar and not asked.choices) or PLAN.search(lines[0]):
        return ""
    members: list[str] = []
    for line in lines[1:] if lines[0].endswith(":") else lines:
        text = bare(line).rstrip(",")
        short = 0 < len(text.split()) <= PHRASE_WORDS and not _is_sentence(text, asked)
        if not short or NO_MEMBER.search(text) or listed([line]) or CONCLUSION.match(text):
            break
        # "The image" and "It is a" are the start of a sentence that was cut off.
        if not (asked.news(text) or asked.named(text)) or text.split()[-1] in FUNCTION_WORDS:
            break
        members.append(text)
    return ", ".join(dict.fromkeys(members)) if len(members) > 1 else ""


def _is_guesswork(said: list[str], first_line: str, asked: Asked) -> bool:
    """Whether a bare answer has a rival after it: "Rib. Or ulna", "Rib? Ulna?"."""
    if len(said) < 2:
        return False
    queried = first_line.startswith(f"{said[0]}?") and said[-1].endswith("?")
    return bool(queried or OTHER_GUESS.match(said[1])) and not _is_sentence(said[0], asked)


def _by_rank(said: list[str], last_line: str, asked: Asked) -> Iterator[str]:
    """The sentences that may hold the answer, the likeliest first. Most are never needed."""
    first, *later = said
    planned = PLAN.search(first) is not None
    if not later or not (planned or first.endswith(":") or _is_sentence(first, asked)):
        return iter([] if planned else [first])
    ranked = later[-1:] if _is_closing_answer(later[-1], last_line, asked) else []
    ranked += [text for text in reversed(later) if _is_conclusion(text, asked)]
    # The steps of a plan are not its outcome, and a later fragment is a sentence that was cut off.
    in_order = () if planned else chain([first], (t for t in later if _is_sentence(t, asked)))
    return (text for text in chain(ranked, in_order) if not text.endswith(":"))


def _is_closing_answer(sentence: str, line: str, asked: Asked) -> bool:
    """Whether the last sentence is a yes, a no, or a short phrase on a line of its own."""
    if stated_yes_or_no(sentence, asked) is not None:
        return True
    words = sentence.lower().split()
    if sentence != bare(line) or len(words) > PHRASE_WORDS or words[-1] in FUNCTION_WORDS:
        return False
    goes_on = START_OF_MORE.match(sentence) or CONCLUSION.match(sentence)
    return not (goes_on or _is_sentence(sentence, asked))


def _is_conclusion(sentence: str, asked: Asked) -> bool:
    if not CONCLUSION.match(sentence):
        return False
    claim = without_opening(sentence)
    return claim.lower() in YES_OR_NO or bool(stems_of(claim) & asked.stems)


def _is_sentence(text: str, asked: Asked) -> bool:
    return len(text) > 2 * PHRASE_WORDS if CHINESE.search(text) else is_sentence(text, asked)


def _read(sentence: str, asked: Asked, question: Question, *, cut_off: bool) -> str | None:
    """What one sentence answers; empty if it declines to; None if another sentence may."""
    full = spelt_out(sentence)
    claim = without_opening(full)
    if (word := stated_yes_or_no(claim, asked)) is not None:
        return word
    if HEDGE.search(CONCESSION.split(claim)[0]) or YES_AND_NO.search(full) or GUESS.match(claim):
        return ""
    if CHINESE.search(sentence):
        return chinese_answer(sentence, question.text)
    if question.options and (option := option_in_sentence(full, question)) is not None:
        return option
    if not is_sentence(full, asked):
        return "" if " or " in full and len(asked.named(full)) > 1 else sentence
    if question.options:
        return None
    if asked.polar and not asked.choices:
        return polarity(completed(full, asked) if cut_off else full, asked)
    # "Any cyst or stone?" and fragments may want a yes or no, or a phrase.
    if not asked.open and (not asked.choices or "existence" in asked.topics):
        word = polarity(full, asked)
        repeats = len(asked.named(full)) != 1 and not asked.news(claim)
        if word == "no" or (word == "yes" and repeats and (asked.polar or not cut_off)):
            return word
    return answer_phrase(full, asked, cut_off=cut_off)
