"""The pinned results, labelled for a reader."""

import json
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from vqaudit.errors import InputError
from vqaudit.layout import STATISTICS, RunName, data_check, run_names
from vqaudit.params import Params, load_params


@dataclass(frozen=True)
class Results:
    """A study's settings, data set checks, run summaries and tests."""

    params: Params
    data: dict[str, dict[str, Any]]
    runs: list[dict[str, Any]]
    comparisons: list[dict[str, Any]]

    @classmethod
    def load(cls) -> Self:
        """Read the study in the working folder."""
        params = load_params()
        try:
            statistics = json.loads(STATISTICS.read_bytes())
            data = {name: json.loads(data_check(name).read_bytes()) for name in params.data}
        except FileNotFoundError as error:
            raise InputError(f"{error.filename}: not found. Run `dvc repro` first.") from None
        if statistics["params"] != params.hash:
            raise InputError(f"{STATISTICS}: params.yaml has changed since. Run `dvc repro`.")
        order, sets = run_names(params), list(params.data)
        runs = sorted(
            statistics["runs"],
            key=lambda run: order.index(RunName(run["model"], run["data"], run["condition"])),
        )
        tests = sorted(statistics["comparisons"], key=lambda test: sets.index(test["data"]))
        return cls(params, data, runs, tests)

    def model_label(self, model: str, condition: str | None = None) -> str:
        """A model's name, with the condition if the study has several."""
        label = self.params.models[model].label or model
        return f"{label} ({condition})" if condition and len(self.params.conditions) > 1 else label

    def title(self, data: str) -> str:
        """A data set's title, with its name if another has the same."""
        titles = [str(facts["title"]) for facts in self.data.values()]
        title = str(self.data[data]["title"])
        return title if titles.count(title) == 1 else f"{title} ({data})"

    def trained_on(self, model: str, data: str) -> bool:
        """Whether a model declares that its training included a data set."""
        return data in self.params.models[model].trained_on

    @property
    def primary_family(self) -> str:
        """The first family that tests the primary metric."""
        settings = self.params.statistics
        return next(
            n for n, family in settings.families.items() if family.metric == settings.primary
        )

    @property
    def estimates(self) -> pd.DataFrame:
        """One row for each metric of each run."""
        return pd.DataFrame(
            {
                "model": self.model_label(run["model"], run["condition"]),
                "data": run["data"],
                "title": self.title(run["data"]),
                "metric": metric,
                "rough": "few_clusters" in estimate,
                "partial": "bounds" in estimate,
                "trained": self.trained_on(run["model"], run["data"]),
                **{key: estimate[key] for key in ("value", "low", "high", "n")},
            }
            for run in self.runs
            for metric, estimate in run["metrics"].items()
        )

    def tests(self, family: str | None = None) -> list[dict[str, Any]]:
        """The comparisons of one family or of all, with labels."""
        return [
            test
            | {
                "title": self.title(test["data"]),
                "first": self.model_label(test["a"], test["condition"]),
                "second": self.model_label(test["b"], test["condition"]),
            }
            for test in self.comparisons
            if family in (None, test["family"])
        ]
