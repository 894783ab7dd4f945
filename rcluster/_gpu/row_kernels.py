"""The Triton kernels that read rows in float64, with the processor's order of arithmetic.

All are launched with `EXACT`, and none is compiled anew for another number of rows.
"""

from typing import NamedTuple

import triton
import triton.language as tl
from torch import Tensor

from rcluster._algorithms.shards import transforms
from rcluster._runtime import simd

EXACT = {"enable_fp_fusion": False}
MAGNIFIED = tl.constexpr(2.0**12)  # keeps a frame's small offsets out of float16's subnormals
MOST_DOMINANT = tl.constexpr(4)
ROWS_IN_PROGRAM, COLUMNS_IN_STEP = tl.constexpr(64), tl.constexpr(16)

_LINE, _LEAST_SQUARE = tl.constexpr(simd.LINE), tl.constexpr(transforms.LEAST_SQUARE)


class DevicePoints(NamedTuple):
    """Rows of any real type and layout, with their transform; as `Points` on the processor."""

    rows: Tensor
    row_stride: int
    column_stride: int
    p: int
    shift: Tensor
    scale: Tensor
    factors: Tensor
    weights: Tensor


class DeviceFrame(NamedTuple):
    """A `Frame`, and the columns that are so dominant that they are kept out of the product."""

    origin: Tensor
    unit: Tensor  # one number, times `MAGNIFIED`
    places: Tensor  # of each column among the dominant ones, or -1


class DeviceCodes(NamedTuple):
    """Rows in the units of a frame, cut off at its edges and rounded."""

    codes: Tensor  # (n, padded p), float16; 0 in the dominant columns
    dominant: Tensor  # (n, `MOST_DOMINANT`), float32
    norms: Tensor  # of `codes`, squared
    residuals: Tensor  # what the rounding lost
    reaches: Tensor  # and together with the cutting off


@triton.jit
def values_at(
    points: DevicePoints, rows: tl.tensor, columns: tl.tensor, wanted: tl.tensor
) -> tl.tensor:
    """Return values as `transformed` does, and 0 past a row's end; the arguments broadcast."""
    exists = columns < points.p
    places = rows.to(tl.int64) * points.row_stride + columns.to(tl.int64) * points.column_stride
    raw = tl.load(points.rows + places, wanted & exists, 0)
    if raw.dtype.is_floating() and raw.dtype.primitive_bitwidth < 32:
        raw = raw.to(tl.float32)
    shift = tl.load(points.shift + columns, exists, 0)
    scale = tl.load(points.scale + columns, exists, 0)
    return (raw.to(tl.float64) - shift) * scale * tl.load(points.factors + rows, wanted, 0)


@triton.jit
def rows_of_program(n: int) -> tuple[tl.tensor, tl.tensor]:
    """Return this program's rows, and which of them exist."""
    rows = tl.program_id(0).to(tl.int64) * ROWS_IN_PROGRAM + tl.arange(0, ROWS_IN_PROGRAM)
    return rows, rows < n


@triton.jit(do_not_specialize=["n"])
def fill_extremes(points: DevicePoints, out: tl.tensor, first_unusable: tl.tensor, n: int) -> None:
    """Find each program's least values, negated values and sizes other than 0: (programs, 3, p)."""
    columns = tl.program_id(1) * COLUMNS_IN_STEP + tl.arange(0, COLUMNS_IN_STEP)
    lows = tl.full((ROWS_IN_PROGRAM, COLUMNS_IN_STEP), float("inf"), tl.float64)
    negated, smallest, unusable = lows, lows, tl.zeros(lows.shape, tl.int32) + n
    for first in range(tl.program_id(0) * ROWS_IN_PROGRAM, n, tl.num_programs(0) * ROWS_IN_PROGRAM):
        rows = first + tl.arange(0, ROWS_IN_PROGRAM)[:, None]
        values = values_at(points, rows, columns[None, :], rows < n)
        counts, sizes = tl.load(points.weights + rows, rows < n, 0) > 0, tl.abs(values)
        lows = tl.where(counts & (values < lows), values, lows)
        negated = tl.where(counts & (-values < negated), -values, negated)
        smallest = tl.where(counts & (sizes > 0) & (sizes < smallest), sizes, smallest)
        unusable = tl.where(sizes < float("inf"), unusable, tl.minimum(unusable, rows))
    own, exists = out + tl.program_id(0) * 3 * points.p + columns, columns < points.p
    tl.store(own, tl.min(lows, 0), exists)
    tl.store(own + points.p, tl.min(negated, 0), exists)
    tl.store(own + 2 * points.p, tl.min(smallest, 0), exists)
    tl.atomic_min(first_unusable, tl.min(unusable), sem="relaxed")


