"""The few nearest centres of each row, or rows of each centre, where no screen would pay.

Both rank by the defining sums of `hamerly`, and put the earlier first on a tie.
"""

import math

from rcluster._algorithms.assignment.hamerly import fill_tile, squares_to_two
from rcluster._algorithms.shards.transforms import Points
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import LANES, lane_bits, load, lowest_bit, splat, store, unsigned, where

MOST_INSERTED = 32  # longer rankings are quicker to sort than to keep in order


@kernel
def rank_centres(
    points: Points, centres: Floats, rows: Ints, tile: Floats, best: Floats, labels: Ints
) -> None:
    """Fill `labels` (n, m). `rows` counts to n; `best` (2 m, `LANES`) is working space."""
    n, m = labels.shape
    for first in range(0, n, LANES):
        fill_tile(points, rows[first : first + LANES], tile)
        for rank in range(m):
            store(best, rank, 0, math.inf)
            store(best, m + rank, 0, splat(rank))
        for centre in range(len(centres)):
            squares = squares_to_two(tile, centres[centre], centres[centre], True)[0]
            for rank in range(min(centre, m - 1), -1, -1):
                own, above = load(best, rank, 0), max(rank - 1, 0)
                shifts = squares < (load(best, above, 0) if rank else splat(-1.0))
                held = where(squares < own, centre, load(best, m + rank, 0))
                store(best, m + rank, 0, where(shifts, load(best, m + above, 0), held))
                own = where(squares < own, squares, own)
                store(best, rank, 0, where(shifts, load(best, above, 0), own))
        for lane in range(min(LANES, n - first)):
            for rank in range(m):
                labels[unsigned(first + lane), rank] = int(best[m + rank, lane])


@kernel
def rank_rows(
    points: Points, centres: Floats, rows: Ints, tile: Floats, least: Floats, found: Ints
) -> None:
    """Fill `found` (k, m) with the nearest of `rows`; `least` starts infinite, and gets squares."""
    spare, last = len(tile) - 1, least.shape[1] - 1
    for first in range(0, rows.size, LANES):
        some = rows[first : first + LANES]
        fill_tile(points, some, tile)
        for centre in range(len(centres)):
            squares = squares_to_two(tile, centres[centre], centres[centre], True)[0]
            nearer = lane_bits(squares < least[centre, last]) & ((1 << some.size) - 1)
            store(tile, spare, 0, squares)
            while nearer:
                lane = lowest_bit(nearer)
                _insert(tile[spare, lane], some[lane], least[centre], found[centre], last + 1)
                nearer &= nearer - 1


@kernel
def rank_table(table: Floats, least: Floats, found: Ints) -> None:
    """Fill `found` (n, m) with each row's nearest by a `table` (k, n); `least` is (m,)."""
    for i in range(len(found)):
        for centre in range(len(table)):
            _insert(table[centre, i], centre, least, found[i], min(centre, least.size))


@inlined
def _insert(key: float, item: int, keys: Floats, items: Ints, count: int) -> None:
    """Put an item among the `count` that are in order, dropping the last if there is no room."""
    place = count
    while place and key < keys[unsigned(place - 1)]:
        if place < keys.size:
            keys[unsigned(place)] = keys[unsigned(place - 1)]
            items[unsigned(place)] = items[unsigned(place - 1)]
        place -= 1
    if place < keys.size:
        keys[unsigned(place)], items[unsigned(place)] = key, item
