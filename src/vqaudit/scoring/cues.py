"""Patterns that are tried only on a text that holds one of their cues.

Most patterns match few replies, and looking for a substring is many times as fast.
"""

import re


class Cued:
    """A pattern of which every match holds a cue. `tests/test_fast_paths.py` proves that it does.

    The cues are in lower case, with | between them.
    """

    def __init__(self, pattern: str, cues: str, flags: int = re.IGNORECASE) -> None:
        self.plain = re.compile(pattern, flags)
        self.pattern = pattern
        self.cues = cues.split("|")

    def may_match(self, text: str) -> bool:
        """False only if there is no match."""
        if not text.isascii():  # Outside ASCII, `re` and `lower` fold case differently.
            return True
        lowered = text.lower()
        for cue in self.cues:  # noqa: SIM110 (`any` takes twice as long.)
            if cue in lowered:
                return True
        return False

    def search(self, text: str) -> re.Match[str] | None:
        """The first match."""
        return self.plain.search(text) if self.may_match(text) else None

    def match(self, text: str) -> re.Match[str] | None:
        """A match at the start, which is quick to rule out without the cues."""
        return self.plain.match(text)

    def findall(self, text: str) -> list[str]:
        """Every match, or its groups."""
        return self.plain.findall(text) if self.may_match(text) else []

    def split(self, text: str, maxsplit: int = 0) -> list[str]:
        """The parts between matches."""
        return self.plain.split(text, maxsplit) if self.may_match(text) else [text]

    def sub(self, replacement: str, text: str) -> str:
        """The text with each match replaced."""
        return self.plain.sub(replacement, text) if self.may_match(text) else text
