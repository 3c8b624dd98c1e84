"""Sixteen float32 values that compiled code treats as one number.

numba vectorises only long, simple loops. The short ones of a pitch tracker or an FFT run several
times faster when the vectors are spelled out. LLVM maps them onto whatever the processor has.

These functions work only inside `compiled` code. Arrays are contiguous float32, indexed as if flat,
and bounds are not checked. numba's cache does not see edits to this file: delete `__pycache__`.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.extending import lower_builtin, models, register_model, type_callable

Function = TypeVar("Function", bound=Callable[..., Any])
LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)
_INTEGERS = ir.VectorType(_INDEX, LANES)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def compiled(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk."""
    jit = partial(njit, nogil=True, error_model="numpy", forceinline=True)
    try:
        return cast(Function, jit(cache=True)(function))
    except RuntimeError:  # Nowhere can be written to, as in some containers.
        return cast(Function, jit()(function))


def _operand(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """An array as the address of its data, and a number as that number in every lane."""
    if isinstance(kind, types.Array):
        if kind.dtype != types.float32 or kind.layout != "C":
            raise TypeError(f"Lanes need a contiguous float32 array, not {kind}.")
        return context.make_array(kind)(context, builder, value).data
    if kind == _LANES:
        return value
    first = builder.insert_element(
        _VECTOR(None), context.cast(builder, value, kind, types.float32), _INDEX(0)
    )
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Whole numbers that follow an array are positions in it.
        indexed = isinstance(signature.args[0], types.Array)
        operands = (
            value if indexed and isinstance(kind, types.Integer) else _operand(context, builder, kind, value)
            for kind, value in zip(signature.args, values, strict=True)
        )
        return emit(builder, *operands)

    return lower


def _operation(returns: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a function that emits LLVM code callable, without its `builder`, from compiled code."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        type_callable(emit)(lambda _: _typer(returns, emit.__code__.co_argcount - 1))
        lower_builtin(emit, types.VarArg(types.Any))(_lowering(emit))
        return emit

    return define


def _typer(returns: Any, count: int) -> Callable[..., Any]:
    # numba reads a typer's signature, which therefore cannot be variadic.
    typers: list[Callable[..., Any]] = [
        lambda a: returns,
        lambda a, b: returns,
        lambda a, b, c: returns,
        lambda a, b, c, d: returns,
    ]
    return typers[count - 1]


def _llvm(builder: Any, name: str, returns: Any, *operands: Any) -> Any:
    kind = ir.FunctionType(returns, [operand.type for operand in operands])
    function = builder.module.declare_intrinsic(f"llvm.{name}.v{LANES}f32", fnty=kind)
    return builder.call(function, operands, fastmath=("nnan", "nsz", "reassoc"))


def _address(builder: Any, array: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(array, [start]), _VECTOR.as_pointer())


@_operation(_LANES)
def load(builder: Any, array: Any, start: Any) -> Any:
    return builder.load(_address(builder, array, start), align=4, typ=_VECTOR)


@_operation(types.none)
def store(builder: Any, array: Any, start: Any, values: Any) -> Any:
    builder.store(values, _address(builder, array, start), align=4)


@_operation(_LANES)
def gather(builder: Any, array: Any, start: Any, step: Any) -> Any:
    """Every `step`th value from `start`."""
    values = _VECTOR(None)
    for lane in range(LANES):
        position = builder.add(start, builder.mul(step, step.type(lane)))
        values = builder.insert_element(values, builder.load(builder.gep(array, [position])), _INDEX(lane))
    return values


@_operation(_LANES)
def full(builder: Any, number: Any) -> Any:
    return number


@_operation(_LANES)
def sqrt(builder: Any, values: Any) -> Any:
    return _llvm(builder, "sqrt", _VECTOR, values)


@_operation(_LANES)
def if_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


@_operation(_LANES)
def minimum(builder: Any, left: Any, right: Any) -> Any:
    return if_less(builder, left, right, left, right)


@_operation(types.float32)
def least(builder: Any, values: Any) -> Any:
    return _llvm(builder, "vector.reduce.fmin", ir.FloatType(), values)


@_operation(types.float32)
def total(builder: Any, values: Any) -> Any:
    return _llvm(builder, "vector.reduce.fadd", ir.FloatType(), ir.FloatType()(0), values)


@_operation(_LANES)
def add_pair_products(builder: Any, sums: Any, left: Any, right: Any) -> Any:
    """Read each lane of `sums` as an int32, and add the dot product of two int16 pairs to it.

    This does twice the work of a float multiply-add in the same time. See `from_integers`.
    """
    shorts, wide = (ir.VectorType(ir.IntType(bits), 2 * LANES) for bits in (16, 32))
    products = builder.mul(*(builder.sext(builder.bitcast(side, shorts), wide) for side in (left, right)))
    halves = (_INTEGERS(list(range(first, 2 * LANES, 2))) for first in (0, 1))
    pairs = builder.add(*(builder.shuffle_vector(products, products, half) for half in halves))
    return builder.bitcast(builder.add(builder.bitcast(sums, _INTEGERS), pairs), _VECTOR)


@_operation(_LANES)
def from_integers(builder: Any, sums: Any) -> Any:
    return builder.sitofp(builder.bitcast(sums, _INTEGERS), _VECTOR)


def _define_arithmetic(symbol: Any, instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda left, right: _LANES if _LANES in (left, right) else None)
    lower = _lowering(lambda builder, *pair: getattr(builder, instruction)(*pair, flags=("contract",)))
    for kinds in (_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes):
        lower_builtin(symbol, *kinds)(lower)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_arithmetic(getattr(operator, _name), _instruction)
    _define_arithmetic(getattr(operator, f"i{_name}"), _instruction)
