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

from rcluster._algorithms.assignment.bounds import (
    BELOW,
    FARTHEST,
    Bounds,
    as_lower,
    beats,
    in_packs,
    quick_square,
)
from rcluster._algorithms.assignment.hamerly import slack
from rcluster._algorithms.assignment.quantisation import (
    MOST_BYTES_IN_ROW,
    CentreTiles,
    Codes,
    Frame,
    copy_code,
    encode,
    new_centre_tiles,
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
from rcluster._runtime.tile_product import ROWS, WIDTH, has_byte_products, multiply_tile

_BATCH_BYTES = 2**18  # of codes, which then stay in the second-level cache
_FEWEST_IN_BATCH, _MOST_IN_BATCH = 96, 1536
_BYTES_FROM_VARIABLES = 32  # measured: where int8 overtakes float32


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
    known: Codes  # of all the rows, or of none; a scale of 0 is yet to be found
    rows: Ints
    squares: Floats  # to each row's best centre so far
    listed: Ints  # the places in the batch that must meet the group in hand
    limits: Floats  # for each of those, the product above which a centre is ruled out
    leasts: Floats  # and the least of the products that were
    products: NDArray[np.float32]


def takes_bytes(p: int) -> bool:
    """Tell whether rows of `p` variables are screened in int8."""
    return _BYTES_FROM_VARIABLES <= p <= MOST_BYTES_IN_ROW and has_byte_products()


def new_screen(
    centres: Floats, frame: Frame, order: Ints, tiles_in_group: int, drift: Floats
) -> Screen:
    """Prepare `centres`, which have moved by `drift`, in tiles of this `order`."""
    k, p = centres.shape
    most = np.maximum.reduceat(drift[order], range(0, k, WIDTH * tiles_in_group))
    group_drift = np.nextafter(
        np.minimum(most, FARTHEST).astype(np.float32),
        np.float32(np.inf),
        where=most > 0,
        out=np.zeros(most.size, np.float32),
    )
    tiled = new_centre_tiles(centres, order, frame, takes_bytes(p))
    return Screen(in_packs(centres), frame, tiled, tiles_in_group, drift, group_drift)


def screening_cost(p: int, k: int) -> float:
    """Return the cost of a row that meets all the centres, in the units of `run_blocks`."""
    return k * (p + 30) / 2 + 5000


def new_batch(screen: Screen, n: int, p: int, known: Codes | None = None) -> Batch:
    """Allocate working space for `n` rows of `p` variables, whose codes may be `known`."""
    as_bytes = screen.tiled.values.itemsize == 1
    size = min(n, _MOST_IN_BATCH, max(_FEWEST_IN_BATCH, _BATCH_BYTES // (p if as_bytes else 4 * p)))
    rows, listed = np.zeros((2, size + ROWS), np.int64)
    products = np.zeros((ROWS + 1, WIDTH), np.float32)
    squares, limits, leasts = np.zeros((3, size))
    codes = new_codes(size, p, as_bytes)
    return Batch(
        codes, known or codes.part(slice(0)), rows, squares, listed, limits, leasts, products
    )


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
    if batch.known.scales.size and batch.known.scales[i]:
        copy_code(batch.known, i, batch.codes, slot)
        return 1
    encode(points, i, screen.frame, batch.codes, slot)
    if batch.known.scales.size:
        copy_code(batch.codes, slot, batch.known, i)
    return 1


@merged
def _meet_group(
    points: Points, screen: Screen, bounds: Bounds, batch: Batch, count: int, group: int
) -> int:
    tiled, codes, listed, lower = screen.tiled, batch.codes, batch.listed, bounds.lower
    n_listed, limits, leasts = 0, batch.limits, batch.leasts
    for slot in range(count):
        row = unsigned(batch.rows[unsigned(slot)])
        listed[unsigned(n_listed)] = slot
        n_listed += not bounds.upper[row] < lower[row, unsigned(group)]
    first = group * screen.tiles_in_group
    stop, residual = min(first + screen.tiles_in_group, tiled.residuals.size), 0.0
    for tile in range(first, stop):
        residual = max(residual, tiled.residuals[tile])
    for place in range(n_listed):
        row = unsigned(batch.rows[listed[place]])
        lower[row, group] = leasts[place] = math.inf
        limits[place] = limit_of(bounds.upper[row], codes, listed[place], residual)

    for tile in range(first, stop):
        for start in range(0, n_listed, ROWS):
            multiply_listed(tiled, tile, batch, start)
            for line in range(min(ROWS, n_listed - start)):
                at, least = unsigned(start + line), batch.products[ROWS, unsigned(line)]
                if least > limits[at]:
                    leasts[at] = min(leasts[at], least)
                    continue
                slot = listed[at]
                bound = _settle(points, screen, bounds, batch, slot, tile, line)
                row = batch.rows[slot]
                lower[row, group] = min(lower[row, group], as_lower(bound))
                limits[at] = limit_of(bounds.upper[row], codes, slot, residual)

    for place in range(n_listed):
        row = unsigned(batch.rows[listed[place]])
        bound = screened_bound(leasts[place], codes, listed[place], residual)
        lower[row, group] = min(lower[row, group], as_lower(bound))
    return n_listed * (min(stop * WIDTH, tiled.members.size) - first * WIDTH)


@inlined
def multiply_listed(tiled: CentreTiles, tile: int, batch: Batch, place: int) -> None:
    """Multiply a tile by the listed rows from `place` on; past the list's end, by other slots."""
    codes, j = batch.codes, unsigned(tile)
    multiply_tile(
        codes.codes,
        batch.listed[place:],
        codes.scales,
        codes.sums,
        tiled.values[j],
        tiled.scales[j],
        tiled.norms[j],
        batch.products,
    )


@inlined
def screened_bound(product: float, codes: Codes, slot: int, residual: float) -> float:
    """Turn a low-precision product into a lower bound; `residual` covers that of the centre."""
    lost = codes.residuals[unsigned(slot)] + residual
    return math.sqrt(max(product + codes.norms[unsigned(slot)], 0.0)) - lost


@inlined
def limit_of(distance: float, codes: Codes, slot: int, residual: float) -> float:
    """Return the product above which `screened_bound` exceeds `distance`."""
    reach = distance + codes.residuals[unsigned(slot)] + residual
    return reach * reach * (1 + slack(0)) - codes.norms[unsigned(slot)] * (1 - slack(0))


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
        bound = screened_bound(least, batch.codes, slot, tiled.residuals[unsigned(tile)])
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
