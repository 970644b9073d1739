"""Retention, from the AUCs of retention.py: (mean merged - mean floor) / (mean ceiling - mean floor).

1 means that merging lost nothing of the rare meaning. 0 means that the merged word knows no more of it than
the dominant word does.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from udfs.experiment.ratios import compare, estimate
from udfs.experiment.statistics import Test, mean_test

# A model that knows nothing has a ceiling at its floor, and the ratio is then noise over noise. It is given
# only if a one-tailed t-test over pairs puts the ceiling higher, at this level.
RELIABLE = 0.001
AUCS = ("floor", "merged", "ceiling", "other_word", "shuffled")
COLUMNS = ("retention", "retention_low", "retention_high", *AUCS)


def as_ratio(aucs: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Each row's numerator and denominator."""
    return aucs.merged - aucs.floor, aucs.ceiling - aucs.floor


def is_reliable(aucs: pd.DataFrame) -> bool:
    """Whether one model's ceiling is reliably above its floor, so that it has something to retain."""
    gaps = as_ratio(aucs)[1].groupby(aucs.pair.to_numpy()).mean().to_numpy()
    if len(gaps) < 2 or gaps.mean() <= 0:
        return False
    return bool(np.ptp(gaps) == 0 or mean_test(gaps)[3] / 2 < RELIABLE)


def summarise_retention(aucs: pd.DataFrame) -> pd.DataFrame:
    """A row of COLUMNS for each model. The interval is a bootstrap over pairs."""
    rows = []
    for model, own in aucs.groupby("model", sort=False):
        row = {"model": model, **own[list(AUCS)].mean()}
        if is_reliable(own):
            above, below = (part.groupby(own.pair.to_numpy()).sum().to_numpy() for part in as_ratio(own))
            value, low, high = estimate(above[:, None], below[:, None], shares=False)
            row |= {"retention": value[0], "retention_low": low[0], "retention_high": high[0]}
        rows.append(row)
    return pd.DataFrame(rows, columns=["model", *COLUMNS]).astype(dict.fromkeys(COLUMNS, float))


def retention_tests(aucs: pd.DataFrame) -> Iterator[Test]:
    """Tests over pairs: of each model against its floor, of the two controls, and of each two models."""
    reliable = {}
    for model, own in aucs.groupby("model", sort=False):
        pairs = own.groupby("pair")[list(AUCS)].mean()
        yield Test("merged_auc", model, "floor", *mean_test((pairs.merged - pairs.floor).to_numpy()))
        for control in ("other_word", "shuffled"):
            yield Test(f"{control}_auc", model, "chance", *mean_test(pairs[control].to_numpy() - 0.5))
        if is_reliable(own):
            reliable[model] = [part.groupby(own.pair.to_numpy()).sum() for part in as_ratio(own)]
    for model, against in combinations(reliable, 2):
        sides = zip(reliable[against], reliable[model], strict=True)
        found = compare(*(pd.concat(parts, axis=1, join="inner").to_numpy() for parts in sides))
        t = np.sign(found.estimate) * np.sqrt(found.statistic)
        yield Test("retention", model, against, found.estimate, t, found.df, found.p)
