"""Mini-batch k-means (Sculley 2010): an approximation, used only when it is asked for."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.assignment.codebook import Codebook
from rcluster._algorithms.assignment.searches import search
from rcluster._algorithms.large_kmeans.data import Data
from rcluster._algorithms.large_kmeans.exact_sums import means_of
from rcluster._algorithms.large_kmeans.passes import totals_by
from rcluster._algorithms.shards.local import in_memory
from rcluster._algorithms.shards.source import Taken, take
from rcluster._algorithms.shards.transforms import squares_between
from rcluster._runtime.arrays import Floats

_VALUES_IN_FETCH = 2**23  # rows outside memory take a pass to fetch, so get many batches at once
_FORGETTING = 0.5  # of a centre's earlier batches, at first; it helps it leave the poor start
_BATCHES_IN_CHECK, _PATIENCE = 5, 3
_CHANCE = 3  # joining a cluster costs about as much as one row, and seldom so many


class Running(NamedTuple):
    """Centres that are running means, and what the latest batch did to them."""

    centres: Floats
    masses: Floats  # the weight that stands behind each
    mean_square: float = np.inf  # of the batch's rows, about the centres before they moved
    shift: float = np.inf  # the squares of all the moves
    strain: float = 0  # see `absorbed`
    borne: float = 0  # the last strain at which regrouping was tried in vain
    batch_mean: Floats = np.empty(0)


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


def absorbed(data: Data, batch: Taken, codebook: Codebook, now: Running) -> Running:
    """Move each centre to the mean of its mass and of its rows in a `batch` of `data`.

    `codebook` holds the centres of `now`.

    The strain is the share of the cost then left that comes of joining the two (Ward's cost),
    beyond what chance explains.
    """
    (_, rows, weights), centres = batch, codebook.centres.copy()
    masses = now.masses.copy()
    shard = in_memory(rows, weights).shard
    labels, squares = search(shard, data.transform, codebook, 1)
    is_met = np.bincount(labels[:, 0], weights, masses.size) > 0
    met, places = np.flatnonzero(is_met), (is_met.cumsum(dtype=np.int32) - 1)[labels[:, 0]]
    form, before = data.sum_form(len(rows)), centres[met]
    means = means_of(form, totals_by(shard, data.transform, places, met.size, form), before)

    masses[met] += means.weights
    shares = means.weights / masses[met]
    steps = shares[:, None] * ((means.values - before) + means.rests)
    centres[met] = after = data.as_centres(before + steps, otherwise=before)
    cost = float((squares[:, 0] * weights).sum())
    apart = means.weights * squares_between(means.values, before)
    joining = float((apart * (1 - shares)).sum())
    left = max(cost - apart.sum(), 0) + joining
    strain = joining / left - _CHANCE * met.size / np.count_nonzero(weights) if left else 0.0
    mean_square = cost / float(means.weights.sum())
    shift = squares_between(after, before).sum()
    mean = np.einsum("c,cj->j", means.weights / means.weights.sum(), means.values)
    return Running(centres, masses, mean_square, shift, strain, now.borne, mean)


def faded(now: Running, number: int) -> Running:
    """Lessen the masses, before a fit's batch of this `number`."""
    return now._replace(masses=now.masses * (1 - _FORGETTING / np.sqrt(number)))


def has_levelled(objectives: list[float], tolerance: float) -> bool:
    """Tell whether several checks in a row have found the batches no cheaper than before."""
    count, extra = divmod(len(objectives), _BATCHES_IN_CHECK)
    if extra or count <= _PATIENCE or tolerance == 0:
        return False
    checks = np.reshape(objectives, (count, -1)).mean(axis=1)
    lowest = np.minimum.accumulate(checks)[-_PATIENCE - 1 : -1]
    return bool((checks[-_PATIENCE:] >= lowest * (1 - tolerance)).all())
