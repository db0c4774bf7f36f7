"""The layout of a reply: thinking, markdown, answer markers, lists and sentences."""

import re

from vqaudit.scoring.cues import Cued

THINKING = Cued(
    r"<(think|thinking|reasoning)>.*?(?:</\1>|$)|<unused94>.*?(?:<unused95>|$)",
    "<",
    re.DOTALL | re.IGNORECASE,
)
EMPHASIS = Cued(r"(?<!\w)[*`]+|\*{2,}|`+|^#+ |__|[\u200b\ufeff]", "*|`|#|__", re.MULTILINE)
ITALIC = Cued(r"(?<![\w*])([*_])(\w[^*_\n]{0,200})\1(?![\w*])", "*|_")
ENCLOSED = Cued(
    r"<answer>([^<]*)|\\boxed\{(?:\\text\{)?([^{}]*)|\"(?:final_)?answer\": *\"([^\"]*)",
    "answer|boxed",
)
MARKER = Cued(
    r"(?:\bfinal )?\banswer(?: *[:：]| *\n)|答案 *(?:[是为][:：]?|[:：])"
    r"|\b(?:the|my) (?:\w+ ){0,2}(?:answer|option|choice)(?: to (?:the|this|your) question)?"
    r" (?:is|would be)\b(?! based):?",
    "answer|option|choice",
)
BULLET = re.compile(r"(?:[-•]|\d{1,2}[.)]) +(?=[^\s\d])")
# A full stop after one letter or a usual abbreviation does not end a sentence.
SENTENCE_END = re.compile(
    r"[.!?](?<!\b[^\W\d].)(?<!\bdr.|\bmr.|\bst.|\bvs.)(?<!\bapprox.)[\"”]?\s|[。！？]",
    re.IGNORECASE,
)
LONGEST_SENTENCE = 1000


def answering_lines(reply: str) -> tuple[list[str], bool]:
    """The lines after the last answer marker that has any, or else all; and which of the two."""
    # Some chat templates open the thinking block themselves, so only its end is in the reply.
    text = THINKING.sub("", reply).rpartition("</think>")[2].replace("’", "'")
    if enclosed := ENCLOSED.findall(text):
        text = "Answer: " + "".join(enclosed[-1])
    parts = MARKER.split(EMPHASIS.sub("", ITALIC.sub(r"\2", text)))
    while len(parts) > 1 and not parts[-1].strip():
        parts.pop()
    lines = [" ".join(line.split()) for line in parts[-1].split("\n") if line.strip()]
    # A list that was cut off after a bullet does not end on a number.
    if len(lines) > 1 and _is_next_bullet(lines[-1], lines[:-1]):
        lines.pop()
    return lines, len(parts) > 1


def _is_next_bullet(line: str, earlier: list[str]) -> bool:
    if not (number := re.fullmatch(r"(\d{1,2})\.?", line)):
        return line == "-"
    if number[1] == "1":
        return earlier[-1].endswith(":")
    return any(text.startswith(f"{int(number[1]) - 1}. ") for text in earlier)


def sentences(line: str) -> list[str]:
    """A line's sentences, without a bullet, quotation marks around them or full stops."""
    line = line[bullet.end() :] if (bullet := BULLET.match(line)) else line
    return [text for part in SENTENCE_END.split(line) if (text := bare(part)[:LONGEST_SENTENCE])]


def listed(lines: list[str]) -> list[str]:
    """The members of the list with which the lines start, without their descriptions."""
    members = []
    for line in lines:
        if not (bullet := BULLET.match(line)):
            break
        members.append(bare(line[bullet.end() :].partition(":")[0]))
    return members


def bare(text: str) -> str:
    """Strip quotation marks and a full stop."""
    return text.strip(" \"'“”").rstrip(".").strip(" \"'“”")
