"""Agglomeration by the updates of Lance and Williams (1967), with R's arithmetic and ties.

A cluster is named by its smallest object. Each remembers its nearest cluster among those with
larger names, and looks again only when that partner is joined. For hclust it looks at once, which
is what settles R's ties. The ties of agnes depend on no history, so where many lose their partner
at once, as equal rows do, the old distance is a lower bound until it is the least (Müllner 2011).
"""

import math
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.distance.spaces import first_pair
from rcluster._algorithms.distance.storage import new_condensed
from rcluster._algorithms.trees.single import untied_single_linkage
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel, step
from rcluster._runtime.progress import Progress
from rcluster._runtime.simd import (
    LANES,
    count_from,
    load,
    minimum,
    prefetch_value,
    smallest_lane,
    splat,
    unsigned,
    where,
)
from rcluster._runtime.threads import LONGEST_BLOCK, run_blocks

SINGLE, COMPLETE, AVERAGE, MCQUITTY, WARD, WARD_SQUARED, MEDIAN, CENTROID = range(8)
# agnes groups the terms of two of those otherwise, and adds two with free coefficients.
SHARED_AVERAGE, ROOTED_WARD, FLEXIBLE, FLEXIBLE_AVERAGE = range(8, 12)

_LOOK_AHEAD = 24
_LOST, _MOST_AT_ONCE = -1, 8
_UPDATE_COST, _COPY_COST, _SEARCH_COST = 500, 100, 50


class NotFinite(Exception):
    """A distance, given or updated, is missing or infinite."""


class Rule(NamedTuple):
    """How to update distances and break ties."""

    method: int
    prefers_last: bool = False  # agnes takes the largest names on ties; hclust the smallest
    coefficients: tuple[float, float, float, float] = (0.0, 0.0, 0.0, 0.0)


class Joins(NamedTuple):
    """The steps of an agglomeration: the two names joined, the smaller first, and the height."""

    names: Ints  # (n - 1, 2)
    heights: Floats  # (n - 1,)


class _Forest(NamedTuple):
    values: Floats  # (n (n - 1) / 2,): condensed distances between the live clusters
    live: Ints  # their names, ascending
    barred: Floats  # 0 for a live name, else infinite
    sizes: Floats
    partners: Ints  # `_LOST` where it is yet to be looked for again
    gaps: Floats  # the distance to the partner
    stale: Ints


def agglomerate(values: Floats, n: int, rule: Rule, sizes: Floats | None = None) -> Joins:
    """Join `n` objects, whose condensed distances are `values`, until one is left."""
    if rule.method == SINGLE and (untied := untied_single_linkage(values, n)):
        return Joins(*untied)
    forest = _Forest(
        values=new_condensed(n, spare=LANES),
        live=np.minimum(np.arange(n + _LOOK_AHEAD), n - 1),
        barred=np.where(np.arange(n + LANES) < n, 0.0, np.inf),
        sizes=np.ones(n) if sizes is None else sizes.copy(),
        partners=np.zeros(n, np.int64),
        gaps=np.full(n + LANES, np.inf),
        stale=np.empty(n, np.int64),
    )
    forest.values[values.size :] = 0

    def prepare(start: int, stop: int) -> None:
        pairs = slice(first_pair(n, start), first_pair(n, stop))
        if rule.method == WARD_SQUARED:
            with np.errstate(over="ignore"):
                np.square(values[pairs], out=forest.values[pairs])
        else:
            forest.values[pairs] = values[pairs]
        if not _refresh_all(forest, rule, start, stop):
            raise NotFinite

    run_blocks(prepare, n, values.size * _COPY_COST)
    joins = Joins(np.empty((n - 1, 2), np.int64), np.empty(n - 1))
    done = 0
    with Progress("tree", "joins", n - 1) as progress:
        while done < n - 1:
            before, done = done, _join(forest, rule, joins, done)
            if done < 0:
                raise NotFinite
            progress.advance(done - before)
    return joins._replace(heights=np.sqrt(joins.heights)) if rule.method == WARD_SQUARED else joins


@kernel
def _refresh_all(forest: _Forest, rule: Rule, start: int, stop: int) -> bool:
    """Find the first partners; return whether the distances that were read are finite."""
    n, faults = forest.sizes.size, 0
    for name in range(start, stop):
        _refresh(forest, name, rule.prefers_last)
        for value in forest.values[first_pair(n, name) : first_pair(n, name + 1)]:
            faults += not abs(value) < math.inf
    return faults == 0


