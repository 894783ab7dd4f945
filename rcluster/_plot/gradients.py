"""Colour ramps that are straight lines in CIE Lab, as ggplot2's are."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex, to_rgb
from mizani.bounds import rescale_mid
from plotnine import scale_color_gradient, scale_fill_gradient
from plotnine.scales.scale_continuous import scale_continuous

from rcluster._plot.colours import r_colour
from rcluster._runtime.arrays import Floats

_WHITE, _WHITE_UV = np.array([0.95047, 1, 1.08883]), np.array([0.1978398, 0.4683363])
# From linear sRGB to XYZ, relative to the white of D65.
_TO_XYZ = (
    np.array(
        [
            [0.4124564, 0.3575761, 0.1804375],
            [0.2126729, 0.7151522, 0.0721750],
            [0.0193339, 0.1191920, 0.9503041],
        ]
    )
    / _WHITE[:, None]
)
_KNEE = 6 / 29


class _ThroughLab(scale_continuous):  # type: ignore[type-arg]
    """A scale through evenly spaced colours, or through three with the second at `midpoint`."""

    def __init__(self, colours: Sequence[str], midpoint: float | None = None) -> None:
        super().__init__()  # type: ignore[call-arg]
        # Lab is linear in these three compressed values, so they can be interpolated in its place.
        self._stops = _compressed(np.array([to_rgb(r_colour(colour)) for colour in colours]))
        if len(colours) == 3 and midpoint is not None:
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


class scale_fill_lab(_ThroughLab, scale_fill_gradient):
    """For the fill."""


class scale_color_lab(_ThroughLab, scale_color_gradient):
    """For the colour."""


def hcl(hue: float, chroma: float, luminance: float) -> str:
    """Return the colour at these polar coordinates of CIE Luv, as R's ``hcl`` does."""
    u, v = _WHITE_UV + chroma * np.array([np.cos(np.radians(hue)), np.sin(np.radians(hue))]) / (
        13 * luminance
    )
    xyz = ((luminance + 16) / 116) ** 3 * np.array([9 * u, 4 * v, 12 - 3 * u - 20 * v]) / (4 * v)
    return to_hex(tuple(_from_xyz(xyz / _WHITE))).upper()


def _compressed(rgb: Floats) -> Floats:
    xyz = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92) @ _TO_XYZ.T
    return np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29)


def _expanded(compressed: Floats) -> Floats:
    return _from_xyz(
        np.where(compressed > _KNEE, compressed**3, 3 * _KNEE**2 * (compressed - 4 / 29))
    )


def _from_xyz(xyz: Floats) -> Floats:
    linear = np.clip(xyz @ np.linalg.inv(_TO_XYZ).T, 0, 1)
    return np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
