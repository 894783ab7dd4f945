"""Trees as base R draws them, and the boxes that it adds to them."""

from typing import Any

import numpy as np
import pandas as pd
from plotnine import (
    aes,
    annotate,
    coord_cartesian,
    element_blank,
    geom_segment,
    ggplot,
    scale_y_continuous,
    theme,
)

from rcluster._algorithms.trees.layout import banner_steps
from rcluster._api.hclust import as_hclust
from rcluster._inputs.names import Names, positions
from rcluster._inputs.public import nothing, public
from rcluster._plot.colours import r_colour
from rcluster._plot.figure import BASE_LINE, Finish, Title, base_theme
from rcluster._plot.leaves import (
    MOST_DEFAULT_LABELS,
    geom_group_boxes,
    geom_leaf_names,
    inches_for_names,
)
from rcluster._plot.legibility import at_least
from rcluster._plot.rplot import RPlot
from rcluster._plot.tree_geometry import geometry, leaf_names, pretty
from rcluster._printing.calls import Call
from rcluster._r_objects.values import RValue, named_list, numbers
from rcluster._results.dendrograms import Dendrogram
from rcluster._results.hkmeans import Hkmeans
from rcluster._results.trees import Tree, Twins

_WIDENING = 0.04


@public("cluster", ours=nothing)
def pltree(
    x: Tree,
    main: Title = None,
    labels: Any = None,
    ylab: Title = None,
    *,
    hang: float = 0.1,
    cex: float = 1,
    sub: Title = None,
    xlab: Title = None,
    axes: bool = True,
) -> ggplot:
    """Draw a tree as R's ``plot`` and ``pltree`` do. It is also the method ``plot`` of trees.

    Parameters
    ----------
    x : tree
    main, ylab, sub, xlab : str, optional
        The titles, by default R's. Empty text removes one.
    labels : sequence or False, optional
        The objects' names, in the order of the input's rows.
    hang : float
        How far the leaves hang, as a share of the tree's height. If negative, they reach 0.
    cex : float
        The size of the names. They shrink where there is too little room.
    axes : bool
        Whether to draw the axis of heights.

    Returns
    -------
    plotnine.ggplot

    Examples
    --------
    >>> tree = rc.hclust(rc.dist(rc.data("USArrests")))
    >>> figure = tree.plot(hang=-1, cex=0.6) + rc.rect_hclust(tree, k=4, border=range(2, 6))
    """
    tree, segments = as_hclust(x), geometry(x).segments
    n, heights = tree.order.size, tree.height
    is_tip = (segments["node"] < n) & (segments.index % 2 == 1)
    if hang >= 0 and not isinstance(x, Dendrogram):
        segments.loc[is_tip, "yend"] = segments["y"] - hang * (heights[-1] - heights[0])
    plot = RPlot(segments[["x", "y", "xend", "yend"]], aes("x", "y"))
    plot += geom_segment(aes(xend="xend", yend="yend"), size=BASE_LINE, lineend="projecting")
    low, high = min(segments["yend"].min(), heights.min()), heights.max()
    margin, side = _WIDENING * (high - low or 1), _WIDENING * (n - 1) + 0.5 * (n < 12)
    has_labels = labels is not False and (labels is not None or n <= MOST_DEFAULT_LABELS)
    if has_labels:
        tips = segments[is_tip]
        leaves = pd.DataFrame(
            {
                "x": tips["x"].array,
                "y": tips["yend"].array - margin / 2,
                "label": leaf_names(x, labels),
            }
        )
        plot += geom_leaf_names(aes(label="label"), leaves, size=12 * cex, angle=90, ha="right")
    ticks = pretty(0 if isinstance(x, Dendrogram) else heights.min(), high)
    if axes:
        plot += annotate(
            "segment", x=1 - side, xend=1 - side, y=ticks[0], yend=ticks[-1], size=2 * BASE_LINE
        )
    plot += scale_y_continuous(
        breaks=list(ticks) if axes else [],
        labels=[f"{tick:.10g}" for tick in ticks] if axes else [],
    )
    given = zip((main, xlab, ylab, sub), _titles(x), strict=True)
    main, xlab, ylab, sub = (
        (default if text is None else text) or False for text, default in given
    )
    plot += Finish(main, xlab, ylab, base_theme(), caption=sub or None).parts()
    plot += coord_cartesian((1 - side, n + side), (low - margin, high + margin), expand=False)
    plot += theme(
        **dict.fromkeys(("axis_line", "axis_text_x", "axis_ticks_major_x"), element_blank())
    )
    plot += at_least(plot.theme, *inches_for_names(n * has_labels, "down"))
    return plot


