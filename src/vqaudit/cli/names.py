"""What the names on a command line mean. A name in this folder's `params.yaml` comes first."""

from vqaudit.conditions.prompts import PROMPTS, Prompt, prompt_for
from vqaudit.data.catalogue import DataSet
from vqaudit.data.table import load_data
from vqaudit.engine.model import require_torch
from vqaudit.errors import InputError
from vqaudit.params import JudgeSettings, ModelSettings, Params


def data_named(name: str, params: Params | None) -> DataSet:
    """A data set of the study, a catalogue name or a table."""
    return load_data(params.data[name].source if params and name in params.data else name)


def prompt_named(name: str, params: Params | None) -> Prompt:
    """A condition of the study, or a built-in prompt."""
    conditions = params.conditions if params else {}
    prompts = PROMPTS | {key: prompt_for(settings) for key, settings in conditions.items()}
    if name not in prompts:
        raise InputError(f"{name}: not a condition. Choose from {', '.join(prompts)}.")
    return prompts[name]


def model_named(name: str, params: Params | None) -> ModelSettings:
    """A model of the study, or a hub id or folder with settings that suit this hardware."""
    if params and name in params.models:
        return params.models[name]
    if "://" in name:
        raise InputError("Endpoints are not supported. Give a hub id, a folder or a study's name.")
    require_torch()
    from vqaudit.engine.local.loading import settings_for_hardware

    return settings_for_hardware(name)


def judge_named(name: str, threshold: float | None, params: Params | None) -> JudgeSettings:
    """The study's judge, by its source or as `study`, or any other model."""
    if threshold is not None and not 1 < threshold <= 5:
        raise InputError(f"--threshold {threshold:g}: give a rating above 1 and up to 5.")
    if params and name in ("study", params.judge.model.source):
        settings = params.judge
    else:
        settings = JudgeSettings(model=model_named(name, params))
    return settings.model_copy(update={"threshold": threshold or settings.threshold})
