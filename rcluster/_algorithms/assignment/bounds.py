"""The bounds of Elkan's and the Yinyang sweep, and their test of a centre against a row's best."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.assignment.hamerly import slack
from rcluster._algorithms.shards.transforms import Points, defining_square, factor_of, transformed
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined
from rcluster._runtime.simd import (
    LANES,
    Pack,
    aligned_zeros,
    load,
    load_some,
    multiply_add,
    padded,
    splat,
    sum_of_lanes,
)

BELOW = 1 - 2.0**-22  # keeps a lower bound one through its rounding to float32
FARTHEST = 1e30  # no lower bound is greater, since an infinite one could never be loosened
_SUBNORMAL = 1e-37  # covers the rounding of float32's smallest numbers, which is not relative


class Bounds(NamedTuple):
    """Each row's centre, with bounds that can prove it still nearest."""

    labels: Ints  # (n,)
    upper: Floats  # (n,): on the distance to its own centre; infinite before the first sweep
    lower: NDArray[np.float32]  # (n, k) or (n, groups): on the distances to the others


def in_packs(centres: Floats) -> Floats:
    """Copy `centres` into whole packs, for `quick_square`."""
    k, p = centres.shape
    wide = aligned_zeros(k, padded(p))
    wide[:, :p] = centres
    return wide


@inlined
def as_lower(distance: float) -> float:
    """Return a number that stays below `distance` when it is stored in float32."""
    return min(distance, FARTHEST) * BELOW - _SUBNORMAL


@inlined
def values_at(points: Points, i: int, start: int) -> Pack:
    """Return a pack of row `i`, which must be contiguous; zeros past its end."""
    is_whole = start + LANES <= points.rows.shape[1]
    raw = load(points.rows, i, start) if is_whole else load_some(points.rows, i, start)
    if points.is_plain:
        return raw
    return transformed(
        raw, load(points.shift, start), load(points.scale, start), factor_of(points, i)
    )


@inlined
def quick_square(points: Points, i: int, centres: Floats, centre: int) -> float:
    """Return a squared distance within `slack` of the defining one; `centres` is padded."""
    total = splat(0)
    for start in range(0, points.rows.shape[1], LANES):
        gap = values_at(points, i, start) - load(centres, centre, start)
        total = multiply_add(gap, gap, total)
    return sum_of_lanes(total)


@inlined
def beats(
    points: Points, i: int, centres: Floats, rival: int, square: float, best: int, least: float
) -> bool:
    """Tell whether `rival` is nearer than `best` by the definition, given their quick squares."""
    if abs(square - least) > slack(points.rows.shape[1]) * least:
        return square < least
    square = defining_square(points, i, centres[rival])
    least = defining_square(points, i, centres[best])
    return square < least or (square == least and rival < best)
