"""Fuzzy analysis."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from rcluster._algorithms.distance.spaces import SquaredRows
from rcluster._algorithms.distance.storage import to_square
from rcluster._algorithms.fuzzy import first_memberships, fuzzy_analysis
from rcluster._algorithms.quality.silhouette import surroundings
from rcluster._api.medoid_fits import silhouette_info
from rcluster._api.objects import KEEPS_DISS_BELOW, read_objects
from rcluster._api.sweeps import sweep_on_table
from rcluster._inputs.arguments import choice
from rcluster._inputs.names import Names, matching
from rcluster._inputs.public import current_call, public
from rcluster._inputs.signatures import Level
from rcluster._inputs.table import read_table
from rcluster._results.fanny import Fanny
from rcluster._results.measure import Measure
from rcluster._runtime.arrays import Floats
from rcluster._runtime.conditions import DiffersFromR, RWarning, warn
from rcluster._runtime.memory import require_memory
from rcluster._runtime.progress import Progress

_ALL_FUZZY = 1e-7
_ROW_SUM_TOLERANCE = 1.5e-8


@public("cluster", names_columns=True, sweep=sweep_on_table)
def fanny(
    x: Any,
    k: int,
    diss: bool | None = None,
    memb_exp: float = 2,
    metric: str = "euclidean",
    stand: bool = False,
    iniMem_p: Any = None,
    cluster_only: bool = False,
    keep_diss: bool | None = None,
    keep_data: bool | None = None,
    maxit: int = 500,
    tol: float = 1e-15,
    trace_lev: Level = 0,
) -> Fanny:
    """Give each row a share in each of `k` clusters, with the result of R's ``cluster::fanny``.

    It holds all n x n distances, and each iteration reads them once.

    Parameters
    ----------
    x : array-like of shape (n, n_variables), or Dissimilarity
        NaN marks a missing value.
    k : int
        Less than half the number of rows.
    diss, stand, keep_diss, keep_data
        As in `pam`.
    memb_exp : float
        Above 1. Nearer to 1 gives crisper clusters.
    metric : {"euclidean", "manhattan", "SqEuclidean"}
        The last gives fuzzy c-means.
    iniMem_p : array-like of shape (n, k), optional
        The memberships to start from.
    cluster_only : bool
        Whether to leave out the silhouette, the distances and the data.
    maxit, tol : int, float
        The most iterations, and the relative change of the objective at which to stop.
    trace_lev : int
        Above 0, print how the iterations ended.

    Returns
    -------
    Fanny

    Examples
    --------
    >>> rc.fanny(rc.data("ruspini"), 4).coeff.round(2).tolist()
    [0.62, 0.5]
    """
    metric = choice("metric", metric, ("euclidean", "manhattan", "SqEuclidean"))
    objects = read_objects(x, diss, "manhattan" if metric == "manhattan" else "euclidean", stand)
    rows, n, prepared = objects.rows, len(objects.rows), objects.prepared
    if prepared is not None and metric == "SqEuclidean":
        objects = replace(
            objects,
            space=SquaredRows(prepared.table.columns, n, prepared.has_missing),
            metric=metric,
        )
    if not 1 <= k <= n // 2 - 1:
        raise ValueError(
            f"'k' (number of clusters) must be in {{1,2, .., n/2 -1}} (k is {k} and n is {n})"
        )
    if not 1 < memb_exp < math.inf:
        raise ValueError("'memb.exp' must be a finite number > 1")
    if maxit < 0 or not tol >= 0:
        raise ValueError("'maxit' must be non-negative integer, and 'tol' not negative")
    if prepared is None and keep_data:
        raise ValueError("Cannot keep data when 'x' is a dissimilarity!")
    start = first_memberships(n, k) if iniMem_p is None else _start(iniMem_p, rows, k)
    require_memory(
        8 * n * (n + 4 * k), f"fanny on {n:,} objects", "use a sample of the rows, or Mclust"
    )
    square = to_square(objects.space)
    if not np.isfinite(total := square.matrix.sum()):
        raise objects.refusal(
            np.isinf(total), "No clustering performed, NAs in the computed dissimilarity matrix"
        )
    with Progress("fanny", "iterations") as progress:
        fit = fuzzy_analysis(square.matrix, start, float(memb_exp), maxit, tol, progress.advance)
    if not fit.memberships.any(axis=1).all() or not math.isfinite(fit.objective):
        raise ValueError(
            "the memberships cannot be computed: the rows are all the same, a starting cluster is "
            "empty, or 'memb_exp' is too near 1 for distances of this size"
        )
    if trace_lev:
        made = maxit if fit.iterations < 0 else fit.iterations
        print(f"fanny: objective {fit.objective:.7g} after {made} iterations")

    labels, winners, silinfo = fit.labels + 1, fit.labels.max() + 1, None
    if winners > 1 and not cluster_only:
        silinfo = silhouette_info(
            surroundings(square, fit.labels[None]), labels, rows, current_call()
        )
    is_small = prepared is not None and not cluster_only
    keeps_diss = is_small and n < KEEPS_DISS_BELOW if keep_diss is None else keep_diss
    result = Fanny(
        _labels=labels,
        _rows=rows,
        _data=objects.table if (is_small if keep_data is None else keep_data) else None,
        _silinfo=silinfo,
        _measure=prepared
        and Measure(prepared.table.schema, metric.removeprefix("Sq").lower(), prepared.scaling),
        _call=current_call(),
        diss=objects.dissimilarity("pass keep_diss=False") if keeps_diss else None,
        _membership=fit.memberships,
        _dunn=fit.dunn,
        _objective=fit.objective,
        _tolerance=tol,
        _iterations=fit.iterations,
        _limit=maxit,
        _scaling=prepared and prepared.scaling,
        memb_exp=memb_exp,
    )
    if fit.iterations < 0:
        warn(f"FANNY algorithm has not converged in 'maxit' = {maxit} iterations", RWarning)
    if k > 1 and abs((k * fit.dunn - 1) / (k - 1)) < _ALL_FUZZY:
        warn("the memberships are all very close to 1/k. Maybe decrease 'memb.exp' ?", RWarning)
    if winners < k and not cluster_only:
        warn(
            f"Only {winners} of the {k} clusters win a row; R gives the others silhouette widths "
            "too.",
            DiffersFromR,
        )
    return result


def _start(given: Any, rows: Names, k: int) -> Floats:
    table = read_table(given, "iniMem_p")
    shares = table.variables.T
    if (
        shares.shape != (len(rows), k)
        or not (shares >= 0).all()
        or not np.allclose(shares.sum(axis=1), 1, 0, _ROW_SUM_TOLERANCE)
    ):
        raise ValueError("'iniMem.p' must be a nonnegative n * k matrix with rowSums == 1")
    return shares[matching(table.rows, rows, "'iniMem_p' and the rows")]
