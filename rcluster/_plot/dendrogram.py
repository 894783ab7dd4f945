"""The dendrogram."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotnine import (
    aes,
    coord_fixed,
    coord_flip,
    element_blank,
    expand_limits,
    geom_rect,
    geom_segment,
    ggplot,
    scale_color_identity,
    scale_fill_identity,
    scale_y_reverse,
    theme,
    theme_classic,
)

from rcluster._api.hclust import as_hclust, cutree
from rcluster._inputs.arguments import choice
from rcluster._inputs.names import matched
from rcluster._plot.colours import Palette, is_colour, palette_colours, r_colour
from rcluster._plot.figure import (
    LINE,
    POINTS_PER_SIZE,
    Finish,
    Limits,
    Title,
    line_type,
    public_plot,
)
from rcluster._plot.leaves import (
    MOST_DEFAULT_LABELS,
    geom_group_boxes,
    geom_leaf_names,
    inches_for_names,
)
from rcluster._plot.legibility import at_least
from rcluster._plot.rplot import RPlot
from rcluster._plot.tree_geometry import (
    bent,
    count_below,
    geometry,
    leaf_names,
    on_a_circle,
    rectangles,
)
from rcluster._results.dendrograms import Dendrogram
from rcluster._results.hkmeans import Hkmeans
from rcluster._results.trees import Hclust, Tree
from rcluster._runtime.arrays import Ints
from rcluster._runtime.conditions import DiffersFromR, warn, warn_of_repair
from rcluster._runtime.options import settings

_UNDERSCORED = (
    *("k_colors", "show_labels", "color_labels_by_k", "label_cols", "labels_track_height"),
    *("rect_border", "rect_lty", "rect_fill", "lower_rect"),
)
_RIM = 1.35  # room for the labels around a circle of radius 1


@public_plot(
    "x xend", "y yend", theirs=lambda plot: plot["layers"].data[0], underscored=_UNDERSCORED
)
def fviz_dend(
    x: Tree | Hkmeans,
    k: int | None = None,
    h: float | None = None,
    k_colors: Palette = None,
    palette: Palette = None,
    show_labels: bool | None = None,
    color_labels_by_k: bool = True,
    label_cols: str | Sequence[str] | None = None,
    labels_track_height: float | None = None,
    *,
    lwd: float = 0.7,
    type: str = "rectangle",
    rect: bool = False,
    rect_border: Palette = "gray",
    rect_lty: int | str | None = None,
    rect_fill: bool = False,
    lower_rect: float | None = None,
    horiz: bool = False,
    cex: float = 0.8,
    main: Title = "Cluster Dendrogram",
    xlab: Title = "",
    ylab: Title = "Height",
    ggtheme: theme | None = None,
    colors_by_cluster: bool = False,
    sub: str | None = None,
    xlim: Limits = None,
    ylim: Limits = None,
    as_ggplot: bool = True,
    labels: Any = None,
) -> ggplot:
    """Draw a tree, as factoextra's ``fviz_dend`` does.

    Parameters
    ----------
    x : result of `hclust`, `agnes`, `diana` or `hcut`
    k : int, optional
        Colour so many groups. A result of `hcut` brings its own.
    h : float, optional
        Or the groups that `cutree` gives at this height. R usually shows one more, which is
        warned of.
    k_colors, palette : str, sequence or dict, optional
        The groups' colours from left to right or by their labels in `cutree`, or the name of a
        palette.
    show_labels : bool, optional
        By default yes, up to 2,000 leaves. The figure grows to keep some 180 names legible, and
        where there is too little room the letters shrink.
    color_labels_by_k : bool
    label_cols : str or sequence, optional
        One colour, or one for each leaf: from left to right, or a Series on the rows' index.
    labels_track_height : float, optional
        The least room for the labels; by default an eighth of the tree's height.
    lwd, cex : float
        The width of the branches and the size of the labels, in R's units.
    type : {"rectangle", "circular"}
    rect, rect_fill : bool
        Whether to box each group, and to fill the boxes. Not for "circular".
    rect_border : str or sequence
        A colour, colours, the name of a palette, or "cluster" for the default ones.
    rect_lty : int or str, optional
        R's line type for the boxes; by default dashed, or none if they are filled.
    lower_rect : float, optional
        The bottom of the boxes.
    horiz : bool
        Whether the root is at the left.
    main, sub, xlab, ylab, xlim, ylim, ggtheme
        As in `fviz_cluster`. The leaves stand at x = 1, 2, ...
    as_ggplot : bool
        Has no effect: the result always is one.
    labels : sequence or False, optional
        As in `pltree`.
    colors_by_cluster : bool
        Colour each group by its label in `cutree`, as the other plots do, not by its place.

    Returns
    -------
    plotnine.ggplot
        Its ``data`` holds the branches: ``x``, ``y``, ``xend``, ``yend`` and ``col``.

    Examples
    --------
    >>> rc.fviz_dend(rc.hclust(rc.dist([0, 1, 5, 7])), k=2).data["col"].unique().tolist()
    ['#F8766D', '#00BFC4']
    """
    if isinstance(x, Hkmeans):
        x, k, h = x.hclust, x.nbclust, None
    tree, circular = as_hclust(x), choice("type", type, ("rectangle", "circular")) == "circular"
    n, top = tree.order.size, float(tree.height.max())
    show_labels = False if labels is False else show_labels
    k = _group_count(tree, k, h) if x._cut is None else x.nbclust
    segments, leaf_groups = geometry(x, k)
    if isinstance(x, Dendrogram) and x._leaf_heights is not None:
        warn(
            "The branches of the upper part are evenly spaced, each with its label; R leaves them "
            "where they were in the whole tree, away from their labels.",
            DiffersFromR,
        )
    palette = palette if k_colors is None else k_colors
    by_label = any(isinstance(given, Mapping | pd.Series) for given in (palette, rect_border))
    ranks = _colour_ranks(tree, leaf_groups, colors_by_cluster or by_label)
    colours = np.array(["#000000", *_colours(palette, ranks)])
    del segments["node"]
    segments["col"] = colours[segments.pop("group")]

    branches = aes("x", "y", xend="xend", yend="yend", color="col")
    plot = RPlot(segments)
    plot += geom_segment(
        branches,
        bent(segments, n, top) if circular else None,
        size=LINE * lwd,
        lineend="projecting",
    )
    layout = "circular" if circular else "across" if horiz else "down"
    has_labels = n <= MOST_DEFAULT_LABELS if show_labels is None else show_labels
    if has_labels:
        leaves = _leaves(x, labels, circular, horiz).assign(
            col=colours[leaf_groups * color_labels_by_k]
        )
        if label_cols is not None:
            label_cols = _by_leaf(label_cols, tree)
            given = [r_colour(colour) for colour in np.atleast_1d(label_cols).tolist()]
            if len(given) not in (1, n):
                raise ValueError(f"'label_cols' must have 1 or {n} colours, not {len(given)}")
            leaves["col"] = np.resize(given, n)
        mapping = aes("x", "y", label="label", color="col", angle="angle", ha="ha")
        plot += geom_leaf_names(mapping, leaves, size=5 * cex * POINTS_PER_SIZE, layout=layout)

    track = top / 8 if labels_track_height is None else labels_track_height
    plot += expand_limits(x=(-_RIM, _RIM), y=(-_RIM, _RIM)) if circular else expand_limits(y=-track)
    if rect and k is not None and not circular:
        # R's half unit below the names would dwarf a low tree.
        bottom = -(track + min(0.5, top / 10)) if lower_rect is None else lower_rect
        boxes = rectangles(leaf_groups, tree.height, bottom)
        by_cluster = isinstance(rect_border, str) and rect_border == "cluster"
        boxes["col"] = _colours(None if by_cluster else rect_border, ranks, quiet=True)
        dashes = line_type(2 * (not rect_fill) if rect_lty is None else rect_lty)
        mapping = aes(xmin="xmin", xmax="xmax", ymin="ymin", ymax="ymax", color="col")
        mapping.update({"fill": "col"} if rect_fill else {})
        style = {"alpha": 0.2} if rect_fill else {"fill": None}
        geom = geom_group_boxes if lower_rect is None else geom_rect
        plot += geom(mapping, boxes, linetype=dashes, size=LINE * lwd, **style)
    plot += [scale_color_identity(), scale_fill_identity()]

    if circular:
        main = xlab = ylab = False
    look = theme_classic() if ggtheme is None else ggtheme
    plot += Finish(main, xlab, ylab, look, sub or None, xlim=xlim, ylim=ylim).parts()
    bare = "xy" if circular else "y" if horiz else "x"
    hidden = [f"axis_{part}_{axis}" for axis in bare for part in ("text", "ticks_major")]
    plot += theme(**dict.fromkeys(["axis_line", *hidden], element_blank()))
    if has_labels:
        plot += at_least(plot.theme, *inches_for_names(n, layout))
    if circular or horiz:
        plot += (
            [coord_fixed()]
            if circular
            else [coord_flip(xlim, ylim and ylim[::-1]), scale_y_reverse()]  # type: ignore[arg-type]
        )
    return plot


def _group_count(tree: Hclust, k: int | None, h: float | None) -> int | None:
    if k is not None and h is not None:
        raise ValueError("specify exactly one of 'k' and 'h'")
    if h is not None:
        as_in_r = count_below(tree.height, h)
        if settings.r_faults:
            if as_in_r is None:
                lowest = tree.height.min()
                raise ValueError(f"'h' must lie above the tree's lowest join, at {lowest:g}")
            return as_in_r
        k = tree._groups_at(h)
        if as_in_r not in (None, k):
            warn_of_repair(f"A cut at {h:g} gives {k} groups, as in cutree; R colours {as_in_r}.")
    if k is not None and not 1 <= k <= tree.order.size:
        raise ValueError(f"'k' must be between 1 and {tree.order.size}")
    return k


def _by_leaf(colours: Any, tree: Hclust) -> Any:
    """Put a Series that is on the rows' index in the order of the leaves."""
    if not (isinstance(colours, pd.Series) and tree._rows.is_labelled):
        return colours
    leaves = tree._rows.take(tree.order - 1)
    if colours.index.equals(tree._rows.index) and not colours.index.is_unique:
        return colours.iloc[tree.order - 1]
    return matched(colours, leaves, "'label_cols' and the leaves")


