import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multivariate import test_mvmean as hotelling

from benchmarks.false_positives import DESIGNS, false_positive_rate
from udfs.experiment.effects import factor_effects
from udfs.experiment.ratios import compare
from udfs.experiment.scores import word_scores

VALUES = np.random.default_rng(0).normal([0.5, 0.55, 0.6], [0.1, 0.2, 0.05], (25, 3))


def test_two_levels_of_shared_units_give_the_paired_t_test():
    found, expected = compare(VALUES[:, :2], np.ones((25, 2))), stats.ttest_rel(VALUES[:, 1], VALUES[:, 0])
    assert (found.statistic, found.df, found.p) == pytest.approx((expected.statistic**2, 24, expected.pvalue))


def test_three_levels_give_hotellings_test():
    found, expected = compare(VALUES, np.ones((25, 3))), hotelling(VALUES[:, 1:] - VALUES[:, :1])
    assert (found.statistic, found.p) == pytest.approx((expected.statistic, expected.pvalue))


def test_units_that_are_not_shared_give_nearly_welchs_test():
    present = np.repeat(np.eye(2), 25, axis=0)
    found = compare(present * VALUES[:, :2].T.reshape(-1, 1), present)
    assert found.statistic**0.5 == pytest.approx(
        abs(stats.ttest_ind(*VALUES[:, :2].T, equal_var=False).statistic), rel=0.02
    )


@pytest.mark.parametrize("units", [1, 30])
def test_too_few_units_or_levels_that_never_differ_give_no_p(units):
    assert np.isnan(compare(np.ones((units, 2)), np.full((units, 2), 2.0)).p)


@pytest.mark.parametrize("design", DESIGNS)
def test_simulated_nulls_are_rejected_about_one_time_in_twenty(design):
    assert 0.02 < false_positive_rate(DESIGNS[design], studies=1000) < 0.075


def test_a_factor_is_tested_over_units_that_recur_in_simulations_and_other_factors():
    rng = np.random.default_rng(0)
    cells = pd.MultiIndex.from_product(
        [[0.9, 0.5], ["x", "y"], range(20), [0, 1]], names=["dominance", "other", "unit", "gold"]
    )
    tallies = cells.to_frame(index=False).assign(model="m", n=50, fallback=0)
    tallies["correct"] = rng.binomial(
        50, np.where((tallies.gold == 1) & (tallies.dominance == 0.9), 0.4, 0.8)
    )
    tallies = tallies.assign(
        dominant=50 * (tallies.gold == 0), dominant_correct=tallies.correct * (tallies.gold == 0)
    )
    scores = word_scores(tallies, ["model", "dominance", "other", "unit"])
    no_aucs = pd.DataFrame(columns=["model"])
    effects, tests = factor_effects(scores, no_aucs, ["dominance", "other"])

    means = scores.groupby(["dominance", "unit"]).subordinate_recall.mean()
    shown = effects.query("factor == 'dominance' and measure == 'pair_subordinate_recall'")
    assert (shown.level.tolist(), shown.pairs.tolist()) == (["0.9", "0.5"], [20, 20])
    assert shown.estimate.tolist() == pytest.approx([means[0.9].mean(), means[0.5].mean()])
    tested = tests.query("factor == 'dominance' and measure == 'pair_subordinate_recall'").squeeze()
    assert (tested.df, tested.p) == pytest.approx(
        (19, stats.ttest_rel(means[0.5], means[0.9]).pvalue), rel=1e-6, abs=0
    )
    # The same pairs in a second simulation are no further evidence.
    assert factor_effects(pd.concat([scores] * 2), no_aucs, ["dominance", "other"])[
        1
    ].p.tolist() == pytest.approx(tests.p.tolist())
