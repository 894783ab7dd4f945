"""R's ``hclust``, and what reads a tree: ``cutree``, ``cophenetic`` and ``as.hclust``."""

from typing import Any, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rcluster._algorithms.trees import linkage
from rcluster._algorithms.trees.cuts import cophenetic_distances, cut
from rcluster._algorithms.trees.layout import banner_steps, leaf_order, merge_table
from rcluster._inputs.arguments import choice, real_numbers
from rcluster._inputs.names import LabelVector, matched
from rcluster._inputs.public import current_call, public
from rcluster._r_objects.conversion import integers
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.trees import Hclust, Tree
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.conditions import DiffersFromR, warn
from rcluster._runtime.memory import require_memory

METHODS = {
    "ward.D": linkage.WARD,
    "single": linkage.SINGLE,
    "complete": linkage.COMPLETE,
    "average": linkage.AVERAGE,
    "mcquitty": linkage.MCQUITTY,
    "median": linkage.MEDIAN,
    "centroid": linkage.CENTROID,
    "ward.D2": linkage.WARD_SQUARED,
}


@public("stats")
def hclust(d: Dissimilarity, method: str = "complete", members: ArrayLike | None = None) -> Hclust:
    """Build a tree by joining the nearest clusters, with the result of R's ``hclust``, ties too.

    Parameters
    ----------
    d : Dissimilarity
    method : str
        "complete", "single", "average", "mcquitty" or "ward.D2", which is Ward's criterion; or,
        for squared distances, "ward.D", "median" or "centroid".
    members : array-like of shape (n,), optional
        The sizes of the objects, if they are clusters already.

    Returns
    -------
    Hclust

    Examples
    --------
    >>> tree = rc.hclust(rc.dist([0, 1, 5, 7]))
    >>> tree.merge.tolist(), tree.height.tolist()
    ([[-1, -2], [-3, -4], [1, 2]], [1.0, 2.0, 7.0])
    """
    if method == "ward":
        warn('The "ward" method has been renamed to "ward.D"; note new "ward.D2"')
    method = choice("method", "ward.D" if method == "ward" else method, METHODS)
    if not isinstance(d, Dissimilarity):
        raise TypeError(
            "'d' must be dissimilarities: use dist(x) for rows, or as_dist for a matrix"
        )
    if d.Size < 2:
        raise ValueError("must have n >= 2 objects to cluster")
    members = matched(members, d._rows, "'members' and the objects")
    sizes = None if members is None else real_numbers("members", members)
    if sizes is not None and (sizes.shape != (d.Size,) or not np.isfinite(sizes).all()):
        raise ValueError(f"invalid length of members: there must be {d.Size}, all finite")
    joins = joined(d.values, d.Size, linkage.Rule(METHODS[method]), sizes)
    merge = merge_table(joins.names)
    return Hclust(
        merge, joins.heights, leaf_order(merge) + 1, d._rows, method, d.method, _call=current_call()
    )


def joined(
    values: Floats, n: int, rule: linkage.Rule, sizes: Floats | None = None
) -> linkage.Joins:
    """Agglomerate, or say why it cannot be done."""
    try:
        return linkage.agglomerate(values, n, rule, sizes)
    except linkage.NotFinite:
        raise ValueError("some dissimilarities are missing, infinite, or grow too large") from None


@public("stats", "as.hclust")
def as_hclust(x: Tree) -> Hclust:
    """Give a tree the components of `hclust`, as R's ``as.hclust`` does.

    Parameters
    ----------
    x : result of `hclust`, `agnes`, `diana` or `hcut`

    Returns
    -------
    Hclust
        Its `height` goes with the rows of `merge`.

    Examples
    --------
    >>> rc.as_hclust(rc.diana([0, 1, 5, 7])).height
    array([1., 2., 7.])
    """
    if not isinstance(x, Tree):
        raise TypeError(f"a tree from hclust, agnes or diana is needed, not a {type(x).__name__}")
    return x._as_hclust()


@overload
def cutree(tree: Tree, k: int | None = ..., h: float | None = ...) -> LabelVector: ...
@overload
def cutree(
    tree: Tree, k: ArrayLike | None = ..., h: ArrayLike | None = ...
) -> pd.DataFrame | Ints: ...
@public("stats", ours=integers)
def cutree(tree: Tree, k: ArrayLike | None = None, h: ArrayLike | None = None) -> Any:
    """Cut a tree into groups, with the result of R's ``cutree``.

    Parameters
    ----------
    tree : result of `hclust`, `agnes`, `diana` or `hcut`
    k : int or array-like, optional
        The number of groups. Exactly so many come out, even where heights are tied.
    h : float or array-like, optional
        The height to cut at, if `k` is not given.

    Returns
    -------
    pandas.Series, or for several cuts a DataFrame
        Groups numbered from 1 by first appearance, on the index of the input. If that had none, an
        array, with a column for each of several cuts.

    Examples
    --------
    >>> rc.cutree(rc.hclust(rc.dist([0, 5, 1, 7])), k=2).tolist()
    [1, 2, 1, 2]
    """
    tree = as_hclust(tree)
    if k is None and h is None:
        raise ValueError("either 'k' or 'h' must be specified")
    n, asked = tree.order.size, np.asarray(h if k is None else k).ravel()
    if asked.dtype.kind not in "iuf" or asked.size == 0 or np.isnan(asked).any():
        raise TypeError("'k' and 'h' must be numbers")
    if k is None and np.isposinf(asked).any():
        warn("A cut at infinity gives one group; R gives n.", DiffersFromR)
    counts = tree._groups_at(asked) if k is None else np.trunc(asked)
    if not ((counts >= 1) & (counts <= n)).all():
        raise ValueError(f"elements of 'k' must be between 1 and {n}")
    require_memory(16 * n * counts.size, f"{counts.size:,} cuts", "ask for fewer")
    steps = banner_steps(tree.merge, tree.order - 1)
    cuts = [cut(tree.order - 1, steps, int(count)) for count in counts]
    if len(cuts) == 1:
        return tree._rows.carrying(cuts[0])
    return tree._rows.carrying(
        np.transpose(cuts), columns=asked if k is None else counts.astype(int)
    )


@public("stats")
def cophenetic(x: Tree) -> Dissimilarity:
    """Return the height at which a tree first unites each pair, as R's ``cophenetic`` does.

    Parameters
    ----------
    x : result of `hclust`, `agnes`, `diana` or `hcut`

    Returns
    -------
    Dissimilarity

    Examples
    --------
    >>> rc.cophenetic(rc.hclust(rc.dist([0, 1, 5]))).values
    array([1., 5., 5.])
    """
    tree = as_hclust(x)
    steps = banner_steps(tree.merge, tree.order - 1)
    return Dissimilarity(cophenetic_distances(tree.order - 1, steps, tree.height), tree._rows)
