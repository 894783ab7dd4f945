"""The check of a source's values."""

import math
import operator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.scaling import extremes_of
from rcluster._algorithms.shards.ranges import Ranges, UnusableRow, find_ranges
from rcluster._algorithms.shards.source import Block, Shard, take
from rcluster._algorithms.shards.transforms import Transform, values_of
from rcluster._inputs.value_checks import describe_empty
from rcluster._runtime.arrays import Bools, Floats, Ints
from rcluster._sources.opening import Rows


def checked_ranges(rows: Rows, transform: Transform | None = None) -> Ranges:
    """Find the ranges of the transformed rows, or name the first row that cannot be clustered."""
    try:
        return find_ranges(rows.source, transform)
    except UnusableRow as error:
        row = error.args[0]
    with np.errstate(all="ignore"):
        stored = take(rows.source, np.array([row])).rows
        values = values_of(stored, transform and transform._replace(cosine=False))[0]
    faulty = np.flatnonzero(~np.isfinite(values))
    if faulty.size == 0:
        raise ValueError(f"{rows.describe(row)} is too large or too small to normalise")
    empty = np.flatnonzero(rows.source.fold(_empty_columns, operator.and_))
    if empty.size and len(rows.names) > 1:
        raise ValueError(f"there are missing values: {describe_empty(rows.schema.names, empty)}")
    columns = rows.schema.names.describe(faulty, "column")
    raise ValueError(
        f"there are missing values (NaN) or infinite ones in {columns}, {rows.describe(row)}"
    )


class Gaps(NamedTuple):
    """What is known of rows that may have missing values."""

    extremes: Floats  # (p, 2): each column's least and greatest value; NaN if it has none
    missing: Ints  # how many values in each column
    empty_rows: Ints
    first_infinite: float = math.inf

    @property
    def spread(self) -> float:
        """The widest range of a column."""
        return 2 * float(np.fmax.reduce(np.ptp(self.extremes / 2, axis=1), initial=0))

    def merge(self, other: "Gaps") -> "Gaps":
        """Combine two sets of rows."""
        return Gaps(
            extremes_of(np.hstack([self.extremes, other.extremes])),
            self.missing + other.missing,
            np.sort(np.append(self.empty_rows, other.empty_rows)),
            min(self.first_infinite, other.first_infinite),
        )


def checked_gaps(rows: Rows) -> Gaps:
    """Find the ranges of dense rows beside their missing values, or name an infinite one."""
    with suppress(UnusableRow):
        lows, highs, *_ = find_ranges(rows.source)
        return Gaps(np.c_[lows, highs], np.zeros(lows.size, np.int64), np.empty(0, np.int64))
    gaps = rows.source.fold(_gaps, Gaps.merge)
    if gaps.first_infinite < math.inf:
        raise ValueError(f"there are infinite values in {rows.describe(int(gaps.first_infinite))}")
    return gaps


def _gaps(shard: Shard) -> Gaps:
    def of_block(block: Block) -> Gaps:
        missing, infinite = np.isnan(block.rows), np.flatnonzero(np.isinf(block.rows).any(axis=1))
        empty = block.first + np.flatnonzero(missing.all(axis=1))
        first = block.first + infinite[0] if infinite.size else math.inf
        return Gaps(extremes_of(block.rows.T).astype(np.float64), missing.sum(axis=0), empty, first)

    return shard.each_block(of_block, Gaps.merge, 400 * shard.width)


def _empty_columns(shard: Shard) -> Bools:
    if shard.is_sparse:
        return np.zeros(shard.reader.shape[1], np.bool_)
    return np.all([np.isnan(rows).all(axis=0) for rows in shard.in_order()], axis=0)
