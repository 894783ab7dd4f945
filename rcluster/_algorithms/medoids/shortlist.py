"""From the tables' estimates, listing every pair that R's arithmetic might choose."""

import math

from rcluster._algorithms.medoids.state import (
    BEST_ESTIMATE,
    EAGER,
    ERROR,
    F_4,
    F_5,
    OWNED_TOTAL,
    Search,
)
from rcluster._runtime.jit import inlined, step
from rcluster._runtime.simd import (
    LANES,
    Pack,
    any_lane,
    count_from,
    load,
    minimum,
    smallest_lane,
    splat,
    where,
)


@inlined
def threshold(search: Search) -> float:
    """Return the change that a swap must stay below."""
    bound: float = -search.rules.tolerance * abs(search.progress.total)
    return bound


@step
def shortlist(search: Search) -> int:
    """List the contenders, by slot and then by candidate, and return how many there are."""
    progress = search.progress
    slots = search.slots
    tables = search.tables
    last = search.medoids.size
    swapping = progress.swapping
    eager = swapping and search.rules.variant == EAGER
    each_slot = swapping and (search.rules.variant == F_4 or search.rules.variant == F_5)
    in_use = last if swapping else 1
    first, stop = (
        (progress.cursor, progress.scan_end) if eager else (progress.window, progress.window_end)
    )
    total = 0.0
    for slot in range(last):
        total += slots[OWNED_TOTAL, slot]

    # No pair can matter whose change is surely above `ceiling`.
    ceiling = 0.0 if eager else threshold(search) if swapping else math.inf
    for slot in range(in_use):
        offset, error = total + slots[OWNED_TOTAL, slot], slots[ERROR, slot]
        least = splat(math.inf)
        for i in range(first - first % LANES, stop, LANES):
            estimate = _estimates(search, slot, i) - offset
            if eager:  # the scan ends at the first sure gain, if not sooner
                place = count_from(i)
                estimate = where((estimate + error < 0) & (place >= first), place, math.inf)
            least = minimum(estimate, least)
        best = smallest_lane(least)
        slots[BEST_ESTIMATE, slot] = -math.inf if eager else best
        if eager and best < stop:
            stop = int(best) + 1
        elif not eager and not each_slot and best + error < ceiling:
            ceiling = best + error

    count = 0
    for slot in range(in_use):
        offset, error = total + slots[OWNED_TOTAL, slot], slots[ERROR, slot]
        best = slots[BEST_ESTIMATE, slot]
        limit = error + (min(ceiling, best + error) if each_slot else ceiling)
        for i in range(first - first % LANES, stop if best <= limit else 0, LANES):
            if not any_lane(_estimates(search, slot, i) - offset <= limit):
                continue
            for h in range(max(i, first), min(i + LANES, stop)):
                entry = tables[last, h] + (tables[slot, h] if swapping else 0.0)
                if search.barred[h] == 0 and entry - offset <= limit:
                    search.contenders[count, 0], search.contenders[count, 1] = slot, h
                    count += 1

    if not swapping and slots[ERROR, 0] == 0:  # nothing is left to gain, so the last one wins
        search.contenders[0, 1] = search.contenders[count - 1, 1]
        return 1
    return count


@inlined
def _estimates(search: Search, slot: int, start: int) -> Pack:
    entries = load(search.tables, search.medoids.size, start)
    if search.progress.swapping:
        entries = entries + load(search.tables, slot, start)
    return entries + load(search.barred, start)
