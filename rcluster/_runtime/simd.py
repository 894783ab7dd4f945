"""Packs: `LANES` doubles that kernels compute on at once, one object to a lane.

Each lane goes through exactly the operations that are written, so a formula on packs rounds as
it does on numbers. Packs take ``+ - * /``, comparisons and `abs`, with a number on either side.
A *line* is a pack of only `LINE` lanes, for work along rows, which are often short.
*Singles* are a pack of float32, for bounds: they take the same operations, but not with doubles.

LLVM splits them over whichever registers the processor has. The Python bodies below define what
each operation means, and run when a kernel is interpreted.
"""

import functools
import math
import operator
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from rcluster._runtime import lowering
from rcluster._runtime.arrays import Bools, Floats
from rcluster._runtime.lowering import LANES as LANES
from rcluster._runtime.lowering import LINE as LINE
from rcluster._runtime.lowering import MASK, OPERAND, PACK, SINGLES, Emitter, lowered

Pack: TypeAlias = Floats
Mask: TypeAlias = Bools

_LINE = lowering.Pack(LINE)
_PLACES = (types.Array, types.Integer), (types.Array, types.Integer, types.Integer)


def padded(n: int, lanes: int = LANES) -> int:
    """Round `n` up to a whole number of packs, or of lines."""
    return -(-n // lanes) * lanes


def padded_zeros(rows: int, n: int) -> Floats:
    """Allocate `rows` rows of at least `n` zeros, to be read in packs.

    A row's length is an odd number of packs, since a power of two would send the same column of
    every row to one cache set.
    """
    return aligned_zeros(rows, padded(n) | LANES)


def aligned_zeros(rows: int, width: int) -> Floats:
    """Allocate a matrix of zeros that starts on a cache line."""
    raw = np.zeros(rows * width + LINE)
    skip = -raw.ctypes.data // 8 % LINE
    return raw[skip : skip + rows * width].reshape(rows, width)


def aligned_as(shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """Like `aligned_zeros`, in any `dtype`; the array must fill whole doubles."""
    doubles = math.prod(shape) * np.dtype(dtype).itemsize // 8
    return aligned_zeros(1, doubles).view(dtype).reshape(shape)


def _lanes(array: NDArray[Any], index: tuple[Any, ...], count: int) -> NDArray[Any]:
    start = index[-1]
    found = (array if array.ndim == 1 else array[index[0]])[start : start + count]
    if len(found) < count:
        raise IndexError(f"{count} lanes at {index} leave an array of shape {array.shape}")
    return found


@lowered(PACK, *_PLACES, emit=Emitter.load)
def load(array: NDArray[Any], *index: int) -> Pack:
    """Read the pack at ``array[index]``, along a contiguous last axis, as doubles."""
    return _lanes(array, index, LANES).astype(np.float64)


@lowered(_LINE, *_PLACES, emit=Emitter.load)
def load_line(array: NDArray[Any], *index: int) -> Pack:
    """Like `load`, for a line."""
    return _lanes(array, index, LINE).astype(np.float64)


@lowered(SINGLES, *_PLACES, emit=Emitter.load)
def load_singles(array: NDArray[Any], *index: int) -> Pack:
    """Like `load`, as singles."""
    return _lanes(array, index, LANES).astype(np.float32)


@lowered(SINGLES, (types.Number,), emit=lambda e: e.pack(0))
def splat_single(value: float) -> Pack:
    """Like `splat`, as singles."""
    return np.full(LANES, value, np.float32)


@lowered(SINGLES, (lowering.Pack,), emit=Emitter.converted)
def narrowed(pack: Pack) -> Pack:
    """Round doubles to singles."""
    return pack.astype(np.float32)


@lowered(PACK, (lowering.Singles,), emit=Emitter.converted, widens=True)
def widened(singles: Pack) -> Pack:
    """Turn singles into doubles."""
    return singles.astype(np.float64)


@lowered(PACK, _PLACES[1], emit=Emitter.load_some)
def load_some(matrix: NDArray[Any], row: int, start: int) -> Pack:
    """Read a pack along a row, whatever the matrix's strides; lanes past the row's end are 0."""
    pack, some = np.zeros(LANES), matrix[row, start : start + LANES]
    pack[: some.size] = some
    return pack


@lowered(_LINE, _PLACES[1], emit=Emitter.load_some)
def load_some_line(matrix: NDArray[Any], row: int, start: int) -> Pack:
    """Like `load_some`, for a line."""
    return load_some(matrix, row, start)[:LINE]


@lowered(types.none, *((*place, OPERAND) for place in _PLACES), emit=Emitter.store)
def store(array: NDArray[Any], *index_then_pack: Any) -> None:
    """Write a pack or a line from ``array[index]`` onwards; a number fills a pack."""
    pack = index_then_pack[-1]
    _lanes(array, index_then_pack[:-1], len(pack) if type(pack) is np.ndarray else LANES)[:] = pack


@lowered(types.none, (*_PLACES[1], lowering.Pack, lowering.Pack), emit=Emitter.add_steps)
def add_steps(totals: NDArray[np.int64], row: int, start: int, pack: Pack, origin: Pack) -> None:
    """Add how many doubles each lane of `pack` lies above that of `origin`; both are positive."""
    _lanes(totals, (row, start), len(pack))[:] += pack.view(np.int64) - origin.view(np.int64)


@lowered(types.none, *_PLACES, emit=lambda e: e.prefetch(LANES))
def prefetch(array: NDArray[Any], *index: int) -> None:
    """Hint that a pack will soon be read; the index may lie outside the array."""


@lowered(types.none, *_PLACES, emit=lambda e: e.prefetch(1))
def prefetch_value(array: NDArray[Any], *index: int) -> None:
    """Like `prefetch`, for one value."""


@lowered(PACK, (OPERAND,) * 3, emit=lambda e: e.intrinsic("fmuladd", *map(e.pack, range(3))))
def multiply_add(left: Pack, right: Pack | float, addend: Pack) -> Pack:
    """Return ``left * right + addend``, perhaps with one rounding, so never for R's arithmetic."""
    return left * right + addend


@lowered(PACK, (OPERAND,) * 3, emit=lambda e: e.intrinsic("fma", *map(e.pack, range(3))))
def fused_multiply_add(left: float, right: Pack, addend: Pack) -> Pack:
    """Return ``left * right + addend`` of finite numbers with one rounding, on any processor."""
    pairs = zip(map(Fraction, right), map(Fraction, addend), strict=True)
    return np.array([float(Fraction(left) * factor + term) for factor, term in pairs])


@lowered(PACK, (types.Array, lowering.Pack), emit=Emitter.gather)
def gather(array: Floats, positions: Pack) -> Pack:
    """Read `array` at each lane's position."""
    return array[positions.astype(np.intp)]


@lowered(PACK, (types.Number,), emit=lambda e: e.pack(0))
def splat(value: float) -> Pack:
    """Repeat `value` in every lane."""
    pack = np.empty(LANES)
    pack.fill(value)
    return pack


@lowered(PACK, (types.Number,), emit=Emitter.lane_numbers)
def count_from(start: int) -> Pack:
    """Return `start`, ``start + 1``, and so on."""
    return np.arange(start, start + LANES, dtype=np.float64)


@lowered(_LINE, (types.Number,), emit=Emitter.lane_numbers)
def count_line_from(start: int) -> Pack:
    """Like `count_from`, for a line."""
    return count_from(start)[:LINE]


@lowered(
    PACK,
    (lowering.Mask, OPERAND, OPERAND),
    emit=lambda e: e.builder.select(e.values[0], e.pack(1), e.pack(2)),
)
def where(mask: Mask, chosen: Pack | float, otherwise: Pack | float) -> Pack:
    """Choose lane by lane."""
    return np.where(mask, chosen, otherwise).astype(np.float64, copy=False)


@lowered(PACK, (OPERAND, OPERAND), emit=lambda e: e.select_if("<"))
def minimum(left: Pack | float, right: Pack | float) -> Pack:
    """Return the smaller of each lane; `right` where either is NaN."""
    return np.where(left < right, left, right)


@lowered(PACK, (OPERAND, OPERAND), emit=lambda e: e.select_if(">"))
def maximum(left: Pack | float, right: Pack | float) -> Pack:
    """Return the larger of each lane; `right` where either is NaN."""
    return np.where(left > right, left, right)


@lowered(PACK, (OPERAND,), emit=lambda e: e.intrinsic("sqrt", e.pack(0)))
def sqrt(pack: Pack) -> Pack:
    """Take square roots."""
    return np.sqrt(pack)


@lowered(PACK, (OPERAND, OPERAND), emit=lambda e: e.intrinsic("pow", e.pack(0), e.pack(1)))
def power(pack: Pack, exponent: float) -> Pack:
    """Raise each lane with the C library's ``pow``."""
    return np.array([lane**exponent for lane in pack])  # NumPy's arrays may use another


@lowered(MASK, (OPERAND,), emit=lambda e: e.builder.fcmp_ordered("ord", e.pack(0), e.pack(0)))
def is_number(pack: Pack) -> Mask:
    """Tell which lanes are not NaN."""
    return ~np.isnan(pack)


@lowered(types.boolean, (lowering.Mask,), emit=Emitter.any_lane)
def any_lane(mask: Mask) -> bool:
    """Tell whether `mask` holds anywhere."""
    return bool(np.count_nonzero(mask))


@lowered(
    types.float64,
    (types.Float, lowering.Pack),
    emit=lambda e: e.intrinsic("vector.reduce.fadd", *e.values, returns=e.values[0].type),
)
def add_in_order(total: float, pack: Pack) -> float:
    """Add the lanes to `total` one at a time, first to last, as a scalar loop would."""
    return float(functools.reduce(operator.add, pack.tolist(), total))


@lowered(
    types.float64,
    (lowering.Pack,),
    emit=lambda e: e.intrinsic(
        "vector.reduce.fmin", *e.values, returns=e.values[0].type.element, flags=("nnan",)
    ),
)
def smallest_lane(pack: Pack) -> float:
    """Return the least value in `pack`, which must hold no NaN."""
    return float(np.fmin.reduce(pack))


@lowered(types.int64, (lowering.Mask,), emit=Emitter.lane_bits)
def lane_bits(mask: Mask) -> int:
    """Return an integer with a bit set for each lane in which `mask` holds."""
    return sum(1 << lane for lane in np.flatnonzero(mask).tolist())


@lowered(
    types.int64, (types.Integer,), emit=lambda e: e.builder.cttz(e.values[0], ir.IntType(1)(0))
)
def lowest_bit(bits: int) -> int:
    """Return the place of the lowest bit that is set in a 64-bit integer."""
    return (int(bits) & -int(bits)).bit_length() - 1


@lowered(
    types.uint64,
    (types.Integer,),
    emit=lambda e: e.context.cast(e.builder, e.values[0], e.kinds[0], types.uint64),
)
def unsigned(index: int) -> int:
    """Tell numba that an index is not negative, which saves a test at each use.

    Use the result only to index: numba makes a float of its sum with a signed integer.
    """
    return index


@lowered(PACK, (lowering.Pack,), emit=lambda e: e.intrinsic("rint", *e.values))
def rounded_lanes(pack: Pack) -> Pack:
    """Round each lane to the nearest whole number."""
    return np.rint(pack)


@lowered(
    types.float64,
    (lowering.Pack,),
    emit=lambda e: e.intrinsic(
        "vector.reduce.fadd",
        ir.DoubleType()(-0.0),
        *e.values,
        returns=ir.DoubleType(),
        flags=("reassoc",),
    ),
)
def sum_of_lanes(pack: Pack) -> float:
    """Add the lanes in whichever order is quickest, so never for R's arithmetic."""
    return float(pack.sum())
