"""Colour ramps that are straight lines in CIE Lab, as ggplot2's are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from plotnine import scale_fill_gradient, scale_fill_gradient2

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


def lab_fill_scale(colours: Sequence[str], midpoint: float) -> Any:
    """Return a fill scale through two colours, or through three with the second at `midpoint`."""
    # Lab is linear in these three compressed values, so they can be interpolated in its place.
    stops = _compressed(np.array([to_rgb(r_colour(colour)) for colour in colours]))

    def palette(shares: Floats) -> list[str]:
        places = np.linspace(0, 1, len(stops))
        mixed = np.column_stack([np.interp(shares, places, axis) for axis in stops.T])
        levels = np.rint(255 * _expanded(np.nan_to_num(mixed))).astype(int)
        return [f"#{code:06X}" for code in (levels @ [1 << 16, 1 << 8, 1]).tolist()]

    scale: Any = (
        scale_fill_gradient2(midpoint=midpoint) if len(stops) == 3 else scale_fill_gradient()
    )
    scale.palette = palette
    return scale


def _compressed(rgb: Floats) -> Floats:
    xyz = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92) @ _TO_XYZ.T
    return np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29)


def _expanded(compressed: Floats) -> Floats:
    xyz = np.where(compressed > _KNEE, compressed**3, 3 * _KNEE**2 * (compressed - 4 / 29))
    linear = np.clip(xyz @ np.linalg.inv(_TO_XYZ).T, 0, 1)
    return np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear)
