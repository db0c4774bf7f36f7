"""`pins.yaml`: the hash of each data set's items, on which that data set's stages depend.

It is an output of `data.dvc`, and not part of it, because no stage may depend on a `.dvc` file.
"""

from pathlib import Path

import yaml

from vqaudit.data.catalogue import DataSet, load_catalogued
from vqaudit.errors import InputError
from vqaudit.files import write_atomically
from vqaudit.params import Params

PIN_FILE = Path("pins.yaml")
HEADING = "# The hash of each data set's items and images. Written by `vqaudit pin`.\n"


def load_pinned(params: Params, name: str, *, download: bool = True) -> DataSet:
    """Load a data set of the study, and refuse it unless it is the pinned one."""
    data = load_catalogued(params.data[name].source, download=download)
    pins = yaml.safe_load(PIN_FILE.read_bytes()) if PIN_FILE.is_file() else None
    pinned = (pins or {}).get(name)
    if pinned != data.hash:
        raise InputError(
            f"{PIN_FILE}: {name} is pinned as {pinned}, but its items hash to {data.hash}. "
            "If the change is meant, run `vqaudit pin`."
        )
    return data


def pin(params: Params) -> None:
    """Record the hash of every data set in the study."""
    hashes = {name: load_catalogued(entry.source).hash for name, entry in params.data.items()}
    write_atomically(PIN_FILE, HEADING + yaml.safe_dump(hashes, sort_keys=False))
