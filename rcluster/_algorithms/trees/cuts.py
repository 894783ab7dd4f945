"""Reading groups and distances off a tree, given as the order of its leaves and `banner_steps`."""

import numpy as np

from rcluster._algorithms.distance.spaces import first_pair
from rcluster._algorithms.distance.storage import new_condensed
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import unsigned
from rcluster._runtime.threads import run_blocks

_PAIR_COST = 100


def cut(order: Ints, steps: Ints, k: int) -> Ints:
    """Label the `k` groups left by the first n - k steps, from 1 by first appearance."""
    is_start = np.insert(steps >= order.size - k, 0, True)
    ranks = np.minimum.reduceat(order, np.flatnonzero(is_start)).argsort().argsort() + 1
    labels = np.empty(order.size, np.int64)
    labels[order] = ranks[is_start.cumsum() - 1]
    return labels


def cophenetic_distances(order: Ints, steps: Ints, heights: Floats) -> Floats:
    """Return the height of the step that unites each pair: the latest between their leaves."""
    n, places = order.size, order.argsort()
    values = new_condensed(n)
    run_blocks(
        lambda start, stop: _fill_heights(places, steps, heights, np.empty(n), values, start, stop),
        n,
        n * n * _PAIR_COST,
    )
    return values


@kernel
def _fill_heights(
    places: Ints, steps: Ints, heights: Floats, line: Floats, out: Floats, start: int, stop: int
) -> None:
    """Fill the condensed `out` for objects `start` to `stop`; `line` (n,) is working space."""
    n = places.size
    for i in range(start, stop):
        fill_line(places[i], steps, heights, line)
        shift = first_pair(n, i) - i - 1
        for j in range(i + 1, n):
            out[unsigned(shift + j)] = line[unsigned(places[unsigned(j)])]


@inlined
def fill_line(place: int, steps: Ints, heights: Floats, line: Floats) -> None:
    """Write, at the place of each other leaf, the height at which it joins that at `place`."""
    rightwards = leftwards = 0
    for gap in range(place, steps.size):
        rightwards = max(rightwards, steps[unsigned(gap)])
        line[unsigned(gap + 1)] = heights[unsigned(rightwards)]
    for gap in range(place - 1, -1, -1):
        leftwards = max(leftwards, steps[unsigned(gap)])
        line[unsigned(gap)] = heights[unsigned(leftwards)]
