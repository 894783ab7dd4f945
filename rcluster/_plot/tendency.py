"""The check for any clustering at all: a statistic, and a heat map."""

import math
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np

from rcluster._algorithms.quality.hopkins import hopkins, hopkins_as_in_r
from rcluster._api.dist import dist
from rcluster._api.random import own_seed
from rcluster._inputs.lookalikes import warn_if_distances
from rcluster._inputs.public import public
from rcluster._inputs.table import read_table
from rcluster._inputs.value_checks import check_values
from rcluster._plot.distances import check_size, fviz_dist
from rcluster._rbase.stream import stream
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.tendency import ClusterTendency
from rcluster._runtime.conditions import warn_of_repair
from rcluster._runtime.options import settings


@public("factoextra", tolerance=1e-12, compared=("hopkins_stat",))
def get_clust_tendency(
    data: Any,
    n: int,
    graph: bool = True,
    gradient: Mapping[str, str] | None = None,
    seed: int | None = None,
) -> ClusterTendency:
    """Measure whether the rows cluster at all, as factoextra's ``get_clust_tendency`` does.

    The Hopkins statistic is near 0.5 for uniform data and near 1 for clustered data. It follows
    Cross and Jain (1982), and warns where factoextra 2.0.0 departs from that.

    Parameters
    ----------
    data : array-like of shape (N, n_variables)
        Rows with missing values, and constant columns, are left out.
    n : int
        How many rows, and how many uniform points, to draw; less than N.
    graph : bool
        Whether to make the `fviz_dist` of the Euclidean distances.
    gradient : dict, optional
        As in `fviz_dist`.
    seed : int, optional
        For this call alone. By default it draws from R's stream.

    Returns
    -------
    ClusterTendency
        ``hopkins_stat``, and ``plot`` or None.

    Examples
    --------
    >>> us = rc.scale(rc.data("USArrests"))
    >>> with rc.options(r_faults=True):
    ...     round(rc.get_clust_tendency(us, 10, graph=False, seed=123).hopkins_stat, 7)
    0.9142473
    """
    if isinstance(data, Dissimilarity):
        raise TypeError(
            "data must be data.frame or matrix: the statistic needs rows, not distances"
        )
    table = read_table(data, "data")
    warn_if_distances(table, "the Hopkins statistic needs the rows themselves")
    if check_values(table, squared=True, name="data"):
        table = table.take(np.flatnonzero(table.complete_rows()))
    if not 1 <= n < table.n:
        raise ValueError(f"'n' must be at least 1 and less than the {table.n} complete rows")
    if graph:
        check_size(table.n, "pass graph=False")
    with nullcontext() if seed is None else own_seed(seed), stream as state:
        state_of_r = state if settings.r_faults else state.copy()
        as_in_r = hopkins_as_in_r(table.variables, n, state_of_r)
        statistic = as_in_r if settings.r_faults else hopkins(table.variables, n, state)
        is_elsewhere = seed is None and not np.array_equal(state, state_of_r)
    if math.isnan(statistic):
        raise ValueError("the Hopkins statistic is undefined, as the rows are all the same")
    if is_elsewhere or not math.isclose(statistic, as_in_r, rel_tol=1e-12):
        warn_of_repair(
            f"The Hopkins statistic is {statistic:.7g}, where R gives {as_in_r:.7g}: it draws rows "
            "with replacement, and through rounding can take a row for its own neighbour."
        )
    plot = fviz_dist(dist(table), show_labels=False, gradient=gradient) if graph else None
    return ClusterTendency(statistic, plot)
