"""The figures of `Mclust`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from plotnine import (
    aes,
    element_blank,
    geom_line,
    geom_vline,
    ggplot,
    guide_legend,
    guides,
    scale_linetype_manual,
    scale_size_identity,
    scale_x_discrete,
    theme,
    theme_classic,
)

from rcluster._inputs.arguments import choice
from rcluster._inputs.public import nothing, public
from rcluster._plot.clusters import fviz_cluster
from rcluster._plot.colours import (
    Palette,
    colour_scales,
    manual_scale,
    palette_colours,
    palette_size,
    r_colour,
)
from rcluster._plot.figure import LINE, Finish, Legend, Title, line_type, public_plot
from rcluster._plot.points import geom_r_point
from rcluster._plot.rplot import RPlot
from rcluster._results.mclust import MclustFit
from rcluster._runtime.conditions import DiffersFromR, warn


@public("factoextra", ours=nothing)
def fviz_mclust(
    object: MclustFit,
    what: str = "classification",
    ellipse_type: str = "norm",
    ellipse_level: float = 0.4,
    ggtheme: theme | None = None,
    **options: Any,
) -> ggplot:
    """Plot a mixture, as factoextra's ``fviz_mclust`` does.

    Parameters
    ----------
    object : MclustFit
    what : {"classification", "uncertainty", "BIC"}
        With the second, a larger point is a less certain row.
    ellipse_type, ellipse_level, ggtheme
        As in `fviz_cluster`. The ellipses come from the plotted points, not from the model.
    **options
        Those of `fviz_cluster`, or of `fviz_mclust_bic`.

    Returns
    -------
    plotnine.ggplot

    Examples
    --------
    >>> plot = rc.fviz_mclust(rc.Mclust(rc.data("ruspini"), G=4), "uncertainty")
    """
    _require_mixture(object)
    what = choice("what", what, ("classification", "uncertainty", "BIC"))
    if what == "BIC":
        return fviz_mclust_bic(object, ggtheme=ggtheme, **options)
    look: dict[str, Any] = {"subtitle": what.capitalize(), "ggtheme": ggtheme or theme_classic()}
    options = look | options | {"ellipse_type": ellipse_type, "ellipse_level": ellipse_level}
    if what == "classification":
        return fviz_cluster(object, **options)
    options["geom"] = ()
    plot = fviz_cluster(object, **options)
    excess = (doubt := np.asarray(object.uncertainty)) - doubt.min()
    sizes = 2 * np.sqrt(excess / excess.max()) if excess.any() else np.full(excess.size, 2**0.5)
    points = plot.data.assign(uncertainty=doubt, size=sizes)  # type: ignore[union-attr]
    plot += geom_r_point(aes(color="cluster", size="size"), points, shape=19)
    plot += scale_size_identity()
    return plot


@public_plot("BIC")
def fviz_mclust_bic(
    object: MclustFit,
    model_names: str | Sequence[str] | None = None,
    shape: int = 19,
    color: str = "model",
    palette: Palette = None,
    legend: Legend = None,
    main: Title = "Model selection",
    xlab: Title = "Number of components",
    ylab: Title = "BIC",
    *,
    ggtheme: theme | None = None,
) -> ggplot:
    """Plot the BIC of each model against the number of components, as ``fviz_mclust_bic`` does.

    Parameters
    ----------
    object : MclustFit
    model_names : str or sequence of str, optional
        The models to draw; by default all.
    shape : int
        R's code of the points' symbol.
    color : str
        One colour, or "model" for one each.
    palette, legend, main, xlab, ylab, ggtheme
        As in `fviz_cluster`.

    Returns
    -------
    plotnine.ggplot

    Examples
    --------
    >>> plot = rc.fviz_mclust_bic(rc.Mclust(rc.data("ruspini"), G=range(2, 6)))
    """
    _require_mixture(object)
    table = object._table
    if model_names is not None:
        wanted = [
            choice("model_names", name, list(table.columns))
            for name in np.ravel(model_names).tolist()
        ]
        table = table.loc[:, table.columns.isin(wanted)]
    cells = (
        table.rename_axis("cluster")
        .reset_index()
        .melt("cluster", var_name="model", value_name="BIC")
        .dropna()
    )
    if cells.empty:
        raise ValueError("none of these models could be fitted")
    counts = np.union1d(cells["cluster"], [object.G])
    cells["cluster"] = pd.Categorical(cells["cluster"], counts)
    cells["model"] = pd.Categorical(cells["model"], cells["model"].unique())
    models, is_by_model = cells["model"].cat.categories, color == "model"
    colour: dict[str, Any] = (
        {"mapping": aes(color="model")} if is_by_model else {"color": r_colour(color)}
    )
    plot = RPlot(cells, aes("cluster", "BIC", group="model"))
    if is_by_model and (size := palette_size(palette, len(models))) < len(models):
        warn(
            f"The palette has {size} colours, so further models are dashed; R leaves them out.",
            DiffersFromR,
        )
        palette = np.resize(palette_colours(palette, models[:size]), len(models)).tolist()
        dashes = [line_type(1 + place // size) for place in range(len(models))]
        plot += [aes(linetype="model"), manual_scale(scale_linetype_manual, dashes)]
    if cells["model"].duplicated().any():
        plot += geom_line(size=LINE / 2, **colour)
    plot += geom_r_point(shape=shape, size=1.7, **colour)
    plot += geom_vline(
        xintercept=np.searchsorted(counts, object.G) + 1,
        linetype="dashed",
        color="red",
        size=LINE / 2,
    )
    plot += [*colour_scales(palette, models)[:1], scale_x_discrete(drop=False)]
    subtitle = f"Best model: {object.modelName} | Optimal clusters: n = {object.G}"
    plot += Finish(
        main, xlab, ylab, ggtheme or theme_classic(), subtitle, legend=legend or (0.7, 0.2)
    ).parts()
    keys = partial(guide_legend, nrow=None if legend else 5, byrow=True)
    plot += [
        theme(
            legend_title=element_blank(),
            legend_background=element_blank(),
            legend_key=element_blank(),
        ),
        guides(color=keys(), linetype=keys()),
    ]
    return plot


def _require_mixture(given: object) -> None:
    if not isinstance(given, MclustFit):
        raise TypeError(f"An object of class Mclust is required, not {type(given).__name__}.")
