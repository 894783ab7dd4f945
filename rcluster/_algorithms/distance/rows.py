"""Choosing the quickest space that gives R's distances between rows."""

import numpy as np

from rcluster._algorithms.distance.spaces import (
    EUCLIDEAN,
    JACCARD,
    MANHATTAN,
    ClusterRows,
    CompleteRows,
    DistRows,
    IncompleteRows,
    JaccardRows,
    Rows,
)
from rcluster._runtime.arrays import Floats


def cluster_rows(columns: Floats, n: int, metric: int, has_missing: bool) -> ClusterRows:
    """Measure as the cluster package does."""
    if metric == JACCARD:
        return JaccardRows(columns, n, metric, np.zeros(1, np.bool_))
    return (IncompleteRows if has_missing else CompleteRows)(columns, n, metric)


def dist_rows(columns: Floats, n: int, metric: int, exponent: float, all_finite: bool) -> Rows:
    """Measure as ``dist`` does."""
    if all_finite and metric in (EUCLIDEAN, MANHATTAN):
        return CompleteRows(columns, n, metric)
    return DistRows(columns, n, metric, exponent)
