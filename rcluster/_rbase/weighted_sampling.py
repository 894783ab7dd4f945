"""R's ``sample.int`` with weights. Results count from 0."""

import numpy as np

from rcluster._rbase.deviates import fill_uniform
from rcluster._rbase.heaps import heapsort_decreasing
from rcluster._rbase.sampling import uniform_index
from rcluster._rbase.stream import ROUNDING, uniform
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel

_MOST_ITEMS_WITHOUT_ALIASES = 200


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
    _draw_and_remove(state, chances, items, drawn)
    return drawn


@kernel
def _draw_and_remove(state: Ints, chances: Floats, items: Ints, out: Ints) -> None:
    remaining_mass = 1.0
    for i in range(out.size):
        last = chances.size - 1 - i
        target = remaining_mass * uniform(state)
        place, mass = 0, chances[0]
        while place < last and mass < target:
            place += 1
            mass += chances[place]
        out[i] = items[place]
        remaining_mass -= chances[place]
        for later in range(place, last):
            chances[later], items[later] = chances[later + 1], items[later + 1]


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
