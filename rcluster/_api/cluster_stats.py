"""Statistics of a partition."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.quality.statistics import agreement, partition_statistics
from rcluster._api.dist import given_dissimilarities
from rcluster._inputs.names import Names
from rcluster._inputs.public import public
from rcluster._printing.calls import r_name
from rcluster._results.labels import read_labels
from rcluster._results.statistics import ClusterStats
from rcluster._runtime.arrays import Ints


@public(
    "fpc", "cluster.stats", tolerance=1e-9, compared=tuple(map(r_name, ClusterStats._field_names))
)
def cluster_stats(d: Any, clustering: Any, alt_clustering: Any = None) -> ClusterStats:
    """Compute the most used figures of R's ``fpc::cluster.stats``.

    Parameters
    ----------
    d : Dissimilarity or array-like of shape (n, n)
    clustering : array-like of shape (n,), or a fit
        Labels of any type; tables by cluster are indexed by them.
    alt_clustering : array-like of shape (n,), or a fit, optional
        Other labels to compare them with.

    Returns
    -------
    ClusterStats

    Examples
    --------
    >>> iris = rc.data("iris")
    >>> d = rc.dist(iris.iloc[:, :4])
    >>> stats = rc.cluster_stats(d, rc.pam(d, 3), iris["Species"])
    >>> round(stats.dunn, 4), round(stats.corrected_rand, 4)
    (0.0988, 0.7302)
    """
    (space, _), rows = given_dissimilarities(d, "d")
    labels, distinct = _numbered(clustering, "clustering", rows)
    if not 1 < len(distinct) < len(rows):
        raise ValueError(
            f"there must be 2 to n - 1 clusters, not {len(distinct)} of {len(rows)} objects"
        )
    figures = partition_statistics(space, labels)
    if not math.isfinite(figures["average_between"] + figures["within_cluster_ss"]):
        raise ValueError("'d' has missing or infinite distances")
    if alt_clustering is not None:
        other, _ = _numbered(alt_clustering, "alt_clustering", rows)
        figures["corrected_rand"], figures["vi"] = agreement(labels, other)
    for name, value in figures.items():
        figures[name] = pd.Series(value, distinct) if np.ndim(value) else np.asarray(value).item()
    return ClusterStats(**figures)


def _numbered(given: Any, name: str, rows: Names) -> tuple[Ints, pd.Index]:
    labels = read_labels(given, name)
    if len(labels.rows) != len(rows) or labels.values.hasnans:
        raise ValueError(f"'{name}' has {labels.values.count()} labels for {len(rows)} objects")
    return pd.factorize(labels.in_order_of(rows).values, sort=True)
