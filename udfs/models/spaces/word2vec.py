"""word2vec with negative sampling (Mikolov et al. 2013): CBOW and skip-gram, with both matrices."""

from typing import ClassVar, Literal, Self

from pydantic import model_validator

from udfs.models.base import Training
from udfs.models.space import Space
from udfs.models.spaces.negative_sampling import NegativeSampling
from udfs.models.spaces.rows import MAX_COMPILED


class Word2Vec(NegativeSampling):
    """What CBOW and skip-gram share. `trainer` picks our compiled kernel or gensim's."""

    libraries = ("gensim", "numba")
    citations = ("mikolov2013", "rehurek2010")
    skipgram: ClassVar[bool]

    trainer: Literal["gensim", "numba"] = "numba"

    @model_validator(mode="after")
    def _row_compiles(self) -> Self:
        if self.trainer == "numba" and self.dimensions > MAX_COMPILED:
            raise ValueError(f'over {MAX_COMPILED:,} `dimensions` need `trainer = "gensim"`')
        return self

    def fit(self, training: Training) -> Space:
        vocabulary = training.vocabulary
        if self.trainer == "gensim":
            import gensim

            model = self.train_gensim(gensim.models.Word2Vec, training, vocabulary.words, sg=self.skipgram)
            return self.space(model.wv.index_to_key, model.wv.vectors, model.syn1neg)

        from udfs.models.spaces.word2vec_kernel import train

        ids = self.ids(vocabulary)
        return self.space(vocabulary.spell(ids), *train(self, self.skipgram, training, ids))


class Cbow(Word2Vec):
    """h is the mean of the C vectors of the words in the window. docs/spaces.md lists the settings.

    Examples:
        >>> space = Cbow(dimensions=50).train(["the first document", "and the second"])
        >>> space.words[0], space.contexts.shape, space.targets.shape
        ('the', (5, 50), (5, 50))
    """

    skipgram = False


class SkipGram(Word2Vec):
    """h is the C vector of each word in the window in turn."""

    skipgram = True
