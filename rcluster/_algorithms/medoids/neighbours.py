"""Keeping each object's nearest and second-nearest medoid, and the sums over them."""

import math

from rcluster._algorithms.distance.spaces import Space, distances
from rcluster._algorithms.medoids.state import (
    LEGACY,
    NEAREST,
    OWNED_TOTAL,
    OWNER,
    REMOVAL_COST,
    SECOND,
    Search,
)
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import step
from rcluster._runtime.simd import LANES, count_from, load, minimum, store, where


@step
def find_neighbours(space: Space, medoids: Ints, known: int, far: float, out: Floats) -> None:
    """Bring `out`, which reflects the first `known` medoids, up to date with the rest.

    Ties go to the earlier slot. The padding is kept at 0, where it adds nothing to any sum.
    """
    n = space.n
    for i in range(0, n if known == 0 else 0, LANES):
        start = where(count_from(i) < n, far, 0)
        store(out, NEAREST, i, start)
        store(out, SECOND, i, start)
        store(out, OWNER, i, 0)
    for slot in range(known, medoids.size):
        for i in range(0, n, LANES):
            distance = where(count_from(i) < n, distances(space, medoids[slot], i), 0)
            nearest = load(out, NEAREST, i)
            closer = distance < nearest
            store(out, SECOND, i, where(closer, nearest, minimum(distance, load(out, SECOND, i))))
            store(out, NEAREST, i, where(closer, distance, nearest))
            store(out, OWNER, i, where(closer, slot, load(out, OWNER, i)))


@step
def sum_neighbours(search: Search, n: int) -> float:
    """Return the total distance to the nearest medoids, and set the sums kept for each slot.

    The total and the removal costs enter R's formulas, so they add the objects in order.
    """
    neighbours, slots, progress = search.neighbours, search.slots, search.progress
    for slot in range(slots.shape[1]):
        slots[REMOVAL_COST, slot] = slots[OWNED_TOTAL, slot] = 0.0
    total = 0.0
    for j in range(n):
        nearest = neighbours[NEAREST, j]
        total += nearest
        if progress.swapping:
            # clara's old SWAP overlooks the second medoid unless it ties with the first.
            if search.rules.variant == LEGACY and neighbours[SECOND, j] > nearest:
                neighbours[SECOND, j] = progress.far
            slot = int(neighbours[OWNER, j])
            slots[REMOVAL_COST, slot] += neighbours[SECOND, j] - nearest
            slots[OWNED_TOTAL, slot] += nearest
    return total


@step
def sort_medoids(search: Search, n: int) -> None:
    """Put the medoids into the slots in ascending order."""
    slot = 0
    for j in range(n):
        if search.barred[j] == math.inf:
            search.medoids[slot] = j
            slot += 1
