"""A thinned training half: fewer passages, and fewer occurrences of some words.

A *surplus* occurrence is one that a condition does not keep. It becomes the filler token, so every
other token stays where it is. The test half is never thinned.
"""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from udfs.arrays import Bools, Ints, offsets_of
from udfs.corpus.hashing import position_keys
from udfs.corpus.vocabulary import FILLER, Vocabulary


@dataclass(frozen=True, eq=False)
class Thinning:
    """What one condition keeps of the training half.

    Args:
        passages: for each training passage, whether it stays.
        words: the ids of the words that have surplus occurrences.
        places: the `position_keys` of the occurrences of those words that stay.
        counts: each word's occurrences in the thinned text, and last the filler's.
        passage_counts: likewise, the passages that hold each.
    """

    passages: Bools
    words: Ints
    places: Ints
    counts: Ints
    passage_counts: Ints

    def save(self, sample: Path) -> None:
        for field in fields(self):
            np.save(sample / f"thinning-{field.name}.npy", getattr(self, field.name))

    @classmethod
    def load(cls, sample: Path) -> Self | None:
        """The thinning in a sample's folder, or None if its condition has the whole training half."""
        if not any(sample.glob("thinning-*.npy")):
            return None
        return cls(*(np.load(sample / f"thinning-{field.name}.npy") for field in fields(cls)))

    def vocabulary(self, whole: Vocabulary) -> Vocabulary:
        """The thinned text's vocabulary. Words keep their ids from `whole`, and the filler follows."""
        return replace(
            whole.with_blank(FILLER, 0),
            counts=self.counts,
            passage_counts=self.passage_counts,
            passages=int(self.passages.sum()),
        )

    def has_passages(self, numbers: Ints) -> Bools:
        """Whether each passage, of either half, is in the text."""
        training = numbers < len(self.passages)
        present = np.ones(len(numbers), bool)
        present[training] = self.passages[numbers[training]]
        return present

    def kept(self, words: Ints, passages: Ints, tokens: Ints) -> Bools:
        """Whether each occurrence, given as a word's id, a passage and a position in it, is in the text."""
        at_risk = np.isin(words, self.words) & (passages < len(self.passages))
        kept = self.has_passages(passages)
        kept[at_risk] &= np.isin(position_keys(passages[at_risk], tokens[at_risk]), self.places)
        return kept

    def filled(self, table: pa.Table, numbers: Ints) -> pa.Table:
        """Rows of a block, which are the passages `numbers`, with the filler for each surplus occurrence."""
        ids = pc.list_flatten(table["ids"]).to_numpy().copy()
        offsets = offsets_of(pc.list_value_length(table["ids"]).to_numpy())
        at = np.flatnonzero(np.isin(ids, self.words))
        rows = np.searchsorted(offsets, at, "right") - 1
        surplus = at[~self.kept(ids[at], numbers[rows], at - offsets[rows])]
        ids[surplus] = len(self.counts) - 1
        lists = pa.LargeListArray.from_arrays(offsets, pa.array(ids, pa.int32()))
        table = table.append_column("written_ids", table["ids"])  # for `Documents.text`
        return table.set_column(table.column_names.index("ids"), "ids", lists)
