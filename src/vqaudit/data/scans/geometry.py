"""Planes, the way up, square pixels and grids."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vqaudit.data.scans.scan import check_size

# By the axis across the slice. DICOM's axes point to the patient's left, back and head.
PLANES = ("sagittal", "coronal", "axial")
# Which way along each axis a viewer goes: to the right or down, and from slice to slice.
ON_SCREEN = (1, 1, -1)
THROUGH_SLICES = (-1, 1, 1)
# A more oblique slice can compute as one plane and look like another.
LEAST_ALIGNMENT = 0.9
SQUARE_ENOUGH = 0.01


def normal_of(orientation: Sequence[float]) -> NDArray[np.float64]:
    """The direction in which slices are counted, however their pixels are stored."""
    normal = np.cross(orientation[:3], orientation[3:]).astype(np.float64)
    axis = int(np.abs(normal).argmax())
    return normal if normal[axis] * THROUGH_SLICES[axis] > 0 else -normal


def plane_of(orientation: Sequence[float]) -> str | None:
    """The plane of an ImageOrientationPatient, unless it is oblique."""
    axis = _axis(normal_of(orientation).tolist())
    return None if axis is None else PLANES[axis]


def upright(image: Image.Image, orientation: Sequence[float]) -> Image.Image:
    """Turn a slice as radiologists view it. An oblique one stays as stored."""
    right, down = orientation[:3], orientation[3:]
    across, along = _axis(right), _axis(down)
    if across is None or along is None:
        return image
    if right[across] * ON_SCREEN[across] < 0:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    if down[along] * ON_SCREEN[along] < 0:
        image = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    return image.transpose(Image.Transpose.TRANSPOSE) if across > along else image


def with_square_pixels(image: Image.Image, height: float, width: float) -> Image.Image:
    """Given a pixel's sides, enlarge the coarser direction, so that no detail is lost."""
    known = all(math.isfinite(side) and side > 0 for side in (height, width))
    if not known or math.isclose(height, width, rel_tol=SQUARE_ENOUGH):
        return image
    finer = min(height, width)
    rows, columns = round(image.height * height / finer), round(image.width * width / finer)
    check_size(rows, columns)
    return image.resize((columns, rows), Image.Resampling.BICUBIC)


def tiled(images: Sequence[Image.Image], across: int | None = None) -> Image.Image:
    """Lay pictures in reading order on a black sheet, by default as many across as down."""
    across = across or math.ceil(math.sqrt(len(images)))
    width, height = (max(sides) for sides in zip(*(image.size for image in images), strict=True))
    rows, columns = height * math.ceil(len(images) / across), width * across
    check_size(rows, columns)
    sheet = Image.new("RGB", (columns, rows))
    for number, image in enumerate(images):
        sheet.paste(image, (number % across * width, number // across * height))
    return sheet


def _axis(direction: Sequence[float]) -> int | None:
    axis = int(np.abs(direction).argmax())
    return axis if abs(direction[axis]) >= LEAST_ALIGNMENT else None
