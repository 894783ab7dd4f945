"""The passes over a shard that Lloyd's iteration and its result need.

Those that dispatch on the shard have a version for each other kind of shard, such as the GPU's.
"""

import operator
from collections.abc import Callable
from functools import singledispatch
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rcluster._algorithms.assignment.methods import Plan, Relabeller, new_labels
from rcluster._algorithms.large_kmeans.exact_sums import FixedPoint, add_by_label, move_rows
from rcluster._algorithms.shards.source import Block, Shard
from rcluster._algorithms.shards.transforms import points_in, squares_to_own
from rcluster._runtime.arrays import Floats, Ints

_Result = TypeVar("_Result")

_SQUARE_COST, _BOUND_COST = 50, 100


class Swept(NamedTuple):
    """The clusters' totals after a sweep, and how many distances it took."""

    totals: Ints
    distances: int

    def merge(self, other: "Swept") -> "Swept":
        """Combine two shards."""
        return Swept(self.totals + other.totals, self.distances + other.distances)


class _Run:
    """What a shard remembers of the run in hand."""

    def __init__(self, plan: Plan, centres: Floats, n: int) -> None:
        self.plan, self.centres, self.labels = plan, centres, new_labels(plan, centres, n)
        self.share_measured = 1.0  # of the distances, in the last sweep
        self.totals: list[Ints] = []  # one for each thread that has worked; only their sum counts


@singledispatch
def sweep(shard: Shard, plan: Plan, centres: Floats, form: FixedPoint) -> Swept:
    """Label the rows by `centres`, and total each cluster, touching only the rows that moved."""
    run = shard.cache.pop("run", None)  # put back only if the sweep is completed
    is_fresh = run is None or run.plan.run != plan.run
    if is_fresh:
        del run
        run = _Run(plan, centres, shard.reader.shape[0])
    relabeller = run.labels.towards(centres)

    def of_block(block: Block) -> int:
        points, labels = points_in(shard, block, plan.transform), run.labels.values[block.span]
        before = np.full_like(labels, -1) if is_fresh else labels.copy()
        distances = relabeller.relabel(points, block.span)
        try:
            totals = run.totals.pop()
        except IndexError:
            totals = form.zeros(len(centres))
        move_rows(points, block.weights, before, labels, False, form, totals)
        run.totals.append(totals)
        return distances

    distances = shard.each_block(
        of_block,
        operator.add,
        relabeller.row_cost * run.share_measured + _BOUND_COST,
        by_rows=relabeller.by_rows,
        needs_rows=relabeller.needs_rows,
    )
    run.share_measured = distances / (shard.reader.shape[0] * len(centres))
    run.centres, shard.cache["run"] = centres, run
    return Swept(sum(run.totals[1:], run.totals[0].copy()), distances)


@singledispatch
def labels_of(shard: Shard, plan: Plan, centres: Floats) -> Ints:
    """Return the rows' nearest centres; from the cache, if the last sweep found them."""
    labels, relabeller = _labels_for(shard, plan, centres)
    if relabeller is not None:
        shard.each_block(
            lambda block: relabeller.relabel(points_in(shard, block, plan.transform), block.span),
            operator.add,
            relabeller.row_cost,
            by_rows=relabeller.by_rows,
        )
    return labels


class Nearest(NamedTuple):
    """The nearest centres of some consecutive rows, and their squared distances from them."""

    labels: Ints
    squares: Floats
    span: slice  # within the shard


@singledispatch
def fold_nearest(
    shard: Shard,
    plan: Plan,
    centres: Floats,
    task: Callable[[Nearest], _Result],
    merge: Callable[[_Result, _Result], _Result],
) -> _Result:
    """Merge `task` over the blocks, in one pass."""
    labels, relabeller = _labels_for(shard, plan, centres)

    def of_block(block: Block) -> _Result:
        points = points_in(shard, block, plan.transform)
        if relabeller is not None:
            relabeller.relabel(points, block.span)
        own = labels[block.span]
        return task(Nearest(own, squares_to_own(points, centres, own), block.span))

    cost = _SQUARE_COST * centres.shape[1] + (relabeller.row_cost if relabeller else 0)
    by_rows = relabeller is not None and relabeller.by_rows
    return shard.each_block(of_block, merge, cost, by_rows=by_rows)


def swept_to(shard: Shard, plan: Plan, centres: Floats) -> Any:
    """Return what the shard remembers of this run, if its last sweep was to these centres."""
    run = shard.cache.get("run")
    return (
        run if run and run.plan.run == plan.run and np.array_equal(run.centres, centres) else None
    )


def _labels_for(shard: Shard, plan: Plan, centres: Floats) -> tuple[Ints, Relabeller | None]:
    """Return an array of labels, and the sweep that must fill it unless it is right already."""
    if run := swept_to(shard, plan, centres):
        return run.labels.values, None
    labels = new_labels(plan, centres, shard.reader.shape[0], single_sweep=True)
    return labels.values, labels.towards(centres) if len(centres) > 1 else None


def measure(shard: Shard, plan: Plan, centres: Floats, form: FixedPoint) -> Ints:
    """Return each cluster's totals of the weighted squares and of the rows."""

    def of_block(found: Nearest) -> Ints:
        totals = form.zeros_by_label(len(centres))
        add_by_label(found.squares, shard.weights[found.span], found.labels, form, totals)
        return totals

    return fold_nearest(shard, plan, centres, of_block, np.add)


class Ranked(NamedTuple):
    """The rows with the `count` greatest distinct keys; the first of each on ties."""

    count_: int
    keys: Floats
    positions: Ints

    def merge(self, other: "Ranked") -> "Ranked":
        """Combine two sets of rows."""
        return ranked(
            self.count_, np.r_[self.keys, other.keys], np.r_[self.positions, other.positions]
        )


def ranked(count: int, keys: Floats, positions: Ints) -> Ranked:
    """Keep the best rows among those whose key is positive."""
    order = np.lexsort((positions, -keys))
    keys, positions = keys[order], positions[order]
    kept = np.flatnonzero((keys > 0) & (np.diff(keys, prepend=np.inf) != 0))[:count]
    return Ranked(count, keys[kept], positions[kept])


def farthest(shard: Shard, plan: Plan, centres: Floats, count: int) -> Ranked:
    """Find the rows farthest from their centres. Their distances differ, so the rows do too."""

    def of_block(found: Nearest) -> Ranked:
        squares = found.squares
        if shard.weights.size:
            squares[shard.weights[found.span] == 0] = 0
        rows = np.flatnonzero(squares >= np.unique(squares)[-count:][0])
        return ranked(count, squares[rows], shard.offset + found.span.start + rows)

    return fold_nearest(shard, plan, centres, of_block, Ranked.merge)
