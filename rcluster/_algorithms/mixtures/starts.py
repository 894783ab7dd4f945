"""The partitions from which EM starts.

Several columns are agglomerated by likelihood (Fraley 1998) on the scaled components of Scrucca
and Raftery (2015). One column is cut at its quantiles.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.mixtures.factorisations import EPSILON
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel, step
from rcluster._runtime.threads import LONGEST_BLOCK, stop_if_abandoned


class _Slots(NamedTuple):
    """The clusters that are left, in the first slots. Which slot is whose decides ties."""

    sizes: Floats
    centres: Floats
    traces: Floats
    scores: Floats
    first_rows: Floats  # (n, p): of each scatter matrix, all that R keeps of an older cluster's
    members: Ints  # one row of each
    costs: Floats  # (n, n): of joining a slot to an earlier one
    partners: Ints  # each slot's cheapest earlier one
    cheapest: Floats
    newest: Floats  # (p, p): the last union's whole scatter
    newest_slot: Ints  # (1,)
    union: Floats  # (p + 1, p): working space, for a scatter and a difference of centres
    joins: Ints  # (n, 2): the members of the pair that was joined when so many others were left
    prior: float
    is_ward: bool


def starting_partitions(variables: Floats, counts: Sequence[int], is_wide: bool) -> list[Ints]:
    """Return labels from 0 for each number of groups in `counts`, which rise from 2."""
    if len(variables) == 1:
        return [_by_quantiles(variables[0], g) for g in counts]
    joins = _agglomerate(_scaled_components(variables), counts[0], is_wide)
    return [_cut(joins, g) for g in counts]


def _by_quantiles(values: Floats, g: int) -> Ints:
    ordered, n = np.sort(values), values.size
    for m in range(g + 1, max(g + 1, 4 * n) + 1 if ordered[0] < ordered[-1] else 0):
        places = 1 + (n - 1) * np.minimum(np.arange(m) * (1 / (m - 1)), 1)
        low, high = (ordered[edge(places).astype(int) - 1] for edge in (np.floor, np.ceil))
        share = places % 1
        edges = np.unique(np.where(low == high, low, (1 - share) * low + share * high))
        if edges.size > g:
            narrowest = np.argsort(np.diff(edges), kind="stable")[: edges.size - g - 1]
            return np.searchsorted(np.delete(edges, narrowest)[1:-1], values, side="right")
    return np.zeros(n, np.int64)  # the empty classes make every fit fail


def _scaled_components(variables: Floats) -> Floats:
    varying = variables[np.ptp(variables, axis=1) > 0].T
    standard = (varying - varying.mean(axis=0)) / varying.std(axis=0, ddof=1)
    _, singular, axes = np.linalg.svd(standard, full_matrices=False)
    return np.ascontiguousarray(standard @ (axes[singular > 0].T / np.sqrt(singular[singular > 0])))


def _agglomerate(rows: Floats, fewest: int, is_ward: bool) -> Ints:
    n, p = rows.shape
    prior = max(float((rows**2).sum()) / max(1, n * p), EPSILON)
    slots = _Slots(
        np.ones(n),
        rows,
        np.zeros(n),
        np.full(n, math.log(prior)),
        np.zeros((n, p)),
        np.arange(n),
        np.zeros((n, n)),
        np.zeros(n, np.int64),
        np.full(n, np.inf),
        np.zeros((p, p)),
        np.array([-1]),
        np.zeros((p + 1, p)),
        np.zeros((n, 2), np.int64),
        prior,
        is_ward,
    )
    batch = 1 + LONGEST_BLOCK // (50 * n * (20 + p**3))
    for left in range(n, fewest, -batch):
        stop_if_abandoned()
        _join(slots, left, max(fewest, left - batch))
    return slots.joins


def _cut(joins: Ints, g: int) -> Ints:
    roots = np.arange(len(joins))
    roots[joins[g:, 1]] = joins[g:, 0]
    for _ in range(len(joins).bit_length()):
        roots = roots[roots]
    _, first_rows, groups = np.unique(roots, return_index=True, return_inverse=True)
    return first_rows.argsort().argsort()[groups]


@kernel
def _join(slots: _Slots, left: int, target: int) -> None:
    """Join the cheapest pairs until `target` clusters are left. The latest of a tie wins."""
    costs, partners, cheapest = slots.costs, slots.partners, slots.cheapest
    if left == len(costs):
        for j in range(1, left):
            for i in range(j):
                costs[j, i] = _cost(slots, i, j)
            _find_partner(slots, j)
    for last in range(left - 1, target - 1, -1):
        j = 1
        for slot in range(2, last + 1):
            j = slot if cheapest[slot] <= cheapest[j] else j
        i = partners[j]
        slots.joins[last, 0], slots.joins[last, 1] = slots.members[i], slots.members[j]
        _unite(slots, i, j)
        _move(slots, last, j)
        for other in range(last):
            if other != i:
                costs[max(i, other), min(i, other)] = _cost(slots, i, other)
        for slot in range(max(i, 1), last):
            if slot in (i, j) or partners[slot] in (i, j):
                _find_partner(slots, slot)
                continue
            for changed in (i, j):
                best = cheapest[slot], -partners[slot]
                if changed < slot and (costs[slot, changed], -changed) < best:
                    cheapest[slot], partners[slot] = costs[slot, changed], changed


@step
def _find_partner(slots: _Slots, j: int) -> None:
    best, partner = math.inf, 0
    for i in range(j):
        if slots.costs[j, i] <= best:
            best, partner = slots.costs[j, i], i
    slots.cheapest[j], slots.partners[j] = best, partner


@inlined
def _between(slots: _Slots, a: int, b: int) -> float:
    """Return the sum of squares between two clusters, and leave their centres' difference."""
    p, total = len(slots.newest), 0.0
    for u in range(p):
        slots.union[p, u] = difference = slots.centres[a, u] - slots.centres[b, u]
        total += difference * difference
    return slots.sizes[a] * slots.sizes[b] / (slots.sizes[a] + slots.sizes[b]) * total


