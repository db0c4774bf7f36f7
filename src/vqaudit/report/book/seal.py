"""The hashes of a rendered book and of what it was made from, for what has no text to compare."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from vqaudit.files import file_sha256, write_json
from vqaudit.layout import RESULTS
from vqaudit.params.file import PARAMS_FILE
from vqaudit.report.book.manuscript import chapter_files
from vqaudit.report.claims import CLAIMS_FILE
from vqaudit.report.tracing import PUBLISHED

BOOK = Path("_book")
SEAL = BOOK / "hashes.json"
FORMAT = 1


def study_files() -> list[Path]:
    """What the tables and figures read."""
    return [PARAMS_FILE, CLAIMS_FILE, Path(PUBLISHED), *sorted(RESULTS.rglob("*"))]


def hashes(paths: Iterable[Path]) -> dict[str, str]:
    """The SHA-256 of each path that is a file."""
    return {path.as_posix(): file_sha256(path) for path in paths if path.is_file()}


def write_seal() -> None:
    """Record the book as it stands after a render."""
    write_json(SEAL, {"format": FORMAT} | _state())


def seal_differences() -> Iterator[str]:
    """Name each input and each file of the book that has changed since the render."""
    try:
        sealed = json.loads(SEAL.read_bytes())
        groups = [(sealed[group], now) for group, now in _state().items()]
    except (OSError, ValueError, KeyError, TypeError):
        yield "is missing or unreadable. Run `quarto render`."
        return
    for then, now in groups:
        for name in sorted(then.keys() | now.keys()):
            if then.get(name) != now.get(name):
                yield f"{name} has changed since the book was rendered. Run `quarto render`."


def _state() -> dict[str, dict[str, str]]:
    return {
        "inputs": hashes([*study_files(), *chapter_files()]),
        "book": hashes(path for path in sorted(BOOK.rglob("*")) if path != SEAL),
    }
