"""Kernel ridge regression on the examples."""

import numpy as np

from udfs.arrays import Ints
from udfs.models.rules.features import Features
from udfs.models.rules.rule import Rule, Scorer


class Ridge(Rule):
    """Minimises sum_i w_i |y_i - f(x_i)|^2 + penalty |f|^2, where y_i is 1 for the example's meaning."""

    def fit(self, examples: Features, labels: Ints) -> Scorer:
        counts = np.bincount(labels)
        weights = (counts.mean() / counts)[labels]
        targets = np.eye(len(counts))[labels] - 1 / len(counts)
        duals = np.linalg.solve(examples.cosines(examples) + np.diag(0.3 / weights), targets)
        return lambda cosines: cosines @ duals + 1 / len(counts)