def _titles(tree: Tree) -> tuple[str, str, str, str]:
    """Return R's main title, those of the two axes, and the line below."""
    call = tree._call
    if isinstance(tree, Dendrogram):
        return "", "", "", ""
    data = str(Call("(", tuple((None, value) for _, value in call.arguments[:1])))[1:-1]
    main = f"Dendrogram of  {call}" if isinstance(tree, Twins) else "Cluster Dendrogram"
    return main, data, "Height", f'{call.function} (*, "{getattr(tree, "method", None) or "NA"}")'


class TreeBoxes(geom_group_boxes):
    """A layer of boxes around groups of leaves; `members` holds each one's rows, from 1."""

    members: list[pd.Series]


def _members(boxes: Any) -> RValue:
    groups = [each.data for each in boxes.data] if isinstance(boxes, RValue) else boxes.members
    return named_list({str(number): numbers(group) for number, group in enumerate(groups, 1)})


@public("stats", "rect.hclust", ours=_members, theirs=_members)
def rect_hclust(
    tree: Tree,
    k: int | None = None,
    which: Any = None,
    x: Any = None,
    h: float | None = None,
    border: Any = 2,
) -> TreeBoxes:
    """Box the groups of a tree, as R's ``rect.hclust`` does. Add it to the tree's figure.

    Parameters
    ----------
    tree : tree
    k, h : int or float
        The number of groups, or the height of the cut.
    which, x : sequence of int, optional
        Box only these groups, counted from the left; or those with the leaves at these places.
    border : colour or sequence of colours
        R's names or numbers.

    Returns
    -------
    layer of plotnine
        Its ``members`` are R's value: for each box, its rows' numbers from 1, on their index.

    Examples
    --------
    >>> tree = rc.hclust(rc.dist([0, 1, 5, 7]))
    >>> [group.tolist() for group in rc.rect_hclust(tree, k=2).members]
    [[1, 2], [3, 4]]
    """
    tree = as_hclust(tree)
    n, heights, order = tree.order.size, tree.height, tree.order - 1
    if (k is None) == (h is None):
        raise ValueError("specify exactly one of 'k' and 'h'")
    if which is not None and x is not None:
        raise ValueError("specify exactly one of 'which' and 'x'")
    if k is None:
        k = max(2, n - int(np.flatnonzero(heights < h).max(initial=-1)) - 1)  # type: ignore[operator]
    if not 2 <= k < n:
        raise ValueError(f"k must be between 2 and {n - 1}")
    edges = np.r_[0, np.flatnonzero(banner_steps(tree.merge, order) >= n - k) + 1, n]
    chosen = np.arange(k) if which is None else positions("which", which, Names.numbered(k))
    if x is not None:
        chosen = edges.searchsorted(positions("x", np.ceil(x), Names.numbered(n)), "right") - 1
    boxes = pd.DataFrame(
        {"xmin": edges[chosen] + 0.66, "xmax": edges[chosen + 1] + 0.33, "ymin": -np.inf}
    )
    boxes["ymax"] = heights[n - k - 1 : n - k + 1].mean()
    colours = np.resize([*map(r_colour, np.ravel(border).tolist())], chosen.size).tolist()
    layer = TreeBoxes(
        aes(**{name: name for name in boxes}),  # type: ignore[arg-type]
        boxes,
        inherit_aes=False,
        color=colours,
        fill=None,
        size=BASE_LINE,
    )
    groups = (np.sort(order[edges[group] : edges[group + 1]]) for group in chosen)
    layer.members = [pd.Series(rows + 1, tree._rows.index.take(rows)) for rows in groups]
    return layer


@public("factoextra", ours=lambda plot: _members(plot.layers[-1].geom), theirs=_members)
def hkmeans_tree(hkmeans: Hkmeans, rect_col: Any = None, **options: Any) -> ggplot:
    """Draw the tree of `hkmeans` with boxes around its groups, as factoextra does.

    The boxes are the groups that k-means started from, not its clusters.

    Parameters
    ----------
    hkmeans : Hkmeans
    rect_col : colour or sequence of colours, optional
    **options
        For `pltree`.

    Returns
    -------
    plotnine.ggplot

    Examples
    --------
    >>> figure = rc.hkmeans_tree(rc.hkmeans(rc.scale(rc.data("USArrests")), 4), cex=0.6)
    """
    if not isinstance(hkmeans, Hkmeans):
        raise TypeError(f"'hkmeans' must be a result of hkmeans, not a {type(hkmeans).__name__}")
    colours = pd.unique(np.asarray(hkmeans.cluster)) if rect_col is None else rect_col
    plot = pltree(hkmeans.hclust, **{"hang": -1, "sub": "", "xlab": "", **options})
    return plot + rect_hclust(hkmeans.hclust, hkmeans.nbclust, border=colours)
