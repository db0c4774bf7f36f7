"""What an item's references say of it. Only marking and reporting may use this."""

import re
from collections import Counter
from collections.abc import Sequence

from vqaudit.records import Kind, Question

# Chinese answers a yes/no question by repeating its verb, or the verb's negation.
YES_OR_NO = {
    **dict.fromkeys(["yes", "是", "是的", "有", "包含", "包括", "存在", "可以", "正常"], "yes"),
    **dict.fromkeys(
        ["no", "否", "不是", "没有", "不包含", "不包括", "不存在", "不可以", "不正常"], "no"
    ),
}
NUMBER = re.compile(r"-?(?:\d+(?:\.\d+)?|\.\d+)")


def commonest(references: Sequence[str]) -> tuple[str, ...]:
    """The references that count as right: the most frequent, with all that tie."""
    if len(references) == 1:
        return tuple(references)
    counts = Counter(references)
    most = max(counts.values())
    return tuple(reference for reference, count in counts.items() if count == most)


def kind_of(references: Sequence[str], *, closed: bool = False) -> Kind:
    """Classify an item. `closed` says that it offers alternatives, which need not be yes and no."""
    accepted = [reference.strip().rstrip(".。").lower() for reference in commonest(references)]
    if all(reference in YES_OR_NO for reference in accepted):
        return "yes/no"
    if closed:
        return "choice"
    return "number" if all(NUMBER.fullmatch(reference) for reference in accepted) else "open"


def option_meant(reference: str, question: Question) -> str | None:
    """The option that a reference names, by its text or else by its letter."""
    if not question.options:
        return None
    wanted = reference.lower()
    for option in reversed(question.options):
        if option.lower() == wanted:
            return option
    return dict(zip(map(str.lower, question.letters), question.options, strict=True)).get(wanted)
