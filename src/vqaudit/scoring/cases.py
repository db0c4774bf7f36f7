"""Answers after extraction and marking, ready for any metric."""

from dataclasses import dataclass

from vqaudit.errors import InputError
from vqaudit.records import Item
from vqaudit.scoring.marking import Mark
from vqaudit.scoring.protocols import Protocol
from vqaudit.scoring.runs import Run


@dataclass(frozen=True)
class Case:
    """One answered item under one protocol."""

    item: Item
    answer: str
    accepted: tuple[str, ...]
    answer_words: list[str]
    accepted_words: list[list[str]]
    mark: Mark
    truncated: bool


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
        answer, accepted = protocol.extract(response.text, item.question), protocol.accepted(item)
        cases.append(
            Case(
                item=item,
                answer=answer,
                accepted=accepted,
                answer_words=protocol.tokens(answer),
                accepted_words=[protocol.tokens(reference) for reference in accepted],
                mark=protocol.mark(item, answer, accepted),
                truncated=response.truncated,
            )
        )
    return cases
