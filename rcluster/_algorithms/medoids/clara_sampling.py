"""Drawing clara's samples, from its own small generator or from R's stream."""

from typing import Any

from rcluster._rbase.stream import uniform
from rcluster._runtime.arrays import Ints
from rcluster._runtime.jit import inlined, step

OWN_GENERATOR_PERIOD = 65536


@step
def draw_sample(status: Any, state: Ints, n: int, kept: Ints, left_out: Ints, out: Ints) -> None:
    """Fill `out` with ascending rows that include `kept`, the best medoids so far.

    When the sample is more than half the data, R draws the rows to leave out instead.
    """
    by_exclusion = n < 2 * out.size
    drawn = left_out if by_exclusion else out
    count = 0
    for row in kept[: 0 if by_exclusion else kept.size]:
        count = _insert(drawn, count, row)
    while count < drawn.size:
        if status.uses_r_stream:
            fraction = uniform(state)
        else:
            status.own_seed = (5761 * status.own_seed + 999) % OWN_GENERATOR_PERIOD
            fraction = status.own_seed / OWN_GENERATOR_PERIOD
        row, allowed = int(n * fraction), True
        for medoid in kept:
            allowed &= row != medoid
        if allowed:
            count = _insert(drawn, count, row)

    skipped = 0
    for row in range(n if by_exclusion else 0):
        if skipped < count and left_out[skipped] == row:
            skipped += 1
        else:
            out[row - skipped] = row


@inlined
def _insert(ascending: Ints, count: int, row: int) -> int:
    """Add `row` to the first `count` entries unless it is there; return the new count."""
    place = 0
    for i in range(count):
        place += ascending[i] < row
    if place < count and ascending[place] == row:
        return count
    for i in range(count, place, -1):
        ascending[i] = ascending[i - 1]
    ascending[place] = row
    return count + 1
