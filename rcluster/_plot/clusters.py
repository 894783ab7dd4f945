"""The cluster plot."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
from plotnine import aes, geom_polygon, geom_segment, ggplot, scale_shape_manual, theme, theme_grey

from rcluster._algorithms.outlines import OUTLINES
from rcluster._inputs.arguments import choice, listing
from rcluster._inputs.signatures import Count, Seed
from rcluster._plot.cluster_layers import centres, outlines, stars, thinned
from rcluster._plot.colours import Palette, colour_scales, manual_scale, r_colour
from rcluster._plot.figure import (
    LINE,
    POINTS_PER_SIZE,
    Finish,
    Legend,
    Limits,
    Title,
    line_type,
    plain,
    public_plot,
)
from rcluster._plot.points import RASTER_ABOVE, point_layer
from rcluster._plot.projection import project
from rcluster._plot.rplot import RPlot
from rcluster._plot.shapes import SYMBOLS, default_shapes
from rcluster._plot.text import geom_r_text
from rcluster._results.medoid_partition import PartitionOfClusterPackage
from rcluster._runtime.conditions import warn

_MOST_DEFAULT_LABELS = 2000


def _clustered_rows(plot: Any) -> pd.DataFrame:
    """Return what R's figure has as its data, which is not the noise."""
    return plot.data.dropna(subset="cluster")


