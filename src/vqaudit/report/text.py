"""Numbers and names as Markdown."""

import re
from collections.abc import Sequence

MARKUP = re.compile(r"""([\\`*_{}\[\]<>#|$@~^&"])""")


def escape(text: str) -> str:
    """Keep text from being read as Markdown, HTML, maths or a citation."""
    return MARKUP.sub(r"\\\1", " ".join(text.split()))


def points(fraction: float, sign: str = "") -> str:
    """A fraction in percentage points, with a true minus sign."""
    return f"{100 * fraction:{sign}z.1f}".replace("-", "−")


def interval(low: float, high: float) -> str:
    """An interval in points, which does not break across lines."""
    return f"{points(low)}\u00a0to\u00a0{points(high)}"


def p_value(p: float) -> str:
    """Three decimals, or four where three would hide the size or the side of 0.05."""
    if p < 0.0001:
        return "<0.0001"
    return f"{p:.4f}" if p < 0.001 or f"{p:.3f}" == "0.050" else f"{p:.3f}"


def listed(names: Sequence[str]) -> str:
    """Join names as prose does."""
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)
