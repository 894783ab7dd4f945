"""The cluster package's own figure of a partition."""

import itertools
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.patches import Polygon
from plotnine import (
    aes,
    coord_cartesian,
    element_blank,
    element_rect,
    element_text,
    geom_path,
    geom_segment,
    scale_color_identity,
    scale_shape_identity,
    theme,
)

from rcluster._algorithms.components import decomposition
from rcluster._algorithms.ellipses import Ellipse, ellipse_around
from rcluster._api.cluster_stats import numbered_labels
from rcluster._api.cmdscale import scaled_from
from rcluster._api.dist import dissimilarity_of
from rcluster._api.pam import pam
from rcluster._api.scale import scale
from rcluster._inputs.names import Names
from rcluster._inputs.public import current_call, public
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_complete, check_values
from rcluster._plot.colours import r_colour
from rcluster._plot.figure import BASE_LINE, Finish, Limits, Title, base_theme
from rcluster._plot.points import RASTER_ABOVE, geom_r_point
from rcluster._plot.rplot import RPlot
from rcluster._plot.text import geom_r_text
from rcluster._printing.numbers import format_number, round_like_r
from rcluster._results.base import Called
from rcluster._results.clara import Clara
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.partition import Partition
from rcluster._runtime.arrays import Floats
from rcluster._runtime.conditions import DiffersFromR, warn, warn_of_repair
from rcluster._runtime.options import settings

_DENSEST, _SOLID = 41, 1e7  # lines to the inch; rows to the unit of area
_LINES_IN_HATCH = 4.2  # to the inch, for each of matplotlib's strokes
_SYMBOLS = 19


class Clusplot(RPlot):
    """A ggplot with R's value: the ``Distances`` between the ellipses, and their ``Shading``."""

    Distances: Floats | None
    Shading: Floats


class _Plane(NamedTuple):
    points: Floats  # (n, 2)
    rows: Names
    share: float  # of the variability


class geom_hatched(geom_path):
    """Outlines that are hatched with as many lines to the inch as their ``density`` says."""

    DEFAULT_AES = geom_path.DEFAULT_AES | {"density": 10}

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        """Add a patch for each outline."""
        for _, outline in coord.transform(data, panel_params).groupby("group"):
            first = outline.iloc[0]
            hatch = "/" * max(1, round(first["density"] / _LINES_IN_HATCH))
            ax.add_patch(
                Polygon(
                    outline[["x", "y"]], fill=False, hatch=hatch, color=first["color"], linewidth=0
                )
            )


