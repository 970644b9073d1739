"""What word2vec and fastText share: the settings of negative sampling, and training by gensim."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from udfs.corpus.vocabulary import Vocabulary
from udfs.models.base import Training
from udfs.models.readout import WholeSpace
from udfs.models.spaces.rows import Dimensions, Epochs, FrequentWords, Window

MAX_SENTENCE = 10_000  # gensim silently ignores the rest of a longer one


def automatic_epochs(tokens: int) -> int:
    """Enough to read 15 million tokens, between 5 and 50."""
    return min(50, max(5, round(15_000_000 / tokens)))


class NegativeSampling(FrequentWords, WholeSpace):
    """Maximises log σ(h·T[w]) + Σ log σ(-h·T[n]) for each word w, its context h and noise words n."""

    libraries: ClassVar[tuple[str, ...]] = ("gensim",)
    artificial: ClassVar[dict[str, Any]] = {"sample": 0.0, "epochs": 5}

    dimensions: Dimensions = 200
    window: Window = 5
    epochs: Epochs | None = None
    sample: Annotated[float, Field(ge=0, lt=1)] = 1e-3
    negative: Annotated[int, Field(ge=1, le=100)] = 5
    ns_exponent: Annotated[float, Field(ge=-1, le=1)] = 0.75
    alpha: Annotated[float, Field(gt=0, le=1)] = 0.025
    min_alpha: Annotated[float, Field(ge=0, le=1)] = 1e-4

    @model_validator(mode="after")
    def _rate_falls(self) -> Self:
        if self.min_alpha > self.alpha:
            raise ValueError("`min_alpha` must not exceed `alpha`")
        return self

    def passes(self, vocabulary: Vocabulary) -> int:
        """The number of epochs: the setting, or else the automatic one for this text."""
        return self.epochs or automatic_epochs(int(vocabulary.counts.sum()))

    def training_note(self, tokens: int) -> str:
        if self.epochs is not None:
            return ""
        return f"Its automatic `epochs` came to {automatic_epochs(tokens)}."

    def train_gensim(self, cls: Any, training: Training, words: list[str], **options: Any) -> Any:
        """A trained gensim model of class `cls`. `words` spells each id of the vocabulary for it."""
        vocabulary = training.vocabulary
        shared = {"window", "sample", "negative", "ns_exponent", "alpha", "min_alpha"}
        model = cls(
            vector_size=self.dimensions,
            min_count=1,
            sorted_vocab=0,
            workers=1,
            seed=training.seed % 2**32,
            **self.model_dump(include=shared),
            **options,
        )
        ids = self.ids(vocabulary).tolist()
        model.build_vocab_from_freq({words[i]: int(vocabulary.counts[i]) for i in ids})
        sentences, epochs = _Sentences(training, words), self.passes(vocabulary)
        _, read = model.train(sentences, total_words=sentences.tokens, epochs=epochs)
        if read != sentences.tokens * epochs:
            raise RuntimeError(f"gensim read {read:,} tokens of {sentences.tokens * epochs:,}.")
        return model


class _Sentences:
    """The training text as gensim reads it, once an epoch.

    An exception while it iterates would hang gensim, so everything that can fail is done beforehand.
    """

    def __init__(self, training: Training, words: list[str]) -> None:
        self.words = np.array(words, object)
        self.pieces = [
            block.ids[start : min(start + MAX_SENTENCE, last)]
            for block in training.blocks
            for first, last in pairwise(block.offsets.tolist())
            for start in range(first, last, MAX_SENTENCE)
        ]
        self.tokens = sum(map(len, self.pieces))

    def __iter__(self) -> Iterator[list[str]]:
        return (self.words[piece].tolist() for piece in self.pieces)
