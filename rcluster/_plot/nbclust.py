"""The plot for choosing the number of clusters."""

from typing import Any

import numpy as np
import pandas as pd
from plotnine import aes, geom_line, geom_vline, ggplot

from rcluster._api.clusterers import Clusterer
from rcluster._api.nbclust import nbclust
from rcluster._plot.colours import r_colour
from rcluster._plot.figure import DASHED, LINE, Finish, RPlot, publication_theme
from rcluster._plot.points import geom_r_point

_SCORE_TITLES = {"silhouette": "Average silhouette width", "wss": "Total Within Sum of Square"}


def fviz_nbclust(
    x: Any,
    FUNcluster: Clusterer,
    method: str = "silhouette",
    diss: Any = None,
    k_max: int = 10,
    *,
    linecolor: str = "steelblue",
    mark_optimal: bool | None = None,
    **options: Any,
) -> ggplot:
    """Plot a score against the number of clusters, as factoextra's ``fviz_nbclust`` does.

    Parameters
    ----------
    x, FUNcluster, method, diss, k_max, **options
        As in `nbclust`, which gives the same figures without a plot.
    linecolor : str
    mark_optimal : bool, optional
        Whether to mark the favoured k with a dashed line; by default yes, except for "wss".

    Returns
    -------
    plotnine.ggplot
        Its ``data`` has the columns ``clusters`` and ``y``.

    Examples
    --------
    >>> rc.fviz_nbclust(rc.data("ruspini"), rc.pam, k_max=4).data["y"].round(2).tolist()
    [0.0, 0.58, 0.63, 0.74]
    """
    colour = r_colour(linecolor)
    count = nbclust(x, FUNcluster, method, diss, k_max, **options)
    marks = count.method != "wss" if mark_optimal is None else mark_optimal
    data = pd.DataFrame(
        {"clusters": pd.Categorical(count.scores.index), "y": np.array(count.scores)}
    )
    return curve(data, "y", _SCORE_TITLES[count.method], colour, count.k if marks else None)


def curve(data: pd.DataFrame, score: str, title: str, colour: str, k: int | None) -> ggplot:
    """Plot the column `score` against ``clusters``, with a dashed line at `k`."""
    plot = RPlot(data, aes("clusters", score))
    plot += geom_line(aes(group=1), color=colour, size=LINE / 2, na_rm=True)
    plot += geom_r_point(color=colour, size=1.7, na_rm=True)
    if k is not None:
        plot += geom_vline(xintercept=k, color=colour, size=LINE / 2, linetype=DASHED)
    titles = "Optimal number of clusters", "Number of clusters k", title
    plot += Finish(*titles, publication_theme()).parts()
    return plot
