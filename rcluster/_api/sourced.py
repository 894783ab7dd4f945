"""Judging a partition of rows that stay where they are: in a file, on Dask, or sparse."""

from typing import Any

import numpy as np

from rcluster._algorithms.distance.rows import cluster_rows, dist_rows
from rcluster._algorithms.distance.spaces import JACCARD
from rcluster._algorithms.quality.sampled_silhouette import Measured, Ruler
from rcluster._algorithms.shards.local import in_memory, is_sparse_source
from rcluster._algorithms.shards.transforms import new_transform
from rcluster._api.dist import METHODS, power_of
from rcluster._inputs.names import Names
from rcluster._inputs.value_checks import check_spread
from rcluster._results.labels import Labels, partition_in, read_labels
from rcluster._results.measure import Measure
from rcluster._runtime.conditions import warn
from rcluster._runtime.threads import seconds_for
from rcluster._sources.checks import checked_gaps, checked_ranges
from rcluster._sources.opening import Rows, is_sparse, lives_outside_memory, open_rows

_LONG_SECONDS = 120


def is_sourced(x: Any) -> bool:
    """Tell whether `x` is not simply to be copied into a table."""
    return is_sparse(x) or lives_outside_memory(x)


def open_as_fitted(x: Any, name: str, measure: Measure | None) -> tuple[Rows, bool]:
    """Open the columns of a fit, or else all of `x`; and tell whether they are the fit's."""
    try:
        return open_rows(x, name, like=measure and measure.schema), measure is not None
    except ValueError:
        return open_rows(x, name), False


def labels_of_source(x: Any, name: str, rows: Rows, is_fitted: bool = True) -> Labels:
    """Return the labels that `x` is or holds, in the order of `rows`."""
    fit = partition_in(x)
    if fit and is_fitted and rows.lazily and not isinstance(fit._labels, np.ndarray | None):
        # Dask need not give lazy labels in the order in which it has just given the rows.
        found = np.asarray(fit.predict(rows.source.array))  # type: ignore[attr-defined]
        if np.array_equal(np.bincount(found)[1:], fit.size):  # else they are not as it had them
            x = fit._with(_labels=found, _rows=rows.names)
    labels = read_labels(x, name)
    if len(labels.rows) != len(rows.names):
        raise ValueError(
            f"there are {len(labels.rows):,} labels for {len(rows.names):,} rows of '{rows.name}'"
        )
    is_matched = rows.whole_index is not None and labels.rows.is_labelled
    return labels.in_order_of(Names.of(rows.whole_index()) if is_matched else rows.names, False)  # type: ignore[misc]


def measured(rows: Rows, measure: Measure | None, metric: str, power: float = 2) -> Measured:
    """Check `rows`, and say how to measure them: by `metric`, in the units of `measure` if due."""
    (n, p), cosine = rows.source.shape, measure is not None and measure.metric == "cosine"
    metric, columns = "euclidean" if metric == "cosine" else metric, np.empty((p, 0))
    if is_sparse_source(rows.source):
        if metric != "euclidean":
            raise ValueError(f"sparse rows cannot be measured by {metric!r}; use .toarray()")
        ranges = checked_ranges(rows, new_transform(p, cosine=cosine))
        check_spread((ranges.highs - ranges.lows).max(), 2, rows.name)
        return Measured(
            rows.source, Ruler(dist_rows(columns, n, METHODS[metric], 2, True), None, cosine)
        )
    if metric != "jaccard" and metric not in METHODS:
        raise ValueError(f"'{rows.name}' must be in memory to be measured by {metric!r}")
    gaps, scaling = checked_gaps(rows), measure and measure.scaling
    scaling = scaling if scaling and scaling.is_due(gaps.extremes) else None
    check_spread(0 if scaling else gaps.spread, power_of(metric, power) or 1, rows.name)
    if metric == "jaccard":
        return Measured(rows.source, Ruler(cluster_rows(columns, n, JACCARD, True), scaling))
    is_complete = not gaps.missing.any() and (scaling is None or bool(scaling.scale.all()))
    space = dist_rows(columns, n, METHODS[metric], float(power), is_complete)
    return Measured(rows.source, Ruler(space, scaling, cosine))


def in_space(space: Any) -> Measured:
    """Stand for rows in memory, so that a sample of them can be measured."""
    if not hasattr(space, "columns"):
        raise TypeError("'sample_size' needs rows and one of the metrics of dist, not distances")
    blank = space._replace(columns=space.columns[:, :0])
    return Measured(in_memory(space.columns[:, : space.n].T), Ruler(blank))


def warn_if_long(pairs: int, pair_cost: float, sample_size: int | None) -> None:
    """Say, before it starts, that a silhouette will take many minutes."""
    if (seconds := seconds_for(pairs * pair_cost)) > _LONG_SECONDS:
        length = f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"
        cure = "a lower sample_size" if sample_size else "sample_size=5000"
        warn(f"this silhouette will take about {length}; {cure} gives the mean width far sooner")
