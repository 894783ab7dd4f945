"""The device's version of each pass over a shard. All give the processor's results to the bit."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from rcluster._algorithms.assignment.methods import Plan
from rcluster._algorithms.assignment.quantisation import Frame, frame_around
from rcluster._algorithms.large_kmeans import moments, passes
from rcluster._algorithms.large_kmeans.exact_sums import FixedPoint
from rcluster._algorithms.shards import ranges
from rcluster._algorithms.shards.transforms import Transform
from rcluster._gpu.kernels import sums_of_squares
from rcluster._gpu.nearest import Centres, Codes, encode
from rcluster._gpu.shards import DeviceBlock, DeviceShard, to_device
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.error_free import two_product


@dataclass
class _Run:
    """What a shard remembers of the run in hand; the dicts go by a block's first row."""

    plan: Plan
    centres: Floats
    frame: Frame
    totals: Tensor
    labels: dict[int, Tensor] = field(default_factory=dict)
    codes: dict[int, Codes] = field(default_factory=dict)


@ranges.ranges_of.register
def _(shard: DeviceShard, transform: Transform) -> ranges.Ranges:
    def of_block(block: DeviceBlock) -> ranges.Ranges:
        values = block.values(transform)
        counted = values[block.weights > 0] if shard.weights.size else values
        padded = pad(counted, (0, 0, 0, 1), value=torch.nan)  # there may be no such row
        sizes = padded.abs().masked_fill_(padded == 0, torch.nan)
        lows, highs, smallest = (
            part.nan_to_num(torch.inf, torch.inf, -torch.inf).amin(dim=0).cpu().numpy()
            for part in (padded, -padded, sizes)
        )
        unusable = (~values.isfinite().all(dim=1)).nonzero()[:1, 0].tolist()
        first = shard.offset + block.span.start + unusable[0] if unusable else np.inf
        return ranges.Ranges(lows, -highs, smallest, first, np.empty(0, np.int64))

    return functools.reduce(ranges.Ranges.merge, map(of_block, shard.blocks()))


@moments.column_totals.register
def _(shard: DeviceShard, transform: Transform, form: FixedPoint, squared: bool) -> Ints:
    totals = to_device(form.zeros(1))
    for block in shard.blocks():
        values = block.values(transform)
        for limb, counts in _limbs(values.square_() if squared else values, block.weights, form):
            totals[0, limb] += counts.sum(dim=0)
    return np.array(totals.cpu().numpy())


@passes.sweep.register
def _(shard: DeviceShard, plan: Plan, centres: Floats, form: FixedPoint) -> passes.Swept:
    run = shard.cache.pop("run", None)  # put back only if the sweep is completed
    if run is None or run.plan.run != plan.run:
        run = _Run(plan, centres, _frame(plan, centres), to_device(form.zeros(len(centres))))
    targets = Centres(plan, run.frame, centres)
    for block in shard.blocks():
        start = block.span.start
        codes = run.codes.get(start) or encode(block.values(plan.transform), run.frame)
        if shard.is_resident:
            run.codes[start] = codes
        before, after = run.labels.get(start), targets.nearest(block, codes)
        moved = slice(None) if before is None else (before != after).nonzero()[:, 0]
        run.labels[start] = after
        if len(after[moved]):
            values = block.values(plan.transform, moved)
            for limb, counts in _limbs(values, block.weights[moved], form):
                run.totals[:, limb].index_add_(0, after[moved], counts)
                if before is not None:
                    run.totals[:, limb].index_add_(0, before[moved], counts.neg_())
    run.centres, shard.cache["run"] = centres, run
    return passes.Swept(np.array(run.totals.cpu().numpy()), len(centres) * shard.reader.shape[0])


@passes.labels_of.register
def _(shard: DeviceShard, plan: Plan, centres: Floats) -> Ints:
    labels = _known_labels(shard, plan, centres)
    found = labels.values() if labels else [found for _, found in _labelled(shard, plan, centres)]
    return np.concatenate([part.cpu().numpy() for part in found])


@passes.fold_nearest.register
def _(
    shard: DeviceShard,
    plan: Plan,
    centres: Floats,
    task: Callable[[passes.Nearest], Any],
    merge: Callable[[Any, Any], Any],
) -> Any:
    def of_block(block: DeviceBlock, labels: Tensor) -> Any:
        squares = sums_of_squares(block.values(plan.transform).sub_(targets[labels]))
        return task(passes.Nearest(labels.cpu().numpy(), squares.cpu().numpy(), block.span))

    targets = to_device(centres)
    return functools.reduce(merge, (of_block(*pair) for pair in _labelled(shard, plan, centres)))


def _known_labels(shard: DeviceShard, plan: Plan, centres: Floats) -> dict[int, Tensor]:
    run = passes.swept_to(shard, plan, centres)
    return run.labels if run else {}


def _labelled(
    shard: DeviceShard, plan: Plan, centres: Floats
) -> Iterator[tuple[DeviceBlock, Tensor]]:
    known, frame = _known_labels(shard, plan, centres), _frame(plan, centres)
    targets = Centres(plan, frame, centres)
    for block in shard.blocks():
        if known:
            yield block, known[block.span.start]
        else:
            yield block, targets.nearest(block, encode(block.values(plan.transform), frame))


def _frame(plan: Plan, centres: Floats) -> Frame:
    return frame_around(centres, plan.ranges.lows, plan.ranges.highs)


def _limbs(values: Tensor, weights: Tensor, form: FixedPoint) -> Iterator[tuple[int, Tensor]]:
    """Deal out the weighted values and the weights as integers, whose atomic sums are exact."""
    rounders, p = to_device(form.rounders), values.shape[1]
    terms = pad(values, (0, rounders.shape[1] - p))
    terms[:, p] = 1
    parts = [terms]
    if (weights != 1).any():
        parts = [*two_product(terms.masked_fill_(weights[:, None] == 0, 0), weights[:, None])]
    for rest in parts:
        for limb, rounder in enumerate(rounders):
            shifted = rest + rounder
            yield limb, shifted.view(torch.int64) - rounder.view(torch.int64)
            rest -= shifted.sub_(rounder)
