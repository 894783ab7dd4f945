"""Colour ramps that are straight lines in CIE Lab, as ggplot2's are."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from mizani.bounds import rescale_mid
from plotnine import scale_fill_gradient

from rcluster._plot.colours import r_colour
from rcluster._runtime.arrays import Floats

# From linear sRGB to XYZ, relative to the white of D65.
_TO_XYZ = np.array(
    [
        [0.4124564, 0.3575761, 0.1804375],
        [0.2126729, 0.7151522, 0.0721750],
        [0.0193339, 0.1191920, 0.9503041],
    ]
) / np.array([[0.95047], [1], [1.08883]])
_KNEE = 6 / 29


class scale_fill_lab(scale_fill_gradient):
    """A fill scale through two colours, or through three with the second at `midpoint`."""

    def __init__(self, colours: Sequence[str], midpoint: float) -> None:
        super().__init__()
        # Lab is linear in these three compressed values, so they can be interpolated in its place.
        self._stops = _compressed(np.array([to_rgb(r_colour(colour)) for colour in colours]))
        if len(colours) == 3:
            self.rescaler = partial(rescale_mid, mid=midpoint)

    def map(self, x: Any, limits: Any = None) -> Any:
        """Colour the values. Each distinct colour is written out once."""
        limits = self.final_limits if limits is None else limits
        shares = self.rescaler(np.asarray(x, np.float64), _from=limits)
        places = np.linspace(0, 1, len(self._stops))
        mixed = np.column_stack([np.interp(shares, places, axis) for axis in self._stops.T])
        levels = np.rint(255 * _expanded(np.nan_to_num(mixed))).astype(int)
        codes, distinct = pd.factorize(levels @ [1 << 16, 1 << 8, 1])
        return np.array([f"#{code:06X}" for code in distinct.tolist()], object)[codes]


def _compressed(rgb: Floats) -> Floats:
    xyz = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92) @ _TO_XYZ.T
    return np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29)


def _expanded(compressed: Floats) -> Floats:
    xyz = np.where(compressed > _KNEE, compressed**3, 3 * _KNEE**2 * (compressed - 4 / 29))
    linear = np.clip(xyz @ np.linalg.inv(_TO_XYZ).T, 0, 1)
    return np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
