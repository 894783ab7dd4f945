"""Clustering by density, for users of R's dbscan package and of fpc."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.density.dbscan import Density, Neighbours, Reach
from rcluster._algorithms.density.k_nearest import nearest_rows
from rcluster._algorithms.density.kd_tree import kd_tree
from rcluster._algorithms.distance.spaces import Condensed, SquaredRows, first_pair
from rcluster._algorithms.scaling import Scaling, extremes_of
from rcluster._api.dist import dissimilarity_of
from rcluster._api.scale import scale_in_place
from rcluster._inputs.arguments import choice, real_numbers
from rcluster._inputs.lookalikes import warn_if_condensed, warn_if_distances
from rcluster._inputs.names import Names, matched
from rcluster._inputs.public import public, was_given
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_complete, check_powers, locate
from rcluster._r_objects.values import numbers
from rcluster._results.base import cluster_index
from rcluster._results.dbscan import Dbscan
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.measure import Measure
from rcluster._runtime.arrays import Floats
from rcluster._runtime.conditions import warn_of_repair
from rcluster._runtime.memory import require_memory
from rcluster._runtime.options import settings

_OF_DBSCAN = ("minPts", "weights", "borderPoints", "search", "bucketSize", "splitRule", "approx")
_SEARCHES = ("kdtree", "linear", "dist")
_OF_FPC = ("MinPts", "scale", "method", "seeds", "showplot", "countmode")


@public("dbscan", elsewhere=("fpc", _OF_FPC))
def dbscan(
    x: Any,
    eps: float,
    minPts: float = 5,
    weights: Any = None,
    borderPoints: bool = True,
    *,
    search: str = "kdtree",
    bucketSize: int | None = None,
    splitRule: str | None = None,
    approx: float = 0,
    MinPts: float = 5,
    scale: bool = False,
    method: str = "hybrid",
    seeds: bool = True,
    showplot: Any = False,
    countmode: Any = None,
) -> Dbscan:
    """Find clusters of dense rows, and noise, with the labels of R's ``dbscan``.

    It follows the dbscan package, or given any keyword from `MinPts` on, fpc. Memory grows only
    with the number of rows.

    Parameters
    ----------
    x : array-like of shape (n, n_variables), or Dissimilarity
        A row with an infinite value is noise.
    eps : float
        Rows no farther apart than this are neighbours. `kNNdistplot` helps to choose it.
    minPts, MinPts : float
        The neighbours, itself included, that make a row core.
    weights : array-like of shape (n,), optional
        What each row counts for.
    borderPoints : bool
        Whether a row that is not core joins a core neighbour's cluster.
    search : {"kdtree", "linear", "dist"}
        The last compares distances rather than their squares, which can round otherwise.
    bucketSize, splitRule, approx, showplot, countmode
        Have no effect. `approx` must be below 1.
    scale : bool
        Whether to standardise the columns first.
    method : {"hybrid", "raw", "dist"}
        With "dist", `x` is distances.
    seeds : bool
        Whether the printout tells core rows from border rows.

    Returns
    -------
    Dbscan

    Examples
    --------
    >>> rc.dbscan(rc.data("multishapes")[["x", "y"]], eps=0.15, minPts=5).size.tolist()
    [410, 405, 104, 99, 51]
    """
    is_fpcs = any(map(was_given, _OF_FPC))
    if is_fpcs and (mixed := [*filter(was_given, _OF_DBSCAN)]):
        raise TypeError(
            f"'{mixed[0]}' is the dbscan package's, and cannot be mixed with fpc's "
            f"{', '.join(filter(was_given, _OF_FPC))}"
        )
    search, least = (
        choice("search", search, _SEARCHES),
        MinPts if is_fpcs else minPts,
    )
    if not eps >= 0:
        raise ValueError("eps needs to be >=0.")
    if not 0 <= least < math.inf:
        raise ValueError("minPts need to be a single integer >=0.")
    if not 0 <= approx < 1:
        raise ValueError("the search is always exact, so 'approx' must be 0")
    table = measure = None
    if choice("method", method, ("hybrid", "raw", "dist")) == "dist" or (
        isinstance(x, Dissimilarity) and not is_fpcs
    ):
        d = _complete_distances(x)
        rows, usable, metric = d._rows, np.arange(d.Size), d.method or "unknown"
        neighbours = Neighbours(
            Condensed(d.values, d.Size),
            kd_tree(np.empty((0, d.Size))),
            Reach(float(eps), float(eps), 0.0),
        )
    else:
        table, variables, measure = _read_rows(x, scale)
        rows, usable, metric = (
            table.rows,
            np.flatnonzero(np.isfinite(variables).all(axis=0)),
            "euclidean",
        )
        tree = kd_tree(variables if usable.size == table.n else variables[:, usable])
        reach = _reach(float(eps), len(variables), "fpc" if is_fpcs else search)
        neighbours = Neighbours(SquaredRows(tree.columns, usable.size, False), tree, reach)

    is_core = neighbours.are_core(_weights(weights, rows)[usable], least if is_fpcs else int(least))
    found = neighbours.clusters(is_core, borderPoints)
    if is_fpcs:
        found = _repaired(
            found, neighbours.as_in_fpc(found, least, seeds and not settings.r_faults), seeds
        )
    labels, cores = np.zeros(len(rows), np.int64), np.zeros(len(rows), bool)
    labels[usable], cores[usable] = found
    return Dbscan(
        labels,
        rows,
        cores,
        eps,
        least,
        metric,
        borderPoints,
        is_fpcs,
        seeds,
        _data=table,
        _measure=measure,
    )


def _complete_distances(x: Any) -> Dissimilarity:
    d = dissimilarity_of(x, "x")
    if np.isnan(d.values.min(initial=0)):
        raise ValueError("data/distances cannot contain NAs for dbscan")
    return d


def _read_rows(x: Any, scales: bool) -> tuple[Table, Floats, Measure]:
    """Return the rows, and their variables as they are clustered."""
    table = read_table(x)
    warn_if_condensed(x)
    warn_if_distances(table, 'pass as_dist(x), or with MinPts method="dist", if it is')
    if not check_powers(table, None if scales else 2):
        if (missing := np.isnan(table.variables)).any():
            raise ValueError(
                f"data/distances cannot contain NAs for dbscan: see {locate(table, missing)}"
            )
        if scales or not np.isfinite(table.variables).all(axis=0).any():
            check_complete(table, "x")
    if not scales:
        return table, table.variables, Measure(table.schema, "euclidean", None)
    scaled = table.with_variables(table.variables)
    used = scale_in_place(scaled, True, True)
    check_complete(scaled, "x, once scaled,")
    scaling = Scaling(used["center"], used["scale"], extremes_of(table.variables))
    return table, scaled.variables, Measure(table.schema, "euclidean", scaling)


def _reach(eps: float, p: int, rule: str) -> Reach:
    """Return the limits on squared distances that give each of R's three comparisons."""
    square = eps * eps
    if rule == "fpc":
        margin = (p + 4) * 2.0**-52
        return Reach(square * (1 - margin), square * (1 + margin) + 5e-324, eps)
    while (
        rule == "dist" and square < math.inf and math.sqrt(math.nextafter(square, math.inf)) <= eps
    ):
        square = math.nextafter(square, math.inf)
    return Reach(square, square, eps)


def _weights(given: Any, rows: Names) -> Floats:
    if given is None:
        return np.ones(len(rows))
    weights = real_numbers("weights", matched(given, rows, "'weights' and the rows"))
    if weights.shape != (len(rows),) or not np.isfinite(weights).all():
        raise ValueError(
            f"length of weights vector is incompatible with data: {len(rows)} finite numbers are "
            "needed"
        )
    return weights


def _repaired(right: Density, as_in_r: Density, shows_seeds: bool) -> Density:
    if settings.r_faults:
        return as_in_r
    if as_in_r is not right and (shows_seeds or not np.array_equal(right.labels, as_in_r.labels)):
        warn_of_repair(
            "Every neighbour counts; fpc forgets some border rows of earlier clusters, and misses "
            "core rows."
        )
    return right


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
    choice("search", search, _SEARCHES)
    if isinstance(x, Dissimilarity):
        rows = _complete_distances(x)._rows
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
