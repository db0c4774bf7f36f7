"""A study's runs of every kind, as responses joined to their items."""

from dataclasses import replace

from vqaudit.conditions.condition import CONDITIONS, requests_under
from vqaudit.conditions.staging import recorded
from vqaudit.data.catalogue import DataSet
from vqaudit.engine.lookup import Lookup, training_split
from vqaudit.engine.runner import Labels
from vqaudit.layout import RunName, side_runs, tuning_run
from vqaudit.params import BY_WORDING, IMPORTED, LOOKUP, ModelSettings, Params
from vqaudit.records import Request
from vqaudit.scoring.runs import Response, Run, read_run
from vqaudit.study.pins import pinned_answers
from vqaudit.tuning.manifest import MANIFEST, Manifest, read_record


def items_of(params: Params, name: RunName, data: DataSet) -> DataSet:
    """The part of a data set that a run covers."""
    subset = side_runs(params).get(name)
    if subset is None or subset.images == "all":
        return data
    return data.of_images(subset.images, subset.seed)


def model_of(params: Params, model: str) -> ModelSettings:
    """A model's settings. An adapter under test must be the one that its pinned manifest names."""
    settings = params.answering[model]
    if model in params.models:
        return settings
    manifest = read_record(tuning_run(model) / MANIFEST, Manifest)
    return settings.model_copy(update={"revision": manifest.sha256})


def requests_of(params: Params, name: RunName, data: DataSet) -> list[Request]:
    """What a run's model is asked."""
    return requests_under(params.all_conditions[name.condition], items_of(params, name, data))


def labels_of(params: Params, name: RunName, data: DataSet) -> Labels:
    """What is written on each of a run's answers."""
    staging = recorded(params.all_conditions[name.condition], name.answers)
    return Labels(name.model, items_of(params, name, data).source, name.condition, staging)


def run_of(params: Params, name: RunName, data: DataSet, *, download: bool = True) -> Run:
    """Read a run's answers. A lookup's are copies of references, so they are never stored."""
    if name.condition == IMPORTED:
        theirs = read_run(pinned_answers(params, name, download=download), data)
        return replace(theirs, condition=IMPORTED)
    if name.condition == LOOKUP:
        training = training_split(data, download=download)
        lookup = Lookup(training, by_wording=name.model == BY_WORDING)
        replies = lookup.reply(requests_under(CONDITIONS["direct"], data))
        responses = {i.id: Response(r.text) for i, r in zip(data.items, replies, strict=True)}
        return Run(name.scores, data, f"{LOOKUP}@{training.hash[:8]}", responses)
    return read_run(name.answers, items_of(params, name, data), download=download)
