"""The passes over a shard that Lloyd's iteration and its result need."""

import operator
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.centres.labelling import Labels, Plan
from rcluster._algorithms.centres.totals import FixedPoint, add_by_label, move_rows
from rcluster._algorithms.sources.points import squares_to_own
from rcluster._algorithms.sources.shards import Block, Shard
from rcluster._runtime.arrays import Floats, Ints

_SQUARE_COST = 60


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
        self.labels, self.centres = Labels(plan, centres, n), centres
        self.totals: list[Ints] = []  # one for each thread that has worked; only their sum counts


def sweep(shard: Shard, plan: Plan, centres: Floats, form: FixedPoint) -> Swept:
    """Label the rows by `centres`, and total each cluster, touching only the rows that moved."""
    run = shard.cache.pop("run", None)  # put back only if the sweep is completed
    is_fresh = run is None or run.labels.plan.run != plan.run
    if is_fresh:
        del run
        run = _Run(plan, centres, shard.reader.shape[0])
    relabeller, (k, p) = run.labels.towards(centres), centres.shape

    def of_block(block: Block) -> int:
        labels = run.labels.bounds.labels[block.span]
        before = np.full_like(labels, -1) if is_fresh else labels.copy()
        distances = relabeller.relabel(block.points, block.span)
        try:
            totals = run.totals.pop()
        except IndexError:
            totals = np.zeros((k, 2, p + 1), np.int64)
        move_rows(block.points, block.weights, before, labels, form, totals)
        run.totals.append(totals)
        return distances

    distances = shard.each_block(
        of_block,
        operator.add,
        plan.transform,
        relabeller.row_cost,
        by_rows=relabeller.by_rows,
        needs_rows=relabeller.needs_rows,
    )
    run.centres, shard.cache["run"] = centres, run
    return Swept(sum(run.totals[1:], run.totals[0].copy()), distances)


def labels_of(shard: Shard, plan: Plan, centres: Floats) -> Ints:
    """Return the rows' nearest centres; from the cache, if the last sweep found them."""
    run = shard.cache.get("run")
    if run is not None and run.labels.plan.run == plan.run and np.array_equal(run.centres, centres):
        return run.labels.bounds.labels
    labels = Labels(plan._replace(most_groups=1), centres, shard.reader.shape[0])
    relabeller = labels.towards(centres)
    shard.each_block(
        lambda block: relabeller.relabel(block.points, block.span),
        operator.add,
        plan.transform,
        relabeller.row_cost,
        by_rows=relabeller.by_rows,
    )
    return labels.bounds.labels


def measure(shard: Shard, plan: Plan, centres: Floats, form: FixedPoint) -> Ints:
    """Return each cluster's totals of the weighted squares and of the rows."""
    labels = labels_of(shard, plan, centres)

    def of_block(block: Block) -> Ints:
        totals = np.zeros((len(centres), 2, 2), np.int64)
        squares = squares_to_own(block.points, centres, labels[block.span])
        add_by_label(squares, block.weights, labels[block.span], form, totals)
        return totals

    return shard.each_block(of_block, np.add, plan.transform, _SQUARE_COST * centres.shape[1])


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
    labels = labels_of(shard, plan, centres)

    def of_block(block: Block) -> Ranked:
        squares = squares_to_own(block.points, centres, labels[block.span])
        if block.weights.size:
            squares[block.weights == 0] = 0
        rows = np.flatnonzero(squares >= np.unique(squares)[-count:][0])
        return ranked(count, squares[rows], block.first + rows)

    return shard.each_block(of_block, Ranked.merge, plan.transform, _SQUARE_COST * centres.shape[1])
