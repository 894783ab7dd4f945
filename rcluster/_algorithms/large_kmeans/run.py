"""One whole run of large-scale k-means: seed, and iterate."""

from typing import NamedTuple

import numpy as np

from rcluster._algorithms.assignment import methods
from rcluster._algorithms.large_kmeans.data import Data
from rcluster._algorithms.large_kmeans.lloyd import Callback, Outcome, iterate
from rcluster._algorithms.large_kmeans.minibatch import batches, descend
from rcluster._algorithms.large_kmeans.moments import weighting_of
from rcluster._algorithms.large_kmeans.seeding import greedy_rows, oversampled_rows, random_rows
from rcluster._algorithms.shards.local import ArrayReader, LocalSource
from rcluster._algorithms.shards.ranges import find_ranges
from rcluster._algorithms.shards.source import Shard, take
from rcluster._algorithms.shards.transforms import new_transform, values_of
from rcluster._runtime.arrays import Floats

MINIBATCH = -1  # beside the exact methods of `methods`
RANDOM, PLUS_PLUS, PARALLEL = range(3)

_SEEDING_ROWS_PER_CLUSTER = 8


class Settings(NamedTuple):
    """How to run."""

    k: int
    method: int
    limit: int
    tolerance: float
    batch_size: int


def from_start(
    data: Data,
    start: Floats | int,
    settings: Settings,
    rng: np.random.Generator,
    callback: Callback,
) -> Outcome:
    """Cluster from the centres in `start`, or from that kind of seeding."""
    k, method, limit, tolerance, batch_size = settings
    if method != MINIBATCH:
        centres = _seeds(data, start, k, rng) if isinstance(start, int) else start
        return iterate(data, data.as_centres(centres), method, limit, tolerance, callback)

    seeding_rng, batch_rng = rng.spawn(2)
    if isinstance(start, int):
        size = max(batch_size, _SEEDING_ROWS_PER_CLUSTER * k)
        sample = take(data.source, data.weighting.draw(size, seeding_rng))
        pool = _in_memory(data, values_of(sample.rows, data.transform), sample.weights)
        start = _seeds(pool, start, k, seeding_rng)
    stream = batches(data, batch_size, batch_rng)
    centres, history, converged = descend(
        data, data.as_centres(start), stream, limit, tolerance, callback
    )
    outcome = iterate(data, centres, methods.HAMERLY, 0, 0, callback)
    return outcome._replace(history=history, converged=converged)


def _seeds(data: Data, kind: int, k: int, rng: np.random.Generator) -> Floats:
    """Return `k` centres. Some may coincide, which the driver repairs as empty clusters."""
    if kind == PLUS_PLUS:
        return greedy_rows(data, k, rng)
    if kind == RANDOM:
        return np.resize(random_rows(data, k, rng), (k, data.source.shape[1]))
    return greedy_rows(_in_memory(data, *oversampled_rows(data, k, rng)), k, rng)


def _in_memory(data: Data, values: Floats, weights: Floats) -> Data:
    """Make a source of rows that are already transformed."""
    source = LocalSource(Shard(ArrayReader(values), weights=weights), values.dtype, True)
    transform = new_transform(values.shape[1], cosine=data.transform.cosine)
    return Data(
        source, transform, find_ranges(source, transform), weighting_of(weights, len(values))
    )
