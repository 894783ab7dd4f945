"""The figures of `NbClust`."""

import numpy as np
import pandas as pd
from plotnine import (
    aes,
    element_blank,
    facet_wrap,
    geom_col,
    geom_line,
    ggplot,
    scale_color_identity,
    scale_x_continuous,
    theme,
    theme_bw,
)

from rcluster._algorithms.quality.votes import bends, jumps
from rcluster._inputs.arguments import choice
from rcluster._plot.figure import LINE, Finish, publication_theme
from rcluster._plot.points import geom_r_point
from rcluster._plot.rplot import RPlot
from rcluster._printing.vectors import number_vector
from rcluster._results.votes import NbClustResult
from rcluster._runtime.conditions import DiffersFromR, warn

_PANELS = {
    "Hubert": ("Hubert Statistic values", "Hubert statistic second differences"),
    "Dindex": ("Dindex Values", "Second differences Dindex Values"),
}


def vote_bars(result: NbClustResult, fill: str, colour: str, prints: bool) -> ggplot:
    """Plot how many indices picked each k; for a single index, its value at each k."""
    picks = result.Best_nc
    if picks is None:
        raise ValueError('this index casts no vote; draw it with plot("hubert") or plot("dindex")')
    if isinstance(picks, pd.Series):
        if prints:
            print("\n".join(number_vector(picks.to_numpy(), picks.index)))
        bars = pd.DataFrame(
            {
                "Number_clusters": pd.Categorical(result.All_index.index),
                "value": result.All_index.to_numpy(),
            }
        )
        best, height = picks.iloc[0], "Value of the index"
    else:
        tally = picks.iloc[0].value_counts(dropna=False).sort_index()
        names = ["NA's" if np.isnan(k) else f"{k:g}" for k in tally.index]
        bars = pd.DataFrame(
            {"Number_clusters": pd.Categorical(names, names), "freq": tally.to_numpy()}
        )
        best = tally[tally.index.isin(result.All_index.index)].idxmax()
        height = "Frequency among all indices"
        if best != tally.idxmax():
            warn(
                f"The most votes are for k = {best:g}; R counts an abstention as the winner.",
                DiffersFromR,
            )
        if prints:
            print("\n".join(_tally_lines(names, tally, best)))
    plot = RPlot(bars, aes(*bars.columns))
    plot += geom_col(fill=fill, color=colour, width=0.7, size=LINE / 2, na_rm=True)
    title = f"Optimal number of clusters - k = {best:g}"
    plot += Finish(title, "Number of clusters k", height, publication_theme()).parts()
    return plot


def _tally_lines(names: list[str], tally: pd.Series, best: object) -> list[str]:
    votes = (
        f"* {count} proposed  {name} as the best number of clusters"
        for name, count in zip(names, tally, strict=True)
    )
    verdict = f"* According to the majority rule, the best number of clusters is  {best:g} ."
    return ["Among all indices: ", "=" * 19, *votes, "", "Conclusion", "=" * 25, verdict, ""]


def index_curves(result: NbClustResult, index: str) -> ggplot:
    """Plot one of the two graphical indices beside its differences."""
    name = choice("index", index, ("hubert", "dindex")).capitalize()
    if name not in result._curves:
        raise ValueError(f"this result does not hold the index {name}")
    curve = result._curves[name]
    differences = jumps(curve.to_numpy()) if name == "Hubert" else bends(curve.to_numpy())
    differences[-1] = np.nan
    panel = np.repeat([0, 1], len(curve))
    data = pd.DataFrame(
        {
            "k": np.tile(curve.index, 2),
            "value": np.r_[curve, differences],
            "panel": pd.Categorical.from_codes(panel, pd.Index(_PANELS[name])),
            "col": np.take(["#FF0000", "#0000FF"], panel),
        }
    )
    plot = RPlot(data.dropna(), aes("k", "value", color="col"))
    plot += [geom_line(size=LINE / 2), geom_r_point(shape=21, fill="white", size=2)]
    plot += [
        facet_wrap("panel", scales="free_y"),
        scale_color_identity(),
        scale_x_continuous(breaks=list(curve.index)),
    ]
    plot += Finish(False, "Number of clusters", False, theme_bw()).parts()
    plot += theme(panel_grid=element_blank())
    return plot
