"""Any space as an encoder: the words around an occurrence, as counts and as sums of their vectors."""

from dataclasses import dataclass

import numpy as np

from udfs.arrays import Matrix, Sparse, offsets_of, unit_rows
from udfs.corpus.documents import Occurrences
from udfs.corpus.vocabulary import bags_of_ids
from udfs.models.space import Space


@dataclass(frozen=True)
class ContextEncoder:
    space: Space
    window: int | None

    def encode(self, occurrences: Occurrences) -> list[Matrix]:
        near = occurrences.window(min(self.window or 2, 2))
        bags = [occurrences.bags(column[:, None]) for column in near.T]
        bags.append(occurrences.bags(occurrences.window(min(self.window or 5, 5))))
        bags.append(self._topic(occurrences))
        return [
            unit_rows(part) for bag in bags for part in (bag, self.space.embed(bag, occurrences.vocabulary))
        ]

    def _topic(self, occurrences: Occurrences) -> Sparse:
        reach = self.window or int(np.diff(occurrences.documents.offsets).max(initial=1))
        window = occurrences.window(reach)
        inside = window >= 0
        distance = np.abs(np.r_[-reach:0, 1 : reach + 1])[np.nonzero(inside)[1]]
        weights = occurrences.vocabulary.idf[window[inside]] / np.sqrt(distance)
        return bags_of_ids(
            window[inside], offsets_of(inside.sum(axis=1)), len(occurrences.vocabulary), weights
        )
