"""Choosing many seeds among candidates: lazy greedy facility location (Minoux 1978).

Greedy k-means++ tries each seed on every candidate, which is quadratic in k. Here a seed is tried
only on those that count it among their nearest neighbours.
"""

from typing import NamedTuple

import numpy as np

from rcluster._algorithms.assignment.codebook import Codebook
from rcluster._algorithms.assignment.searches import search_matrix
from rcluster._rbase.heaps import sift_down
from rcluster._runtime.arrays import Bools, Floats, Ints
from rcluster._runtime.jit import inlined, kernel

_NEIGHBOURS = 12
_STAGES = (0.75, 0.9, 0.97, 1)  # the share of the seeds that is chosen by the end of each


class _Served(NamedTuple):
    """For each candidate, those to which it is a near neighbour, as compressed rows."""

    starts: Ints
    others: Ints
    costs: Floats  # of each other, if this one is its seed


def cover(rows: Floats, weights: Floats, k: int) -> Ints:
    """Choose `k` of the distinct `rows`, each time the one that saves the most."""
    n, (neighbours, squares) = len(rows), search_matrix(rows, Codebook(rows), _NEIGHBOURS)
    order, links = neighbours.argsort(axis=None, kind="stable"), squares * weights[:, None]
    starts = np.append(0, np.bincount(neighbours.ravel(), minlength=n).cumsum())
    served = _Served(starts, order // _NEIGHBOURS, links.ravel()[order])
    # A candidate without a seed among its neighbours costs at least as much as the last of them.
    # Between the stages that guess gives way to the truth, so that no remote group is left out.
    costs, is_seed = links[:, -1].copy(), np.zeros(n, np.bool_)
    for share in _STAGES:
        others, chosen = np.flatnonzero(~is_seed), np.flatnonzero(is_seed)
        unserved = np.flatnonzero(~is_seed[neighbours].any(axis=1))
        if chosen.size and unserved.size:
            _, to_seeds = search_matrix(rows[unserved], Codebook(rows[chosen]), 1)
            costs[unserved] = to_seeds[:, 0] * weights[unserved]
        _choose(
            served, costs, others, np.empty(others.size), round(share * k) - chosen.size, is_seed
        )
    return np.flatnonzero(is_seed)


@kernel
def _choose(
    served: _Served, costs: Floats, heap: Ints, changes: Floats, count: int, is_seed: Bools
) -> None:
    """Take `count` seeds from `heap`. Savings only shrink, so a stale one is a bound."""
    size = heap.size
    for place in range(size - 1, -1, -1):
        changes[place] = _change(served, costs, heap[place])
        sift_down(changes, heap, place, size)
    while size > heap.size - count:
        best = heap[0]
        change = _change(served, costs, best)
        if change > changes[0]:
            changes[0] = change
        else:
            is_seed[best], size = True, size - 1
            changes[0], heap[0] = changes[size], heap[size]
            for link in range(served.starts[best], served.starts[best + 1]):
                costs[served.others[link]] = min(costs[served.others[link]], served.costs[link])
        sift_down(changes, heap, 0, size)


@inlined
def _change(served: _Served, costs: Floats, seed: int) -> float:
    change = 0.0
    for link in range(served.starts[seed], served.starts[seed + 1]):
        change += min(served.costs[link] - costs[served.others[link]], 0.0)
    return change
