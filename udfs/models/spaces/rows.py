"""Which words a space has, and which row of its matrices each one gets."""

from typing import Annotated

import numpy as np
from pydantic import Field

from conf.errors import UserError
from udfs.arrays import Ints
from udfs.corpus.vocabulary import Vocabulary

Dimensions = Annotated[int, Field(ge=1, le=100_000)]
Window = Annotated[int, Field(ge=1, le=1000)]
Epochs = Annotated[int, Field(ge=1, le=10_000)]


def frequent(vocabulary: Vocabulary, min_count: int) -> Ints:
    """The ids of the words that the training text has `min_count` times or more, commonest first."""
    ids = vocabulary.trained[: np.count_nonzero(vocabulary.counts >= min_count)]
    if len(ids) < 2:
        raise UserError(
            f"Under two words occur {min_count:,} times or more in the training text. "
            "Lower the model's `min_count`, or use a larger corpus."
        )
    return ids


def rows_of(ids: Ints, vocabulary: Vocabulary) -> Ints:
    """For each word of the vocabulary, its place in `ids`, or -1."""
    rows = np.full(len(vocabulary), -1, np.int32)
    rows[ids] = np.arange(len(ids))
    return rows
