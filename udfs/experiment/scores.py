"""Accuracy, RER and recalls, from tallies of the predictions."""

import numpy as np
import pandas as pd

from udfs.arrays import Floats
from udfs.experiment.ratios import estimate

MEASURES = ("accuracy", "subordinate_recall", "balanced_accuracy")  # those that get intervals
_SUMS = ["n", "correct", "dominant", "dominant_correct", "fallback"]


def word_scores(tallies: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The scores of each ambiguous word, in the order of `tallies`.

    Args:
        tallies: a row for each of `keys` and each gold meaning, which counts its items (n), those that the
            model got right, those of the dominant meaning, those that are both, and the fallbacks.
        keys: the columns that name a model and an ambiguous word, such as ["model", "pair"].
    """
    by_word = tallies.assign(recall=tallies.correct / tallies.n).groupby(keys, sort=False)
    sums = by_word[_SUMS].sum().assign(sense_recall=by_word.recall.mean()).reset_index()
    return sums.assign(**_rates(*(sums[name].to_numpy() for name in _SUMS[:4])))


def summarise(scores: pd.DataFrame, unit: str) -> pd.DataFrame:
    """A row for each model of some `word_scores`. `unit` is the column of the word: "pair" or "word"."""
    groups = scores.groupby("model", sort=False)
    return pd.DataFrame([{"model": model} | _summary(words, unit) for model, words in groups])


def _as_ratios(scores: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each row's numerator and denominator for each of MEASURES.

    Balanced accuracy is a mean over words, on which no model that is blind to the context gets over 0.5.
    Pooled over items it would reward a model for knowing which words are balanced.
    """
    numerators = scores.correct, scores.correct - scores.dominant_correct, scores.balanced_accuracy.fillna(0)
    denominators = scores.n, scores.n - scores.dominant, scores.balanced_accuracy.notna()
    return (
        pd.DataFrame(dict(zip(MEASURES, numerators, strict=True)), dtype=float),
        pd.DataFrame(dict(zip(MEASURES, denominators, strict=True)), dtype=float),
    )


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
    summary = {name: float(rate) for name, rate in _rates(*words[_SUMS[:4]].sum().to_numpy(float)).items()}
    summary["item_balanced_accuracy"] = summary["balanced_accuracy"]
    # A pair that several simulations share has the same items in each, so it is resampled as one.
    found = estimate(
        *(part.groupby(words[unit].to_numpy(), sort=False).sum().to_numpy() for part in _as_ratios(words))
    )
    for measure, value, low, high in zip(MEASURES, *found, strict=True):
        summary |= {measure: value, f"{measure}_low": low, f"{measure}_high": high}
    for name in ("balanced_accuracy", "balanced_accuracy_low", "balanced_accuracy_high"):
        summary[f"{unit}_{name}"] = summary[name]
    for name in ("baseline", "accuracy", "rer", "subordinate_recall"):
        summary[f"{unit}_{name}"] = words[name].mean()
    return summary | {
        "n": words.n.sum(),
        f"{unit}_rer_median": words.rer.dropna().median(),
        "sense_recall": words.sense_recall.mean(),
        "fallback": words.fallback.sum() / words.n.sum(),
    }