@replace(public_plot("x y"), ours=_clustered_rows)
def fviz_cluster(
    object: Any,
    data: Any = None,
    choose_vars: Any = None,
    stand: bool = True,
    axes: Sequence[int] = (1, 2),
    geom: str | Sequence[str] | None = None,
    repel: bool = False,
    show_clust_cent: bool | None = None,
    ellipse: bool = True,
    ellipse_type: str = "convex",
    ellipse_level: float = 0.95,
    ellipse_alpha: float = 0.2,
    shape: int | str | None = None,
    pointsize: float = 1.5,
    labelsize: float = 12,
    main: Title = "Cluster plot",
    xlab: Title = None,
    ylab: Title = None,
    outlier_color: str = "black",
    outlier_shape: int | str = 19,
    outlier_pointsize: float | None = None,
    outlier_labelsize: float | None = None,
    ggtheme: theme | None = None,
    max_points: Count | None = None,
    sample_seed: Seed = 123,
    *,
    palette: Palette = None,
    legend: Legend = None,
    legend_title: str | None = None,
    title: Title = None,
    submain: str | None = None,
    subtitle: str | None = None,
    caption: str | None = None,
    xlim: Limits = None,
    ylim: Limits = None,
    star_plot: bool = False,
    star_plot_lty: int | str = 1,
    star_plot_lwd: float = 0.5,
    mean_point_size: float | None = None,
    ellipse_border_remove: bool = False,
    alpha: float = 1,
    label_select: Sequence[Any] | None = None,
    label_rectangle: bool = False,
) -> ggplot:
    """Plot a partition in two dimensions, as factoextra's ``fviz_cluster`` does.

    Two variables are plotted as they are, and more on their principal components.

    Parameters
    ----------
    object : fit, dict or array-like
        One of rcluster's fits, a fitted scikit-learn clusterer (whose negative labels are noise),
        a dict of ``data`` and ``cluster``, or labels.
    data : array-like of shape (n, n_variables), optional
        The rows, unless `object` holds them. They are matched to the labels by name if both have
        the same names, and otherwise by position. Files and Dask will do, as for `large_kmeans`.
        Only the fit's columns are drawn, but as in R all of a numeric frame for a fit that R has.
    choose_vars : sequence, optional
        The columns to use, by name or counting from 1.
    stand : bool
        Whether to standardise the columns. If not, they are not centred either, as in R.
    axes : pair of int
        The components on the two axes, counting from 1.
    geom : {"point", "text"} or both, optional
        By default both, but only points above 2,000 rows.
    repel : bool
        Whether to move the labels apart.
    show_clust_cent : bool, optional
        Whether to mark each cluster's mean; by default yes, except for `pam` and `clara`.
    ellipse : bool
        Whether to outline the clusters.
    ellipse_type : {"convex", "t", "norm", "confidence", "euclid"}
    ellipse_level : float
        The probability inside an ellipse, or for "euclid" the radius.
    ellipse_alpha, alpha : float
        The opacity of the outlines' fill, and of the points.
    shape : int or str, optional
        One R symbol code, or a matplotlib marker, for all clusters.
    pointsize, labelsize, mean_point_size : float
        Sizes, in R's units.
    main, title, xlab, ylab : str or False, optional
        Titles; False hides one. `title` replaces `main`.
    submain, subtitle, caption, legend_title : str, optional
    outlier_color, outlier_shape, outlier_pointsize, outlier_labelsize
        The look of noise.
    ggtheme : plotnine.theme, optional
        By default ``theme_grey()``.
    max_points, sample_seed : int, optional
        Draw only so many points and labels, chosen with a seed of their own. Of a file that does
        not fit in memory, only those are read.
    palette : str, sequence or dict, optional
        Colours in cluster order or by label, or the name of a ColorBrewer or ggsci palette.
    legend : {"right", "left", "top", "bottom", "none"} or pair of float, optional
    xlim, ylim : pair of float, optional
        The range to zoom in on.
    star_plot, star_plot_lty, star_plot_lwd
        Whether to join each point to its cluster's mean, and R's type and width for those lines.
    ellipse_border_remove : bool
    label_select : sequence, optional
        The names of the only rows to label.
    label_rectangle : bool
        Whether to box the labels.

    Returns
    -------
    plotnine.ggplot
        Its ``data`` has the columns ``name``, ``x``, ``y`` and ``cluster``.

    Examples
    --------
    >>> plot = rc.fviz_cluster(rc.pam(rc.data("USArrests"), 2), ellipse_type="t", palette="jco")
    >>> plot.labels.x
    'Dim1 (62%)'
    """
    ellipse_type = choice("ellipse_type", ellipse_type, OUTLINES)
    for symbol in (shape, outlier_shape):
        if not isinstance(symbol, str | None) and symbol not in SYMBOLS:
            raise ValueError(f"a shape must be one of R's codes 0 to 25, not {symbol!r}")
    sampling = max_points, sample_seed
    everything, titles, on_components = project(object, data, choose_vars, stand, axes, sampling)
    labels = everything["cluster"].cat.categories
    if labels.dtype.kind not in "iufb":
        everything["cluster"] = everything["cluster"].cat.rename_categories(plain)
    placed = everything.dropna(subset=["x", "y"])
    is_noise = placed["cluster"].isna()
    points, noise = placed[~is_noise] if is_noise.any() else placed, placed[is_noise]
    shown = points if max_points is None else thinned(points, max_points, sample_seed)
    geoms = _geoms(geom, len(shown) + len(noise) if label_select is None else len(label_select))
    if label_select is not None:
        label_select = _known_names(label_select, everything["name"])

    symbols: dict[str, Any] = {"mapping": aes(color="cluster", shape="cluster"), "fill": "white"}
    if shape is not None:
        symbols |= {"mapping": aes(color="cluster"), "shape": shape}

    def text(rows: pd.DataFrame, size: float, **style: Any) -> geom_r_text:
        rows = rows if label_select is None else rows[rows["name"].isin(label_select)]
        style |= {"repel": repel, "boxed": label_rectangle, "show_legend": False}
        return geom_r_text(data=rows, size=size / 3 * POINTS_PER_SIZE, **style)

    layers: list[Any] = []
    if "point" in geoms:
        layers.append(point_layer(shown, size=pointsize, alpha=alpha, **symbols))
    if ellipse:
        border = {"color": None} if ellipse_border_remove else {}
        mapping = aes(**dict.fromkeys({"color", "fill"} - border.keys(), "cluster"))
        vertices = outlines(points, ellipse_type, ellipse_level)
        layers.append(geom_polygon(mapping, vertices, alpha=ellipse_alpha, size=LINE / 2, **border))
    if (
        not isinstance(object, PartitionOfClusterPackage)
        if show_clust_cent is None
        else show_clust_cent
    ):
        size = 2 * pointsize * ("point" in geoms) if mean_point_size is None else mean_point_size
        layers.append(point_layer(centres(points), size=size, **symbols))
    if star_plot:
        line = {
            "linetype": line_type(star_plot_lty),
            "size": LINE * star_plot_lwd,
            "raster": len(points) > RASTER_ABOVE,
        }
        layers.append(
            geom_segment(aes(xend="xend", yend="yend", color="cluster"), stars(points), **line)
        )
    if "text" in geoms:
        layers.append(text(shown, labelsize, mapping=aes(label="name", color="cluster")))
    if len(noise):
        colour = r_colour(outlier_color)
        if "point" in geoms:
            size = pointsize if outlier_pointsize is None else outlier_pointsize
            layers.append(point_layer(noise, aes(), color=colour, shape=outlier_shape, size=size))
        if "text" in geoms:
            size = labelsize if outlier_labelsize is None else outlier_labelsize
            layers.append(text(noise, size, mapping=aes(label="name"), color=colour))

    finish = Finish(
        title=main if title is None else title,
        xlab=_axis_title("x", xlab, titles[0], on_components),
        ylab=_axis_title("y", ylab, titles[1], on_components),
        ggtheme=theme_grey() if ggtheme is None else ggtheme,
        subtitle=submain if subtitle is None else subtitle,
        caption=caption,
        legend=legend,
        legend_title=legend_title,
        xlim=xlim,
        ylim=ylim,
    )
    scales = colour_scales(palette, labels)
    if shape is None and len(labels):
        scales.append(manual_scale(scale_shape_manual, default_shapes(len(labels))))
    plot = RPlot(everything, aes("x", "y"))
    plot += [*layers, *scales, *finish.parts()]
    return plot


def _axis_title(axis: str, given: Title, automatic: str, on_components: bool) -> Title:
    title = automatic if given is None else given
    return f"{axis} value" if title == axis and not on_components else title


def _geoms(geom: str | Sequence[str] | None, n_labels: int) -> set[str]:
    if geom is not None:
        names = [geom] if isinstance(geom, str) else geom
        return {choice("geom", name, ("point", "text")) for name in names}
    if n_labels <= _MOST_DEFAULT_LABELS:
        return {"point", "text"}
    warn(f'{n_labels:,} labels are too many to read, so none is drawn; geom="point" says so')
    return {"point"}


def _known_names(selection: Sequence[Any], names: pd.Series) -> list[str]:
    chosen = pd.Index([selection] if isinstance(selection, str) else selection).astype(str)
    if not chosen.isin(names).all():
        raise ValueError(f"'label_select' has unknown rows: {listing(chosen[~chosen.isin(names)])}")
    return list(chosen)
