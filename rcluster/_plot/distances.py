"""The heat map of dissimilarities."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from plotnine import aes, element_blank, element_text, ggplot, theme, theme_grey

from rcluster._api.hclust import hclust
from rcluster._plot.axes import named_positions, position_scale
from rcluster._plot.figure import public_plot
from rcluster._plot.gradients import scale_fill_lab
from rcluster._plot.legibility import LEGIBLE_SIZE, LINE_INCHES, at_least
from rcluster._plot.raster import geom_r_raster
from rcluster._plot.rplot import RPlot
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._runtime.arrays import Floats

_DEFAULT_GRADIENT = {"low": "red", "mid": "white", "high": "blue"}
_MOST_TILES = 400  # along a side; more are averaged in blocks
_MOST_OBJECTS = 4000
_LEGEND_INCHES = 1.1
_MOST_NAMES, _THINNED_NAMES = 60, 20  # more would overprint at the default size


@public_plot("value", underscored=("show_labels", "lab_size"))
def fviz_dist(
    dist_obj: Dissimilarity,
    order: bool = True,
    show_labels: bool = True,
    lab_size: float | None = None,
    gradient: Mapping[str, str] | None = None,
) -> ggplot:
    """Plot dissimilarities as a heat map, as factoextra's ``fviz_dist`` does.

    Parameters
    ----------
    dist_obj : Dissimilarity
        Of at most 4,000 objects. Above 400, blocks of them are averaged and none is named.
    order : bool
        Whether to order the objects by Ward's tree, so that clusters show as squares.
    show_labels : bool
    lab_size : float, optional
        In points. Without it the figure grows to hold up to 60 names, and only some of more
        objects are named.
    gradient : dict, optional
        The colours "low", "high" and optionally "mid"; by default red, blue and white.

    Returns
    -------
    plotnine.ggplot
        Its ``data`` has a row for each ordered pair: ``Var1``, ``Var2`` and ``value``.

    Examples
    --------
    >>> rc.fviz_dist(rc.dist([0, 9, 1])).data["Var1"].head(3).tolist()
    ['2-', '1-', '3-']
    """
    if not isinstance(dist_obj, Dissimilarity):
        raise TypeError("'dist_obj' must come from dist, get_dist, daisy or as_dist")
    n, colours = dist_obj.Size, _colours(gradient)
    check_size(n, "plot a sample of the rows")
    if not np.isfinite(dist_obj.values).all():
        raise ValueError("'dist_obj' has missing or infinite distances")
    rows = np.arange(n)
    if order and n > 1:
        rows = hclust(dist_obj, "ward.D2").order - 1
    matrix = dist_obj.as_matrix().to_numpy()[np.ix_(rows, rows)]
    names = pd.Index([f"{name}-" for name in dist_obj._rows.or_numbers[rows]])

    plot = RPlot(_tiles(matrix, names), aes("Var1", "Var2", fill="value"))
    shown = names if show_labels and n <= _MOST_TILES else None
    plot += geom_r_raster(aes(group=1), data=_block_means(matrix) if n > _MOST_TILES else None)
    every = math.ceil(n / _THINNED_NAMES) if n > _MOST_NAMES and lab_size is None else 1
    plot += [position_scale(axis, shown, every) for axis in "xy"]
    plot += scale_fill_lab(colours, float(matrix.mean()))
    look, count = theme_grey(), 0 if shown is None else math.ceil(n / every)
    is_crowded = plot.fits_tick_labels = lab_size is None and count > _THINNED_NAMES
    size = LEGIBLE_SIZE if is_crowded else lab_size
    slant: Any = {"angle": 90, "ha": "center"} if is_crowded else {"angle": 45, "ha": "right"}
    plot += look + theme(
        axis_title=element_blank(),
        axis_text_x=element_text(size=size, **slant),
        axis_text_y=element_text(size=size),
    )
    if is_crowded:
        side = count * LINE_INCHES + 0.06 * names.str.len().max() + 0.3
        plot += at_least(look, side + _LEGEND_INCHES, side)
    return plot


def check_size(n: int, advice: str) -> None:
    """Refuse more objects than a heat map can show."""
    if n > _MOST_OBJECTS:
        raise ValueError(f"a heat map can show {_MOST_OBJECTS:,} objects, not {n:,}; {advice}")


def _colours(gradient: Mapping[str, str] | None) -> list[str]:
    given = {name: colour for name, colour in (gradient or _DEFAULT_GRADIENT).items() if colour}
    if not {"low", "high"} <= given.keys() <= _DEFAULT_GRADIENT.keys():
        raise ValueError("'gradient' must have the keys 'low' and 'high', and may have 'mid'")
    return [given[name] for name in _DEFAULT_GRADIENT if name in given]


def _tiles(matrix: Floats, names: pd.Index) -> pd.DataFrame:
    places, n = named_positions(names), len(names)
    columns = {"Var1": places.take(np.tile(range(n), n)), "Var2": places.repeat(n)}
    return pd.DataFrame(columns | {"value": matrix.ravel()}, copy=False)


def _block_means(matrix: Floats) -> pd.DataFrame:
    edges = np.arange(_MOST_TILES + 1) * len(matrix) // _MOST_TILES
    sums = np.add.reduceat(np.add.reduceat(matrix, edges[:-1]), edges[:-1], axis=1)
    return _tiles(sums / np.outer(np.diff(edges), np.diff(edges)), pd.Index(edges[:-1] + 1))
