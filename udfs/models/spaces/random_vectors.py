"""Random word vectors: the control that shows how much a rule owes to its space."""

import numpy as np
from xxhash import xxh3_128_intdigest

from udfs.models.base import Training
from udfs.models.readout import WholeSpace
from udfs.models.space import Space
from udfs.models.spaces.rows import Dimensions, FrequentWords


class RandomVectors(FrequentWords, WholeSpace):
    """Each word of the training text has one vector from N(0, 1/D), drawn from `seed` and its spelling.

    So a word has the same vector in every text, and the vector says nothing of the word's meaning.

    Examples:
        >>> model = RandomVectors(dimensions=8)
        >>> first, second = model.train(["cat dog"]), model.train(["emu emu cat"])
        >>> np.array_equal(first.contexts[first.index["cat"]], second.contexts[second.index["cat"]])
        True
    """

    is_control = True
    matrices = 1

    dimensions: Dimensions = 200

    def fit(self, training: Training) -> Space:
        words = training.vocabulary.spell(self.ids(training.vocabulary))
        vectors = np.empty((len(words), self.dimensions), np.float32)
        for word, vector in zip(words, vectors, strict=True):
            # Not `training.seed`, which differs between the original text and each rewritten one.
            rng = np.random.default_rng(xxh3_128_intdigest(word.encode(), self.seed))
            rng.standard_normal(dtype=np.float32, out=vector)
        vectors *= self.dimensions**-0.5
        return self.space(words, vectors)
