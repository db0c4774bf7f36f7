"""Values reduced to one total a cluster, which is all that resampling a mean needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

ALPHA = 0.05
# Sums that differ by less than this are equal but for rounding.
TOLERANCE = 1e-9
CELLS_A_BLOCK = 2_000_000


@dataclass(frozen=True)
class Clustered:
    """The total and the size of each cluster."""

    totals: NDArray[np.float64]
    sizes: NDArray[np.float64]

    @classmethod
    def of(cls, values: ArrayLike, clusters: ArrayLike) -> Self:
        """Group values. Clusters are sorted, so that no result depends on the order of rows."""
        numbers = np.asarray(values, dtype=np.float64)
        if not numbers.size or not np.isfinite(numbers).all():
            raise ValueError("statistics need at least one value, and no missing ones")
        _, index = np.unique(np.asarray(clusters), return_inverse=True)
        totals = np.bincount(index, numbers).astype(np.float64)
        return cls(totals, np.bincount(index).astype(np.float64))

    @property
    def count(self) -> int:
        """The number of clusters."""
        return len(self.totals)

    @property
    def mean(self) -> float:
        """The mean over items."""
        return float(self.totals.sum() / self.sizes.sum())

    @property
    def standard_error(self) -> float:
        """The cluster-robust standard error of the mean; 0 if the clusters show no spread."""
        residuals = self.totals - self.mean * self.sizes
        if np.abs(residuals).max() < TOLERANCE:
            return 0.0
        variance = self.count / (self.count - 1) * (residuals**2).sum()
        return float(np.sqrt(variance) / self.sizes.sum())


def effective_size(values: ArrayLike, clusters: ArrayLike) -> float:
    """How many independent items the clustered ones are worth: between the two counts."""
    numbers = np.asarray(values, dtype=np.float64)
    sample = Clustered.of(numbers, clusters)
    if not sample.standard_error:
        return sample.count
    return float(
        np.clip(numbers.var(ddof=1) / sample.standard_error**2, sample.count, numbers.size)
    )


def blocks(draws: int, width: int) -> Iterator[int]:
    """Split draws into blocks of bounded memory."""
    most = max(1, CELLS_A_BLOCK // width)
    return (min(most, draws - start) for start in range(0, draws, most))
