"""`pins.yaml`: the hash of each data set and imported file, on which their stages depend.

It is an output of `data.dvc`, and not part of it, because no stage may depend on a `.dvc` file.
"""

from functools import partial
from pathlib import Path

import yaml

from vqaudit.conditions.examples import example_source
from vqaudit.data.catalogue import DataSet, load_catalogued
from vqaudit.data.download import published_answers
from vqaudit.data.pixels import pixel_hashes
from vqaudit.data.rated_summaries import rated_summaries
from vqaudit.data.table import load_data
from vqaudit.errors import InputError, UnavailableError
from vqaudit.files import digest, file_sha256, write_atomically
from vqaudit.layout import RunName, imported_runs
from vqaudit.params import AUDIT_PIN, FACTS_PIN, RATINGS_PIN, TUNING_PIN, Params
from vqaudit.params_experiments import Design
from vqaudit.recipes import TuningRun

PIN_FILE = Path("pins.yaml")
TuningData = tuple[DataSet, DataSet | None, list[DataSet]]
HEADING = "# The hash of each data set and each imported file. Written by `vqaudit pin`.\n"


def load_pinned(params: Params, name: str, *, download: bool = True) -> DataSet:
    """Load a data set of the study, and refuse it unless it is the pinned one."""
    data = load_catalogued(params.all_data[name].source, download=download)
    _require(name, data.hash)
    return data


def pinned_answers(params: Params, name: RunName, *, download: bool = True) -> Path:
    """Find the file of an imported run, and refuse it unless it is the pinned one."""
    key = imported_runs(params)[name]
    return pinned_file(key, params.imported.runs[key].file, download=download)


def pinned_file(key: str, file: str, *, download: bool = True) -> Path:
    """Find someone else's file, and refuse it unless it is the one pinned under a key."""
    path = _located(file, download=download)
    _require(key, file_sha256(path))
    return path


def pinned_tuning_data(name: str, run: TuningRun, *, download: bool = True) -> TuningData:
    """Load what a tuning run or a search reads, and refuse it unless it is what was pinned."""
    data = _tuning_data(run, download=download)
    _require(TUNING_PIN + name, _joint_hash(data))
    return data


def pinned_design(params: Params, name: str, *, download: bool = True) -> list[DataSet]:
    """Load a design's data set, then those of its examples, and refuse any but the pinned."""
    design = params.experiments.designs[name]
    sets = _design_data(design, download=download)
    _require(name, _design_hash(design, sets))
    return sets


def pin(params: Params) -> None:
    """Record the hash of every data set and imported file in the study."""
    hashes = {name: load_catalogued(entry.source).hash for name, entry in params.all_data.items()}
    hashes |= {key: file_sha256(_located(run.file)) for key, run in params.imported.runs.items()}
    for name, job in (params.tuning.runs | params.tuning.searches).items():
        hashes[TUNING_PIN + name] = _joint_hash(_tuning_data(job))
    hashes |= {AUDIT_PIN + name: file_sha256(_located(f)) for name, f in params.audits.items()}
    for name, design in params.experiments.designs.items():
        hashes[name] = _design_hash(design, _design_data(design))
    for name in params.experiments.fact_checks:
        hashes[FACTS_PIN + name] = digest(rated_summaries(), 64)
    rated = params.judge.compared_with
    hashes[RATINGS_PIN] = file_sha256(_located(rated)) if rated else "none"
    write_atomically(PIN_FILE, HEADING + yaml.safe_dump(hashes, sort_keys=False))


def _design_data(design: Design, *, download: bool = True) -> list[DataSet]:
    data = load_catalogued(design.source, download=download)
    sources = {example_source(data, c.examples) for c in design.conditions.values() if c.examples}
    for source in sorted(filter(None, sources)):
        data.companions[source] = load_catalogued(source, download=download)
    return [data, *data.companions.values()]


def _design_hash(design: Design, sets: list[DataSet]) -> str:
    umls = [file_sha256(_located(design.umls))] if design.umls else []
    return digest([data.hash for data in sets] + umls, 64)


def _tuning_data(run: TuningRun, *, download: bool = True) -> TuningData:
    load = partial(load_data, download=download)
    validation = load(run.validation) if run.validation else None
    return load(run.train), validation, [load(source) for source in run.held_out]


def _joint_hash(data: TuningData) -> str:
    """A table's hash covers only the names of its images, so their pixels are added."""
    sets = [entry for entry in (data[0], data[1], *data[2]) if entry]
    pixels = pixel_hashes(file for entry in sets if entry.table for file in entry.media)
    return digest([[entry.hash for entry in sets], list(pixels.values())], 64)


def _located(file: str, *, download: bool = True) -> Path:
    path = published_answers(file, download=download)
    if not path.is_file():
        raise UnavailableError(f"{path}: no such file. Correct its name in params.yaml.")
    return path


def _require(name: str, found: str) -> None:
    pins = yaml.safe_load(PIN_FILE.read_bytes()) if PIN_FILE.is_file() else None
    pinned = (pins or {}).get(name)
    if pinned != found:
        raise InputError(
            f"{PIN_FILE}: {name} is pinned as {pinned}, but it hashes to {found}. "
            "If the change is meant, run `vqaudit pin`."
        )
