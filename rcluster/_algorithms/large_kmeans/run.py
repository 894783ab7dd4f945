"""One whole run of large-scale k-means: seed, and iterate."""

from typing import NamedTuple

import numpy as np

from rcluster._algorithms.assignment import methods
from rcluster._algorithms.assignment.codebook import Codebook
from rcluster._algorithms.large_kmeans.data import Data
from rcluster._algorithms.large_kmeans.lloyd import Callback, Outcome, iterate, unheard
from rcluster._algorithms.large_kmeans.minibatch import (
    Running,
    absorbed,
    batches,
    faded,
    has_levelled,
)
from rcluster._algorithms.large_kmeans.seeding import greedy_rows, oversampled_rows, random_rows
from rcluster._algorithms.shards.source import take
from rcluster._runtime.arrays import Floats

MINIBATCH = -1  # beside the exact methods of `methods`
RANDOM, PLUS_PLUS, PARALLEL = range(3)

_FEWEST_IN_BATCH, _ROWS_PER_CLUSTER = 4096, 8


class Settings(NamedTuple):
    """How to run."""

    k: int
    method: int
    limit: int
    tolerance: float
    given_batch_size: int | None = None

    @property
    def batch_size(self) -> int:
        """The rows in a mini-batch."""
        return self.given_batch_size or max(_FEWEST_IN_BATCH, _ROWS_PER_CLUSTER * self.k)


def from_start(
    data: Data,
    start: Floats | int,
    settings: Settings,
    rng: np.random.Generator,
    callback: Callback = unheard,
) -> Outcome:
    """Cluster from the centres in `start`, or from that kind of seeding."""
    (k, method, limit, tolerance, _), batch_size = settings, settings.batch_size
    if method != MINIBATCH:
        return iterate(data, seeds(data, start, k, rng), method, limit, tolerance, callback)

    seeding_rng, batch_rng = rng.spawn(2)
    size, objectives = seeding_size(batch_size, k), []
    sample = sample_of(data, size, seeding_rng) if isinstance(start, int) else data
    now = Running(seeds(sample, start, k, seeding_rng), np.zeros(k))
    for number, batch in zip(
        range(1, limit + 1), batches(data, batch_size, batch_rng), strict=False
    ):
        now = absorbed(data, batch, Codebook(now.centres), faded(now, number))
        objectives.append(now.mean_square * data.weighting.total)
        callback(number, now.centres)
        if converged := has_levelled(objectives, tolerance):
            break
    history = [(objective, 0.0) for objective in objectives]
    return completed(data, now.centres)._replace(history=history, converged=converged)


def completed(data: Data, centres: Floats) -> Outcome:
    """Label all the rows by `centres`, moving only those whose clusters are empty."""
    return iterate(data, centres, methods.HAMERLY, 0, 0)


def seeding_size(batch_size: int, k: int) -> int:
    """Return how many rows to seed mini-batches from."""
    return max(batch_size, _ROWS_PER_CLUSTER * k)


def sample_of(data: Data, size: int, rng: np.random.Generator) -> Data:
    """Draw `size` rows into memory."""
    return data.of_sample(take(data.source, data.weighting.draw(size, rng)))


def seeds(data: Data, start: Floats | int, k: int, rng: np.random.Generator) -> Floats:
    """Return `k` centres. Some may coincide, which the driver repairs as empty clusters."""
    if not isinstance(start, int):
        return data.as_centres(start)
    if start == RANDOM:
        return data.as_centres(np.resize(random_rows(data, k, rng), (k, data.source.shape[1])))
    return data.as_centres((greedy_rows if start == PLUS_PLUS else oversampled_rows)(data, k, rng))
