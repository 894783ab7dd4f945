"""Writing many short labels as copies of their letters' outlines, for output in pixels.

matplotlib lays out and rasterises each text by itself, which for a thousand takes half a second.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import IdentityTransform

from rcluster._runtime.arrays import Floats


def is_simple(label: str) -> bool:
    """Tell whether `label` is one line of letters that need no shaping and no other font."""
    return label.isascii() and label.isprintable()


def centred_letters(
    labels: Sequence[str], places: Floats, colours: Any, size: float, edges: Floats
) -> PathCollection:
    """Return simple `labels` of `size` pixels, with the middles of their baselines at `places`.

    One that would cross the left or the right of `edges` is moved inside.
    """
    font = FontProperties(fname=findfont(FontProperties()), size=size)
    text = "".join(labels)
    known = {letter: _glyph(letter, font) for letter in set(text)}
    widths = np.array([known[letter][1] for letter in text])
    owners = np.repeat(np.arange(len(labels)), [len(label) for label in labels])
    totals = np.bincount(owners, widths, len(labels))
    offsets = places[owners]
    offsets[:, 0] = np.clip(places[:, 0], edges[0] + totals / 2, edges[1] - totals / 2)[owners]
    offsets[:, 0] += (widths.cumsum() - widths) - (totals.cumsum() - totals / 2)[owners]
    return PathCollection(
        [known[letter][0] for letter in text],
        offsets=offsets,
        offset_transform=IdentityTransform(),
        facecolors=to_rgba_array(colours)[owners],
        edgecolors="none",
        snap=False,
    )


@functools.lru_cache(maxsize=1024)
def _glyph(letter: str, font: FontProperties) -> tuple[Path, float]:
    """Return the letter's outline, and how far it moves the pen."""
    with_it, without = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{letter}|", "||")
    )
    outline = Path(np.empty((0, 2))) if letter == " " else TextPath((0, 0), letter, prop=font)
    return outline, with_it - without
