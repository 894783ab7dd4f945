"""Bars of what each variable or row contributes to components, and how well they show it."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from plotnine import aes, element_text, geom_col, geom_hline, ggplot, theme, theme_minimal

from rcluster._api.components import components_in
from rcluster._inputs import arguments
from rcluster._plot.axes import named_positions, position_scale
from rcluster._plot.colours import r_colour
from rcluster._plot.figure import LINE, Finish, Title, public_plot
from rcluster._plot.map_items import items_of, kept_axes
from rcluster._plot.rplot import RPlot
from rcluster._results.components import Components

_MOST_NAMES = 150  # more are too small to read
_TITLES = {
    "contrib": ("Contribution", "Contributions (%)"),
    "cos2": ("Cos2", "Cos2 - Quality of representation"),
}


@public_plot("contrib")
def fviz_contrib(
    X: Components,
    choice: str,
    axes: int | Sequence[int] = 1,
    fill: str = "steelblue",
    color: str = "steelblue",
    sort_val: str = "desc",
    top: float = math.inf,
    xtickslab_rt: float = 45,
    ggtheme: theme | None = None,
    *,
    title: Title = None,
) -> ggplot:
    """Plot what each item contributes to some components, as factoextra's ``fviz_contrib`` does.

    The dashed line marks an equal share for all.

    Parameters
    ----------
    X : result of prcomp, princomp or PCA
    choice : {"var", "ind"}
        The variables, or the rows.
    axes : int or sequence of int
        The components, counting from 1.
    fill, color : str
    sort_val : {"desc", "asc", "none"}
    top : int
        Show only so many of the largest.
    xtickslab_rt : float
        The angle of the names.
    ggtheme, title
        As in `fviz_cluster`.

    Returns
    -------
    plotnine.ggplot

    Examples
    --------
    >>> rc.fviz_contrib(rc.PCA(rc.data("USArrests")), "var", axes=2).data["contrib"].idxmax()
    'UrbanPop'
    """
    return _bars(
        "contrib", X, choice, axes, fill, color, sort_val, top, xtickslab_rt, ggtheme, title
    )


@public_plot("cos2")
def fviz_cos2(
    X: Components,
    choice: str,
    axes: int | Sequence[int] = 1,
    fill: str = "steelblue",
    color: str = "steelblue",
    sort_val: str = "desc",
    top: float = math.inf,
    xtickslab_rt: float = 45,
    ggtheme: theme | None = None,
    *,
    title: Title = None,
) -> ggplot:
    """Plot the share of each item that some components show, as factoextra's ``fviz_cos2`` does.

    The arguments are those of `fviz_contrib`.

    Examples
    --------
    >>> rc.fviz_cos2(rc.PCA(rc.data("USArrests")), "var", axes=[1, 2]).data["cos2"].idxmin()
    'Rape'
    """
    return _bars("cos2", X, choice, axes, fill, color, sort_val, top, xtickslab_rt, ggtheme, title)


def _bars(
    measure: str,
    fit: Any,
    side: str,
    axes: Any,
    fill: str,
    colour: str,
    order: str,
    top: float,
    angle: float,
    ggtheme: theme | None,
    title: Title,
) -> ggplot:
    of_rows = arguments.choice("choice", side, ("var", "ind")) == "ind"
    order = arguments.choice("sort_val", order, ("desc", "asc", "none"))
    chosen = kept_axes(components_in(fit, "X"), axes)
    if not top >= 1:
        raise ValueError(f"'top' must be at least 1, not {top}")
    bars = items = items_of(fit, of_rows, chosen, measure == "cos2")[["name", measure]]
    if order != "none" or top < math.inf:
        bars = items.sort_values(measure, ascending=False, kind="stable").head(
            int(min(top, len(items)))
        )
        bars = bars.sort_values(measure, kind="stable") if order == "asc" else bars
    names = pd.Index(bars["name"])
    plot = RPlot(items, aes("name", measure))
    plot.fits_tick_labels = True
    plot += geom_col(
        data=bars.assign(name=named_positions(names)),
        fill=r_colour(fill),
        color=r_colour(colour),
        width=0.7,
        size=LINE / 2,
    )
    if measure == "contrib":
        plot += geom_hline(yintercept=100 / len(items), color="red", linetype=2, size=LINE / 2)
    subject, ylab = _TITLES[measure]
    dimensions = "-".join(map(str, chosen + 1))
    own = f"{subject} of {'individuals' if of_rows else 'variables'} to Dim-{dimensions}"
    plot += position_scale("x", names if len(names) <= _MOST_NAMES else None)
    plot += Finish(
        own if title is None else title,
        False,
        ylab,
        theme_minimal() if ggtheme is None else ggtheme,
    ).parts()
    plot += theme(axis_text_x=element_text(angle=angle, ha="right" if angle % 90 else "center"))
    return plot
