"""Each row's several nearest centres, by the quantised screen of `yinyang`."""

import math

from rcluster._algorithms.assignment.bounds import beats, quick_square
from rcluster._algorithms.assignment.hamerly import slack
from rcluster._algorithms.assignment.quantisation import encode
from rcluster._algorithms.assignment.yinyang import (
    Batch,
    Screen,
    limit_of,
    multiply_listed,
    screened_bound,
)
from rcluster._algorithms.shards.transforms import Points
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import (
    LANES,
    count_from,
    lane_bits,
    load,
    lowest_bit,
    minimum,
    smallest_lane,
    unsigned,
    where,
)
from rcluster._runtime.tile_product import ROWS, WIDTH


@kernel
def rank_screened(
    points: Points, screen: Screen, batch: Batch, labels: Ints, squares: Floats
) -> None:
    """Fill `labels` (n, m) with each row's nearest centres, in order.

    `squares` (n, m) must be infinite, and gets their quick squares.
    """
    n, residual = len(labels), 0.0
    for each in screen.tiled.residuals:
        residual = max(residual, each)
    for first in range(0, n, batch.squares.size):
        count = min(batch.squares.size, n - first)
        for slot in range(count):
            encode(points, first + slot, screen.frame, batch.codes, slot)
            batch.listed[slot] = slot
            batch.limits[slot] = batch.squares[slot] = math.inf  # the reach of its m-th centre
        for tile in range(screen.tiled.residuals.size):
            for place in range(0, count, ROWS):
                multiply_listed(screen.tiled, tile, batch, place)
                for line in range(min(ROWS, count - place)):
                    slot = place + line
                    if batch.products[ROWS, unsigned(line)] > batch.limits[unsigned(slot)]:
                        continue
                    _settle(points, screen, batch, first + slot, slot, tile, labels, squares)
                    batch.limits[slot] = limit_of(batch.squares[slot], batch.codes, slot, residual)


@inlined
def _settle(
    points: Points,
    screen: Screen,
    batch: Batch,
    i: int,
    slot: int,
    tile: int,
    labels: Ints,
    squares: Floats,
) -> None:
    """Measure the tile's centres, likeliest first, and insert each among the nearest so far."""
    products, nearest, found = batch.products[slot % ROWS], labels[i], squares[i]
    low, high, m = load(products, 0), load(products, LANES), nearest.size
    for _ in range(WIDTH):
        least = smallest_lane(minimum(low, high))
        bound = screened_bound(least, batch.codes, slot, screen.tiled.residuals[tile])
        if batch.squares[slot] < bound or least == math.inf:
            return
        lane = lowest_bit(lane_bits(low == least) | lane_bits(high == least) << LANES)
        low = where(count_from(0) == lane, math.inf, low)
        high = where(count_from(LANES) == lane, math.inf, high)
        rival, place = screen.tiled.members[tile * WIDTH + lane], m
        square = quick_square(points, i, screen.centres, rival)
        while place:
            above = unsigned(place - 1)
            other, theirs = nearest[above], found[above]
            if theirs < math.inf and not beats(
                points, i, screen.centres, rival, square, other, theirs
            ):
                break
            if place < m:
                nearest[unsigned(place)], found[unsigned(place)] = other, theirs
            place -= 1
        if place < m:
            nearest[place], found[place] = rival, square
            margin = 1 + slack(points.rows.shape[1])
            batch.squares[slot] = math.sqrt(found[m - 1]) * screen.frame.unit * margin
