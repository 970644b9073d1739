import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.metrics import balanced_accuracy_score
from statsmodels.stats.multitest import multipletests

from udfs.experiment.scores import summarise, word_scores
from udfs.experiment.statistics import pooled_tests, run_tests


def made_up_items():
    rng, frames = np.random.default_rng(0), []
    for sim in (1, 2, 3):
        word = np.repeat(np.arange(40), rng.integers(20, 200, 40))
        dominant = rng.random(len(word)) < np.linspace(0.5, 1, 40)[word]
        for model, skill in (("a", 0.8), ("b", 0.6), ("c", 0.58)):
            correct = rng.random(len(word)) < skill + 0.1 * dominant
            frames.append(
                pd.DataFrame(
                    {
                        "sim": sim,
                        "model": model,
                        "pair": word + 100 * sim,
                        "dominant": dominant,
                        "correct": correct,
                    }
                )
            )
    return pd.concat(frames).astype({"sim": "Int64"})


def counted_scores(items):
    counted = items.assign(
        n=1, gold=items.dominant, dominant_correct=items.dominant & items.correct, fallback=0
    )
    return word_scores(
        counted.groupby(["sim", "model", "pair", "gold"]).sum().reset_index(), ["sim", "model", "pair"]
    )


def scores_of(items):
    """Training dominance is near the test half's, but not the same."""
    scores = counted_scores(items)
    return scores.assign(train_dominance=0.5 + scores.pair % 100 / 90)


def all_tests(scores):
    tests = pd.concat(run_tests(own).assign(sim=sim) for sim, own in scores.groupby("sim"))
    return pd.concat([tests, pooled_tests(scores, tests)])


ITEMS = made_up_items()
SCORES = scores_of(ITEMS)
TESTS = all_tests(SCORES)
A, B = (SCORES.query(f"sim == 1 and model == '{model}'").reset_index() for model in "ab")


def row(test, model, against=None, sim=1):
    rows = TESTS[
        (TESTS.test == test) & (TESTS.model == model) & (TESTS.against.fillna("") == (against or ""))
    ]
    return rows[rows.sim.fillna(0) == (sim or 0)].squeeze()


def test_a_pairs_scores_follow_their_definitions():
    own = ITEMS.query("sim == 1 and model == 'a' and pair == 107")
    accuracy, baseline = own.correct.mean(), own.dominant.mean()
    assert A.rer[7] == pytest.approx((accuracy - baseline) / (1 - baseline))
    assert A.balanced_accuracy[7] == pytest.approx(
        balanced_accuracy_score(own.dominant, own.dominant == own.correct)
    )
    assert A.baseline[39] == 1
    assert np.isnan(A.rer[39])


def test_the_interval_is_a_bootstrap_over_pairs():
    draws = np.random.default_rng(5).integers(40, size=(20_000, 40))
    accuracies = A.correct.to_numpy()[draws].sum(axis=1) / A.n.to_numpy()[draws].sum(axis=1)
    first = summarise(A, "pair").iloc[0]
    assert [first.accuracy_low, first.accuracy_high] == pytest.approx(
        np.quantile(accuracies, [0.025, 0.975]), abs=0.001
    )
    assert first.pair_accuracy == pytest.approx(A.accuracy.mean())
    assert summarise(SCORES, "pair").accuracy.tolist() == pytest.approx(
        ITEMS.groupby("model").correct.mean().tolist()
    )


@pytest.mark.parametrize("pairs", [2, 4, 12])
def test_a_few_pairs_get_the_t_interval(pairs):
    few = A[:pairs].assign(balanced_accuracy=0.5 + A.balanced_accuracy[:pairs] / 20)
    found = summarise(few, "pair").iloc[0]
    low, high = stats.ttest_1samp(few.balanced_accuracy, 0).confidence_interval()
    assert found.pair_balanced_accuracy_low == pytest.approx(low, abs=0.03 * (high - low))
    assert found.pair_balanced_accuracy_high == pytest.approx(high, abs=0.03 * (high - low))


def test_simulations_of_the_same_pairs_do_not_narrow_the_pooled_interval():
    summary = summarise(pd.concat([A, A.assign(sim=A.sim + 1)]), "pair")
    assert summary.accuracy_low.tolist() == pytest.approx(summarise(A, "pair").accuracy_low.tolist())


