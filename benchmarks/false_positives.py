"""How often the test of a factor finds an effect where there is none: python -m benchmarks.false_positives"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from udfs.experiment.ratios import compare


class Design(NamedTuple):
    pairs: int  # at each level
    levels: int
    shared: bool  # whether all levels have the same pairs
    retention: bool = False  # or else a recall, as a mean over pairs


DESIGNS = {
    "recall, 2 levels, 10 shared pairs": Design(10, 2, True),
    "recall, 5 levels, 40 shared pairs": Design(40, 5, True),
    "recall, 3 levels, 20 other pairs at each": Design(20, 3, False),
    "retention, 2 levels, 10 shared pairs": Design(10, 2, True, retention=True),
    "retention, 5 levels, 40 shared pairs": Design(40, 5, True, retention=True),
    "retention, 2 levels, 40 other pairs at each": Design(40, 2, False, retention=True),
}


def false_positive_rate(design: Design, studies: int) -> float:
    """The share of studies with p < .05. Pairs differ much in size and ease, and levels in their noise."""
    rng, rejected = np.random.default_rng(0), 0
    present = np.ones((design.pairs, design.levels))
    if not design.shared:
        present = np.repeat(np.eye(design.levels), design.pairs, axis=0)
    units, spread = len(present), np.linspace(0.5, 1.5, design.levels)
    for _ in range(studies):
        own, noise = rng.normal(size=(units, 1)), spread * rng.normal(size=present.shape)
        if design.retention:
            below = rng.normal(0.3, 0.1, (units, 1)) + rng.normal(0, 0.05, present.shape)
            above = 0.4 * below + 0.08 * own + 0.08 * noise
        else:  # symmetric about a half, so that noise leaves the mean alone
            items = np.clip(rng.lognormal(3.5, 1, (units, 1)), 5, 1000).astype(int)
            above, below = rng.binomial(items, expit(own + 0.5 * noise)) / items, np.ones(present.shape)
        rejected += compare(above * present, below * present).p < 0.05
    return rejected / studies


if __name__ == "__main__":
    for name, each in DESIGNS.items():
        print(f"{name:<46}{false_positive_rate(each, 10_000):.3f}")
