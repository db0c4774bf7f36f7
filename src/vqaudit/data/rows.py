"""A user's table as rows with known column names. Cells stay text."""

import ast
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from vqaudit.data.formats import Record, parse_json, read_records
from vqaudit.errors import InputError

# A reply as generated. It is read in place of any answer that another tool extracted from it.
RAW_REPLY = ("raw_output", "raw_response", "raw_prediction")
# Where a table has several of a column's names, the first wins and the others become tags, unless
# a wrong guess would score one thing as another.
SYNONYMS = {
    "id": ("id", "question_id", "qid"),
    "question": ("question", "query"),
    "answer": ("answers", "answer", "ground_truth", "reference", "references", "gt_answer"),
    "prediction": (
        *RAW_REPLY,
        *("prediction", "response", "pred", "answer_pred", "model_answer", "text", "output"),
    ),
    "image": ("image", "images", "img_name", "image_name", "image_path", "img"),
    "options": ("options", "choices"),
    "cluster": ("cluster",),
}
KNOWN_NAMES = {name for names in SYNONYMS.values() for name in names}
# Columns that usually hold a row number, and only sometimes an id.
INDEX_NAMES = ("index", "idx", "doc_id")


@dataclass(frozen=True)
class Row:
    """One record, and where it stands in its file."""

    place: str
    cells: Mapping[str, object]

    def text(self, column: str) -> str:
        """A cell as text; empty if absent."""
        value = self.cells.get(column)
        if isinstance(value, list | dict):
            raise InputError(f"{self.place}: `{column}` holds several values. Give one.")
        return as_text(value)

    def texts(self, column: str) -> tuple[str, ...]:
        """A cell that holds one value, or a list of them as JSON or Python writes it."""
        value = self.cells.get(column)
        if isinstance(value, str) and re.match(r"""\s*\[\s*["'\d-].*\]\s*$""", value, re.DOTALL):
            try:
                value = _parse_list(value)
            except (MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
                raise InputError(
                    f'{self.place}: `{column}` is not a JSON list. Write it as ["a", "b"].'
                ) from None
        values = value if isinstance(value, list) else [value]
        if any(isinstance(entry, list | dict) for entry in values):
            raise InputError(f"{self.place}: `{column}` is nested. Give text, or a list of texts.")
        return tuple(filter(None, map(as_text, values)))


def as_text(value: object) -> str:
    """Write a JSON value as it stood in its file."""
    if value is None:
        return ""
    text = value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    if text.isascii():
        return text
    # Macs write an accent apart from its letter. JSON can hold half a character, and no file can.
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def read_rows(path: Path) -> list[Row]:
    """Read a table, with synonyms renamed to the columns of `SYNONYMS`."""
    return rows_of(path, records_in(path))


def records_in(path: Path) -> list[Record]:
    """Read a table under its own column names."""
    return read_records(path, _known_names)


def rows_of(path: Path, records: Sequence[Record]) -> list[Row]:
    """Rename synonyms to the columns of `SYNONYMS`."""
    names = _column_names(path, {key for _, record in records for key in record})
    return [
        Row(f"{path}, {place}", {names[key]: value for key, value in record.items()})
        for place, record in records
    ]


def require_column(path: Path, rows: Sequence[Row], column: str) -> None:
    """Refuse a table in which no row has a column."""
    if not has_column(rows, column):
        found = ", ".join(dict.fromkeys(name for row in rows for name in row.cells))
        raise InputError(f"{path}: has no `{column}` column, only {found}. Add or rename one.")


def has_column(rows: Sequence[Row], column: str) -> bool:
    """Whether any row has a column."""
    return any(column in row.cells for row in rows)


def index_column(rows: Sequence[Row]) -> str | None:
    """The column that numbers the rows, if any."""
    return next((name for name in INDEX_NAMES if has_column(rows, name)), None)


def plain_name(header: str) -> str:
    """A header in lower case, with underscores between its words."""
    return re.sub(r"[\s-]+", "_", header.strip().lower())


def _known_names(cells: Iterable[str]) -> int:
    return len(set(map(plain_name, cells)) & KNOWN_NAMES)


def _parse_list(text: str) -> object:
    try:
        return parse_json(text)
    except ValueError:
        entries = ast.literal_eval(text.strip())
    if not isinstance(entries, list):
        raise ValueError(text)
    return parse_json(json.dumps(entries))


def _column_names(path: Path, headers: set[str]) -> dict[str, str]:
    names = {header: plain_name(header) for header in headers}
    present = set(names.values())
    if len(present) < len(names):
        raise InputError(f"{path}: two columns differ only in case or spacing. Rename one.")
    renamed: dict[str, str] = {}
    for column, synonyms in SYNONYMS.items():
        if found := [name for name in synonyms if name in present]:
            _refuse_ambiguity(path, column, found)
            renamed |= {column: f"other_{column}", found[0]: column}
    return {header: renamed.get(name, name) for header, name in names.items()}


def _refuse_ambiguity(path: Path, column: str, found: list[str]) -> None:
    plain = found[0] in (*RAW_REPLY, "prediction") or found == ["answers", "answer"]
    if column in ("answer", "prediction") and len(found) > 1 and not plain:
        raise InputError(
            f"{path}: `{found[0]}` and `{found[1]}` could each be the {column}. Call the "
            "reference `answer` and the model's reply `prediction`, and rename any other."
        )
