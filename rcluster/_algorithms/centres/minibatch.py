"""Mini-batch k-means (Sculley 2010): an approximation, used only when it is asked for."""

from collections.abc import Iterator

import numpy as np

from rcluster._algorithms.centres.lloyd import Callback, Data
from rcluster._algorithms.centres.memory import ArrayReader
from rcluster._algorithms.centres.passes import labels_of, sweep
from rcluster._algorithms.centres.points import new_transform
from rcluster._algorithms.centres.shards import Shard, Taken, take
from rcluster._algorithms.centres.totals import fixed_point
from rcluster._runtime.arrays import Floats

_VALUES_IN_FETCH = 2**23  # rows outside memory take a pass to fetch, so get many batches at once
_MEMORY = 0.7  # how much of its earlier batches a centre keeps; forgetting escapes the poor start
_CHECK_EVERY = 5


def batches(data: Data, size: int, rng: np.random.Generator) -> Iterator[Taken]:
    """Yield random rows without end. The same seed gives the same batches from any source."""
    n, p = data.source.shape
    at_once = 1 if data.source.is_in_memory else max(1, _VALUES_IN_FETCH // (size * p))
    while True:
        drawn = np.concatenate([rng.integers(n, size=size) for _ in range(at_once)])
        rows = take(data.source, data.transform, drawn)
        for start in range(0, drawn.size, size):
            yield Taken._make(part[start : start + size] for part in rows)


def descend(
    data: Data,
    centres: Floats,
    stream: Iterator[Taken],
    limit: int,
    tolerance: float,
    callback: Callback,
) -> tuple[Floats, list[tuple[float, float]], bool]:
    """Move each centre to a running mean of its rows in the batches, until the cost levels off.

    Return the centres, each batch's estimate of the objective, and whether it levelled off.
    """
    (k, p), ranges = centres.shape, data.ranges
    plan = data.plan(centres)._replace(transform=new_transform(p), most_groups=1)
    largest = ranges.heaviest * np.append(np.maximum(-ranges.lows, ranges.highs), 1)
    masses, history = np.zeros(k), []
    for number, batch in zip(range(1, limit + 1), stream, strict=False):
        form = fixed_point(largest, len(batch.values))
        shard = Shard(ArrayReader(batch.values), weights=batch.weights)
        sums = form.to_floats(sweep(shard, plan, centres, form).totals)
        offsets = batch.values - centres[labels_of(shard, plan, centres)]
        cost = np.einsum("ij,ij,i", offsets, offsets, batch.weights) / (batch.weights.sum() or 1)
        history.append((cost * data.moments.weight, 0.0))

        masses = masses * (1 - (1 - _MEMORY) / np.sqrt(number)) + sums[:, -1]
        steps = (sums[:, :-1] - sums[:, -1:] * centres) / np.where(masses > 0, masses, 1)[:, None]
        with np.errstate(invalid="ignore"):
            moved = data.as_centres(centres + steps)
        centres = np.where(np.isnan(moved), centres, moved)
        callback(number, centres)
        if number >= 2 * _CHECK_EVERY and number % _CHECK_EVERY == 0:
            costs = np.array(history)[-2 * _CHECK_EVERY :, 0].reshape(2, -1).mean(axis=1)
            if costs[0] - costs[1] <= tolerance * costs[0] and tolerance > 0:
                return centres, history, True
    return centres, history, False
