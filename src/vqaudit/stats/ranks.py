"""Ranks, and the ranks that a family of paired tests leaves open.

Resampled ranks are not used: among tied runs, their percentiles often leave out a true rank.
"""

from collections.abc import Iterable, Sequence

from vqaudit.stats.clusters import TOLERANCE


def ranks(values: Sequence[float]) -> list[int]:
    """1 for the highest value. Equal values share the better rank."""
    return [1 + sum(other > value + TOLERANCE for other in values) for value in values]


def rank_intervals(count: int, wins: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """The best and the worst rank of each of `count` runs.

    `wins` holds the winner and the loser of each significant pair. If those are all right, as a
    corrected family is 95 times in 100, every run's true rank is in its interval.
    """
    best, worst = [1] * count, [count] * count
    for winner, loser in wins:
        best[loser] += 1
        worst[winner] -= 1
    return list(zip(best, worst, strict=True))
