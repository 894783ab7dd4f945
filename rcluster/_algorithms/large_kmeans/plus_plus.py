"""Greedy k-means++ (Arthur and Vassilvitskii 2007), on rows in memory."""

import math

import numpy as np

from rcluster._algorithms.distance.spaces import (
    EUCLIDEAN,
    CompleteRows,
    Space,
    distances,
    pair_cost,
)
from rcluster._algorithms.distance.storage import quickest_to_reread
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import LANES, load, minimum, padded, store
from rcluster._runtime.threads import run_blocks


def plus_plus(columns: Floats, weights: Floats, k: int, rng: np.random.Generator) -> Ints:
    """Choose `k` rows, given as padded `columns`; some twice if too few are distinct.

    Each is the best of a few rows drawn in proportion to their cost under those chosen before.
    """
    n, trials = weights.size, 2 + int(math.log(k))
    space: Space = CompleteRows(columns, n, EUCLIDEAN)
    if k * trials > n // 2:
        space = quickest_to_reread(space)
    padded_weights, costs = np.zeros(padded(n)), np.full(padded(n), np.inf)
    padded_weights[:n], outcomes = weights, np.empty((trials, padded(n)))
    chosen, chances = np.zeros(k, np.int64), weights.cumsum()
    for place in range(k):
        if chances[-1] == 0:
            chosen[place:] = chosen[0]
            break
        drawn = chances.searchsorted((1 - rng.random(trials if place else 1)) * chances[-1])
        _try_in_parallel(space, drawn, padded_weights, costs, outcomes)
        best = outcomes[: drawn.size, :n].sum(axis=1).argmin()
        chosen[place], costs[:] = drawn[best], outcomes[best]
        chances = costs[:n].cumsum()
    return chosen


def _try_in_parallel(
    space: Space, drawn: Ints, weights: Floats, costs: Floats, out: Floats
) -> None:
    run_blocks(
        lambda start, stop: _try(space, drawn, weights, costs, out, start, stop),
        space.n,
        drawn.size * space.n * pair_cost(space),
        multiple=LANES,
    )


@kernel
def _try(
    space: Space, drawn: Ints, weights: Floats, costs: Floats, out: Floats, start: int, stop: int
) -> None:
    """Find what every row would cost if each of `drawn` were added."""
    for i in range(start, stop, LANES):
        for trial, row in enumerate(drawn):
            distance = distances(space, row, i)
            store(out, trial, i, minimum(distance * distance * load(weights, i), load(costs, i)))
