"""Spherical k-means, computed from the cosines among the points alone."""

import numpy as np

from udfs.arrays import Floats, Ints

MAX_ROUNDS = 50


def k_means(gram: Floats, clusters: int, seed: int) -> Floats:
    """Clusters points of length 1, starting from a seeded partition into equal parts.

    Args:
        gram: Points x points: their cosines.
        clusters: The most clusters to find.
        seed: Seeds the first partition.

    Returns:
        Points x centres: each centre, of length 1, as a weighted sum of the points.
    """
    members = np.random.default_rng(seed).permutation(len(gram)) % clusters
    for _ in range(MAX_ROUNDS):
        centres = unit_means(gram, members)
        nearest = (gram @ centres).argmax(axis=1)
        if np.array_equal(nearest, members):
            break
        members = nearest
    return centres


def unit_means(gram: Floats, members: Ints) -> Floats:
    """Points x clusters: the weights that give each cluster's mean, at length 1. `members` numbers them."""
    inside = (members[:, None] == np.unique(members)).astype(float)
    squares = np.sum(inside * (gram @ inside), axis=0)
    return np.asarray(inside / np.sqrt(np.where(squares > 0, squares, np.inf)))