@inlined
def _scatter_of_union(slots: _Slots, a: int, b: int) -> None:
    """Fill the lower triangle of `union`, after `_between`."""
    union, rows, p = slots.union, slots.first_rows, len(slots.newest)
    weight = slots.sizes[a] * slots.sizes[b] / (slots.sizes[a] + slots.sizes[b])
    for u in range(p):
        for v in range(u + 1):
            union[u, v] = weight * union[p, u] * union[p, v]
    for slot in (a, b):
        if slot == slots.newest_slot[0]:
            for u in range(p):
                for v in range(u + 1):
                    union[u, v] += slots.newest[u, v]
        elif rows[slot, 0] != 0:
            for v in range(p):
                factor = min(v + 1.0, slots.sizes[slot] - 1) * rows[slot, v] / rows[slot, 0]
                for u in range(v, p):
                    union[u, v] += factor * rows[slot, u]


@inlined
def _cost(slots: _Slots, a: int, b: int) -> float:
    between, union, p = _between(slots, a, b), slots.union, len(slots.newest)
    if slots.is_ward:
        return between
    size, determinant = slots.sizes[a] + slots.sizes[b], 0.0
    if size > max(p, 2) and p > 0:
        _scatter_of_union(slots, a, b)
        determinant = 1.0
        for u in range(p - 1, -1, -1):  # Gaussian elimination
            if not union[u, u] > 0:
                determinant = 0.0
                break
            determinant *= union[u, u] / size
            inverse = 1 / union[u, u]
            for v in range(u):
                factor = union[u, v] * inverse
                for w in range(v + 1):
                    union[v, w] -= factor * union[u, w]
    trace = slots.traces[a] + slots.traces[b] + between
    score = size * math.log(determinant + (trace + slots.prior) / size)
    return score - (slots.scores[a] + slots.scores[b])


@step
def _unite(slots: _Slots, i: int, j: int) -> None:
    slots.traces[i] += slots.traces[j] + _between(slots, i, j)
    slots.scores[i] = slots.costs[j, i] + slots.scores[i] + slots.scores[j]
    if len(slots.newest):
        _scatter_of_union(slots, i, j)
    size = slots.sizes[i] + slots.sizes[j]
    for u in range(len(slots.newest)):
        slots.centres[i, u] -= slots.sizes[j] / size * slots.union[-1, u]
        slots.first_rows[i, u] = slots.union[u, 0]
        for v in range(u + 1):
            slots.newest[u, v] = slots.union[u, v]
    slots.sizes[i], slots.newest_slot[0] = size, i


@step
def _move(slots: _Slots, last: int, j: int) -> None:
    for values in (slots.sizes, slots.traces, slots.scores):
        values[j] = values[last]
    slots.members[j] = slots.members[last]
    for u in range(len(slots.newest)):
        slots.centres[j, u] = slots.centres[last, u]
        slots.first_rows[j, u] = slots.first_rows[last, u]
    for other in range(last):
        slots.costs[max(j, other), min(j, other)] = slots.costs[last, other]
