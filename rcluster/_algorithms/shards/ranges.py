"""The first pass over the rows: their ranges, and whether they are usable.

Rows of no weight must be finite too, since they get a label, but they count in no range.
"""

import math
from functools import singledispatch
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.shards.source import Block, Shard, Source
from rcluster._algorithms.shards.transforms import (
    ROWS_AHEAD,
    Points,
    SparsePoints,
    Transform,
    directionless,
    factor_of,
    line_at,
    points_in,
    values_of,
)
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
    unsigned,
    where,
)

_VALUE_COST = 60


class UnusableRow(Exception):
    """A row is not finite, or too large or small to measure. The argument is its position."""


class Ranges(NamedTuple):
    """The extremes of the transformed rows."""

    lows: Floats
    highs: Floats
    smallest: Floats  # the least size other than 0; infinite if there is none
    first_unusable: float
    directionless: Ints  # for the cosine, the rows of zeros, in any order

    @property
    def largest(self) -> Floats:
        """The greatest size in each column."""
        return np.maximum(-self.lows, self.highs)

    def merge(self, other: "Ranges") -> "Ranges":
        """Combine two sets of rows."""
        return Ranges(
            np.minimum(self.lows, other.lows),
            np.maximum(self.highs, other.highs),
            np.minimum(self.smallest, other.smallest),
            min(self.first_unusable, other.first_unusable),
            np.append(self.directionless, other.directionless),
        )


def find_ranges(source: Source, transform: Transform | None = None) -> Ranges:
    """Pass over the rows, and raise `UnusableRow` for the first such."""
    ranges = source.fold(ranges_of, Ranges.merge, transform)
    if ranges.first_unusable < math.inf:
        raise UnusableRow(int(ranges.first_unusable))
    return ranges


@singledispatch
def ranges_of(shard: Shard, transform: Transform | None) -> Ranges:
    """Return the ranges of one shard."""
    p = shard.reader.shape[1]

    def of_block(block: Block) -> Ranges:
        extremes = aligned_zeros(3, padded(p))
        extremes[:] = [[np.inf], [-np.inf], [np.inf]]
        points, first_unusable = points_in(shard, block, transform), math.inf
        if shard.is_sparse:
            if (usable := _widen_sparse(points, block.weights, extremes)) < len(block.rows):
                first_unusable = block.first + usable
            extremes[0], extremes[1] = extremes[0].clip(max=0), extremes[1].clip(min=0)
        elif not _widen(points, block.weights, extremes):
            with np.errstate(all="ignore"):
                is_usable = np.isfinite(values_of(block.rows, transform)).all(axis=1)
            first_unusable = block.first + int(is_usable.argmin())
        lows, highs, smallest = extremes[:, :p]
        return Ranges(lows, highs, smallest, first_unusable, block.first + directionless(points))

    return shard.each_block(of_block, Ranges.merge, _VALUE_COST * shard.width)


@kernel
def _widen(points: Points, weights: Floats, extremes: Floats) -> bool:
    """Widen `extremes` (3, padded p), as in `Ranges`; return whether all the rows are finite."""
    (n, p), zeros = points.rows.shape, count_line_from(0) * 0
    for first in range(0, n, ROWS_AHEAD):
        for start in range(0, p, LINE):
            low, high = load_line(extremes, 0, start), load_line(extremes, 1, start)
            small = load_line(extremes, 2, start)
            for i in range(first, min(first + ROWS_AHEAD, n)):
                line = line_at(points, i, start, factor_of(points, i), True)
                zeros = zeros + line * 0
                if weights.size == 0 or weights[i] > 0:
                    low, high = minimum(line, low), maximum(line, high)
                    small = minimum(where(line == 0, math.inf, abs(line)), small)
            store(extremes, 0, start, low)
            store(extremes, 1, start, high)
            store(extremes, 2, start, small)
    return not any_lane(~is_number(zeros))


@kernel
def _widen_sparse(points: SparsePoints, weights: Floats, extremes: Floats) -> int:
    """Like `_widen`, by the stored values; return how many rows come before an unusable one."""
    for i in range(points.starts.size - 1):
        factor, counts = factor_of(points, i), weights.size == 0 or weights[i] > 0
        for place in range(points.starts[i], points.starts[i + 1]):
            j, value = unsigned(points.columns[place]), np.float64(points.values[place]) * factor
            if not abs(value) < math.inf:
                return i
            if counts and value != 0:
                extremes[0, j] = min(extremes[0, j], value)
                extremes[1, j] = max(extremes[1, j], value)
                extremes[2, j] = min(extremes[2, j], abs(value))
    return points.starts.size - 1
