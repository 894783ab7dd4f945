"""Yinyang k-means (Ding and others 2015) for many centres or wide rows, with a quantised screen.

Each row keeps a lower bound for each group of centres, and meets only the groups whose bound
fails. Within those, a low-precision product less the two rounding residuals is a true lower bound,
by the triangle inequality. Only centres that it cannot rule out are measured. All bounds are in the
units of the `Frame`.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.assignment.bounds import BELOW, Bounds, as_lower, beats, quick_square
from rcluster._algorithms.assignment.hamerly import slack
from rcluster._algorithms.assignment.quantisation import (
    CentreTiles,
    Codes,
    Frame,
    encode,
    new_codes,
)
from rcluster._algorithms.shards.transforms import Points
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel, merged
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
from rcluster._runtime.tile_product import ROWS, WIDTH, multiply_tile

_BATCH_BYTES = 2**18  # of codes, which then stay in the second-level cache
_BATCH_ROWS = 96, 1536


class Screen(NamedTuple):
    """The centres, as one sweep needs them."""

    centres: Floats  # (k, padded p)
    frame: Frame
    tiled: CentreTiles
    tiles_in_group: int
    drift: Floats  # (k,)
    group_drift: NDArray[np.float32]  # (groups,): the greatest in each


class Batch(NamedTuple):
    """One thread's working space: the rows whose bounds have failed."""

    codes: Codes
    rows: Ints
    squares: Floats  # to each row's best centre so far
    listed: Ints  # the places in the batch that must meet the group in hand
    products: NDArray[np.float32]


def new_batch(p: int, as_bytes: bool) -> Batch:
    """Allocate working space for rows of `p` variables."""
    size = int(np.clip(_BATCH_BYTES // (p if as_bytes else 4 * p), *_BATCH_ROWS))
    rows, listed = np.zeros((2, size + ROWS), np.int64)
    products = np.zeros((ROWS + 1, WIDTH), np.float32)
    return Batch(new_codes(size, p, as_bytes), rows, np.zeros(size), listed, products)


@kernel
def sweep_yinyang(points: Points, screen: Screen, bounds: Bounds, batch: Batch) -> int:
    """Relabel the rows, and return how many distances were screened."""
    n, i, screened = bounds.labels.size, 0, 0
    while i < n:
        count = 0
        while i < n and count < batch.squares.size:
            count += _admit(points, screen, bounds, batch, i, count)
            i += 1
        for group in range(screen.group_drift.size):
            screened += _meet_group(points, screen, bounds, batch, count, group)
    return screened


@merged
def _admit(points: Points, screen: Screen, bounds: Bounds, batch: Batch, i: int, slot: int) -> int:
    """Loosen row `i`'s bounds by the drift; if one then fails, put it in the batch and return 1."""
    lower, label = bounds.lower[unsigned(i)], bounds.labels[unsigned(i)]
    margin, weakest = 1 + slack(points.rows.shape[1]), np.float32(math.inf)
    for group in range(unsigned(lower.size)):
        lower[group] = bound = (lower[group] - screen.group_drift[group]) * np.float32(BELOW)
        weakest = bound if bound < weakest else weakest
    bounds.upper[i] = (bounds.upper[i] + screen.drift[label]) * margin
    if bounds.upper[i] < weakest:
        return 0
    batch.squares[slot] = quick_square(points, i, screen.centres, label)
    bounds.upper[i] = math.sqrt(batch.squares[slot]) * screen.frame.unit * margin
    if bounds.upper[i] < weakest:
        return 0
    batch.rows[slot] = i
    encode(points, i, screen.frame, batch.codes, slot)
    return 1


@merged
def _meet_group(
    points: Points, screen: Screen, bounds: Bounds, batch: Batch, count: int, group: int
) -> int:
    tiled, codes, listed, lower = screen.tiled, batch.codes, batch.listed, bounds.lower
    n_listed = 0
    for slot in range(count):
        row = unsigned(batch.rows[unsigned(slot)])
        listed[unsigned(n_listed)] = slot
        n_listed += not bounds.upper[row] < lower[row, unsigned(group)]
    for slot in listed[:n_listed]:
        lower[unsigned(batch.rows[slot]), group] = math.inf

    first = group * screen.tiles_in_group
    stop = min(first + screen.tiles_in_group, tiled.residuals.size)
    for tile in range(first, stop):
        values, scales, norms = tiled.values[tile], tiled.scales[tile], tiled.norms[tile]
        for place in range(0, n_listed, ROWS):
            # Places past the list's end hold other slots, whose products go unread.
            multiply_tile(
                codes.codes,
                listed[place:],
                codes.scales,
                codes.sums,
                values,
                scales,
                norms,
                batch.products,
            )
            for line in range(min(ROWS, n_listed - place)):
                slot = listed[unsigned(place + line)]
                row = unsigned(batch.rows[unsigned(slot)])
                bound = _bound(batch.products[ROWS, unsigned(line)], codes, slot, tiled, tile)
                if not bounds.upper[row] < bound:
                    bound = _settle(points, screen, bounds, batch, slot, tile, line)
                lower[row, unsigned(group)] = min(lower[row, unsigned(group)], as_lower(bound))
    return n_listed * (min(stop * WIDTH, tiled.members.size) - first * WIDTH)


@inlined
def _bound(product: float, codes: Codes, slot: int, tiled: CentreTiles, tile: int) -> float:
    lost = codes.residuals[unsigned(slot)] + tiled.residuals[unsigned(tile)]
    return math.sqrt(max(product + codes.norms[unsigned(slot)], 0.0)) - lost


@inlined
def _settle(
    points: Points, screen: Screen, bounds: Bounds, batch: Batch, slot: int, tile: int, line: int
) -> float:
    """Measure the tile's centres, likeliest first, until the rest are ruled out.

    Return a lower bound on the distance to all of them but the row's best.
    """
    tiled, products, i = screen.tiled, batch.products[line], batch.rows[slot]
    unit, margin = screen.frame.unit, 1 + slack(points.rows.shape[1])
    own = tiled.places[bounds.labels[i]] - tile * WIDTH
    low, high = load(products, 0), load(products, LANES)
    beaten = math.inf
    for _ in range(WIDTH):
        low = where(count_from(0) == own, math.inf, low)
        high = where(count_from(LANES) == own, math.inf, high)
        least = smallest_lane(minimum(low, high))
        bound = _bound(least, batch.codes, slot, tiled, tile)
        if bounds.upper[i] < bound or least == math.inf:
            return min(bound, beaten)
        own = lowest_bit(lane_bits(low == least) | lane_bits(high == least) << LANES)
        rival, best = tiled.members[tile * WIDTH + own], bounds.labels[i]
        square = quick_square(points, i, screen.centres, rival)
        if beats(points, i, screen.centres, rival, square, best, batch.squares[slot]):
            old_group = tiled.places[best] // (WIDTH * screen.tiles_in_group)
            former = as_lower(math.sqrt(batch.squares[slot]) * unit)
            bounds.lower[i, old_group] = min(bounds.lower[i, old_group], former)
            bounds.labels[i], batch.squares[slot] = rival, square
            bounds.upper[i] = math.sqrt(square) * unit * margin
        else:
            beaten = min(beaten, math.sqrt(square) * unit)
    return beaten
