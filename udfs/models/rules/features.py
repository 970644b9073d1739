"""An encoder's parts, joined into rows of length 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from udfs.arrays import Bools, Floats, Ints, Matrix, Sparse, row_norms


@dataclass(frozen=True, eq=False)
class Features:
    """A row for each occurrence. The dense and the sparse columns are kept apart, for speed."""

    dense: Floats
    sparse: Sparse
    usable: Bools  # false for a row of zeros

    @classmethod
    def of(cls, parts: Sequence[Matrix]) -> Self:
        rows = parts[0].shape[0]
        dense = np.hstack(
            [np.empty((rows, 0)), *(p for p in parts if not sparse.issparse(p))], dtype=np.float32
        )
        thin = sparse.hstack(
            [sparse.csr_array((rows, 0)), *filter(sparse.issparse, parts)], "csr", np.float32
        )
        norms = np.hypot(row_norms(dense), row_norms(thin))
        scale = 1 / np.where(norms > 0, norms, 1)
        dense *= scale[:, None]
        thin.data *= np.repeat(scale, np.diff(thin.indptr))
        return cls(dense, thin, norms > 0)

    def __len__(self) -> int:
        return len(self.dense)

    def take(self, rows: Ints) -> "Features":
        return Features(self.dense[rows], self.sparse[rows], self.usable[rows])

    def cosines(self, other: "Features") -> Floats:
        """These rows x the other's."""
        cosines = self.dense @ other.dense.T
        cosines += (self.sparse @ other.sparse.T).toarray()
        return cosines
