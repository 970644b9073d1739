"""Sparse coding of word vectors (Arora et al. 2018): each is a sum of a few atoms of discourse."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import numpy as np
from scipy import sparse
from xxhash import xxh3_128_hexdigest

from udfs.arrays import Floats, Ints, row_norms, unit_rows

WORDS = 15_000  # the commonest, from which the atoms are learned
WORDS_PER_ATOM = 15
SPARSITY = 5
ROUNDS = 8


class Code(NamedTuple):
    """Each vector as a sum of a few atoms: their numbers, and the amount of each, in the same shape."""

    atoms: Ints  # vectors x SPARSITY
    amounts: Floats


def encode(vectors: Floats, atoms: Floats, sparsity: int = SPARSITY) -> Code:
    """Orthogonal matching pursuit, for all vectors at once. It picks atoms that point the residual's way."""
    gram, products = atoms @ atoms.T, vectors @ atoms.T
    rows, chosen = np.arange(len(vectors))[:, None], np.empty((len(vectors), 0), np.int64)
    fits = products.copy()
    for size in range(1, min(sparsity, len(atoms)) + 1):
        fits[rows, chosen] = -np.inf
        chosen = np.column_stack([chosen, fits.argmax(axis=1)])
        inner = gram[chosen[:, :, None], chosen[:, None, :]] + 1e-5 * np.eye(size, dtype=np.float32)
        amounts = np.linalg.solve(inner, products[rows, chosen, None])[..., 0]
        if size < sparsity:
            fits = products - _matrix(Code(chosen, amounts), len(atoms)) @ gram
    return Code(chosen, amounts)


def learn_atoms(vectors: Floats) -> Floats:
    """Unit atoms, by turns of matching pursuit and least squares, from a seeded sample of the vectors."""
    count = min(len(vectors), max(SPARSITY, len(vectors) // WORDS_PER_ATOM))
    atoms = vectors[np.random.default_rng(0).choice(len(vectors), count, replace=False)]
    for _ in range(ROUNDS):
        codes = _matrix(encode(vectors, atoms), count)
        fitted = np.linalg.solve((codes.T @ codes).toarray() + 1e-3 * np.eye(count), codes.T @ vectors)
        atoms = np.where(row_norms(fitted)[:, None] > 0, unit_rows(fitted), atoms).astype(np.float32)
    return np.asarray(atoms)


def kept_atoms(vectors: Floats, folder: Path) -> Floats:
    """`learn_atoms`, which takes seconds, by way of a copy in `folder` if that can be written."""
    key = xxh3_128_hexdigest(np.ascontiguousarray(vectors).data)
    file = folder / f"{key}-{WORDS_PER_ATOM}-{SPARSITY}-{ROUNDS}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(file))
    atoms = learn_atoms(vectors)
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        np.save(partial := folder / f"{uuid4().hex}.npy", atoms)
        partial.replace(file)
    return atoms


def _matrix(code: Code, atoms: int) -> sparse.csr_array:
    starts = np.arange(len(code.atoms) + 1) * code.atoms.shape[1]
    return sparse.csr_array((code.amounts.ravel(), code.atoms.ravel(), starts), (len(code.atoms), atoms))
