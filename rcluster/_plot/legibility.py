"""Keeping many names apart: by a larger figure, and as it is drawn by smaller letters."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from plotnine import theme
from plotnine.options import get_option

LEGIBLE_SIZE = 7  # points
LINE_INCHES = 1.25 * LEGIBLE_SIZE / 72  # what a name of that size takes along its axis
_MEASURED = 20  # the names with the most letters
_LARGEST_FIGURE = 24  # inches; plotnine refuses more than 25


def at_least(look: theme, width: float = 0, height: float = 0) -> theme:
    """Return what makes a figure so many inches large, unless `look` has a size of its own."""
    size = look.getp("figure_size")
    if size not in (None, get_option("figure_size")):
        return theme()
    pairs = zip(get_option("figure_size"), (width, height), strict=True)
    wide, high = (max(usual, min(needed, _LARGEST_FIGURE)) for usual, needed in pairs)
    return theme(figure_size=(wide, high))


class BeforeDrawing(Artist):
    """Calls ``adjust(axes, renderer)`` once the panel has its size, before anything is drawn."""

    def __init__(self, adjust: Callable[[Any, Any], None]) -> None:
        super().__init__()
        self._adjust = adjust
        self.set(zorder=-math.inf, in_layout=False)

    def draw(self, renderer: Any) -> None:
        """Draw nothing."""
        self._adjust(self.axes, renderer)


def line_height(text: Text, renderer: Any) -> float:
    """Return the pixels that a line in the font of `text` takes, across its direction."""
    probe = Text(text="lÉp", fontproperties=text.get_fontproperties(), figure=text.figure)
    return float(probe.get_window_extent(renderer).height)


def fit_tick_labels(axes: Any, renderer: Any) -> None:
    """Shrink the names along each axis until none touches the next."""
    for side, axis in enumerate((axes.xaxis, axes.yaxis)):
        labels: Sequence[Text] = axis.get_majorticklabels()
        if len(labels) > 1:
            first, second = axes.transData.transform(
                [[place] * 2 for place in axis.get_ticklocs()[:2]]
            )
            slant = math.radians(labels[0].get_rotation() + 90 * side)
            share = abs((second - first)[side] * math.sin(slant)) / line_height(labels[0], renderer)
            for label in labels if 0 < share < 1 else ():
                label.set_fontsize(share * float(label.get_fontsize()))


def name_room(names: Sequence[str], size: float, inches: float) -> tuple[float, float]:
    """Return the size at which `names` fit along `inches`, up to `size`, and their depth."""
    size, font = min(size, 72 * inches / (1.2 * len(names))), FontProperties(size=size)
    longest = sorted(names, key=len)[-_MEASURED:]
    width = max(text_to_path.get_text_width_height_descent(n, font, False)[0] for n in longest)
    return size, (width / font.get_size() + 1) * size / 72
