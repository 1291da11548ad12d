"""Sixteen floats that a kernel treats as one number, kept in the processor's vector registers.

The compiler vectorises long, simple loops by itself, but not the short and branching ones of a sliding
window. Each lane rounds as a lone float would, and LLVM fits the width to whatever processor it finds.
Lanes loaded from float32 stay in single precision, for arithmetic and ``store`` only.
Arithmetic and comparisons work as operators, and a plain number stands for itself in every lane.
Write plain numba first, and use this only where ``benchmarks/lanes.py`` shows a clear gain.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model
from numpy.polynomial import Chebyshev, Polynomial

WIDTH = 16
Lanes = Any
"""For annotations: the type exists only in compiled code."""

# numba's annotations do not fit an intrinsic that is called from compiled code.
intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_TRUTHS = ir.VectorType(ir.IntType(1), WIDTH)
_DECAY_TERMS = Chebyshev.interpolate(lambda u: np.exp(-u), 10, [0, 1]).convert(kind=Polynomial).coef


def aligned(shape: tuple[int, ...], fill: Any = 0.0, dtype: Any = float) -> Any:
    """Floats that start on a cache line, so that no load of a row of lanes straddles two."""
    size = math.prod(shape)
    room = np.empty(size + 16, dtype)
    array = room[-room.ctypes.data % 64 // room.itemsize :][:size].reshape(shape)
    array[...] = fill
    return array


class _Vector(types.Type):
    pass


_lanes, _singles, _mask = _Vector("lanes"), _Vector("single_lanes"), _Vector("lane_mask")
_REGISTERS = {_lanes: _FLOATS, _singles: ir.VectorType(ir.FloatType(), WIDTH), _mask: _TRUTHS}
_LANES_OF = {types.float64: _lanes, types.float32: _singles}


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _REGISTERS[kind])


def _precision(kinds: Any) -> Any:
    return types.float32 if _singles in kinds else types.float64


def _vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments, with each plain number copied to every lane."""
    vectors, precision = [], _precision(signature.args)
    for value, kind in zip(values, signature.args, strict=True):
        if not isinstance(kind, _Vector):
            number, empty = (
                context.cast(builder, value, kind, precision),
                _REGISTERS[_LANES_OF[precision]](None),
            )
            first = builder.insert_element(empty, number, ir.IntType(32)(0))
            value = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))
        vectors.append(value)
    return vectors


def _lowered(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, *call: emit(builder, *_vectors(context, builder, *call))


def _signature(result: Any, *arguments: Any) -> Any:
    return (_LANES_OF[_precision(arguments)] if result == _lanes else result)(*arguments)


def _unary(result: Any, emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, value: (result(value), _lowered(emit)))


def _binary(result: Any, emit: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, left, right: (_signature(result, left, right), _lowered(emit)))


def _define(symbol: Any, result: Any, emit: Callable[..., Any]) -> None:
    operation = _binary(result, emit)

    @overload(symbol)
    def choose(left: Any, right: Any) -> Any:
        def apply(left: Any, right: Any) -> Any:
            return operation(left, right)

        return apply if isinstance(left, _Vector) or isinstance(right, _Vector) else None


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    shape = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}"), arguments)


def _bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), ir.IntType(64))


def _multiply_add(builder: Any, *terms: Any) -> Any:
    kind = terms[0].type
    return _call(builder, f"fmuladd.v{WIDTH}{kind.element.intrinsic_name}", kind, *terms)


def _root(builder: Any, value: Any) -> Any:
    return _call(builder, f"sqrt.v{WIDTH}f64", _FLOATS, value)


def _polynomial(builder: Any, terms: Any, value: Any) -> Any:
    total = _FLOATS(float(terms[-1]))
    for term in terms[-2::-1].tolist():
        total = _multiply_add(builder, total, value, _FLOATS(term))
    return total


def _root_decay(builder: Any, square: Any) -> Any:
    """The odd and the even terms are polynomials in the square, so they need not wait for its root."""
    odd, even = (_polynomial(builder, _DECAY_TERMS[first::2], square) for first in (1, 0))
    return _multiply_add(builder, _root(builder, square), odd, even)


_define(operator.add, _lanes, ir.IRBuilder.fadd)
_define(operator.sub, _lanes, ir.IRBuilder.fsub)
_define(operator.mul, _lanes, ir.IRBuilder.fmul)
_define(operator.truediv, _lanes, ir.IRBuilder.fdiv)
_define(operator.lt, _mask, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define(operator.le, _mask, lambda builder, a, b: builder.fcmp_ordered("<=", a, b))
_define(operator.eq, _mask, lambda builder, a, b: builder.fcmp_ordered("==", a, b))
_define(operator.and_, _mask, ir.IRBuilder.and_)
_define(operator.or_, _mask, ir.IRBuilder.or_)

spread = _unary(_lanes, lambda builder, value: value)
"""One number in every lane."""
root = _unary(_lanes, _root)
magnitude = _unary(_lanes, lambda builder, value: _call(builder, f"fabs.v{WIDTH}f64", _FLOATS, value))
decay = _unary(_lanes, lambda builder, value: _polynomial(builder, _DECAY_TERMS, value))
"""exp(-u) for u from 0 to 1, within 2e-14. A polynomial runs in all lanes at once, and exp does not."""
root_decay = _unary(_lanes, _root_decay)
"""``decay(root(u))``, sooner."""
smaller = _binary(_lanes, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
larger = _binary(_lanes, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), a, b))
bits = _unary(types.int64, _bits)
"""A comparison as a whole number whose bit i is lane i."""


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    return _lanes(mask, chosen, otherwise), _lowered(ir.IRBuilder.select)


@intrinsic
def multiply_add(typing: Any, one: Any, other: Any, addend: Any) -> Any:
    """In one instruction, where the processor has it."""
    return _signature(_lanes, one, other, addend), _lowered(_multiply_add)


@intrinsic
def count_bits(typing: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The position of the lowest bit that is set."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.int64), emit


@intrinsic
def highest_bit(typing: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sub(values[0].type(63), builder.ctlz(values[0], cgutils.false_bit))

    return types.int64(types.int64), emit


def _lanes_in(array: Any) -> Any:
    if array.dtype not in _LANES_OF or array.layout != "C":
        raise TypeError(f"Lanes need a C-ordered array of floats, not {array}.")
    return _LANES_OF[array.dtype]


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, index = signature.args[:2]
    position = cgutils.unpack_tuple(builder, values[1]) if isinstance(index, types.BaseTuple) else [values[1]]
    position += [context.get_constant(types.intp, 0)] * (kind.ndim - len(position))
    array = context.make_array(kind)(context, builder, values[0])
    first = cgutils.get_item_pointer(context, builder, kind, array, position)
    return builder.bitcast(first, _REGISTERS[_lanes_in(kind)].as_pointer())


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The ``WIDTH`` values from ``array[index]`` on. The caller makes sure that they exist."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(
            _address(context, builder, signature, values), align=4, typ=_REGISTERS[_lanes_in(array)]
        )

    return _lanes_in(array)(array, index), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """The reverse of ``load``."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return types.none(array, index, _lanes_in(array)), emit
