"""The silhouette plot."""

from typing import Any

import numpy as np
from plotnine import (
    aes,
    element_blank,
    element_text,
    geom_col,
    geom_hline,
    geom_ribbon,
    ggplot,
    scale_x_continuous,
    scale_y_continuous,
    theme,
    theme_grey,
)

from rcluster._plot.axes import named_positions, position_scale
from rcluster._plot.colours import Palette, colour_scales
from rcluster._plot.figure import LINE, Finish, Legend, Limits, Title, public_plot
from rcluster._plot.legibility import LEGIBLE_SIZE, LINE_INCHES, at_least
from rcluster._plot.points import RASTER_ABOVE
from rcluster._plot.rplot import RPlot
from rcluster._printing.matrices import number_matrix
from rcluster._printing.numbers import format_number, round_like_r
from rcluster._results.labels import partition_in
from rcluster._results.silhouette import Silhouette

_MOST_BARS = 1000  # beyond this they are thinner than a pixel, and each cluster is one shape
_MOST_SLANTED = 20


@public_plot("sil_width")
def fviz_silhouette(
    sil_obj: Any,
    label: bool = False,
    print_summary: bool = True,
    *,
    palette: Palette = None,
    main: Title = None,
    title: Title = None,
    xlab: Title = "",
    ylab: Title = "Silhouette width Si",
    ggtheme: theme | None = None,
    legend: Legend = None,
    legend_title: str | None = None,
    submain: str | None = None,
    subtitle: str | None = None,
    caption: str | None = None,
    xlim: Limits = None,
    ylim: Limits = None,
) -> ggplot:
    """Plot silhouette widths by cluster, as factoextra's ``fviz_silhouette`` does.

    Parameters
    ----------
    sil_obj : Silhouette, or a result of `pam`, `clara` or `eclust`
        A result of `clara` holds only its best sample; ``silhouette(fit, full=True)`` has all rows.
    label : bool
        Whether to name the rows along the axis, if there are at most 1,000.
    print_summary : bool
        Whether to print each cluster's size and average width.
    palette, main, title, xlab, ylab, ggtheme, legend, legend_title, submain, subtitle, caption, \
xlim, ylim
        As in `fviz_cluster`, whose colours these are too.

    Returns
    -------
    plotnine.ggplot
        Its ``data`` has the columns ``cluster``, ``neighbor``, ``sil_width`` and ``name``.

    Examples
    --------
    >>> plot = rc.fviz_silhouette(rc.pam(rc.scale(rc.data("USArrests")), 2))
      cluster size ave.sil.width
    1       1   20          0.37
    2       2   30          0.43
    """
    sil = _sorted_silhouette(sil_obj)
    summary = sil.summary()
    if print_summary:
        averages = np.array([round_like_r(width, 2) for width in summary.clus_avg_widths])
        labels, sizes = summary.clus_sizes.index, summary.clus_sizes.to_numpy()
        headers = ("cluster", "size", "ave.sil.width")
        print(*number_matrix([labels.to_numpy(), sizes, averages], labels, headers), sep="\n")

    names = sil._rows.or_numbers
    data = sil.to_frame().reset_index(drop=True).astype({"cluster": "category"})
    data["name"] = named_positions(names)
    plot = RPlot(data, aes("name", "sil_width"))
    by_cluster = {"color": "cluster", "fill": "cluster"}
    if len(data) <= _MOST_BARS:
        plot += geom_col(aes(**by_cluster), position="identity", width=0.9, size=LINE / 2)
        plot += position_scale("x", names if label else None)
    else:
        shapes = aes("place", ymin=0, ymax="sil_width", **by_cluster)
        steps = data.drop(columns="name").assign(place=np.arange(1, len(data) + 1))
        style = {"size": LINE / 2, "outline_type": "full", "raster": len(data) > RASTER_ABOVE}
        plot += geom_ribbon(shapes, steps, inherit_aes=False, **style)
        plot += scale_x_continuous(breaks=[], expand=(0, 0.6))
    plot += geom_hline(yintercept=summary.avg_width, linetype=2, color="red", size=LINE / 2)
    plot += scale_y_continuous(limits=_up_to_one)
    plot += colour_scales(palette, data["cluster"].cat.categories)

    average = format_number(round_like_r(summary.avg_width, 2))
    if summary.std_error is not None:
        average += f" (of a sample; standard error {summary.std_error:.2g})"
    automatic = f"Clusters silhouette plot \n Average silhouette width: {average}"
    plot += Finish(
        title=next((text for text in (title, main) if text is not None), automatic),
        xlab=xlab,
        ylab=ylab,
        ggtheme=theme_grey() if ggtheme is None else ggtheme,
        subtitle=submain if subtitle is None else subtitle,
        caption=caption,
        legend=legend,
        legend_title=legend_title,
        xlim=xlim,
        ylim=ylim,
    ).parts()
    plot += theme(axis_text_x=element_text(angle=45, ha="right") if label else element_blank())
    if label and _MOST_SLANTED < len(data) <= _MOST_BARS:
        plot.fits_tick_labels = True
        plot += theme(axis_text_x=element_text(angle=90, ha="center", size=LEGIBLE_SIZE))
        plot += at_least(plot.theme, width=len(data) * LINE_INCHES + 1.7)
    return plot


def _up_to_one(found: tuple[float, float]) -> tuple[float, float]:
    return found[0], 1


def _sorted_silhouette(given: Any) -> Silhouette:
    if isinstance(given, Silhouette):
        return given if given.Ordered else given._sorted()
    if (fit := partition_in(given)) is not None and fit.silinfo is not None:
        return fit.silinfo._silhouette
    if fit is not None and fit.nbclust == 1:
        raise ValueError("a fit with one cluster has no silhouette")
    raise TypeError(
        f"a {type(given).__name__} holds no silhouette; pass silhouette(labels, data=x)"
    )
