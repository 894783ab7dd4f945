"""The plot for choosing the number of clusters."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from plotnine import aes, geom_errorbar, geom_line, geom_vline, ggplot, scale_x_discrete

from rcluster._api.nbclust import count_by_gap, nbclust
from rcluster._api.sweeps import Clusterer
from rcluster._inputs.signatures import Count, Seed
from rcluster._plot.colours import r_colour
from rcluster._plot.figure import LINE, Finish, public_plot, publication_theme
from rcluster._plot.points import geom_r_point
from rcluster._plot.rplot import RPlot
from rcluster._plot.votes import index_curves, vote_bars
from rcluster._results.cluster_count import ClusterCount
from rcluster._results.gap import ClusGap
from rcluster._results.votes import NbClustResult

_MOST_TICKS = 25  # more numbers would run into one another
_SCORE_TITLES = {
    "silhouette": "Average silhouette width",
    "wss": "Total Within Sum of Square",
    "gap_stat": "Gap statistic (k)",
}


@public_plot("y gap SE.sim freq")
def fviz_nbclust(
    x: Any,
    FUNcluster: Clusterer | None = None,
    method: str = "silhouette",
    diss: Any = None,
    k_max: int = 10,
    nboot: int = 100,
    verbose: bool = False,
    barfill: str = "steelblue",
    barcolor: str = "steelblue",
    linecolor: str = "steelblue",
    print_summary: bool = True,
    *,
    maxSE: Mapping[str, Any] | None = None,
    mark_optimal: bool | None = None,
    sample_size: Count | None = None,
    sample_seed: Seed = 123,
    **options: Any,
) -> ggplot:
    """Plot a score against the number of clusters, as factoextra's ``fviz_nbclust`` does.

    Parameters
    ----------
    x, FUNcluster, method, diss, k_max, nboot, verbose, maxSE, sample_size, sample_seed, **options
        As in `nbclust`, which gives the same figures without a plot. `x` can also be its result,
        or that of `NbClust`, whose votes are then drawn as bars.
    linecolor : str
    barfill, barcolor, print_summary
        Only for the votes of `NbClust`.
    mark_optimal : bool, optional
        Whether to mark the favoured k with a dashed line; by default yes, except for "wss".

    Returns
    -------
    plotnine.ggplot
        Its ``data`` has the columns ``clusters`` and ``y``, or those of `fviz_gap_stat`. For a
        sample, ``ymin`` and ``ymax`` are a standard error below and above, and drawn as bars.

    Examples
    --------
    >>> rc.fviz_nbclust(rc.data("ruspini"), rc.pam, k_max=4).data["y"].round(2).tolist()
    [0.0, 0.58, 0.63, 0.74]
    """
    colour = r_colour(linecolor)
    if isinstance(x, ClusterCount):
        return _curve(x, colour, mark_optimal)
    if isinstance(x, NbClustResult):
        if options.get("index") is not None:
            return index_curves(x, options["index"])
        return vote_bars(x, r_colour(barfill), r_colour(barcolor), print_summary)
    if FUNcluster is None:
        raise TypeError("'FUNcluster' is required: a function such as rc.kmeans or rc.pam")
    options |= {"maxSE": maxSE, "sample_size": sample_size, "sample_seed": sample_seed}
    count = nbclust(x, FUNcluster, method, diss, k_max, nboot, verbose, **options)
    return _curve(count, colour, mark_optimal)


@public_plot("gap SE.sim", underscored=("gap_stat",))
def fviz_gap_stat(
    gap_stat: ClusGap, linecolor: str = "steelblue", maxSE: Mapping[str, Any] | None = None
) -> ggplot:
    """Plot the gap statistic with its standard errors, as factoextra's ``fviz_gap_stat`` does.

    Parameters
    ----------
    gap_stat : ClusGap
    linecolor : str
    maxSE : dict, optional
        The `method` and `SE_factor` with which `maxSE` places the dashed line.

    Returns
    -------
    plotnine.ggplot
        Its ``data`` has the columns of ``Tab``, and ``clusters``, ``ymin`` and ``ymax``.

    Examples
    --------
    >>> gap = rc.clusGap(rc.data("ruspini"), rc.pam, K_max=6, B=10)
    >>> rc.fviz_gap_stat(gap, maxSE={"method": "globalmax"}).labels.y
    'Gap statistic (k)'
    """
    if not isinstance(gap_stat, ClusGap):
        raise TypeError(f"'gap_stat' must be a result of clusGap, not a {type(gap_stat).__name__}")
    return _curve(count_by_gap(gap_stat, maxSE), r_colour(linecolor), True)


def _curve(count: ClusterCount, colour: str, marks: bool | None) -> ggplot:
    line: dict[str, Any] = {"color": colour, "size": LINE / 2}
    clusters = pd.Categorical(count.scores.index)
    if count.gap_stat is None:
        data = pd.DataFrame({"clusters": clusters, "y": np.array(count.scores)})
        if (errors := count._errors) is not None:
            data = data.assign(ymin=data["y"] - errors, ymax=data["y"] + errors)
    else:
        data = count.gap_stat.Tab.reset_index(drop=True).assign(clusters=clusters)
        data = data.assign(ymin=data["gap"] - data["SE.sim"], ymax=data["gap"] + data["SE.sim"])
    plot = RPlot(data, aes("clusters", "y" if count.gap_stat is None else "gap"))
    plot += geom_line(aes(group=1), na_rm=True, **line)
    plot += geom_r_point(color=colour, size=1.7, na_rm=True)
    if "ymin" in data:
        plot += geom_errorbar(aes(ymin="ymin", ymax="ymax", group=1), width=0.2, **line)
    if count.k is not None and (count.method != "wss" if marks is None else marks):
        plot += geom_vline(xintercept=count.k, linetype=2, **line)
    if len(clusters) > _MOST_TICKS:
        every = 10 * math.ceil(len(clusters) / 100) if len(clusters) > 50 else 5
        plot += scale_x_discrete(breaks=list(clusters[every - 1 :: every]))
    titles = "Optimal number of clusters", "Number of clusters k", _SCORE_TITLES[count.method]
    plot += Finish(*titles, publication_theme()).parts()
    return plot
