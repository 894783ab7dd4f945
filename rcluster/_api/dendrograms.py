"""Dendrograms: making, reordering and cutting them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rcluster._algorithms.trees.layout import child_nodes, tree_over
from rcluster._algorithms.trees.rotation import reordered
from rcluster._inputs.arguments import real_numbers
from rcluster._inputs.names import Names, matched
from rcluster._inputs.public import public
from rcluster._r_objects.values import RValue, named_list
from rcluster._results.dendrograms import Dendlist, Dendrogram, DendrogramCut, outline, outlines
from rcluster._results.trees import Tree


@public("stats", "as.dendrogram", ours=outline, theirs=outline)
def as_dendrogram(object: Tree) -> Dendrogram:
    """Turn a tree into a dendrogram, as R's ``as.dendrogram`` does.

    Every function that takes a dendrogram takes the other trees too.

    Parameters
    ----------
    object : result of hclust, agnes or diana

    Returns
    -------
    Dendrogram

    Examples
    --------
    >>> rc.as_dendrogram(rc.hclust(rc.dist([0, 1, 5]))).labels.tolist()
    [2, 0, 1]
    """
    if not isinstance(object, Tree):
        raise TypeError(
            f"a tree from hclust, agnes or diana is needed, not a {type(object).__name__}"
        )
    if isinstance(object, Dendrogram):
        return object
    return Dendrogram._of(object.merge, object._as_hclust().height, object._rows)


@public("stats", ours=outline, theirs=outline)
def reorder(x: Tree, wts: ArrayLike, agglo_FUN: Any = "sum") -> Dendrogram:
    """Flip the nodes of a tree so that lighter branches come first, as R's ``reorder`` does.

    Parameters
    ----------
    x : tree
    wts : array-like of shape (n,)
        The weight of each object, in the order of the input's rows.
    agglo_FUN : {"sum", "mean"}
        How a node's weight comes from its two children's. NumPy's functions serve too.

    Returns
    -------
    Dendrogram

    Examples
    --------
    >>> rc.reorder(rc.hclust(rc.dist([0, 1, 5])), [2, 1, 9]).labels.tolist()
    [1, 0, 2]
    """
    tree, rule = as_dendrogram(x), getattr(agglo_FUN, "__name__", agglo_FUN)
    weights = real_numbers("wts", matched(wts, tree._rows, "'wts' and the objects"))
    if weights.shape != tree.order.shape or np.isnan(weights).any() or rule not in ("sum", "mean"):
        raise ValueError(
            f"'wts' must be {tree.order.size} numbers, and 'agglo_FUN' the sum or the mean"
        )
    return tree._flipped_to(reordered(tree.merge, weights, rule == "mean"))


def _both_parts(parts: Any) -> RValue:
    upper, lower = (
        parts[name] if isinstance(parts, RValue) else getattr(parts, name)
        for name in ("upper", "lower")
    )
    return named_list({"upper": outline(upper), "lower": outlines(lower)})


@public("base", ours=_both_parts, theirs=_both_parts)
def cut(x: Tree, h: float) -> DendrogramCut:
    """Cut a tree into the subtrees no higher than `h`, as R's ``cut`` does a dendrogram.

    For the groups' labels, use `cutree`.

    Parameters
    ----------
    x : tree
    h : float
        The root is split even if it is lower.

    Returns
    -------
    DendrogramCut

    Examples
    --------
    >>> rc.cut(rc.hclust(rc.dist(rc.data("USArrests"))), h=200).lower[0]
    'dendrogram' with 2 branches and 16 members total, at height 102.8616
    """
    tree = as_dendrogram(x)
    n, children = tree._as_hclust().order.size, child_nodes(tree.merge)
    if np.isnan(h):
        raise ValueError("'h' must not be missing")
    is_split, waiting, is_high = np.zeros(n - 1, bool), [n - 2], tree.height > h
    while waiting:
        is_split[row := waiting.pop()] = True
        waiting += [
            below for below in (children[row] - n).tolist() if below >= 0 and is_high[below]
        ]
    edges = np.flatnonzero(is_split[tree._steps]) + 1
    lower = tuple(map(tree._of_leaves, np.split(np.arange(n), edges)))
    steps = tree._steps[edges - 1]
    names = Names.of(pd.Index([f"Branch {number}" for number in range(1, len(lower) + 1)]))
    tops = np.array([part._node_heights()[-1] for part in lower])
    return DendrogramCut(
        Dendrogram._of(*tree_over(np.arange(len(lower)), steps, tree.height[steps]), names, tops),
        lower,
    )


@public("dendextend", ours=outlines, theirs=outlines)
def dendlist(*trees: Tree | Dendlist, **named: Tree) -> Dendlist:
    """Collect trees for comparing, as dendextend's ``dendlist`` does. A list or dict serves too.

    Parameters
    ----------
    *trees, **named : trees

    Returns
    -------
    Dendlist

    Examples
    --------
    >>> d = rc.dist([0, 1, 5])
    >>> rc.dendlist(single=rc.hclust(d, "single"), complete=rc.hclust(d)).names
    ('single', 'complete')
    """
    parts = [zip(t.names, t, strict=True) if isinstance(t, Dendlist) else [("", t)] for t in trees]
    pairs = [*(pair for part in parts for pair in part), *named.items()]
    return Dendlist(
        tuple(as_dendrogram(tree) for _, tree in pairs), tuple(name for name, _ in pairs)
    )
