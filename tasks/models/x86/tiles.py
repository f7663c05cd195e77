"""Matrix products for chips with AVX-512 or AVX2, one tile of the result at a time (Goto and van de Geijn, 2008).

A tile's sums stay in registers. No compiler finds this loop by itself, so it is written in LLVM's own terms.
It is compiled into `layers`, and Numba's cache watches only that file, so a change here needs one there.
"""

from copy import copy
from itertools import product
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from picsense.tasks.models.devices import vector_instructions

# By instruction set: the 32-bit words in a register, each a float or four bytes; the rows of a tile whose sums fit the
# registers; and the words to fetch at each step or stretch, so that the tiles of 196 tokens fetch the next COLUMNS.
SHAPES = {"vnni": (16, 14, 3), "avx512": (16, 7, 20), "avx2": (8, 4, 6)}
LANES, ROWS, WORDS_AHEAD = SHAPES[vector_instructions() or "avx2"]
VNNI, COLUMNS = vector_instructions() == "vnni", 2 * LANES
STRETCH = 16  # words whose products are summed in 16 bits, without VNNI
MULTIPLY_BYTES = "x86.avx512.pmaddubs.w.512" if LANES == 16 else "x86.avx2.pmadd.ub.sw"
MULTIPLY_HALVES = "x86.avx512.pmaddw.d.512" if LANES == 16 else "x86.avx2.pmadd.wd"
PLACES = list(product(range(ROWS), range(0, COLUMNS, LANES)))

WORD, FLOAT = ir.IntType(32), ir.FloatType()
WORDS, FLOATS = ir.VectorType(WORD, LANES), ir.VectorType(FLOAT, LANES)
HALVES, BYTES = ir.VectorType(ir.IntType(16), 2 * LANES), ir.VectorType(ir.IntType(8), 4 * LANES)
FOR_READING = WORD(0), WORD(2), WORD(1)  # as data, and into the second-level cache

intrinsic: Any = extending.intrinsic  # its annotations do not know that callers leave the first argument out


