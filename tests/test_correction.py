"""Prediction-powered inference, against hand-worked values and simulation."""

import math

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special, stats

from vqaudit.stats.correction import corrected_mean

NO = math.nan


def test_a_hand_worked_case():
    # The judge passes 6 of 8, and errs by -1, 0, 0, 0 on the labels: 3/4 - 1/4 = 1/2.
    # Each cluster's verdicts add 1/16, 1/16, -1/16, -1/16, and its errors -3/16, 1/16, 1/16, 1/16.
    # The sums are -1/8, 1/8, 0, 0, so the variance is 4/3 * 2/64 = 1/24.
    found = corrected_mean([1, 1, 1, 1, 1, 0, 0, 1], [0, NO, 1, NO, 1, NO, 0, NO], list("aabbccdd"))
    assert (found.value, found.standard_error**2) == pytest.approx((1 / 2, 1 / 24))


def test_a_faultless_judge_still_pays_for_errors_that_the_sample_could_miss():
    # 400 independent items, half passed, 50 labelled: the variance is 1/4 / 399, and two unseen
    # errors add 2 * 7/8 / 50^2.
    verdicts = np.arange(400) % 2
    found = corrected_mean(verdicts, np.where(np.arange(400) < 50, verdicts, NO), np.arange(400))
    reach = stats.t.ppf(0.975, 49) * math.sqrt(0.25 / 399 + 1.75 / 2500)
    assert (found.low, found.value, found.high) == pytest.approx((0.5 - reach, 0.5, 0.5 + reach))


@pytest.mark.parametrize("labelled", [20, 100])
def test_with_no_spread_at_all_the_bound_is_the_exact_binomial_one(labelled):
    found = corrected_mean(np.ones(100), np.where(np.arange(100) < labelled, 1, NO), np.arange(100))
    exact = stats.binomtest(labelled, labelled).proportion_ci()
    assert (found.low, found.high) == pytest.approx((exact.low, 1))


def test_with_every_item_labelled_the_judge_drops_out():
    rng = np.random.default_rng(0)
    labels, clusters = rng.integers(2, size=200), rng.integers(30, size=200)
    fit = sm.OLS(labels, np.ones(200)).fit(cov_type="cluster", cov_kwds={"groups": clusters})
    found = corrected_mean(rng.integers(2, size=200), labels, clusters)
    assert (found.value, found.standard_error) == pytest.approx((fit.params[0], fit.bse[0]))


def test_a_correction_past_zero_stops_there_with_some_width():
    found = corrected_mean([1, 1] + [0] * 18, [0, 0, 0, 0] + [NO] * 16, np.arange(20))
    assert found.value == found.low == 0 and found.high > 0.5


def test_labels_in_one_cluster_say_nothing_of_the_others():
    found = corrected_mean([1, 0, 1, 0], [1, 0, NO, NO], list("aabb"))
    assert (found.low, found.high) == (0, 1)


def simulate(clusters, rate, lenient, labelled, replicates):
    """Coverage, mean width and bias, with accuracy and the judge's errors both clustered."""
    rng = np.random.default_rng(0)
    results = []
    for _ in range(replicates):
        index = np.repeat(np.arange(clusters), rng.integers(5, 18, size=clusters))
        # Half of a latent normal's variance belongs to the cluster.
        ease, slip = special.ndtr(
            (rng.normal(size=(2, clusters))[:, index] + rng.normal(size=(2, index.size))) / 2**0.5
        )
        right = ease < rate
        verdicts = np.where(right, slip > lenient / 10, slip < lenient)
        labels = np.where(rng.permutation(index.size) < labelled, right, NO)
        found = corrected_mean(verdicts, labels, index)
        results.append(
            (found.low <= rate <= found.high, found.high - found.low, found.value - rate)
        )
    return np.mean(results, axis=0)


def test_coverage_with_a_biased_judge_and_clustered_errors():
    # Uncorrected, this judge would be 17 points too high.
    coverage, _, bias = simulate(96, 0.4, 0.3, 200, replicates=2000)
    assert 0.935 <= coverage <= 0.965
    assert abs(bias) < 0.005


@pytest.mark.parametrize(
    ("clusters", "rate", "lenient", "labelled"),
    [(96, 0.4, 0.03, 50), (26, 0.05, 0.3, 100), (10, 0.95, 0.3, 50)],
)
def test_with_rare_errors_or_outcomes_the_interval_errs_on_the_wide_side(
    clusters, rate, lenient, labelled
):
    coverage, width, _ = simulate(clusters, rate, lenient, labelled, replicates=500)
    assert coverage >= 0.95 and width < 0.3
