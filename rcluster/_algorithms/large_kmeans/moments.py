"""The rows' weights, and the columns' weighted means and variances."""

from functools import singledispatch
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.large_kmeans.exact_sums import (
    FixedPoint,
    fixed_point,
    last_bit,
    means_of,
    move_rows,
)
from rcluster._algorithms.shards.ranges import Ranges
from rcluster._algorithms.shards.source import Block, Shard, Source
from rcluster._algorithms.shards.transforms import Transform, new_transform, points_in
from rcluster._runtime.arrays import Floats, Ints

_VALUE_COST = 60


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
def column_totals(shard: Shard, transform: Transform, form: FixedPoint, squared: bool) -> Ints:
    """Return one shard's totals of its weighted rows, or of their squares, as of one cluster."""

    def of_block(block: Block) -> Ints:
        totals, cluster = form.zeros(1), np.zeros(len(block.rows), np.int32)
        points = points_in(shard, block, transform)
        move_rows(points, block.weights, cluster - 1, cluster, squared, form, totals)
        return totals

    return shard.each_block(of_block, np.add, _VALUE_COST * shard.reader.shape[1])
