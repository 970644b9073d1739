"""Array types, and the few operations on rows that every model shares."""

from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = Any  # a scipy.sparse.csr_array
Matrix: TypeAlias = Any  # Floats or Sparse

_CSR_PARTS = ("data", "indices", "indptr", "shape")


def offsets_of(lengths: Ints) -> Ints:
    """Where each of a series of runs starts, and where the last one ends.

    Examples:
        >>> offsets_of(np.array([2, 0, 3])).tolist()
        [0, 2, 2, 5]
    """
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def dense(matrix: Matrix) -> Floats:
    """A dense or sparse matrix as a NumPy array."""
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def row_norms(matrix: Matrix) -> Floats:
    """The Euclidean length of each row of a dense or sparse matrix."""
    squares = (matrix * matrix).sum(axis=1) if sparse.issparse(matrix) else np.vecdot(matrix, matrix)
    return np.asarray(np.sqrt(squares))


def unit_rows(matrix: Matrix) -> Matrix:
    """Each row scaled to length 1. A row of zeros stays as it is."""
    norms = row_norms(matrix)
    scale = 1 / np.where(norms > 0, norms, 1)
    return sparse.diags_array(scale).tocsr() @ matrix if sparse.issparse(matrix) else matrix * scale[:, None]


def cosines(a: Matrix, b: Matrix) -> Floats:
    """The cosine of each row of `a` with each row of `b`.

    Args:
        a: m x dimensions, dense or sparse.
        b: n x dimensions, dense or sparse.

    Returns:
        m x n, with NaN where either row is all zeros.

    Examples:
        >>> cosines(np.array([[3.0, 4.0]]), np.array([[1.0, 0.0], [0.0, 0.0]])).tolist()
        [[0.6, nan]]
    """
    with np.errstate(invalid="ignore"):
        return np.asarray(dense(a @ b.T) / np.outer(row_norms(a), row_norms(b)))


def paired_cosines(a: Matrix, b: Matrix) -> Floats:
    """The cosine of each row of `a` with the same row of `b`; NaN where either is all zeros."""
    with np.errstate(invalid="ignore"):
        return np.asarray((a * b).sum(axis=1) / (row_norms(a) * row_norms(b)))


def save_matrix(folder: Path, name: str, matrix: Matrix) -> None:
    """Writes NAME.npy or, for a sparse matrix, NAME.data.npy and its fellows."""
    if sparse.issparse(matrix):
        for part in _CSR_PARTS:
            np.save(folder / f"{name}.{part}.npy", getattr(matrix.tocsr(), part))
    else:
        np.save(folder / f"{name}.npy", matrix)


def load_matrix(folder: Path, name: str) -> Matrix:
    """The matrix that `save_matrix` wrote, memory-mapped and read-only."""
    if not (folder / f"{name}.data.npy").exists():
        return np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
    *arrays, shape = (np.load(folder / f"{name}.{part}.npy", mmap_mode="r") for part in _CSR_PARTS)
    return sparse.csr_array(tuple(arrays), shape=tuple(shape))
