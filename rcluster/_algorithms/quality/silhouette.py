"""Silhouettes (Rousseeuw 1987) in one pass over the pairs and O(n) memory."""

import math
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.distance.spaces import Space, distances, pair_cost, span
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel, merged
from rcluster._runtime.progress import Progress
from rcluster._runtime.simd import (
    LANES,
    load,
    maximum,
    minimum,
    padded,
    padded_zeros,
    splat,
    store,
    where,
)
from rcluster._runtime.threads import run_blocks

_MOST_SCRATCH_VALUES = 2**17


class Surroundings(NamedTuple):
    """How each object lies among the clusters; the first three have a row for each labelling."""

    within: Floats  # mean distance to the rest of its cluster; NaN if it is alone
    between: Floats  # least mean distance to another cluster
    neighbours: Ints  # that cluster, the lowest on ties
    extremes: Floats  # largest distance inside its cluster, then least outside, if asked for


class _Labellings(NamedTuple):
    groups: Ints  # (count, padded n): the labels, shifted so that no two labellings share a number
    first_groups: Ints  # the shifts, and one past the last group
    sizes: Ints


def surroundings(space: Space, labellings: Ints, *, extremes: bool = False) -> Surroundings:
    """Measure every object under each row of `labellings`, whose labels run from 0 without gaps.

    With `extremes`, the first labelling's are found too. A distance that is not finite leaves
    the objects it joins with an infinite `within`.
    """
    count, n = labellings.shape
    first_groups = np.zeros(count + 1, np.int64)
    np.cumsum(labellings.max(axis=1) + 1, out=first_groups[1:])
    groups = np.zeros((count, padded(n)), np.int32)
    groups[:, :n] = labellings + first_groups[:-1, None]
    labelled = _Labellings(groups, first_groups, np.bincount(groups[:, :n].ravel()))
    found = Surroundings(
        np.empty(groups.shape),
        np.empty(groups.shape),
        np.empty(groups.shape, np.int32),
        np.empty((2 if extremes else 0, padded(n))),
    )
    n_groups = labelled.sizes.size
    length = min(span(space), padded(n), padded(1 + _MOST_SCRATCH_VALUES // n_groups))

    def measure(start: int, stop: int) -> None:
        _measure(space, labelled, padded_zeros(n_groups, length), length, found, start, stop)

    with Progress("silhouette", "rows", n) as progress:
        cost = n * n * (pair_cost(space) + 10 * count)
        run_blocks(measure, n, cost, multiple=LANES, advance=progress.advance)
    return Surroundings._make(array[:, :n] for array in found)


def widths_of_fit(within: Floats, between: Floats) -> Floats:
    """Return the widths as pam and clara compute them, negative dissimilarities included."""
    with np.errstate(all="ignore"):
        widths = np.where(within < between, 1 - within / between, between / within - 1)
    if not (within.min() > 0 and between.min() > 0):
        widths[between <= 0] = -1
        widths[within <= 0] = between[within <= 0] > 0
        widths[np.isnan(within)] = 0
    return widths


def widths_of_labels(within: Floats, between: Floats) -> Floats:
    """Return the widths as R's ``silhouette`` computes them, which rounds unlike a fit."""
    with np.errstate(all="ignore"):
        widths = (between - within) / np.maximum(within, between)
    return np.where(np.isnan(within) | (within == between), 0, widths)


@kernel
def _measure(
    space: Space,
    labelled: _Labellings,
    sums: Floats,
    length: int,
    out: Surroundings,
    start: int,
    stop: int,
) -> None:
    """Give each object a lane, so that it adds up its distances in R's ascending order.

    `sums` (groups, length) is working space for `length` objects at a time.
    """
    groups, extremes = labelled.groups, out.extremes
    for block in range(start, stop, length):
        packs = range(block, min(block + length, stop), LANES)
        for i in packs:
            for group in range(len(sums)):
                store(sums, group, i - block, 0)
            if len(extremes):
                store(extremes, 0, i, 0)
                store(extremes, 1, i, math.inf)
        for j in range(space.n):
            for i in packs:
                distance = distances(space, j, i)
                for labelling in range(len(groups)):
                    group = groups[labelling, j]
                    store(sums, group, i - block, load(sums, group, i - block) + distance)
                if len(extremes):
                    inside = load(groups, 0, i) == groups[0, j]
                    farthest, closest = load(extremes, 0, i), load(extremes, 1, i)
                    store(extremes, 0, i, where(inside, maximum(distance, farthest), farthest))
                    store(extremes, 1, i, where(inside, closest, minimum(distance, closest)))
        for labelling in range(len(groups)):
            for i in packs:
                _compare_clusters(labelled, labelling, sums, i - block, out, i)


@merged
def _compare_clusters(
    labelled: _Labellings, labelling: int, sums: Floats, column: int, out: Surroundings, i: int
) -> None:
    own, first = load(labelled.groups, labelling, i), labelled.first_groups[labelling]
    within, between, neighbour, everything = splat(0), splat(math.inf), splat(0), splat(0)
    for group in range(first, labelled.first_groups[labelling + 1]):
        total, size = load(sums, group, column), labelled.sizes[group]
        within = where(own == group, total / (size - 1), within)
        mean = where(own == group, math.inf, total / size)
        neighbour = where(mean < between, group - first, neighbour)
        between, everything = minimum(mean, between), everything + total
    store(out.within, labelling, i, where(abs(everything) < math.inf, within, math.inf))
    store(out.between, labelling, i, between)
    store(out.neighbours, labelling, i, neighbour)