@kernel
def _join(forest: _Forest, rule: Rule, joins: Joins, first_step: int) -> int:
    """Make joins for a while; return how many are done, or -1 if a height is not finite."""
    values, live, sizes, gaps = forest.values, forest.live, forest.sizes, forest.gaps
    n, last, allowance = sizes.size, rule.prefers_last, LONGEST_BLOCK
    for step_number in range(first_step, n - 1):
        while True:  # each round finds a partner that was lost
            if allowance < 0:
                return step_number
            a, z = _least(gaps, 0, forest.barred, 0, n, last)
            if forest.partners[a] != _LOST:
                break
            _refresh(forest, a, last)
            allowance -= n * _SEARCH_COST
        if not abs(z) < math.inf:
            return -1
        b = forest.partners[a]
        joins.names[step_number, 0], joins.names[step_number, 1] = a, b
        joins.heights[step_number], forest.barred[b] = z, math.inf

        n_stale, kept = 0, 0
        for place in range(n - step_number):
            # Columns of the triangle are read a cache line apart, so ask for them early.
            ahead = live[unsigned(place + _LOOK_AHEAD)]
            if ahead < b:
                prefetch_value(values, _position(n, ahead, b))
                prefetch_value(values, _position(n, ahead, a))
            live[unsigned(kept)] = q = live[unsigned(place)]
            kept += q != b
            if q == a or q == b:
                continue
            to_a, to_b = unsigned(_position(n, q, a)), unsigned(_position(n, q, b))
            name = unsigned(q)
            values[to_a] = new = _updated(
                rule, values[to_a], values[to_b], z, sizes[a], sizes[b], sizes[name]
            )
            if q < a and new < gaps[name]:
                forest.partners[name], gaps[name] = a, new
            elif forest.partners[name] == a or forest.partners[name] == b:
                forest.stale[n_stale] = q
                n_stale += 1
            elif last and _LOST < forest.partners[name] < a and new == gaps[name]:
                forest.partners[name] = a
        sizes[a] += sizes[b]
        _refresh(forest, a, last)
        defers = last and n_stale > _MOST_AT_ONCE
        for q in forest.stale[:n_stale]:
            if defers:
                forest.partners[q] = _LOST
            else:
                _refresh(forest, q, last)
        allowance -= n * (_UPDATE_COST + (0 if defers else n_stale) * _SEARCH_COST)
    return n - 1


@inlined
def _position(n: int, first: int, second: int) -> int:
    low, high = min(first, second), max(first, second)
    return (low * (2 * n - 3 - low) >> 1) + high - 1


@inlined
def _updated(rule: Rule, x: float, y: float, z: float, a: float, b: float, q: float) -> float:
    """Return a cluster's distance to the join of two at x and y from it and z from each other."""
    method, (first, second, beta, gamma) = rule.method, rule.coefficients
    if method == SINGLE:
        return min(x, y)
    if method == COMPLETE:
        return max(x, y)
    if method == AVERAGE:
        return (a * x + b * y) / (a + b)
    if method == MCQUITTY:
        return (x + y) / 2
    if method == MEDIAN:
        return ((x + y) - z / 2) / 2
    if method == CENTROID:
        return (a * x + b * y - a * b * z / (a + b)) / (a + b)
    if method == SHARED_AVERAGE:
        return a / (a + b) * x + b / (a + b) * y
    if method == FLEXIBLE:
        return first * x + second * y + beta * z + gamma * abs(x - y)
    if method == FLEXIBLE_AVERAGE:
        return first * a / (a + b) * x + second * b / (a + b) * y + beta * z + gamma * abs(x - y)
    total = a + b + q
    if method == ROOTED_WARD:
        return math.sqrt((a + q) / total * x * x + (b + q) / total * y * y - q / total * z * z)
    return ((a + q) * x + (b + q) * y - q * z) / total


@inlined
def _refresh(forest: _Forest, name: int, last: bool) -> None:
    n = forest.sizes.size
    shift = first_pair(n, name) - name - 1
    forest.partners[name], forest.gaps[name] = _least(
        forest.values, shift, forest.barred, name + 1, n, last
    )


@step
def _least(
    values: Floats, shift: int, barred: Floats, start: int, stop: int, last: bool
) -> tuple[int, float]:
    """Return the first or last live name with the least ``values[shift + name]``, and that."""
    least, winner, sign = splat(math.inf), splat(stop - 1), -1 if last else 1
    for i in range(start, stop, LANES):
        found = load(values, shift + i) + load(barred, i)
        wins = (found <= least) & (found < math.inf) if last else found < least
        least, winner = minimum(found, least), where(wins, count_from(i), winner)
    value = smallest_lane(least)
    return sign * int(smallest_lane(where(least == value, sign * winner, math.inf))), value
