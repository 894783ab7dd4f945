"""A text geom that sets labels above their points as ggplot2 does, or moves them apart."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.lines import Line2D
from matplotlib.text import Text
from plotnine import geom_text

from rcluster._plot.glyphs import centred_letters, is_simple, turned_letters
from rcluster._plot.repel import repelled
from rcluster._runtime.arrays import Floats

_RISE = 0.5  # of the baseline above the point, in font sizes
_BOX_PADDING = 0.25
_MANY = 100
_LEADER_WIDTH, _SHORTEST_LEADER = 0.45, 0.6  # points; font sizes


class geom_r_text(geom_text):
    """Labels that are always plain text. Moving them leaves the layer's data as it is.

    With `at_point` a label is level with its point, not above it.
    """

    DEFAULT_PARAMS = geom_text.DEFAULT_PARAMS | {"repel": False, "boxed": False, "at_point": False}

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        """Add one artist for all the labels."""
        ax.add_artist(Labels(coord.transform(data, panel_params), self.params))


class Labels(Artist):
    """Places the labels when they are rendered, as only then is the size of the panel known."""

    def __init__(self, data: pd.DataFrame, params: dict[str, Any]) -> None:
        super().__init__()
        self.data, self._repel, self._boxed = data, params["repel"], params["boxed"]
        self._at_point = params["at_point"]
        self.set(zorder=params["zorder"], in_layout=False)

    def visible(self) -> tuple[Floats, pd.DataFrame]:
        """Return the points that are inside the panel, in pixels, and their rows."""
        axes: Any = self.axes
        anchors = axes.transData.transform(self.data[["x", "y"]].to_numpy(float))
        inside = ((anchors >= axes.bbox.min) & (anchors <= axes.bbox.max)).all(axis=1)
        return anchors[inside], self.data[inside]

    def draw(self, renderer: Any) -> None:
        """Draw the labels of the visible points, each whole inside the panel."""
        axes: Any = self.axes
        (anchors, rows), bounds = self.visible(), axes.bbox.get_points()
        if rows.empty:
            return
        font = renderer.points_to_pixels(rows["size"].mean())
        rise = 0 if self._at_point else _RISE + _BOX_PADDING * self._boxed
        places = anchors + np.array([0, rise * font])
        places[:, 1] = np.minimum(places[:, 1], bounds[1, 1] - 2 * rise * font)
        if isinstance(renderer, RendererAgg) and self._are_many_and_plain(rows):
            self._adopted(self._letters(rows, places, font, bounds)).draw(renderer)
            return
        styles = rows[["label", "size", "angle", "ha", "color"]].to_numpy()
        texts = [self.text(*style) for style in styles]
        if not self._at_point:
            sizes = np.array([text.get_window_extent(renderer).size for text in texts])
            sizes += 2 * font * (_BOX_PADDING * self._boxed + 0.05)
            halves = sizes[:, 0] / 2
            places[:, 0] = np.clip(places[:, 0], bounds[0, 0] + halves, bounds[1, 0] - halves)
        if self._repel:
            places, share = repelled(anchors, sizes, bounds, pd.factorize(rows["color"])[0])
            sizes *= share
            for text in texts:
                text.set_fontsize(share * float(text.get_fontsize()))
            edges = np.clip(anchors, places - sizes / 2, places + sizes / 2)
            for row in np.flatnonzero(np.hypot(*(edges - anchors).T) > _SHORTEST_LEADER * font):
                ends = np.column_stack([anchors[row], edges[row]])
                leader = Line2D(*ends, linewidth=_LEADER_WIDTH, color=texts[row].get_color())
                self._adopted(leader).draw(renderer)
        for text, place in zip(texts, places, strict=True):
            text.set_position(place)
            text.draw(renderer)

    def _are_many_and_plain(self, rows: pd.DataFrame) -> bool:
        if len(rows) < _MANY or self._repel or self._boxed:
            return False
        is_uniform = (rows[["size", "angle", "ha"]].nunique() == 1).all()
        return bool(is_uniform) and all(map(is_simple, map(str, rows["label"])))

    def _letters(self, rows: pd.DataFrame, places: Floats, font: float, bounds: Floats) -> Artist:
        labels, colours = [*map(str, rows["label"])], rows["color"].tolist()
        if self._at_point:
            return turned_letters(labels, places, colours, font, *rows[["angle", "ha"]].iloc[0])
        places[:, 1] = places[:, 1].round()  # a baseline between pixels would blur
        return centred_letters(labels, places, colours, font, bounds[:, 0])

    def text(self, label: str, size: float, angle: float, side: Any, colour: Any) -> Text:
        """Make one label, which has no place yet."""
        box = {"boxstyle": f"round,pad={_BOX_PADDING}", "fc": "white", "ec": colour, "lw": 0.55}
        text = Text(
            text=label,
            color=colour,
            fontsize=size,
            rotation=angle,
            rotation_mode="anchor",
            horizontalalignment=side,
            verticalalignment="center" if self._repel or self._at_point else "baseline",
            parse_math=False,
            bbox=box if self._boxed else None,
        )
        self._adopted(text)
        return text

    def _adopted(self, artist: Artist) -> Artist:
        """Clip `artist` to the panel. It is not added to the axes, so its places stay pixels."""
        axes: Any = self.axes
        artist.set_figure(axes.figure)
        artist.set_clip_box(axes.bbox)
        return artist
