"""Choosing the number of clusters: the figures behind `fviz_nbclust`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rcluster._algorithms.distance.spaces import EUCLIDEAN, CompleteRows, Space
from rcluster._algorithms.large_kmeans.data import Data
from rcluster._algorithms.large_kmeans.moments import weighting_of
from rcluster._algorithms.quality.dispersion import dispersions
from rcluster._algorithms.quality.sampled_silhouette import (
    Measured,
    Ruler,
    drawn_rows,
    sampled_surroundings,
    standard_error,
)
from rcluster._algorithms.quality.silhouette import (
    Surroundings,
    origin_cost,
    surroundings,
    widths_of_labels,
)
from rcluster._algorithms.shards.transforms import new_transform
from rcluster._api.clus_gap import clusGap
from rcluster._api.dist import given_dissimilarities, space_of_rows
from rcluster._api.objects import names_of
from rcluster._api.sourced import in_space, is_sourced, measured, warn_if_long
from rcluster._api.sweeps import (
    Clusterer,
    Request,
    begin_sweep,
    read_rows,
    reads_sources,
    sweep_of_source,
)
from rcluster._inputs.arguments import choice
from rcluster._inputs.lookalikes import refuse_if_condensed, warn_if_distances
from rcluster._inputs.names import matching
from rcluster._inputs.public import public
from rcluster._inputs.signatures import Count, Seed
from rcluster._inputs.value_checks import check_values
from rcluster._rbase.summation import mean
from rcluster._results.cluster_count import ClusterCount
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.gap import ClusGap
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.progress import Progress
from rcluster._sources.checks import checked_ranges
from rcluster._sources.opening import open_rows
from rcluster._sources.weights import weights_column

_UNMEASURABLE = "some distances are missing or infinite, so the clusterings cannot be scored"


@public(None)
def nbclust(
    x: Any,
    FUNcluster: Clusterer | None = None,
    method: str = "silhouette",
    diss: Any = None,
    k_max: int = 10,
    nboot: int = 100,
    verbose: bool = False,
    *,
    maxSE: Mapping[str, Any] | None = None,
    sample_size: Count | None = None,
    sample_seed: Seed = 123,
    **options: Any,
) -> ClusterCount:
    """Score every number of clusters up to `k_max`, as factoextra's ``fviz_nbclust`` does.

    The clusterer is called in R's order, so a seed gives R's curve. No distances are stored.
    factoextra 1.0.7 reseeded on entry; ``set_seed(123)`` just before the call replays it.

    Parameters
    ----------
    x : array-like of shape (n, n_variables), or Dissimilarity
        Or anything that `large_kmeans` reads. That and `clara` read it where it lies; for other
        clusterers and for "gap_stat" it is brought into memory.
    FUNcluster : callable
        `kmeans`, `pam`, `clara`, or any ``f(x, k, **options)`` that takes a float64 array and
        returns labels or an object that holds them. As in R, ``FUN=`` is short for it.
    method : {"silhouette", "wss", "gap_stat"}
        The mean silhouette width of all rows, the total within-cluster sum of squares, or the
        statistic of `clusGap`.
    diss : Dissimilarity or array-like of shape (n, n), optional
        The distances to score by. As in R they are Euclidean by default, whatever metric the
        clusterer is given; fits of `large_kmeans` are scored under their own scaling and metric.
        They are matched to the rows by name if both have the same names.
    k_max : int
        The largest number of clusters to try.
    nboot, verbose
        The `B` and `verbose` of `clusGap`.
    maxSE : dict, optional
        The `method` and `SE_factor` with which `maxSE` reads the gap statistic.
    sample_size, sample_seed : int, optional
        For "silhouette": measure only so many rows, as `silhouette` does, the same for every k.
    **options
        Passed on to `FUNcluster`, except that `d_power` and `spaceH0` go to `clusGap`.

    Returns
    -------
    ClusterCount

    Examples
    --------
    >>> rc.nbclust(rc.data("ruspini"), rc.pam).k
    4
    """
    if FUNcluster is None or options.keys() & {"min_nc", "max_nc", "index", "distance"}:
        raise TypeError(
            "nbclust scores one clusterer, as in nbclust(x, rc.kmeans, k_max=10). The vote of 30 "
            'indices, with method="kmeans", min_nc, max_nc and index, is NbClust'
        )
    method = choice("method", method, ("silhouette", "wss", "gap_stat"))
    if sample_size is not None and method != "silhouette":
        raise TypeError(f"'sample_size' applies only to the silhouette; {method!r} takes all rows")
    counts = range(1 if method == "wss" else 2, k_max + 1)
    if is_sourced(x) and reads_sources(FUNcluster) and diss is None and method != "gap_stat":
        return _of_source(Request(FUNcluster, x, counts, options), method, sample_size, sample_seed)
    refuse_if_condensed(x)
    source = x if isinstance(x, Dissimilarity) else read_rows(x, FUNcluster, options)
    n = len(names_of(source))
    _check_k_max(k_max, n)

    if method == "gap_stat":
        if nboot < 2:
            raise ValueError(f"'nboot' must be at least 2, not {nboot}")
        gap = clusGap(source, FUNcluster, k_max, nboot, verbose=verbose, **options)
        return count_by_gap(gap, maxSE)

    space: Space
    order: Ints | slice = slice(None)
    if not isinstance(source, Dissimilarity):
        check_values(source, squared=True)
        warn_if_distances(source, "pass as_dist(x) if it is")
    if diss is not None or isinstance(source, Dissimilarity):
        (space, _), rows = given_dissimilarities(source if diss is None else diss, "diss")
        if len(rows) != n:
            raise ValueError(f"'diss' is between {len(rows)} objects, but 'x' has {n}")
        order = matching(names_of(source), rows, "The rows of 'x' and 'diss'")
        if sample_size is not None:
            raise TypeError("'sample_size' needs rows, not distances")
    elif method == "silhouette":
        rough = CompleteRows(source.columns, n, EUCLIDEAN)
        warn_if_long(n * min(n, sample_size or n), origin_cost(rough, len(counts)), sample_size)
    with Progress("clusterings", "fits", len(counts)) as progress:
        sweep = begin_sweep(Request(FUNcluster, source, counts, options, progress.advance))
        labellings = sweep.finish()[:, order]
    sweep.report()
    if diss is None and not isinstance(source, Dissimilarity):
        space = space_of_rows(sweep.scored(source), "euclidean")
    if method == "silhouette" and sample_size is not None:
        sample = drawn_rows(n, sample_size, sample_seed)
        return _by_widths(sampled_surroundings(in_space(space), labellings, sample), labellings)
    if method == "silhouette":
        return _by_widths(surroundings(space, labellings), labellings)
    sums = dispersions(space, labellings, 2)
    if not np.isfinite(sums).all():
        raise ValueError(_UNMEASURABLE)
    return ClusterCount(sums, method, _elbow(sums))


def count_by_gap(gap: ClusGap, rule: Mapping[str, Any] | None) -> ClusterCount:
    """Read the number of clusters off `gap`; `rule` holds the arguments of `maxSE`."""
    return ClusterCount(np.array(gap.Tab["gap"]), "gap_stat", gap._chosen(**(rule or {})), gap)


def _check_k_max(k_max: int, n: int) -> None:
    if not 2 <= k_max < n:
        raise ValueError(f"'k_max' must be at least 2 and less than the {n} rows, not {k_max}")


def _of_source(request: Request, method: str, size: int | None, seed: int) -> ClusterCount:
    """Cluster and score rows where they lie."""
    _, x, counts, options, _ = request
    column = weights_column(options.get("weights"))
    rows = open_rows(x, "x", columns=options.get("columns"), weights=column)
    (n, p), rows = rows.source.shape, rows.weighted(np.empty(0)) if column else rows
    _check_k_max(max(counts, default=1), n)
    if method == "silhouette":
        rough = Measured(rows.source, Ruler(CompleteRows(np.empty((p, 0)), n, EUCLIDEAN)))
        warn_if_long(n * min(n, size or n), rough.pair_cost(len(counts)), size)
    with Progress("clusterings", "fits", len(counts)) as progress:
        labellings, fit = sweep_of_source(request._replace(advance=progress.advance), rows)
    if method == "silhouette":
        source = measured(rows, None if fit is None else fit._measure, "euclidean")
        found = sampled_surroundings(source, labellings, drawn_rows(n, size, seed))
        return _by_widths(found, labellings)
    transform = (fit and fit._transform) or new_transform(p)
    ranges, unweighted = checked_ranges(rows, transform), weighting_of(rows.weights, n)
    data = Data(rows.source, transform, ranges, unweighted)
    sums = np.array([*map(data.squares_about_means, labellings)])
    return ClusterCount(sums, method, _elbow(sums))


def _by_widths(found: Surroundings, labellings: Ints) -> ClusterCount:
    """Score each labelling by its mean width; NaN for one that has no silhouette."""
    if np.isinf(found.within).any():
        raise ValueError(_UNMEASURABLE)
    n, size = labellings.shape[1], found.within.shape[1]
    means, errors = np.zeros((2, 1 + len(labellings)))
    for place, labels in enumerate(labellings):
        widths = widths_of_labels(found.within[place], found.between[place])
        means[place + 1] = mean(widths) if 0 < labels.max() < n - 1 else np.nan
        errors[place + 1] = standard_error(widths, n)
    best = int(np.nanargmax(means)) + 1
    return ClusterCount(means, "silhouette", best, None, errors if size < n else None)


def _elbow(sums: Floats) -> int | None:
    """Return the k farthest from the chord between the ends of the curve, unless it is straight."""
    gaps = np.abs(sums - np.linspace(sums[0], sums[-1], sums.size))
    return int(gaps.argmax()) + 1 if gaps.max() > 1e-8 * np.ptp(sums) else None
