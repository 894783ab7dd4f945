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
    Transform,
    factor_of,
    line_at,
    points_in,
    values_of,
)
from rcluster._runtime.arrays import Floats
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
    where,
)

_VALUE_COST = 60


class UnusableRow(Exception):
    """A row is not finite or, for the cosine, has no direction. The argument is its position."""


class Ranges(NamedTuple):
    """The extremes of the transformed rows."""

    lows: Floats
    highs: Floats
    smallest: Floats  # the least size other than 0; infinite if there is none
    first_unusable: float = math.inf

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
        first_unusable = math.inf
        if not _widen(points_in(shard, block, transform), block.weights, extremes):
            with np.errstate(all="ignore"):
                usable = np.isfinite(values_of(block.rows, transform)).all(axis=1)
            first_unusable = block.first + int(usable.argmin())
        lows, highs, smallest = extremes[:, :p]
        return Ranges(lows, highs, smallest, first_unusable)

    return shard.each_block(of_block, Ranges.merge, _VALUE_COST * p)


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
