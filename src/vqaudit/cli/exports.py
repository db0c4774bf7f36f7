"""Files for a person to open in a spreadsheet, where no text may run as a formula."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from vqaudit.files import inert, replacing, write_atomically
from vqaudit.scoring.labels import COLUMNS
from vqaudit.scoring.scores import Scores, write_rows

# Characters that XML cannot hold.
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
WIDTHS = {"id": 12, "question": 50, "references": 30, "reply": 70, "label": 12, "key": 18}
LONGEST_CELL = 32_767


def write_items(scores: Scores, path: Path) -> None:
    """Write the rows for a person, with a quote before any text that starts like a formula."""
    write_rows(scores.rows.map(lambda cell: inert(cell) if isinstance(cell, str) else cell), path)


def write_sheet(rows: Sequence[Mapping[str, str]], path: Path) -> None:
    """Write a labelling sheet, as a workbook or as CSV."""
    lines = [list(COLUMNS), *([_fitted(row[column]) for column in COLUMNS] for row in rows)]
    if path.suffix.lower() == ".xlsx":
        _write_workbook(lines, path)
        return
    text = io.StringIO()
    # Quoted, so that a spreadsheet that splits at semicolons finds no formula inside a cell.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(inert, line) for line in lines)
    # Excel takes a file for UTF-8 only if it starts with this mark.
    write_atomically(path, "\ufeff" + text.getvalue())


def _fitted(cell: str) -> str:
    """Text that a cell can hold. A reply's answer is at its start or its end, so both are kept."""
    text, kept = UNPRINTABLE.sub("\ufffd", cell), LONGEST_CELL // 2 - 10
    return text if len(text) < LONGEST_CELL else f"{text[:kept]} [...] {text[-kept:]}"


def _write_workbook(lines: Sequence[Sequence[str]], path: Path) -> None:
    from openpyxl import Workbook  # Slow to import.
    from openpyxl.styles import Alignment, Font
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Labels", "A2"
    for number, line in enumerate(lines, start=1):
        for column, text in enumerate(line, start=1):
            cell = sheet.cell(number, column, text)
            cell.data_type, cell.number_format = "s", "@"
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            cell.font = Font(bold=number == 1)
    letters = dict(zip(COLUMNS, "ABCDEF", strict=True))
    for name, width in WIDTHS.items():
        sheet.column_dimensions[letters[name]].width = width
    choices = DataValidation(type="list", formula1='"correct,incorrect,unsure"', allow_blank=True)
    choices.add(f"{letters['label']}2:{letters['label']}{len(lines)}")
    sheet.add_data_validation(choices)
    with replacing(path) as file:
        book.save(file)
