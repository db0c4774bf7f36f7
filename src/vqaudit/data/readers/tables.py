"""A benchmark's files as rows, and the cells of a row."""

import re
import zlib
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from vqaudit.data.entries import Layout
from vqaudit.data.formats import Record, json_records, read_records
from vqaudit.data.readers.folder import Folder
from vqaudit.data.rows import Row
from vqaudit.data.text import decoded
from vqaudit.errors import InputError

REMEDY = "Restore the original file, or correct the row."
MOST_UNZIPPED_BYTES = 256 << 20


def read_table(folder: Folder, layout: Layout) -> Iterator[Row]:
    """The rows of a split, from all its files."""
    rows = (
        Row(f"{path}, {place}", cells | _path_cells(path.as_posix(), layout))
        for file in folder.find(layout.files)
        for path, records in _tables(file, layout)
        for place, cells in records
    )
    wanted = layout.where.items()
    chosen = (row for row in rows if all(filled(row, name) == value for name, value in wanted))
    return islice(chosen, layout.first)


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
    return Row(row.place, {column: cell(row, column)}).text(column) if column else ""


def texts_at(row: Row, column: str) -> tuple[str, ...]:
    """A cell that holds one text or a list of them."""
    return Row(row.place, {column: cell(row, column)}).texts(column)


def filled(row: Row, column: str) -> str:
    """A cell that must hold text."""
    if text := text_at(row, column):
        return text
    raise InputError(f"{row.place}: has no `{column}`. {REMEDY}")


def number_at(row: Row, column: str) -> float:
    """A cell that must hold a number."""
    if re.fullmatch(r"-?\d+(\.\d+)?", text := filled(row, column)):
        return float(text)
    raise InputError(f"{row.place}: `{column}` is not a number. {REMEDY}")


def tags_of(row: Row, layout: Layout) -> dict[str, str]:
    """The tags that a row has a value for."""
    values = {tag: "+".join(texts_at(row, column)) for tag, column in layout.tags.items()}
    return {tag: value for tag, value in values.items() if value}


def _path_cells(name: str, layout: Layout) -> dict[str, str]:
    found = re.search(layout.path_pattern, name)
    return found.groupdict() if found else {}


def _tables(path: Path, layout: Layout) -> Iterator[tuple[Path, list[Record]]]:
    if path.suffix == ".zip":
        for member, content in _members(path, layout.path_pattern):
            yield member, list(json_records(member, decoded(member, content)))
    elif re.search(layout.path_pattern, path.as_posix()):
        yield path, list(_barred(path, layout) if layout.columns else _records(path, layout))


def _members(path: Path, pattern: str) -> list[tuple[Path, bytes]]:
    """Read some files of a zip archive into memory."""
    try:
        with ZipFile(path) as archive:
            members = [info for info in archive.infolist() if re.search(pattern, info.filename)]
            # Other methods cannot be stopped at the size that the archive declares.
            if any(info.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for info in members):
                raise BadZipFile("it is not deflated")
            if sum(info.file_size for info in members) > MOST_UNZIPPED_BYTES:
                raise BadZipFile(f"it would expand past {MOST_UNZIPPED_BYTES >> 20} MB")
            contents = []
            for info in sorted(members, key=lambda info: info.filename):
                with archive.open(info) as member:
                    contents.append((path / info.filename, member.read(info.file_size + 1)))
            return contents
    except (BadZipFile, EOFError, RuntimeError, zlib.error) as error:
        raise InputError(f"{path}: cannot be unzipped ({error}). Download it again.") from None


def _barred(path: Path, layout: Layout) -> Iterator[Record]:
    for number, line in enumerate(decoded(path, path.read_bytes()).split("\n"), start=1):
        if not line.strip():
            continue
        cells = line.split("|")
        if len(cells) != len(layout.columns):
            raise InputError(f"{path}, line {number}: not {'|'.join(layout.columns)}. {REMEDY}")
        yield f"line {number}", dict(zip(layout.columns, cells, strict=True))


def _records(path: Path, layout: Layout) -> Iterator[Record]:
    names = {*layout.question, *layout.answer, *layout.options, *layout.media}
    records = read_records(path, lambda cells: len(names.intersection(cells)))
    if not layout.grouped:
        yield from records
        return
    for group, rows in records[0][1].items():
        if isinstance(rows, list) and layout.part in ("", group):
            for number, cells in enumerate(rows, start=1):
                yield f"`{group}` record {number}", cells if isinstance(cells, dict) else {}
