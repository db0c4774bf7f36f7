"""A study's pinned statistics, from its score rows alone."""

from itertools import combinations
from typing import Any

from vqaudit.analysis.comparison import compare_family
from vqaudit.analysis.summary import signature, summarise
from vqaudit.layout import RunName, run_names
from vqaudit.params import Params
from vqaudit.scoring.scores import read_scores


def study_statistics(params: Params) -> dict[str, Any]:
    """Summarise every run, and test every pair of models in every family.

    All goes by sorted names: DVC does not see a change in the order of `params.yaml`.
    """
    settings = params.statistics
    scores = {name: read_scores(name.scores, name.model) for name in sorted(run_names(params))}
    comparisons = []
    for family_name, family in sorted(settings.families.items()):
        pairs = [
            (RunName(a, data, condition), RunName(b, data, condition))
            for data in sorted(set(family.data or params.data))
            for condition in sorted(params.conditions)
            for a, b in combinations(sorted(params.models), 2)
        ]
        results = compare_family(
            [(scores[a], scores[b]) for a, b in pairs], family.metric, settings
        )
        comparisons += [
            {"family": family_name, "data": a.data, "condition": a.condition}
            | result
            | {"signature": signature(scores[a].signature, settings)}
            for (a, _), result in zip(pairs, results, strict=True)
        ]
    runs = [name._asdict() | summarise(rows, settings) for name, rows in scores.items()]
    return {"format": 1, "params": params.hash, "runs": runs, "comparisons": comparisons}
