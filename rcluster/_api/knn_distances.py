"""The distances to each row's nearest neighbours, by which `dbscan`'s radius is chosen."""

from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.density.k_nearest import nearest_rows
from rcluster._algorithms.distance.spaces import first_pair
from rcluster._api.dist import dissimilarity_of
from rcluster._inputs.arguments import choice
from rcluster._inputs.public import public
from rcluster._inputs.table import read_table
from rcluster._inputs.value_checks import check_complete
from rcluster._r_objects.values import numbers
from rcluster._results.base import cluster_index
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._runtime.arrays import Floats
from rcluster._runtime.memory import require_memory

SEARCHES = ("kdtree", "linear", "dist")


def complete_distances(x: Any) -> Dissimilarity:
    """Accept distances of which none is missing."""
    d = dissimilarity_of(x, "x")
    if np.isnan(d.values.min(initial=0)):
        raise ValueError("data/distances cannot contain NAs for dbscan")
    return d


@public("dbscan", ours=numbers)
def kNNdist(
    x: Any,
    k: int,
    all: bool = False,
    *,
    search: str = "kdtree",
    bucketSize: int | None = None,
    splitRule: str | None = None,
) -> pd.Series | pd.DataFrame | Floats:
    """Measure each row's distance to its k-th nearest other row, as R's ``kNNdist`` does.

    Parameters
    ----------
    x : array-like of shape (n, n_variables), or Dissimilarity
    k : int
    all : bool
        Whether to give the distances to all k, in a column for each.
    search, bucketSize, splitRule
        Have no effect.

    Returns
    -------
    pandas.Series, pandas.DataFrame or ndarray
        On the input's index, if it has one.

    Examples
    --------
    >>> rc.kNNdist([0, 1, 5], 2)
    array([5., 4., 5.])
    """
    choice("search", search, SEARCHES)
    if isinstance(x, Dissimilarity):
        rows = complete_distances(x)._rows
    else:
        check_complete(table := read_table(x), "x")
        rows = table.rows
    if not 1 <= k < len(rows):
        raise ValueError(
            "Illegal k: needs to be k>=1!"
            if k < 1
            else "Not enough neighbors in data set! 'k' must be below the number of rows"
        )
    require_memory(24 * len(rows) * k, f"{k:,} neighbours of each row", "ask for fewer")
    if isinstance(x, Dissimilarity):
        found = np.array([np.sort(np.partition(_others(x, i), k - 1)[:k]) for i in range(x.Size)])
    else:
        found = np.sqrt(nearest_rows(table.variables.T, table.variables.T, k + 1)[0][:, 1:])
    return (
        rows.carrying(found, columns=cluster_index(k))
        if all
        else rows.carrying(found[:, -1].copy(), "distance")
    )


def _others(d: Dissimilarity, row: int) -> Floats:
    earlier, start = np.arange(row), first_pair(d.Size, row)
    return np.concatenate(
        [
            d.values[first_pair(d.Size, earlier) + row - earlier - 1],
            d.values[start : start + d.Size - 1 - row],
        ]
    )
