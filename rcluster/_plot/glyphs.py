"""Writing many short labels as copies of their letters' outlines, for output in pixels.

matplotlib lays out and rasterises each text by itself, which for a thousand takes half a second.
"""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path
from matplotlib.transforms import Affine2D, IdentityTransform

from rcluster._runtime.arrays import Floats, Ints

_SIDES = {"left": 0, "center": 0.5, "right": 1}


def is_simple(label: str) -> bool:
    """Tell whether `label` is one line of letters that need no shaping and no other font."""
    return label.isascii() and label.isprintable()


def centred_letters(
    labels: Sequence[str], places: Floats, colours: Any, size: float, edges: Floats
) -> PathCollection:
    """Return simple `labels` of `size` pixels, with the middles of their baselines at `places`.

    One that would cross the left or the right of `edges` is moved inside.
    """
    line = _Line.of(labels, size)
    middles = np.clip(places[:, 0], edges[0] + line.lengths / 2, edges[1] - line.lengths / 2)
    return line.drawn(np.c_[middles - line.lengths / 2, places[:, 1]], colours, 0)


def turned_letters(
    labels: Sequence[str], places: Floats, colours: Any, size: float, angle: float, side: str
) -> PathCollection:
    """Like `centred_letters`, with each label's `side` level with its place, and turned there."""
    line = _Line.of(labels, size)
    _, height, descent = text_to_path.get_text_width_height_descent("lp", _font(size), False)
    starts = np.c_[-_SIDES[side] * line.lengths, np.full(len(labels), descent - height / 2)]
    return line.drawn(places + Affine2D().rotate_deg(angle).transform(starts), colours, angle)


def longest_of(labels: Sequence[str], size: float) -> float:
    """Return the pixels that the longest label takes as letters; 0 if none is simple."""
    simple = [*filter(is_simple, labels)]
    return float(_Line.of(simple, size).lengths.max()) if any(simple) else 0.0


class _Line(NamedTuple):
    """The letters of some labels, each set from its own start."""

    outlines: list[Path]
    owners: Ints  # each letter's label
    along: Floats  # and its distance from the start of that
    lengths: Floats  # of the labels

    @classmethod
    def of(cls, labels: Sequence[str], size: float) -> "_Line":
        font, text = _font(size), "".join(labels)
        known = {letter: _glyph(letter, font) for letter in set(text)}
        widths = np.array([known[letter][1] for letter in text])
        owners = np.repeat(np.arange(len(labels)), [len(label) for label in labels])
        lengths = np.bincount(owners, widths, len(labels))
        along = (widths.cumsum() - widths) - (lengths.cumsum() - lengths)[owners]
        return cls([known[letter][0] for letter in text], owners, along, lengths)

    def drawn(self, starts: Floats, colours: Any, angle: float) -> PathCollection:
        turn = Affine2D().rotate_deg(angle)
        return PathCollection(
            self.outlines,
            offsets=starts[self.owners] + turn.transform(np.c_[self.along, 0 * self.along]),
            offset_transform=IdentityTransform(),
            transform=turn,
            facecolors=to_rgba_array(colours)[self.owners],
            edgecolors="none",
            snap=False,
        )


def _font(size: float) -> FontProperties:
    return FontProperties(fname=findfont(FontProperties()), size=size)


@functools.lru_cache(maxsize=1024)
def _glyph(letter: str, font: FontProperties) -> tuple[Path, float]:
    """Return the letter's outline, and how far it moves the pen."""
    with_it, without = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{letter}|", "||")
    )
    outline = Path(np.empty((0, 2))) if letter == " " else TextPath((0, 0), letter, prop=font)
    return outline, with_it - without
