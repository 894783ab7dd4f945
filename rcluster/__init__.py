"""R's cluster analysis in Python: the same numbers, printouts and figures, sooner.

Names are R's, with dots turned into underscores: ``cluster.only`` is ``cluster_only``.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rcluster._api.clara import clara
from rcluster._api.clus_gap import clusGap
from rcluster._api.cluster_stats import adjustedRandIndex, calinhara, cluster_stats
from rcluster._api.cmdscale import cmdscale
from rcluster._api.components import (
    PCA,
    get_eig,
    get_eigenvalue,
    get_pca_ind,
    get_pca_var,
    princomp,
)
from rcluster._api.daisy import daisy
from rcluster._api.dbscan import dbscan
from rcluster._api.dendrograms import as_dendrogram, cut, dendlist, reorder
from rcluster._api.dist import as_dist, dist
from rcluster._api.eclust import eclust
from rcluster._api.fanny import fanny
from rcluster._api.get_dist import get_dist
from rcluster._api.hclust import as_hclust, cophenetic, cutree, hclust
from rcluster._api.hcut import hcut
from rcluster._api.hkmeans import hkmeans
from rcluster._api.index_votes import NbClust
from rcluster._api.kmeans import kmeans
from rcluster._api.knn_distances import kNNdist
from rcluster._api.large_kmeans import large_kmeans
from rcluster._api.medoids import medoids
from rcluster._api.mixtures import Mclust
from rcluster._api.nbclust import nbclust
from rcluster._api.pam import pam
from rcluster._api.pamk import pamk
from rcluster._api.prcomp import prcomp
from rcluster._api.random import rnorm, runif, sample, sample_int, sample_n, set_seed
from rcluster._api.read_csv import read_csv
from rcluster._api.saving import readRDS, saveRDS
from rcluster._api.scale import scale
from rcluster._api.silhouette import silhouette, sortSilhouette
from rcluster._api.tanglements import (
    cor_bakers_gamma,
    cor_cophenetic,
    cor_dendlist,
    entanglement,
    untangle,
)
from rcluster._api.twins import agnes, diana
from rcluster._datasets import data
from rcluster._results.bic_table import MclustBIC
from rcluster._results.clara import Clara
from rcluster._results.cluster_count import ClusterCount
from rcluster._results.cmdscale import Cmdscale
from rcluster._results.components import PcaTables
from rcluster._results.dbscan import Dbscan
from rcluster._results.dendrograms import Dendlist, Dendrogram, DendrogramCut
from rcluster._results.dissimilarity import Dissimilarity, DissimilaritySummary
from rcluster._results.fanny import Fanny
from rcluster._results.gap import ClusGap, maxSE
from rcluster._results.hkmeans import Hkmeans
from rcluster._results.kmeans import Kmeans, KmeansSummary
from rcluster._results.mclust import MclustFit, MclustSummary
from rcluster._results.mixture_parameters import MixtureParameters, MixtureVariance
from rcluster._results.nearness import Nearest
from rcluster._results.pam import Pam
from rcluster._results.partition import Partition
from rcluster._results.pca import PCAResult
from rcluster._results.prcomp import Prcomp, PrcompSummary
from rcluster._results.princomp import Princomp
from rcluster._results.profile import KmeansProfile
from rcluster._results.silhouette import Silhouette, SilhouetteInfo, SilhouetteSummary
from rcluster._results.statistics import ClusterStats, Pamk
from rcluster._results.tendency import ClusterTendency
from rcluster._results.trees import Agnes, Diana, Hclust, Tree
from rcluster._results.votes import NbClustResult
from rcluster._runtime.conditions import DiffersFromR, RWarning
from rcluster._runtime.options import options

if TYPE_CHECKING:
    from rcluster._plot.base_trees import hkmeans_tree, pltree, rect_hclust
    from rcluster._plot.clusplot import clusplot
    from rcluster._plot.clusters import fviz_cluster
    from rcluster._plot.dendrogram import fviz_dend
    from rcluster._plot.distances import fviz_dist
    from rcluster._plot.heatmap import heatmap
    from rcluster._plot.knee import kNNdistplot
    from rcluster._plot.maps import fviz_pca_biplot, fviz_pca_ind, fviz_pca_var
    from rcluster._plot.mixtures import fviz_mclust, fviz_mclust_bic
    from rcluster._plot.nbclust import fviz_gap_stat, fviz_nbclust
    from rcluster._plot.scree import fviz_eig, fviz_screeplot, screeplot
    from rcluster._plot.shares import fviz_contrib, fviz_cos2
    from rcluster._plot.silhouette import fviz_silhouette
    from rcluster._plot.tanglegram import tanglegram
    from rcluster._plot.tendency import get_clust_tendency

__version__ = "0.2.0"
__all__ = [
    "PCA",
    "Agnes",
    "Clara",
    "ClusGap",
    "ClusterCount",
    "ClusterStats",
    "ClusterTendency",
    "Cmdscale",
    "Dbscan",
    "Dendlist",
    "Dendrogram",
    "DendrogramCut",
    "Diana",
    "DiffersFromR",
    "Dissimilarity",
    "DissimilaritySummary",
    "Fanny",
    "Hclust",
    "Hkmeans",
    "Kmeans",
    "KmeansProfile",
    "KmeansSummary",
    "Mclust",
    "MclustBIC",
    "MclustFit",
    "MclustSummary",
    "MixtureParameters",
    "MixtureVariance",
    "NbClust",
    "NbClustResult",
    "Nearest",
    "PCAResult",
    "Pam",
    "Pamk",
    "Partition",
    "PcaTables",
    "Prcomp",
    "PrcompSummary",
    "Princomp",
    "RWarning",
    "Silhouette",
    "SilhouetteInfo",
    "SilhouetteSummary",
    "Tree",
    "adjustedRandIndex",
    "agnes",
    "as_dendrogram",
    "as_dist",
    "as_hclust",
    "calinhara",
    "clara",
    "clusGap",
    "clusplot",
    "cluster_stats",
    "cmdscale",
    "cophenetic",
    "cor_bakers_gamma",
    "cor_cophenetic",
    "cor_dendlist",
    "cut",
    "cutree",
    "daisy",
    "data",
    "dbscan",
    "dendlist",
    "diana",
    "dist",
    "eclust",
    "entanglement",
    "fanny",
    "fviz_cluster",
    "fviz_contrib",
    "fviz_cos2",
    "fviz_dend",
    "fviz_dist",
    "fviz_eig",
    "fviz_gap_stat",
    "fviz_mclust",
    "fviz_mclust_bic",
    "fviz_nbclust",
    "fviz_pca_biplot",
    "fviz_pca_ind",
    "fviz_pca_var",
    "fviz_screeplot",
    "fviz_silhouette",
    "get_clust_tendency",
    "get_dist",
    "get_eig",
    "get_eigenvalue",
    "get_pca_ind",
    "get_pca_var",
    "hclust",
    "hcut",
    "heatmap",
    "hkmeans",
    "hkmeans_tree",
    "kNNdist",
    "kNNdistplot",
    "kmeans",
    "large_kmeans",
    "maxSE",
    "medoids",
    "nbclust",
    "options",
    "pam",
    "pamk",
    "pltree",
    "prcomp",
    "princomp",
    "readRDS",
    "read_csv",
    "rect_hclust",
    "reorder",
    "rnorm",
    "runif",
    "sample",
    "sample_int",
    "sample_n",
    "saveRDS",
    "scale",
    "screeplot",
    "set_seed",
    "silhouette",
    "sortSilhouette",
    "tanglegram",
    "untangle",
]

# These import plotnine, which takes a second, so they load on first use.
_PLOT_MODULES = {
    name: module
    for module, names in {
        "base_trees": ("hkmeans_tree", "pltree", "rect_hclust"),
        "clusplot": ("clusplot",),
        "clusters": ("fviz_cluster",),
        "dendrogram": ("fviz_dend",),
        "distances": ("fviz_dist",),
        "heatmap": ("heatmap",),
        "maps": ("fviz_pca_biplot", "fviz_pca_ind", "fviz_pca_var"),
        "mixtures": ("fviz_mclust", "fviz_mclust_bic"),
        "nbclust": ("fviz_gap_stat", "fviz_nbclust"),
        "knee": ("kNNdistplot",),
        "scree": ("fviz_eig", "fviz_screeplot", "screeplot"),
        "shares": ("fviz_contrib", "fviz_cos2"),
        "silhouette": ("fviz_silhouette",),
        "tanglegram": ("tanglegram",),
        "tendency": ("get_clust_tendency",),
    }.items()
    for name in names
}

if not TYPE_CHECKING:  # or type checkers would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name not in _PLOT_MODULES:
            raise AttributeError(f"module 'rcluster' has no attribute {name!r}")
        return getattr(import_module(f"rcluster._plot.{_PLOT_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
