"""Clustering by density, for users of R's dbscan package and of fpc."""

import math
from typing import Any

import numpy as np

from rcluster._algorithms.density.dbscan import Density, Neighbours, Reach
from rcluster._algorithms.density.kd_tree import kd_tree
from rcluster._algorithms.distance.spaces import Condensed, SquaredRows
from rcluster._algorithms.scaling import Scaling, extremes_of
from rcluster._api.knn_distances import SEARCHES, complete_distances
from rcluster._api.scale import scale_in_place
from rcluster._inputs.arguments import choice, real_numbers
from rcluster._inputs.lookalikes import warn_if_condensed, warn_if_distances
from rcluster._inputs.names import Names, matched
from rcluster._inputs.public import public, was_given
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_complete, check_powers, locate
from rcluster._results.dbscan import Dbscan
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.measure import Measure
from rcluster._runtime.arrays import Floats
from rcluster._runtime.conditions import warn_of_repair
from rcluster._runtime.options import settings

_OF_DBSCAN = ("minPts", "weights", "borderPoints", "search", "bucketSize", "splitRule", "approx")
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
    search = choice("search", search, SEARCHES)
    least = MinPts if is_fpcs else minPts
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
        d = complete_distances(x)
        rows, usable, metric = d._rows, np.arange(d.Size), d.method or "unknown"
        neighbours = Neighbours(
            Condensed(d.values, d.Size),
            kd_tree(np.empty((0, d.Size))),
            Reach(float(eps), float(eps), 0.0),
        )
    else:
        table, variables, measure = _read_rows(x, scale)
        rows = table.rows
        usable = np.flatnonzero(np.isfinite(variables).all(axis=0))
        metric = "euclidean"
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
