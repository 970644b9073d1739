"""Latent semantic analysis (Landauer & Dumais 1997)."""

import numpy as np
from scipy import sparse

from udfs.arrays import Sparse
from udfs.models.base import Training
from udfs.models.readout import WholeSpace
from udfs.models.space import Space
from udfs.models.spaces.rows import Dimensions, FrequentWords
from udfs.models.spaces.svd import truncated_svd


class Lsa(FrequentWords, WholeSpace):
    """A word's vector is its row of U Σ, from the SVD of the log-entropy word-by-document matrix.

    docs/spaces.md lists the settings.

    Examples:
        >>> Lsa(dimensions=2).train(["the cat saw the dog", "the dog ran"]).contexts.shape
        (5, 2)
    """

    citations = ("landauer1997",)
    probe_with_word = True

    dimensions: Dimensions = 300

    def fit(self, training: Training) -> Space:
        ids = self.ids(training.vocabulary)
        counts = sparse.vstack([block.bags()[:, ids] for block in training.blocks]).T.tocsr()
        vectors, _ = truncated_svd(log_entropy(counts), self.dimensions, 1, training.seed)
        return self.space(training.vocabulary.spell(ids), vectors)


def log_entropy(counts: Sparse) -> Sparse:
    """ln(1 + n) (1 + Σ p ln p / ln documents), where p is each document's share of a word's tokens."""
    shares = sparse.diags_array(1 / counts.sum(axis=1, dtype=np.float64)) @ counts
    shares.data *= np.log(shares.data)
    weights = 1 + shares.sum(axis=1) / np.log(max(counts.shape[1], 2))
    return sparse.diags_array(weights.astype(np.float32)).tocsr() @ counts.log1p()
