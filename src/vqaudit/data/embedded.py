"""A small data set that needs no download: real images inside installed packages.

Questions about DICOM files are derived from their headers, and those about scikit-image's
pictures from its documentation.
"""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pydicom

from vqaudit.data.kinds import kind_of
from vqaudit.files import file_sha256
from vqaudit.records import File, Item, Question

# Files are read by path, because pydicom's own getter downloads what it lacks.
FOLDERS = {
    "pydicom": "pydicom/data/test_files",
    "pydicom-data": "data_store/data",
    "scikit-image": "skimage/data",
}
# Single frames that Pillow decodes and in which there is something to see.
DICOM_FILES = {
    "pydicom": (
        "CT_small.dcm",
        "693_J2KI.dcm",
        "J2K_pixelrep_mismatch.dcm",
        "examples_overlay.dcm",
        "JPEG2000.dcm",
        "examples_rgb_color.dcm",
        "examples_palette.dcm",
    ),
    "pydicom-data": (
        "RG1_J2KI.dcm",
        "RG3_J2KI.dcm",
        "MR2_J2KI.dcm",
        "explicit_VR-UN.dcm",
        "color-px.dcm",
        "gdcm-US-ALOKA-16.dcm",
    ),
}
FUNDUS = ("fundus photography", "fundus photograph", "retinal photography", "fundoscopy")
PICTURES = {
    "retina.jpg": FUNDUS,
    "microaneurysms.png": FUNDUS,
    "ihc.png": ("microscopy", "light microscopy", "histology", "immunohistochemistry"),
}
MODALITIES = {
    "CT": ("CT", "CT scan", "computed tomography"),
    "MR": ("MRI", "MR", "MRI scan", "magnetic resonance imaging"),
    "CR": ("X-ray", "radiograph", "radiography"),
    "US": ("ultrasound", "ultrasonography", "sonography"),
    "NM": ("nuclear medicine", "scintigraphy", "bone scan"),
}
REGIONS = {
    "HEAD": ("head", "brain", "skull"),
    "CHEST": ("chest", "thorax", "lungs"),
    "ABDOMEN": ("abdomen",),
    "PANCREAS": ("abdomen", "pancreas"),
    "EXTREMITY": ("extremity", "limb", "leg", "lower leg"),
    "WHOLE BODY": ("whole body", "skeleton"),
}
VIEWS = {"PA": ("frontal",), "AP": ("frontal",)}
PLANES = (("sagittal",), ("coronal",), ("axial", "transverse"))
QUESTIONS = {
    "modality": "Which imaging modality made this picture?",
    "region": "Which region of the body is pictured?",
    "plane": "Is this slice sagittal, axial or coronal?",
    "view": "Is this projection lateral or frontal?",
    "contrast": "Was a contrast agent given for this scan?",
}
# A more oblique slice can compute as one plane and look like another, so it gets no question.
LEAST_ALIGNMENT = 0.9


def read_embedded(split: str, download: bool) -> list[Item]:
    """Derive the questions. There is one split and nothing to download."""
    items = []
    for package, names in DICOM_FILES.items():
        for name in names:
            file = package_file(package, name)
            header = pydicom.dcmread(file.path, stop_before_pixels=True)
            items += [_item(file, topic, references) for topic, references in _facts(header)]
    for name, references in PICTURES.items():
        items.append(_item(package_file("scikit-image", name), "modality", references))
    return items


def package_file(package: str, name: str) -> File:
    """Find a sample file in an installed package."""
    path = Path(str(distribution(package).locate_file(f"{FOLDERS[package]}/{name}")))
    return File(name, path, file_sha256(path))


def _facts(header: pydicom.Dataset) -> Iterator[tuple[str, tuple[str, ...]]]:
    yield "modality", MODALITIES[header.Modality]
    if region := REGIONS.get(header.get("BodyPartExamined", "")):
        yield "region", region
    if orientation := header.get("ImageOrientationPatient"):
        normal = np.abs(np.cross(*np.array(orientation, dtype=float).reshape(2, 3)))
        if normal.max() >= LEAST_ALIGNMENT:
            yield "plane", PLANES[int(normal.argmax())]
    if view := VIEWS.get(header.get("ViewPosition", "")):
        yield "view", view
    # An empty header does not show that no agent was given, so there is no "no".
    if header.get("ContrastBolusAgent"):
        yield "contrast", ("yes",)


def _item(file: File, topic: str, references: tuple[str, ...]) -> Item:
    return Item(
        id=f"{file.path.stem}-{topic}",
        cluster=file.path.stem,
        question=Question(QUESTIONS[topic], (file,)),
        references=references,
        kind=kind_of(references, closed=topic in ("plane", "view")),
        tags={"topic": topic},
    )
