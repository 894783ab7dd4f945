"""The Triton kernels that add to exact totals. Those are integers, so any order gives the same."""

from typing import NamedTuple

import triton
import triton.language as tl
from torch import Tensor

from rcluster._gpu.row_kernels import (
    COLUMNS_IN_STEP,
    ROWS_IN_PROGRAM,
    DevicePoints,
    rows_of_program,
    values_at,
)


class DeviceTotals(NamedTuple):
    """The clusters' totals and their `FixedPoint`, in several copies, so that few adders queue."""

    totals: Tensor  # (copies, size); each begins with (k, limbs, width)
    rounders: Tensor
    copies: int
    size: int
    limbs: int
    width: int


@triton.jit(do_not_specialize=["n"])
def add_rows(points: DevicePoints, out: DeviceTotals, n: int, SQUARED: tl.constexpr) -> None:
    """Add all the rows, or their squares, to the totals of a single cluster."""
    rows, inside = rows_of_program(n)
    _move(points, rows, 0 * rows - 1, 0 * rows, inside, out, SQUARED)


@triton.jit
def move_rows(
    points: DevicePoints, movers: tl.tensor, length: tl.tensor, labels: tl.tensor, out: DeviceTotals
) -> None:
    """Move rows to the totals of their `labels`; `movers` pairs each with its label before."""
    count, stride = tl.load(length), tl.num_programs(0) * ROWS_IN_PROGRAM
    for first in range(tl.program_id(0) * ROWS_IN_PROGRAM, count, stride):
        places = first + tl.arange(0, ROWS_IN_PROGRAM).to(tl.int64)
        inside, pairs = places < count, movers + 2 * places
        rows, before = tl.load(pairs, inside, 0), tl.load(pairs + 1, inside, 0)
        _move(points, rows, before, tl.load(labels + rows, inside, 0), inside, out, False)


@triton.jit(do_not_specialize=["n"])
def add_by_label(
    terms: tl.tensor, weights: tl.tensor, labels: tl.tensor, out: DeviceTotals, n: int
) -> None:
    """Add weighted `terms` to the first column of their labels' totals, and count in the second."""
    rows, inside = rows_of_program(n)
    own, columns = tl.load(weights + rows, inside, 0), tl.arange(0, 2)[None, :]
    weighted = tl.where(own > 0, own * tl.load(terms + rows, inside, 0), 0)[:, None]
    new = tl.load(labels + rows, inside, 0)[:, None]
    _deal_out(tl.where(columns == 0, weighted, 1), columns, 0 * new - 1, new, inside[:, None], out)


@triton.jit
def _move(
    points: DevicePoints,
    rows: tl.tensor,
    before: tl.tensor,
    after: tl.tensor,
    inside: tl.tensor,
    out: DeviceTotals,
    SQUARED: tl.constexpr,
) -> None:
    """Do what the processor's `move_rows` does."""
    weights = tl.load(points.weights + rows, inside, 1)[:, None]
    counts, is_weighted = inside[:, None] & (weights > 0), tl.max((weights != 1).to(tl.int32))
    for start in range(0, points.p + 1, COLUMNS_IN_STEP):
        columns = start + tl.arange(0, COLUMNS_IN_STEP)[None, :]
        terms = values_at(points, rows[:, None], columns, counts)
        if SQUARED:
            terms = terms * terms
        terms, wanted = tl.where(columns == points.p, 1, terms), counts & (columns <= points.p)
        if is_weighted:
            terms, rests = _two_product(terms, weights)
            _deal_out(rests, columns, before[:, None], after[:, None], wanted, out)
        _deal_out(terms, columns, before[:, None], after[:, None], wanted, out)


@triton.jit
def _deal_out(
    terms: tl.tensor,
    columns: tl.tensor,
    old: tl.tensor,
    new: tl.tensor,
    wanted: tl.tensor,
    out: DeviceTotals,
) -> None:
    copy, cluster = out.totals + tl.program_id(0) % out.copies * out.size, out.limbs * out.width
    for limb in range(out.limbs):
        rounders = tl.load(out.rounders + limb * out.width + columns, columns < out.width, 1)
        shifted = terms + rounders
        steps = shifted.to(tl.int64, bitcast=True) - rounders.to(tl.int64, bitcast=True)
        line, counts = copy + limb * out.width + columns, wanted & (steps != 0)
        tl.atomic_add(line + new.to(tl.int64) * cluster, steps, counts, sem="relaxed")
        tl.atomic_add(line + old.to(tl.int64) * cluster, -steps, counts & (old >= 0), sem="relaxed")
        terms = terms - (shifted - rounders)


@triton.jit
def _two_product(left: tl.tensor, right: tl.tensor) -> tuple[tl.tensor, tl.tensor]:
    """Dekker's product, step for step as in `error_free`, which Triton cannot call."""
    left_high, right_high, product = _high_half(left), _high_half(right), left * right
    left_low, right_low = left - left_high, right - right_high
    rest = (left_high * right_high - product) + left_high * right_low + left_low * right_high
    return product, rest + left_low * right_low


@triton.jit
def _high_half(value: tl.tensor) -> tl.tensor:
    scaled = value * 2.0**27 + value
    return scaled - (scaled - value)
