"""k-means for millions of rows and thousands of clusters."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.assignment import methods
from rcluster._algorithms.large_kmeans import run
from rcluster._algorithms.large_kmeans.lloyd import TooFewRows
from rcluster._api.large_fits import (
    SEEDINGS,
    best_of,
    given_centres,
    prepare,
    require_room,
    wrapped,
)
from rcluster._api.sweeps import sweep_on_table
from rcluster._inputs.arguments import choice, numpy_seed
from rcluster._inputs.lookalikes import warn_if_condensed
from rcluster._inputs.public import public
from rcluster._inputs.signatures import Count
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.kmeans import Kmeans
from rcluster._runtime.arrays import Floats
from rcluster._runtime.conditions import warn
from rcluster._runtime.progress import Progress
from rcluster._sources.devices import on_device
from rcluster._sources.keeping import kept
from rcluster._sources.opening import open_rows

_ALGORITHMS = {
    "auto": methods.AUTO,
    "Lloyd": methods.LLOYD,
    "Hamerly": methods.HAMERLY,
    "Elkan": methods.ELKAN,
    "minibatch": run.MINIBATCH,
}


@public(None, sweep=sweep_on_table)
def large_kmeans(
    x: Any,
    k: Count,
    *,
    init: Any = "k-means||",
    nstart: Count = 1,
    iter_max: Count = 300,
    tol: float = 1e-4,
    algorithm: str = "auto",
    metric: str = "euclidean",
    weights: Any = None,
    scale: str | None = None,
    batch_size: Count | None = None,
    columns: Sequence[Any] | None = None,
    callback: Callable[[int, NDArray[Any]], object] | None = None,
    seed: Annotated[int | np.random.Generator, numpy_seed] | None = None,
    device: str = "cpu",
) -> Kmeans:
    """Run Lloyd's k-means on all the rows of a large table, in memory or not.

    It has no counterpart in R and leaves R's stream alone. All the exact methods give the same
    labels and centres from the same start, on any number of threads and from any source.

    Parameters
    ----------
    x : array-like of shape (n, n_variables), path, or Dask collection
        Finite numbers, which are not copied: in memory, a ``numpy.memmap``, an HDF5 data set, a
        Zarr array, the path of a ``.npy`` file, or the paths or URLs of Parquet files or folders.
        Sparse matrices stay sparse. A table may hold its rows in one column of lists.
    k : int
        The number of clusters. None comes back empty.
    init : {"k-means||", "k-means++", "random"} or array-like of shape (k, n_variables)
        "k-means||" takes a few passes over the rows. "k-means++" takes `k` over a copy of them,
        so it needs them in memory. Given centres are in the units of the result's.
    nstart : int
        How many seedings to run from; the best run is kept.
    iter_max : int
        The most times that the centres move. Stopping there gives a warning.
    tol : float
        Stop once no centre's squared shift is more than this share of the mean squared distance
        within its own cluster; with 0, once nothing changes. For "minibatch", the least share by
        which the cost must fall.
    algorithm : {"auto", "Lloyd", "Hamerly", "Elkan", "minibatch"}
        "auto" is the quickest exact method for the shape and the processor. "minibatch" finds
        approximate centres, though the labels and the objective still cover all rows.
    metric : {"euclidean", "cosine"}
        "cosine" brings rows and centres to length 1; the squared distance is then 2 - 2 cos.
        A row of zeros, such as an empty document, gets the label 1 and a weight of 0.
    weights : array-like of shape (n,) or str, optional
        Or the name of a column, which is then left out of the default `columns`. A row of weight 0
        gets a label, and counts in ``size``, but changes nothing else.
    scale : {"standard", "minmax"}, optional
        Cluster the columns as if standardised, or mapped onto 0 to 1. The centres are then in
        those units, which the result's ``scaling`` describes; it has ``centers_unscaled`` too.
    batch_size : int, optional
        For "minibatch"; by default 4,096 rows, or 8 for each cluster if that is more.
    columns : sequence, optional
        The columns of a frame or Parquet file to use.
    callback : callable, optional
        Called as ``callback(iteration, centres)`` after each move. Pass saved centres as `init`
        to resume.
    seed : int or numpy.random.Generator, optional
    device : {"cpu", "cuda", "cuda:0", "cuda:1", ...}
        A card needs the extra ``gpu`` and a C compiler. It also takes an array of torch or CuPy
        where it lies. This has been tested under Triton's interpreter, but has not run on a GPU.

    Returns
    -------
    Kmeans
        With a ``history``. Its centres are float32 if the rows are. For Dask the labels are lazy.

    Examples
    --------
    >>> fit = rc.large_kmeans(rc.data("xclara"), 3, seed=0)
    >>> sorted(fit.size), round(fit.tot_withinss)
    ([899, 952, 1149], 611606)
    """
    method = _ALGORITHMS[choice("algorithm", algorithm, _ALGORITHMS)]
    cosine = choice("metric", metric, ("euclidean", "cosine")) == "cosine"
    scale = None if scale is None else choice("scale", scale, ("standard", "minmax"))
    if not 0 <= tol < math.inf:
        raise ValueError(f"'tol' must be at least 0, not {tol}")
    if batch_size is not None and method != run.MINIBATCH:
        raise TypeError("'batch_size' applies only to algorithm='minibatch'")
    settings = run.Settings(k, method, iter_max, tol, batch_size)
    rng = np.random.default_rng(seed)
    if isinstance(x, Dissimilarity):
        raise TypeError("'x' holds distances, but k-means needs the rows; pam clusters distances")
    rows = open_rows(x, "x", columns=columns, weights=weights)
    warn_if_condensed(x)
    if k > (n := len(rows.names)):
        raise ValueError(f"more cluster centers than data points: {k:,} for {n:,} rows")
    start = SEEDINGS[choice("init", init, SEEDINGS)] if isinstance(init, str) else None
    rows = on_device(replace(rows, source=kept(rows.source)), device)
    if start == run.PLUS_PLUS and not rows.source.is_in_memory:
        raise ValueError("init='k-means++' needs the rows in memory; use 'k-means||'")
    require_room(rows, settings)
    data, scaling = prepare(rows, cosine, scale)
    starts: list[Any] = (
        [given_centres(init, "init", rows, data)] if start is None else [start] * nstart
    )
    if start is None and len(starts[0]) != k:
        raise ValueError(f"'init' has {len(starts[0])} centres, but k is {k}")

    with Progress("large_kmeans", "iterations") as progress:

        def report(iteration: int, centres: Floats) -> None:
            progress.advance(1)
            if callback is not None:
                callback(iteration, centres.astype(rows.source.dtype))

        try:
            best = best_of(rows, (run.from_start(data, s, settings, rng, report) for s in starts))
        except TooFewRows:
            raise ValueError(
                f"more cluster centers than distinct data points. (k is {k})"
            ) from None
    if not best.converged:
        warn(f"large_kmeans did not converge in {iter_max} iterations; raise 'iter_max' or 'tol'")
    return wrapped(rows, data, best, scaling)
