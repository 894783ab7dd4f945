"""The first passes over the rows: their ranges, whether they are usable, and their moments.

Rows of no weight must be finite too, since they get a label, but they count in no figure.
"""

import math
from functools import singledispatch
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.centres.totals import (
    FixedPoint,
    fixed_point,
    last_bit,
    means_of,
    move_rows,
)
from rcluster._algorithms.sources.points import (
    ROWS_AHEAD,
    Points,
    Transform,
    factor_of,
    line_at,
    new_transform,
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


class Weighting(NamedTuple):
    """What must be known of the rows' weights."""

    total: float
    heaviest: float
    finest: int  # every weight is a multiple of 2 to this power
    counted: Ints | range  # the rows of positive weight

    def form(self, largest: Floats, finest: Ints | int, n: int) -> FixedPoint:
        """Return the format for `n` weighted terms, which unweighted are as `fixed_point` says."""
        return fixed_point(self.heaviest * largest, self.finest + finest, n)

    def draw(self, size: int, rng: np.random.Generator) -> Ints:
        """Draw ascending rows of positive weight, with replacement."""
        ranks = np.sort(rng.integers(len(self.counted), size=size))
        return ranks if isinstance(self.counted, range) else self.counted[ranks]


def weighting_of(weights: Floats, n: int) -> Weighting:
    """Describe the `weights` of `n` rows; with none, each row weighs 1."""
    if weights.size == 0:
        return Weighting(n, 1.0, 0, range(n))
    counted = range(n) if weights.all() else np.flatnonzero(weights)
    positive = weights if isinstance(counted, range) else weights[counted]
    return Weighting(
        float(positive.sum()), float(positive.max()), int(last_bit(positive.min())), counted
    )


def find_ranges(source: Source, transform: Transform) -> Ranges:
    """Pass over the rows, and raise `UnusableRow` for the first such."""
    ranges = source.fold(ranges_of, Ranges.merge, transform)
    if ranges.first_unusable < math.inf:
        raise UnusableRow(int(ranges.first_unusable))
    return ranges


def find_moments(source: Source, ranges: Ranges, weighting: Weighting) -> tuple[Floats, Floats]:
    """Return each column's weighted mean, and its mean square about that, in two passes."""
    n, p = source.shape

    def mean(shift: Floats, largest: Floats, finest: Ints, squared: bool) -> Floats:
        form = weighting.form(np.append(largest, 1), np.append(finest, 0), n)
        totals: Ints = source.fold(column_totals, np.add, new_transform(p, shift), form, squared)
        found = means_of(form, totals, np.zeros((1, p)))
        return np.r_[found.values, found.rests]

    values, rests = mean(np.zeros(p), ranges.largest, last_bit(ranges.smallest), False)
    means = values + rests
    finest = 2 * last_bit(np.minimum(ranges.smallest, np.where(means, np.abs(means), np.inf)))
    squares = mean(means, np.square(ranges.highs - ranges.lows), finest, True)[0]
    return means, np.maximum(squares - np.square((values - means) + rests), 0)


@singledispatch
def ranges_of(shard: Shard, transform: Transform) -> Ranges:
    """Return the ranges of one shard."""
    p = shard.reader.shape[1]

    def of_block(block: Block) -> Ranges:
        extremes = aligned_zeros(3, padded(p))
        extremes[:] = [[np.inf], [-np.inf], [np.inf]]
        first_unusable = math.inf
        if not _widen(block.points, block.weights, extremes):
            with np.errstate(all="ignore"):
                usable = np.isfinite(values_of(block.points)).all(axis=1)
            first_unusable = block.first + int(usable.argmin())
        lows, highs, smallest = extremes[:, :p]
        return Ranges(lows, highs, smallest, first_unusable)

    return shard.each_block(of_block, Ranges.merge, transform, _VALUE_COST * p)


@singledispatch
def column_totals(shard: Shard, transform: Transform, form: FixedPoint, squared: bool) -> Ints:
    """Return one shard's totals of its weighted rows, or of their squares, as of one cluster."""

    def of_block(block: Block) -> Ints:
        totals, cluster = form.zeros(1), np.zeros(len(block.points.rows), np.int32)
        move_rows(block.points, block.weights, cluster - 1, cluster, squared, form, totals)
        return totals

    return shard.each_block(of_block, np.add, transform, _VALUE_COST * shard.reader.shape[1])


@kernel
def _widen(points: Points, weights: Floats, extremes: Floats) -> bool:
    """Widen the three lines of `Ranges` to hold every row; return whether all are finite."""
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
