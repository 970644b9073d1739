"""BEAGLE's inner loops. Vectors come in sheets: a D x 16 array with one vector in each column.

So every step of the Fourier transform, and of a permutation, moves or combines whole rows.
"""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from udfs.arrays import Floats, Ints
from udfs.models.spaces.compiling import compiled
from udfs.models.spaces.simd import LANES, aligned_zeros, load, store


class Binder:
    """bind(a, b) = a[left] ⊛ b[right], for sheets. ⊛ is circular convolution, and D = 4, 8, 16, ..."""

    def __init__(self, left: Ints, right: Ints) -> None:
        self.left, self.right = left.astype(np.uint32), right
        angles = -2 * np.pi * np.arange(len(left)) / len(left)
        self.roots = np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)
        self.scratch = aligned_zeros(2, len(left), LANES)

    def prepare(self, b: Floats, spectrum: Floats) -> None:
        """Fills `spectrum`, two sheets, with all that `bind` needs of `b`."""
        np.divide(b.take(self.right, axis=0), len(b), out=spectrum[0])
        spectrum[1] = 0
        _transform(spectrum[0], spectrum[1], self.roots)

    def bind(self, sheets: Floats, spectrum: Floats, out: Floats) -> None:
        """out[k] = bind(sheets[k], b). `out` may be `sheets`, or lie one further on in the same array."""
        _bind(sheets, self.left, spectrum, self.roots, self.scratch, out)


@register_jitable(forceinline=True)  # type: ignore[untyped-decorator]
def _get(re: Any, im: Any, i: int) -> Any:
    return load(re, i, LANES), load(im, i, LANES)


@register_jitable(forceinline=True)  # type: ignore[untyped-decorator]
def _put(re: Any, im: Any, i: int, z: Any) -> None:
    store(re, i, z[0])
    store(im, i, z[1])


@register_jitable(forceinline=True)  # type: ignore[untyped-decorator]
def _times(a: Any, b: Any) -> Any:
    return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]


@register_jitable(forceinline=True)  # type: ignore[untyped-decorator]
def _radix4(re: Any, im: Any, roots: Any, size: int, twiddle_first: bool) -> None:
    """One pass of Cooley and Tukey's transform: four-point transforms within each run of `size` rows."""
    quarter, stride = size // 4, len(roots) // size
    for low in range(0, len(re), size):
        for k in range(quarter):
            i, r = low + k, np.uintp(k * stride)
            u, v, w = (
                (roots[r, 0], roots[r, 1]),
                (roots[r + r, 0], roots[r + r, 1]),
                (roots[r + r + r, 0], roots[r + r + r, 1]),
            )
            a, b = _get(re, im, i), _get(re, im, i + quarter)
            c, d = _get(re, im, i + 2 * quarter), _get(re, im, i + 3 * quarter)
            if twiddle_first and k:
                b, c, d = _times(u, b), _times(v, c), _times(w, d)
            p, q = (a[0] + c[0], a[1] + c[1]), (a[0] - c[0], a[1] - c[1])
            s, t = (b[0] + d[0], b[1] + d[1]), (b[0] - d[0], b[1] - d[1])
            a, b = (p[0] + s[0], p[1] + s[1]), (q[0] + t[1], q[1] - t[0])
            c, d = (p[0] - s[0], p[1] - s[1]), (q[0] - t[1], q[1] + t[0])
            if not twiddle_first and k:
                b, c, d = _times(u, b), _times(v, c), _times(w, d)
            _put(re, im, i, a)
            _put(re, im, i + quarter, b)
            _put(re, im, i + 2 * quarter, c)
            _put(re, im, i + 3 * quarter, d)


@register_jitable  # type: ignore[untyped-decorator]
def _radix2(re: Any, im: Any) -> None:
    for i in range(0, len(re), 2):
        a, b = _get(re, im, i), _get(re, im, i + 1)
        _put(re, im, i, (a[0] + b[0], a[1] + b[1]))
        _put(re, im, i + 1, (a[0] - b[0], a[1] - b[1]))


@compiled("void(f4[:,::1], f4[:,::1], f4[:,::1])")
def _transform(re: Any, im: Any, roots: Any) -> None:
    """The Fourier transform, in place. Its rows come out shuffled, which a product does not mind."""
    size = len(re)
    while size >= 4:
        _radix4(re, im, roots, size, False)
        size //= 4
    if size == 2:
        _radix2(re, im)


@register_jitable  # type: ignore[untyped-decorator]
def _transform_back(re: Any, im: Any, roots: Any) -> None:
    """Undoes `_transform`, but for a factor of D: its passes in reverse, with the two parts swapped."""
    size = len(re)
    while size >= 4:
        size //= 4
    if size == 2:
        _radix2(re, im)
    while size < len(re):
        size *= 4
        _radix4(im, re, roots, size, True)


@compiled("void(f4[:,:,::1], u4[::1], f4[:,:,::1], f4[:,::1], f4[:,:,::1], f4[:,:,::1])")
def _bind(sheets: Any, left: Any, spectrum: Any, roots: Any, scratch: Any, out: Any) -> None:
    """b is real, so two sheets go through one transform, as its real and imaginary parts."""
    re, im, quarter = scratch[0], scratch[1], len(left) // 4
    for k in range(len(sheets) - 1, -1, -2):
        x, y, new_x, new_y = sheets[k], sheets[max(k - 1, 0)], out[k], out[max(k - 1, 0)]
        for i in range(len(re)):
            _put(re, im, i, _get(x, y, np.intp(left[i])))
        _radix4(re, im, roots, len(re), False)
        for low in range(0, len(re), quarter):  # each goes there and back while it is in the nearest cache
            a, b = re[low : low + quarter], im[low : low + quarter]
            by_a, by_b = spectrum[0, low:], spectrum[1, low:]
            _transform(a, b, roots)
            for i in range(quarter):
                _put(a, b, i, _times(_get(a, b, i), _get(by_a, by_b, i)))
            _transform_back(a, b, roots)
        _radix4(im, re, roots, len(re), True)
        for i in range(len(re)):
            _put(new_x, new_y, i, _get(re, im, i))


@compiled("void(f4[:,::1], i8[::1], f4[:,::1])")
def add_units(memory: Any, rows: Any, vectors: Any) -> None:
    """memory[rows[k]] += vectors[k], scaled to length 1 unless it is all zeros."""
    for k in range(len(rows)):
        vector, row, square = vectors[k], memory[rows[k]], np.float32(0)
        for d in range(len(vector)):
            square += vector[d] * vector[d]
        if square > 0:
            scale = np.float32(1) / np.sqrt(square)
            for d in range(len(vector)):
                row[d] += scale * vector[d]
