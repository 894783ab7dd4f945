"""R's ``sample.int`` with equal probabilities. Results count from 0."""

import numpy as np

from rcluster._rbase.stream import ROUNDING, uniform
from rcluster._runtime.arrays import Ints
from rcluster._runtime.jit import kernel, step

_LARGEST_POOL = 10**7  # above this R rejects repeats instead of keeping a pool
_LARGEST_INT = 2**31 - 1


def sample_indices(state: Ints, n: int, size: int, replace: bool = False) -> Ints:
    """Draw `size` of ``range(n)``, spending exactly the words that R does."""
    if not replace and n > _LARGEST_POOL and size <= n / 2:
        return _reject_repeats(state, n, size)
    drawn = np.empty(size, np.int64)
    _fill_indices(state, n, not replace, drawn)
    if replace:
        return drawn
    if n > 100 * size:
        return _take_from_sparse_pool(n, drawn)
    _take_from_pool(np.arange(n), drawn)
    return drawn


@step
def uniform_index(state: Ints, n: int) -> int:
    """Draw one of ``range(n)`` by the stream's sample kind."""
    if state[ROUNDING]:
        fraction = uniform(state)
        if n > _LARGEST_INT:
            fraction = (int(2.0**25 * fraction) + uniform(state)) / 2.0**25
        return int(n * fraction)
    bits = 0
    while (1 << bits) < n:
        bits += 1
    while True:
        value = 0
        for _ in range(bits // 16 + 1):
            value = ((value << 16) | int(65536 * uniform(state))) & ((1 << bits) - 1)
        if value < n:
            return value


@kernel
def _fill_indices(state: Ints, n: int, shrinking: bool, out: Ints) -> None:
    for i in range(out.size):
        out[i] = uniform_index(state, n - i if shrinking else n)


@kernel
def _take_from_pool(pool: Ints, places: Ints) -> None:
    """Replace each place by the entry there, moving the pool's last entry into the gap."""
    for i in range(places.size):
        place = places[i]
        places[i] = pool[place]
        pool[place] = pool[pool.size - 1 - i]


def _take_from_sparse_pool(n: int, places: Ints) -> Ints:
    """Do as `_take_from_pool` while storing only the entries that have moved."""
    moved: dict[int, int] = {}
    for i, place in enumerate(places.tolist()):
        places[i] = moved.get(place, place)
        moved[place] = moved.get(n - 1 - i, n - 1 - i)
    return places


def _reject_repeats(state: Ints, n: int, size: int) -> Ints:
    kept = np.empty(0, np.int64)
    while kept.size < size:
        # Drawing only what is still lacking can never overshoot R's last draw.
        drawn = np.concatenate([kept, sample_indices(state, n, size - kept.size, replace=True)])
        kept = drawn[np.sort(np.unique(drawn, return_index=True)[1])]
    return kept
