"""R's ``sample.int`` with weights. Results count from 0."""

import numpy as np

from rcluster._rbase.deviates import fill_uniform
from rcluster._rbase.heaps import heapsort_decreasing
from rcluster._rbase.sampling import uniform_index
from rcluster._rbase.stream import ROUNDING, uniform
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel, step

_MOST_ITEMS_WITHOUT_ALIASES = 200
_TAKEN = -1


def sample_weighted(state: Ints, weights: Floats, size: int, replace: bool) -> Ints:
    """Draw `size` items with chances proportional to `weights`, as R does."""
    n = weights.size
    chances = weights / np.cumsum(weights)[-1]  # a left-to-right sum, which np.sum is not
    drawn = np.empty(size, np.int64)
    if replace and np.count_nonzero(n * chances > 0.1) > _MOST_ITEMS_WITHOUT_ALIASES:
        heights = n * chances
        short = np.flatnonzero(heights < 1)
        queue = np.concatenate([short, np.flatnonzero(heights >= 1)[::-1]])
        _draw_by_alias(state, heights, queue, short.size, np.arange(n), drawn)
        return drawn

    items = np.arange(n)
    heapsort_decreasing(chances, items)
    if replace:
        fractions = np.empty(size)
        fill_uniform(state, fractions)
        return items[np.searchsorted(np.cumsum(chances)[:-1], fractions)]
    sums = np.zeros((2, 1 << n.bit_length()))
    sums[1, :n] = chances
    _draw_and_remove(state, sums.ravel(), items, drawn)
    return drawn


@kernel
def _draw_and_remove(state: Ints, sums: Floats, items: Ints, out: Ints) -> None:
    """Draw from the chances in the second half of `sums`, whose first half becomes a tree of them.

    R adds the chances from the first until it reaches its target. The tree finds the same place
    unless the target is within rounding of an edge, and then they are added as R does.
    """
    leaves, remaining_mass = sums.size // 2, 1.0
    for node in range(leaves - 1, 0, -1):
        sums[node] = sums[2 * node] + sums[2 * node + 1]
    for i in range(out.size):
        target = remaining_mass * uniform(state)
        node, before = 1, 0.0
        while node < leaves:
            is_right = before + sums[2 * node] < target
            node, before = 2 * node + is_right, before + is_right * sums[2 * node]
        doubt = (items.size + 128) * 2.0**-52 * target
        if not before + doubt < target < before + sums[node] - doubt:
            node = leaves + _first_to_reach(target, sums[leaves:], items)
        out[i], items[node - leaves] = items[node - leaves], _TAKEN
        remaining_mass -= sums[node]
        sums[node] = 0
        while node > 1:
            node //= 2
            sums[node] = sums[2 * node] + sums[2 * node + 1]


@step
def _first_to_reach(target: float, chances: Floats, items: Ints) -> int:
    """Return the place at which the running sum reaches `target`, or else the last that is left."""
    found, mass = 0, 0.0
    for place in range(items.size):
        if items[place] != _TAKEN:
            found, mass = place, mass + chances[place]
            if mass >= target:
                break
    return found


@kernel
def _draw_by_alias(
    state: Ints, heights: Floats, queue: Ints, first_tall: int, aliases: Ints, out: Ints
) -> None:
    """Walker's alias method (Ripley 1987, algorithm 3.13B)."""
    n = heights.size
    donor_place = first_tall
    for place in range(n - 1 if first_tall > 0 else 0):
        if donor_place == n:
            break
        item, donor = queue[place], queue[donor_place]
        aliases[item] = donor
        heights[donor] += heights[item] - 1
        if heights[donor] < 1:
            donor_place += 1
    for i in range(out.size):
        if state[ROUNDING]:
            point = n * uniform(state)
            item = int(point)
            stays = point < heights[item] + item
        else:
            item = uniform_index(state, n)
            stays = uniform(state) < heights[item]
        out[i] = item if stays else aliases[item]