def _colour_ranks(tree: Hclust, leaf_groups: Ints, by_cluster: bool) -> Ints:
    """Return which colour each group gets, from left to right."""
    k = int(leaf_groups[-1])
    if not (by_cluster and k):
        return np.arange(k)
    first_leaves = tree.order[leaf_groups.searchsorted(np.arange(1, k + 1))] - 1
    return np.asarray(cutree(tree, k))[first_leaves] - 1


def _colours(palette: Any, ranks: Ints, quiet: bool = False) -> list[str]:
    k = ranks.size
    if isinstance(palette, str) and is_colour(palette):
        palette = [palette]
    if isinstance(palette, list | tuple | np.ndarray) and len(palette):
        if len(palette) != k and k and not quiet:
            warn(f"there are {len(palette)} colours for {k} groups, so they are recycled or cut")
        palette = [palette[place % len(palette)] for place in range(k)]
    colours = palette_colours(palette, pd.RangeIndex(1, k + 1)) if k else []
    return [colours[rank] for rank in ranks]


def _leaves(tree: Tree, labels: Any, circular: bool, horiz: bool) -> pd.DataFrame:
    n, top = tree.order.size, float(tree.height.max())
    tips = tree._node_heights()[tree.order - 1] - (0.1 if top >= 1 else top / 100)
    leaves = pd.DataFrame(
        {"x": np.arange(1.0, n + 1), "y": tips, "label": leaf_names(tree, labels)}
    )
    if not circular:
        return leaves.assign(angle=0 if horiz else 90, ha="left" if horiz else "right")
    x, y, angles = on_a_circle(leaves["x"].to_numpy(), np.full(n, -top / 100), n, top)
    on_right = angles <= np.pi
    turns = np.where(on_right, 90, 270) - np.degrees(angles)
    return leaves.assign(x=x, y=y, angle=turns, ha=np.where(on_right, "left", "right"))
