"""R's cluster analysis in Python: the same numbers, printouts and figures, sooner.

Names are R's, with dots turned into underscores: ``cluster.only`` is ``cluster_only``.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rcluster._api.clara import clara
from rcluster._api.clus_gap import clusGap
from rcluster._api.cluster_stats import cluster_stats
from rcluster._api.daisy import daisy
from rcluster._api.dist import as_dist, dist
from rcluster._api.eclust import eclust
from rcluster._api.get_dist import get_dist
from rcluster._api.hclust import as_hclust, cophenetic, cutree, hclust
from rcluster._api.hcut import hcut
from rcluster._api.kmeans import kmeans
from rcluster._api.large_kmeans import large_kmeans
from rcluster._api.medoids import medoids
from rcluster._api.nbclust import nbclust
from rcluster._api.pam import pam
from rcluster._api.prcomp import prcomp
from rcluster._api.random import rnorm, runif, sample, sample_int, set_seed
from rcluster._api.read_csv import read_csv
from rcluster._api.scale import scale
from rcluster._api.silhouette import silhouette, sortSilhouette
from rcluster._api.storage import readRDS, saveRDS
from rcluster._api.twins import agnes, diana
from rcluster._datasets import data
from rcluster._results.clara import Clara
from rcluster._results.cluster_count import ClusterCount
from rcluster._results.components import Prcomp, PrcompSummary
from rcluster._results.dissimilarity import Dissimilarity, DissimilaritySummary
from rcluster._results.gap import ClusGap, maxSE
from rcluster._results.kmeans import Kmeans, KmeansSummary
from rcluster._results.pam import Pam
from rcluster._results.partition import Partition
from rcluster._results.silhouette import Silhouette, SilhouetteInfo, SilhouetteSummary
from rcluster._results.statistics import ClusterStats
from rcluster._results.tendency import ClusterTendency
from rcluster._results.trees import Agnes, Diana, Hclust, Tree
from rcluster._runtime.conditions import DiffersFromR, RWarning
from rcluster._runtime.options import options

if TYPE_CHECKING:
    from rcluster._plot.clusters import fviz_cluster
    from rcluster._plot.dendrogram import fviz_dend
    from rcluster._plot.distances import fviz_dist
    from rcluster._plot.nbclust import fviz_gap_stat, fviz_nbclust
    from rcluster._plot.scree import fviz_eig
    from rcluster._plot.silhouette import fviz_silhouette
    from rcluster._plot.tendency import get_clust_tendency

__version__ = "0.2.0"
__all__ = [
    "Agnes",
    "Clara",
    "ClusGap",
    "ClusterCount",
    "ClusterStats",
    "ClusterTendency",
    "Diana",
    "DiffersFromR",
    "Dissimilarity",
    "DissimilaritySummary",
    "Hclust",
    "Kmeans",
    "KmeansSummary",
    "Pam",
    "Partition",
    "Prcomp",
    "PrcompSummary",
    "RWarning",
    "Silhouette",
    "SilhouetteInfo",
    "SilhouetteSummary",
    "Tree",
    "agnes",
    "as_dist",
    "as_hclust",
    "clara",
    "clusGap",
    "cluster_stats",
    "cophenetic",
    "cutree",
    "daisy",
    "data",
    "diana",
    "dist",
    "eclust",
    "fviz_cluster",
    "fviz_dend",
    "fviz_dist",
    "fviz_eig",
    "fviz_gap_stat",
    "fviz_nbclust",
    "fviz_silhouette",
    "get_clust_tendency",
    "get_dist",
    "hclust",
    "hcut",
    "kmeans",
    "large_kmeans",
    "maxSE",
    "medoids",
    "nbclust",
    "options",
    "pam",
    "prcomp",
    "readRDS",
    "read_csv",
    "rnorm",
    "runif",
    "sample",
    "sample_int",
    "saveRDS",
    "scale",
    "set_seed",
    "silhouette",
    "sortSilhouette",
]

# These import plotnine, which takes a second, so they load on first use.
_PLOT_MODULES = {
    "fviz_cluster": "clusters",
    "fviz_dend": "dendrogram",
    "fviz_eig": "scree",
    "fviz_dist": "distances",
    "get_clust_tendency": "tendency",
    "fviz_gap_stat": "nbclust",
    "fviz_nbclust": "nbclust",
    "fviz_silhouette": "silhouette",
}

if not TYPE_CHECKING:  # or type checkers would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _PLOT_MODULES:
            raise AttributeError(f"module 'rcluster' has no attribute {name!r}")
        return getattr(import_module(f"rcluster._plot.{_PLOT_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
