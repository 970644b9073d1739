"""Accuracy, RER and recalls, from tallies of the predictions."""

import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

from udfs.arrays import Floats

RESAMPLES = 2000
FEW_UNITS = 30
_SUMS = ["n", "correct", "dominant", "dominant_correct", "fallback"]


def word_scores(tallies: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The scores of each ambiguous word, in the order of `tallies`.

    Args:
        tallies: a row for each of `keys` and each gold meaning, which counts its items (n), those that the
            model got right, those of the dominant meaning, those that are both, and the fallbacks.
        keys: the columns that name a model and an ambiguous word, such as ["sim", "model", "pair"].
    """
    by_word = tallies.assign(recall=tallies.correct / tallies.n).groupby(keys, sort=False)
    sums = by_word[_SUMS].sum().assign(sense_recall=by_word.recall.mean()).reset_index()
    return sums.assign(**_rates(*(sums[name].to_numpy() for name in _SUMS[:4])))


def summarise(scores: pd.DataFrame, unit: str) -> pd.DataFrame:
    """A row for each model of some `word_scores`. `unit` is the column of the word: "pair" or "word"."""
    groups = scores.groupby("model", sort=False)
    return pd.DataFrame([{"model": model} | _summary(words, unit) for model, words in groups])


def _rates(n: Floats, correct: Floats, dominant: Floats, dominant_correct: Floats) -> dict[str, Floats]:
    """RER = (accuracy - baseline) / (1 - baseline). A rate is NaN where it has no items."""
    with np.errstate(divide="ignore", invalid="ignore"):
        dominant_recall = dominant_correct / dominant
        subordinate_recall = (correct - dominant_correct) / (n - dominant)
        return {
            "baseline": dominant / n,
            "accuracy": correct / n,
            "rer": np.where(dominant < n, (correct - dominant) / (n - dominant), np.nan),
            "dominant_recall": dominant_recall,
            "subordinate_recall": subordinate_recall,
            "balanced_accuracy": (dominant_recall + subordinate_recall) / 2,
        }


def _summary(words: pd.DataFrame, unit: str) -> dict[str, float]:
    # A pair that several simulations share has the same items in each, so it is resampled as one.
    balanced = {"balanced": words.balanced_accuracy.fillna(0), "has_both": words.balanced_accuracy.notna()}
    sums = (
        words[_SUMS[:4]].assign(**balanced).groupby(words[unit].to_numpy(), sort=False).sum().to_numpy(float)
    )

    def resampled(rows: Floats, axis: int) -> Floats:
        n, correct, _, _, balanced, has_both = np.moveaxis(sums[rows.astype(int)].sum(axis=-2), -1, 0)
        return np.stack([correct / n, balanced / has_both])

    low, high = _interval(np.array([len(sums), np.count_nonzero(sums[:, -1])]), resampled)
    return {name: float(rate) for name, rate in _rates(*sums[:, :4].sum(axis=0)).items()} | {
        "n": words.n.sum(),
        "accuracy_low": low[0],
        "accuracy_high": high[0],
        # Over items, balanced accuracy rewards a model for knowing which pairs are balanced. Over pairs,
        # any model that is blind to the context gets 0.5.
        f"{unit}_balanced_accuracy": words.balanced_accuracy.mean(),
        f"{unit}_balanced_accuracy_low": low[1],
        f"{unit}_balanced_accuracy_high": high[1],
        f"{unit}_baseline": words.baseline.mean(),
        f"{unit}_accuracy": words.accuracy.mean(),
        f"{unit}_rer": words.rer.mean(),
        f"{unit}_rer_median": words.rer.dropna().median(),
        "sense_recall": words.sense_recall.mean(),
        "fallback": words.fallback.sum() / words.n.sum(),
    }


def _interval(units: Floats, statistic: Callable[..., Floats]) -> Floats:
    """95% bootstrap intervals of some rates, each of which rests on so many `units`, out of all words.

    Percentiles are far too narrow for a few units. There it is the t interval on the bootstrap's spread.
    """
    words = np.arange(units.max(), dtype=np.int64)
    if len(words) < 2:
        return np.full((2, len(units)), np.nan)
    with warnings.catch_warnings(action="ignore"):  # a resample may have no subordinate item
        rng, batch = np.random.default_rng(0), max(1, 200_000 // len(words))
        options = {"n_resamples": RESAMPLES, "batch": batch, "method": "percentile", "rng": rng}
        resamples = stats.bootstrap((words,), statistic, **options).bootstrap_distribution
        margin = stats.t.ppf(0.975, units - 1) * np.nanstd(resamples, axis=1) * np.sqrt(units / (units - 1))
        by_t = np.clip(statistic(words, -1) + np.outer([-1, 1], margin), 0, 1)
        return np.where(units < FEW_UNITS, by_t, np.nanquantile(resamples, [0.025, 0.975], axis=1))
