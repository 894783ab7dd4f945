"""R's ``sample.int`` with equal probabilities. Results count from 0."""

import math

import numpy as np

from rcluster._rbase import LARGEST_INTEGER
from rcluster._rbase.stream import ROUNDING, next_word, uniform
from rcluster._runtime.arrays import Ints
from rcluster._runtime.jit import inlined, kernel, step

_LARGEST_POOL = 10**7  # above this R rejects repeats instead of keeping a pool


def sample_indices(state: Ints, n: int, size: int, replace: bool = False) -> Ints:
    """Draw `size` of ``range(n)``, spending exactly the words that R does."""
    drawn = np.empty((1, size), np.int64)
    if replace:
        _fill_indices(state, n, False, drawn)
    return (drawn if replace else repeated_samples(state, n, size, 1)).ravel()


def repeated_samples(state: Ints, n: int, size: int, count: int) -> Ints:
    """Draw `count` samples, one after another, each `size` of ``range(n)`` without replacement."""
    if n > _LARGEST_POOL and size <= n / 2:
        return np.array([_reject_repeats(state, n, size) for _ in range(count)])
    places = np.empty((count, size), np.int64)
    _fill_indices(state, n, True, places)
    if n > 100 * places.size:
        return np.array([_take_from_sparse_pool(n, row) for row in places])
    drawn = np.empty_like(places)
    _take_from_pool(np.arange(n), places, drawn)
    return drawn


@step
def uniform_index(state: Ints, n: int) -> int:
    """Draw one of ``range(n)`` by the stream's sample kind."""
    bits, value = _bits_for(n), n
    while value >= n:
        value = _candidate(state, n, bits)
    return value


@inlined
def _bits_for(n: int) -> int:
    return math.frexp(float(n - 1))[1]


@inlined
def _candidate(state: Ints, n: int, bits: int) -> int:
    """Draw a number that stands if it is below `n`, and is otherwise rejected."""
    if state[ROUNDING]:
        fraction = uniform(state)
        if n > LARGEST_INTEGER:
            fraction = (int(2.0**25 * fraction) + uniform(state)) / 2.0**25
        return int(n * fraction)
    value = 0
    for _ in range(bits // 16 + 1):
        value = ((value << 16) | (next_word(state) >> 16)) & ((1 << bits) - 1)
    return value


@kernel
def _fill_indices(state: Ints, n: int, shrinking: bool, out: Ints) -> None:
    for sample in out:
        i, left, bits = 0, n, _bits_for(n)
        while i < sample.size:  # without a branch on rejection, which cannot be foreseen
            if bits and left <= 1 << (bits - 1):
                bits = _bits_for(left)
            sample[i] = value = _candidate(state, left, bits)
            i += value < left
            left = n - i * shrinking


@kernel
def _take_from_pool(pool: Ints, places: Ints, out: Ints) -> None:
    """Take the entry at each place, moving the pool's last entry into the gap."""
    for sample in range(len(places)):
        for i, place in enumerate(places[sample]):
            out[sample, i], pool[place] = pool[place], pool[pool.size - 1 - i]
        for place in places[sample]:
            pool[place] = place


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
