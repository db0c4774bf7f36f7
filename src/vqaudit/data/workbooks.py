"""The cells of a workbook, as they were typed."""

import warnings
import zlib
from datetime import datetime, time
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from vqaudit.data.text import require_size
from vqaudit.errors import InputError

MOST_CELLS = 50_000_000
# No spreadsheet has more.
MOST_ROWS = 2**20
UNCALCULATED = "#UNCALCULATED!"
# What stands in a cell whose text is lost, and the remedy. Excel takes "- liver" for a formula.
LOST = dict.fromkeys(
    ["#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#N/A", "#NUM!", "#NULL!", "#SPILL!"],
    "Restore it, in a column that is formatted as text",
) | {UNCALCULATED: "It is a formula with no result: save the file from a spreadsheet, or as CSV"}
FAULTS = (
    ArithmeticError,
    AttributeError,
    BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    OSError,
    SyntaxError,
    TypeError,
    ValueError,
)


def sheets_of(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet. The archive is read in place, and nothing is extracted."""
    from openpyxl import load_workbook  # Slow to import.

    try:
        with ZipFile(path) as archive:
            # No member is read past the size that it declares.
            require_size(path, sum(part.file_size for part in archive.infolist()), "unpacks to")
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and drawings, which are not read.
            book = load_workbook(file, read_only=True)
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            sheets = {sheet.title: _rows(path, sheet) for sheet in visible}
            # Formulas and their results cannot be read at once, and most workbooks have none.
            formulas = [t for t, rows in sheets.items() if any(UNCALCULATED in r for r in rows)]
            if formulas:
                book = load_workbook(file, read_only=True, data_only=True)
            for title in formulas:
                _fill_in(sheets[title], book[title])
            return sheets
    except (*FAULTS, RuntimeError) as error:  # The last is a password, or an unknown compression.
        raise InputError(f"{path}: not a workbook ({error}). Save it again, or as CSV.") from None


def _rows(path: Path, sheet: Any) -> list[list[str]]:
    # One stray cell far away would otherwise pad every row out to it.
    sheet.reset_dimensions()
    rows, cells = [], 0
    for row in sheet.iter_rows():
        rows.append([_shown(cell) for cell in row])
        cells += len(row) + 1
        if cells > MOST_CELLS:
            raise InputError(
                f"{path}: {sheet.title} has over {MOST_CELLS:,} cells. Clear the unused ones, or "
                "save it as CSV."
            )
        if len(rows) > MOST_ROWS:
            raise ValueError(f"it has over {MOST_ROWS:,} rows")
    return rows


def _fill_in(rows: list[list[str]], results: Any) -> None:
    """Put in each formula's result, if the program that wrote it worked one out."""
    results.reset_dimensions()
    for row, cells in zip(rows, results.iter_rows(), strict=True):
        for column, cell in enumerate(cells):
            if row[column] == UNCALCULATED and (cell.value is not None or cell.data_type == "str"):
                row[column] = _shown(cell)


def _shown(cell: Any) -> str:
    """A cell as it was typed, so far as the workbook remembers."""
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "f":
        return UNCALCULATED
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        if cell.number_format.endswith("%"):
            return f"{100 * value:.13g}%"
        if set(cell.number_format) == {"0"} and value == int(value):
            return str(int(value)).zfill(len(cell.number_format))
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    return str(value).replace("_x000D_", "")
