"""95% cluster bootstrap intervals."""

import numpy as np

from vqaudit.stats.clusters import ALPHA, TOLERANCE, Clustered, blocks

# With fewer clusters a percentile interval is too narrow, and is marked as rough.
ENOUGH_CLUSTERS = 30


def bootstrap_interval(
    sample: Clustered,
    draws: int,
    rng: np.random.Generator,
    *,
    limits: tuple[float, float] = (0.0, 1.0),
    independent: float | None = None,
) -> tuple[float, float]:
    """The percentile interval of the mean, resampling whole clusters.

    If the draws do not vary, as when every answer is wrong, that interval has no width. Then the
    exact binomial bound is used on the share of units that could differ without any being seen.

    Args:
        sample: The values.
        draws: The number of resamples.
        rng: Their source.
        limits: The least and the greatest possible value.
        independent: The number of independent units for that bound; by default, the clusters.
    """
    means = []
    for size in blocks(draws, sample.count):
        chosen = rng.integers(sample.count, size=(size, sample.count))
        means.append(sample.totals[chosen].sum(axis=1) / sample.sizes[chosen].sum(axis=1))
    low, high = np.quantile(np.concatenate(means), [ALPHA / 2, 1 - ALPHA / 2])
    if high - low > TOLERANCE:
        return float(low), float(high)
    unseen = 1 - (ALPHA / 2) ** (1 / (independent or sample.count))
    low, high = (sample.mean + unseen * (limit - sample.mean) for limit in limits)
    return low, high
