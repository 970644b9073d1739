"""ITS's one-hot traces as one matrix, from which every word's echo can be compared at once."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from udfs.arrays import Floats, Matrix, Sparse
from udfs.models.its import Memory

WORDS_AT_ONCE = 512


class JoinedMemory(Memory):
    """Traces that are read once, and kept as a single slab."""

    @cached_property
    def joined(self) -> tuple[Sparse, Floats]:
        traces, norms = zip(*Memory.slabs(self), strict=True)
        whole = sparse.hstack(traces, "csr", np.float32)
        whole.indices, whole.indptr = sparse.safely_cast_index_arrays(whole)  # 32 bits are read faster
        return whole, np.concatenate(norms)

    def slabs(self) -> Iterator[tuple[Matrix, Floats]]:
        yield self.joined

    @cached_property
    def weights(self) -> Sparse:
        """Words x traces: a_i |M_i|, the weight of each unit trace in a word's own echo."""
        traces, norms = self.joined
        data = traces.data * traces.data * traces.data * norms[traces.indices]
        return sparse.csr_array((data, traces.indices, traces.indptr), shape=traces.shape)

    def echo_lengths(self) -> Floats:
        """The length of each word's own echo."""
        traces, starts = self.joined[0].T.tocsr(), range(0, len(self.words), WORDS_AT_ONCE)
        echoes = (self.weights[start : start + WORDS_AT_ONCE] @ traces for start in starts)
        return np.concatenate([np.sqrt(np.ravel(_squared(part).sum(axis=1))) for part in echoes])


def _squared(matrix: Sparse) -> Sparse:
    """In place, and without the sorting of indices that SciPy's own powers start with."""
    matrix.data *= matrix.data
    return matrix
