"""The effect of each factor of a study on each measure, with pairs as the unit."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from udfs.experiment.ratios import Difference, compare, estimate
from udfs.experiment.retention_scores import as_ratio, is_reliable
from udfs.experiment.statistics import holm

# Means over pairs, under their names in the summary, and the column of each pair's own score. Pooled over
# items, a few frequent pairs would dominate, and the test would find effects that are not there.
MEANS = {
    "pair_accuracy": "accuracy",
    "pair_subordinate_recall": "subordinate_recall",
    "balanced_accuracy": "balanced_accuracy",
}


def factor_effects(
    scores: pd.DataFrame, aucs: pd.DataFrame, factors: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each measure at each level of each factor, over all other factors and simulations; and their tests.

    Args:
        scores: `word_scores`, with a column for each factor, and `unit`. Pairs have the same unit if they
            have the same rank-2 word, which is what conditions share.
        aucs: retention's rows, with the same columns.
        factors: the columns that vary. Levels keep the order in which they first come.

    Returns:
        A row for each model, factor, measure and level; and an F test for each model, factor and measure.
        Holm's correction runs over the models.
    """
    levels, tests = [], []
    for factor in factors:
        order = scores[factor].unique().tolist()
        for model, measure, rows in _measures(scores, aucs):
            sums = rows.groupby(["unit", factor])[["above", "below"]].sum()
            above, below = (
                sums[part].unstack().reindex(columns=order).fillna(0).to_numpy()
                for part in ("above", "below")
            )
            usable = [measure != "retention" or is_reliable(rows[rows[factor] == level]) for level in order]
            where: dict[str, Any] = {"model": model, "factor": factor, "measure": measure}
            for place, level in enumerate(order):
                units = below[:, place] != 0
                row = where | {"level": str(level), "pairs": int(units.sum())}
                if usable[place] and units.any():
                    found = estimate(
                        above[units, place, None], below[units, place, None], measure != "retention"
                    )
                    row |= {"estimate": found.value[0], "low": found.low[0], "high": found.high[0]}
                levels.append(row)
            tests.append(where | (compare(above, below) if all(usable) else Difference(np.nan))._asdict())
    tested = pd.DataFrame(tests)
    tested["p_holm"] = tested.groupby(["factor", "measure"]).p.transform(lambda p: holm(p.to_numpy(float)))
    columns = ["model", "factor", "measure", "level", "pairs", "estimate", "low", "high"]
    return pd.DataFrame(levels, columns=columns), tested


def _measures(scores: pd.DataFrame, aucs: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each model's rows for each measure, with its numerator in `above` and its denominator in `below`."""
    for model, own in scores.groupby("model", sort=False):
        for measure, column in MEANS.items():
            yield model, measure, own.assign(above=own[column].fillna(0), below=own[column].notna() * 1.0)
        if len(asked := aucs[aucs.model == model]):
            above, below = as_ratio(asked)
            yield model, "retention", asked.assign(above=above, below=below)
            yield model, "merged", asked.assign(above=asked.merged, below=1.0)
