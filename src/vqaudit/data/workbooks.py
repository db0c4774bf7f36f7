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
FAULTS = (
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
            book = load_workbook(file, read_only=True, data_only=True)
            visible = (sheet for sheet in book.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: _rows(path, sheet) for sheet in visible}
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
    return rows


def _shown(cell: Any) -> str:
    """A cell as it was typed, so far as the workbook remembers."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool):
        if cell.number_format.endswith("%"):
            return f"{100 * value:.13g}%"
        if set(cell.number_format) == {"0"} and value == int(value):
            return str(int(value)).zfill(len(cell.number_format))
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    return str(value).replace("_x000D_", "")
