"""Comparing trees over the same objects, as dendextend does."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from rcluster._algorithms.trees.agreement import Valued, correlation
from rcluster._algorithms.trees.layout import leaf_order, spans
from rcluster._algorithms.trees.rotation import (
    displacement,
    places_of,
    reordered,
    untangled_once,
    with_objects,
)
from rcluster._api.dendrograms import as_dendrogram, dendlist
from rcluster._api.hclust import cophenetic
from rcluster._api.random import sample_int
from rcluster._inputs.arguments import choice, listing
from rcluster._inputs.names import Names, positions
from rcluster._inputs.public import public
from rcluster._inputs.signatures import Count
from rcluster._results.dendrograms import Dendlist, Dendrogram, outlines
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.trees import Hclust, Tree
from rcluster._runtime.arrays import Ints
from rcluster._runtime.conditions import DiffersFromR, warn, warn_of_repair
from rcluster._runtime.options import settings

Trees: TypeAlias = Dendlist | Sequence[Tree] | Mapping[str, Tree]

_COEFFICIENTS = ("pearson", "kendall", "spearman")


def listed(trees: Trees) -> Dendlist:
    """Accept a `dendlist`, a list or a dict of trees."""
    if isinstance(trees, Mapping):
        return dendlist(**{str(name): tree for name, tree in trees.items()})
    if not isinstance(trees, Dendlist | list | tuple):
        raise TypeError(
            f"two trees, or a dendlist of them, are needed, not one {type(trees).__name__}"
        )
    return dendlist(*([trees] if isinstance(trees, Dendlist) else trees))


def pair_of(dend1: Any, dend2: Any, which: Sequence[int] = (1, 2)) -> Dendlist:
    """Return two trees, given apart or as two of a list."""
    trees = listed(dend1) if dend2 is None else dendlist(dend1, dend2)
    first, second = positions("which", which, Names.numbered(len(trees))).tolist()
    return Dendlist((trees[first], trees[second]), (trees.names[first], trees.names[second]))


def labels_of(rows: Names) -> pd.Index:
    """Return what a tree's objects are matched by."""
    labels = rows.or_numbers.to_flat_index().astype(str)
    if labels.has_duplicates:
        raise ValueError(
            "trees are matched by their labels, but some repeat: "
            f"{listing(labels[labels.duplicated()])}"
        )
    return labels


def counterparts(ours: Names, theirs: Names) -> Ints:
    """Return where each of our objects is among theirs."""
    mine, other = labels_of(ours), labels_of(theirs)
    if (
        ours.is_labelled
        and theirs.is_labelled
        and not len(ours.index.symmetric_difference(theirs.index))
    ):
        # A default index is labelled from 1, but not once it has been reordered.
        mine, other = ours.index, theirs.index
    if len(unshared := mine.symmetric_difference(other)):
        raise ValueError(
            f"the trees must have the same labels, but only one has {listing(unshared)}"
        )
    return other.get_indexer(mine)


def renumbered(tree: Dendrogram, like: Dendrogram) -> Ints:
    """Return the `merge` of `tree`, with its objects numbered as in the other."""
    return with_objects(tree.merge, counterparts(tree._rows, like._rows))


@public("dendextend", tolerance=1e-12)
def entanglement(
    dend1: Tree | Trees, dend2: Tree | None = None, L: float = 1.5, *, which: Sequence[int] = (1, 2)
) -> float:
    """Measure how much the lines of a `tanglegram` cross, from 0 to 1, as dendextend does.

    Parameters
    ----------
    dend1, dend2 : trees
        Or a list of trees alone. Leaves are matched by their labels.
    L : float
        The power to which differences of place are raised.
    which : pair of int
        The two of a list, counting from 1.

    Returns
    -------
    float

    Examples
    --------
    >>> d = rc.dist(rc.scale(rc.data("USArrests")))
    >>> round(rc.entanglement(rc.hclust(d, "average"), rc.hclust(d, "ward.D2")), 6)
    0.834209
    """
    first, second = pair_of(dend1, dend2, which)
    if not 0 <= L < 50:
        raise ValueError(f"'L' must lie between 0 and 50, not {L}")
    places, n = places_of(first.merge), first._as_hclust().order.size
    worst = displacement(n - 1 - 2 * np.arange(n), L)
    return displacement(places - places_of(renumbered(second, first)), L) / worst


