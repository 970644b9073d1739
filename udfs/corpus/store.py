"""A tokenized corpus on disk: a vocabulary and fixed blocks of passages, the training half's first."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from udfs.arrays import Ints, offsets_of
from udfs.corpus.documents import Documents
from udfs.corpus.vocabulary import PseudoWords, Vocabulary
from udfs.storage import read_arrow, read_json, read_parquet, write_arrow, write_json

FACTS = "corpus.json"


def block_path(folder: Path, number: int) -> Path:
    return folder / f"block-{number:05}.arrow"


def write_small_corpus(documents: Documents, folder: Path) -> None:
    """Writes documents that are in memory as a corpus of one block."""
    documents.vocabulary.save(folder)
    write_arrow(block_path(folder, 0), documents._table)
    write_json(folder / FACTS, {"block_passages": [len(documents)]})


@lru_cache(maxsize=2)
def vocabulary_in(folder: Path) -> Vocabulary:
    """Loaded once a worker. A folder's name is its content's key, so the copy cannot go stale."""
    return Vocabulary.load(folder)


def pseudo_words_in(sample: Path) -> PseudoWords:
    """The pseudo-words of a sample's folder. Its meanings.parquet lists each one's words by rank."""
    words: dict[str, list[str]] = {}
    for meaning in read_parquet(sample / "meanings.parquet", ["pair", "word"]).to_pylist():
        words.setdefault(meaning["pair"], []).append(meaning["word"])
    return tuple(map(tuple, words.values()))


@dataclass(frozen=True)
class Corpus:
    """A tokenized corpus, as it is or as one simulation sees it.

    Ids are mapped as they are read, so no rewritten copy is stored.

    Args:
        folder: what TokenizeCorpus wrote.
        sample: what SamplePairs wrote for one simulation and condition.
        rewritten: whether the sample's words are merged into its pseudo-words.
    """

    folder: Path
    sample: Path | None = None
    rewritten: bool = False

    @cached_property
    def pseudo_words(self) -> PseudoWords:
        return pseudo_words_in(self.sample) if self.sample else ()

    @cached_property
    def facts(self) -> dict[str, Any]:
        return dict(read_json(self.folder / FACTS))

    @cached_property
    def starts(self) -> Ints:
        """The number of each block's first passage, and then the number of passages."""
        return offsets_of(np.array(self.facts["block_passages"]))

    @cached_property
    def _merged(self) -> tuple[Vocabulary, Ints]:
        return vocabulary_in(self.folder).merged(self.pseudo_words)

    def table(self, block: int) -> pa.Table:
        return read_arrow(block_path(self.folder, block))

    def block(self, number: int) -> Documents:
        return self._documents(self.table(number))

    def training_blocks(self) -> list[Documents]:
        return [self.block(number) for number in range(self.facts["train_blocks"])]

    def passages(self, numbers: Ints) -> tuple[Documents, Ints]:
        """The distinct passages among `numbers`, and the row there of each number."""
        distinct, rows = np.unique(numbers, return_inverse=True)
        wanted = np.split(distinct, np.searchsorted(distinct, self.starts[1:-1]))
        parts = [
            self.table(block).take(inside - self.starts[block])
            for block, inside in enumerate(wanted)
            if len(inside) or block == 0
        ]
        return self._documents(pa.concat_tables(parts)), rows

    def _documents(self, table: pa.Table) -> Documents:
        documents = Documents(table, vocabulary_in(self.folder))
        return documents.rewritten(*self._merged) if self.rewritten else documents
