"""What the benchmarks share: a score, and cosines set against people's ratings."""

from typing import NamedTuple

import numpy as np

from udfs.arrays import Floats


class Measure(NamedTuple):
    """One figure of a benchmark, with the share of its items that the figure rests on."""

    metric: str
    value: float | None  # over the covered items; None if they are too few. Higher is better.
    coverage: float  # the share of the benchmark's items that the model could answer


def correlations(cosines: Floats, ratings: Floats) -> list[Measure]:
    """Spearman's rho and Pearson's r, over the items whose cosine is not NaN."""
    from scipy import stats

    covered = ~np.isnan(cosines)
    x, y = cosines[covered].astype(float), ratings[covered]
    defined = len(x) > 2 and np.ptp(x) > 0 and np.ptp(y) > 0
    return [
        Measure(metric, float(test(x, y).statistic) if defined else None, float(covered.mean()))
        for metric, test in (("spearman", stats.spearmanr), ("pearson", stats.pearsonr))
    ]


def mean_of(metric: str, values: Floats) -> Measure:
    """The mean over the items whose value is not NaN."""
    covered = ~np.isnan(values)
    return Measure(metric, float(values[covered].mean()) if covered.any() else None, float(covered.mean()))
