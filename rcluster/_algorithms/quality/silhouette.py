"""Silhouettes (Rousseeuw 1987) in one pass over the pairs and O(n) memory."""

import math
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.distance.spaces import Space, distances, pair_cost, span
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel, merged
from rcluster._runtime.progress import Progress
from rcluster._runtime.simd import (
    LANES,
    Pack,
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


class Labellings(NamedTuple):
    """Several labellings of the same objects."""

    groups: Ints  # (count, padded n): the labels, shifted so that no two labellings share a number
    first_groups: Ints  # the shifts, and one past the last group
    sizes: Ints


def surroundings(space: Space, labellings: Ints, *, extremes: bool = False) -> Surroundings:
    """Measure every object under each row of `labellings`, whose labels run from 0 without gaps.

    With `extremes`, the first labelling's are found too. A distance that is not finite leaves
    the objects it joins with an infinite `within`.
    """
    (count, n), labelled = labellings.shape, grouped(labellings)
    found = _blank(labelled, extremes)
    n_groups = labelled.sizes.size
    length = min(span(space), padded(n), padded(1 + _MOST_SCRATCH_VALUES // n_groups))

    def measure(start: int, stop: int) -> None:
        _measure(space, labelled, padded_zeros(n_groups, length), length, found, start, stop)

    with Progress("silhouette", "rows", n) as progress:
        cost = n * n * origin_cost(space, count)
        run_blocks(measure, n, cost, multiple=LANES, advance=progress.advance)
    return Surroundings._make(array[:, :n] for array in found)


def grouped(labellings: Ints) -> Labellings:
    """Number the clusters of all `labellings` (count, n) together."""
    count, n = labellings.shape
    first_groups = np.zeros(count + 1, np.int64)
    np.cumsum(labellings.max(axis=1) + 1, out=first_groups[1:])
    groups = np.zeros((count, padded(n)), np.int32)
    groups[:, :n] = labellings + first_groups[:-1, None]
    return Labellings(groups, first_groups, np.bincount(groups[:, :n].ravel()))


def origin_cost(space: Space, count: int) -> int:
    """Return the cost of one distance under `count` labellings, in the units of `run_blocks`."""
    return pair_cost(space) + 10 * count


def surroundings_by_sums(labelled: Labellings, chosen: Ints, sums: Floats) -> Surroundings:
    """Place the `chosen` objects, given their `sums` of distances, a line for each group."""
    groups = np.zeros((len(labelled.groups), padded(chosen.size)), np.int32)
    groups[:, : chosen.size] = labelled.groups[:, chosen]
    found = _blank(labelled := labelled._replace(groups=groups), False)
    _compare_all(labelled, sums, found)
    return Surroundings._make(array[:, : chosen.size] for array in found)


def _blank(labelled: Labellings, extremes: bool) -> Surroundings:
    shape = labelled.groups.shape
    extents = np.empty((2 if extremes else 0, shape[1]))
    return Surroundings(np.empty(shape), np.empty(shape), np.empty(shape, np.int32), extents)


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
    labelled: Labellings,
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
                add_to_groups(sums, i - block, distance, groups, j)
                if len(extremes):
                    inside = load(groups, 0, i) == groups[0, j]
                    farthest, closest = load(extremes, 0, i), load(extremes, 1, i)
                    store(extremes, 0, i, where(inside, maximum(distance, farthest), farthest))
                    store(extremes, 1, i, where(inside, closest, minimum(distance, closest)))
        for labelling in range(len(groups)):
            for i in packs:
                _compare_clusters(labelled, labelling, sums, i - block, out, i)


@inlined
def add_to_groups(sums: Floats, column: int, distance: Pack, groups: Ints, origin: int) -> None:
    """Add the distances from object `origin` to the sums of each group that it is in."""
    for labelling in range(len(groups)):
        group = groups[labelling, origin]
        store(sums, group, column, load(sums, group, column) + distance)


@kernel
def _compare_all(labelled: Labellings, sums: Floats, out: Surroundings) -> None:
    for labelling in range(len(labelled.groups)):
        for i in range(0, labelled.groups.shape[1], LANES):
            _compare_clusters(labelled, labelling, sums, i, out, i)


@merged
def _compare_clusters(
    labelled: Labellings, labelling: int, sums: Floats, column: int, out: Surroundings, i: int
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
