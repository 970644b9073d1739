"""Uncertainty about ratios of sums, which is what all of our measures are.

Accuracy is (sum of correct items) / (sum of items), a mean is (sum of values) / (sum of ones), and so on. The
sums run over *units*, such as pairs, which are taken to be independent. Items of one pair are not.
"""

import warnings
from typing import NamedTuple

import numpy as np
from scipy import stats

from udfs.arrays import Floats, Ints

RESAMPLES = 2000
FEW_UNITS = 30


class Estimate(NamedTuple):
    """For each of some measures: its value, and the ends of its 95% interval."""

    value: Floats
    low: Floats
    high: Floats


def estimate(numerators: Floats, denominators: Floats, shares: bool = True) -> Estimate:
    """Ratios of sums, with their bootstrap intervals over units.

    Percentiles are far too narrow for a few units. There it is the t interval on the bootstrap's spread.

    Args:
        numerators: units x measures.
        denominators: the same. A unit with 0 here says nothing about that measure.
        shares: whether the ratios lie between 0 and 1.

    >>> correct, items = np.array([[8.0], [45.0], [30.0]]), np.array([[10.0], [50.0], [40.0]])
    >>> estimate(correct, items).value.tolist()
    [0.83]
    """

    def ratios(rows: Ints, axis: int) -> Floats:
        chosen = rows.astype(int)
        sums = numerators[chosen].sum(axis=-2), denominators[chosen].sum(axis=-2)
        return np.asarray(np.moveaxis(sums[0] / sums[1], -1, 0))

    rows, units = np.arange(len(numerators)), np.count_nonzero(denominators, axis=0)
    with warnings.catch_warnings(action="ignore"):  # a resample may have no item of some kind
        value = ratios(rows, -1)
        if len(rows) < 2:
            return Estimate(value, *np.full((2, len(value)), np.nan))
        rng, batch = np.random.default_rng(0), max(1, 200_000 // len(rows))
        options = {"n_resamples": RESAMPLES, "batch": batch, "method": "percentile", "rng": rng}
        resamples = stats.bootstrap((rows,), ratios, **options).bootstrap_distribution
        margin = stats.t.ppf(0.975, units - 1) * np.nanstd(resamples, axis=1) * np.sqrt(units / (units - 1))
        by_t = value + np.outer([-1, 1], margin)
        ends = np.where(units < FEW_UNITS, by_t, np.nanquantile(resamples, [0.025, 0.975], axis=1))
    return Estimate(value, *(np.clip(ends, 0, 1) if shares else ends))


class Difference(NamedTuple):
    """A test of whether a ratio is the same at all levels. With two levels, F is the square of a t."""

    estimate: float  # the last level's ratio less the first's
    statistic: float = np.nan
    df_levels: float = np.nan
    df: float = np.nan
    p: float = np.nan


def compare(numerators: Floats, denominators: Floats) -> Difference:
    """An F test across levels, from how the differences move as each unit is left out (the jackknife).

    A unit may be at every level, as with shared words, or at only some. For means over shared units this is
    the paired t-test, or with more levels Hotelling's T², so it does not assume equal variances.

    Args:
        numerators: units x levels.
        denominators: the same, with 0 where a unit is not at a level.
    """
    if not len(numerators):
        return Difference(np.nan)
    present = np.any(denominators != 0, axis=1)
    numerators, denominators = numerators[present], denominators[present]
    units, contrasts = len(numerators), numerators.shape[1] - 1
    df = int(np.count_nonzero(denominators, axis=0).min()) - contrasts
    with np.errstate(divide="ignore", invalid="ignore"):
        whole = numerators.sum(axis=0) / denominators.sum(axis=0)
        without = (numerators.sum(axis=0) - numerators) / (denominators.sum(axis=0) - denominators)
    differences, left_out = whole[1:] - whole[0], without[:, 1:] - without[:, :1]
    if df < 1 or not np.isfinite(left_out).all():
        return Difference(float(differences[-1]))
    centred = left_out - left_out.mean(axis=0)
    covariance = centred.T @ centred * (units - 1) / units
    if np.linalg.matrix_rank(covariance, tol=1e-18) < contrasts:  # some levels do not differ in any unit
        return Difference(float(differences[-1]))
    wald = differences @ np.linalg.solve(covariance, differences)
    f = float(wald * df / (contrasts * (df + contrasts - 1)))
    return Difference(float(differences[-1]), f, contrasts, df, float(stats.f.sf(f, contrasts, df)))
