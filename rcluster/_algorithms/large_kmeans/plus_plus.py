"""Greedy k-means++ (Arthur and Vassilvitskii 2007), on rows in memory."""

import math
from collections.abc import Callable

import numpy as np

from rcluster._algorithms.assignment.codebook import Codebook
from rcluster._algorithms.assignment.searches import distances_to_all
from rcluster._algorithms.distance.spaces import (
    EUCLIDEAN,
    CompleteRows,
    Space,
    distances,
    pair_cost,
)
from rcluster._algorithms.distance.storage import quickest_to_reread
from rcluster._algorithms.shards.local import in_memory
from rcluster._algorithms.shards.sparse_rows import SparseRows
from rcluster._algorithms.shards.transforms import Transform, values_of
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import LANES, load, minimum, padded, store
from rcluster._runtime.threads import run_blocks

# Writes what every row would cost, were each of the drawn rows added: (drawn, costs, out).
_Trial = Callable[[Ints, Floats, Floats], None]


def plus_plus(columns: Floats, weights: Floats, k: int, rng: np.random.Generator) -> Ints:
    """Choose `k` rows, given as padded `columns`; some twice if too few are distinct."""
    n = weights.size
    space: Space = CompleteRows(columns, n, EUCLIDEAN)
    if k * _trial_count(k) > n // 2:
        space = quickest_to_reread(space)
    padded_weights = np.append(weights, np.zeros(padded(n) - n))

    def trial(drawn: Ints, costs: Floats, out: Floats) -> None:
        run_blocks(
            lambda start, stop: _try(space, drawn, padded_weights, costs, out, start, stop),
            n,
            drawn.size * n * pair_cost(space),
            multiple=LANES,
        )

    return greedily(trial, weights, k, rng)


def sparse_plus_plus(
    rows: SparseRows, transform: Transform, weights: Floats, k: int, rng: np.random.Generator
) -> Ints:
    """Like `plus_plus`, for sparse `rows`."""
    shard = in_memory(rows).shard

    def trial(drawn: Ints, costs: Floats, out: Floats) -> None:
        codebook = Codebook(values_of(rows[drawn], transform))
        found = distances_to_all(shard, transform, codebook, np.float64).T
        np.minimum(found * found * weights, costs[: len(rows)], out=out[: drawn.size, : len(rows)])

    return greedily(trial, weights, k, rng)


def _trial_count(k: int) -> int:
    return 2 + int(math.log(k))


def greedily(trial: _Trial, weights: Floats, k: int, rng: np.random.Generator) -> Ints:
    """Each seed is the best of a few rows drawn in proportion to their cost under those before."""
    n, trials = weights.size, _trial_count(k)
    costs, outcomes = np.full(padded(n), np.inf), np.empty((trials, padded(n)))
    chosen, chances = np.zeros(k, np.int64), weights.cumsum()
    for place in range(k):
        if chances[-1] == 0:
            chosen[place:] = chosen[0]
            break
        drawn = chances.searchsorted((1 - rng.random(trials if place else 1)) * chances[-1])
        trial(drawn, costs, outcomes)
        best = outcomes[: drawn.size, :n].sum(axis=1).argmin()
        chosen[place], costs[:] = drawn[best], outcomes[best]
        chances = costs[:n].cumsum()
    return chosen


@kernel
def _try(
    space: Space, drawn: Ints, weights: Floats, costs: Floats, out: Floats, start: int, stop: int
) -> None:
    """Find what every row would cost if each of `drawn` were added."""
    for i in range(start, stop, LANES):
        for trial, row in enumerate(drawn):
            distance = distances(space, row, i)
            store(out, trial, i, minimum(distance * distance * load(weights, i), load(costs, i)))
