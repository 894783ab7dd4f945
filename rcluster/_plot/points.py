"""A point geom whose `shape` and `size` are R's."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from plotnine import geom_point

from rcluster._plot.figure import POINTS_PER_SIZE
from rcluster._plot.shapes import OUTLINED, SOLID, SYMBOLS, TWO_TONE

RASTER_ABOVE = 10_000  # in SVG and PDF, more points than this are embedded as an image

_STYLE = ["shape", "color", "fill", "size", "stroke", "alpha"]
_POINTS_PER_STROKE = 96 / 25.4 / 2


class geom_r_point(geom_point):
    """Points with R's symbol codes and sizes; matplotlib's markers work too."""

    DEFAULT_AES = geom_point.DEFAULT_AES | {"shape": 19}

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        """Stamp one marker for each style, which is far quicker than a scatter of many."""
        data = coord.transform(data, panel_params)
        x, y = data["x"].to_numpy(), data["y"].to_numpy()
        mapped = [name for name in _STYLE if name in self.mapping] or ["PANEL"]
        for rows in data.groupby(mapped, dropna=False, observed=True).indices.values():
            line = Line2D(x[rows], y[rows], **_marker(data.iloc[rows[0]]))
            line.set(zorder=self.params["zorder"], rasterized=self.params["raster"])
            ax.add_artist(line)

    @staticmethod
    def draw_legend(data: "pd.Series[Any]", da: Any, lyr: Any) -> Any:
        """Draw the marker in the middle of the key."""
        da.add_artist(Line2D([da.width / 2], [da.height / 2], **_marker(data)))
        return da


def _marker(style: "pd.Series[Any]") -> dict[str, Any]:
    def with_alpha(colour: Any) -> Any:
        return (
            "none"
            if colour is None
            else to_rgba(colour, None if style["alpha"] == 1 else style["alpha"])
        )

    shape, colour = style["shape"], with_alpha(style["color"])
    radius = 0.375 * (style["size"] * POINTS_PER_SIZE + style["stroke"] * _POINTS_PER_STROKE)
    face, edge = colour, colour
    if isinstance(shape, Real) and shape in SYMBOLS:
        face = with_alpha(style["fill"]) if shape in TWO_TONE else "none"
        face = colour if shape in SOLID or shape in OUTLINED else face
        edge = "none" if shape in SOLID else colour
        shape = SYMBOLS[int(float(shape))]
        radius *= np.abs(shape.vertices).max()  # matplotlib shrinks every path to one box
    return {
        "linestyle": "none",
        "marker": shape,
        "markersize": 2 * radius,
        "markerfacecolor": face,
        "markeredgecolor": edge,
        "markeredgewidth": 0.75 * style["stroke"] * _POINTS_PER_STROKE,
    }
