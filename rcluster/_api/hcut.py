"""factoextra's tree and cut in one call."""

from typing import Any

import numpy as np

from rcluster._api.dist import dissimilarity_of, given_dissimilarities
from rcluster._api.get_dist import get_dist
from rcluster._api.hclust import cutree, hclust
from rcluster._api.scale import read_standardised
from rcluster._api.sweeps import Request, Sweep
from rcluster._api.twins import agnes, diana
from rcluster._inputs.arguments import choice
from rcluster._inputs.lookalikes import refuse_if_condensed, warn_if_distances
from rcluster._inputs.public import current_call, public
from rcluster._inputs.signatures import checks_types
from rcluster._inputs.table import Table
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.measure import Measure
from rcluster._results.partition import Partition
from rcluster._results.silhouette import SilhouetteInfo, silhouette_of
from rcluster._results.trees import Agnes, Diana, Hclust
from rcluster._runtime.arrays import Ints

TREE_FUNCTIONS = ("hclust", "agnes", "diana")


def _sweep(request: Request) -> Sweep:
    """Build one tree, and cut it for each k."""

    def finish() -> Ints:
        tree, *_ = hcut_tree(request.x, **request.options)
        request.advance(len(request.counts))
        return np.asarray(cutree(tree, request.counts)).T.reshape(len(request.counts), -1) - 1

    return Sweep(finish, request.pair_cost)


@public(
    "factoextra",
    underscored=("hc_func", "hc_method", "hc_metric"),
    compared=("cluster", "silinfo$avg.width", "merge", "height", "order"),
    sweep=_sweep,
)
def hcut(
    x: Any,
    k: int = 2,
    isdiss: bool | None = None,
    hc_func: str = "hclust",
    hc_method: str = "ward.D2",
    hc_metric: str = "euclidean",
    stand: bool = False,
    graph: bool = False,
) -> Hclust | Agnes | Diana:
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
        Whether to apply `scale` to the rows first. Distances are left as they are.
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
    tree, d, table, measure = hcut_tree(x, isdiss, hc_func, hc_method, hc_metric, stand, graph)
    if not 1 <= k < d.Size:
        raise ValueError(f"'k' must be at least 1 and less than the {d.Size} objects, not {k}")
    labels, silinfo = np.asarray(cutree(tree, k)), None
    if k > 1:
        space = given_dissimilarities(d, "x")[0].space
        widths = silhouette_of(labels, space, d._rows, current_call())
        silinfo = SilhouetteInfo(widths, _is_factoextras=True)
    cut = Partition(labels, d._rows, _data=table, _silinfo=silinfo, _measure=measure)
    return tree._with(_call=current_call(), _cut=cut)


@checks_types
def hcut_tree(
    x: Any,
    isdiss: bool | None = None,
    hc_func: str = "hclust",
    hc_method: str = "ward.D2",
    hc_metric: str = "euclidean",
    stand: bool = False,
    graph: bool = False,
) -> tuple[Hclust | Agnes | Diana, Dissimilarity, Table | None, Measure | None]:
    """Return the tree of `hcut`, with its distances, its rows and how they were measured."""
    hc_func, table, measure = choice("hc_func", hc_func, TREE_FUNCTIONS), None, None
    is_object = isinstance(x, Dissimilarity)
    if isdiss is None:
        refuse_if_condensed(x)
        isdiss = is_object
    if isdiss:
        d = dissimilarity_of(x, "x")
    else:
        table, scaling = read_standardised(x, stand)
        if not is_object and not isinstance(x, Table):
            warn_if_distances(table, "pass as_dist(x) if it is")
        d = get_dist(table, hc_metric)
        measure = Measure(table.schema, d.method or hc_metric, scaling)
    tree: Hclust | Agnes | Diana
    if hc_func == "agnes":
        tree = agnes(d, method="ward" if hc_method in ("ward.D", "ward.D2") else hc_method)
    else:
        tree = hclust(d, hc_method) if hc_func == "hclust" else diana(d)
    return tree, d, table, measure
