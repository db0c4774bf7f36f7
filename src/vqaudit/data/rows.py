"""A user's CSV, TSV, JSON or JSONL file as rows with known column names. Cells stay text."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from vqaudit.errors import InputError

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl")
# Where a table has several of a column's names, the first wins and the others become tags, unless
# a wrong guess would score one thing as another.
SYNONYMS = {
    "id": ("id", "question_id", "qid"),
    "question": ("question", "query"),
    "answer": ("answers", "answer", "ground_truth", "reference", "references", "gt_answer"),
    "prediction": ("prediction", "response", "pred", "model_answer", "text", "output"),
    "image": ("image", "images", "img_name", "image_name", "image_path", "img"),
    "options": ("options", "choices"),
    "cluster": ("cluster",),
}
KNOWN_NAMES = {name for names in SYNONYMS.values() for name in names}
MOST_TITLE_LINES = 10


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
        """A cell that holds one value, or a JSON list of them."""
        value = self.cells.get(column)
        if isinstance(value, str) and re.match(r"""\s*\[\s*["'\d-].*\]\s*$""", value, re.DOTALL):
            try:
                value = _parse_json(value)
            except ValueError:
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
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def read_rows(path: Path) -> list[Row]:
    """Read a table, with synonyms renamed to the columns of `SYNONYMS`."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Correct the path.")
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: not a kind of table that is read. Save it as CSV or JSONL.")
    text = _decode(path)
    records = list(_json_records(path, text) if "json" in path.suffix.lower() else _csv(path, text))
    if not records:
        raise InputError(f"{path}: has no rows. Add a row for each question.")
    names = _column_names(path, {key for _, record in records for key in record})
    return [
        Row(f"{path}, {place}", {names[key]: value for key, value in record.items()})
        for place, record in records
    ]


def require_column(path: Path, rows: list[Row], column: str) -> None:
    """Refuse a table in which no row has a column."""
    if not has_column(rows, column):
        found = ", ".join(dict.fromkeys(name for row in rows for name in row.cells))
        raise InputError(f"{path}: has no `{column}` column, only {found}. Add or rename one.")


def has_column(rows: list[Row], column: str) -> bool:
    """Whether any row has a column."""
    return any(column in row.cells for row in rows)


def plain_name(header: str) -> str:
    """A header in lower case, with underscores between its words."""
    return re.sub(r"[\s-]+", "_", header.strip().lower())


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
    plain = "prediction" in found or found == ["answers", "answer"]
    if column in ("answer", "prediction") and len(found) > 1 and not plain:
        raise InputError(
            f"{path}: `{found[0]}` and `{found[1]}` could each be the {column}. Call the "
            "reference `answer` and the model's reply `prediction`, and rename any other."
        )


def _decode(path: Path) -> str:
    raw = path.read_bytes()
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return raw.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: not UTF-8. Save the file as UTF-8.") from None


def _parse_json(text: str) -> object:
    # Numbers keep their digits. NaN is how pandas writes an empty cell.
    return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda _: None)


def _json_records(path: Path, text: str) -> Iterator[tuple[str, dict[str, object]]]:
    whole = text.lstrip().startswith("[")
    for line, chunk in enumerate([text] if whole else text.split("\n"), start=1):
        if not chunk.strip():
            continue
        try:
            parsed = _parse_json(chunk)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}, line {line + error.lineno - 1}: not JSON ({error.msg}). "
                "Give one object a line, or one array of objects."
            ) from None
        records = parsed if whole and isinstance(parsed, list) else [parsed]
        for number, record in enumerate(records, start=1):
            place = f"record {number}" if whole else f"line {line}"
            if not isinstance(record, dict):
                raise InputError(f"{path}, {place}: not a JSON object. Give each row as one.")
            yield place, record


def _csv(path: Path, text: str) -> Iterator[tuple[str, dict[str, object]]]:
    lines = io.StringIO(text, newline="").readlines()
    start, delimiter = _find_header(lines)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(lines[start:], delimiter=delimiter, strict=True, skipinitialspace=True)
    line = start + 1
    try:
        header = [name.strip() for name in next(reader, [])]
        named = list(filter(None, header))
        if len(set(named)) < len(named):
            raise InputError(f"{path}, line {line}: two columns have one name. Rename one.")
        line = start + reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells):
                if any(header[len(cells) :]) or any(map(str.strip, cells[len(header) :])):
                    raise InputError(
                        f"{path}, line {line}: has {len(cells)} cells, and the header "
                        f"{len(header)}. Give each column a cell, with quotes around any text "
                        f"that holds {delimiter!r}."
                    )
                pairs = zip(header, cells, strict=False)
                yield f"line {line}", {name: cell for name, cell in pairs if name}
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. Close the quote, and double any quote inside a cell."
        ) from None


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The line and the delimiter that yield the most known column names."""

    def known_names(candidate: tuple[int, str]) -> int:
        cells = lines[candidate[0]].split(candidate[1])
        return len({plain_name(cell.strip().strip('"')) for cell in cells} & KNOWN_NAMES)

    first_lines = range(min(len(lines), MOST_TITLE_LINES))
    candidates = [(number, delimiter) for number in first_lines for delimiter in ",\t;|"]
    return max(candidates, key=known_names, default=(0, ","))
