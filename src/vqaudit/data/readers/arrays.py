"""Labelled pictures in a NumPy archive, as MedMNIST keeps them."""

from collections.abc import Iterator
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from vqaudit.data.cached import cached_array
from vqaudit.data.entries import Layout, Task
from vqaudit.data.readers.folder import Folder
from vqaudit.errors import InputError
from vqaudit.records import YES_NO, Item, Question


def read_arrays(folder: Folder, layout: Layout, _: Task) -> Iterator[Item]:
    """Offer the classes as options or, if a picture can have several, ask about each in turn."""
    [path] = folder.find(layout.files)
    images, labels = _arrays(path, layout, folder.access)
    for number, (pixels, marks) in enumerate(zip(images, labels, strict=True)):
        file = cached_array(pixels)
        if len(marks) == 1:
            question = Question(layout.ask, (file,), layout.labels)
            yield Item(str(number), file.name, question, (layout.labels[marks[0]],), "choice")
            continue
        for place, (label, mark) in enumerate(zip(layout.labels, marks, strict=True)):
            question = Question(layout.ask.format(label), (file,), YES_NO)
            answer = "yes" if mark else "no"
            yield Item(
                f"{number}-{place}", file.name, question, (answer,), "choice", {"finding": label}
            )


def _arrays(path: Path, layout: Layout, access: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    try:
        with np.load(path) as archive:
            images, labels = (archive[f"{layout.part}_{name}"] for name in ("images", "labels"))
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not a MedMNIST archive ({error}). {access}") from None
    columns, classes = (len(layout.labels), 2) if "{}" in layout.ask else (1, len(layout.labels))
    if images.ndim < 3 or images.shape[3:] not in ((), (3,)):
        fault = "its images are neither grey nor RGB"
    # One release stores its bytes as floating-point numbers.
    elif not np.array_equal(images, images.astype(np.uint8)):
        fault = "its pixels are not whole numbers from 0 to 255"
    elif labels.shape != (len(images), columns) or not np.isin(labels, range(classes)).all():
        fault = f"its labels are not {columns} an image, from 0 to {classes - 1}"
    else:
        return images.astype(np.uint8), labels.astype(np.uint8)
    raise InputError(f"{path}: {fault}. {access}")
