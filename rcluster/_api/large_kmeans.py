"""k-means for millions of rows and thousands of clusters."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.assignment import methods
from rcluster._algorithms.kmeans.runs import OUT_OF_ITERATIONS
from rcluster._algorithms.large_kmeans import run
from rcluster._algorithms.large_kmeans.data import Data
from rcluster._algorithms.large_kmeans.lloyd import Outcome, TooFewRows, TooLight, outcome_at
from rcluster._algorithms.large_kmeans.moments import Weighting, find_moments, weighting_of
from rcluster._algorithms.scaling import Scaling
from rcluster._algorithms.shards.ranges import Ranges
from rcluster._algorithms.shards.transforms import Transform, new_transform
from rcluster._api.sweeps import sweep_on_table
from rcluster._inputs.arguments import choice, numpy_seed
from rcluster._inputs.lookalikes import warn_if_condensed
from rcluster._inputs.names import describe_column
from rcluster._inputs.public import public
from rcluster._inputs.signatures import Count
from rcluster._inputs.table import read_table
from rcluster._inputs.value_checks import check_complete, check_spread
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.kmeans import Kmeans
from rcluster._results.measure import Measure
from rcluster._results.nearest_centres import nearest_centres, on_gpu
from rcluster._runtime.arrays import Floats
from rcluster._runtime.conditions import warn
from rcluster._runtime.memory import require_memory
from rcluster._runtime.progress import Progress
from rcluster._sources.checks import checked_ranges
from rcluster._sources.opening import Rows, open_rows

_ALGORITHMS = {
    "auto": methods.AUTO,
    "Lloyd": methods.LLOYD,
    "Hamerly": methods.HAMERLY,
    "Elkan": methods.ELKAN,
    "minibatch": run.MINIBATCH,
}
_SEEDINGS = {"k-means||": run.PARALLEL, "k-means++": run.PLUS_PLUS, "random": run.RANDOM}
_GREATEST_SUM = 1e290  # leaves room for the exact sums' arithmetic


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
        Zarr array, the path of a ``.npy`` file, or those of Parquet files or folders.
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
    weights : array-like of shape (n,), optional
        A row of weight 0 gets a label, and counts in ``size``, but changes nothing else.
    scale : {"standard", "minmax"}, optional
        Cluster the columns as if standardised, or mapped onto 0 to 1. The centres are then in
        those units, and the result's ``scaling`` says what they are.
    batch_size : int, optional
        For "minibatch"; by default 4,096 rows, or 8 for each cluster if that is more.
    columns : sequence, optional
        The columns of a frame or Parquet file to use.
    callback : callable, optional
        Called as ``callback(iteration, centres)`` after each move. Pass saved centres as `init`
        to resume.
    seed : int or numpy.random.Generator, optional
    device : {"cpu", "cuda"}
        "cuda" needs the extra ``gpu``, and also takes a CUDA tensor where it lies. It has been
        tested under Triton's interpreter, but has not yet run on a GPU.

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
    batch_size = batch_size or max(4096, 8 * k)
    rng = np.random.default_rng(seed)
    if isinstance(x, Dissimilarity):
        raise TypeError("'x' holds distances, but k-means needs the rows; pam clusters distances")
    rows = open_rows(x, "x", columns=columns, weights=weights)
    warn_if_condensed(x)
    if choice("device", device, ("cpu", "cuda")) == "cuda":
        rows = on_gpu(rows)
    n, p = rows.source.shape
    if k > n:
        raise ValueError(f"more cluster centers than data points: {k:,} for {n:,} rows")
    if method == methods.ELKAN and not rows.is_on_gpu:
        purpose = f"Elkan's bounds for {n:,} rows and {k:,} clusters"
        require_memory(4 * n * k + 8 * k * k, purpose, "algorithm='auto' gives the same result")
    if method == run.MINIBATCH:
        require_memory(batch_size * (32 * p + 200), f"'batch_size' = {batch_size:,}", "lower it")
    start, weighting = _start(init, rows, k, cosine), weighting_of(rows.weights, n)
    transform, scaling = _transform(rows, weighting, scale, cosine)
    data = Data(rows.source, transform, _ranges(rows, transform, weighting), weighting)
    if not isinstance(start, int):
        limit = min(_largest_value(weighting, p), float(np.finfo(rows.source.dtype).max))
        if (size := np.abs(start).max()) > limit:
            raise ValueError(f"'init' holds values of size {size:.0e}, which overflow")

    settings = run.Settings(k, method, iter_max, tol, batch_size)
    best: Outcome | None = None
    with Progress("large_kmeans", "iterations") as progress:

        def report(iteration: int, centres: Floats) -> None:
            progress.advance(1)
            if callback is not None:
                callback(iteration, centres.astype(rows.source.dtype))

        for _ in range(nstart if isinstance(start, int) else 1):
            try:
                outcome = run.from_start(data, start, settings, rng, report)
            except TooFewRows:
                raise ValueError(
                    f"more cluster centers than distinct data points. (k is {k})"
                ) from None
            except TooLight:
                raise ValueError(
                    "the weights of a whole cluster are below 1e-150, so their products vanish; "
                    "rescale 'weights', or set such ones to 0"
                ) from None
            if best is None or outcome.withinss.sum() < best.withinss.sum():
                best = outcome
    assert best is not None
    if not best.converged:
        warn(f"large_kmeans did not converge in {iter_max} iterations; raise 'iter_max' or 'tol'")
    return _wrapped(rows, data, best, scaling)


def partition_by(x: Any, centres: Any, cosine: bool) -> Kmeans:
    """Describe the rows by their nearest `centres`, which stay where they are, even if unused."""
    rows = open_rows(x, "x")
    (n, p), centres = rows.source.shape, np.array(centres, np.float64)
    transform, weighting = new_transform(p, cosine=cosine), weighting_of(rows.weights, n)
    data = Data(rows.source, transform, _ranges(rows, transform, weighting), weighting)
    return _wrapped(rows, data, outcome_at(data, centres))


def _wrapped(rows: Rows, data: Data, outcome: Outcome, scaling: Scaling | None = None) -> Kmeans:
    transform, within = data.transform, float(outcome.withinss.sum())
    return Kmeans(
        _labels=nearest_centres(rows, transform, outcome.centres, outcome.plan),
        _rows=rows.names,
        _centres=outcome.centres.astype(rows.source.dtype),
        _schema=rows.schema,
        _withinss=outcome.withinss,
        _sizes=outcome.sizes,
        totss=outcome.totss,
        tot_withinss=within,
        betweenss=max(0.0, outcome.totss - within),
        iter=len(outcome.history),
        ifault=None if outcome.converged else OUT_OF_ITERATIONS,
        _transform=transform if transform.cosine or scaling else None,
        _measure=Measure(rows.schema, "cosine" if transform.cosine else "euclidean", scaling),
        _history=np.array(outcome.history).reshape(-1, 2),
    )


def _start(init: Any, rows: Rows, k: int, cosine: bool) -> Floats | int:
    if isinstance(init, str):
        seeding = _SEEDINGS[choice("init", init, _SEEDINGS)]
        if seeding == run.PLUS_PLUS and not rows.source.is_in_memory:
            raise ValueError("init='k-means++' needs the rows in memory; use 'k-means||'")
        return seeding
    table = read_table(init, "init", like=rows.schema)
    check_complete(table, "init", squared=False)
    if table.n != k:
        raise ValueError(f"'init' has {table.n} centres, but k is {k}")
    if cosine and not table.variables.any(axis=0).all():
        raise ValueError("a centre in 'init' is all zeros, so it has no direction for the cosine")
    return table.variables.T


def _ranges(rows: Rows, transform: Transform, weighting: Weighting) -> Ranges:
    """Find the ranges of the transformed rows, and refuse any whose squares cannot be added up."""
    ranges = checked_ranges(rows, transform)
    if (size := ranges.largest.max()) > _largest_value(weighting, ranges.lows.size):
        column = describe_column(rows.schema.names, int(ranges.largest.argmax()), "x")
        weighted = " under these 'weights'" if weighting.heaviest > 1 else ""
        raise ValueError(
            f"{column} holds values of size {size:.0e}, whose squares{weighted} overflow; rescale "
            "it, or if they mark missing values, drop those rows or give them a weight of 0"
        )
    spread = (ranges.highs - ranges.lows).max()
    check_spread(spread, power=2, name="x")
    if spread and spread * math.sqrt(weighting.heaviest) < 1e-150:
        raise ValueError("'weights' are so small that the weighted squares vanish; rescale them")
    return ranges


def _largest_value(weighting: Weighting, p: int) -> float:
    return math.sqrt(_GREATEST_SUM / (p * max(1.0, weighting.total)))


def _transform(
    rows: Rows, weighting: Weighting, scale: str | None, cosine: bool
) -> tuple[Transform, Scaling | None]:
    """Find the transform, and its scaling if it has one. A constant column becomes 0."""
    p = len(rows.schema.names)
    if scale is None:
        return new_transform(p, cosine=cosine), None
    ranges = _ranges(rows, new_transform(p), weighting)
    shift, spread = ranges.lows, ranges.highs - ranges.lows
    if (tiny := np.flatnonzero((spread > 0) & (spread < 1e-140))).size:
        column = describe_column(rows.schema.names, int(tiny[0]), "x")
        raise ValueError(f"the squares of {column} vanish; rescale it")
    if scale == "standard":
        (shift, squares), n = find_moments(rows.source, ranges, weighting), len(weighting.counted)
        spread = np.sqrt(squares * n / max(1, n - 1))
    divisors, extremes = np.where(spread > 0, spread, np.inf), np.c_[ranges.lows, ranges.highs]
    return new_transform(p, shift, 1 / divisors, cosine), Scaling(shift, divisors, extremes)
