"""The per-item sheet of `score --items`."""

import re
from pathlib import Path

from vqaudit.scoring.scores import Scores, write_rows

# What a spreadsheet would run. A plain signed number is left alone.
FORMULA = re.compile(r"(?![+-][\d.]+$)[=+\-@\t\r]")


def write_items(scores: Scores, path: Path) -> None:
    """Write the rows for a person, with a quote before any text that starts like a formula."""
    rows = scores.rows.map(
        lambda cell: f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
    )
    write_rows(rows, path)
