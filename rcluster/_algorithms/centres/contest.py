"""Letting one centre at a time challenge a row's best so far, with packs along the variables."""

from rcluster._algorithms.centres.nearest import slack
from rcluster._algorithms.sources.points import Points, defining_square, factor_of
from rcluster._runtime.arrays import Floats
from rcluster._runtime.jit import inlined
from rcluster._runtime.simd import LANES, Pack, load, load_some, multiply_add, splat, sum_of_lanes

BELOW = 1 - 2.0**-22  # keeps a lower bound one through its rounding to float32


@inlined
def values_at(points: Points, i: int, start: int) -> Pack:
    """Return a pack of row `i`, which must be contiguous; zeros past its end."""
    left = points.rows.shape[1] - start
    raw = load(points.rows, i, start) if left >= LANES else load_some(points.rows, i, start, left)
    return (raw - load(points.shift, start)) * load(points.scale, start) * factor_of(points, i)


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
