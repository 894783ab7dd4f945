"""The device's version of each pass over a shard. All give the processor's results to the bit."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from rcluster._algorithms.centres import passes, survey
from rcluster._algorithms.centres.labelling import Plan
from rcluster._algorithms.centres.totals import FixedPoint
from rcluster._algorithms.sources.points import Transform
from rcluster._gpu.kernels import sums_of_squares
from rcluster._gpu.nearest import Centres, Codes, encode
from rcluster._gpu.shards import DeviceBlock, DeviceShard, to_device
from rcluster._runtime.arrays import Floats, Ints


@dataclass
class _Run:
    """What a shard remembers of the run in hand; the dicts go by a block's first row."""

    plan: Plan
    centres: Floats
    totals: Tensor
    labels: dict[int, Tensor] = field(default_factory=dict)
    codes: dict[int, Codes] = field(default_factory=dict)


@survey.ranges_of.register
def _(shard: DeviceShard, transform: Transform) -> survey.Ranges:
    def of_block(block: DeviceBlock) -> survey.Ranges:
        values = block.values(transform)
        lows, highs = (extremes.cpu().numpy() for extremes in values.aminmax(dim=0))
        found = survey.Ranges(lows, highs, float(block.weights.max()))
        if np.isfinite([lows, highs]).all():
            return found
        unusable = int((~values.isfinite().all(dim=1)).nonzero()[0, 0])
        return found._replace(first_unusable=shard.offset + block.span.start + unusable)

    return functools.reduce(survey.Ranges.merge, map(of_block, shard.blocks()))


@survey.moments_of.register
def _(
    shard: DeviceShard, transform: Transform, origin: Floats, forms: tuple[FixedPoint, FixedPoint]
) -> Ints:
    totals = to_device(np.zeros((2, 2, origin.size + 1), np.int64))
    for block in shard.blocks():
        offsets = block.values(transform).sub_(to_device(origin))
        firsts = _weighted(offsets, block.weights)
        totals[0] += _fixed(firsts, forms[0]).sum(dim=0)
        totals[1] += _fixed(firsts.mul_(pad(offsets, (0, 1))), forms[1]).sum(dim=0)
    return np.array(totals.cpu().numpy())


@passes.sweep.register
def _(shard: DeviceShard, plan: Plan, centres: Floats, form: FixedPoint) -> passes.Swept:
    (k, p), targets = centres.shape, Centres(plan, centres)
    run = shard.cache.pop("run", None)  # put back only if the sweep is completed
    if run is None or run.plan.run != plan.run:
        run = _Run(plan, centres, to_device(np.zeros((k, 2, p + 1), np.int64)))
    for block in shard.blocks():
        start = block.span.start
        codes = run.codes.get(start) or encode(block.values(plan.transform), plan)
        if shard.is_resident:
            run.codes[start] = codes
        before, after = run.labels.get(start), targets.nearest(block, codes)
        moved = slice(None) if before is None else (before != after).nonzero()[:, 0]
        run.labels[start] = after
        if len(after[moved]):
            terms = _fixed(
                _weighted(block.values(plan.transform, moved), block.weights[moved]), form
            )
            run.totals.index_add_(0, after[moved], terms)
            if before is not None:
                run.totals.index_add_(0, before[moved], terms.neg_())
    run.centres, shard.cache["run"] = centres, run
    return passes.Swept(np.array(run.totals.cpu().numpy()), k * shard.reader.shape[0])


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
    known, targets = _known_labels(shard, plan, centres), Centres(plan, centres)
    for block in shard.blocks():
        if known:
            yield block, known[block.span.start]
        else:
            yield block, targets.nearest(block, encode(block.values(plan.transform), plan))


def _weighted(values: Tensor, weights: Tensor) -> Tensor:
    """Return the weighted values, and in a last column the weights."""
    return pad(values, (0, 1), value=1.0).mul_(weights[:, None])


def _fixed(terms: Tensor, form: FixedPoint) -> Tensor:
    """Split each term into its two integers, whose atomic sums are the same in any order."""
    scaled = terms * to_device(form.scales[: form.columns])
    high = scaled.round()
    return torch.stack([high.long(), scaled.sub_(high).mul_(form.low_scale).round_().long()], dim=1)
