"""The scree plot."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from plotnine import aes, geom_col, geom_line, ggplot, theme, theme_minimal

from rcluster._inputs import arguments
from rcluster._inputs.signatures import Count
from rcluster._plot.colours import r_colour
from rcluster._plot.figure import LINE, POINTS_PER_SIZE, Finish, Limits, Title, public_plot
from rcluster._plot.points import geom_r_point
from rcluster._plot.rplot import RPlot
from rcluster._plot.text import geom_r_text
from rcluster._printing.numbers import format_number, round_like_r
from rcluster._results.components import Prcomp

_TITLES = {"variance": "Percentage of explained variances", "eigenvalue": "Eigenvalue"}


@public_plot("eig")
def fviz_eig(
    X: Prcomp,
    choice: str = "variance",
    geom: str | Sequence[str] = ("bar", "line"),
    barfill: str = "steelblue",
    barcolor: str = "steelblue",
    linecolor: str = "black",
    ncp: Count = 10,
    addlabels: bool = False,
    *,
    main: Title = "Scree plot",
    xlab: Title = "Dimensions",
    ylab: Title = None,
    ggtheme: theme | None = None,
    ylim: Limits = None,
) -> ggplot:
    """Plot how much each principal component explains, as factoextra's ``fviz_eig`` does.

    Parameters
    ----------
    X : Prcomp
    choice : {"variance", "eigenvalue"}
    geom : {"bar", "line"} or both
    barfill, barcolor, linecolor : str
    ncp : int
        The most components to show.
    addlabels : bool
        Whether to write each figure above its bar.
    main, xlab, ylab, ggtheme, ylim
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
    if not isinstance(X, Prcomp):
        raise TypeError(f"'X' must be a result of prcomp, not a {type(X).__name__}")
    choice, variances = arguments.choice("choice", choice, _TITLES), X.sdev**2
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
    plot += Finish(main, xlab, _TITLES[choice] if ylab is None else ylab, look, ylim=ylim).parts()
    return plot
