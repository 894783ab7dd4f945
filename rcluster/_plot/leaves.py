"""The names of a dendrogram's leaves, for which the panel makes room as it is drawn.

The layers and scales hold R's numbers, which allow names an eighth of the tree's height.
"""

import math
from typing import Any

import numpy as np
import pandas as pd
from plotnine import geom_rect

from rcluster._plot.glyphs import longest_of
from rcluster._plot.legibility import LINE_INCHES, BeforeDrawing, line_height
from rcluster._plot.text import Labels, geom_r_text

MOST_DEFAULT_LABELS = 2000
_MOST_OF_PANEL = 0.45  # that names may take; longer ones get smaller letters
_MEASURED = 20  # the names with the most letters
_MARGIN = 0.5  # past the longest name, in lines
_CLEARANCE = 0.12  # in leaves; R's sides run through the outer names
_BOXES = "boxes around groups"


class geom_leaf_names(geom_r_text):
    """Names that hang from their points; `layout` is "down", "across" or "circular"."""

    DEFAULT_PARAMS = geom_r_text.DEFAULT_PARAMS | {"at_point": True, "layout": "down"}

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        """Add the names, and what makes room for them."""
        names = _LeafNames(coord.transform(data, panel_params), self.params)
        ax.add_artist(names)
        ax.add_artist(BeforeDrawing(names.make_room))


class geom_group_boxes(geom_rect):
    """Boxes that reach as far as the names do, and pass between them."""

    def draw_panel(self, data: pd.DataFrame, panel_params: Any, coord: Any, ax: Any) -> None:
        """Draw the boxes, and mark them for `geom_leaf_names`."""
        before = len(ax.collections)
        data = data.assign(xmin=data["xmin"] - _CLEARANCE, xmax=data["xmax"] + _CLEARANCE)
        super().draw_panel(data, panel_params, coord, ax)
        for boxes in ax.collections[before:]:
            boxes.set_gid(_BOXES)


class _LeafNames(Labels):
    def __init__(self, data: pd.DataFrame, params: dict[str, Any]) -> None:
        super().__init__(data, params)
        self._layout, self._sizes = params["layout"], data["size"].copy()

    def make_room(self, axes: Any, renderer: Any) -> None:
        """Choose the size of the letters, and widen the panel's range to hold them."""
        self.data = self.data.assign(size=self._sizes)
        anchors, rows = self.visible()
        if rows.empty:
            return
        longest = sorted(map(str, rows["label"]), key=len)[-_MEASURED:]
        texts = [self.text(name, self._sizes.max(), 0, "left", "black") for name in longest]
        line = line_height(texts[0], renderer)
        as_text = max(text.get_window_extent(renderer).width for text in texts)
        as_letters = longest_of(longest, renderer.points_to_pixels(self._sizes.max()))
        length = max(as_text, as_letters) + _MARGIN * line
        if self._layout == "circular":
            radius, reach = min(axes.bbox.size) / 2, float(np.hypot(rows["x"], rows["y"]).max())
            around = 2 * math.pi * radius / (len(rows) * line + 2 * math.pi * length)
            share = min(1, around, _MOST_OF_PANEL * radius / length)
            rim = reach / (1 - share * length / radius)
            if rim > axes.get_xlim()[1]:
                axes.set(xlim=(-rim, rim), ylim=(-rim, rim))
            share = min(
                share, 2 * math.pi * radius * reach / axes.get_xlim()[1] / (len(rows) * line)
            )
        else:
            depth = int(self._layout == "down")  # the axis of the heights
            apart = np.abs(np.diff(anchors[:, 1 - depth])).min(initial=math.inf) / line
            share = min(1, apart, _MOST_OF_PANEL * axes.bbox.size[depth] / length)
            _deepen(axes, depth, rows["xy"[depth]].min(), share * length / axes.bbox.size[depth])
        self.data = self.data.assign(size=share * self._sizes)


def _deepen(axes: Any, depth: int, start: float, part: float) -> None:
    """Give names that begin at `start` this `part` of the panel, and extend the boxes over them."""
    axis, towards = (axes.yaxis, 1) if depth else (axes.xaxis, -1)
    # In the tree's own direction: heights are negated when it lies on its side.
    low, high = sorted(towards * limit for limit in axis.get_view_interval())
    start, part = towards * start, part + 0.01
    low = min(low, (start - part * high) / (1 - part))
    axis.set_view_interval(*sorted([towards * low, towards * high]), ignore=True)
    end = start - (part - 0.01) * (high - low)
    for boxes in (drawn for drawn in axes.collections if drawn.get_gid() == _BOXES):
        for path in boxes.get_paths():
            heights = towards * path.vertices[:, depth]
            path.vertices[heights < start, depth] = towards * min(end, heights.min())


def inches_for_names(n: int, layout: str) -> tuple[float, float]:
    """Return the least width and height of a figure in which `n` names are legible."""
    if layout == "circular":
        return (side := n * LINE_INCHES / np.pi + 2.2), side
    along = 1.1 * n * LINE_INCHES + 0.9
    return (along, 0) if layout == "down" else (0, along)
