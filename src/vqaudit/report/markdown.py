"""Printing a table as Markdown, for a cell with `output: asis`."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from vqaudit.report.text import notes_on


def print_table(
    label: str,
    caption: str,
    headers: Sequence[str],
    rows: Iterable[Sequence[str]],
    left: int = 1,
    *,
    grouped: int = 0,
) -> None:
    """Print a table whose caption explains every mark in it.

    Args:
        label: For `@tbl-LABEL`. A table with no rows is printed too, so that this resolves.
        caption: Markdown.
        headers: Markdown.
        rows: Markdown.
        left: How many columns are aligned left.
        grouped: How many columns show a repeated value only once.
    """
    body = [list(row) for row in rows] or [["None in this study", *[""] * (len(headers) - 1)]]
    for above, row in reversed(list(pairwise(body))):
        shared = max(n for n in range(grouped + 1) if row[:n] == above[:n])
        row[:shared] = [""] * shared
    # Pandoc shares the page among the columns as the dashes are shared. Headers may wrap.
    widths = [
        max(*(len(row[n].replace("*", "")) for row in body), *map(len, header.split()), 0) + 3
        for n, header in enumerate(headers)
    ]
    rule = [f":{'-' * w}" if n < left else f"{'-' * w}:" for n, w in enumerate(widths)]
    lines = [f"| {' | '.join(row)} |" for row in [headers, rule, *body]]
    caption = " ".join([caption, *notes_on("".join(lines))])
    print("\n".join(["", *lines, "", f": {caption} {{#tbl-{label}}}", ""]))
