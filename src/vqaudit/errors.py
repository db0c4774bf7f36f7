"""The errors that a user can mend."""

from collections.abc import Sequence

from pydantic import ValidationError


class InputError(Exception):
    """Bad input. The message names the file, the row and the remedy; commands exit with 2."""


class UnavailableError(InputError):
    """A model, a data set or a library is not on this machine and could not be fetched."""


def some_of(names: Sequence[str], most: int = 5) -> str:
    """List the first few names and count the rest."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def explain(error: ValidationError) -> str:
    """Put pydantic's findings on one line."""
    findings = []
    for finding in error.errors():
        place = ".".join(map(str, finding["loc"]))
        unknown = finding["type"] == "extra_forbidden"
        problem = "unknown key" if unknown else finding["msg"].removeprefix("Value error, ")
        findings.append(f"{place}: {problem}" if place else problem)
    return "; ".join(findings)
