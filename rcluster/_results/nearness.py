"""What `nearest` and `nearest_rows` return."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._algorithms.assignment.exemplars import Exemplars
from rcluster._inputs.held import is_dask_frame
from rcluster._inputs.names import Names
from rcluster._runtime.arrays import Floats


class Nearest(NamedTuple):
    """Each row's nearest clusters, and its distances to their centres or medoids.

    Both have an entry for each row, or for ``m`` above 1 a column for each rank. They are on the
    input's index if it has one, with the ranks from 1; else arrays; and lazy for Dask.

    Examples
    --------
    >>> cluster, distance = rc.kmeans([0, 2, 10, 12], [[0], [10]]).nearest([4, 9], m=2)
    >>> cluster.tolist(), distance.tolist()
    ([[1, 2], [2, 1]], [[3.0, 7.0], [2.0, 8.0]])
    """

    cluster: Any
    distance: Any


def blank_ranking(m: int) -> Floats:
    """Return the ranking of no rows. A ranking holds `m` labels, and then `m` distances."""
    return np.empty((0, 2 * m))


def nearest_in(ranking: Any, rows: Names) -> Nearest:
    """Wrap a ranking of `rows`, which may be a collection of Dask."""
    m = len(ranking.columns) // 2 if is_dask_frame(ranking) else ranking.shape[1] // 2

    def part(first: int, name: str, dtype: type) -> Any:
        ranks = pd.RangeIndex(1, m + 1)
        if is_dask_frame(ranking):
            by_rank = dict(zip(range(first, first + m), ranks, strict=True))
            lazy = ranking[list(by_rank)].rename(columns=by_rank).astype(dtype)
            return lazy[1].rename(name) if m == 1 else lazy
        values = ranking[:, first if m == 1 else slice(first, first + m)].astype(dtype)
        return rows.carrying(values, name, ranks) if isinstance(values, np.ndarray) else values

    return Nearest(part(0, "cluster", np.int64), part(m, "distance", np.float64))


def exemplar_table(found: Exemplars, names_at: Any) -> pd.DataFrame:
    """Name the rows that were `found`, whose clusters count from 1."""
    distinct, places = np.unique(found.positions, return_inverse=True)
    rows = names_at(distinct).index.to_flat_index().take(places)
    columns = {"row": rows.array, "distance": found.distances}
    return pd.DataFrame(columns, pd.Index(found.clusters, name="cluster"))
