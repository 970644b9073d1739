"""From scores to a choice of meaning, in experiments and queries alike."""

import numpy as np

from udfs.arrays import Floats, Ints


def decide(scores: Floats, supervised: bool) -> Ints:
    """Each item's best meaning, or -1 to fall back: for a tie, or when the model cannot tell.

    Args:
        scores: Items x meanings, with NaN for a meaning that has no score.
        supervised: Whether such a meaning merely lacks examples, and so is out of the running. Otherwise
            the model lacks its cue words, and the other meanings would win unopposed, so the item falls back.

    Returns:
        A column number, or -1, for each item.

    Examples:
        >>> scores = np.array([[0.1, 0.7], [0.5, 0.5], [0.2, np.nan]])
        >>> decide(scores, supervised=False).tolist(), decide(scores, supervised=True).tolist()
        ([1, -1, -1], [1, -1, 0])
    """
    if not scores.shape[1]:
        return np.full(len(scores), -1)
    missing = np.isnan(scores)
    known = np.where(missing, -np.inf, scores)
    tied = (known == known.max(axis=1, keepdims=True)).sum(axis=1) > 1
    blind = missing.all(axis=1) if supervised else missing.any(axis=1)
    return np.where(tied | blind, -1, known.argmax(axis=1))
