"""The ellipses of CLUSPLOT (Pison, Struyf and Rousseeuw 1999), with R's rules for flat clusters."""

import math
from typing import NamedTuple

import numpy as np

from rcluster._runtime.arrays import Floats

_FLAT, _THIN = 1e-3, 1e-7
_SPANNED, _MOST_STEPS = 2.01, 5000
_OFFSETS = np.linspace(-1, 1, 201)


class Ellipse(NamedTuple):
    """The points z with ``(z - centre) @ inv(shape) @ (z - centre) == 1``."""

    centre: Floats
    shape: Floats
    product: float  # of the semi-axes

    def vertices(self) -> Floats:
        """Return the outline, up its left side and down its right."""
        (_, slant), (_, height) = self.shape
        rise = math.sqrt(height) * _OFFSETS
        half = self.product * np.sqrt(np.maximum(height - rise**2, 0))
        x = np.r_[slant * rise - half, (slant * rise + half)[::-1]] / height
        return self.centre + np.column_stack([x, np.r_[rise, rise[::-1]]])

    def reach(self, direction: Floats) -> float:
        """Return the distance from the centre to the outline along a unit vector."""
        across = np.array([direction[1], -direction[0]])
        return self.product / math.sqrt(max(across @ self.shape @ across, 1e-300))


def ellipse_around(points: Floats, extent: Floats, spans: bool) -> Ellipse:
    """Enclose a cluster's `points`; `extent` is the width and the height of all the clusters."""
    scatter = np.cov(points.T) if len(points) > 1 else np.zeros((2, 2))
    determinant = scatter[0, 0] * scatter[1, 1] - scatter[0, 1] ** 2
    if determinant <= 0 or determinant < _FLAT * np.linalg.norm(scatter, axis=0).prod():
        return _around_flat(points, extent, spans)
    if spans:
        centre, shape = _spanning(points)
    else:
        centre = points.mean(axis=0)
        shape = scatter * _squared_lengths(points - centre, scatter).max()
    return Ellipse(centre, shape, math.sqrt(np.linalg.det(shape)))


def _squared_lengths(offsets: Floats, scatter: Floats) -> Floats:
    return np.maximum((offsets @ np.linalg.inv(scatter) * offsets).sum(axis=1), 0)


def _spanning(points: Floats) -> tuple[Floats, Floats]:
    """Approach the least ellipse by Titterington's (1976) reweighting, and stop where R does."""
    weights = np.full(len(points), 1 / len(points))
    for _ in range(_MOST_STEPS):
        offsets = points - (centre := weights @ points)
        scatter = (offsets.T * weights) @ offsets
        if (squares := _squared_lengths(offsets, scatter)).max() <= _SPANNED:
            break
        weights = weights * squares / 2
    return centre, 2 * scatter


def _around_flat(points: Floats, extent: Floats, spans: bool) -> Ellipse:
    def share(axis: int, parts: int) -> float:
        return extent[axis] / parts or 1

    box, centre = np.ptp(points, axis=0), (points.min(axis=0) + points.max(axis=0)) / 2
    is_wide, is_tall = box > (0 if spans else (share(0, 70), share(1, 50)))
    long = math.hypot(*box) / 2 * (1 if spans else 1.05)
    if is_wide:
        run, rise = points[points[:, 0].argmax()] - points[points[:, 0].argmin()]
        angle = math.atan(rise / run)
        short = _THIN if spans else box[1] / 10 if is_tall else share(1, 40)
    elif is_tall:
        angle, short = math.pi / 2, _THIN if spans else share(0, 40)
    else:
        centre, angle, long, short = points[0], 0, share(0, 90), share(1, 70)
    axes = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    return Ellipse(centre, axes * (long**2, short**2) @ axes.T, long * short)