@public("dendextend", underscored=("max_n_iterations",), ours=outlines, theirs=outlines)
def untangle(
    dend1: Tree | Trees,
    dend2: Tree | None = None,
    method: str = "labels",
    *,
    L: float | None = None,
    R: Count = 100,
    max_n_iterations: Count = 10,
    which: Sequence[int] = (1, 2),
) -> Dendlist:
    """Flip the nodes of two trees to lower their `entanglement`, as dendextend's ``untangle`` does.

    Parameters
    ----------
    dend1, dend2 : trees
        Or a list of trees alone.
    method : {"labels", "step1side", "step2side", "random"}
        Order the second like the first; improve the first node by node; improve both in turns; or
        keep the best of `R` random tries.
    L : float, optional
        As in `entanglement`: 1.5, or for "random" 1.
    R, max_n_iterations : int
        The tries of "random", and the most turns of "step2side".
    which : pair of int
        The two of a list, counting from 1.

    Returns
    -------
    Dendlist

    Examples
    --------
    >>> d = rc.dist(rc.scale(rc.data("USArrests")))
    >>> pair = rc.untangle(rc.hclust(d, "average"), rc.hclust(d, "ward.D2"), "step2side")
    >>> round(rc.entanglement(pair), 6)
    0.057303
    """
    method = choice("method", method, ("labels", "random", "step1side", "step2side"))
    pair = pair_of(dend1, dend2, which)
    power = (1 if method == "random" else 1.5) if L is None else L
    entanglement(pair, L=power)
    merges = [pair[0].merge, renumbered(pair[1], pair[0])]
    if method == "labels":
        merges[1] = reordered(merges[1], (places_of(merges[0]) + 1).astype(float), by_mean=True)
    elif method == "random":
        tries = itertools.chain([merges], ([*map(_shuffled, merges)] for _ in range(R)))
        merges = min(
            tries, key=lambda both: displacement(places_of(both[0]) - places_of(both[1]), power)
        )
    else:
        for turn in range(1 if method == "step1side" else 2 * max_n_iterations):
            before = merges[turn % 2]
            merges[turn % 2] = untangled_once(before, places_of(merges[1 - turn % 2]), power)
            if turn > 1 and np.array_equal(before, merges[turn % 2]):
                break
    is_flipped = merges[1][:, :1] != renumbered(pair[1], pair[0])[:, :1]
    second = np.where(is_flipped, pair[1].merge[:, ::-1], pair[1].merge)
    return pair._with(_trees=(pair[0]._flipped_to(merges[0]), pair[1]._flipped_to(second)))


def _shuffled(merge: Ints) -> Ints:
    weights = np.empty(len(merge) + 1)
    weights[leaf_order(merge)[sample_int(weights.size) - 1]] = np.arange(1, weights.size + 1)
    return reordered(merge, weights, by_mean=True)


@public("dendextend", underscored=("method_coef",), tolerance=1e-9, slack=1e-12)
def cor_cophenetic(
    dend1: Tree | Trees,
    dend2: Tree | Dissimilarity | None = None,
    method_coef: str = "pearson",
    *,
    which: Sequence[int] = (1, 2),
) -> float:
    """Correlate the heights at which two trees unite each pair, as dendextend does.

    Parameters
    ----------
    dend1 : tree, or a list of trees
    dend2 : tree or Dissimilarity
    method_coef : {"pearson", "kendall", "spearman"}
    which : pair of int
        The two of a list, counting from 1.

    Returns
    -------
    float

    Examples
    --------
    >>> d = rc.dist(rc.scale(rc.data("USArrests")))
    >>> round(rc.cor_cophenetic(rc.hclust(d, "average"), rc.hclust(d, "ward.D2")), 6)
    0.843143
    """
    method = choice("method_coef", method_coef, _COEFFICIENTS)
    first, second = (
        (as_dendrogram(dend1), dend2)  # type: ignore[arg-type]
        if isinstance(dend2, Dissimilarity)
        else pair_of(dend1, dend2, which)
    )
    numbers = counterparts(first._rows, second._rows)
    right = _cophenetic_correlation(first, numbers, second, method)
    if not isinstance(dend1, Hclust):
        return right
    # R then pairs the distances as they stand: a dendrogram's by its leaves, others by the rows.
    as_they_stand = second.order - 1 if isinstance(dend2, Dendrogram) else np.arange(numbers.size)  # type: ignore[union-attr]
    if np.array_equal(as_they_stand, numbers):
        return right
    as_in_r = _cophenetic_correlation(first, as_they_stand, second, method)
    if not settings.r_faults:
        warn_of_repair(
            f"The leaves are matched by label; R ignores them here, and gives {as_in_r:.7g}."
        )
    return as_in_r if settings.r_faults else right