class Matrix:
    """Emits the loads and stores of a 2-D array whose rows are contiguous. Columns are counted in words."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        array = context.make_array(kind)(context, builder, value)
        self.builder, self.start = builder, builder.bitcast(array.data, cgutils.voidptr_t)
        self.height, self.stride = (builder.extract_value(one, 0) for one in (array.shape, array.strides))

    def address(self, row: Any, column: Any, kind: Any = FLOATS) -> Any:
        builder = self.builder
        row, column = (cgutils.intp_t(n) if isinstance(n, int) else n for n in (row, column))
        start = builder.bitcast(builder.gep(self.start, [builder.mul(row, self.stride)]), WORD.as_pointer())
        return builder.bitcast(builder.gep(start, [column]), kind.as_pointer())

    def part(self, row: Any, column: Any, height: int) -> Matrix:
        part = copy(self)
        part.start, part.height = self.address(row, column, ir.IntType(8)), cgutils.intp_t(height)
        return part

    def load(self, row: Any, column: Any) -> Any:
        return self.builder.load(self.address(row, column), align=4)

    def repeat(self, row: Any, column: Any) -> Any:
        """One word in every lane."""
        word = self.builder.load(self.address(row, column, FLOAT))
        first = self.builder.insert_element(FLOATS(None), word, WORD(0))
        return self.builder.shuffle_vector(first, first, WORDS(None))

    def store(self, row: int, column: int, vector: Any) -> None:
        self.builder.store(vector, self.address(row, column), align=4)


def _call(builder: Any, name: str, *arguments: Any, result: Any = None) -> Any:
    """One of LLVM's intrinsics. By default, the result is of its first argument's type."""
    kind = ir.FunctionType(result or arguments[0].type, [one.type for one in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments)


def _add_floats(builder: Any, sums: Any, left: Any, right: Any) -> Any:
    return _call(builder, f"fma.v{LANES}f32", left, right, sums)


def _add_bytes(builder: Any, sums: Any, left: Any, right: Any) -> Any:
    """To each lane, the four products of its unsigned and signed bytes."""
    operands = (builder.bitcast(one, BYTES) for one in (left, right))
    return _call(builder, "x86.avx512.vpdpbusd.512", sums, *operands)


def _add_pairs(builder: Any, sums: Any, left: Any, right: Any) -> Any:
    """To each half of a lane, the two products of its bytes."""
    operands = (builder.bitcast(one, BYTES) for one in (left, right))
    return builder.add(sums, _call(builder, MULTIPLY_BYTES, *operands, result=HALVES))


def _sums(
    builder: Any, left: Matrix, right: Matrix, starts: list[Any], add: Any, ahead: Any = None
) -> list[Any]:
    """The tile, added to `starts`, at each of PLACES."""
    sums = [cgutils.alloca_once_value(builder, start) for start in starts]
    with cgutils.for_range(builder, right.height) as step:
        if ahead:
            ahead(step.index)
        columns = {column: right.load(step.index, column) for column in range(0, COLUMNS, LANES)}
        for total, (row, column) in zip(sums, PLACES, strict=True):
            builder.store(
                add(builder, builder.load(total), left.repeat(row, step.index), columns[column]), total
            )
    return list(map(builder.load, sums))


def _sums_by_stretches(builder: Any, left: Matrix, right: Matrix, ahead: Any) -> list[Any]:
    """Widening to 32 bits costs as much as multiplying, so it is done once a stretch and not at each step.

    Each stretch of `right` begins with a row that its sums start from. They may wrap, but must end within 16 bits.
    """
    sums, number = [cgutils.alloca_once_value(builder, WORDS(None)) for _ in PLACES], cgutils.intp_t
    with cgutils.for_range(builder, builder.udiv(right.height, number(STRETCH + 1))) as stretch:
        ahead(stretch.index)
        codes = left.part(0, builder.mul(stretch.index, number(STRETCH)), ROWS)
        panel = right.part(builder.mul(stretch.index, number(STRETCH + 1)), 0, STRETCH + 1)
        starts = [builder.bitcast(panel.load(0, column), HALVES) for _, column in PLACES]
        halves = _sums(builder, codes, panel.part(1, 0, STRETCH), starts, _add_pairs)
        for total, half in zip(sums, halves, strict=True):
            widened = _call(builder, MULTIPLY_HALVES, half, HALVES(1), result=WORDS)
            builder.store(builder.add(builder.load(total), widened), total)
    return list(map(builder.load, sums))


@intrinsic
def float_tile(_: Any, left: Any, right: Any, out: Any) -> Any:
    """out = left @ right, for left (ROWS, depth) and right (depth, COLUMNS)."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        left, right, out = (
            Matrix(context, builder, *one) for one in zip(signature.args, values, strict=True)
        )
        tile = _sums(builder, left, right, [FLOATS(None)] * len(PLACES), _add_floats)
        for place, sums in zip(PLACES, tile, strict=True):
            out.store(*place, sums)

    return types.void(left, right, out), emit


@intrinsic
def byte_tile(_: Any, left: Any, ranges: Any, right: Any, scales: Any, out: Any, later: Any) -> Any:
    """out = (left * step + least) @ (right * scale) + bias, while `later` is fetched into the cache.

    left is (ROWS, depth) unsigned bytes, and ranges each row's step and least value. right is (depth / 4, COLUMNS)
    words of four signed bytes, and scales the rows of each column's scale, sum of weights and bias.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        left, ranges, right, scales, out, later = (
            Matrix(context, builder, *one) for one in zip(signature.args, values, strict=True)
        )

        def ahead(step: Any) -> None:
            kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, WORD, WORD, WORD])
            fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
            address = later.address(0, builder.mul(step, step.type(WORDS_AHEAD)), ir.IntType(8))
            builder.call(fetch, [address, *FOR_READING])

        if VNNI:
            tile = _sums(builder, left, right, [WORDS(None)] * len(PLACES), _add_bytes, ahead)
        else:
            tile = _sums_by_stretches(builder, left, right, ahead)
        for (row, column), sums in zip(PLACES, tile, strict=True):
            scale, weight, bias = (scales.load(one, column) for one in range(3))
            steps = builder.fmul(builder.sitofp(sums, FLOATS), ranges.repeat(row, 0))
            offset = _add_floats(builder, bias, ranges.repeat(row, 1), weight)
            out.store(row, column, _add_floats(builder, offset, steps, scale))

    return types.void(left, ranges, right, scales, out, later), emit


@intrinsic
def larger(_: Any, first: Any, second: Any) -> Any:
    """As `max`, whose care for NaN keeps a loop from being vectorised."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, "maxnum.f32", *values)

    return types.float32(types.float32, types.float32), emit
