"""Tables of any format, read through an entry's mapping of columns."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from string import ascii_uppercase

from vqaudit.data.entries import Layout, Task
from vqaudit.data.formats import Record, read_records
from vqaudit.data.kinds import kind_of
from vqaudit.data.readers.folder import Folder
from vqaudit.data.rows import Row, as_text
from vqaudit.errors import InputError
from vqaudit.files import digest
from vqaudit.records import File, Item, Kind, Question

REMEDY = "Restore the original file, or correct the row."


def read_mapped(folder: Folder, layout: Layout, task: Task) -> Iterator[Item]:
    """Make an item of each row."""
    for number, row in enumerate(read_table(folder, layout), start=1):
        yield mapped_item(row, number, folder, layout, task)


def read_table(folder: Folder, layout: Layout) -> Iterator[Row]:
    """The rows of a split, from all its files."""
    rows = (
        Row(f"{path}, {place}", cells)
        for path in folder.find(layout.files)
        for place, cells in _records(path, layout)
    )
    wanted = layout.where.items()
    chosen = (row for row in rows if all(filled(row, name) == value for name, value in wanted))
    return islice(chosen, layout.first)


def mapped_item(row: Row, number: int, folder: Folder, layout: Layout, task: Task) -> Item:
    """The item of one row."""
    id_ = filled(row, layout.id) if layout.id else str(number)
    text = layout.ask or "\n".join(filled(row, column) for column in layout.question)
    options = _options(row, layout)
    if layout.options_after:
        text, _, listed = text.partition(layout.options_after)
        options = options or _inline_options(listed)
    answer = _joined(row, layout.answer)
    kind: Kind = "report" if task == "report" else kind_of([answer])
    if layout.options or layout.options_after:
        answer, kind = _chosen(row, answer, options, layout), "choice"
    media = _media(row, folder, layout)
    return Item(
        id=id_,
        cluster=_cluster(row, layout, media) or id_,
        question=Question(text.strip(), media, tuple(options.values())),
        references=(answer,),
        kind=kind,
        tags={tag: value for tag, name in layout.tags.items() if (value := text_at(row, name))},
        explanation=text_at(row, layout.explanation),
    )


def cell(row: Row, column: str) -> object:
    """The value of a column, or of something inside one; None if there is none."""
    value: object = row.cells
    for step in column.split("."):
        if isinstance(value, list) and step.isdigit() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, Mapping) else None
    return value


def text_at(row: Row, column: str) -> str:
    """A cell as text; empty if absent."""
    return Row(row.place, {column: cell(row, column)}).text(column)


def texts_at(row: Row, column: str) -> tuple[str, ...]:
    """A cell that holds one text or a list of them."""
    return Row(row.place, {column: cell(row, column)}).texts(column)


def filled(row: Row, column: str) -> str:
    """A cell that must hold text."""
    return _joined(row, [column])


def _joined(row: Row, columns: Iterable[str]) -> str:
    if text := " ".join(filter(None, (text_at(row, column) for column in columns))):
        return text
    raise InputError(f"{row.place}: has no `{'` or `'.join(columns)}`. {REMEDY}")


def _records(path: Path, layout: Layout) -> list[Record]:
    names = {*layout.question, *layout.answer, *layout.options, *layout.media}
    records = read_records(path, lambda cells: len(names.intersection(cells)))
    if not layout.grouped:
        return records
    return [
        (f"`{group}` record {number}", cells)
        for group, rows in records[0][1].items()
        if isinstance(rows, list)
        for number, cells in enumerate(rows, start=1)
    ]


def _options(row: Row, layout: Layout) -> dict[str, str]:
    """The options by their letters in the file, where some may be blank."""
    values = [cell(row, column) for column in layout.options]
    if len(values) != 1:
        texts = [text_at(row, column) for column in layout.options]
    elif isinstance(values[0], dict):
        texts = [as_text(values[0].get(letter)) for letter in ascii_uppercase]
    elif isinstance(values[0], list):
        texts = [as_text(o.get("content") if isinstance(o, dict) else o) for o in values[0]]
    else:
        texts = list(texts_at(row, layout.options[0]))
    return {letter: text for letter, text in zip(ascii_uppercase, texts, strict=False) if text}


def _inline_options(listed: str) -> dict[str, str]:
    """Split `(A) one (B) two`. Only the next letter starts an option."""
    options = {}
    rest = listed.strip().removeprefix("(A)")
    for letter, following in zip(ascii_uppercase, ascii_uppercase[1:], strict=False):
        text, *more = re.split(rf"\s\({following}\)\s", rest, maxsplit=1)
        options[letter] = text.strip()
        if not more:
            break
        [rest] = more
    return options


def _chosen(row: Row, key: str, options: Mapping[str, str], layout: Layout) -> str:
    if len(options) < 2:
        raise InputError(f"{row.place}: has fewer than two options. {REMEDY}")
    named = {
        "letter": options,
        "index": {str(ascii_uppercase.index(letter)): text for letter, text in options.items()},
        "text": {text: text for text in options.values()},
    }[layout.key]
    if key not in named:
        raise InputError(
            f"{row.place}: `{layout.answer[0]}` is not the {layout.key} of an option. {REMEDY}"
        )
    return named[key]


def _media(row: Row, folder: Folder, layout: Layout) -> tuple[File, ...]:
    names = [name for column in layout.media for name in texts_at(row, column)]
    return tuple(folder.media(layout.media_path.format(name)) for name in names)


def _cluster(row: Row, layout: Layout, media: Iterable[File]) -> str:
    if layout.cluster in layout.question:
        return digest(filled(row, layout.cluster))  # Clusters are published; questions are not.
    if layout.cluster:
        return filled(row, layout.cluster)
    return " ".join(file.name for file in media)