def _cophenetic_correlation(tree: Dendrogram, numbers: Ints, other: Any, method: str) -> float:
    """Correlate with `other`, among whose objects the tree's have these `numbers`."""
    merge = with_objects(tree.merge, numbers)
    if isinstance(other, Dendrogram) and method != "kendall":
        both = [
            Valued.of(m, leaf_order(m), t.height) for m, t in ((merge, tree), (other.merge, other))
        ]
        return correlation(*(each.ranked() if method == "spearman" else each for each in both))
    from scipy import stats

    ours = cophenetic(tree._flipped_to(merge)).values
    theirs = (other if isinstance(other, Dissimilarity) else cophenetic(other)).values
    measure: Any = {
        "pearson": stats.pearsonr,
        "kendall": stats.kendalltau,
        "spearman": stats.spearmanr,
    }[method]
    return float(measure(ours, theirs).statistic)


@public("dendextend", tolerance=1e-9, slack=1e-12)
def cor_bakers_gamma(
    dend1: Tree | Trees, dend2: Tree | None = None, *, which: Sequence[int] = (1, 2)
) -> float:
    """Correlate the ranks of the nodes that unite each pair (Baker 1974), as dendextend does.

    Parameters
    ----------
    dend1, dend2 : trees
        Or a list of trees alone.
    which : pair of int
        The two of a list, counting from 1.

    Returns
    -------
    float
        1 if it is undefined, as in R.

    Examples
    --------
    >>> d = rc.dist(rc.scale(rc.data("USArrests")))
    >>> round(rc.cor_bakers_gamma(rc.hclust(d, "average"), rc.hclust(d, "ward.D2")), 6)
    0.840067
    """
    first, second = pair_of(dend1, dend2, which)
    valued = []
    for given, tree, merge in (
        (dend1, first, first.merge),
        (dend2, second, renumbered(second, first)),
    ):
        start, _, stop = spans(merge, order := leaf_order(merge)).T
        by_height = np.lexsort((-stop, start, -tree.height)).argsort()
        ranks = -np.arange(len(merge)) if isinstance(given, Hclust) else by_height
        valued.append(Valued.of(merge, order, ranks.astype(float)).ranked())
    gamma = float(np.nan_to_num(correlation(*valued), nan=1))
    if isinstance(dend1, Hclust) and not first._rows.is_named and gamma < 1 - 1e-12:
        warn("R gives 1 for any two results of hclust whose rows have no names.", DiffersFromR)
    return gamma


@public("dendextend", "cor.dendlist", tolerance=1e-9, ours=np.ravel)
def cor_dendlist(
    dend: Trees, method: str = "cophenetic", *, method_coef: str = "pearson"
) -> pd.DataFrame:
    """Correlate each two of some trees, as dendextend's ``cor.dendlist`` does.

    Parameters
    ----------
    dend : Dendlist, list or dict of trees
    method : {"cophenetic", "baker"}
    method_coef : str
        As in `cor_cophenetic`.

    Returns
    -------
    pandas.DataFrame
        Under the trees' names, or their numbers from 1.

    Examples
    --------
    >>> d = rc.dist(rc.data("USArrests"))
    >>> rc.cor_dendlist({m: rc.hclust(d, m) for m in ("single", "complete")}).round(2)
              single  complete
    single      1.00      0.55
    complete    0.55      1.00
    """
    trees, is_baker = listed(dend), choice("method", method, ("cophenetic", "baker")) == "baker"
    table = np.eye(len(trees))
    for i, j in itertools.combinations(range(len(trees)), 2):
        pair = trees[i], trees[j]
        table[i, j] = table[j, i] = (
            cor_bakers_gamma(*pair) if is_baker else cor_cophenetic(*pair, method_coef)
        )
    names = [name or number for number, name in enumerate(trees.names, 1)]
    return pd.DataFrame(table, names, names)
