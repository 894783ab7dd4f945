"""The check of a source's values."""

import operator

import numpy as np

from rcluster._algorithms.shards.ranges import Ranges, UnusableRow, find_ranges
from rcluster._algorithms.shards.source import Shard, take
from rcluster._algorithms.shards.transforms import Transform, values_of
from rcluster._inputs.value_checks import describe_empty
from rcluster._runtime.arrays import Bools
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
    if faulty.size:
        empty = np.flatnonzero(rows.source.fold(_empty_columns, operator.and_))
        if empty.size and len(rows.names) > 1:
            raise ValueError(
                f"there are missing values: {describe_empty(rows.schema.names, empty)}"
            )
        columns = rows.schema.names.describe(faulty, "column")
        raise ValueError(
            f"there are missing values or infinite ones in {columns}, {rows.describe(row)}"
        )
    problem = "too large or too small to normalise" if values.any() else "all zeros"
    raise ValueError(f"{rows.describe(row)} is {problem}, so it has no direction for the cosine")


def _empty_columns(shard: Shard) -> Bools:
    return np.all([np.isnan(rows).all(axis=0) for rows in shard.in_order()], axis=0)
