"""Answer files: JSON lines that are both the result and the cache."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from vqaudit.errors import InputError, explain
from vqaudit.files import write_atomically
from vqaudit.records import Answer

LINE_START = b'{"format":'


def read_answers(path: Path) -> list[Answer]:
    """Read a file that this engine wrote, less a last line that a kill cut short."""
    if not path.exists():
        return []
    lines = path.read_bytes().split(b"\n")
    answers = []
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            answers.append(Answer.model_validate_json(line))
        except ValidationError as error:
            cut_short = error.errors()[0]["type"] == "json_invalid" and number == len(lines)
            if cut_short and LINE_START.startswith(line[: len(LINE_START)]):
                break
            raise InputError(
                f"{path}, line {number}: not an answer that this version of vqaudit wrote "
                f"({explain(error)}). Remove the line, or choose another file."
            ) from None
    return answers


def write_answers(path: Path, answers: Iterable[Answer]) -> None:
    """Replace the file."""
    write_atomically(path, "".join(map(_line, answers)))


def append_answers(path: Path, answers: Iterable[Answer]) -> None:
    """Add rows and see them onto the disk."""
    with path.open("a", encoding="utf-8", newline="") as file:
        file.write("".join(map(_line, answers)))
        file.flush()
        os.fsync(file.fileno())


def _line(answer: Answer) -> str:
    row = {"format": answer.format, "id": answer.id, **answer.model_dump(exclude_none=True)}
    # ASCII, so that no reader takes a Unicode separator in a reply for the end of a line.
    return json.dumps(row, separators=(",", ":"), allow_nan=False) + "\n"
