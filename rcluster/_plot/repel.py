"""Placing labels clear of one another, in the same way on every run."""

import numpy as np

from rcluster._runtime.arrays import Floats

_DIRECTIONS = 16
_RINGS = np.array([0.3, 0.7, 1.2, 1.9, 2.8, 4, 5.5, 7.5])  # gaps from the point, in label heights
_SWEEPS = 4
_OVERLAP_COST, _COVERED_POINT_COST, _OUTSIDE_COST = 30, 4, 200


def repelled(anchors: Floats, sizes: Floats, bounds: Floats) -> Floats:
    """Return a centre for each label of the given size, near its anchor and inside `bounds`.

    Each label in turn takes the cheapest of a ring of places around its point.
    """
    height = sizes[:, 1].mean()
    angles = np.pi / 2 + 2 * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS
    rays = np.tile(np.column_stack([np.cos(angles), np.sin(angles)]), (_RINGS.size, 1))
    gaps = np.repeat(_RINGS, _DIRECTIONS)
    to_edge = rays / np.abs(rays).max(axis=1, keepdims=True)
    halves, centres = sizes / 2, np.full_like(anchors, np.inf)
    for _ in range(_SWEEPS):
        before = centres.copy()
        for label, (anchor, half) in enumerate(zip(anchors, halves, strict=True)):
            places = anchor + to_edge * half + rays * gaps[:, None] * height
            reach = 2 * half + _RINGS[-1] * height
            centres[label] = np.inf
            near = (np.abs(centres - anchor) < reach + halves).all(axis=1)
            points = anchors[(np.abs(anchors - anchor) < reach).all(axis=1)]

            depths = half + halves[near] - np.abs(places[:, None] - centres[near])
            areas = np.clip(depths, 0, 2 * half).prod(axis=2) / height**2
            overlaps = (areas + (areas > 0) / 2).sum(axis=1)
            covered = (np.abs(places[:, None] - points) < half + height / 6).all(axis=2).sum(axis=1)
            outside = np.maximum(bounds[0] + half - places, places + half - bounds[1]).clip(0)
            costs = gaps + _OVERLAP_COST * overlaps + _COVERED_POINT_COST * covered
            centres[label] = places[(costs + _OUTSIDE_COST * outside.sum(axis=1) / height).argmin()]
        if np.array_equal(before, centres):
            break
    return centres
