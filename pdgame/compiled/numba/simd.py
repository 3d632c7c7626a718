"""Machine code for the vector formulas of `linear`. Importing this module imports numba.

LLVM's own vectoriser suits long loops: it tests for overlap, takes sixteen numbers at a time, and
leaves up to fifteen to a scalar loop. Most rows here are shorter than that. These loops take eight
numbers at a time, and then four, two and one. They are also far less code to compile.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_WIDTHS = (8, 4, 2, 1)
_FUSED = ("contract",)  # A product and a sum may be one instruction.


@dataclass(frozen=True)
class _Lanes:
    """Several numbers in a register, with the arithmetic that a formula uses."""

    builder: Any
    value: Any

    def __add__(self, other: "_Lanes") -> "_Lanes":
        return _Lanes(self.builder, self.builder.fadd(self.value, other.value, flags=_FUSED))

    def __sub__(self, other: "_Lanes") -> "_Lanes":
        return _Lanes(self.builder, self.builder.fsub(self.value, other.value, flags=_FUSED))

    def __mul__(self, other: "_Lanes") -> "_Lanes":
        return _Lanes(self.builder, self.builder.fmul(self.value, other.value, flags=_FUSED))


def vector_loop(formula: Callable[..., Any], *, summed: bool) -> Callable[..., Any]:
    """Source for numba that runs the formula along its first argument, which is an array.

    The values are summed, or else stored in the first arguments.
    """

    def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
        kinds, values = signature.args[0], cgutils.unpack_tuple(builder, packed[0])
        operands = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else context.cast(builder, value, kind, types.float64)
            for kind, value in zip(kinds, values, strict=True)
        ]
        total = _emit(builder, formula, operands, summed)
        return total if summed else context.get_dummy_value()

    @intrinsic  # type: ignore[untyped-decorator]
    def loop(_: Any, arguments: Any) -> Any:
        if all(kind.layout == "C" for kind in arguments if isinstance(kind, types.Array)):
            return (types.float64 if summed else types.none)(arguments), generate
        return None

    return lambda *arguments: loop(arguments)


def tile_product(rows: int, columns: int) -> Callable[..., Any]:
    """Source for numba of `linear.subtract_tile`."""
    vector = ir.VectorType(ir.DoubleType(), 4)

    def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
        values = cgutils.unpack_tuple(builder, packed[0])
        target, left, right = (
            context.make_array(signature.args[0][k])(context, builder, values[k]) for k in (0, 1, 3)
        )
        pitch, right_pitch, inner = values[2], values[4], values[5]

        def at(row: Any, pitch: Any, column: int) -> Any:
            return builder.add(builder.mul(row, pitch), pitch.type(column))

        strips = range(0, columns, 4)
        places = {(r, c): at(pitch.type(r), pitch, c) for r in range(rows) for c in strips}
        sums = {
            key: cgutils.alloca_once_value(builder, _load(builder, target, place, vector).value)
            for key, place in places.items()
        }
        with cgutils.for_range(builder, inner) as k:
            row = {c: _load(builder, right, at(k.index, right_pitch, c), vector) for c in strips}
            for r in range(rows):
                number = builder.load(builder.gep(left.data, [builder.add(places[r, 0], k.index)]))
                factor = _load(builder, number, None, vector)
                for c in strips:
                    rest = _Lanes(builder, builder.load(sums[r, c])) - factor * row[c]
                    builder.store(rest.value, sums[r, c])
        for key, place in places.items():
            builder.store(
                builder.load(sums[key]), _address(builder, target, place, vector), align=8
            )
        return context.get_dummy_value()

    tile = intrinsic(lambda _, arguments: (types.none(arguments), generate))
    return lambda *arguments: tile(arguments)


def _emit(builder: Any, formula: Callable[..., Any], operands: list[Any], summed: bool) -> Any:
    length = builder.extract_value(operands[0].shape, 0)
    index, total = length.type, None
    for width in _WIDTHS:
        vector = ir.VectorType(ir.DoubleType(), width)
        # What the wider passes have summed is folded in half for this one.
        start = vector(None) if total is None else _fold(builder, total, width)
        running = cgutils.alloca_once_value(builder, start)
        if width == _WIDTHS[0]:
            turns = cgutils.for_range(builder, builder.udiv(length, index(width)))
        else:
            is_due = builder.icmp_unsigned("!=", builder.and_(length, index(width)), index(0))
            turns = builder.if_then(is_due)
        with turns as turn:
            if width == _WIDTHS[0]:
                at = builder.mul(turn.index, index(width))
            else:
                at = builder.and_(length, index(-2 * width))
            result = formula(*(_load(builder, operand, at, vector) for operand in operands))
            if summed:
                builder.store((_Lanes(builder, builder.load(running)) + result).value, running)
            else:
                results = result if isinstance(result, tuple) else (result,)
                for target, lanes in zip(operands, results, strict=False):
                    builder.store(lanes.value, _address(builder, target, at, vector), align=8)
        total = builder.load(running)
    return builder.extract_element(total, index(0))


def _address(builder: Any, array: Any, at: Any, vector: Any) -> Any:
    return builder.bitcast(builder.gep(array.data, [at]), vector.as_pointer())


def _load(builder: Any, operand: Any, at: Any, vector: Any) -> _Lanes:
    if not isinstance(operand, ir.Value):
        return _Lanes(builder, builder.load(_address(builder, operand, at, vector), align=8))
    single = builder.insert_element(vector(None), operand, ir.IntType(32)(0))
    return _Lanes(builder, _pick(builder, single, [0] * vector.count))


def _fold(builder: Any, value: Any, width: int) -> Any:
    halves = (_pick(builder, value, list(range(k, k + width))) for k in (0, width))
    return builder.fadd(*halves)


def _pick(builder: Any, value: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.VectorType(ir.IntType(32), len(lanes))(lanes))
