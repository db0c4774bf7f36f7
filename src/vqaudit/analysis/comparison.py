"""Paired comparisons of runs, corrected as a family."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from vqaudit.errors import InputError
from vqaudit.params import Resampling
from vqaudit.scoring.scores import Scores
from vqaudit.stats.clusters import ALPHA, Clustered, effective_size
from vqaudit.stats.intervals import ENOUGH_CLUSTERS, bootstrap_interval
from vqaudit.stats.paired import detectable_difference, equivalence_p, holm, permutation_p


def compare_family(
    pairs: Sequence[tuple[Scores, Scores]], metric: str, resampling: Resampling
) -> list[dict[str, Any]]:
    """Test each pair. Verdicts use corrected p-values; intervals are uncorrected."""
    results = [_compare(a, b, metric, resampling) for a, b in pairs]
    different = holm([result["p"] for result in results])
    equivalent = holm([result["p_equivalence"] for result in results])
    for result, p, p_equivalence in zip(results, different, equivalent, strict=True):
        # No verdict is given that the unjudged answers could overturn.
        least, most = result.get("bounds", [result["difference"]] * 2)
        if p < ALPHA:
            verdict = "better" if least > 0 else "worse" if most < 0 else "inconclusive"
        else:
            within = p_equivalence < ALPHA and max(-least, most) < resampling.margin
            verdict = "equivalent" if within else "inconclusive"
        result |= {"p_holm": p, "p_equivalence_holm": p_equivalence, "verdict": verdict}
    return results


def _compare(a: Scores, b: Scores, metric: str, resampling: Resampling) -> dict[str, Any]:
    for scores in (a, b):
        if metric not in scores.metrics:
            raise InputError(
                f"{scores.name}: has no {metric}. Choose from {', '.join(scores.metrics)}."
            )
    first, second = (scores.rows_for(metric).set_index("id") for scores in (a, b))
    differences = first[metric] - second[metric]
    known = differences.dropna()
    if known.empty:
        raise InputError(f"{a.name} and {b.name}: no item has {metric} in both. Check the files.")
    clusters = first.loc[known.index, "cluster"]
    sample = Clustered.of(known, clusters)
    independent = min(
        effective_size(run.loc[known.index, metric], clusters) for run in (first, second)
    )
    # A generator for each purpose, so that no result depends on what else is compared.
    low, high = bootstrap_interval(
        sample,
        resampling.draws,
        np.random.default_rng(resampling.seed),
        limits=(-1.0, 1.0),
        independent=independent,
    )
    result: dict[str, Any] = {
        "a": a.name,
        "b": b.name,
        "metric": metric,
        "n": len(known),
        "clusters": sample.count,
        "left_out": len(differences) - len(known),
        "difference": sample.mean,
        "low": low,
        "high": high,
        "p": permutation_p(sample, resampling.draws, np.random.default_rng(resampling.seed)),
        "p_equivalence": equivalence_p(sample, resampling.margin, independent),
        "margin": resampling.margin,
        "detectable": detectable_difference(sample),
    }
    if sample.count < ENOUGH_CLUSTERS:
        result["few_clusters"] = True
    answered = differences.index[(first["missing"] + second["missing"]) == 0]
    if len(answered) > len(known):
        ours, theirs = first.loc[answered, metric], second.loc[answered, metric]
        result["bounds"] = [float((ours.fillna(x) - theirs.fillna(1 - x)).mean()) for x in (0, 1)]
    return result
