"""The definition of a row's nearest centre, and Hamerly's (2010) sweep, which applies it directly.

The nearest centre has the least sum of squared differences, formed in doubles from the first
variable to the last, as in R. The lowest index wins a tie, and a NaN centre never wins.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rcluster._algorithms.shards.transforms import Points, transformed
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel, method, step
from rcluster._runtime.simd import (
    LANES,
    Pack,
    aligned_zeros,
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

_ROWS_AT_ONCE = 128 * LANES


class Leads(NamedTuple):
    """Each row's centre, and for how long it is sure to stay the nearest (Hamerly 2010).

    A centre's travel adds up, over the sweeps, its own drift and the greatest of any other. That
    is the most by which one of its rows' leads over the second nearest centre can have shrunk.
    """

    labels: Ints  # (n,)
    safe_travel: Floats  # (n,); the label holds while its centre's travel is less


class Scratch(NamedTuple):
    """Working space for one thread's `sweep_hamerly`."""

    pending: Ints
    tile: Floats


Contest: TypeAlias = tuple[Pack, Pack, Pack]  # each lane's winner, least square and second least


def new_leads(n: int) -> Leads:
    """Return Hamerly's bounds for `n` rows, set so that the first pass skips none."""
    return Leads(np.zeros(n, np.int32), np.zeros(n))


def new_scratch(p: int) -> Scratch:
    """Allocate working space for rows of `p` variables."""
    return Scratch(np.empty(_ROWS_AT_ONCE, np.int64), aligned_zeros(p + 3, LANES))


@inlined
def slack(p: int) -> float:
    """Return a relative margin that covers the rounding in a distance of `p` variables."""
    return (p + 16) * 2.0**-50


@inlined
def sweep_cost(n: int, p: int, k: int) -> float:
    """Return the cost of a sweep that can skip nothing, in the units of `run_blocks`."""
    return float(n) * (k * (3 * p + 5) + 30 * p + 200)


@step
def add_travel(before: Floats, after: Floats, travel: Floats) -> None:
    """Add a move of the centres to their `travel`. One that has become NaN is out of the race."""
    (k, p), fastest, most, second_most = after.shape, 0, 0.0, 0.0
    for centre in range(k):
        squares = 0.0
        for variable in range(p):
            gap = after[centre, variable] - before[centre, variable]
            squares += gap * gap
        drift = math.sqrt(squares) * (1 + slack(p)) if squares > 0 else 0.0
        travel[centre] += drift
        if drift > most:
            fastest, most, second_most = centre, drift, most
        elif drift > second_most:
            second_most = drift
    for centre in range(k):
        travel[centre] += second_most if centre == fastest else most
        travel[centre] *= 1 + slack(0)


@step
def sweep_hamerly(
    points: Points,
    centres: Floats,
    travel: Floats,
    leads: Leads,
    scratch: Any,
    start: int,
    stop: int,
) -> int:
    """Relabel rows `start` to `stop` in `leads`; return how many it measured.

    `centres` is (k, p), and `travel` (k,). `scratch` may have a `contest` of its own.
    """
    (labels, safe_travel), pending, measured = leads, scratch.pending, 0
    for first in range(start, stop, pending.size):
        count = 0
        for i in range(first, min(first + pending.size, stop)):
            pending[unsigned(count)] = i
            count += not travel[unsigned(labels[unsigned(i)])] < safe_travel[unsigned(i)]
        for place in range(0, count, LANES):
            rows = pending[place : min(place + LANES, count)]
            fill_tile(points, rows, scratch.tile)
            for row in pending[place + LANES : min(place + 2 * LANES, count)]:
                prefetch_value(points.rows, row, 0)
                prefetch_value(points.rows, row, points.rows.shape[1] - 1)
            _relabel_tile(scratch, centres, travel, rows, leads)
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
    for variable in range(0 if points.is_plain else p):
        raw, factors = load(tile, variable, 0), load(tile, p, 0) if has_factors else splat(1)
        values = transformed(raw, points.shift[variable], points.scale[variable], factors)
        store(tile, variable, 0, values)


@inlined
def squares_to_two(tile: Floats, first: Floats, other: Floats, exact: bool) -> tuple[Pack, Pack]:
    """Return the defining sums for each row of a tile, or more quickly ones within `slack` of them.

    Two centres at once keep the processor busy, where one would leave it waiting for each sum.
    """
    total = other_total = splat(0)
    for variable in range(first.size):
        values = load(tile, variable, 0)
        gap, other_gap = values - first[unsigned(variable)], values - other[unsigned(variable)]
        total = _plus_square(total, gap, exact)
        other_total = _plus_square(other_total, other_gap, exact)
    return total, other_total


@inlined
def _plus_square(total: Pack, gap: Pack, exact: bool) -> Pack:
    return total + gap * gap if exact else multiply_add(gap, gap, total)


@inlined
def two_nearest(tile: Floats, centres: Floats, exact: bool) -> Contest:
    found, last = (splat(0), splat(math.inf), splat(math.inf)), len(centres) - 1
    for centre in range(0, last + 1, 2):
        other = min(centre + 1, last)
        squares, other_squares = squares_to_two(tile, centres[centre], centres[other], exact)
        found = challenged(found, centre, squares)
        if other > centre:
            found = challenged(found, other, other_squares)
    return found


@inlined
def challenged(found: Contest, centre: int, squares: Pack) -> Contest:
    """Update each row's nearest centre, its least square and its second least."""
    winner, least, second = found
    second = minimum(maximum(least, squares), second)
    return where(squares < least, centre, winner), minimum(squares, least), second


@method
def contest(scratch: Any, centres: Floats) -> Contest:
    """Find the nearest centre of each row in the tile.

    The least square may be overstated and the second understated, to within `slack` or more.
    """
    return two_nearest(scratch.tile, centres, False)


@inlined
def _relabel_tile(scratch: Any, centres: Floats, travel: Floats, rows: Ints, leads: Leads) -> None:
    p, tile = centres.shape[1], scratch.tile
    winner, least, second = contest(scratch, centres)
    if any_lane(~(second > least * (1 + slack(p)))):
        winner, least, second = two_nearest(tile, centres, True)
    store(tile, p + 1, 0, winner)
    store(tile, p + 2, 0, sqrt(second) * (1 - slack(p)) - sqrt(least) * (1 + slack(p)))
    for lane in range(rows.size):
        row, label = unsigned(rows[lane]), unsigned(int(tile[p + 1, lane]))
        leads.labels[row] = label
        leads.safe_travel[row] = (travel[label] + tile[p + 2, lane]) * (1 - slack(0))


add_travel_kernel = kernel(add_travel)
sweep_hamerly_kernel = kernel(sweep_hamerly)


def sweep_in_parallel(points: Points, centres: Floats, travel: Floats, leads: Leads) -> None:
    """Run `sweep_hamerly` on all the rows."""
    n, p = points.rows.shape
    run_blocks(
        lambda start, stop: sweep_hamerly_kernel(
            points, centres, travel, leads, new_scratch(p), start, stop
        ),
        n,
        sweep_cost(n, p, len(centres)),
    )
