"""Statistics, against SciPy, statsmodels, hand-worked cases and simulation."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.power import TTestPower
from statsmodels.stats.weightstats import DescrStatsW

from vqaudit.analysis.comparison import compare_family
from vqaudit.params import Resampling
from vqaudit.scoring.overlap import token_f1
from vqaudit.scoring.scores import Scores
from vqaudit.stats.clusters import Clustered, effective_size
from vqaudit.stats.intervals import bootstrap_interval
from vqaudit.stats.paired import detectable_difference, equivalence_p, holm, permutation_p


def rng(seed=0):
    return np.random.default_rng(seed)


def clustered_outcomes(generator, clusters=96):
    """Right or wrong, at a true rate of a half, in clusters of unequal size and difficulty."""
    labels = np.repeat(np.arange(clusters), generator.integers(5, 20, clusters))
    return (generator.random(len(labels)) < generator.beta(2, 2, clusters)[labels]) * 1.0, labels


def test_the_interval_agrees_with_scipy():
    sample = Clustered.of(*clustered_outcomes(rng()))
    expected = stats.bootstrap(
        (sample.totals, sample.sizes),
        lambda totals, sizes, axis: totals.sum(axis) / sizes.sum(axis),
        paired=True,
        method="percentile",
        rng=rng(1),
    ).confidence_interval
    assert bootstrap_interval(sample, 10_000, rng(2)) == pytest.approx(expected, abs=0.003)


def test_coverage_holds_with_clusters_and_fails_without():
    generator, covered = rng(), []
    for _ in range(400):
        values, labels = clustered_outcomes(generator)
        low, high = bootstrap_interval(Clustered.of(values, labels), 1000, generator)
        naive = abs(values.mean() - 0.5) < 1.96 * stats.sem(values)
        covered.append([low <= 0.5 <= high, naive])
    ours, naive = np.mean(covered, axis=0)
    assert 0.92 <= ours <= 0.975
    assert naive < 0.85


@pytest.mark.parametrize("right", [0, 20])
def test_an_interval_never_has_zero_width(right):
    sample = Clustered.of([right / 20] * 60, np.repeat(range(20), 3))
    exact = stats.binomtest(right, 20).proportion_ci(method="exact")
    assert bootstrap_interval(sample, 1000, rng()) == pytest.approx(exact)


def test_the_standard_error_agrees_with_statsmodels():
    values, labels = clustered_outcomes(rng())
    fit = sm.OLS(values, np.ones(len(values))).fit(cov_type="cluster", cov_kwds={"groups": labels})
    assert Clustered.of(values, labels).standard_error == pytest.approx(fit.bse[0])


def test_copies_of_an_item_add_no_evidence():
    values = rng().random(40)
    assert effective_size(np.repeat(values, 5), np.repeat(range(40), 5)) == 40
    assert effective_size(values, range(40)) == pytest.approx(40)


def test_exact_permutation_by_hand():
    # Of the 8 ways to sign the totals 2, 1 and 1, two reach a size of 4.
    assert permutation_p(Clustered.of([1, 1, 1, 1, 0], list("aabcd")), 10_000, rng()) == 0.25


@pytest.mark.parametrize(("clusters", "tolerance"), [(12, 1e-12), (16, 0.015)])
def test_permutation_agrees_with_scipy(clusters, tolerance):
    sample = Clustered.of(rng().normal(0.2, 1, 3 * clusters), np.repeat(range(clusters), 3))
    expected = stats.permutation_test(
        (sample.totals,), np.sum, permutation_type="samples", n_resamples=np.inf
    ).pvalue
    assert permutation_p(sample, 10_000, rng()) == pytest.approx(expected, abs=tolerance)


def test_p_is_never_zero_and_is_one_for_equal_runs():
    assert permutation_p(Clustered.of([1] * 50, range(50)), 10_000, rng()) == 1 / 10_001
    assert permutation_p(Clustered.of([0] * 50, range(50)), 10_000, rng()) == 1


def test_false_positives_stay_near_five_percent():
    generator, found = rng(), []
    for _ in range(600):
        values, labels = clustered_outcomes(generator, 40)
        found.append(permutation_p(Clustered.of(2 * values - 1, labels), 1000, generator) < 0.05)
    assert 0.025 <= np.mean(found) <= 0.07


def test_holm_by_hand():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_equivalence_and_power_agree_with_statsmodels():
    values = rng().normal(0.01, 0.25, 500)
    sample = Clustered.of(values, range(500))
    expected = DescrStatsW(values).ttost_mean(-0.03, 0.03)[0]
    assert equivalence_p(sample, 0.03, 500) == pytest.approx(expected)
    effect = TTestPower().solve_power(nobs=500, alpha=0.05, power=0.8)
    assert detectable_difference(sample) == pytest.approx(effect * values.std(ddof=1), rel=0.01)


def run_with(values):
    ids = [str(n) for n in range(len(values))]
    return Scores(
        "run",
        pd.DataFrame({"id": ids, "cluster": ids, "kind": "open", "missing": 0, "accuracy": values}),
    )


def verdicts(*pairs):
    results = compare_family(
        [tuple(map(run_with, pair)) for pair in pairs], "accuracy", Resampling()
    )
    assert all(result["low"] < result["high"] for result in results)
    return [result["verdict"] for result in results]


def test_verdicts():
    half = [0.0, 1.0] * 200
    assert verdicts(([1.0] * 400, half), (half, [1.0] * 400)) == ["better", "worse"]
    assert verdicts((half, half)) == ["equivalent"]
    assert verdicts((half, half[::-1])) == ["inconclusive"]
    assert verdicts((half[:20], half[:20])) == ["inconclusive"]
    assert verdicts(([1.0], [0.0])) == ["inconclusive"]


def test_no_verdict_that_unjudged_answers_could_overturn():
    ahead, behind, unknown = [1.0] * 10, [0.0] * 10, [np.nan] * 10
    assert verdicts((ahead + unknown[:5], behind + ahead[:5])) == ["better"]
    assert verdicts((ahead + unknown, behind + ahead)) == ["inconclusive"]


def test_verdicts_use_corrected_p_values():
    narrow = ([1.0] * 6, [0.0] * 6)  # p = 2 / 64
    assert verdicts(narrow) == ["better"]
    assert verdicts(narrow, narrow) == ["inconclusive"] * 2


def test_the_reference_studys_interval_clustered_by_image(real_data):
    """Its token F1 of 52.32 has the interval 49.2 to 55.5, computed independently."""
    (path,) = (real_data / "predictions/reference-study").glob("*slake_v3_corrected.jsonl")
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    f1 = [
        token_f1(*(re.findall(r"\w+", row[key].lower()) for key in ("prediction", "ground_truth")))
        for row in rows
    ]
    sample = Clustered.of(f1, [row["img_name"] for row in rows])
    assert sample.mean == pytest.approx(0.5232, abs=5e-5)
    assert bootstrap_interval(sample, 10_000, rng()) == pytest.approx((0.492, 0.555), abs=0.003)
