"""The first passes over the rows: their ranges, whether they are usable, and their moments."""

import math
from functools import singledispatch
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.centres.totals import FixedPoint, add_moments, fixed_point
from rcluster._algorithms.sources.points import (
    ROWS_AHEAD,
    Points,
    Transform,
    factor_of,
    line_at,
    values_of,
)
from rcluster._algorithms.sources.shards import Block, Shard, Source
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import (
    LINE,
    aligned_zeros,
    any_lane,
    count_line_from,
    is_number,
    load_line,
    maximum,
    minimum,
    padded,
    store,
)

_VALUE_COST = 60


class UnusableRow(Exception):
    """A row is not finite or, for the cosine, has no direction. The argument is its position."""


class Ranges(NamedTuple):
    """The extremes of the transformed rows."""

    lows: Floats
    highs: Floats
    heaviest: float
    first_unusable: float = math.inf

    def merge(self, other: "Ranges") -> "Ranges":
        """Combine two sets of rows."""
        return Ranges(
            np.minimum(self.lows, other.lows),
            np.maximum(self.highs, other.highs),
            max(self.heaviest, other.heaviest),
            min(self.first_unusable, other.first_unusable),
        )


class Moments(NamedTuple):
    """The weighted sums over all rows."""

    weight: float
    means: Floats
    squares: Floats  # about the means


def find_ranges(source: Source, transform: Transform) -> Ranges:
    """Pass over the rows, and raise `UnusableRow` for the first such."""
    ranges = source.fold(ranges_of, Ranges.merge, transform)
    if ranges.first_unusable < math.inf:
        raise UnusableRow(int(ranges.first_unusable))
    return ranges


def find_moments(source: Source, transform: Transform, ranges: Ranges) -> Moments:
    """Pass over the rows; offsets from the middle of the range keep digits far from the origin."""
    origin, reach = ranges.lows / 2 + ranges.highs / 2, np.append(ranges.highs - ranges.lows, 1)
    form, square_form = (
        fixed_point(ranges.heaviest * reach**power, source.shape[0]) for power in (1, 2)
    )
    totals: Ints = source.fold(moments_of, np.add, transform, origin, (form, square_form))
    *firsts, weight = form.to_floats(totals[0])
    offsets = np.array(firsts) / weight
    squares = np.maximum(square_form.to_floats(totals[1])[:-1] - weight * offsets**2, 0)
    return Moments(float(weight), origin + offsets, squares)


@singledispatch
def ranges_of(shard: Shard, transform: Transform) -> Ranges:
    """Return the ranges of one shard."""
    p = shard.reader.shape[1]

    def of_block(block: Block) -> Ranges:
        lows, highs = aligned_zeros(2, padded(p))
        lows[:], highs[:] = np.inf, -np.inf
        first_unusable = math.inf
        if not _widen(block.points, lows, highs):
            with np.errstate(all="ignore"):
                usable = np.isfinite(values_of(block.points)).all(axis=1)
            first_unusable = block.first + int(usable.argmin())
        heaviest = block.weights.max() if block.weights.size else 1.0
        return Ranges(lows[:p], highs[:p], heaviest, first_unusable)

    return shard.each_block(of_block, Ranges.merge, transform, _VALUE_COST * p)


@singledispatch
def moments_of(
    shard: Shard, transform: Transform, origin: Floats, forms: tuple[FixedPoint, FixedPoint]
) -> Ints:
    """Return one shard's totals of the offsets from `origin`, and of their squares."""
    # The padding of a row is 0, so its offset from -1 makes the last column total the weights.
    padded_origin = np.append(origin, np.full(LINE, -1.0))

    def of_block(block: Block) -> Ints:
        totals = forms[0].zeros(2)
        add_moments(block.points, block.weights, padded_origin, forms, totals)
        return totals

    return shard.each_block(of_block, np.add, transform, _VALUE_COST * origin.size)


@kernel
def _widen(points: Points, lows: Floats, highs: Floats) -> bool:
    """Widen the ranges to hold every row; return whether all are finite."""
    (n, p), zeros = points.rows.shape, count_line_from(0) * 0
    for first in range(0, n, ROWS_AHEAD):
        for start in range(0, p, LINE):
            low, high = load_line(lows, start), load_line(highs, start)
            for i in range(first, min(first + ROWS_AHEAD, n)):
                line = line_at(points, i, start, factor_of(points, i), True)
                low, high, zeros = minimum(line, low), maximum(line, high), zeros + line * 0
            store(lows, start, low)
            store(highs, start, high)
    return not any_lane(~is_number(zeros))
