"""BEAGLE (Jones & Mewhort 2007): a word's memory is the sum of its contexts and of its places in n-grams."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from xxhash import xxh3_128_intdigest

from udfs.arrays import Floats, Ints, load_matrix, offsets_of, save_matrix
from udfs.corpus.documents import Documents
from udfs.corpus.vocabulary import bags_of_ids
from udfs.models.base import BlockRecipe, Training
from udfs.models.spaces.rows import Dimensions, FrequentWords, rows_of

PLACEHOLDER = "<placeholder>"  # no token is spelt so


class Beagle(FrequentWords, BlockRecipe):
    """Each occurrence adds context / |context| + order / |order| to its word's memory.

    Context is the sum of the environment vectors of the sentence's other non-stop words. Order is the sum
    of the n-grams around the occurrence, which a placeholder replaces, each bound from left to right.
    By permutation it is Σ Π^d e, over the words d places away (Sahlgren, Holst & Kanerva 2008).

    docs/spaces.md lists the settings.

    Examples:
        >>> Beagle(dimensions=64, order="none").train(["the cat saw the dog", "the dog ran"]).contexts.shape
        (5, 64)
    """

    libraries = ("numba",)
    citations = ("jones2007", "sahlgren2008")
    matrices = 1
    probe_with_word = True
    artificial: ClassVar[dict[str, Any]] = {"unit_length": False}

    dimensions: Dimensions = 1024
    order: Literal["convolution", "permutation", "none"] = "convolution"
    ngram: Annotated[int, Field(ge=2, le=20)] = 7
    permutation_window: Annotated[int, Field(ge=1, le=20)] = 2
    unit_length: bool = True  # a memory grows with its word's count, so "the" would drown any sum of them

    @model_validator(mode="after")
    def _transform_fits(self) -> Self:
        if self.order == "convolution" and (self.dimensions.bit_count() > 1 or self.dimensions < 4):
            raise ValueError(
                "order by convolution needs a power of two from 4, such as 1024, for `dimensions`"
            )
        return self

    def environment(self, words: Sequence[str]) -> Floats:
        """A vector from N(0, 1/D) for each word. It depends on `seed` and the word's spelling alone."""
        vectors = np.empty((len(words), self.dimensions), np.float32)
        for word, vector in zip(words, vectors, strict=True):
            rng = np.random.default_rng(xxh3_128_intdigest(word.encode(), self.seed))
            rng.standard_normal(dtype=np.float32, out=vector)
        vectors *= self.dimensions**-0.5
        return vectors

    def permutations(self) -> tuple[Ints, Ints]:
        """Those of a binding's left and right side. The first is also Π."""
        rng = np.random.default_rng(self.seed)
        return rng.permutation(self.dimensions), rng.permutation(self.dimensions)

    def build_block(self, block: Documents, part: Path) -> None:
        from udfs.models.spaces.beagle_kernel import add_units
        from udfs.models.spaces.beagle_order import Convolution, Permutation
        from udfs.models.spaces.simd import LANES

        ids, tokens = np.unique(block.ids, return_inverse=True)
        environment = self.environment([*block.vocabulary.spell(ids), PLACEHOLDER])
        placeholder, blank = environment[-1].copy(), len(ids)
        environment[blank] = 0
        counted = np.append(np.where(block.vocabulary.stop[ids], blank, np.arange(len(ids))), blank)
        left, right = self.permutations()
        order = None
        if self.order == "convolution":
            order = Convolution(environment, placeholder, left, right, self.ngram).orders
        elif self.order == "permutation":
            order = Permutation(environment, left, self.permutation_window).orders

        memory = np.zeros_like(environment)
        for words in _side_by_side(tokens, np.flatnonzero(block.sentence_ends) + 1, LANES, blank):
            offsets = offsets_of(np.full(LANES, len(words)))
            sums = bags_of_ids(counted[words.T.ravel()], offsets, len(environment)) @ environment
            for rows in words:
                add_units(memory, rows, sums - environment.take(counted[rows], axis=0))
            for rows, sheet in zip(words, order(words), strict=True) if order else ():
                add_units(memory, rows, sheet.T.copy())
        save_matrix(part, "ids", ids)
        save_matrix(part, "memory", memory[:blank])

    def merge(self, parts: Sequence[Path], training: Training, folder: Path) -> None:
        ids = self.ids(training.vocabulary)
        rows = rows_of(ids, training.vocabulary)
        memory = np.zeros((len(ids), self.dimensions), np.float32)
        for part in parts:
            found = rows[load_matrix(part, "ids")]
            memory[found[found >= 0]] += load_matrix(part, "memory")[found >= 0]
        self.space(training.vocabulary.spell(ids), memory).save(folder)


def _side_by_side(tokens: Ints, ends: Ints, lanes: int, blank: int) -> Iterator[Ints]:
    """Groups of sentences of like length, as positions x `lanes`, filled up with `blank`."""
    lengths = np.diff(ends, prepend=0)
    by_length = np.argsort(lengths, kind="stable")
    for start in range(0, len(ends), lanes):
        group = by_length[start : start + lanes]
        words = np.full((lengths[group[-1]], lanes), blank, np.int64)
        for lane, sentence in enumerate(group):
            words[: lengths[sentence], lane] = tokens[ends[sentence] - lengths[sentence] : ends[sentence]]
        yield words
