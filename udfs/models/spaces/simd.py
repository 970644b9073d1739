"""Numba operations on whole rows of float32 matrices, with a running sum held in vector registers.

A row is a whole number of 16-float vectors. LLVM maps each to what the CPU has: one AVX-512 register,
two of AVX2, four of NEON. Numba does not notice changes here: delete __pycache__ after making one.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from udfs.arrays import Floats

LANES = 16
_INT = ir.IntType(32)
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FUSED = ("contract",)
_operation: Callable[[Any], Any] = intrinsic(prefer_literal=True)


def aligned_zeros(rows: int, columns: int) -> Floats:
    """A matrix whose rows are padded to whole vectors, and start on 64-byte cache lines."""
    width = -(-columns // LANES) * LANES
    buffer = np.zeros(rows * width + LANES, np.float32)
    start = -buffer.ctypes.data % 64 // 4
    return buffer[start : start + rows * width].reshape(rows, width)


class Row(types.Type):  # type: ignore[misc]
    """The Numba type of a row that is a value, not a place in memory."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Row({width})")


@register_model(Row)
class _RowModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, row: Row) -> None:
        super().__init__(manager, row, ir.ArrayType(_VECTOR, row.width // LANES))


@_operation
def zeros(_: Any, width: Any) -> Any:
    """A row of zeros. `width` is a constant."""
    row = Row(width.literal_value)
    return row(width), lambda context, *_: context.get_value_type(row)(None)


@_operation
def plus(_: Any, row: Any, scale: Any, matrix: Any, i: Any) -> Any:
    """row + scale * matrix[i]"""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        total, factor = args[0], _broadcast(builder, args[1])
        for k, place in enumerate(_places(context, builder, matrix, *args[2:], row.width)):
            part = _multiply_add(
                builder, factor, builder.load(place, align=4), builder.extract_value(total, k)
            )
            total = builder.insert_value(total, part, k)
        return total

    return row(row, types.float32, matrix, types.intp), generate


@_operation
def add_to(_: Any, matrix: Any, i: Any, scale: Any, row: Any) -> Any:
    """matrix[i] += scale * row"""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        factor = _broadcast(builder, args[2])
        for k, place in enumerate(_places(context, builder, matrix, *args[:2], row.width)):
            part = _multiply_add(
                builder, factor, builder.extract_value(args[3], k), builder.load(place, align=4)
            )
            builder.store(part, place, align=4)

    return types.void(matrix, types.intp, types.float32, row), generate


@_operation
def dot(_: Any, row: Any, matrix: Any, i: Any) -> Any:
    """row · matrix[i]"""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        sums = [_VECTOR(None)] * 2  # two chains, so that one need not wait for the other
        for k, place in enumerate(_places(context, builder, matrix, *args[1:], row.width)):
            part = builder.extract_value(args[0], k)
            sums[k % 2] = _multiply_add(builder, part, builder.load(place, align=4), sums[k % 2])
        kind = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _VECTOR])
        reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{LANES}f32")
        return builder.call(reduce, [ir.FloatType()(-0.0), builder.fadd(*sums)], fastmath=("reassoc",))

    return types.float32(row, matrix, types.intp), generate


@_operation
def prefetch(_: Any, matrix: Any, i: Any, width: Any) -> Any:
    """Asks the CPU to bring matrix[i] into its cache. `width` is a constant."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [_VECTOR.as_pointer(), _INT, _INT, _INT])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for place in _places(context, builder, matrix, *args[:2], width.literal_value):
            builder.call(fetch, [place, _INT(0), _INT(3), _INT(1)])  # to read; keep it close; data

    return types.void(matrix, types.intp, width), generate


def _places(context: Any, builder: Any, kind: Any, matrix: Any, i: Any, width: int) -> list[Any]:
    """Pointers to the vectors of matrix[i]."""
    vectors = builder.bitcast(context.make_array(kind)(context, builder, matrix).data, _VECTOR.as_pointer())
    first = builder.gep(vectors, [builder.mul(i, i.type(width // LANES))])
    return [builder.gep(first, [_INT(k)]) for k in range(width // LANES)]


def _broadcast(builder: Any, number: Any) -> Any:
    vector = builder.insert_element(_VECTOR(None), number, _INT(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, LANES)(None))


def _multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return builder.fadd(builder.fmul(a, b, flags=_FUSED), c, flags=_FUSED)
