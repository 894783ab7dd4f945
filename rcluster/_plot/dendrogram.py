"""The dendrogram."""

from collections.abc import Sequence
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
from rcluster._inputs.names import names_or_numbers
from rcluster._inputs.signatures import checks_types
from rcluster._plot.colours import Palette, is_colour, palette_colours, r_colour
from rcluster._plot.figure import LINE, POINTS_PER_SIZE, Finish, Title, line_type
from rcluster._plot.labels import geom_r_text
from rcluster._plot.rplot import RPlot
from rcluster._plot.tree_geometry import bent, count_below, geometry, on_a_circle, rectangles
from rcluster._results.trees import Hclust, Tree
from rcluster._runtime.arrays import Ints
from rcluster._runtime.conditions import warn

_MOST_DEFAULT_LABELS = 2000
_RIM = 1.35  # room for the labels around a circle of radius 1


@checks_types
def fviz_dend(
    x: Tree,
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
) -> ggplot:
    """Draw a tree, as factoextra's ``fviz_dend`` does.

    Parameters
    ----------
    x : result of `hclust`, `agnes`, `diana` or `hcut`
    k : int, optional
        Colour so many groups. A result of `hcut` brings its own.
    h : float, optional
        Or cut just under the highest join below this height, as R does. That is usually one group
        more than `cutree` gives for the same `h`.
    k_colors, palette : str or sequence, optional
        The groups' colours from left to right, or the name of a palette.
    show_labels : bool, optional
        By default yes, up to 2,000 leaves.
    color_labels_by_k : bool
    label_cols : str or sequence, optional
        One colour, or one for each leaf from left to right.
    labels_track_height : float, optional
        The room for the labels; by default an eighth of the tree's height.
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
    main, xlab, ylab, ggtheme
        As in `fviz_cluster`.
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
    tree, circular = as_hclust(x), choice("type", type, ("rectangle", "circular")) == "circular"
    n, top = tree.order.size, float(tree.height.max())
    k = _group_count(tree, getattr(x, "nbclust", k), None if hasattr(x, "nbclust") else h)
    segments, leaf_groups = geometry(tree, k)
    ranks = _colour_ranks(tree, leaf_groups, colors_by_cluster)
    colours = np.array(["#000000", *_colours(palette if k_colors is None else k_colors, ranks)])
    segments["col"] = colours[segments.pop("group")]

    branches = aes("x", "y", xend="xend", yend="yend", color="col")
    plot = RPlot(segments)
    plot += geom_segment(
        branches,
        bent(segments, n, top) if circular else None,
        size=LINE * lwd,
        lineend="projecting",
    )
    if n <= _MOST_DEFAULT_LABELS if show_labels is None else show_labels:
        leaves = _leaves(tree, circular, horiz).assign(col=colours[leaf_groups * color_labels_by_k])
        if label_cols is not None:
            given = [r_colour(colour) for colour in np.atleast_1d(label_cols).tolist()]
            if len(given) not in (1, n):
                raise ValueError(f"'label_cols' must have 1 or {n} colours, not {len(given)}")
            leaves["col"] = np.resize(given, n)
        mapping = aes("x", "y", label="label", color="col", angle="angle", ha="ha")
        plot += geom_r_text(mapping, leaves, size=5 * cex * POINTS_PER_SIZE, at_point=True)

    track = top / 8 if labels_track_height is None else labels_track_height
    plot += expand_limits(x=(-_RIM, _RIM), y=(-_RIM, _RIM)) if circular else expand_limits(y=-track)
    if rect and k is not None and not circular:
        boxes = rectangles(
            leaf_groups, tree.height, -(track + 0.5) if lower_rect is None else lower_rect
        )
        by_cluster = isinstance(rect_border, str) and rect_border == "cluster"
        boxes["col"] = _colours(None if by_cluster else rect_border, ranks, quiet=True)
        dashes = line_type(2 * (not rect_fill) if rect_lty is None else rect_lty)
        mapping = aes(xmin="xmin", xmax="xmax", ymin="ymin", ymax="ymax", color="col")
        mapping.update({"fill": "col"} if rect_fill else {})
        style = {"alpha": 0.2} if rect_fill else {"fill": None}
        plot += geom_rect(mapping, boxes, linetype=dashes, size=LINE * lwd, **style)
    plot += [scale_color_identity(), scale_fill_identity()]

    if circular:
        main = xlab = ylab = False
    plot += Finish(main, xlab, ylab, theme_classic() if ggtheme is None else ggtheme).parts()
    bare = "xy" if circular else "y" if horiz else "x"
    hidden = [f"axis_{part}_{axis}" for axis in bare for part in ("text", "ticks_major")]
    plot += theme(**dict.fromkeys(["axis_line", *hidden], element_blank()))
    if circular or horiz:
        plot += [coord_fixed()] if circular else [coord_flip(), scale_y_reverse()]
    return plot


def _group_count(tree: Hclust, k: int | None, h: float | None) -> int | None:
    if k is not None and h is not None:
        raise ValueError("specify exactly one of 'k' and 'h'")
    if h is not None:
        return count_below(tree.height, h)
    if k is not None and not 1 <= k <= tree.order.size:
        raise ValueError(f"'k' must be between 1 and {tree.order.size}")
    return k


def _colour_ranks(tree: Hclust, leaf_groups: Ints, by_cluster: bool) -> Ints:
    """Return which colour each group gets, from left to right."""
    k = int(leaf_groups[-1])
    if not (by_cluster and k):
        return np.arange(k)
    first_leaves = tree.order[leaf_groups.searchsorted(np.arange(1, k + 1))] - 1
    return cutree(tree, k).to_numpy()[first_leaves] - 1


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


def _leaves(tree: Hclust, circular: bool, horiz: bool) -> pd.DataFrame:
    n, top = tree.order.size, float(tree.height.max())
    names = names_or_numbers(tree._index, tree.order - 1).to_flat_index().astype(str)
    leaves = pd.DataFrame(
        {"x": np.arange(1.0, n + 1), "y": -0.1 if top >= 1 else -top / 100, "label": names}
    )
    if not circular:
        return leaves.assign(angle=0 if horiz else 90, ha="left" if horiz else "right")
    x, y, angles = on_a_circle(leaves["x"].to_numpy(), np.full(n, -top / 50), n, top)
    on_right = angles <= np.pi
    turns = np.where(on_right, 90, 270) - np.degrees(angles)
    return leaves.assign(x=x, y=y, angle=turns, ha=np.where(on_right, "left", "right"))
