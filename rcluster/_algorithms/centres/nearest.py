"""The definition of a row's nearest centre, and the sweep that applies it directly.

The nearest centre has the least sum of squared differences, formed in doubles from the first
variable to the last, as in R. The lowest index wins a tie, and a NaN centre never wins.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.sources.points import Points
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel, step
from rcluster._runtime.simd import (
    LANES,
    any_lane,
    load,
    maximum,
    minimum,
    multiply_add,
    prefetch_value,
    splat,
    sqrt,
    store,
    unsigned,
    where,
)
from rcluster._runtime.threads import run_blocks

_ROWS_AT_ONCE = 32 * LANES


class Bounds(NamedTuple):
    """Each row's centre, with the bounds of Hamerly (2010) that can prove it still nearest."""

    labels: Ints
    upper: Floats  # on the distance to its own centre; infinite before the first sweep
    lower: NDArray[Any]  # on the distance to any other, or to each group of others


class Scratch(NamedTuple):
    """Working space for one thread's `sweep_directly`."""

    pending: Ints
    tile: Floats


def new_bounds(n: int) -> Bounds:
    """Return bounds that prove nothing yet."""
    return Bounds(np.zeros(n, np.int32), np.full(n, np.inf), np.zeros(n))


def new_scratch(p: int) -> Scratch:
    """Allocate working space for rows of `p` variables."""
    return Scratch(np.empty(_ROWS_AT_ONCE, np.int64), np.zeros((p + 4, LANES)))


@inlined
def slack(p: int) -> float:
    """Return a relative margin that covers the rounding in a distance of `p` variables."""
    return (p + 16) * 2.0**-50


@inlined
def sweep_cost(n: int, p: int, k: int) -> float:
    """Return the cost of a sweep that can skip nothing, in the units of `run_blocks`."""
    return float(n) * (k * (3 * p + 5) + 30 * p)


@step
def measure_drift(before: Floats, after: Floats, drift: Floats) -> None:
    """Bound how far each centre has moved. One that has become NaN is out of the race."""
    for centre in range(len(after)):
        squares = 0.0
        for variable in range(after.shape[1]):
            gap = after[centre, variable] - before[centre, variable]
            squares += gap * gap
        drift[centre] = math.sqrt(squares) * (1 + slack(after.shape[1])) if squares > 0 else 0.0


@step
def sweep_directly(
    points: Points,
    centres: Floats,
    drift: Floats,
    bounds: Bounds,
    scratch: Scratch,
    start: int,
    stop: int,
) -> int:
    """Relabel rows `start` to `stop` after the centres drifted; return how many it measured."""
    labels, upper, lower, pending = bounds.labels, bounds.upper, bounds.lower, scratch.pending
    margin = slack(centres.shape[1])
    fastest, most, second_most = 0, 0.0, 0.0
    for centre in range(drift.size):
        if drift[centre] > most:
            fastest, most, second_most = centre, drift[centre], most
        elif drift[centre] > second_most:
            second_most = drift[centre]

    measured = 0
    for first in range(start, stop, pending.size):
        count = 0
        for i in range(first, min(first + pending.size, stop)):
            row = unsigned(i)
            label = unsigned(labels[row])
            upper[row] = own = (upper[row] + drift[label]) * (1 + margin)
            closing = second_most if label == fastest else most
            lower[row] = other = (lower[row] - closing) * (1 - margin)
            pending[unsigned(count)] = i
            count += not own < other
        for place in range(0, count, LANES):
            rows = pending[place : min(place + LANES, count)]
            fill_tile(points, rows, scratch.tile)
            for row in pending[place + LANES : min(place + 2 * LANES, count)]:
                prefetch_value(points.rows, row, 0)
                prefetch_value(points.rows, row, points.rows.shape[1] - 1)
            _relabel_tile(scratch.tile, centres, rows, bounds)
        measured += count
    return measured


@inlined
def fill_tile(points: Points, rows: Ints, tile: Floats) -> None:
    """Put up to a pack of rows in the first lines of `tile`, a lane each."""
    p, has_factors = points.rows.shape[1], points.factors.size > 0
    for lane in range(rows.size):
        row = unsigned(rows[lane])
        for variable in range(p):
            tile[unsigned(variable), unsigned(lane)] = points.rows[row, unsigned(variable)]
        if has_factors:
            tile[p, lane] = points.factors[rows[lane]]
    for variable in range(p):
        values = (load(tile, variable, 0) - points.shift[variable]) * points.scale[variable]
        store(tile, variable, 0, values * load(tile, p, 0) if has_factors else values)


@inlined
def squared_distances(tile: Floats, centre: Floats, exact: bool) -> Floats:
    """Return the defining sum for each row of a tile, or more quickly one within `slack` of it."""
    total = splat(0)
    for variable in range(centre.size):
        gap = load(tile, variable, 0) - centre[unsigned(variable)]
        total = total + gap * gap if exact else multiply_add(gap, gap, total)
    return total


@inlined
def _two_nearest(tile: Floats, centres: Floats, exact: bool) -> tuple[Floats, Floats, Floats]:
    least, second, winner = splat(math.inf), splat(math.inf), splat(0)
    for centre in range(len(centres)):
        squares = squared_distances(tile, centres[centre], exact)
        second = minimum(maximum(least, squares), second)
        least, winner = minimum(squares, least), where(squares < least, centre, winner)
    return winner, least, second


@inlined
def _relabel_tile(tile: Floats, centres: Floats, rows: Ints, bounds: Bounds) -> None:
    p = centres.shape[1]
    winner, least, second = _two_nearest(tile, centres, False)
    if any_lane(second <= least * (1 + slack(p))):
        winner, least, second = _two_nearest(tile, centres, True)
    store(tile, p + 1, 0, winner)
    store(tile, p + 2, 0, sqrt(least) * (1 + slack(p)))
    store(tile, p + 3, 0, sqrt(second) * (1 - slack(p)))
    for lane in range(rows.size):
        row = unsigned(rows[lane])
        bounds.labels[row] = tile[p + 1, lane]
        bounds.upper[row], bounds.lower[row] = tile[p + 2, lane], tile[p + 3, lane]


sweep_directly_kernel = kernel(sweep_directly)


def sweep_in_parallel(points: Points, centres: Floats, drift: Floats, bounds: Bounds) -> None:
    """Run `sweep_directly` on all the rows."""
    n, p = points.rows.shape
    run_blocks(
        lambda start, stop: sweep_directly_kernel(
            points, centres, drift, bounds, new_scratch(p), start, stop
        ),
        n,
        sweep_cost(n, p, len(centres)),
    )
