"""Tests on the per-item differences between two runs."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import stats
from statsmodels.stats.multitest import multipletests

from vqaudit.stats.clusters import ALPHA, TOLERANCE, Clustered, blocks

POWER = 0.8
# A two-sided sign test cannot reach ALPHA with fewer clusters that differ.
LEAST_DIFFERING = math.ceil(math.log2(2 / ALPHA))


def permutation_p(differences: Clustered, draws: int, rng: np.random.Generator) -> float:
    """The two-sided p-value from swapping the runs within whole clusters.

    It is exact where the swaps number no more than `draws`. Otherwise the observed arrangement
    counts as one more draw, so p is never 0.
    """
    totals = differences.totals[np.abs(differences.totals) > TOLERANCE]
    observed = abs(totals.sum()) - TOLERANCE
    if len(totals) <= math.log2(draws):
        swaps = (np.arange(2 ** len(totals))[:, None] >> np.arange(len(totals))) & 1
        return float(np.mean(np.abs((1 - 2 * swaps) @ totals) >= observed))
    as_large = 0
    for size in blocks(draws, len(totals)):
        swaps = rng.integers(2, size=(size, len(totals)))
        as_large += int(np.sum(np.abs((1 - 2 * swaps) @ totals) >= observed))
    return (as_large + 1) / (draws + 1)


def equivalence_p(differences: Clustered, margin: float, independent: float) -> float:
    """The p-value of two one-sided t-tests that the difference lies within the margin.

    It is never below the chance that `independent` items all miss a share of `margin` on which
    the runs differ: a few agreeing items have a small standard error, but show nothing.
    """
    if abs(differences.mean) >= margin or differences.count < 2:
        return 1.0
    floor = float((1 - margin) ** independent)
    if not differences.standard_error:
        return floor
    t = (margin - abs(differences.mean)) / differences.standard_error
    return max(floor, float(stats.t.sf(t, differences.count - 1)))


def detectable_difference(differences: Clustered) -> float:
    """The true difference that one uncorrected test would find four times in five; at most 1."""
    if differences.count < LEAST_DIFFERING:
        return 1.0
    reach = stats.t.ppf([1 - ALPHA / 2, POWER], differences.count - 1).sum()
    least = LEAST_DIFFERING / differences.sizes.sum()
    return float(np.clip(reach * differences.standard_error, least, 1.0))


def holm(p_values: Sequence[float]) -> list[float]:
    """Correct a family of p-values by Holm's method."""
    if not p_values:
        return []
    return [float(p) for p in multipletests(p_values, method="holm")[1]]
