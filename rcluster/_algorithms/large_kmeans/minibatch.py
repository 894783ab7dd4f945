"""Mini-batch k-means (Sculley 2010): an approximation, used only when it is asked for."""

from collections.abc import Iterator

import numpy as np

from rcluster._algorithms.large_kmeans.data import Data
from rcluster._algorithms.large_kmeans.exact_sums import means_of
from rcluster._algorithms.large_kmeans.lloyd import Callback
from rcluster._algorithms.large_kmeans.passes import measure, sweep
from rcluster._algorithms.shards.local import ArrayReader
from rcluster._algorithms.shards.source import Shard, Taken, take
from rcluster._runtime.arrays import Floats

_VALUES_IN_FETCH = 2**23  # rows outside memory take a pass to fetch, so get many batches at once
_FORGETTING = 0.5  # of a centre's earlier batches, at first; it helps it leave the poor start
_BATCHES_IN_CHECK, _PATIENCE = 5, 3


def batches(data: Data, size: int, rng: np.random.Generator) -> Iterator[Taken]:
    """Yield random rows without end. The same seed gives the same batches from any source."""
    p = data.source.shape[1]
    at_once = 1 if data.source.is_in_memory else max(1, _VALUES_IN_FETCH // (size * p))
    while True:
        drawn = np.concatenate([data.weighting.draw(size, rng) for _ in range(at_once)])
        if at_once == 1:
            yield take(data.source, drawn)
            continue
        order = drawn.argsort(kind="stable")
        rows = take(data.source, drawn[order])
        for places in order.argsort().reshape(at_once, size):
            yield Taken._make(part[places] for part in rows)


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
    plan, masses, history = data.plan()._replace(most_groups=1), np.zeros(len(centres)), []
    lowest, checks_since = np.inf, 0
    for number, batch in zip(range(1, limit + 1), stream, strict=False):
        shard = Shard(ArrayReader(batch.rows), weights=batch.weights)
        form = data.sum_form(len(batch.rows))
        means = means_of(form, sweep(shard, plan, centres, form).totals, centres)
        form = data.square_form(centres, len(batch.rows))
        cost = form.by_label(measure(shard, plan, centres, form))[0].sum()
        history.append((float(cost / means.weights.sum() * data.weighting.total), 0.0))

        masses = masses * (1 - _FORGETTING / np.sqrt(number)) + means.weights
        shares = (means.weights / np.where(masses > 0, masses, 1))[:, None]
        steps = shares * ((means.values - centres) + means.rests)
        centres = data.as_centres(centres + steps, otherwise=centres)
        callback(number, centres)
        if number % _BATCHES_IN_CHECK == 0 and tolerance > 0:
            recent = np.mean(history[-_BATCHES_IN_CHECK:], axis=0)[0]
            checks_since = 0 if recent < lowest * (1 - tolerance) else checks_since + 1
            lowest = min(lowest, recent)
            if checks_since == _PATIENCE:
                return centres, history, True
    return centres, history, False
