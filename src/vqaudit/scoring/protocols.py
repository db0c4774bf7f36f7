"""Protocols: named, versioned ways to extract, normalise and mark an answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from vqaudit import versions
from vqaudit.data.kinds import commonest, option_meant
from vqaudit.errors import InputError
from vqaudit.records import Item, Question
from vqaudit.scoring.extraction import extract
from vqaudit.scoring.marking import UNREADABLE, Mark, mark_standard
from vqaudit.scoring.tokens import plain_tokens, standard_tokens
from vqaudit.scoring.vqa import LEAST_REFERENCES, vqa_accuracy, vqa_tokens


@dataclass(frozen=True)
class Protocol:
    """The steps from a reply to a mark. The same steps serve every model."""

    name: str
    extract: Callable[[str, Question], str]
    tokens: Callable[[str], list[str]]
    accepted: Callable[[Item], tuple[str, ...]]
    mark: Callable[[Item, str, Sequence[str]], Mark]
    least_references: int = 1

    @property
    def signature(self) -> str:
        """The name with its version."""
        return f"{self.name}-{versions.PROTOCOLS[self.name]}"


def _whole_reply(reply: str, question: Question) -> str:
    return reply.strip()


def _as_written(item: Item) -> tuple[str, ...]:
    return commonest(item.references)


def _with_options_spelt_out(item: Item) -> tuple[str, ...]:
    return tuple(option_meant(text, item.question) or text for text in _as_written(item))


def _by_equality(item: Item, credit: float) -> Mark:
    return Mark(credit, settled=credit > 0 or item.kind != "open")


def _mark_plain(item: Item, answer: str, accepted: Sequence[str]) -> Mark:
    if answer in accepted:
        return Mark(1.0)
    words = plain_tokens(answer)
    return _by_equality(item, float(words in map(plain_tokens, accepted))) if words else UNREADABLE


def _mark_vqa(item: Item, answer: str, accepted: Sequence[str]) -> Mark:
    if not vqa_tokens(answer):
        return UNREADABLE
    return _by_equality(item, vqa_accuracy(answer, item.references))


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("standard", extract, standard_tokens, _with_options_spelt_out, mark_standard),
        Protocol("plain", _whole_reply, plain_tokens, _as_written, _mark_plain),
        Protocol("vqa", _whole_reply, vqa_tokens, _as_written, _mark_vqa, LEAST_REFERENCES),
    )
}


def protocol_named(name: str) -> Protocol:
    """Look up a protocol."""
    if name not in PROTOCOLS:
        raise InputError(f"{name}: not a protocol. Choose from {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[name]
