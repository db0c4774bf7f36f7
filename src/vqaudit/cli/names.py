"""What the names on a command line mean. A name in this folder's `params.yaml` comes first."""

from typing import TYPE_CHECKING

from vqaudit.conditions.condition import CONDITIONS
from vqaudit.data.catalogue import DataSet
from vqaudit.data.table import load_data
from vqaudit.engine.lookup import Lookup, training_split
from vqaudit.engine.model import Model, open_model, require_torch
from vqaudit.errors import InputError
from vqaudit.params import (
    BASELINES,
    BY_WORDING,
    ConditionSettings,
    JudgeSettings,
    ModelSettings,
    Params,
)

if TYPE_CHECKING:
    from vqaudit.scoring.judge import Judge


def data_named(name: str, params: Params | None) -> DataSet:
    """A data set of the study, a catalogue name or a table."""
    return load_data(params.data[name].source if params and name in params.data else name)


def condition_named(name: str, params: Params | None) -> ConditionSettings:
    """A condition of the study, or a built-in one."""
    conditions = CONDITIONS | (params.all_conditions if params else {})
    if name not in conditions:
        raise InputError(f"{name}: not a condition. Choose from {', '.join(conditions)}.")
    return conditions[name]


def answerer_named(name: str, data: DataSet, train: str | None, params: Params | None) -> Model:
    """A baseline with the answers that it looks up, or a model."""
    if name not in BASELINES:
        return open_model(model_named(name, params))
    training = data_named(train, params) if train else training_split(data)
    if training.hash == data.hash:
        raise InputError(f"{training.source}: is the test data itself. Give a training split.")
    return Lookup(training, by_wording=name == BY_WORDING)


def model_named(name: str, params: Params | None) -> ModelSettings:
    """A model of the study, or a hub id or folder with settings that suit this hardware."""
    if params and name in params.models:
        return params.models[name]
    if "://" in name:
        raise InputError("Endpoints are not supported. Give a hub id, a folder or a study's name.")
    require_torch()
    from vqaudit.engine.local.loading import settings_for_hardware

    return settings_for_hardware(name)


def judge_named(
    name: str, threshold: float | None, reading: str | None, params: Params | None
) -> "Judge":
    """The study's judge, by its source or as `study`, or any other model."""
    from vqaudit.analysis.judge import study_judge

    if threshold is not None and not 1 < threshold <= 5:
        raise InputError(f"--threshold {threshold:g}: give a rating above 1 and up to 5.")
    if reading not in (None, "logits", "generated"):
        raise InputError(f"--reading {reading}: choose logits or generated.")
    if params and name in ("study", params.judge.model.source):
        settings = params.judge
    else:
        settings = JudgeSettings(model=model_named(name, params))
    if reading not in (None, settings.reading):
        # A threshold fitted to one reading says nothing of the other.
        settings = JudgeSettings(model=settings.model).model_copy(update={"reading": reading})
    return study_judge(settings.model_copy(update={"threshold": threshold or settings.threshold}))
