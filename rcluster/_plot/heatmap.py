"""R's heat map of a table, with a tree over its rows and one over its columns."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from plotnine import (
    aes,
    coord_cartesian,
    element_rect,
    element_text,
    geom_segment,
    scale_fill_identity,
    theme,
    theme_void,
)

from rcluster._algorithms.trees.rotation import with_objects
from rcluster._api.dendrograms import as_dendrogram, reorder
from rcluster._api.dist import dist
from rcluster._api.hclust import hclust
from rcluster._inputs.arguments import choice
from rcluster._inputs.names import Names, matched, matching
from rcluster._inputs.public import public
from rcluster._inputs.table import read_table
from rcluster._inputs.value_checks import check_values
from rcluster._plot.colours import r_colour
from rcluster._plot.figure import BASE_LINE, Finish, Title
from rcluster._plot.legibility import LINE_INCHES, name_room
from rcluster._plot.raster import geom_r_raster
from rcluster._plot.rplot import RPlot
from rcluster._plot.text import geom_r_text
from rcluster._plot.tree_geometry import geometry
from rcluster._rbase.summation import one_pass_means, root_mean_squares
from rcluster._results.dendrograms import Dendrogram
from rcluster._results.trees import Tree
from rcluster._runtime.arrays import Floats, Ints

_YELLOW_TO_RED = (
    *("#FFFFC8", "#FFF4B7", "#FBE49A", "#F8D074", "#F7BA3C", "#F5A100"),
    *("#F28400", "#ED6200", "#E13C00", "#C32200", "#A20706", "#7D0025"),
)
_TREE_SHARE = 0.25  # of the tiles' side
_LEAST_INCHES, _MOST_INCHES = 4.0, 12.0  # of that side
_MOST_NAMES = 300  # more are too small to read
_MOST_TILES = 4_000_000


class Heatmap(RPlot):
    """A ggplot that knows the order of its rows and columns, counting from 1."""

    rowInd: Ints
    colInd: Ints


@public("stats", compared=("rowInd", "colInd"))
def heatmap(
    x: Any,
    Rowv: Any = None,
    Colv: Any = None,
    distfun: Callable[..., Any] = dist,
    hclustfun: Callable[..., Any] = hclust,
    *,
    scale: str = "row",
    col: Any = _YELLOW_TO_RED,
    labRow: Any = None,
    labCol: Any = None,
    main: Title = None,
    xlab: Title = None,
    ylab: Title = None,
    cexRow: float | None = None,
    cexCol: float | None = None,
    margins: Any = None,
) -> Heatmap:
    """Draw a table in colours, with its rows and columns in the order of R's ``heatmap``.

    Parameters
    ----------
    x : array-like of shape (n, n_variables)
        As in R, it is clustered as it is, and scaled only for the colours.
    Rowv, Colv : optional
        By default the tree is reordered by the means. Otherwise: weights for that; a tree; True
        for the tree as it is built; or NaN, for R's NA, to keep the order and draw no tree. `Colv`
        may be "Rowv".
    distfun, hclustfun : callable
    scale : {"row", "column", "none"}
    col : sequence of colours
        From low to high.
    labRow, labCol : sequence or False, optional
    main, xlab, ylab : str, optional
    cexRow, cexCol : float, optional
        The size of the names.
    margins
        Has no effect: the names get the room that they need.

    Returns
    -------
    plotnine.ggplot
        With ``rowInd`` and ``colInd``, the orders from the bottom and from the left.

    Examples
    --------
    >>> rc.heatmap(rc.scale(rc.data("USArrests")), scale="none").colInd
    array([3, 1, 2, 4])
    """
    scale, table = choice("scale", scale, ("row", "column", "none")), read_table(x)
    check_values(table, squared=True)
    frame, (p, n) = table.to_frame(), table.variables.shape
    if min(n, p) < 2 or n * p > _MOST_TILES:
        raise ValueError(
            f"'x' must have at least 2 rows and 2 columns, and at most {_MOST_TILES:,} cells"
        )
    is_mirrored = isinstance(Colv, str) and Colv == "Rowv"
    if is_mirrored and n != p:
        raise ValueError('Colv = "Rowv" but nrow(x) != ncol(x)')
    row_tree = _tree(frame, Rowv, distfun, hclustfun)
    column_tree = row_tree if is_mirrored else _tree(frame.T, Colv, distfun, hclustfun)
    rows, columns = (
        np.arange(count) if t is None else t.order - 1
        for t, count in ((row_tree, n), (column_tree, p))
    )
    cells = _scaled(np.array(table.variables.T), scale)[np.ix_(rows, columns)]
    ys = np.arange(n, 0, -1) if is_mirrored else np.arange(1, n + 1)
    tiles = pd.DataFrame(
        {"x": np.tile(np.arange(1, p + 1), n), "y": ys.repeat(p), "value": cells.ravel()}
    )
    tiles["fill"] = _coloured(tiles["value"].to_numpy(), col)
    plot = Heatmap(tiles, aes("x", "y"))
    plot.rowInd, plot.colInd = rows + 1, columns + 1
    plot += [geom_r_raster(aes(fill="fill", group=1)), scale_fill_identity()]

    wide, high = (
        np.clip(count * LINE_INCHES * (count <= _MOST_NAMES), _LEAST_INCHES, _MOST_INCHES)
        for count in (p, n)
    )
    right = _add_names(
        plot,
        _names(labRow, table.rows, rows),
        cexRow,
        high,
        x=p + 0.5 + 0.05 * p / wide,
        y=ys,
        ha="left",
    )
    below = _add_names(
        plot,
        _names(labCol, table.schema.names, columns),
        cexCol,
        wide,
        x=np.arange(1, p + 1),
        y=0.5 - 0.05 * n / high,
        ha="right",
        angle=90,
    )
    left, above = (
        0 if tree is None else _TREE_SHARE * _LEAST_INCHES for tree in (row_tree, column_tree)
    )
    if row_tree is not None:
        along = (lambda place: n + 1 - place) if is_mirrored else np.asarray
        _add_tree(plot, row_tree, lambda place, up: (0.5 - up * left * p / wide, along(place)))
    if column_tree is not None:
        _add_tree(plot, column_tree, lambda place, up: (place, n + 0.5 + up * above * n / high))
    look = theme_void() + theme(
        figure_size=(left + wide + right + 0.3, above + high + below + 0.3 + 0.3 * bool(main)),
        plot_title=element_text(ha="center", weight="bold"),
        plot_background=element_rect(fill="white", color="white"),
        plot_margin=0.01,
        axis_title=element_text(),
    )
    plot += Finish(main, xlab or False, ylab or False, look).parts()
    plot += coord_cartesian(
        (0.5 - (left + 0.02) * p / wide, p + 0.5 + right * p / wide),
        (0.5 - below * n / high, n + 0.5 + (above + 0.02) * n / high),
        expand=False,
    )
    return plot


def _tree(rows: pd.DataFrame, given: Any, distfun: Any, hclustfun: Any) -> Dendrogram | None:
    if isinstance(given, Tree):
        if given.order.size != len(rows):
            raise ValueError(
                f"a tree of {given.order.size} leaves cannot order {len(rows)} rows or columns"
            )
        order = matching(given._rows, Names.of(rows.index), "The leaves and the table")
        tree = as_dendrogram(given)
        return (
            tree
            if isinstance(order, slice)
            else tree._flipped_to(with_objects(tree.merge, order.argsort()))
        )
    if given is not None and np.ndim(given) == 0 and pd.isna(given):
        return None
    tree = as_dendrogram(hclustfun(distfun(rows)))
    if isinstance(given, bool):
        return tree
    return reorder(tree, one_pass_means(rows.to_numpy()) if given is None else given)


def _scaled(cells: Floats, scale: str) -> Floats:
    series = cells.T if scale == "column" else cells
    if scale != "none":
        series -= one_pass_means(series)[:, None]
        with np.errstate(invalid="ignore"):
            series /= root_mean_squares(series)[:, None]
    return cells


def _coloured(values: Floats, colours: Sequence[Any]) -> pd.Categorical:
    palette, low = np.array([*map(r_colour, colours), "#FFFFFF00"]), np.fmin.reduce(values)
    with np.errstate(invalid="ignore"):
        shares = np.nan_to_num((values - low) / (np.fmax.reduce(values) - low), nan=0.5)
    places = np.where(np.isnan(values), -1, ((len(colours) - 1e-5) * shares + 1e-7).astype(int))
    codes, distinct = pd.factorize(palette)
    return pd.Categorical.from_codes(codes[places], pd.Index(distinct))


def _names(given: Any, own: Names, order: Ints) -> list[str]:
    if given is None:
        return [*map(str, own.or_numbers[order])] if len(own) <= _MOST_NAMES else []
    if np.ndim(given) == 0:
        return []
    names = np.asarray(matched(given, own, "The labels and the table"), object)
    if names.shape != order.shape:
        raise ValueError(f"there are {names.size} labels for {order.size} rows or columns")
    return [*map(str, names[order])]


def _add_names(
    plot: Heatmap, names: list[str], cex: float | None, inches: float, x: Any, y: Any, **style: Any
) -> float:
    """Write `names` along `inches`, and return the inches that they take across."""
    if not names:
        return 0.02
    size, room = name_room(names, 8 * (cex or 0.2 + 1 / math.log10(len(names))), inches)
    texts = pd.DataFrame({"x": x, "y": y, "label": names})
    plot += geom_r_text(aes(label="label"), texts, size=size, at_point=True, **style)
    return min(room, _LEAST_INCHES)


def _add_tree(
    plot: Heatmap, tree: Dendrogram, placed: Callable[[Any, Any], tuple[Any, Any]]
) -> None:
    """Draw `tree`; `placed` gives x and y for a place among the leaves and a share of height."""
    segments, top = geometry(tree).segments, tree.height.max() or 1
    ends = (placed(segments[x], segments[y] / top) for x, y in (("x", "y"), ("xend", "yend")))
    lines = pd.DataFrame(dict(zip(("x", "y", "xend", "yend"), itertools.chain(*ends), strict=True)))
    plot += geom_segment(aes(xend="xend", yend="yend"), lines, size=BASE_LINE, lineend="projecting")
