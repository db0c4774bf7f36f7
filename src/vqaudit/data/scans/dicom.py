"""A DICOM series as a viewer shows it (DICOM PS3.3, C.11)."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from numpy.typing import NDArray
from PIL import Image
from pydicom import uid
from pydicom.pixels.processing import apply_color_lut, apply_modality_lut, apply_voi
from pydicom.pixels.utils import pixel_array
from scipy.special import expit

from vqaudit.data.scans.gdcm_process import decoded_by_gdcm
from vqaudit.data.scans.geometry import upright, with_square_pixels
from vqaudit.data.scans.grey import Span, span_of, stretch, through, to_bytes, to_picture
from vqaudit.data.scans.headers import Frame, holder, numbers, read_header, text
from vqaudit.data.scans.privacy import say_once
from vqaudit.data.scans.scan import MissingExtraError, Scan, ScanError, check_size
from vqaudit.data.scans.series import Series, chosen_series, in_order
from vqaudit.data.scans.windows import Window

BY_PILLOW = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEG2000Lossless, uid.JPEG2000)
BY_GDCM = (uid.JPEGLossless, uid.JPEGLosslessSV1, uid.JPEGLSLossless, uid.JPEGLSNearLossless)
# Each gives a pixel's height and then its width.
SPACINGS = ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing", "PixelAspectRatio")


def open_dicom(every: Sequence[Series], part: str, name: str) -> Scan:
    """Choose a series. Its frames are decoded when they are asked for."""
    frames = in_order(chosen_series(every, part, name), name)
    if any(frame.burned_in for frame in frames):
        say_once(
            f"Warning: {name} is flagged as having text burned into its pixels, which may name "
            "the patient. Models and the explorer's thumbnails show that text. Only the first "
            "such file is named.",
            topic="burned in",
        )
    return Scan(len(frames), _Stack(frames).picture, all(frame.hounsfield for frame in frames))


class _Stack:
    def __init__(self, frames: Sequence[Frame]) -> None:
        self._frames = frames
        self._header = lru_cache(maxsize=1)(read_header)

    def picture(self, number: int, window: Window | None) -> Image.Image:
        frame = self._frames[number]
        header = self._header(frame.path)
        image = self._as_stored(frame, header, window)
        measures = holder(header, "PixelMeasuresSequence", frame.index)
        for sides in (numbers(measures, name, 2) for name in SPACINGS):
            if sides and min(sides) > 0:
                image = with_square_pixels(image, *sides)
                break
        # Mammograms are hung by rules of their own.
        if frame.orientation and text(header, "Modality") != "MG":
            return upright(image, frame.orientation)
        return image

    def _as_stored(
        self, frame: Frame, header: pydicom.Dataset, window: Window | None
    ) -> Image.Image:
        stored, photometric = _decode(frame, header), header.PhotometricInterpretation
        if photometric == "PALETTE COLOR":
            bits = int(header.RedPaletteColorLookupTableDescriptor[2])
            return to_picture(apply_color_lut(stored, header)[..., :3] / (2**bits - 1))
        if not photometric.startswith("MONOCHROME"):  # pydicom has converted YBR to RGB.
            return to_picture(stored / (2 ** int(header.BitsStored) - 1))
        values = _rescaled(stored, header, frame)
        own = holder(header, "FrameVOILUTSequence", frame.index)
        brightness = through(values, window) if window else _by_header(values, own)
        if brightness is None:
            brightness = stretch(values, self._span if self._frames[1:] else span_of([values]))
        grey = to_bytes(brightness)
        shown = np.invert(grey) if photometric == "MONOCHROME1" else grey
        return Image.fromarray(shown).convert("RGB")

    @cached_property
    def _span(self) -> Span:
        """Of the whole series, so that one tissue is one grey in every slice."""
        check_size(*self._frames[0].size, len(self._frames), whole=True)
        headed = ((frame, self._header(frame.path)) for frame in self._frames)
        return span_of(_rescaled(_decode(frame, head), head, frame) for frame, head in headed)


def _decode(frame: Frame, header: pydicom.Dataset) -> NDArray[Any]:
    syntax = header.file_meta.TransferSyntaxUID
    plugin = _plugin(syntax, header)
    if plugin == "gdcm":
        return decoded_by_gdcm(frame.path, frame.index)
    # Given a path, pydicom reads just the frame, but forgives less and cannot inflate.
    several = int(header.get("NumberOfFrames") or 1) > 1
    seek = several and syntax != uid.DeflatedExplicitVRLittleEndian
    source: Path | pydicom.Dataset = frame.path if seek else pydicom.dcmread(frame.path)
    return pixel_array(source, index=frame.index, decoding_plugin=plugin)


def _plugin(syntax: uid.UID, header: pydicom.Dataset) -> str:
    """One decoder for each syntax, so that pixels do not depend on what else is installed."""
    if syntax in uid.UncompressedTransferSyntaxes:
        return ""
    if syntax == uid.RLELossless:
        return "pydicom"
    if syntax not in BY_PILLOW + BY_GDCM:
        known = syntax.name if syntax in uid.AllTransferSyntaxes else "an unknown syntax"
        raise ScanError(f"is stored as {known}, which is not read. Export it uncompressed.")
    in_colour = int(header.SamplesPerPixel) > 1
    most_bits = 16 if syntax in uid.JPEG2000TransferSyntaxes and not in_colour else 8
    if syntax in BY_PILLOW and int(header.BitsStored) <= most_bits:
        return "pillow"
    if syntax == uid.JPEGExtended12Bit:
        raise ScanError("is stored as 12-bit JPEG, which is not read. Export it uncompressed.")
    if not find_spec("gdcm"):
        raise MissingExtraError(syntax.name)
    return "gdcm"


def _rescaled(stored: NDArray[Any], header: pydicom.Dataset, frame: Frame) -> NDArray[Any]:
    rescale = holder(header, "PixelValueTransformationSequence", frame.index)
    return apply_modality_lut(stored, rescale)


def _by_header(values: NDArray[Any], header: pydicom.Dataset) -> NDArray[Any] | None:
    """Apply the header's lookup table, else its first window, if it has either."""
    if header.get("VOILUTSequence"):
        bits = int(header.VOILUTSequence[0].LUTDescriptor[2])
        return np.asarray(apply_voi(np.rint(values).astype(np.int64), header) / (2**bits - 1))
    found = numbers(header, "WindowCenter", 1) + numbers(header, "WindowWidth", 1)
    if len(found) < 2 or found[1] <= 0:
        return None
    window = Window(*found)
    offset = values.astype(np.float64) - window.centre
    function = header.get("VOILUTFunction") or "LINEAR"
    if function == "SIGMOID":
        return np.asarray(expit(4 * offset / window.width))
    if function == "LINEAR_EXACT" or window.width < 1:
        return offset / window.width + 0.5
    return through(values, window)