@public("cluster", tolerance=1e-5, compared=("Distances", "Shading"))
def clusplot(
    x: Any,
    clus: Any = None,
    diss: bool = False,
    s_x_2d: Mapping[str, Any] | None = None,
    stand: bool = False,
    lines: int = 2,
    shade: bool = False,
    color: bool = False,
    labels: int = 0,
    plotchar: bool = True,
    col_p: Any = "dark green",
    col_txt: Any = None,
    col_clus: Any = None,
    cex: float = 1,
    cex_txt: float | None = None,
    span: bool = True,
    *,
    dist: Any = None,
    xlim: Limits = None,
    ylim: Limits = None,
    main: Title = None,
    sub: Title = None,
    xlab: Title = "Component 1",
    ylab: Title = "Component 2",
) -> Clusplot:
    """Draw an ellipse around each cluster in two dimensions, as R's ``cluster::clusplot`` does.

    Parameters
    ----------
    x : a fit, array-like of shape (n, n_variables), or Dissimilarity
    clus : array-like of shape (n,), or a fit
        The labels, unless `x` is a fit. Noise is drawn as a cluster, as in R.
    diss : bool
        Whether `x` is distances.
    s_x_2d : dict, optional
        The points ``x`` and their share ``var_dec`` of the variability, in place of a projection.
    stand : bool
        Whether to standardise the projected points.
    lines : {0, 1, 2}
        No lines; lines between the centres; or between the outlines, of ellipses that are apart.
    shade, color : bool
        Whether to hatch, and to colour, the ellipses by the density of their points.
    labels : {0, 2, 3, 4}
        No names; those of points and ellipses; of the points; of the ellipses.
    plotchar : bool
        Whether each cluster has its own symbol.
    col_p, col_txt, col_clus : colour or sequence of colours
        Of the points, their names and the ellipses.
    cex, cex_txt : float
        The sizes of the points and the names.
    span : bool
        Whether each ellipse is the least that holds its points, or has the shape of their scatter.
    dist : Dissimilarity, optional
        For a fit that holds neither its rows nor their distances.
    xlim, ylim, main, sub, xlab, ylab

    Returns
    -------
    plotnine.ggplot
        With ``Distances`` and ``Shading``.

    Examples
    --------
    >>> rc.clusplot(rc.pam(rc.data("ruspini"), 2), shade=True).Distances.round(1)
    array([[ 0. , 38.7],
           [38.7,  0. ]])
    """
    if lines not in range(3) or labels not in range(6):
        raise ValueError("'lines' must be 0, 1 or 2, and 'labels' from 0 to 5")
    title = f"CLUSPLOT( {getattr(current_call().arguments[0][1], 'name', 'x')} )"
    if isinstance(x, Partition):
        title = f"clusplot({x.call})" if isinstance(x, Called) else title
        clus = x
        x = _objects_of(x, dist)
    if clus is None:
        raise TypeError("'clus' is required: the label of each row")
    plane = _plane(x, diss) if s_x_2d is None else _given_plane(s_x_2d)
    points = np.nan_to_num(scale(plane.points)) if stand else plane.points
    groups, names = numbered_labels(clus, "clus", plane.rows)
    ellipses = [
        ellipse_around(points[groups == g], np.ptp(points, axis=0), span) for g in range(len(names))
    ]
    densities = np.bincount(groups) / (math.pi * np.array([each.product for each in ellipses]))
    shading = np.minimum(_DENSEST, 3 + 37 * densities / (densities[densities < _SOLID].sum() or 1))
    colours = _ellipse_colours(densities, color, col_clus)
    outlines = pd.DataFrame(np.vstack([each.vertices() for each in ellipses]), columns=["x", "y"])
    owners = np.arange(len(names)).repeat(len(outlines) // len(names))
    outlines = outlines.assign(group=owners, col=colours[owners], density=shading[owners])

    data = pd.DataFrame(
        {
            "x": points[:, 0],
            "y": points[:, 1],
            "cluster": names[groups],
            "name": plane.rows.or_numbers.map(str),
        }
    )
    data = data.assign(
        col=_recycled(col_p, len(data)), shape=groups % _SYMBOLS + 1 if plotchar else 1
    )
    plot = Clusplot(data, aes("x", "y", color="col"))
    plot += geom_hatched(aes(group="group", density="density"), outlines) if shade else None
    plot += geom_path(aes(group="group"), outlines, size=BASE_LINE)
    plot += geom_r_point(aes(shape="shape"), size=2.2 * cex, raster=len(data) > RASTER_ABOVE)
    plot.Distances, plot.Shading = None, np.where(shading < _DENSEST, shading, np.nan)
    if lines and len(names) > 1:
        plot.Distances, segments = _gaps(ellipses, lines)
        plot += geom_segment(
            aes(xend="xend", yend="yend"), segments, color=r_colour(6), size=BASE_LINE
        )
    size = 10 * (cex if cex_txt is None else cex_txt)
    if labels in (2, 3):
        plot += geom_r_text(
            aes(label="name"),
            data.assign(col=_recycled(col_p if col_txt is None else col_txt, len(data))),
            size=size,
        )
    if labels in (2, 4, 5):
        tops = outlines.loc[outlines.groupby("group")["y"].idxmax()].assign(name=names.astype(str))
        plot += geom_r_text(aes(label="name"), tops, size=1.2 * size)
    percentage = format_number(round_like_r(100 * plane.share, 2))
    caption = f"These two components explain {percentage} % of the point variability."
    plot += [scale_color_identity(), scale_shape_identity()]
    plot += Finish(
        title if main is None else main or False,
        xlab,
        ylab,
        base_theme(),
        caption=caption if sub is None else sub or None,
    ).parts()
    plot += theme(
        panel_border=element_rect(color="black"),
        axis_line=element_blank(),
        plot_caption=element_text(ha="left", size=10),
    )
    is_line = span and not np.ptp(points[:, 1])
    plot += coord_cartesian(
        xlim,  # type: ignore[arg-type]
        ylim or ((points[0, 1] - 1, points[0, 1] + 1) if is_line else None),  # type: ignore[arg-type]
    )
    return plot


def _objects_of(fit: Partition, dist: Any) -> Table | Dissimilarity:
    data, kept = fit._data, getattr(fit, "diss", None)
    if isinstance(data, Table) and (isinstance(fit, Clara) or not np.isnan(data.variables).any()):
        return data
    found = (
        dissimilarity_of(dist, "dist")
        if dist is not None
        else data
        if kept is None or isinstance(fit, Clara)
        else kept
    )
    if found is None:
        raise ValueError(
            "this fit holds neither rows nor distances; use clusplot(x, fit), or pass dist="
        )
    return found


def _given_plane(given: Mapping[str, Any]) -> _Plane:
    check_complete(table := read_table(given["x"], "s_x_2d"), "s_x_2d")
    if len(table.columns) != 2:
        raise ValueError("the 'x' of 's_x_2d' must have two columns")
    return _Plane(table.variables.T, table.rows, given["var_dec"])


def _plane(x: Any, is_distances: bool) -> _Plane:
    """Project the rows, or scale the distances, into two dimensions."""
    if is_distances or isinstance(x, Dissimilarity):
        d = dissimilarity_of(x, "x")
        found = scaled_from(d, 2, add=True)
        found = found if found.constant >= 0 else scaled_from(d, 2, add=False)
        return _Plane(
            np.pad(found.points, ((0, 0), (0, 2 - found.points.shape[1]))), d._rows, found.fits[1]
        )
    table = read_table(x, categories=True)
    variables = table.variables
    if check_values(table, squared=True):
        warn("Missing values were displaced by the median of the corresponding variable(s)")
        np.copyto(
            variables,
            pd.DataFrame(variables).median(axis=1).to_numpy()[:, None],
            where=np.isnan(variables),
        )
        check_complete(table, "x")
    if len(variables) > 2 and (is_constant := np.ptp(variables, axis=1) == 0).any():
        left_out = table.schema.names.describe(np.flatnonzero(is_constant), "column")
        warn(
            f"Constant, and so left out: {left_out}. R stops, or counts it as variability.",
            DiffersFromR,
        )
        variables = variables[~is_constant] if not is_constant.all() else variables[:1]
    if len(variables) == 1:
        return _Plane(np.column_stack([variables[0], np.zeros(table.n)]), table.rows, 1)
    centred = variables - variables.mean(axis=1, keepdims=True)
    centred /= centred.std(axis=1, keepdims=True) if len(table.columns) > 2 else 1
    whole = decomposition(centred, table.n, 2, lambda vectors: vectors[0])
    return _Plane(
        whole.scores,  # type: ignore[arg-type]
        table.rows,
        whole.variances[:2].sum() / (whole.variances.sum() or 1),
    )


def _recycled(colours: Any, count: int) -> Any:
    codes, distinct = pd.factorize(np.ravel(colours))
    return np.resize(np.array([*map(r_colour, distinct.tolist())])[codes], count)


def _ellipse_colours(densities: Floats, by_density: bool, given: Any) -> Any:
    if not by_density:
        return _recycled(5 if given is None else given, densities.size)
    order = densities.argsort(kind="stable")
    ranks = (
        np.arange(order.size)
        if order.size <= 4
        else np.asarray(pam(densities[order, None], 4, cluster_only=True)) - 1
    )
    return _recycled((2, 4, 6, 3) if given is None else given, 4)[ranks[order.argsort()]]


def _gaps(ellipses: list[Ellipse], lines: int) -> tuple[Floats, pd.DataFrame]:
    """Return the distances between ellipses that are apart, and the lines that show them."""
    gaps, ends = np.where(np.eye(len(ellipses)), 0, np.nan), []
    for (i, first), (j, second) in itertools.combinations(enumerate(ellipses), 2):
        offset = second.centre - first.centre
        if not (length := math.hypot(*offset)):
            continue
        direction = offset / length
        reaches = first.reach(direction), second.reach(direction)
        if sum(reaches) > length or (offset[0] == 0 and settings.r_faults):
            continue
        if offset[0] == 0:
            warn_of_repair(
                "Two ellipses, one straight above the other, are apart; R gives them no distance."
            )
        near, far = reaches if lines == 2 else (0, 0)
        gaps[i, j] = gaps[j, i] = length - near - far
        ends.append([*(first.centre + near * direction), *(second.centre - far * direction)])
    return gaps, pd.DataFrame(ends, columns=["x", "y", "xend", "yend"], dtype=float)
