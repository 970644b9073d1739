"""fastText (Bojanowski et al. 2017), through gensim."""

from typing import Annotated, Any, ClassVar, Self

from pydantic import Field, model_validator

from udfs.models.base import Training
from udfs.models.readout import MAX_MATRIX_BYTES
from udfs.models.space import Space
from udfs.models.spaces.negative_sampling import NegativeSampling

PRIVATE_USE = 0xF0000  # the first of 65,534 characters that no token has


class FastText(NegativeSampling):
    """word2vec in which a word's C vector is the mean of its own and those of its character n-grams.

    A pseudo-homonym is spelt as one character of its own, so it shares no n-gram with its two words.

    docs/spaces.md lists the settings.

    Examples:
        >>> FastText(dimensions=8, buckets=100).train(["the cat saw the dog", "the dog ran"]).contexts.shape
        (5, 8)
    """

    citations = ("bojanowski2017", "rehurek2010")
    matrices = 3
    artificial: ClassVar[dict[str, Any]] = NegativeSampling.artificial | {"buckets": 10_000}

    skipgram: bool = False
    min_n: Annotated[int, Field(ge=2, le=20)] = 5
    max_n: Annotated[int, Field(ge=2, le=20)] = 5
    buckets: Annotated[int, Field(ge=1)] = 1_000_000

    @model_validator(mode="after")
    def _ngrams_fit(self) -> Self:
        if self.min_n > self.max_n:
            raise ValueError("`min_n` must not exceed `max_n`")
        if 4 * self.buckets * self.dimensions > MAX_MATRIX_BYTES:
            raise ValueError(f"`buckets` x `dimensions` need over {MAX_MATRIX_BYTES // 2**30} GB in one task")
        return self

    def fit(self, training: Training) -> Space:
        import gensim

        vocabulary = training.vocabulary
        words = vocabulary.spell(self.ids(vocabulary))
        stand_ins = [word for word in words if word in vocabulary.stand_ins]
        masks = {word: chr(PRIVATE_USE + n) for n, word in enumerate(stand_ins)}
        options = {"sg": self.skipgram, "min_n": self.min_n, "max_n": self.max_n, "bucket": self.buckets}
        spellings = [masks.get(word, word) for word in vocabulary.words]
        model = self.train_gensim(gensim.models.FastText, training, spellings, **options)
        return self.space(words, model.wv.vectors, model.syn1neg)
