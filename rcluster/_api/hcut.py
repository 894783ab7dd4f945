"""factoextra's tree and cut in one call."""

from dataclasses import replace
from typing import Any

from rcluster._api.dist import as_dist, given_dissimilarities
from rcluster._api.get_dist import get_dist
from rcluster._api.hclust import cutree, hclust
from rcluster._api.scale import scale
from rcluster._api.twins import agnes, diana
from rcluster._inputs.arguments import choice
from rcluster._inputs.recording import current_call, records_call
from rcluster._inputs.signatures import checks_types
from rcluster._inputs.table import Table, read_table
from rcluster._results.cut_trees import Cut, CutAgnes, CutDiana, CutHclust
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.silhouette import AveragedSilhouetteInfo, silhouette_of
from rcluster._results.trees import Agnes, Diana, Hclust, Tree

TREE_FUNCTIONS = ("hclust", "agnes", "diana")
_WITH_CUT: dict[type, Any] = {Hclust: CutHclust, Agnes: CutAgnes, Diana: CutDiana}


@records_call
@checks_types
def hcut(
    x: Any,
    k: int = 2,
    isdiss: bool | None = None,
    hc_func: str = "hclust",
    hc_method: str = "ward.D2",
    hc_metric: str = "euclidean",
    stand: bool = False,
    graph: bool = False,
) -> CutHclust | CutAgnes | CutDiana:
    """Build a tree and cut it into `k` groups, as factoextra's ``hcut`` does.

    It can be the `FUNcluster` of `fviz_nbclust` and `clusGap`, which then build each tree once.

    Parameters
    ----------
    x : array-like of shape (n, n_variables), or Dissimilarity
    k : int
    isdiss : bool, optional
        Whether `x` holds dissimilarities; by default only a `Dissimilarity` does.
    hc_func : {"hclust", "agnes", "diana"}
    hc_method : str
        A method of `hclust` or `agnes`.
    hc_metric : str
        A method of `get_dist`.
    stand : bool
        Whether to apply `scale` to the rows first.
    graph : bool
        Has no effect, as in R; use `fviz_dend`.

    Returns
    -------
    Hclust, Agnes or Diana
        With ``cluster``, ``nbclust``, ``size``, ``silinfo`` and ``data``.

    Examples
    --------
    >>> rc.hcut(rc.data("USArrests"), 4, stand=True).size.tolist()
    [7, 12, 19, 12]
    """
    tree, d, table = hcut_tree(x, isdiss, hc_func, hc_method, hc_metric, stand, graph)
    if not 1 <= k < d.Size:
        raise ValueError(f"'k' must be at least 1 and less than the {d.Size} objects, not {k}")
    labels, silinfo = cutree(tree, k).to_numpy(), None
    if k > 1:
        space = given_dissimilarities(d, "x")[0].space
        silinfo = AveragedSilhouetteInfo(
            silhouette_of(labels, space, d.index, None, current_call())
        )
    fields = replace(tree, _call=current_call()).__getstate__()
    return _WITH_CUT[type(tree)](**fields, _cut=Cut(labels, silinfo, table))


@checks_types
def hcut_tree(
    x: Any,
    isdiss: bool | None = None,
    hc_func: str = "hclust",
    hc_method: str = "ward.D2",
    hc_metric: str = "euclidean",
    stand: bool = False,
    graph: bool = False,
) -> tuple[Tree, Dissimilarity, Table | None]:
    """Return the tree of `hcut`, with its distances and rows."""
    hc_func, table = choice("hc_func", hc_func, TREE_FUNCTIONS), None
    if isinstance(x, Dissimilarity) if isdiss is None else isdiss:
        d = as_dist(x)
    else:
        table = read_table(scale(x) if stand else x)
        d = get_dist(table, hc_metric)
    if hc_func == "agnes":
        method = "ward" if hc_method in ("ward.D", "ward.D2") else hc_method
        return agnes(d, method=method), d, table
    return hclust(d, hc_method) if hc_func == "hclust" else diana(d), d, table
