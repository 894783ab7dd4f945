"""The card's version of each pass over a shard. All give the processor's results to the bit."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rcluster._algorithms.assignment import searches
from rcluster._algorithms.assignment.codebook import Codebook
from rcluster._algorithms.assignment.hamerly import add_travel_kernel
from rcluster._algorithms.assignment.methods import LLOYD, Plan
from rcluster._algorithms.large_kmeans import moments, passes
from rcluster._algorithms.large_kmeans.exact_sums import FixedPoint
from rcluster._algorithms.shards import ranges
from rcluster._algorithms.shards.transforms import Transform, new_transform
from rcluster._gpu.cards import download
from rcluster._gpu.label_kernels import MEASURED
from rcluster._gpu.nearest import Searcher, squares_to
from rcluster._gpu.row_kernels import COLUMNS_IN_STEP, EXACT, DevicePoints, fill_extremes
from rcluster._gpu.shards import DeviceBlock, DeviceShard
from rcluster._gpu.sum_kernels import add_by_label, add_rows
from rcluster._gpu.tiling import by_rows, by_turns
from rcluster._gpu.totals import fetch, new_totals
from rcluster._runtime.arrays import Floats, Ints


class _Run:
    """What a shard remembers of the run in hand."""

    def __init__(self, shard: DeviceShard, plan: Plan, centres: Floats, form: FixedPoint) -> None:
        n, device, (lows, highs, *_) = shard.reader.shape[0], shard.card.device, plan.ranges
        self.plan, self.centres, self.travel = plan, centres, np.zeros(len(centres))
        self.searcher = Searcher(shard.card, centres, lows, highs, shard.block_length)
        self.labels = torch.full((n,), -1, dtype=torch.int32, device=device)
        self.safe_travel = torch.zeros(n, dtype=torch.float64, device=device)
        self.totals, self.measured = new_totals(shard.card, form, len(centres)), 0


@ranges.ranges_of.register
def _(shard: DeviceShard, transform: Transform | None) -> ranges.Ranges:
    def of_block(block: DeviceBlock) -> ranges.Ranges:
        (n, p), first = block.rows.shape, shard.offset + block.span.start
        points = shard.points(block, transform or new_transform(p))
        grid = *by_turns(n), *by_rows(p, COLUMNS_IN_STEP)
        partial = points.shift.new_empty((grid[0], 3, p))
        unusable = torch.full((1,), n, dtype=torch.int32, device=shard.card.device)
        fill_extremes[grid](points, partial, unusable, n, **EXACT)
        lows, negated, smallest = download(partial.amin(dim=0))
        blank = first + download((points.factors[:n] == 0).nonzero()[:, 0])
        row = int(unusable)
        return ranges.Ranges(lows, -negated, smallest, first + row if row < n else np.inf, blank)

    return functools.reduce(ranges.Ranges.merge, map(of_block, shard.blocks()))


@moments.column_totals.register
def _(shard: DeviceShard, transform: Transform, form: FixedPoint, squared: bool) -> Ints:
    totals = new_totals(shard.card, form, 1)
    for block in shard.blocks():
        add_rows[by_rows(len(block))](
            shard.points(block, transform), totals, len(block), squared, **EXACT
        )
    return fetch(totals)[0]


@passes.sweep.register
def _(shard: DeviceShard, plan: Plan, centres: Floats, form: FixedPoint) -> passes.Swept:
    """Wait for the card twice if the rows are resident: to send the centres, and for the totals."""
    run = shard.cache.pop("run", None)  # put back only if the sweep is completed
    if run is None or run.plan.run != plan.run:
        del run
        run = _Run(shard, plan, centres, form)
    add_travel_kernel(run.centres, centres, run.travel)
    if plan.method == LLOYD:
        run.safe_travel.zero_()
    aimed = run.searcher.aimed_at(centres, run.travel)
    for block in shard.blocks():
        points = shard.points(block, plan.transform)
        if block.cache.get("run") != plan.run:
            block.cache |= {"codes": None, "run": None}  # to make room
            block.cache |= {"codes": run.searcher.coded(points), "run": plan.run}
        leads = run.labels[block.span], run.safe_travel[block.span]
        run.searcher.relabel(points, block.cache["codes"], aimed, leads, run.totals)
    totals, tallies = fetch(run.totals)
    before, run.measured = run.measured, int(tallies[MEASURED.value])
    run.centres, shard.cache["run"] = centres, run
    return passes.Swept(totals, len(centres) * (run.measured - before))


@passes.labels_of.register
def _(shard: DeviceShard, plan: Plan, centres: Floats) -> Ints:
    if run := passes.swept_to(shard, plan, centres):
        return download(run.labels)
    return searches.search(shard, plan.transform, Codebook(centres), 1)[0][:, 0]


@searches.search.register
def _(
    shard: DeviceShard, transform: Transform, codebook: Codebook, m: int, strict: bool = False
) -> tuple[Ints, Floats]:
    n = shard.reader.shape[0]
    labels, squares = np.empty((n, m), np.int32), np.empty((n, m))
    for block, points, centres, ranks in _ranked(shard, transform, codebook.centres, m):
        labels[block.span] = download(ranks).T
        squares[block.span] = download(
            torch.stack([squares_to(points, centres, r) for r in ranks])
        ).T
        if strict:
            searches.check_squares(squares[block.span], shard.offset + block.span.start)
    return labels, squares


@passes.fold_nearest.register
def _(
    shard: DeviceShard,
    plan: Plan,
    centres: Floats,
    task: Callable[[passes.Nearest], Any],
    merge: Callable[[Any, Any], Any],
) -> Any:
    def of_piece(block: DeviceBlock, labels: Tensor, squares: Tensor) -> Any:
        return task(passes.Nearest(download(labels), download(squares), block.span))

    found = _nearest(shard, plan, centres, shard.pieces)
    return functools.reduce(merge, (of_piece(*each) for each in found))


@passes.measure.register
def _(shard: DeviceShard, plan: Plan, centres: Floats, form: FixedPoint) -> Ints:
    totals = new_totals(shard.card, form, len(centres))
    for block, labels, squares in _nearest(shard, plan, centres, shard.blocks):
        n = len(block)
        add_by_label[by_rows(n)](squares, block.weights, labels, totals, n, **EXACT)
    found = fetch(totals)[0]
    return np.column_stack([found[:, :, 0], found[:, 0, 1]])


def _nearest(
    shard: DeviceShard, plan: Plan, centres: Floats, blocks: Callable[[], Iterator[DeviceBlock]]
) -> Iterator[tuple[DeviceBlock, Tensor, Tensor]]:
    """Yield rows with their labels and squares: as `blocks`, if the last sweep labelled them."""
    if run := passes.swept_to(shard, plan, centres):
        sent = shard.card.upload(centres)
        for block in blocks():
            labels = run.labels[block.span]
            yield block, labels, squares_to(shard.points(block, plan.transform), sent, labels)
    else:
        for block, points, sent, (labels,) in _ranked(shard, plan.transform, centres, 1):
            yield block, labels, squares_to(points, sent, labels)


def _ranked(
    shard: DeviceShard, transform: Transform, centres: Floats, m: int
) -> Iterator[tuple[DeviceBlock, DevicePoints, Tensor, Tensor]]:
    """Yield each piece with its points, the centres on the card, and its rows' `m` nearest."""
    anywhere = np.full(centres.shape[1], np.inf)
    searcher = Searcher(shard.card, centres, -anywhere, anywhere, shard.piece_length)
    aimed = searcher.aimed_at(centres, np.zeros(len(centres)))
    for block in shard.pieces():
        points = shard.points(block, transform)
        yield block, points, aimed.rows, searcher.ranked(points, aimed, m)
