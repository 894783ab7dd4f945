"""Giving every row a medoid. clara does so twice, by different rules: to score, then to label."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.distance.spaces import (
    EUCLIDEAN,
    MANHATTAN,
    ClusterRows,
    CompleteRows,
    IncompleteRows,
    JaccardRows,
    pair_cost,
    raw_sums,
)
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel, step
from rcluster._runtime.simd import (
    LANES,
    Pack,
    load,
    minimum,
    padded,
    prefetch,
    splat,
    sqrt,
    store,
    where,
)
from rcluster._runtime.threads import run_blocks

# How a sum over m of the p variables is rescaled: not at all, by p/m, or by m/p as before 2016.
UNSCALED, SCALED_UP, SCALED_DOWN = range(3)

_TIE = 1 + 1e-12


class Assignment(NamedTuple):
    """Each row's medoid and its distance from it, padded to whole packs."""

    slots: Ints
    costs: Floats


def new_assignment(n: int) -> Assignment:
    """Allocate an assignment of `n` rows."""
    return Assignment(np.empty(padded(n), np.int32), np.empty(padded(n)))


def over_rows(rows: ClusterRows, k: int, task: Callable[[int, int], None]) -> None:
    """Run a kernel that measures every row against `k` medoids."""
    run_blocks(task, rows.n, assignment_cost(rows, k), multiple=LANES)


def final_labels(rows: ClusterRows, medoids: Ints, rescaling: int) -> tuple[Ints, Ints | None]:
    """Label by R's rule; where that can miss the nearest medoid, also return it mended."""
    is_jaccard, k = isinstance(rows, JaccardRows), medoids.size
    in_r = IncompleteRows(rows.columns, rows.n, MANHATTAN) if is_jaccard else rows  # R's fault
    labels = np.empty(padded(rows.n), np.int32)
    over_rows(rows, k, partial(label, in_r, medoids, rescaling, labels))
    if isinstance(rows, CompleteRows):
        return labels[: rows.n], None
    scored, mended = new_assignment(rows.n), labels.copy()
    rescaling = UNSCALED if is_jaccard else rescaling
    over_rows(rows, k, partial(score_kernel, rows, medoids, rescaling, scored))
    over_rows(rows, k, partial(mend_labels, rows, medoids, rescaling, scored, mended))
    return labels[: rows.n], mended[: rows.n]


def nearest_medoids(rows: ClusterRows, medoids: Ints, rescaling: int) -> Assignment:
    """Assign rows to `medoids`, which may lie in spare places after them."""
    found = new_assignment(rows.n)
    rescaling = rescaling if isinstance(rows, IncompleteRows) else UNSCALED
    over_rows(rows, medoids.size, partial(score_kernel, rows, medoids, rescaling, found))
    if isinstance(rows, CompleteRows) and rows.metric == EUCLIDEAN:
        # A fit takes the root before it compares, which can make a tie.
        over_rows(rows, medoids.size, partial(label, rows, medoids, rescaling, found.slots))
    return Assignment(found.slots[: rows.n], found.costs[: rows.n])


def scores_of(rows: ClusterRows, medoids: Ints, rescaling: int, span: slice) -> Floats:
    """Return what `score` compares, (rows, medoids), for a `span` that begins a pack."""
    scores = np.empty((medoids.size, padded(count := span.stop - span.start)))
    rescaling = rescaling if isinstance(rows, IncompleteRows) else UNSCALED
    _fill_scores(rows, medoids, rescaling, span.start, scores)
    return scores[:, :count].T


@kernel
def _fill_scores(rows: ClusterRows, medoids: Ints, rescaling: int, first: int, out: Floats) -> None:
    for i in range(0, out.shape[1], LANES):
        for slot in range(medoids.size):
            store(
                out, slot, i, minimum(_score(rows, medoids[slot], first + i, rescaling), math.inf)
            )


@inlined
def assignment_cost(rows: ClusterRows, k: int) -> float:
    """Return the cost of one pass over all rows, in the units of `run_blocks`."""
    return float(rows.n) * k * pair_cost(rows)


@step
def score(
    rows: ClusterRows, medoids: Ints, rescaling: int, out: Assignment, start: int, stop: int
) -> None:
    """Find each row's first nearest medoid, comparing before the root is taken, as R does.

    A row that shares no variable with any medoid costs infinity.
    """
    for i in range(start, stop, LANES):
        for variable in range(len(rows.columns)):  # too many streams for the processor to foresee
            prefetch(rows.columns, variable, i + 2 * LANES)
        least, winner = splat(math.inf), splat(0)
        for slot in range(medoids.size):
            value = _score(rows, medoids[slot], i, rescaling)
            least, winner = minimum(value, least), where(value < least, slot, winner)
        store(out.slots, i, winner)
        store(out.costs, i, sqrt(least) if rows.metric == EUCLIDEAN else least)


score_kernel = kernel(score)


@kernel
def label(
    rows: ClusterRows, medoids: Ints, rescaling: int, labels: Ints, start: int, stop: int
) -> None:
    """Label as R does: it takes the root first and rescales after, and keeps a leading NaN."""
    for i in range(start, stop, LANES):
        least, winner = splat(math.nan), splat(0)
        for slot in range(medoids.size):
            value, shared = raw_sums(rows, medoids[slot], i)
            if rows.metric == EUCLIDEAN:
                value = sqrt(value)
            value = _rescaled(value, shared, len(rows.columns), rescaling)
            if slot == 0:
                least = value
            least, winner = minimum(value, least), where(value < least, slot, winner)
        store(labels, i, winner)


@kernel
def mend_labels(
    rows: ClusterRows,
    medoids: Ints,
    rescaling: int,
    scored: Assignment,
    labels: Ints,
    start: int,
    stop: int,
) -> None:
    """Where a label's medoid is not one of the row's nearest, use the scoring's label."""
    for i in range(start, stop, LANES):
        given, cost = load(labels, i), splat(math.nan)
        for slot in range(medoids.size):
            cost = where(given == slot, _score(rows, medoids[slot], i, rescaling), cost)
        if rows.metric == EUCLIDEAN:
            cost = sqrt(cost)
        is_nearest = cost <= load(scored.costs, i) * _TIE
        store(labels, i, where(is_nearest, given, load(scored.slots, i)))


@inlined
def _score(rows: ClusterRows, medoid: int, start: int, rescaling: int) -> Pack:
    total, shared = raw_sums(rows, medoid, start)
    return where(shared > 0, _rescaled(total, shared, len(rows.columns), rescaling), math.nan)


@inlined
def _rescaled(value: Pack, shared: Pack, p: int, rescaling: int) -> Pack:
    if rescaling == UNSCALED:
        return value
    return value * (p / shared if rescaling == SCALED_UP else shared / p)
