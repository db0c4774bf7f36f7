"""The study's settings: `params.yaml`, validated."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    field_validator,
    model_validator,
)

from vqaudit.errors import InputError, explain
from vqaudit.files import digest
from vqaudit.versions import PROTOCOLS

PARAMS_FILE = Path("params.yaml")

# Names become folders, shell words and DVC parameter paths, in which a dot means nesting.
Name = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]*$")]
Precision = Literal["float32", "bfloat16", "float16"]
# The metrics that every item of every data set has.
StudyMetric = Literal[
    "accuracy", "exact_match", "token_f1", "normalised_f1", "bleu", "bertscore", "judge_accuracy"
]


class Settings(BaseModel):
    """A section of `params.yaml`: immutable, and closed to unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Checkpoint(Settings):
    """Weights from a hub id or a folder."""

    source: str
    revision: str | None = None


class ModelSettings(Checkpoint):
    """A model that answers or judges."""

    precision: Precision
    tiling: bool = False
    label: str | None = None
    trained_on: tuple[Name, ...] = ()


class DataSettings(Settings):
    """A data set from the catalogue, as `NAME[:SPLIT][,n=N][,seed=S]`."""

    source: str


class ConditionSettings(Settings):
    """A built-in prompt, with whatever the study changes about it."""

    prompt: Literal["direct", "reason"]
    instruction: str | None = None
    max_new_tokens: int | None = Field(default=None, gt=0)


class JudgeSettings(Settings):
    """The judge, and the expected rating at which an answer passes."""

    model: ModelSettings
    threshold: float = Field(default=4.0, gt=1, le=5)


class BertScoreSettings(Checkpoint):
    """The encoder for BERTScore, and the layer whose output is compared."""

    layer: int = Field(gt=0)


class Family(Settings):
    """Tests corrected together: all pairs of models, on one metric, over some data sets or all."""

    metric: StudyMetric
    data: tuple[Name, ...] = ()


class Resampling(Settings):
    """How intervals are drawn and verdicts reached."""

    draws: int = Field(default=10_000, ge=1_000)
    seed: int = Field(default=0, ge=0)
    margin: float = Field(default=0.03, gt=0, lt=1)


class StatisticsSettings(Resampling):
    """The study's headline metric and its families of tests."""

    primary: StudyMetric = "accuracy"
    families: dict[Name, Family] = {"primary": Family(metric="accuracy")}

    @model_validator(mode="after")
    def _primary_is_tested(self) -> Self:
        if all(family.metric != self.primary for family in self.families.values()):
            raise ValueError(f"add a family that tests the primary metric, {self.primary}")
        return self


class RerunSettings(Settings):
    """The pinned runs that `verify --rerun` has a model answer again."""

    models: tuple[Name, ...] = ()
    data: tuple[Name, ...] = ()


class Params(Settings):
    """A whole study: every model answers every data set under every condition."""

    format: Literal[1]
    models: dict[Name, ModelSettings] = Field(min_length=1)
    data: dict[Name, DataSettings] = Field(min_length=1)
    conditions: dict[Name, ConditionSettings] = Field(min_length=1)
    protocol: str
    judge: JudgeSettings
    bertscore: BertScoreSettings
    statistics: StatisticsSettings
    rerun: RerunSettings = RerunSettings()

    @property
    def hash(self) -> str:
        """Tells whether results were made under these settings."""
        return digest(self.model_dump(exclude={"rerun"}, exclude_defaults=True))

    @field_validator("protocol")
    @classmethod
    def _protocol_exists(cls, name: str) -> str:
        if name not in PROTOCOLS:
            raise ValueError(f"choose from {', '.join(PROTOCOLS)}")
        return name

    @model_validator(mode="after")
    def _references_resolve(self) -> Self:
        lists = {"rerun.data": self.rerun.data} | {
            f"statistics.families.{name}.data": family.data
            for name, family in self.statistics.families.items()
        }
        unknown = [f"rerun.models: {name}" for name in self.rerun.models if name not in self.models]
        for place, names in lists.items():
            unknown += [f"{place}: {name}" for name in names if name not in self.data]
        if unknown:
            raise ValueError(f"{', '.join(unknown)} is not in the study")
        labels = [model.label or name for name, model in self.models.items()]
        if len(set(labels)) < len(labels):
            raise ValueError("two models have the same label")
        return self


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML keeps the last of two equal keys, which would drop a model in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1} repeats {key.value!r}")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def load_params(path: Path = PARAMS_FILE) -> Params:
    """Read and validate a study's settings."""
    if not path.is_file():
        raise InputError(f"{path}: not found. Run this command in a study's folder.")
    try:
        return Params.model_validate(yaml.load(path.read_bytes(), _UniqueKeyLoader))
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}. Correct the YAML.") from None
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error)}. docs/study.md lists the keys.") from None


def params_here() -> Params | None:
    """The settings of the study in the working folder, if there is one."""
    # Other DVC projects have a file of the same name.
    text = PARAMS_FILE.read_text("utf-8", "replace") if PARAMS_FILE.is_file() else ""
    is_study = all(re.search(f"^{key}:", text, re.MULTILINE) for key in ("models", "conditions"))
    return load_params() if is_study else None
