"""Prediction-powered inference: a judge's mean, corrected by its error on a random sample."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from vqaudit.stats.clusters import ALPHA, TOLERANCE, equal_shares


@dataclass(frozen=True)
class Corrected:
    """A corrected mean with its 95% interval, and how many equal clusters its labels are worth."""

    value: float
    low: float
    high: float
    standard_error: float
    labelled_clusters: float


def corrected_mean(verdicts: ArrayLike, labels: ArrayLike, clusters: ArrayLike) -> Corrected:
    """The mean verdict on all items, plus the mean of label minus verdict on the labelled ones.

    The interval is Student's, with one more error each way among the labels, since a sample that
    shows few errors says little of their rate. It is widened to take in Wilson's, which holds
    near 0 and 1.

    Args:
        verdicts: The judge's mark for every item, from 0 to 1.
        labels: The true mark for a simple random sample of the items, and NaN for the others.
        clusters: Each item's cluster.
    """
    judged, truth = np.asarray(verdicts, dtype=np.float64), np.asarray(labels, dtype=np.float64)
    labelled = ~np.isnan(truth)
    if not labelled.any() or not np.isfinite(judged).all():
        raise ValueError("a correction needs at least one label, and a verdict on every item")
    _, index = np.unique(np.asarray(clusters), return_inverse=True)
    errors = (truth - judged)[labelled]
    value = float(np.clip(judged.mean() + errors.mean(), 0, 1))
    units = equal_shares(np.bincount(index[labelled]).astype(np.float64))
    if len(set(index[labelled])) < 2:
        return Corrected(value, 0.0, 1.0, math.inf, units)

    # Both terms are summed within a cluster first, because they are made of the same items.
    pulls = (judged - judged.mean()) / judged.size
    pulls[labelled] += (errors - errors.mean()) / errors.size
    totals = np.bincount(index, pulls)
    variance = totals.size / (totals.size - 1) * float(totals @ totals)

    critical = float(special.stdtrit(max(units - 1, 1), 1 - ALPHA / 2))
    unseen_errors = 2 * (1 - errors.size / judged.size) / errors.size**2
    reach = critical * math.sqrt(variance + unseen_errors)
    low, high = _near_the_ends(value, variance, critical, units)
    low, high = max(min(low, value - reach), 0.0), min(max(high, value + reach), 1.0)
    return Corrected(value, low, high, math.sqrt(variance), units)


def _near_the_ends(
    value: float, variance: float, critical: float, units: float
) -> tuple[float, float]:
    """Wilson's interval on the trials that give this variance, or else the exact binomial bound."""
    spread = value * (1 - value)
    if variance < TOLERANCE**2 or spread < TOLERANCE:
        unseen = 1 - (ALPHA / 2) ** (1 / units)
        return value * (1 - unseen), value + unseen * (1 - value)
    # Labels alone would be worth this many trials, so a value near an end is not held to fewer.
    pull = critical**2 / max(spread / variance, units)
    reach = math.sqrt(pull * (spread + pull / 4))
    return (value + pull / 2 - reach) / (1 + pull), (value + pull / 2 + reach) / (1 + pull)
