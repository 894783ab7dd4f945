"""Single linkage by SLINK (Sibson 1973), which reads the distances once and in order.

Objects are added from the last to the first. Each keeps the height at which it stops being the
smallest of its cluster, and a smaller object that it is united with there.
"""

import math

import numpy as np

from rcluster._algorithms.distance.spaces import first_pair
from rcluster._runtime.arrays import Floats, Ints, frozen
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import unsigned
from rcluster._runtime.threads import LONGEST_BLOCK

_PAIR_COST = 150


def untied_single_linkage(values: Floats, n: int) -> tuple[Ints, Floats] | None:
    """Return the names that each step joins, and its height.

    Only one tree fits heights that all differ, so it is R's. The result is None once some are tied,
    or a distance is not finite.
    """
    pointers, heights, line = np.arange(n), np.full(n, np.inf), np.empty(n)
    batch = max(1, LONGEST_BLOCK // (n * _PAIR_COST))
    for stop in range(n - 1, 0, -batch):
        if not _add(frozen(values.view()), pointers, heights, line, max(0, stop - batch), stop):
            return None
        if not np.diff(np.sort(heights[heights < np.inf])).all():  # ties seldom go away
            return None
    order = heights.argsort()[:-1]
    return np.column_stack([pointers[order], order]), heights[order]


def longest_edge(values: Floats, n: int) -> float:
    """Return the longest edge of the minimum spanning tree: the top of the single-linkage tree."""
    pointers, heights, line = np.arange(n), np.full(n, np.inf), np.empty(n)
    batch = max(1, LONGEST_BLOCK // (n * _PAIR_COST))
    for stop in range(n - 1, 0, -batch):
        _add(frozen(values.view()), pointers, heights, line, max(0, stop - batch), stop)
    return float(heights[1:].max(initial=0))


@kernel
def _add(
    values: Floats, pointers: Ints, heights: Floats, line: Floats, start: int, stop: int
) -> bool:
    """Add objects from the condensed `values` to SLINK's `pointers` and `heights`, both (n,)."""
    n = heights.size
    for new in range(stop - 1, start - 1, -1):
        shift, faults = first_pair(n, new) - new - 1, 0
        for i in range(new + 1, n):
            line[unsigned(i)] = distance = values[unsigned(shift + i)]
            faults += not abs(distance) < math.inf
        if faults:
            return False
        for i in range(n - 1, new, -1):
            own, pointer = unsigned(i), unsigned(pointers[unsigned(i)])
            reach, height = line[own], heights[own]
            line[pointer] = min(line[pointer], max(reach, height))
            if reach <= height:
                pointers[own], heights[own] = new, reach
    for i in range(1, n if start == 0 else 0):  # at the end, point at the cluster's smallest
        while heights[pointers[i]] < heights[i]:
            pointers[i] = pointers[pointers[i]]
    return True
