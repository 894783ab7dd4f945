"""Fuzzy analysis, FANNY (Kaufman and Rousseeuw 1990, chapter 4), in R's order of arithmetic.

The default tolerance is at the level of rounding, so every bit decides the number of iterations.
Each cluster has a lane, and so adds up its terms one object after another, as in R.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rcluster._rbase.summation import sum_of
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import LINE, aligned_zeros, load_line, padded, store, unsigned
from rcluster._runtime.threads import LONGEST_BLOCK, stop_if_abandoned

_PAIR_COST = 100  # for each line of clusters


class _Sums(NamedTuple):
    """The running sums. The clusters, along the last axis, are padded to whole lines."""

    weights: Floats  # (n, k): the memberships to the power r
    pulls: Floats  # (n, k): each object's weighted distances to all others
    masses: Floats  # (k,): the total weights
    spreads: Floats  # (k,): the weighted distances of all pairs
    changes: Floats  # (k,): working space


class Fuzzy(NamedTuple):
    """The outcome, with the clusters numbered from 0 by first appearance."""

    memberships: Floats
    labels: Ints
    objective: float
    dunn: float
    iterations: int  # -1 if it did not converge


def first_memberships(n: int, k: int) -> Floats:
    """Give each object 0.9 in one cluster, going through the clusters in turn."""
    own = np.minimum(k - 1, np.arange(n) // (n // k))
    return np.where(own[:, None] == np.arange(k), 0.9 if k > 1 else 1, 0.1 / max(1, k - 1))


def fuzzy_analysis(
    matrix: Floats,
    start: Floats,
    power: float,
    limit: int,
    tolerance: float,
    advance: Callable[[int], None],
) -> Fuzzy:
    """Improve the memberships `start` (n, k) under the square `matrix` of distances."""
    n, k = start.shape
    sums = _Sums(
        *(aligned_zeros(n, padded(k, LINE)) for _ in range(2)), *aligned_zeros(3, padded(k, LINE))
    )
    _raise(np.array(start, order="C"), power, sums.weights)
    batch = max(1, LONGEST_BLOCK // (n * _PAIR_COST * padded(k, LINE) // LINE))

    def over_objects(task: Callable[..., None], *arguments: float) -> float:
        for first in range(0, n, batch):
            stop_if_abandoned()
            task(matrix, sums, first, min(first + batch, n), *arguments)
        with np.errstate(invalid="ignore", divide="ignore"):
            return float((sums.spreads[:k] / (2 * sums.masses[:k])).cumsum()[-1])

    objective, iterations = over_objects(_begin), -1
    for iteration in range(1, limit + 1):
        previous, objective = objective, over_objects(_update, k, power) if k > 1 else objective
        advance(1)
        if not abs(objective - previous) > tolerance * objective:
            iterations = iteration
            break
    _raise(sums.weights[:, :k].copy(), 1 / power, memberships := np.empty((n, k)))
    winners = memberships.argmax(axis=1)
    order = np.array(list(dict.fromkeys([*winners.tolist(), *range(k)])))
    memberships = memberships[:, order]
    dunn = (
        sums.masses[:k].cumsum()[-1]
        if power == 2
        else sum_of((memberships * memberships).ravel("F"))
    )
    return Fuzzy(memberships, order.argsort()[winners], objective, float(dunn / n), iterations)


@kernel
def _raise(values: Floats, power: float, out: Floats) -> None:
    for i in range(len(values)):
        for cluster in range(values.shape[1]):
            out[i, cluster] = values[i, cluster] ** power


@kernel
def _begin(matrix: Floats, sums: _Sums, start: int, stop: int) -> None:
    weights = sums.weights
    for i in range(start, stop):
        for line in range(0, weights.shape[1], LINE):
            own = load_line(weights, i, line)
            pull = load_line(sums.pulls, i, line)
            spread = load_line(sums.spreads, line)
            for j in range(len(weights)):
                other, distance = load_line(weights, j, line), matrix[i, unsigned(j)]
                pull, spread = pull + other * distance, spread + other * own * distance
            store(sums.pulls, i, line, pull)
            store(sums.spreads, line, spread)
            store(sums.masses, line, load_line(sums.masses, line) + own)


@kernel
def _update(matrix: Floats, sums: _Sums, start: int, stop: int, k: int, power: float) -> None:
    """Give each object in turn its best memberships, and bring the sums up to date."""
    weights, pulls = sums.weights, sums.pulls
    for i in range(start, stop):
        _reweigh(sums, i, k, power)
        for line in range(0, weights.shape[1], LINE):
            change, spread = load_line(sums.changes, line), load_line(sums.spreads, line)
            for j in range(len(weights)):  # the object itself, at distance 0, adds nothing
                term = change * matrix[i, unsigned(j)]
                store(pulls, j, line, load_line(pulls, j, line) + term)
                spread = spread + 2 * load_line(weights, j, line) * term
            store(sums.spreads, line, spread)


@inlined
def _reweigh(sums: _Sums, i: int, k: int, power: float) -> None:
    shares, total, negative = sums.changes, 0.0, 0.0
    for v in range(k):
        mass = sums.masses[v]
        shares[v] = (mass / (sums.pulls[i, v] - sums.spreads[v] / (2 * mass))) ** (1 / (power - 1))
        total += shares[v]
    for v in range(k):
        shares[v] /= total
        negative += shares[v] if shares[v] < 0 else 0.0
    for v in range(k):
        weight = (shares[v] / (1 - negative)) ** power if shares[v] > 0 else 0.0
        sums.changes[v], sums.weights[i, v] = weight - sums.weights[i, v], weight
        sums.masses[v] += sums.changes[v]
