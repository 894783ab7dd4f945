"""Outlines around a cluster's points in the plane, with the vertices that ggplot2 draws.

Each function takes an m x 2 array and a level, and returns vertices, or None if there are too
few points or they lie on a line.
"""

import math
from collections.abc import Callable

import numpy as np

from rcluster._runtime.arrays import Floats

_ANGLES = 2 * np.pi * np.arange(52) / 51
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_FEWEST_FOR_ELLIPSE = 4
_T_FREEDOM, _T_ROUNDS, _T_TOLERANCE = 5, 25, 0.01
_FLAT = 1e-14


def hull(points: Floats, _level: float) -> Floats:
    """Return the convex hull clockwise; for points on a line, its two ends."""
    from scipy.spatial import ConvexHull, QhullError

    spread = np.ptp(points, axis=0)
    try:  # Qhull's tolerance is absolute, so both axes are brought to one scale
        corners = ConvexHull((points - points[0]) / np.where(spread, spread, 1)).vertices[::-1]
    except QhullError:
        along = points[:, spread.argmax()]
        corners = np.unique([along.argmin(), along.argmax()])
    return points.take(corners, axis=0)


def normal_ellipse(points: Floats, level: float) -> Floats | None:
    """Return the contour of a fitted normal distribution."""
    if len(points) < _FEWEST_FOR_ELLIPSE:
        return None
    return _contour(points.mean(axis=0), np.cov(points.T), len(points), level)


def t_ellipse(points: Floats, level: float) -> Floats | None:
    """Return the contour of a t distribution (Kent, Tyler and Vardi 1994), stopped as in R."""
    m = len(points)
    if m < _FEWEST_FOR_ELLIPSE:
        return None
    variables = np.ascontiguousarray(points.T)
    centre, weights = variables.mean(axis=1), np.full(m, (_T_FREEDOM + 2) / _T_FREEDOM)
    for _ in range(_T_ROUNDS):
        offsets = variables - centre[:, None]
        scatter = (offsets * weights) @ offsets.T / weights.sum()
        if _is_flat(scatter):
            return None
        squared = (np.linalg.inv(scatter) @ offsets * offsets).sum(axis=0)
        previous, weights = weights, (_T_FREEDOM + 2) / (_T_FREEDOM + squared)
        centre = variables @ weights / weights.sum()
        if np.abs(weights - previous).max() < _T_TOLERANCE:
            break
    return _contour(centre, (offsets * weights) @ offsets.T / m, m, level)


def circle(points: Floats, radius: float) -> Floats | None:
    """Return a circle about the mean."""
    return None if len(points) < _FEWEST_FOR_ELLIPSE else points.mean(axis=0) + radius * _CIRCLE


def confidence_ellipse(points: Floats, level: float) -> Floats | None:
    """Return a confidence region for the mean."""
    if len(points) < 2:
        return None
    covariance = np.cov(points.T) / len(points)
    errors = np.sqrt(covariance.diagonal())
    lag = math.acos(np.clip(covariance[0, 1] / errors.prod(), -1, 1) if errors.all() else 0)
    angles = np.linspace(0, 2 * np.pi, 100)[:, None] + [lag / 2, -lag / 2]
    return points.mean(axis=0) + math.sqrt(-2 * math.log1p(-level)) * errors * np.cos(angles)


OUTLINES: dict[str, Callable[[Floats, float], Floats | None]] = {
    "convex": hull,
    "confidence": confidence_ellipse,
    "t": t_ellipse,
    "norm": normal_ellipse,
    "euclid": circle,
}


def _contour(centre: Floats, shape: Floats, m: int, level: float) -> Floats | None:
    if _is_flat(shape):
        return None
    radius = math.sqrt((m - 1) * math.expm1(-2 / (m - 1) * math.log1p(-level)))  # from F(2, m - 1)
    vertices: Floats = centre + radius * _CIRCLE @ np.linalg.cholesky(shape).T
    return vertices


def _is_flat(scatter: Floats) -> bool:
    return not scatter[0, 1] ** 2 < (1 - _FLAT) * scatter[0, 0] * scatter[1, 1]
