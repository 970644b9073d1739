"""ITS, the instance theory of semantics (Jamieson, Avery, Johns & Jones 2018)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

import numpy as np
import xxhash
from pydantic import Field

from conf.schema import Count
from udfs.arrays import (
    Floats,
    Ints,
    Matrix,
    Sparse,
    load_matrix,
    row_norms,
    save_matrix,
    unit_rows,
)
from udfs.corpus.documents import Documents
from udfs.corpus.vocabulary import Vocabulary, load_words, save_words
from udfs.models.base import Artefacts, BlockRecipe, Model, Need, Training

if TYPE_CHECKING:
    from udfs.models.its_retrieval import Retrieval

SLAB = 2048  # traces, or random word vectors, that are in memory at once


class Its(Model, BlockRecipe):
    """A document's trace M_i is the sum of its words' vectors.

    A probe p activates each trace by a_i = cos(p, M_i)^3, and its echo is the sum of a_i M_i. The meaning
    whose cue words' echo has the highest cosine with the echo of an item's probe wins.
    """

    citations = ("jamieson2018",)
    readout_settings = frozenset({"probe", "window", "window_counts_stop_words"})
    keeps_parts = True
    probe_with_word = True
    artificial: ClassVar[dict[str, Any]] = {"probe": "product"}

    dimensions: Annotated[int, Field(ge=0, le=100_000)] = 0  # 0: one-hot word vectors
    stop_words_in_traces: bool = False
    probe: Literal["sum", "product"] = "sum"
    window: Count = 5
    window_counts_stop_words: bool = False

    def needs(self) -> dict[str, Need]:
        return {"traces": Need(self)}

    def context(self) -> str:
        return f"{self.window} {'' if self.window_counts_stop_words else 'non-stop '}words each side"

    def disambiguator(self, artefacts: Artefacts) -> "Retrieval":
        from udfs.models.its_retrieval import Retrieval

        return Retrieval(self, artefacts["traces"])

    def build_block(self, block: Documents, part: Path) -> None:
        columns = self._columns(block.vocabulary)
        bags, words = block.bags()[:, columns], block.vocabulary.spell(columns)
        # Equal traces are stored once, with their lengths added up, which leaves every echo as it is.
        hashes = bags.astype(np.int64) @ np.random.default_rng(0).integers(2**62, size=len(words))
        _, distinct, copies = np.unique(hashes, return_index=True, return_counts=True)
        size = SLAB if self.dimensions else 2 * SLAB
        for number, start in enumerate(range(0, len(distinct), size)):
            traces = self.vectors(bags[distinct[start : start + size]], words)
            np.save(
                part / f"norms-{number:05}.npy",
                row_norms(traces) * copies[start : start + size].astype(np.float32),
            )
            save_matrix(part, f"traces-{number:05}", unit_rows(traces).T)

    def merge(self, parts: Sequence[Path], training: Training, folder: Path) -> None:
        save_words(folder, training.vocabulary.spell(self._columns(training.vocabulary)))

    def load(self, folder: Path) -> "Memory":
        return Memory(load_words(folder), folder)

    def vectors(self, bags: Sparse, words: Sequence[str]) -> Matrix:
        """The sum of each bag's word vectors. Random ones are N(0, 1/n), and are drawn anew from the word."""
        if not self.dimensions:
            return bags
        sums = np.zeros((bags.shape[0], self.dimensions), np.float32)
        used = np.unique(bags.indices)
        for start in range(0, len(used), SLAB):
            batch = used[start : start + SLAB]
            drawn = np.empty((len(batch), self.dimensions), np.float32)
            for row, word in zip(drawn, batch, strict=True):
                seed = [self.seed, xxhash.xxh3_64_intdigest(words[word].encode())]
                np.random.default_rng(seed).standard_normal(dtype=np.float32, out=row)
            sums += bags[:, batch] @ drawn
        sums /= np.float32(np.sqrt(self.dimensions))
        return sums

    def _columns(self, vocabulary: Vocabulary) -> Ints:
        trained = vocabulary.trained
        return trained if self.stop_words_in_traces else trained[~vocabulary.stop[trained]]


@dataclass(frozen=True, eq=False)
class Memory:
    """The traces on disk. They are read a slab at a time, so they never have to fit in memory."""

    words: list[str]
    folder: Path

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    def slabs(self) -> Iterator[tuple[Matrix, Floats]]:
        """In a fixed order: unit traces, one to a column, and their lengths."""
        for norms in sorted(self.folder.glob("part-*/norms-*.npy")):
            yield load_matrix(norms.parent, norms.stem.replace("norms", "traces")), np.load(norms)
