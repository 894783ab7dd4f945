"""The scree plot."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from plotnine import aes, element_blank, geom_col, geom_line, ggplot, theme, theme_minimal

from rcluster._api.components import components_in
from rcluster._inputs import arguments
from rcluster._inputs.public import current_call, nothing, public, synonym
from rcluster._inputs.signatures import Count
from rcluster._plot.colours import r_colour
from rcluster._plot.figure import (
    BASE_LINE,
    LINE,
    POINTS_PER_SIZE,
    Finish,
    Limits,
    Title,
    base_theme,
    public_plot,
)
from rcluster._plot.points import geom_r_point
from rcluster._plot.rplot import RPlot
from rcluster._plot.text import geom_r_text
from rcluster._printing.calls import Symbol
from rcluster._printing.numbers import format_number, round_like_r
from rcluster._results.components import Components
from rcluster._results.princomp import Princomp

_TITLES = {"variance": "Percentage of explained variances", "eigenvalue": "Eigenvalue"}


@public_plot("eig")
def fviz_eig(
    X: Components,
    choice: str = "variance",
    geom: str | Sequence[str] = ("bar", "line"),
    barfill: str = "steelblue",
    barcolor: str = "steelblue",
    linecolor: str = "black",
    ncp: Count = 10,
    addlabels: bool = False,
    hjust: float = 0,
    *,
    main: Title = "Scree plot",
    title: Title = None,
    xlab: Title = "Dimensions",
    ylab: Title = None,
    ggtheme: theme | None = None,
    ylim: Limits = None,
) -> ggplot:
    """Plot how much each principal component explains, as factoextra's ``fviz_eig`` does.

    Parameters
    ----------
    X : result of prcomp, princomp or PCA
    choice : {"variance", "eigenvalue"}
    geom : {"bar", "line"} or both
    barfill, barcolor, linecolor : str
    ncp : int
        The most components to show.
    addlabels : bool
        Whether to write each figure above its bar.
    hjust : float
        Has no effect: the labels are centred over their points.
    main, title, xlab, ylab, ggtheme, ylim
        As in `fviz_cluster`.

    Returns
    -------
    plotnine.ggplot
        Its ``data`` has the columns ``dim`` and ``eig``.

    Examples
    --------
    >>> rc.fviz_eig(rc.prcomp(rc.data("USArrests"), scale_=True)).data["eig"].round(1).tolist()
    [62.0, 24.7, 8.9, 4.3]
    """
    choice = arguments.choice("choice", choice, _TITLES)
    variances = components_in(X, "X")._decomposition().variances
    geoms = {
        arguments.choice("geom", name, ("bar", "line")) for name in np.atleast_1d(geom).tolist()
    }
    values = (100 * variances / variances.sum() if choice == "variance" else variances)[:ncp]
    data = pd.DataFrame({"dim": pd.Categorical(np.arange(1, values.size + 1)), "eig": values})
    plot = RPlot(data, aes("dim", "eig"))
    if "bar" in geoms:
        plot += geom_col(fill=r_colour(barfill), color=r_colour(barcolor), size=LINE / 2)
    if "line" in geoms:
        plot += geom_line(aes(group=1), color=r_colour(linecolor), size=LINE / 2)
        plot += geom_r_point(color=r_colour(linecolor))
    if addlabels:
        texts = [
            format_number(round_like_r(value, 1)) + "%" * (choice == "variance") for value in values
        ]
        plot += geom_r_text(aes(label="text"), data.assign(text=texts), size=3.88 * POINTS_PER_SIZE)
    look = theme_minimal() if ggtheme is None else ggtheme
    plot += Finish(
        main if title is None else title,
        xlab,
        _TITLES[choice] if ylab is None else ylab,
        look,
        ylim=ylim,
    ).parts()
    return plot


fviz_screeplot = synonym(fviz_eig, "fviz_screeplot")


@public("stats", ours=nothing)
def screeplot(x: Components, npcs: Count = 10, type: str = "barplot", main: Title = None) -> ggplot:
    """Plot the variance of each component, as R's ``screeplot`` and ``plot`` do.

    Parameters
    ----------
    x : result of prcomp, princomp or PCA
    npcs : int
        The most components to show.
    type : {"barplot", "lines"}
    main : str, optional
        By default, the name of the variable that holds `x`.

    Returns
    -------
    plotnine.ggplot

    Examples
    --------
    >>> pca = rc.prcomp(rc.data("USArrests"), scale_=True)
    >>> pca.plot(type="l").data["variance"].round(2).tolist()
    [2.48, 0.99, 0.36, 0.17]
    """
    has_bars = arguments.choice("type", type, ("barplot", "lines")) == "barplot"
    variances = components_in(x, "x")._decomposition().variances[:npcs]
    names = [f"{'Comp.' * isinstance(x, Princomp)}{j}" for j in range(1, variances.size + 1)]
    plot = RPlot(
        pd.DataFrame({"dim": pd.Categorical(names, names), "variance": variances}),
        aes("dim", "variance"),
    )
    if has_bars:
        plot += geom_col(fill="#BEBEBE", color="black", width=1 / 1.2, size=BASE_LINE)
    else:
        plot += [
            geom_line(aes(group=1), size=BASE_LINE),
            geom_r_point(shape=19, color="white", size=5),
            geom_r_point(shape=1, size=2.5),
        ]
    held_as = current_call().arguments[0][1]
    own = False if held_as == Symbol("x") else held_as.name  # type: ignore[attr-defined]
    plot += Finish(own if main is None else main, False, "Variances", base_theme()).parts()  # type: ignore[arg-type]
    plot += (
        theme(axis_line_x=element_blank(), axis_ticks_major_x=element_blank()) if has_bars else None
    )
    return plot
