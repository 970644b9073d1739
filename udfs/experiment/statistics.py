"""The paper's statistical tests over pairs, and sounder ones beside them."""

import warnings
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from udfs.arrays import Floats

# What each slope is taken over. RER keeps the test half's share, as in the paper's Figure 4.
SLOPES = {"rer": "baseline", "balanced_accuracy": "train_dominance", "subordinate_recall": "train_dominance"}


class Test(NamedTuple):
    """One row of tests.parquet. docs/tables.md describes it."""

    test: str
    model: str
    against: str | None
    estimate: float
    statistic: float = np.nan
    df: float = np.nan
    p: float = np.nan


def run_tests(scores: pd.DataFrame) -> pd.DataFrame:
    """Tests over ambiguous words. `scores` has the same words, in the same order, for each model."""
    with warnings.catch_warnings(action="ignore"):  # constant data give NaN, which is the answer
        return corrected(_over_words(scores))


def pooled_tests(scores: pd.DataFrame, tests: pd.DataFrame) -> pd.DataFrame:
    """Tests over several simulations, from their `scores` and their own `tests`.

    Simulations of the same pairs differ only in training, so they are pooled as one, of each pair's means.
    """
    simulations = scores.groupby("sim").pair.nunique()
    if len(simulations) > 1 and (simulations == scores.pair.nunique()).all():
        return run_tests(scores.groupby(["model", "pair"], sort=False).mean(numeric_only=True).reset_index())
    with warnings.catch_warnings(action="ignore"):
        return corrected(_over_simulations(tests))


def corrected(rows: Iterable[Test]) -> pd.DataFrame:
    """Holm's correction runs within a kind of test: over those of single models, and those between two."""
    tests = pd.DataFrame(rows, columns=Test._fields).astype(dict.fromkeys(Test._fields[3:], float))
    between_models = tests.against.isin(tests.model)
    families = tests.groupby(["test", between_models]).p
    return tests.assign(p_holm=families.transform(lambda p: holm(p.to_numpy(float))))


def holm(p: Floats) -> Floats:
    """Holm's (1979) step-down adjustment. A NaN stays NaN, and is not counted as a test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def _over_words(scores: pd.DataFrame) -> Iterator[Test]:
    names = ("baseline", "accuracy", "rer", "balanced_accuracy", "subordinate_recall", "train_dominance")
    models = {
        model: {name: words[name].to_numpy() for name in names}
        for model, words in scores.groupby("model", sort=False)
    }
    for model, of in models.items():
        baseline = of["baseline"]
        yield Test("accuracy", model, "baseline", *mean_test(of["accuracy"] - baseline))
        yield Test("balanced_accuracy", model, "baseline", *mean_test(of["balanced_accuracy"] - 0.5))
        line = _Line.fit(baseline, of["rer"])
        yield Test("rer_slope", model, None, line.slope, *line.test)
        yield Test("rer_correlation", model, None, line.r, *line.test)
        yield Test("rer_zero_crossing", model, None, -line.intercept / line.slope if line.slope else np.nan)
        # A model learns from the training half, so that half's dominance is what can harm it.
        for name in ("balanced_accuracy", "subordinate_recall"):
            line = _Line.fit(of["train_dominance"], of[name])
            yield Test(f"{name}_slope", model, None, line.slope, *line.test)
    for (model, a), (against, b) in combinations(models.items(), 2):
        for name in ("accuracy", "balanced_accuracy", "subordinate_recall"):
            yield Test(name, model, against, *mean_test(a[name] - b[name]))
        for name, x in SLOPES.items():
            line = _Line.fit(a[x], a[name] - b[name])
            yield Test(f"{name}_slope", model, against, line.slope, *line.test)


def _over_simulations(tests: pd.DataFrame) -> Iterator[Test]:
    """Simulations share words and test text, so each counts as one observation."""
    for (test, model, _), group in tests.groupby(["test", "model", "against"], sort=False, dropna=False):
        result = mean_test(group.estimate.to_numpy())
        yield Test(test, model, group.against.iloc[0], *result[: 1 if test == "rer_zero_crossing" else None])


def mean_test(differences: Floats) -> tuple[float, float, float, float]:
    """A two-tailed t-test of the mean against 0, which for differences is the paired test."""
    known = differences[~np.isnan(differences)]
    if len(known) < 2 or np.ptp(known) == 0:
        return float(known.mean()) if len(known) else np.nan, np.nan, np.nan, np.nan
    result = stats.ttest_1samp(known, 0)
    return float(known.mean()), result.statistic, result.df, result.pvalue


class _Line(NamedTuple):
    slope: float
    intercept: float
    r: float
    test: tuple[float, ...]  # t, df and p, of the slope and of r alike

    @classmethod
    def fit(cls, x: Floats, y: Floats) -> "_Line":
        x, y = x[~np.isnan(x + y)], y[~np.isnan(x + y)]
        if len(x) < 3 or np.ptp(x) < 1e-9:
            return cls(np.nan, np.nan, np.nan, ())
        line = stats.linregress(x, y)
        test = (line.slope / line.stderr, len(x) - 2, line.pvalue) if line.stderr > 0 else ()
        return cls(line.slope, line.intercept, line.rvalue, test)
