"""factoextra's one-call cluster analysis."""

from collections.abc import Mapping
from typing import Any, Literal, overload

from rcluster._api.clara import clara
from rcluster._api.clus_gap import clusGap
from rcluster._api.fanny import fanny
from rcluster._api.hcut import TREE_FUNCTIONS, hcut
from rcluster._api.kmeans import kmeans
from rcluster._api.pam import pam
from rcluster._api.random import own_seed
from rcluster._api.scale import read_standardised
from rcluster._inputs.arguments import choice
from rcluster._inputs.lookalikes import refuse_if_condensed, warn_if_distances
from rcluster._inputs.public import current_call, public
from rcluster._results.clara import Clara
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.fanny import Fanny
from rcluster._results.kmeans import Kmeans
from rcluster._results.pam import Pam
from rcluster._results.partition import Extras, Partition
from rcluster._results.trees import Agnes, Diana, Hclust, Tree
from rcluster._runtime.conditions import warn_of_repair
from rcluster._runtime.options import settings

_CLUSTERERS: dict[str, Any] = {"kmeans": kmeans, "pam": pam, "clara": clara, "fanny": fanny}


# fmt: off
@overload
def eclust(
    x: Any, FUNcluster: Literal["kmeans"] = ..., k: Any = ..., k_max: int = ..., stand: bool = ...,
    graph: bool = ..., hc_metric: str = ..., hc_method: str = ...,
    gap_maxSE: Mapping[str, Any] | None = ..., nboot: int = ..., verbose: bool = ...,
    seed: int = ..., **options: Any,
) -> Kmeans: ...
@overload
def eclust(x: Any, FUNcluster: Literal["pam"], *args: Any, **options: Any) -> Pam: ...
@overload
def eclust(x: Any, FUNcluster: Literal["clara"], *args: Any, **options: Any) -> Clara: ...
@overload
def eclust(x: Any, FUNcluster: Literal["fanny"], *args: Any, **options: Any) -> Fanny: ...
@overload
def eclust(x: Any, FUNcluster: Literal["hclust"], *args: Any, **options: Any) -> Hclust: ...
@overload
def eclust(x: Any, FUNcluster: Literal["agnes"], *args: Any, **options: Any) -> Agnes: ...
@overload
def eclust(x: Any, FUNcluster: Literal["diana"], *args: Any, **options: Any) -> Diana: ...
@overload
def eclust(x: Any, FUNcluster: str, *args: Any, **options: Any) -> Partition | Tree: ...
# fmt: on
@public("factoextra", underscored=("gap_maxSE",), compared=("cluster", "silinfo$avg.width"))
def eclust(
    x: Any,
    FUNcluster: str = "kmeans",
    k: Any = None,
    k_max: int = 10,
    stand: bool = False,
    graph: bool = True,
    hc_metric: str = "euclidean",
    hc_method: str = "ward.D2",
    gap_maxSE: Mapping[str, Any] | None = None,
    nboot: int = 100,
    verbose: bool = False,
    seed: int = 123,
    **options: Any,
) -> Partition | Tree:
    """Choose k, cluster and measure the silhouette in one call, as factoextra's ``eclust`` does.

    Parameters
    ----------
    x : array-like of shape (n, n_variables), or Dissimilarity
        Distances need `k`. As in R, "kmeans" takes their matrix for rows.
    FUNcluster : {"kmeans", "pam", "clara", "fanny", "hclust", "agnes", "diana"}
    k : int, optional
        By default the gap statistic chooses it. For "kmeans" it can be the first centres.
    k_max, nboot, verbose
        The `K_max`, `B` and `verbose` of `clusGap`.
    stand : bool
        Whether to apply `scale` to the rows first, and so to those of ``predict``.
    graph : bool
        Whether the result has a ``clust_plot``. As in R, a tree has none: use its ``plot``.
    hc_metric, hc_method : str
        For the three trees, as in `hcut`.
    gap_maxSE : dict, optional
        The `method` and `SE_factor` of `maxSE`.
    seed : int
        For this call alone: R's stream is left as it was.
    **options
        Passed on to the clusterer.

    Returns
    -------
    Kmeans, Pam, Clara or a tree
        With ``nbclust``, ``data``, ``gap_stat``, ``clust_plot`` and ``silinfo``. The last covers
        all rows and is always Euclidean, as in R. For a tree, the result of `hcut` with
        ``gap_stat``.

    Examples
    --------
    >>> fit = rc.eclust(rc.data("ruspini"), "pam", k_max=6, nboot=20)
    >>> fit.nbclust, round(fit.silinfo.avg_width, 2)
    (4, 0.74)
    """
    name = choice("FUNcluster", FUNcluster, [*_CLUSTERERS, *TREE_FUNCTIONS])
    clusterer = _CLUSTERERS.get(name, hcut)
    if clusterer is hcut:
        options |= {"hc_func": name, "hc_metric": hc_metric, "hc_method": hc_method}
    if "cluster_only" in options:
        raise TypeError("eclust needs the whole fit, so 'cluster_only' cannot be passed on")
    refuse_if_condensed(x)
    given, scaling, gap = x, None, None
    is_for_distances = isinstance(x, Dissimilarity) and clusterer is not kmeans
    if isinstance(x, Dissimilarity) and k is None:
        raise TypeError("the gap statistic needs the rows, not their distances; pass 'k'")
    if is_for_distances and not settings.r_faults:
        warn_of_repair(
            "R takes distances for rows of data, and measures those again for a tree or a "
            "silhouette; here they are used as they are."
        )
    else:
        given, scaling = read_standardised(x, stand)
    if clusterer is hcut and not isinstance(x, Dissimilarity):
        warn_if_distances(given, "pass as_dist(x) if it is")
    clustered = x if is_for_distances and clusterer is not hcut and not stand else given
    with own_seed(seed):
        if k is None:
            gap = clusGap(clustered, clusterer, k_max, nboot, verbose=verbose, **options)
            k = gap._chosen(**(gap_maxSE or {}))
        fit = clusterer(clustered, k, **options)
    partition = fit._cut if clusterer is hcut else fit._with(_data=given, _silinfo=None)
    partition = partition._with(
        _measure=partition._measure and partition._measure._replace(scaling=scaling),
        _extras=Extras(current_call(), scaling, gap, graph),
    )
    return fit._with(_cut=partition) if clusterer is hcut else partition
