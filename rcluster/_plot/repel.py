"""Placing labels clear of one another, in the same way on every run."""

import numpy as np

from rcluster._runtime.arrays import Floats, Ints

_DIRECTIONS = 16
_RINGS = np.array([0.15, 0.5, 1, 1.6, 2.4])  # gaps from the point, in label heights
_SHARES = (1, 0.88, 0.77, 0.68, 0.6)  # of the labels' size, tried in turn
_SWEEPS = 4
_OVERLAP_COST, _COVERED_POINT_COST, _OUTSIDE_COST, _STRAYING_COST = 30, 3, 200, 20


def repelled(anchors: Floats, sizes: Floats, bounds: Floats, groups: Ints) -> tuple[Floats, float]:
    """Return a centre for each label, near its anchor and inside `bounds`, and a share of `sizes`.

    Where labels are too crowded to stay near their points and among their `groups`, they shrink.
    """
    filled = sizes.prod(axis=1).sum() / np.ptp(bounds, axis=0).prod()
    for share in _SHARES:
        if filled * share**2 < 0.5 or share == _SHARES[-1]:  # more could never be placed
            centres, is_clear = _placed(anchors, share * sizes, bounds, groups)
            if is_clear:
                break
    return centres, share


def _placed(anchors: Floats, sizes: Floats, bounds: Floats, groups: Ints) -> tuple[Floats, bool]:
    """Give each label in turn the cheapest of some rings of places around its point."""
    height = sizes[:, 1].mean()
    angles = np.pi / 2 + 2 * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS
    rays = np.tile(np.column_stack([np.cos(angles), np.sin(angles)]), (_RINGS.size, 1))
    gaps = np.repeat(_RINGS, _DIRECTIONS)
    to_edge = rays / np.abs(rays).max(axis=1, keepdims=True)
    halves, centres = sizes / 2, np.full_like(anchors, np.inf)
    faults = np.zeros(len(anchors))
    for _ in range(_SWEEPS):
        before = centres.copy()
        for label, (anchor, half) in enumerate(zip(anchors, halves, strict=True)):
            places = anchor + to_edge * half + rays * gaps[:, None] * height
            reach = 2 * half + _RINGS[-1] * height
            centres[label] = np.inf
            near = (np.abs(centres - anchor) < reach + halves).all(axis=1)
            points = np.flatnonzero((np.abs(anchors - anchor) < reach.max()).all(axis=1))

            depths = half + halves[near] - np.abs(places[:, None] - centres[near])
            areas = np.clip(depths, 0, 2 * half).prod(axis=2) / height**2
            overlaps = (areas + (areas > 0) / 2).sum(axis=1)
            offsets = np.abs(places[:, None] - anchors[points])
            covered = (offsets < half + height / 6).all(axis=2).sum(axis=1)
            strays = groups[points[np.square(offsets).sum(axis=2).argmin(axis=1)]] != groups[label]
            outside = np.maximum(bounds[0] + half - places, places + half - bounds[1]).clip(0)
            costs = gaps + _OVERLAP_COST * overlaps + _COVERED_POINT_COST * covered
            costs += _STRAYING_COST * strays + _OUTSIDE_COST * outside.sum(axis=1) / height
            best = costs.argmin()
            centres[label], faults[label] = places[best], overlaps[best]
        if np.array_equal(before, centres):
            break
    return centres.clip(bounds[0] + halves, bounds[1] - halves), not faults.any()
