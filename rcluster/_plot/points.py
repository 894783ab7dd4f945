"""A point geom whose `shape` and `size` are R's."""

import math
from itertools import pairwise
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from plotnine import aes, geom_point

from rcluster._plot.figure import POINTS_PER_SIZE
from rcluster._plot.shapes import OUTLINED, SOLID, SYMBOLS, TWO_TONE
from rcluster._runtime.arrays import Floats

RASTER_ABOVE = 10_000  # in SVG and PDF, more points than this are embedded as an image

_Group: TypeAlias = tuple[Floats, Floats, "pd.Series[Any]"]  # points, and the style they share

_FEW, _SHRINKING, _MOST_STAMPS = 50, 1.5, 1000
_STYLE = ["shape", "color", "fill", "size", "stroke", "alpha"]
_POINTS_PER_STROKE = 96 / 25.4 / 2


class geom_r_point(geom_point):
    """Points with R's symbol codes and sizes; matplotlib's markers work too."""

    DEFAULT_AES = geom_point.DEFAULT_AES | {"shape": 19}

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        """Stamp one marker for each style, which is far quicker than a scatter of many."""
        data = coord.transform(data, panel_params)
        x, y = data["x"].to_numpy(), data["y"].to_numpy()
        varying = [name for name in _STYLE if data[name].nunique(dropna=False) > 1]
        groups = data.groupby(varying or "PANEL", dropna=False, observed=True).indices.values()
        self._stamp(ax, [(x[rows], y[rows], data.iloc[rows[0]]) for rows in groups])

    def _stamp(self, ax: Any, groups: list[_Group]) -> None:
        """Draw the groups in turns, so that none is painted over by those that come later.

        What shows is what is drawn last, so the turns shrink until they are of a few points each.
        A group's part in them goes by the root of its size: a small one is seen, yet hides none.
        """
        sizes = np.array([len(x) for x, _, _ in groups])
        largest, rng = sizes.max(), np.random.default_rng(0)
        turns = min(math.ceil(math.log(largest / _FEW, _SHRINKING)), _MOST_STAMPS // len(groups))
        turns = max(1, turns) if len(groups) > 1 else 1
        edges = np.r_[0, np.geomspace(_FEW, largest, turns)[:-1], largest][::-1]
        edges = np.ceil(np.outer(edges, np.sqrt(sizes / largest))).astype(int)
        shuffled: Any = rng.permutation if turns > 1 else np.arange
        orders, markers = [*map(shuffled, sizes)], [_marker(style) for _, _, style in groups]
        for stops, starts in pairwise(edges):
            for group in shuffled(len(groups)):
                (x, y, _), rows = groups[group], orders[group][starts[group] : stops[group]]
                if rows.size:
                    line = Line2D(x[rows], y[rows], **markers[group])
                    line.set(zorder=self.params["zorder"], rasterized=self.params["raster"])
                    ax.add_artist(line).set_in_layout(False)

    @staticmethod
    def draw_legend(data: "pd.Series[Any]", da: Any, lyr: Any) -> Any:
        """Draw the marker in the middle of the key."""
        da.add_artist(Line2D([da.width / 2], [da.height / 2], **_marker(data)))
        return da


class geom_r_cloud(geom_r_point):
    """Many points, of which plotnine sees only two corners for each cluster.

    plotnine maps every row in Python, which for a million takes seconds. The corners train the
    scales and bring back the style; then all the points are drawn.
    """

    DEFAULT_AES = geom_r_point.DEFAULT_AES | {"cloud": 0}
    DEFAULT_PARAMS = geom_r_point.DEFAULT_PARAMS | {"clouds": ()}

    def handle_na(self, data: pd.DataFrame) -> pd.DataFrame:
        """Keep a cluster whose corners lie outside a scale's limits."""
        return data

    def draw_layer(self, data: pd.DataFrame, layout: Any, coord: Any) -> None:
        """Take each cluster's points through the scales and coordinates, and draw them."""
        panels: dict[int, list[_Group]] = {}
        for _, style in data.drop_duplicates(["PANEL", "cloud"]).iterrows():
            x, y = self.params["clouds"][style["cloud"]]
            scales, panel = layout.get_scales(style["PANEL"]), style["PANEL"] - 1
            placed = {
                "x": scales.x.map(scales.x.transform(x)),
                "y": scales.y.map(scales.y.transform(y)),
            }
            frame = coord.transform(pd.DataFrame(placed, copy=False), layout.panel_params[panel])
            group = frame["x"].to_numpy(), frame["y"].to_numpy(), style
            panels.setdefault(panel, []).append(group)
        for panel, groups in panels.items():
            self._stamp(layout.axs[panel], groups)


def point_layer(points: pd.DataFrame, mapping: aes, **style: Any) -> geom_r_point:
    """Return the layer that draws `points` quickest; `mapping` may refer only to ``cluster``."""
    if len(points) <= RASTER_ABOVE:
        return geom_r_point(mapping, points, **style)
    groups = list(points.groupby("cluster", observed=True, dropna=False).indices.values())
    clouds = [(points["x"].to_numpy()[rows], points["y"].to_numpy()[rows]) for rows in groups]
    corners = points.iloc[np.repeat([rows[0] for rows in groups], 2)].assign(
        x=[end for x, _ in clouds for end in (x.min(), x.max())],
        y=[end for _, y in clouds for end in (y.min(), y.max())],
        cloud=np.arange(2 * len(groups)) // 2,
    )
    return geom_r_cloud(aes(**mapping, cloud="cloud"), corners, clouds=clouds, raster=True, **style)


def _marker(style: "pd.Series[Any]") -> dict[str, Any]:
    def with_alpha(colour: Any) -> Any:
        alpha = None if style["alpha"] == 1 else style["alpha"]
        return "none" if colour is None else to_rgba(colour, alpha)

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
