"""GloVe's training by AdaGrad, one cell of X at a time, on one thread."""

from functools import cache
from typing import Any

import numpy as np

from conf.errors import UserError
from udfs.arrays import Floats, Sparse
from udfs.models.spaces.compiling import Kernel, compiled
from udfs.models.spaces.simd import aligned_zeros, load, prefetch, root, store, total

AHEAD = 2  # cells whose rows are on their way to the cache


@cache
def kernel(width: int) -> Kernel:
    """One epoch, compiled for rows of `width` floats.

    Cell n joins two rows of `vectors`, one of T and one of C, and has the count X. A parameter moves by
    -g / √G, where g is `rate` times the gradient of half the loss, and G is 1 plus the earlier g².
    """

    @compiled("void(f4[:,::1], f4[:,::1], f4[:,::1], u4[:,::1], f4[:], f4, f4, f4)", width)
    def epoch(
        vectors: Any, squares: Any, biases: Any, cells: Any, counts: Any,
        x_max: float, exponent: float, rate: float,
    ) -> None:  # fmt: skip
        for n in range(len(cells)):
            w, c, count = cells[n, 0], cells[n, 1], counts[n]
            word, context = load(vectors, w, width), load(vectors, c, width)
            error = total(word * context) + biases[w, 0] + biases[c, 0] - np.log(count)
            slope = rate * min(count / x_max, np.float32(1)) ** exponent * error
            for side, row, own, other in ((0, w, word, context), (1, c, context, word)):
                coming = cells[min(n + AHEAD, len(cells) - 1), side]
                prefetch(vectors, coming, width)
                prefetch(squares, coming, width)
                step, square = slope * other, load(squares, row, width)
                store(vectors, row, own - step / root(square))
                store(squares, row, square + step * step)
                biases[row, 0] -= slope / np.sqrt(biases[row, 1])
                biases[row, 1] += slope * slope

    return epoch


def train(
    counts: Sparse, seed: int, *, dimensions: int, epochs: int, x_max: float, exponent: float, alpha: float
) -> tuple[Floats, Floats]:
    """T and C, each words x `dimensions`, from words x words `counts`. The cells are shuffled once."""
    rng, size = np.random.default_rng(seed), counts.shape[0]
    cells = np.empty((counts.nnz, 3), np.uint32)
    cells[:, 0] = np.repeat(np.arange(size, dtype=np.uint32), np.diff(counts.indptr))
    cells[:, 1], cells[:, 2] = counts.indices, counts.data.view(np.uint32)
    cells[:, 1] += size
    rng.shuffle(cells.view("V12").ravel())

    vectors, squares = aligned_zeros(2 * size, dimensions), aligned_zeros(2 * size, dimensions)
    for rows in np.array_split(vectors[:, :dimensions], 16):
        rows[:] = (rng.random(rows.shape, np.float32) - 0.5) / dimensions
    squares[:] = 1
    biases = np.tile(np.array([0, 1], np.float32), (2 * size, 1))  # each with its G
    epoch = kernel(vectors.shape[1])
    for _ in range(epochs):
        epoch(vectors, squares, biases, cells, cells.view(np.float32)[:, 2], x_max, exponent, alpha)
    if not np.isfinite(biases).all():
        raise UserError("GloVe's training diverged. Lower the model's `alpha`.")
    del cells, squares
    return vectors[:size, :dimensions].copy(), vectors[size:, :dimensions].copy()
