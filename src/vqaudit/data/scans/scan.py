"""What every reader returns, and the sizes past which none decodes."""

from collections.abc import Callable
from dataclasses import dataclass

from PIL import Image

from vqaudit.data.scans.windows import Window

MOST_PIXELS = 150_000_000
MOST_VOXELS = 1_000_000_000
MOST_FRAMES = 500_000
MOST_FILES = 50_000


class ScanError(Exception):
    """A fault and its remedy, with no value from a header. `opening` adds the file's name."""


class MissingExtraError(ScanError):
    """A format whose decoder is not installed."""

    def __init__(self, what: str) -> None:
        super().__init__(f'{what} needs the extra `scans`. Run `pip install "vqaudit[scans]"`.')


@dataclass(frozen=True)
class Scan:
    """A picture, a volume or a film.

    Attributes:
        depth: How many slices or frames it has.
        picture: From a frame's number, and a window in place of its own, to 8-bit RGB.
        hounsfield: Whether its values are Hounsfield units. No other scan is given a window.
    """

    depth: int
    picture: Callable[[int, Window | None], Image.Image]
    hounsfield: bool = False


def check_size(rows: int, columns: int, frames: int = 1, *, whole: bool = False) -> None:
    """Refuse by the header's sizes. `whole` says that every frame must be decoded."""
    if min(rows, columns, frames) < 1:
        raise ScanError("holds no pixels. Replace it.")
    if rows * columns > MOST_PIXELS:
        raise ScanError(
            f"makes a picture of {columns:,} by {rows:,} pixels, and the limit is "
            f"{MOST_PIXELS:,} in all. Shrink or crop it."
        )
    if frames > MOST_FRAMES:
        raise ScanError(f"has more than {MOST_FRAMES:,} frames. Cut out the part to ask about.")
    if whole and rows * columns * frames > MOST_VOXELS:
        raise ScanError(f"has more than {MOST_VOXELS:,} voxels. Shrink or crop it.")


def refuse_part(part: str) -> None:
    """Most formats hold one thing."""
    if part:
        raise ScanError("has no parts to choose from. Remove the # and what follows it.")
