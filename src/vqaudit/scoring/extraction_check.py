"""Measuring the extractor against labels of what replies say. docs/scoring.md has the format."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import pandas as pd

from vqaudit.data.rows import Row, read_rows
from vqaudit.errors import InputError
from vqaudit.files import digest
from vqaudit.records import YES_NO, Question
from vqaudit.scoring.codes import wording_code
from vqaudit.scoring.extraction import extract
from vqaudit.scoring.tokens import STOP_WORDS, standard_tokens

FORMAT = 1


def check_extractor(labels: Path, locate: Callable[[str], Path]) -> pd.DataFrame:
    """Say for each labelled reply whether the extractor took the right answer from it."""
    replies = cache(lambda name: read_rows(locate(name)))
    outcomes = []
    for label in read_rows(labels):
        if label.text("format") != str(FORMAT):
            raise InputError(f"{label.place}: is not in format {FORMAT}. Upgrade vqaudit.")
        row = replies(label.text("file"))[int(label.text("row"))]
        question, reply = row.text("question"), str(row.cells["prediction"])
        if digest([question, reply], 12) != label.text("hash"):
            raise InputError(f"{label.place}: is about another reply than {row.place}. Relabel it.")
        outcomes.append(
            {"format": FORMAT}
            | {name: label.text(name) for name in ("hash", "label")}
            | {"wording": wording_code(question)}
            | {"right": int(_is_right(extract(reply, Question(question)), reply, label))}
        )
    return pd.DataFrame(outcomes)


def _is_right(answer: str, reply: str, label: Row) -> bool:
    """A phrase must hold every content word of the core span, and no word outside the widest."""
    words, said = standard_tokens(answer), label.text("label")
    if said != "span":
        return words == ([said] if said in YES_NO else [])
    core, widest = (
        set(standard_tokens(reply[int(label.text(f"{n}_start")) : int(label.text(f"{n}_end"))]))
        for n in ("core", "widest")
    )
    return bool(words) and core - STOP_WORDS <= set(words) <= widest
