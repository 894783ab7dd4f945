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
from rcluster._algorithms.shards.transforms import Transform, new_transform, transformed
from rcluster._gpu.cards import download
from rcluster._gpu.label_kernels import MEASURED
from rcluster._gpu.nearest import TALLIES, Searcher, new_totals, squares_to
from rcluster._gpu.row_kernels import EXACT, DevicePoints, add_rows
from rcluster._gpu.shards import DeviceBlock, DeviceShard, by_rows
from rcluster._runtime.arrays import Floats, Ints


class _Run:
    """What a shard remembers of the run in hand."""

    def __init__(self, shard: DeviceShard, plan: Plan, centres: Floats, form: FixedPoint) -> None:
        n, device, (lows, highs, *_) = shard.reader.shape[0], shard.card.device, plan.ranges
        self.plan, self.centres, self.travel = plan, centres, np.zeros(len(centres))
        self.searcher = Searcher(shard.card, centres, lows, highs, shard.block_length)
        self.labels = torch.full((n,), -1, dtype=torch.int32, device=device)
        self.safe_travel = torch.zeros(n, dtype=torch.float64, device=device)
        self.totals, self.tallies = (
            new_totals(shard.card, form, len(centres)),
            np.zeros(TALLIES, np.int64),
        )


@ranges.ranges_of.register
def _(shard: DeviceShard, transform: Transform | None) -> ranges.Ranges:
    def of_block(block: DeviceBlock) -> ranges.Ranges:
        (n, p), first = block.rows.shape, shard.offset + block.span.start
        points = shard.points(block, transform or new_transform(p))
        factors = points.factors[:n, None]
        values = transformed(block.rows.double(), points.shift[:p], points.scale[:p], factors)
        kinds = download(torch.stack([~values.isfinite().all(dim=1), factors[:, 0] == 0]))
        is_idle = block.weights[:n, None] == 0
        lows = values.masked_fill(is_idle, torch.inf).amin(dim=0)
        highs = values.masked_fill(is_idle, -torch.inf).amax(dim=0)
        smallest = values.abs_().masked_fill_(is_idle | (values == 0), torch.inf).amin(dim=0)
        unusable, blank = (first + np.flatnonzero(kind) for kind in kinds)
        extremes = download(torch.stack([lows, highs, smallest]))
        return ranges.Ranges(*extremes, min(unusable[:1], default=np.inf), blank)  # type: ignore[call-arg]

    return functools.reduce(ranges.Ranges.merge, map(of_block, shard.blocks()))


@moments.column_totals.register
def _(shard: DeviceShard, transform: Transform, form: FixedPoint, squared: bool) -> Ints:
    totals = new_totals(shard.card, form, 1)
    for block in shard.blocks():
        add_rows[by_rows(len(block))](
            shard.points(block, transform), totals, len(block), squared, **EXACT
        )
    return download(totals.totals)[:-TALLIES].reshape(1, *form.rounders.shape)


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
            block.cache |= {"codes": run.searcher.coded(points), "run": plan.run}
        leads = run.labels[block.span], run.safe_travel[block.span]
        run.searcher.relabel(points, block.cache["codes"], aimed, leads, run.totals)
    totals, tallies = np.split(download(run.totals.totals), [-TALLIES])
    distances = len(centres) * int((tallies - run.tallies)[MEASURED.value])
    run.centres, run.tallies, shard.cache["run"] = centres, tallies, run
    return passes.Swept(totals.reshape(-1, *form.rounders.shape), distances)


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
    def of_block(block: DeviceBlock, points: DevicePoints, sent: Tensor, ranks: Tensor) -> Any:
        squares = download(squares_to(points, sent, ranks[0]))
        return task(passes.Nearest(download(ranks[0]), squares, block.span))

    if (run := passes.swept_to(shard, plan, centres)) is None:
        found = _ranked(shard, plan.transform, centres, 1)
    else:
        sent = shard.card.upload(centres)
        found = (
            (b, shard.points(b, plan.transform), sent, run.labels[None, b.span])
            for b in shard.blocks()
        )
    return functools.reduce(merge, (of_block(*each) for each in found))


def _ranked(
    shard: DeviceShard, transform: Transform, centres: Floats, m: int
) -> Iterator[tuple[DeviceBlock, DevicePoints, Tensor, Tensor]]:
    """Yield each block with its points, the centres on the card, and its rows' `m` nearest."""
    anywhere = np.full(centres.shape[1], np.inf)
    searcher = Searcher(shard.card, centres, -anywhere, anywhere, shard.block_length)
    aimed = searcher.aimed_at(centres, np.zeros(len(centres)))
    for block in shard.blocks():
        points = shard.points(block, transform)
        yield block, points, aimed.rows, searcher.ranked(points, aimed, m)
