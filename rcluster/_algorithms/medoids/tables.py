"""FastPAM's tables: what every possible pick or swap would change, with a bound on the error.

With D and E an object's distances to its nearest and second-nearest medoid, and d its distance
to candidate h:

- the last row holds, for each h, the sum of min(d, D) over all objects;
- row s holds the sum of clip(d, D, E) over the objects of slot s.

Swapping slot s for h changes the total by the two entries less their sums of D (Schubert and
Rousseeuw 2021). After a move only the objects whose neighbours changed are revisited, so a whole
fit costs about seven passes over the pairs whatever k is. The estimates only shortlist: all
decisions rest on `exact.py`.
"""

import math

from rcluster._algorithms.distance.spaces import Space, distances, span
from rcluster._algorithms.medoids.state import (
    DRIFT,
    EPSILON,
    ERROR,
    LEGACY,
    MAGNITUDE,
    NEAREST,
    OWNED_TOTAL,
    OWNER,
    REMOVAL_COST,
    SECOND,
    Search,
)
from rcluster._runtime.jit import inlined, merged, step
from rcluster._runtime.simd import LANES, Pack, any_lane, count_from, load, maximum, minimum, store

_MOST_DRIFT = 1024  # in multiples of the error of tables made afresh


@inlined
def rounding_bound(n: int, magnitude: float) -> float:
    """Bound the combined error of the few n-term sums behind one change, ours and R's."""
    return 4 * (n + 4) * EPSILON * magnitude


@step
def sum_distances(space: Space, search: Search, start: int, stop: int) -> None:
    """Put each candidate's sum of distances in the last row, and its largest in the first."""
    tables, last, length = search.tables, search.medoids.size, span(space)
    for block in range(start, stop, length):
        packs = range(block, min(block + length, stop), LANES)
        for i in packs:
            store(tables, last, i, 0)
            store(tables, 0, i, 0)
        for j in range(space.n):
            for i in packs:
                distance = distances(space, j, i)
                store(tables, last, i, load(tables, last, i) + distance)
                store(tables, 0, i, maximum(distance, load(tables, 0, i)))


@step
def plan_update(search: Search, n: int, total: float) -> None:
    """List the objects that `tabulate` must revisit, and bound the error it will leave.

    An update rounds each entry twice for each object, by at most half an ulp of a sum that lies
    below the old magnitude plus the new. If the magnitudes have since shrunk so much that this
    drift dwarfs them, as after an outlier becomes a medoid, the tables are made afresh.
    """
    progress, slots, now, tabled = search.progress, search.slots, search.neighbours, search.tabled
    swapping, count = progress.swapping, 0
    for j in range(0 if progress.blank else n):
        differs = now[NEAREST, j] != tabled[NEAREST, j]
        if swapping:
            differs |= (now[SECOND, j] != tabled[SECOND, j]) | (now[OWNER, j] != tabled[OWNER, j])
        search.changed[count] = j
        count += differs

    blank = progress.blank or count == n or (swapping and search.rules.variant == LEGACY)
    in_use = search.medoids.size if swapping else 1
    for slot in range(in_use):
        magnitude = total + slots[OWNED_TOTAL, slot] + slots[REMOVAL_COST, slot]
        if not blank:
            slots[DRIFT, slot] += 2 * count * EPSILON * (slots[MAGNITUDE, slot] + magnitude)
            blank = slots[DRIFT, slot] > _MOST_DRIFT * rounding_bound(n, magnitude)
        slots[MAGNITUDE, slot] = magnitude
    for slot in range(in_use):
        fresh = rounding_bound(n, slots[MAGNITUDE, slot])
        if blank:
            slots[DRIFT, slot] = fresh
        slots[ERROR, slot] = slots[DRIFT, slot] + fresh if search.rules.screens else math.inf
    for j in range(n if blank else 0):
        search.changed[j] = j
    progress.blank, progress.changed = blank, n if blank else count


@step
def tabulate(space: Space, search: Search, start: int, stop: int) -> None:
    """Update the entries of candidates `start` to `stop` for the objects that changed."""
    tables, now, tabled = search.tables, search.neighbours, search.tabled
    swapping, blank, last = search.progress.swapping, search.progress.blank, search.medoids.size
    legacy, length = swapping and search.rules.variant == LEGACY, span(space)
    for block in range(start, stop, length):
        packs = range(block, min(block + length, stop), LANES)
        for row in range(0 if swapping else last, last + 1 if blank else 0):
            for i in packs:
                store(tables, row, i, 0)
        for place in range(search.progress.changed):
            j = search.changed[place]
            near, second, slot = now[NEAREST, j], now[SECOND, j], int(now[OWNER, j])
            old_near, old_second = 0.0 if blank else tabled[NEAREST, j], tabled[SECOND, j]
            old_slot = int(tabled[OWNER, j])
            for i in packs:
                distance = distances(space, j, i)
                if near != old_near:
                    change = minimum(distance, near) - minimum(distance, old_near)
                    store(tables, last, i, load(tables, last, i) + change)
                if swapping and not blank:
                    old = _clipped(distance, old_near, old_second)
                    store(tables, old_slot, i, load(tables, old_slot, i) - old)
                if swapping:
                    store(tables, slot, i, load(tables, slot, i) + _clipped(distance, near, second))
            if legacy and near == second:
                _withhold_gains(space, search, j, packs)


@step
def remember_neighbours(search: Search) -> None:
    """Note that the tables now reflect the neighbours."""
    for row in range(search.tabled.shape[0]):
        for i in range(0, search.tabled.shape[1], LANES):
            store(search.tabled, row, i, load(search.neighbours, row, i))
    search.progress.blank = False


@inlined
def _clipped(distance: Pack, low: float, high: float) -> Pack:
    return minimum(maximum(distance, low), high)


@merged
def _withhold_gains(space: Space, search: Search, j: int, packs: range) -> None:
    """In clara's old SWAP, object `j` gains nothing when one of its tied medoids leaves."""
    near = search.neighbours[NEAREST, j]
    for slot in range(search.medoids.size):
        medoid = search.medoids[slot]
        start = medoid - medoid % LANES
        if any_lane((distances(space, j, start) == near) & (count_from(start) == medoid)):
            for i in packs:
                gain = near - minimum(distances(space, j, i), near)
                store(search.tables, slot, i, load(search.tables, slot, i) + gain)