@triton.jit(do_not_specialize=["n"])
def encode(
    points: DevicePoints, frame: DeviceFrame, out: DeviceCodes, n: int, LENGTH: tl.constexpr
) -> None:
    """Round the rows, and measure what that lost."""
    rows, inside = rows_of_program(n)
    norms = tl.zeros((ROWS_IN_PROGRAM, COLUMNS_IN_STEP), tl.float64)
    lost, all_lost, sizes, unit = norms, norms, norms, tl.load(frame.unit)
    for start in range(0, LENGTH, COLUMNS_IN_STEP):
        columns = start + tl.arange(0, COLUMNS_IN_STEP)[None, :]
        values = values_at(points, rows[:, None], columns, inside[:, None])
        offsets = (values - tl.load(frame.origin + columns, columns < points.p, 0)) * unit
        cut = tl.where(
            offsets > -MAGNIFIED, tl.where(offsets < MAGNIFIED, offsets, MAGNIFIED), -MAGNIFIED
        )
        places = tl.load(frame.places + columns, columns < points.p, -1)
        singles = cut.to(tl.float32)
        codes = tl.where(places < 0, singles, 0).to(tl.float16)
        tl.store(out.codes + rows[:, None] * LENGTH + columns, codes, inside[:, None])
        tl.store(
            out.dominant + rows[:, None] * MOST_DOMINANT + places,
            singles,
            inside[:, None] & (places >= 0),
        )
        coded = codes.to(tl.float32).to(tl.float64)
        kept = tl.where(places < 0, coded, singles.to(tl.float64))
        norms, sizes = norms + coded * coded, sizes + cut * cut
        lost += (cut - kept) * (cut - kept)
        all_lost += (offsets - kept) * (offsets - kept)
    margin = tl.sqrt(tl.sum(sizes, 1)) * 2.0**-36 + 2.0**-60  # for rounding and underflow besides
    tl.store(out.norms + rows, tl.sum(norms, 1), inside)
    tl.store(out.residuals + rows, tl.sqrt(tl.sum(lost, 1)) + margin, inside)
    tl.store(out.reaches + rows, tl.sqrt(tl.sum(all_lost, 1)) + margin, inside)


@triton.jit
def _square_by_lines(
    points: DevicePoints, rows: tl.tensor, inside: tl.tensor, centres: tl.tensor
) -> tuple[tl.tensor, tl.tensor]:
    """Add the squared gaps to each row's own of `centres` in each lane of a line, then across it.

    Also tell whether all the gaps are 0.
    """
    lanes, by_lane = tl.arange(0, _LINE)[None, :], tl.zeros((ROWS_IN_PROGRAM, _LINE), tl.float64)
    differs = tl.zeros((ROWS_IN_PROGRAM, _LINE), tl.int32)
    total = tl.zeros((ROWS_IN_PROGRAM,), tl.float64)
    for start in range(0, points.p, _LINE):
        theirs = tl.load(
            centres[:, None] + start + lanes, inside[:, None] & (start + lanes < points.p), 0
        )
        gaps = values_at(points, rows[:, None], start + lanes, inside[:, None]) - theirs
        by_lane, differs = by_lane + gaps * gaps, differs | (gaps != 0).to(tl.int32)
    for lane in tl.static_range(_LINE):
        total += tl.sum(tl.where(lanes == lane, by_lane, 0.0), 1)
    return total, tl.max(differs, 1) == 0


@triton.jit(do_not_specialize=["n"])
def fill_factors(points: DevicePoints, origin: tl.tensor, out: tl.tensor, n: int) -> None:
    """Find the factors for the cosine, given `points` whose own are 1."""
    rows, inside = rows_of_program(n)
    square, is_zero = _square_by_lines(points, rows, inside, origin + 0 * rows)
    is_sound = (square > tl.full((ROWS_IN_PROGRAM,), _LEAST_SQUARE, tl.float64)) & (
        square < float("inf")
    )
    factors = tl.where(is_sound, 1 / tl.sqrt(square), float("nan"))
    tl.store(out + rows, tl.where(is_zero, 0, factors), inside)


@triton.jit(do_not_specialize=["n"])
def fill_squares(
    points: DevicePoints, centres: tl.tensor, stride: int, labels: tl.tensor, out: tl.tensor, n: int
) -> None:
    """Find each row's squared distance to the centre of its label."""
    rows, inside = rows_of_program(n)
    own = centres + tl.load(labels + rows, inside, 0).to(tl.int64) * stride
    tl.store(out + rows, _square_by_lines(points, rows, inside, own)[0], inside)