def test_a_model_that_is_blind_to_the_context_is_at_chance_over_pairs():
    items = ITEMS.query("sim == 1 and model == 'a'")
    blind = summarise(scores_of(items.assign(correct=items.dominant == (items.pair > 120))), "pair").iloc[0]
    assert blind.item_balanced_accuracy > 0.6
    assert (
        blind.balanced_accuracy_low,
        blind.balanced_accuracy,
        blind.balanced_accuracy_high,
    ) == (0.5,) * 3


def test_simulations_of_the_same_pairs_are_tested_over_those_pairs():
    tests = all_tests(scores_of(ITEMS.assign(pair=ITEMS.pair % 100)))
    found = tests[tests.sim.isna()].query("test == 'accuracy' and model == 'b' and against == 'c'").squeeze()
    means = SCORES.groupby(["model", SCORES.pair % 100]).accuracy.mean()
    assert (found.df, found.p) == pytest.approx((39, stats.ttest_rel(means["b"], means["c"]).pvalue))


@pytest.mark.parametrize(
    ("against", "other"), [("baseline", A.baseline), ("b", B.accuracy)], ids=["baseline", "model"]
)
def test_accuracies_are_compared_by_a_paired_t_test(against, other):
    found, expected = row("accuracy", "a", against), stats.ttest_rel(A.accuracy, other)
    assert (found.statistic, found.df, found.p) == pytest.approx(
        (expected.statistic, 39, expected.pvalue), abs=0
    )
    assert found.estimate == pytest.approx(A.accuracy.mean() - other.mean())


@pytest.mark.parametrize(
    ("test", "against", "y"),
    [
        ("rer_slope", None, A.rer),
        ("rer_slope", "b", A.rer - B.rer),
        ("balanced_accuracy_slope", None, A.balanced_accuracy),
        ("subordinate_recall_slope", "b", A.subordinate_recall - B.subordinate_recall),
    ],
    ids=["rer", "difference", "balanced", "rare recall"],
)
def test_slopes_equal_ordinary_least_squares(test, against, y):
    x = (A.baseline if test == "rer_slope" else A.train_dominance).rename("x")
    found, fit = row(test, "a", against), sm.OLS(y, sm.add_constant(x), missing="drop").fit()
    expected = fit.params.x, fit.tvalues.x, fit.df_resid, fit.pvalues.x
    assert (found.estimate, found.statistic, found.df, found.p) == pytest.approx(expected)


def test_the_correlation_and_the_zero_crossing():
    known = A.dropna(subset="rer")
    expected = stats.pearsonr(known.baseline, known.rer)
    assert (row("rer_correlation", "a").estimate, row("rer_correlation", "a").p) == pytest.approx(
        tuple(expected)
    )
    assert row("rer_zero_crossing", "a").estimate == pytest.approx(
        np.roots(np.polyfit(known.baseline, known.rer, 1))[0]
    )


def test_pooled_tests_count_each_simulation_once():
    means = SCORES.groupby(["model", "sim"]).accuracy.mean()
    found, expected = row("accuracy", "b", "c", sim=None), stats.ttest_rel(means["b"], means["c"])
    assert (found.statistic, found.df, found.p) == pytest.approx((expected.statistic, 2, expected.pvalue))


def test_holms_correction_runs_within_a_kind_of_test():
    tested = TESTS[(TESTS.sim.fillna(1) == 1) & TESTS.test.isin(["accuracy", "rer_correlation"])]
    for _, family in tested.groupby(["sim", "test", tested.against.isin(["b", "c"])], dropna=False):
        np.testing.assert_allclose(family.p_holm, multipletests(family.p, method="holm")[1])


@pytest.mark.filterwarnings("error")
def test_one_pair_gives_estimates_but_no_intervals_or_p_values():
    scores = scores_of(ITEMS.query("sim == 1 and pair == 139"))
    assert summarise(scores, "pair").accuracy_low.isna().all()
    assert all_tests(scores).p.isna().all()


def test_rare_recall_has_an_interval_over_pairs_and_a_paired_test():
    found, draws = summarise(A, "pair").iloc[0], np.random.default_rng(5).integers(40, size=(20_000, 40))
    right, rare = (A.correct - A.dominant_correct).to_numpy(), (A.n - A.dominant).to_numpy()
    ends = np.quantile(right[draws].sum(axis=1) / rare[draws].sum(axis=1), [0.025, 0.975])
    assert [found.subordinate_recall_low, found.subordinate_recall_high] == pytest.approx(ends, abs=0.002)
    expected = stats.ttest_rel(A.subordinate_recall, B.subordinate_recall, nan_policy="omit")
    assert row("subordinate_recall", "a", "b").p == pytest.approx(expected.pvalue, abs=0)
