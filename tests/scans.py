"""Hand-made DICOM, with planted identifiers."""

import numpy as np
import pydicom
import pytest
from pydicom.uid import generate_uid

from vqaudit.data.finding import file_named
from vqaudit.data.pixels import picture_of
from vqaudit.data.scans import privacy
from vqaudit.records import File, View

AXIAL = [1, 0, 0, 0, 1, 0]
ROOT_UID = "1.2.826.0.1.3680043.8.498.77"
PLANTED = {
    "PatientName": "Quillfeather^Ondine",
    "PatientID": "ZX48151623",
    "PatientBirthDate": "19470312",
    "StudyDate": "20190704",
    "StudyInstanceUID": f"{ROOT_UID}.1",
}
SECRETS = ("Quillfeather", "Ondine", "ZX48151623", "19470312", "20190704", ROOT_UID)
# It shows each stored value from 0 to 255 as itself.
AS_STORED = {"WindowCenter": 128, "WindowWidth": 256}


@pytest.fixture(autouse=True)
def fresh_notices(monkeypatch):
    monkeypatch.setattr(privacy, "_said", set())


def dataset(**elements):
    made = pydicom.Dataset()
    made.update(elements)
    return made


def write_dicom(path, pixels, series=1, syntax=None, **header):
    made = dataset(SOPClassUID=pydicom.uid.CTImageStorage, Modality="CT", **PLANTED)
    made.set_pixel_data(np.asarray(pixels, np.int16), "MONOCHROME2", 16)
    made.update({"SeriesNumber": series, "SeriesInstanceUID": f"{ROOT_UID}.2.{series}"})
    made.update({"SOPInstanceUID": generate_uid(f"{ROOT_UID}."), **header})
    if syntax == pydicom.uid.RLELossless:
        made.compress(syntax)
    elif syntax:
        made.file_meta.TransferSyntaxUID = syntax
    path.parent.mkdir(parents=True, exist_ok=True)
    made.save_as(path, enforce_file_format=True)
    return path


def write_slice(path, value, depth, **header):
    placed = {"ImageOrientationPatient": AXIAL, "ImagePositionPatient": [0, 0, depth]}
    return write_dicom(path, np.full((4, 4), value), **AS_STORED | placed | header)


def write_series(folder, values, series=1, **header):
    """Names and InstanceNumbers both run against the positions."""
    for depth, value in enumerate(values):
        against = len(values) - depth
        name = f"{ROOT_UID}.3.{series}.{against}"
        write_slice(folder / name, value, depth, series=series, InstanceNumber=against, **header)
    return folder


def grey(path, part="", frames=(), window=""):
    return np.asarray(picture_of(File("", path, view=View(part, frames, window))))[..., 0]


def corners(path, depth, part=""):
    """The first pixel of each frame."""
    return [int(grey(path, part, (frame,))[0, 0]) for frame in range(depth)]


def named(name, folder):
    return np.asarray(picture_of(file_named(name, folder)))[..., 0]
