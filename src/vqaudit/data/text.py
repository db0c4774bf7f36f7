"""A file's bytes as text, within limits that no real table comes near."""

import codecs
import re
from pathlib import Path

from vqaudit.errors import InputError
from vqaudit.progress import notice

MOST_BYTES = 2_000_000_000
# Western words have an accent here and there. Other scripts, and UTF-8, come in runs of such bytes.
NOT_WESTERN = re.compile(rb"[\x80-\xff]{4}|[\xc2-\xc3][\x80-\xbf]|\xe2[\x80-\xbf]{2}")
ACCENTED_WORD = re.compile(r"\w{0,20}[^\x00-\x7f]\w{0,20}")


def require_size(path: Path, size: int, what: str = "is") -> None:
    """Refuse, before reading it, what would not fit in memory."""
    if size > MOST_BYTES:
        raise InputError(
            f"{path}: {what} {size / 1e9:.1f} GB, and the limit is {MOST_BYTES / 1e9:g} GB. "
            "Split it, or save it as Parquet."
        )


def decoded(path: Path, raw: bytes) -> str:
    """UTF-8, UTF-16 with its mark, or what a spreadsheet saves in Western Europe and America."""
    wide = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not wide and (null := raw.find(b"\0", 0, 1024)) >= 0:
        line = raw.count(b"\n", 0, null) + 1
        raise InputError(
            f"{path}, line {line}: holds a NUL character. Remove it or, if the file is UTF-16 with "
            "no mark or is not text, save it as UTF-8."
        )
    try:
        return raw.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
    text = raw.decode("cp1252", errors="replace")
    word = ACCENTED_WORD.search(text)
    if wide or not word or "\ufffd" in text or NOT_WESTERN.search(raw):
        raise InputError(f"{path}, line {line}: not UTF-8. Save the file as UTF-8.")
    notice(f"{path}: read as Windows-1252. If “{word[0]}” is wrong, save the file as UTF-8.")
    return text
