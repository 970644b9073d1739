"""Deciding by similarity to each stored example."""

from typing import Annotated

import numpy as np
from pydantic import Field

from udfs.arrays import Ints
from udfs.models.rules.features import Features
from udfs.models.rules.label_free import LabelFreeRule
from udfs.models.rules.rule import Scorer


class Exemplar(LabelFreeRule):
    """score = the sum over a meaning's n examples of max(cosine, 0)^power, over n^correction.

    Attributes:
        power: Higher values leave more to the nearest examples.
        correction: 0 gives the sum of the similarities, and 1 their mean.

    Examples:
        >>> from udfs.models.registry import resolve
        >>> rule = resolve(["exemplar"], {})["exemplar"]
        >>> examples = Features.of([np.array([[1.0, 0.0], [0.8, 0.6], [0.0, 1.0]])])
        >>> scorer = rule.fit(examples, labels=np.array([0, 0, 1]))
        >>> scorer(examples.gram()).argmax(axis=1).tolist()
        [0, 0, 1]
    """

    power: Annotated[float, Field(gt=0, le=50)] = 8.0
    correction: Annotated[float, Field(ge=0, le=1)] = 0.5

    def fit(self, examples: Features, labels: Ints) -> Scorer:
        counts = np.bincount(labels)
        weights = np.eye(len(counts))[labels] / counts**self.correction
        return lambda cosines: np.maximum(cosines, 0, dtype=np.float64) ** self.power @ weights

    def remembered(self, examples: Features) -> Features:
        """Every example, so that a word's fit is the cosine with the nearest."""
        return examples
