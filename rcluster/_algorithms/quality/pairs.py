"""Sums and extremes of the distances within and between clusters, which many indices share."""

import functools
import math
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.distance.spaces import Space, distances, first_pair, pair_cost, span
from rcluster._algorithms.quality.silhouette import widths_of_labels
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel
from rcluster._runtime.memory import require_memory
from rcluster._runtime.simd import (
    LANES,
    count_from,
    load,
    maximum,
    minimum,
    padded_zeros,
    store,
    unsigned,
    where,
)
from rcluster._runtime.threads import run_blocks

_PAIRS_AT_ONCE = 2**24


class ClusterPairs:
    """The distances under `labels`, which run from 0 without gaps. Matrices are k x k."""

    def __init__(self, space: Space, labels: Ints) -> None:
        self.labels, self.sizes = labels, np.bincount(labels)
        n, k = labels.size, self.sizes.size
        require_memory(48 * n * k, f"the distances of {n:,} objects to {k:,} clusters", "use fewer")
        self._members, self._starts = labels.argsort(kind="stable"), np.r_[0, self.sizes.cumsum()]
        found = [padded_zeros(k, n) for _ in range(3)]
        run_blocks(
            lambda a, b: _reach(space, self._members, self._starts, *found, a, b),  # type: ignore[arg-type, call-arg]
            n,
            n * n * (pair_cost(space) + 10),
            multiple=LANES,
        )
        # From each cluster (a row) to each object, leaving out the object itself.
        self._sums, self.nearest, farthest = (each[:, :n] for each in found)
        self.sums = self._by_cluster(np.add, self._sums)  # a pair within a cluster counts twice
        self.least = self._by_cluster(np.minimum, self.nearest)
        self.greatest = self._by_cluster(np.maximum, farthest)
        self.counts = np.outer(self.sizes, self.sizes) - np.diag(self.sizes)

    def _by_cluster(self, reduction: np.ufunc, values: Floats) -> Floats:
        return reduction.reduceat(values[:, self._members], self._starts[:-1], axis=1)

    def totals(self, k: int | None = None) -> tuple[float, int, float, int]:
        """Return the sum and number of the pairs within, and between, the first `k` clusters."""
        sums, counts = self.sums[:k, :k], self.counts[:k, :k]
        within = sums.trace() / 2, int(counts.trace()) // 2
        return *within, np.triu(sums, 1).sum(), int(np.triu(counts, 1).sum())

    def separations(self, k: int | None = None) -> Floats:
        """Return the least distance from each of the first `k` clusters to another of them."""
        least = self.least[:k, :k]
        return np.where(np.eye(len(least), dtype=bool), np.inf, least).min(axis=1)

    def mean_distances(self, k: int | None = None) -> tuple[Floats, Floats]:
        """Return each object's mean distance to its own cluster and the nearest other of `k`."""
        objects, means = np.arange(self.labels.size), self._sums / self.sizes[:, None]
        with np.errstate(invalid="ignore"):
            within = self._sums[self.labels, objects] / (self.sizes[self.labels] - 1)
        means[self.labels, objects] = np.inf
        return within, means[:k].min(axis=0)

    @functools.cached_property
    def widths(self) -> Floats:
        """Each object's silhouette width."""
        return widths_of_labels(*self.mean_distances())


@kernel
def _reach(
    space: Space,
    members: Ints,
    starts: Ints,
    sums: Floats,
    least: Floats,
    greatest: Floats,
    start: int,
    stop: int,
) -> None:
    """Fill the outputs (k, n) for objects `start` to `stop`, a lane each, a cluster at a time."""
    length = span(space)
    for cluster in range(starts.size - 1):
        for i in range(start, stop, LANES):
            store(least, cluster, i, math.inf)
            store(greatest, cluster, i, -math.inf)
    for block in range(start, stop, length):
        for cluster in range(starts.size - 1):
            for j in members[starts[cluster] : starts[cluster + 1]]:
                for i in range(block, min(block + length, stop), LANES):
                    found = distances(space, j, i)
                    store(sums, cluster, i, load(sums, cluster, i) + found)
                    found = (
                        where(count_from(i) == j, math.nan, found) if i <= j < i + LANES else found
                    )
                    store(least, cluster, i, minimum(found, load(least, cluster, i)))
                    store(greatest, cluster, i, maximum(found, load(greatest, cluster, i)))


def distances_among(values: Floats, n: int, members: Ints) -> Floats:
    """Return the condensed distances among the ascending `members` of `n` objects."""
    out = np.empty(members.size * (members.size - 1) // 2)
    _pick_pairs(values, n, members, out)
    return out


@kernel
def _pick_pairs(values: Floats, n: int, members: Ints, out: Floats) -> None:
    place = 0
    for i, member in enumerate(members):
        shift = first_pair(n, member) - member - 1
        for other in members[i + 1 :]:
            out[unsigned(place)] = values[unsigned(shift + other)]
            place += 1


class RankedPairs(NamedTuple):
    """All pairs of objects, by rising distance."""

    values: Floats
    first: Ints
    second: Ints

    @classmethod
    def of(cls, values: Floats, n: int) -> "RankedPairs":
        """Sort the condensed distances between `n` objects."""
        require_memory(32 * values.size, f"ranking {values.size:,} distances", "use fewer rows")
        order, objects = values.argsort(), np.arange(n, dtype=np.int32)
        first = np.repeat(objects, objects[::-1])
        second = np.concatenate([objects[i + 1 :] for i in range(n)])
        return cls(values[order], first[order], second[order])

    def concordance(self, labels: Ints) -> tuple[int, int]:
        """Count the comparisons in which a pair within is nearer than one between, and farther.

        These are the s+ and s- of Baker and Hubert (1975). A negative label is left out.
        """
        tally = np.zeros(6, np.int64)
        for start in range(0, self.values.size, _PAIRS_AT_ONCE):
            _count_concordance(
                self,
                labels.astype(np.int32),
                start,
                min(start + _PAIRS_AT_ONCE, self.values.size),
                tally,
            )
        return int(tally[0]), int(tally[1])


@kernel
def _count_concordance(
    pairs: RankedPairs, labels: Ints, start: int, stop: int, tally: Ints
) -> None:
    """Carry on s+, s-, the pairs within and between so far, and those before the run of ties."""
    nearer, farther, within, between, within_before, between_before = tally
    for place in range(start, stop):
        if place == 0 or pairs.values[place] != pairs.values[place - 1]:
            within_before, between_before = within, between
        ours, theirs = labels[unsigned(pairs.first[place])], labels[unsigned(pairs.second[place])]
        counts = int(min(ours, theirs) >= 0)
        is_within = counts * int(ours == theirs)
        nearer += (counts - is_within) * within_before
        farther += is_within * between_before
        within, between = within + is_within, between + counts - is_within
    tally[0], tally[1], tally[2] = nearer, farther, within
    tally[3], tally[4], tally[5] = between, within_before, between_before
