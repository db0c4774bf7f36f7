"""Where a study keeps its results, from the study's folder."""

from itertools import product
from pathlib import Path
from typing import NamedTuple

from vqaudit.params import Params

RESULTS = Path("results")
STATISTICS = RESULTS / "statistics.json"


class RunName(NamedTuple):
    """One model on one data set under one condition, by their names in `params.yaml`."""

    model: str
    data: str
    condition: str

    def __str__(self) -> str:
        return "/".join(self)

    @property
    def answers(self) -> Path:
        """The model's replies."""
        return RESULTS / "answers" / f"{self}.jsonl"

    @property
    def verdicts(self) -> Path:
        """The judge's ratings."""
        return RESULTS / "verdicts" / f"{self}.jsonl"

    @property
    def bertscores(self) -> Path:
        """The encoder's scores."""
        return RESULTS / "bertscore" / f"{self}.csv"

    @property
    def scores(self) -> Path:
        """One row of scores an item."""
        return RESULTS / "scores" / f"{self}.csv"


def data_check(data: str) -> Path:
    """The counts of a data set."""
    return RESULTS / "data" / f"{data}.json"


def run_names(params: Params) -> list[RunName]:
    """Every run of the study."""
    return [RunName(*names) for names in product(params.models, params.data, params.conditions)]
