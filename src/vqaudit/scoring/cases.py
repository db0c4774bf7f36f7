"""Answers after extraction and marking, ready for any metric."""

import math
from dataclasses import dataclass

from vqaudit.errors import InputError
from vqaudit.records import FREE_KINDS, Item
from vqaudit.scoring.collector import collector_paused
from vqaudit.scoring.marking import UNREADABLE, Mark
from vqaudit.scoring.protocols import Protocol
from vqaudit.scoring.ranking import rank_of, ranked
from vqaudit.scoring.replies import THINKING
from vqaudit.scoring.runs import Run


@dataclass(frozen=True, slots=True)
class Case:
    """One answered item under one protocol."""

    item: Item
    answer: str
    accepted: tuple[str, ...]
    answer_words: list[str]
    accepted_words: list[list[str]]
    mark: Mark
    truncated: bool


@collector_paused()
def mark_run(run: Run, protocol: Protocol) -> list[Case]:
    """Extract and mark each answer, in the order of the items."""
    cases = []
    for item in protocol.items(run.data):
        if len(item.references) < protocol.least_references:
            raise InputError(
                f"{run.data.source}, item {item.id}: has {len(item.references)} reference(s), and "
                f"the {protocol.name} protocol needs at least {protocol.least_references}. List "
                "each person's answer, or use --protocol standard."
            )
        if (response := run.responses.get(item.id)) is None:
            continue
        accepted = protocol.accepted(item)
        answer, mark = _marked(item, response.text, accepted, protocol)
        cases.append(
            Case(
                item=item,
                answer=answer,
                accepted=accepted,
                answer_words=protocol.tokens(answer),
                accepted_words=[protocol.tokens(reference) for reference in accepted],
                mark=mark,
                truncated=response.truncated,
            )
        )
    return cases


def _marked(
    item: Item, reply: str, accepted: tuple[str, ...], protocol: Protocol
) -> tuple[str, Mark]:
    """The form of a report, a dialogue or a ranking is the task's, and says nothing of its key."""
    if item.kind in FREE_KINDS:
        whole = THINKING.sub("", reply).strip()
        return whole, Mark(math.nan, readable=bool(whole))
    if item.kind == "ranking":
        first = ranked(reply)[:1]
        right = rank_of(first, accepted) == 1
        return "".join(first), Mark(float(right), settled=right) if first else UNREADABLE
    answer = protocol.extract(reply, item.question)
    mark = protocol.mark(item, answer, accepted)
    # Options such as "↑ ↓" have no words to tell them apart, but this one was chosen.
    return answer, Mark(0.0) if answer in item.question.options and not mark.readable else mark
