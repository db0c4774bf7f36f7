"""The pixels that a model is given, before its own resizing."""

import hashlib
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from vqaudit.data.dicom import is_dicom, read_dicom, stretch, to_bytes
from vqaudit.data.download import fetch
from vqaudit.errors import InputError
from vqaudit.records import File

MOST_FAULTS_LISTED = 20

_pixel_hashes: dict[str, str] = {}


def picture_of(file: File) -> Image.Image:
    """What a model is shown of a file."""
    return load_image(file.path)


def load_image(path: Path) -> Image.Image:
    """Read a picture or a DICOM file as 8-bit RGB."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Correct the path.")
    try:
        if not is_dicom(path):
            return _read_picture(path)
        with warnings.catch_warnings():
            # pydicom warns of header values that break the standard, and quotes them.
            warnings.filterwarnings("ignore", module="pydicom")
            return Image.fromarray(read_dicom(path)).convert("RGB")
    except InputError:
        raise
    except Exception as error:  # The decoders raise errors of many types for a damaged file.
        cause = " ".join(str(error).split())
        raise InputError(f"{path}: unreadable ({cause}). Replace or convert it.") from None


def pixel_hash(image: Image.Image) -> str:
    """The SHA-256 of a decoded image."""
    found = hashlib.sha256(repr(image.size).encode())
    found.update(image.tobytes())
    return found.hexdigest()


def checked_pixel_hash(file: File, image: Image.Image | None = None) -> str:
    """The pixel hash of a file that `fetch` has passed, from its decoded image if that is at hand.

    A pinned file is decoded once in a process, since its bytes fix its pixels.
    """
    if file.sha256 in _pixel_hashes:
        return _pixel_hashes[file.sha256]
    found = pixel_hash(image or picture_of(file))
    if file.sha256:
        _pixel_hashes[file.sha256] = found
    return found


def pixel_hashes(files: Iterable[File]) -> dict[File, str]:
    """Fetch, decode and hash each distinct image. All faults are reported together."""
    distinct = list(dict.fromkeys(files))
    fetch(distinct)
    hashes, faults = {}, []
    for file in distinct:
        try:
            hashes[file] = checked_pixel_hash(file)
        except InputError as error:
            faults.append(str(error))
    if faults:
        heading = f"{len(faults):,} of {len(distinct):,} images cannot be used:"
        raise InputError("\n  ".join([heading, *faults[:MOST_FAULTS_LISTED]]))
    return hashes


def _read_picture(path: Path) -> Image.Image:
    with Image.open(path) as image:
        # A camera's MPO is one photograph with previews.
        if getattr(image, "n_frames", 1) > 1 and image.format != "MPO":
            raise InputError(f"{path}: has several frames. Export the one frame to ask about.")
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255.
        return Image.fromarray(to_bytes(stretch(np.asarray(image)))).convert("RGB")
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    return image.convert("RGB")
