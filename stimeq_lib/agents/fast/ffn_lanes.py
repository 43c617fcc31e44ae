"""A short vector of float32 for Numba, so that a kernel can keep a tile of hidden units in registers.

Numba vectorises only innermost loops over memory. `Lanes` is LLVM's own vector type, which LLVM maps to
whatever the processor has (AVX-512, AVX2, NEON). It supports `+` and the functions below, all of which
can be called only from compiled code. Nothing is reordered and no index is checked.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

LANES = 16  # one cache line
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZERO = ir.Constant(_VECTOR, None)
_INT = ir.IntType(32)

intrinsic: Any = extending.intrinsic  # its stub does not know that callers leave out the first argument


class Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Lanes) -> None:
        super().__init__(manager, numba_type, _VECTOR)


lanes = Lanes()


def aligned_zeros(*shape: int) -> np.ndarray:
    """An array of shape (*shape, LANES) in which no vector straddles two cache lines."""
    size = int(np.prod(shape)) * LANES
    padded = np.zeros(size + LANES, np.float32)
    start = -padded.ctypes.data // padded.itemsize % LANES
    return padded[start : start + size].reshape(*shape, LANES)


def _call(builder: Any, name: str, returns: Any, *args: Any) -> Any:
    signature = ir.FunctionType(returns, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(_INT, LANES), order))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Where vector number `args[1]` of the contiguous array `args[0]` starts."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [index])


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """`array.reshape(-1, LANES)[index]`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return lanes(array, index), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """`array.reshape(-1, LANES)[index] = value`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=4)

    return types.void(array, index, lanes), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start bringing a vector into the second-level cache. An index past the end is harmless."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, args), cgutils.voidptr_t)
        for_reading, second_level, data = _INT(0), _INT(2), _INT(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, for_reading, second_level, data)

    return types.void(array, index), emit


@intrinsic
def registers(typing: Any, like: Any) -> Any:
    """An indexable local variable with one vector per item of the tuple `like`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        block = cgutils.alloca_once(builder, ir.ArrayType(_VECTOR, len(like)))
        return builder.bitcast(block, _VECTOR.as_pointer())

    return types.CPointer(lanes)(like), emit


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """A number, as float32, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _shuffle(builder, builder.insert_element(_ZERO, args[0], _INT(0)), [0] * LANES)

    return lanes(types.float32), emit


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes, taken pairwise."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, distance = args[0], LANES
        while distance := distance // 2:
            sums = builder.fadd(sums, _shuffle(builder, sums, [lane ^ distance for lane in range(LANES)]))
        return builder.extract_element(sums, _INT(0))

    return types.float32(lanes), emit


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, in one instruction where the processor has it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{LANES}f32", _VECTOR, *args)

    return lanes(lanes, lanes, lanes), emit


@intrinsic
def where_positive(typing: Any, test: Any, value: Any) -> Any:
    """`np.where(test > 0, value, 0)`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", args[0], _ZERO), args[1], _ZERO)

    return lanes(lanes, lanes), emit


@intrinsic
def _add(typing: Any, a: Any, b: Any) -> Any:
    return lanes(lanes, lanes), lambda context, builder, signature, args: builder.fadd(*args)


@overload(operator.add)
def _plus(a: Any, b: Any) -> Any:
    def add(a: Any, b: Any) -> Any:
        return _add(a, b)

    return add if a == b == lanes else None
