"""Two trees face to face, with a line between the two places of each leaf."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from plotnine import (
    aes,
    coord_cartesian,
    element_blank,
    geom_segment,
    ggplot,
    scale_color_identity,
    scale_size_identity,
    scale_x_continuous,
    theme,
)

from rcluster._algorithms.trees.layout import child_nodes, spans
from rcluster._algorithms.trees.rotation import places_of, shared_nodes
from rcluster._api.tanglements import Trees, labels_of, pair_of, renumbered, untangle
from rcluster._inputs.public import public
from rcluster._plot.colours import r_colour
from rcluster._plot.figure import BASE_LINE, Finish, Title, base_theme, line_type
from rcluster._plot.gradients import hcl
from rcluster._plot.leaves import inches_for_names
from rcluster._plot.legibility import name_room
from rcluster._plot.rplot import RPlot
from rcluster._plot.text import geom_r_text
from rcluster._plot.tree_geometry import geometry, leaf_names, pretty
from rcluster._r_objects.values import RValue, named_list, numbers
from rcluster._results.dendrograms import Dendrogram, outline
from rcluster._results.trees import Tree
from rcluster._runtime.arrays import Bools, Ints
from rcluster._runtime.conditions import RWarning, warn

_INCHES, _SIDE_SHARE = 7.5, 5 / 13  # the width of all three panels, and each tree's share of it
_SIDE = _SIDE_SHARE * _INCHES
_PRUNED = "The labels in both tree had different values - trees were pruned."


def _places_in_r(pair: RValue) -> RValue:
    first, second = (pd.Index(outline(tree)["leaves"].data) for tree in pair.data)
    return named_list({"yend": numbers(second.get_indexer(first) + 1)})


@public(
    "dendextend",
    underscored=(
        *(
            "color_lines",
            "main_left",
            "main_right",
            "highlight_distinct_edges",
            "highlight_branches_lwd",
        ),
        *(
            "common_subtrees_color_lines",
            "common_subtrees_color_branches",
            "margin_inner",
            "cex_main",
        ),
    ),
    compared=("yend",),
    ours=attrgetter("data"),
    theirs=_places_in_r,
)
def tanglegram(
    dend1: Tree | Trees,
    dend2: Tree | None = None,
    sort: bool = False,
    color_lines: Any = None,
    lwd: float = 3.5,
    edge_lwd: float | None = None,
    *,
    main: Title = None,
    main_left: str | None = None,
    main_right: str | None = None,
    sub: str | None = None,
    lab_cex: float = 1,
    highlight_distinct_edges: bool = True,
    common_subtrees_color_lines: bool = True,
    common_subtrees_color_branches: bool = False,
    highlight_branches_lwd: bool = True,
    which: Sequence[int] = (1, 2),
    margin_inner: float | None = None,
    cex_main: float | None = None,
) -> ggplot:
    """Draw two trees face to face, as dendextend's ``tanglegram`` does.

    Parameters
    ----------
    dend1, dend2 : trees
        Or a list of trees alone. Leaves that only one has are left out, with a warning.
    sort : bool
        Whether to `untangle` them by their labels first.
    color_lines : colour or sequence, optional
        Of the lines, from the bottom of the first tree.
    lwd, edge_lwd : float
        The widths of the lines and of the branches.
    main, main_left, main_right, sub : str, optional
        The titles; over each tree, by default its name in a list.
    lab_cex : float
        The size of the names.
    highlight_distinct_edges : bool
        Whether to dot the branches whose leaves form no branch of the other tree.
    common_subtrees_color_lines, common_subtrees_color_branches : bool
        Whether each subtree that both have gets a colour for its lines, and for its branches.
    highlight_branches_lwd : bool
        Whether higher branches are thicker.
    which : pair of int
        The two of a list, counting from 1.
    margin_inner, cex_main
        Have no effect: the texts get the room that they need.

    Returns
    -------
    plotnine.ggplot
        Its data has each leaf's ``label``, and its places ``y`` and ``yend``.

    Examples
    --------
    >>> d = rc.dist(rc.data("USArrests")[:8])
    >>> rc.tanglegram(rc.hclust(d), rc.hclust(d, "single")).data["yend"].tolist()
    [2, 3, 6, 7, 8, 1, 4, 5]
    """
    pair = pair_of(dend1, dend2, which)
    pair = pair._with(_trees=_over_shared_leaves(*pair))
    first, second = untangle(pair) if sort else pair
    n, merges = first.order.size, (first.merge, renumbered(second, first))
    is_shared = shared_nodes(*merges), shared_nodes(*merges[::-1])
    hues = _subtree_colours(first, is_shared[0], common_subtrees_color_branches)
    lines = pd.DataFrame(
        {"label": leaf_names(first), "x": _SIDE, "xend": _INCHES - _SIDE, "y": np.arange(1, n + 1)}
    )
    lines["yend"] = places_of(merges[1])[first.order - 1] + 1
    if color_lines is not None or not common_subtrees_color_lines:
        given = np.ravel("darkgrey" if color_lines is None else color_lines).tolist()
        lines["col"] = np.resize([*map(r_colour, given)], n)
    else:
        lines["col"] = hues
    plot, ends = RPlot(lines, aes("x", "y")), {"xend": "xend", "yend": "yend", "color": "col"}
    plot += geom_segment(aes(**ends), size=BASE_LINE * lwd)

    height = max(4.8, min(24, inches_for_names(n, "across")[1] + 0.5))
    size, room = name_room(list(lines["label"]), 9 * lab_cex, height - 1.2)
    room, breaks, texts = min(room, _SIDE / 2), [], []
    titles = (
        name if text is None else text
        for text, name in zip((main_left, main_right), pair.names, strict=True)
    )
    for tree, shared, places, title, sign in zip(
        (first, second), is_shared, (lines["y"], lines["yend"]), titles, (1, -1), strict=True
    ):
        tips, top = _INCHES / 2 - sign * (_INCHES / 2 - _SIDE + room), tree.height.max() or 1
        per_height = -sign * (_SIDE - room - 0.1) / top
        branches = _branches(
            tree, hues[places.argsort()] if common_subtrees_color_branches else None, shared
        )
        branches["width"] = 1 + 9 * branches["height"] / top if highlight_branches_lwd else 1
        branches["width"] = BASE_LINE * (branches["width"] if edge_lwd is None else edge_lwd)
        branches[["x", "xend"]] = tips + per_height * branches[["x", "xend"]]
        for is_distinct, part in branches.groupby(
            branches["is_distinct"] & highlight_distinct_edges
        ):
            dashes = (0, (1, 1)) if is_distinct else line_type(1)
            plot += geom_segment(
                aes(size="width", **ends),
                part,
                linetype=dashes,
                lineend="butt" if is_distinct else "projecting",
            )
        names = pd.DataFrame({"x": tips + sign * 0.05, "y": places, "label": lines["label"]})
        plot += geom_r_text(
            aes(label="label"), names, size=size, at_point=True, ha="left" if sign > 0 else "right"
        )
        if title:
            heading = pd.DataFrame(
                {
                    "x": [tips + per_height * top / 2],
                    "y": n + 0.5 + 0.25 * n / height,
                    "label": title,
                }
            )
            plot += geom_r_text(aes(label="label"), heading, size=14, at_point=True)
        ticks = pretty(0, top, 3)
        breaks += [tips + per_height * tick for tick in ticks[ticks <= top]]
        texts += [f"{tick:g}" for tick in ticks[ticks <= top]]
    plot += [
        scale_color_identity(),
        scale_size_identity(),
        scale_x_continuous(breaks=breaks, labels=texts),
    ]
    plot += Finish(main, False, False, base_theme(), caption=sub).parts()
    plot += coord_cartesian((0, _INCHES), (0.4, n + 0.6 + 0.5 * n / height), expand=False)
    plot += theme(
        figure_size=(_INCHES + 0.2, height),
        **dict.fromkeys(("axis_line", "axis_text_y", "axis_ticks_major_y"), element_blank()),
    )
    return plot


def _over_shared_leaves(*trees: Dendrogram) -> tuple[Dendrogram, ...]:
    labels = [labels_of(tree._rows)[tree.order - 1] for tree in trees]
    kept = [
        np.flatnonzero(ours.isin(theirs)) for ours, theirs in zip(labels, labels[::-1], strict=True)
    ]
    if kept[0].size < 2:
        raise ValueError("the two trees must share at least two labels")
    if kept[0].size == len(labels[0]) == len(labels[1]):
        return trees
    warn(_PRUNED, RWarning)
    return tuple(tree._of_leaves(places) for tree, places in zip(trees, kept, strict=True))


def _whole_nodes(tree: Dendrogram, is_shared: Bools) -> Bools:
    """Tell which nodes, leaves first, are shared together with all those below them."""
    whole = [True] * tree.order.size
    for (left, right), shared in zip(
        child_nodes(tree.merge).tolist(), is_shared.tolist(), strict=True
    ):
        whole.append(shared and whole[left] and whole[right])
    return np.array(whole)


def _subtree_colours(tree: Dendrogram, is_shared: Bools, with_branches: bool) -> Any:
    """Colour the leaves, from the bottom, by the largest subtrees that both trees have."""
    opens = ~_whole_nodes(tree, is_shared)[tree.order.size :][tree._steps]
    groups: Ints = np.r_[0, opens.cumsum()]
    is_single = np.bincount(groups) == 1
    numbers, count = np.arange(is_single.size), is_single.size
    if with_branches:
        numbers, count = (~is_single).cumsum() - 1, int((~is_single).sum() + is_single.any())
    hues = [hcl(360 * number / count, 90, 50) for number in numbers]
    return np.where(is_single, "#000000" if with_branches else "#BEBEBE", hues)[groups]


def _branches(tree: Dendrogram, leaf_colours: Any, is_shared: Bools) -> pd.DataFrame:
    """Return the elbow that leads to each node, on its side: x is the height."""
    segments, n = geometry(tree).segments, tree.order.size
    nodes = segments["node"].to_numpy()
    segments = segments.rename(columns={"x": "y", "y": "x", "xend": "yend", "yend": "xend"})
    firsts = np.r_[tree.order.argsort(), spans(tree.merge, tree.order - 1)[:, 0]]
    colours = (
        "#000000"
        if leaf_colours is None
        else np.where(_whole_nodes(tree, is_shared), leaf_colours[firsts], "#000000")[nodes]
    )
    is_distinct = np.r_[np.zeros(n, bool), ~is_shared][nodes]
    return segments.assign(col=colours, is_distinct=is_distinct, height=tree._node_heights()[nodes])
