"""What a paired comparison could have shown, and how much data it would take to show more."""

import math
from bisect import bisect_left

from scipy import special

from vqaudit.stats.clusters import ALPHA, Clustered

POWER = 0.8
# A two-sided sign test cannot reach ALPHA with fewer clusters that differ.
LEAST_DIFFERING = math.ceil(math.log2(2 / ALPHA))
# With this many rare differences expected, that many are seen with the chance POWER.
LEAST_EXPECTED = float(special.gammaincinv(LEAST_DIFFERING, POWER))
MOST_CLUSTERS = 2**62


def detectable_difference(differences: Clustered) -> float:
    """The true difference that one uncorrected test would find four times in five; at most 1."""
    return _detectable_with(differences.count, differences)


def clusters_needed(differences: Clustered, margin: float) -> int | None:
    """How many clusters like these make `margin` detectable; None if too few are here to tell."""
    if differences.count < LEAST_DIFFERING:
        return None
    return bisect_left(
        range(MOST_CLUSTERS), True, key=lambda count: _detectable_with(count, differences) <= margin
    )


def _detectable_with(count: int, pilot: Clustered) -> float:
    if count < LEAST_DIFFERING:
        return 1.0
    scale = count / pilot.count
    freedom = max(pilot.effective_count * scale - 1, 1.0)
    reach = float(special.stdtrit(freedom, [1 - ALPHA / 2, POWER]).sum())
    least = LEAST_EXPECTED / (pilot.items * scale)
    return min(max(reach * pilot.standard_error / math.sqrt(scale), least), 1.0)
