"""Reading a file of answers, ours or a user's table, and joining it to its items."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from vqaudit.data.catalogue import CATALOGUE, DataSet, catalogue_name
from vqaudit.data.rows import Row, has_column, read_rows, require_column
from vqaudit.data.table import load_data, row_ids, table_data
from vqaudit.engine.store import read_answers
from vqaudit.errors import InputError, some_of
from vqaudit.records import Item
from vqaudit.scoring.tokens import standard_tokens


@dataclass(frozen=True)
class Response:
    """A reply's raw text, whether it hit the token limit, and its confidence in a yes or no."""

    text: str
    truncated: bool = False
    confidence: float | None = None


@dataclass(frozen=True)
class Run:
    """One model's responses to a data set, by item id. An item may have none."""

    path: Path
    data: DataSet
    condition: str
    responses: Mapping[str, Response]


def read_run(path: Path, data: DataSet | None = None) -> Run:
    """Read answers. Without `data`, the file must hold references or name its data set."""
    run = _read_ours(path, data) if _is_ours(path) else _read_table(path, data)
    known = {item.id for item in run.data.items}
    if strangers := [id_ for id_ in run.responses if id_ not in known]:
        raise InputError(
            f"{path}: {run.data.source} has no item with id {some_of(strangers)}. "
            "Check --data, and its split."
        )
    if not run.responses:
        raise InputError(f"{path}: holds no answers. Fill in its `prediction` column.")
    return run


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        try:
            first = json.loads(file.readline())
        except ValueError:
            return False
    return isinstance(first, dict) and {"format", "fingerprint"} <= first.keys()


def _read_ours(path: Path, data: DataSet | None) -> Run:
    answers = read_answers(path)
    if doubled := [id_ for id_, count in Counter(a.id for a in answers).items() if count > 1]:
        raise InputError(f"{path}: id {some_of(doubled)} occurs twice. Keep one run in a file.")
    origins = {(answer.model, answer.data, answer.condition) for answer in answers}
    if len(origins) > 1:
        runs = some_of(sorted("/".join(origin) for origin in origins))
        raise InputError(f"{path}: mixes the runs {runs}. Keep one run in a file.")
    _, source, condition = origins.pop()
    data = data or _data_named_by(path, source)
    subjects = {item.id: item.question.hash for item in data.items}
    if changed := [a.id for a in answers if subjects.get(a.id, a.subject) != a.subject]:
        raise InputError(
            f"{path}: the answer with id {some_of(changed)} was given to another question or "
            f"image than {data.source} now has. Check --data, or run the model again."
        )
    responses = {
        a.id: Response(
            a.text,
            truncated=a.stop == "length",
            confidence=a.confidence if a.confidence_kind == "yes_no" else None,
        )
        for a in answers
    }
    return Run(path, data, condition, responses)


def _data_named_by(path: Path, source: str) -> DataSet:
    if catalogue_name(source) in CATALOGUE:
        return load_data(source)
    if not (path.parent / source).is_file():
        raise InputError(f"{path}: its table, {source}, has moved. Name it with --data.")
    return load_data(str(path.parent / source))


def _read_table(path: Path, data: DataSet | None) -> Run:
    rows = read_rows(path)
    require_column(path, rows, "prediction")
    if data is None:
        if not has_column(rows, "answer"):
            raise InputError(f"{path}: has no `answer` column. Add one, or name the --data.")
        data = table_data(path, rows)
    ids = row_ids(rows) if has_column(rows, "id") else _ids_by_order(path, rows, data)
    items = {item.id: item for item in data.items}
    responses = {}
    for id_, row in zip(ids, rows, strict=True):
        if id_ in items:
            _check_question(row, items[id_], data)
        # An empty reply is an answer that earns nothing; a null is no answer.
        if row.cells.get("prediction") is not None:
            responses[id_] = Response(row.text("prediction"))
    return Run(path, data, "unknown", responses)


def _ids_by_order(path: Path, rows: list[Row], data: DataSet) -> list[str]:
    checkable = data.table == path or has_column(rows, "question")
    if not checkable or len(rows) != len(data.items):
        raise InputError(
            f"{path}: has no `id` column. Add one, or give all {len(data.items):,} items of "
            f"{data.source} in order, with a `question` column."
        )
    return [item.id for item in data.items]


def _check_question(row: Row, item: Item, data: DataSet) -> None:
    asked, expected = row.text("question"), item.question.text
    if asked and asked != expected and standard_tokens(asked) != standard_tokens(expected):
        raise InputError(
            f"{row.place}: asks {asked!r}, but item {item.id} of {data.source} asks "
            f"{expected!r}. Check --data, and the ids."
        )
