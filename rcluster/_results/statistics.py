"""The result of `cluster_stats`."""

import numpy as np
import pandas as pd

from rcluster._printing.calls import r_name
from rcluster._printing.vectors import Limit, number_vector
from rcluster._r_objects.values import numbers
from rcluster._results.base import InR, Result


class ClusterStats(Result):
    """Statistics of a partition, under the names of R's ``fpc::cluster.stats``.

    Attributes
    ----------
    cluster_size, diameter, separation : pandas.Series
        By cluster: its rows, its largest distance, and its least distance to another cluster.
    average_distance, average_toother, clus_avg_silwidths : pandas.Series
        By cluster: the mean distance within it and out of it, and its mean silhouette width.
    average_within, average_between, wb_ratio : float
        The first gives every row the same weight; the last is their ratio.
    within_cluster_ss : float
        For Euclidean distances, the objective of k-means.
    dunn : float
        `min_separation` divided by `max_diameter`.
    ch : float
        The index of Calinski and Harabasz.
    pearsongamma : float
        The correlation of the distances with their being between clusters.
    entropy : float
        Of the clusters' sizes.
    corrected_rand, vi : float or None
        The adjusted Rand index and the variation of information, given a second labelling.

    Examples
    --------
    >>> rc.cluster_stats(rc.dist([0, 1, 5, 7]), [1, 1, 2, 2]).dunn
    2.0
    """

    n: int
    cluster_number: int
    cluster_size: pd.Series
    min_cluster_size: int
    diameter: pd.Series
    average_distance: pd.Series
    separation: pd.Series
    average_toother: pd.Series
    average_between: float
    average_within: float
    n_between: int
    n_within: int
    max_diameter: float
    min_separation: float
    within_cluster_ss: float
    clus_avg_silwidths: pd.Series
    avg_silwidth: float
    pearsongamma: float
    dunn: float
    entropy: float
    wb_ratio: float
    ch: float
    corrected_rand: float | None = None
    vi: float | None = None

    def __getattribute__(self, name: str) -> object:
        value = super().__getattribute__(name)
        return value.copy() if isinstance(value, pd.Series) else value

    def _listed(self) -> list[InR]:
        return [InR(r_name(name), numbers) for name in self._field_names]

    def _lines(self, limit: Limit) -> list[str]:
        lines = []
        for name, value in self._fields().items():
            shown = ["NULL"] if value is None else number_vector(np.atleast_1d(value), limit=limit)
            lines += [f"${r_name(name)}", *shown, ""]
        return lines
