"""The results of `cluster_stats` and `pamk`."""

from typing import ClassVar

import pandas as pd

from rcluster._r_objects.conversion import by_cluster, matrix_named
from rcluster._r_objects.values import numbers
from rcluster._results.base import Listed
from rcluster._results.clara import Clara
from rcluster._results.pam import Pam
from rcluster._runtime.arrays import Floats

_VECTORS = (
    "cluster_size",
    "diameter",
    "average_distance",
    "median_distance",
    "separation",
    "average_toother",
    "cwidegap",
)
_MATRICES = ("separation_matrix", "ave_between_matrix")
NOT_AGGREGATED = (
    *_VECTORS,
    *_MATRICES,
    "clus_avg_silwidths",
    "n_between",
    "n_within",
    "within_cluster_ss",
)


class ClusterStats(Listed):
    """Statistics of a partition, under the names of R's ``fpc::cluster.stats``.

    One that was switched off is None.

    Attributes
    ----------
    cluster_size, diameter, separation, cwidegap : pandas.Series
        By cluster: its rows, its largest distance, its least distance to another cluster, and the
        longest edge of its minimum spanning tree.
    average_distance, median_distance, average_toother, clus_avg_silwidths : pandas.Series
        By cluster: the distances within it and out of it, and its mean silhouette width.
    separation_matrix, ave_between_matrix : pandas.DataFrame
        The least and the mean distance between each two clusters.
    average_within, average_between, wb_ratio : float
        The first gives every row the same weight; the last is their ratio.
    within_cluster_ss : float
        For Euclidean distances, the objective of k-means.
    dunn, dunn2 : float
        The least separation divided by the largest diameter; the same of mean distances.
    ch, g2, g3 : float
        The index of Calinski and Harabasz, Goodman and Kruskal's gamma, and the C-index.
    pearsongamma : float
        The correlation of the distances with their being between clusters.
    sindex : float
        The mean distance to another cluster, of the rows that are nearest to one.
    entropy : float
        Of the clusters' sizes.
    corrected_rand, vi : float or None
        The adjusted Rand index and the variation of information, given a second labelling.

    Examples
    --------
    >>> rc.cluster_stats(rc.dist([0, 1, 5, 7]), [1, 1, 2, 2]).dunn
    2.0
    """

    _forms: ClassVar = {
        **dict.fromkeys(_VECTORS, numbers),
        **dict.fromkeys(
            _MATRICES, lambda table: matrix_named(pd.DataFrame(table.to_numpy()), None)
        ),
        "clus_avg_silwidths": by_cluster,
    }

    n: int
    cluster_number: int
    cluster_size: pd.Series
    min_cluster_size: int
    noisen: int
    diameter: pd.Series
    average_distance: pd.Series
    median_distance: pd.Series
    separation: pd.Series
    average_toother: pd.Series
    separation_matrix: pd.DataFrame
    ave_between_matrix: pd.DataFrame
    average_between: float
    average_within: float
    n_between: int
    n_within: int
    max_diameter: float
    min_separation: float
    within_cluster_ss: float
    ave_within_cluster_ss: float | None
    clus_avg_silwidths: pd.Series
    avg_silwidth: float
    g2: float | None
    g3: float | None
    pearsongamma: float
    dunn: float
    dunn2: float
    entropy: float
    wb_ratio: float
    ch: float
    cwidegap: pd.Series
    widestgap: float
    sindex: float
    corrected_rand: float | None
    vi: float | None
    _left_out: tuple[str, ...]  # of R's list, which holds the others even if they are NULL

    def _has(self, name: str) -> bool:
        return name not in self._left_out


class Pamk(Listed):
    """The best of several fits of `pam` or `clara`.

    Attributes
    ----------
    pamobject : Pam or Clara
    nc : int
        Its number of clusters.
    crit : ndarray
        The criterion for k = 1, 2, ...; 0 for those that were not tried.

    Examples
    --------
    >>> rc.pamk(rc.data("ruspini"), range(2, 6)).crit.round(2).tolist()
    [0.0, 0.58, 0.63, 0.74, 0.71]
    """

    pamobject: Pam | Clara
    nc: int
    crit: Floats
