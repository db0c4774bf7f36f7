"""A single-frame DICOM file as a viewer shows it (DICOM PS3.3, C.11)."""

from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom.multival import MultiValue
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut, apply_voi
from scipy.special import expit

from vqaudit.errors import InputError


def is_dicom(path: Path) -> bool:
    """Go by the magic number, since scanners often write no extension."""
    with path.open("rb") as file:
        return file.read(132)[128:] == b"DICM" or path.suffix.lower() == ".dcm"


def read_dicom(path: Path) -> NDArray[np.uint8]:
    """Decode to 8 bits: rows by columns if grey, with a last axis of RGB if in colour."""
    dataset = pydicom.dcmread(path)
    frames = int(dataset.get("NumberOfFrames") or 1)
    if frames > 1:
        raise InputError(f"{path}: has {frames} frames. Export the one frame to ask about.")
    stored = dataset.pixel_array  # pydicom converts YBR to RGB here.
    photometric = dataset.PhotometricInterpretation
    if photometric == "PALETTE COLOR":
        colours = apply_color_lut(stored, dataset)[..., :3]
        return to_bytes(colours / (2 ** int(dataset.RedPaletteColorLookupTableDescriptor[2]) - 1))
    if not photometric.startswith("MONOCHROME"):
        return to_bytes(stored / (2 ** int(dataset.BitsStored) - 1))
    values = apply_modality_lut(stored, _holder(dataset, "PixelValueTransformationSequence"))
    grey = to_bytes(_brightness(values, _holder(dataset, "FrameVOILUTSequence")))
    return np.invert(grey) if photometric == "MONOCHROME1" else grey


def to_bytes(brightness: NDArray[Any]) -> NDArray[np.uint8]:
    """Scale 0 to 1 onto 0 to 255."""
    return np.asarray(np.rint(np.clip(brightness, 0, 1) * 255), dtype=np.uint8)


def stretch(values: NDArray[Any]) -> NDArray[np.float64]:
    """Scale the least value to 0 and the greatest to 1."""
    shifted = values.astype(np.float64) - float(values.min())
    return shifted / (float(shifted.max()) or 1.0)


def _holder(dataset: pydicom.Dataset, sequence: str) -> pydicom.Dataset:
    """Enhanced objects keep their rescale and window in functional groups."""
    for groups in ("PerFrameFunctionalGroupsSequence", "SharedFunctionalGroupsSequence"):
        if dataset.get(groups) and dataset[groups][0].get(sequence):
            nested: pydicom.Dataset = dataset[groups][0][sequence][0]
            return nested
    return dataset


def _brightness(values: NDArray[Any], header: pydicom.Dataset) -> NDArray[Any]:
    """Apply the header's lookup table, else its first window, else the full range."""
    if header.get("VOILUTSequence"):
        bits = int(header.VOILUTSequence[0].LUTDescriptor[2])
        return np.asarray(apply_voi(np.rint(values).astype(np.int64), header) / (2**bits - 1))
    centre, width = _first(header.get("WindowCenter")), _first(header.get("WindowWidth"))
    if centre is None or width is None or width <= 0:
        return stretch(values)
    offset = values.astype(np.float64) - centre
    function = header.get("VOILUTFunction") or "LINEAR"
    if function == "SIGMOID":
        return np.asarray(expit(4 * offset / width))
    if function == "LINEAR_EXACT" or width < 1:
        return offset / width + 0.5
    return (offset + 0.5) / (width - 1) + 0.5 if width > 1 else (offset > -0.5).astype(float)


def _first(value: Any) -> float | None:
    if isinstance(value, MultiValue):
        value = value[0] if value else None
    return None if value in (None, "") else float(value)
