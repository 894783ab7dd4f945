"""The passes over a shard that Lloyd's iteration and its result need.

Those that dispatch on the shard have a version for each other kind of shard, such as the GPU's.
"""

import operator
import threading
from collections.abc import Callable
from functools import singledispatch
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rcluster._algorithms.assignment.codebook import Codebook
from rcluster._algorithms.assignment.methods import Plan, new_labels
from rcluster._algorithms.assignment.searches import search
from rcluster._algorithms.large_kmeans.exact_sums import FixedPoint, add_by_label, move_rows
from rcluster._algorithms.shards.source import Block, Shard
from rcluster._algorithms.shards.transforms import Transform, directionless, points_in
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.options import settings

_Result = TypeVar("_Result")

_BOUND_COST = 100
_MOST_SPARE_BYTES = 2**24  # for the threads' own totals; they take turns at larger ones


class Swept(NamedTuple):
    """The clusters' totals after a sweep, and how many distances it took."""

    totals: Ints
    distances: int

    def merge(self, other: "Swept") -> "Swept":
        """Combine two shards."""
        return Swept(self.totals + other.totals, self.distances + other.distances)


class _Run:
    """What a shard remembers of the run in hand."""

    def __init__(self, plan: Plan, centres: Floats, form: FixedPoint, shard: Shard) -> None:
        self.plan, self.centres, self.labels = plan, centres, new_labels(plan, centres, shard)
        self.share_measured = 1.0  # of the distances, in the last sweep
        totals = [form.zeros(len(centres))]
        copies = min(settings.thread_count, _MOST_SPARE_BYTES // totals[0].nbytes + 1)
        self.totals = totals + [form.zeros(len(centres)) for _ in range(copies - 1)]
        self.free: SimpleQueue[Ints] = SimpleQueue()  # a thread takes any; only their sum counts
        for each in self.totals:
            self.free.put(each)


@singledispatch
def sweep(shard: Shard, plan: Plan, centres: Floats, form: FixedPoint) -> Swept:
    """Label the rows by `centres`, and total each cluster, touching only the rows that moved.

    The totals hold until the next sweep.
    """
    run = shard.cache.pop("run", None)  # put back only if the sweep is completed
    is_fresh = run is None or run.plan.run != plan.run
    if is_fresh:
        del run
        run = _Run(plan, centres, form, shard)
    relabeller = run.labels.towards(centres)

    def of_block(block: Block) -> int:
        points, labels = points_in(shard, block, plan.transform), run.labels.values[block.span]
        before = np.full_like(labels, -1) if is_fresh else labels.copy()
        distances = relabeller.relabel(points, block.span)
        labels[directionless(points)] = 0
        totals = run.free.get()
        try:
            move_rows(points, block.weights, before, labels, False, form, totals)
        finally:
            run.free.put(totals)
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
    return Swept(sum(run.totals[1:], run.totals[0]), distances)


@singledispatch
def labels_of(shard: Shard, plan: Plan, centres: Floats) -> Ints:
    """Return the rows' nearest centres; from the cache, if the last sweep found them."""
    if run := swept_to(shard, plan, centres):
        return run.labels.values
    return search(shard, plan.transform, Codebook(centres), 1)[0][:, 0]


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
    run, codebook = swept_to(shard, plan, centres), Codebook(centres)
    sought = 0 if run else 1

    def of_block(block: Block) -> _Result:
        points = points_in(shard, block, plan.transform)
        labels = run.labels.values[block.span] if run else np.zeros(len(block.rows), np.int32)
        if sought:
            codebook.nearest(points, labels.reshape(-1, 1))
        return task(Nearest(labels, codebook.squares(points, labels), block.span))

    codebook.prepare(shard, sought)
    by_rows = codebook.is_screened and not run
    return shard.each_block(of_block, merge, codebook.cost(shard, sought), by_rows=by_rows)


def swept_to(shard: Shard, plan: Plan, centres: Floats) -> Any:
    """Return what the shard remembers of this run, if its last sweep was to these centres."""
    run = shard.cache.get("run")
    return (
        run if run and run.plan.run == plan.run and np.array_equal(run.centres, centres) else None
    )


@singledispatch
def measure(shard: Shard, plan: Plan, centres: Floats, form: FixedPoint) -> Ints:
    """Return each cluster's totals of the weighted squares and of the rows."""

    def of_block(found: Nearest) -> Ints:
        totals = form.zeros_by_label(len(centres))
        add_by_label(found.squares, shard.weights[found.span], found.labels, form, totals)
        return totals

    return fold_nearest(shard, plan, centres, of_block, np.add)


def totals_by(shard: Shard, transform: Transform, labels: Ints, k: int, form: FixedPoint) -> Ints:
    """Return the totals of `k` clusters under `labels`, which are those of the whole source."""
    totals, lock = form.zeros(k), threading.Lock()

    def of_block(block: Block) -> int:
        points, own = points_in(shard, block, transform), labels[block.first :][: len(block.rows)]
        with lock:
            move_rows(points, block.weights, np.full_like(own, -1), own, False, form, totals)
        return 0

    shard.each_block(of_block, max, _BOUND_COST * shard.width)
    return totals


def squares_by(
    shard: Shard, transform: Transform, labels: Ints, codebook: Codebook, form: FixedPoint
) -> Ints:
    """Like `measure`, under the `labels` of the whole source. A row of zeros is the origin."""

    def of_block(block: Block) -> Ints:
        points, own = points_in(shard, block, transform), labels[block.first :][: len(block.rows)]
        points = points._replace(factors=np.where(points.factors == 0, 1, points.factors))
        totals = form.zeros_by_label(len(codebook.centres))
        add_by_label(codebook.squares(points, own), block.weights, own, form, totals)
        return totals

    codebook.prepare(shard, 0)
    return shard.each_block(of_block, np.add, codebook.cost(shard, 0))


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
