"""The echoes of many probes in one pass over one-hot traces. Each probe has a SIMD lane."""

from typing import Any

import numpy as np

from udfs.arrays import Floats, Sparse
from udfs.models.spaces.compiling import compiled
from udfs.models.spaces.simd import aligned_zeros, load, store, zeros

WIDTH = 64


def echoes(traces: Sparse, norms: Floats, probes: Sparse) -> Floats:
    """Probes x words, from unit probes and words x unit traces with their lengths."""
    memory = _parts(traces)
    found = []
    for start in range(0, probes.shape[0], WIDTH):
        batch, out = probes[start : start + WIDTH], aligned_zeros(traces.shape[0], WIDTH)
        _echoes(*memory, norms, *_parts(batch), aligned_zeros(len(norms), WIDTH), out)
        found.append(out[:, : batch.shape[0]])
    return (found[0] if len(found) == 1 else np.hstack(found)).T


def _parts(matrix: Sparse) -> tuple[Any, ...]:
    return (
        matrix.indptr.astype(np.uint64),
        matrix.indices.astype(np.int32, copy=False).view(np.uint32),
        matrix.data.astype(np.float32, copy=False),
    )


@compiled("void(u8[::1], u4[::1], f4[::1], f4[::1], u8[::1], u4[::1], f4[::1], f4[:, ::1], f4[:, ::1])")
def _echoes(
    starts: Any, traces: Any, values: Any, norms: Any, firsts: Any, words: Any, amounts: Any, weights: Any,
    out: Any,
) -> None:  # fmt: skip
    for probe in range(len(firsts) - 1):
        for j in range(firsts[probe], firsts[probe + 1]):
            for k in range(starts[words[j]], starts[words[j] + 1]):
                weights[traces[k], probe] += amounts[j] * values[k]
    for trace in range(len(norms)):
        cosines = load(weights, trace, WIDTH)
        store(weights, trace, norms[trace] * (cosines * cosines * cosines))
    for word in range(len(out)):
        echo = zeros(WIDTH)
        for k in range(starts[word], starts[word + 1]):
            echo += values[k] * load(weights, traces[k], WIDTH)
        store(out, word, echo)
