"""What clara needs of rows that are read a block at a time, with R's arithmetic.

R's sums run over all rows in order. Those few that decide something are chained from shard to
shard; everything else is done in parallel.
"""

import copy
import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.distance.rows import cluster_rows
from rcluster._algorithms.distance.spaces import ClusterRows
from rcluster._algorithms.medoids.clara_assignment import (
    Assignment,
    final_labels,
    new_assignment,
    score_kernel,
)
from rcluster._algorithms.medoids.numbering import Clusters, Numbering, new_numbering
from rcluster._algorithms.medoids.state import EPSILON
from rcluster._algorithms.scaling import Scaling
from rcluster._algorithms.shards.source import Block, Shard, Source, take
from rcluster._runtime.arrays import Floats, Ints, frozen
from rcluster._runtime.extended import PARTS, Extended, extended, read_parts, rounded, write_parts
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import padded_zeros


class Medoids(NamedTuple):
    """Medoids, with all that is needed to measure a block of stored rows against them."""

    positions: Ints
    rows: NDArray[Any]
    scaling: Scaling | None
    metric: int
    rescaling: int
    has_missing: bool

    def beside(self, rows: NDArray[Any]) -> tuple[ClusterRows, Ints]:
        """Return the space of `rows`, and the places after them that hold the medoids."""
        n, k = len(rows), len(self.rows)
        columns = padded_zeros(rows.shape[1], n + k)
        columns[:, :n], columns[:, n : n + k] = rows.T, self.rows.T
        if self.scaling is not None:
            self.scaling.apply(columns[:, : n + k])
        return cluster_rows(columns, n, self.metric, self.has_missing), np.arange(n, n + k)

    def keep_themselves(self, labels: Ints, first: int) -> None:
        """Give the medoids among the rows from `first` onwards their own labels."""
        own = np.flatnonzero((self.positions >= first) & (self.positions < first + labels.size))
        labels[self.positions[own] - first] = own

    def nearest(self, rows: NDArray[Any]) -> tuple[Ints, Ints]:
        """Return the labels of `rows` by R's rule, and mended. A medoid may tie with another."""
        as_in_r, mended = final_labels(*self.beside(rows), self.rescaling)
        return as_in_r, as_in_r if mended is None else mended

    def label(self, rows: NDArray[Any], first: int) -> tuple[Ints, Ints]:
        """Like `nearest`, for the rows from `first` onwards, but each medoid keeps itself."""
        both = self.nearest(rows)
        for labels in both:
            self.keep_themselves(labels, first)
        return both


class BlockedRows(NamedTuple):
    """A population that lies in a source."""

    source: Source
    scaling: Scaling | None
    rows: ClusterRows  # without columns
    has_missing: bool
    fetch_cost: float = np.inf
    scored_rows: int = 1

    def variables(self, sample: Ints) -> Floats:
        """Fetch the ascending rows `sample` as they are clustered, a line for each variable."""
        variables = take(self.source, sample).rows.T.astype(np.float64)
        if self.scaling is not None:
            self.scaling.apply(variables)
        return variables

    def medoids(self, positions: Ints, rescaling: int) -> Medoids:
        """Fetch medoids, in the given order."""
        order = positions.argsort()
        rows = take(self.source, positions[order]).rows[order.argsort()]
        how = self.scaling, self.rows.metric, rescaling, self.has_missing
        return Medoids(positions.copy(), rows, *how)

    def score(self, medoids: Ints, rescaling: int, best_total: float, out: Assignment) -> bool:
        """Write R's total cost, or infinity if it is surely above the best."""
        fetched = self.medoids(medoids, rescaling)
        estimate = self.source.fold(_rough_total, operator.add, fetched)
        is_worse = estimate * (1 - 2 * self.rows.n * EPSILON) > best_total
        out.costs[0] = np.inf if is_worse else self.source.chain(_add_costs, 0.0, fetched)
        return self.has_missing and out.costs[0] < best_total and self._empties(fetched)

    def clusters(self, medoids: Ints, rescaling: int, spare: Assignment) -> Clusters:
        """Number the clusters from shard to shard."""
        fetched = self.medoids(medoids, rescaling)
        keeps = not self.has_missing or self._empties(fetched)  # as in `HeldRows`
        return self.source.chain(_number, new_numbering(medoids.copy()), fetched, keeps).clusters

    def census(self, medoids: Medoids) -> tuple[Ints, Ints]:
        """Return the clusters' sizes as R labels them and as mended, and the rows that differ."""
        return self.source.fold(_census, _merge_censuses, medoids)

    def _empties(self, medoids: Medoids) -> bool:
        sizes: Ints = self.source.fold(_sizes, np.add, medoids)
        return not sizes.all()


def absolute_deviation_scaling(
    source: Source, is_integer: bool, extremes: Floats, counts: Ints
) -> Scaling:
    """Find the scaling of ``stand = TRUE``, adding in extended precision and in row order.

    `counts` says how many values each variable has.
    """
    zeros, divisors = [extended(0)] * counts.size, np.maximum(counts, 1).tolist()

    def average(pivot: Floats | None, estimates: list[Extended]) -> list[Extended]:
        totals = source.chain(_add_extended, _as_parts(zeros), pivot, _as_parts(estimates))
        parts = zip(estimates, totals, divisors, strict=True)
        return [each + read_parts(total) / count for each, total, count in parts]

    def doubles(values: list[Extended]) -> Floats:
        return np.where(counts > 0, [*map(rounded, values)], np.nan)

    first = average(None, zeros)
    pivot = doubles(first if is_integer else average(None, first))
    return Scaling(doubles(first), doubles(average(pivot, average(pivot, zeros))), extremes)


def _as_parts(values: list[Extended]) -> Floats:
    parts = np.empty((len(values), PARTS))
    for value, out in zip(values, parts, strict=True):
        write_parts(value, out)
    return parts


def _add_extended(shard: Shard, pivot: Floats | None, estimates: Floats, totals: Floats) -> Floats:
    totals = totals.copy()
    for rows in shard.in_order():
        terms = rows if pivot is None else np.abs(rows - pivot)
        _add_excesses(frozen(np.array(terms.T, np.float64, order="C")), estimates.copy(), totals)
    return totals


@kernel
def _add_excesses(variables: Floats, estimates: Floats, totals: Floats) -> None:
    """Add to `totals` how far each value lies above its variable's estimate; both are in parts."""
    for variable in range(len(variables)):
        estimate, total = read_parts(estimates[variable]), read_parts(totals[variable])
        for value in variables[variable]:
            if value == value:
                total = total + (value - estimate)
        write_parts(total, totals[variable])


def _scored(shard: Shard, medoids: Medoids) -> Assignment:
    """Score the shard's rows, unless the cache holds that already."""
    positions, scored = shard.cache.pop("scored", (None, None))
    if not np.array_equal(positions, medoids.positions):
        n, p = shard.reader.shape
        scored = scored or Assignment(np.empty(n, np.int32), np.empty(n))

        def of_block(block: Block) -> int:
            space, places = medoids.beside(block.rows)
            found = new_assignment(space.n)
            score_kernel(space, places, medoids.rescaling, found, 0, space.n)
            scored.slots[block.span] = found.slots[: space.n]
            scored.costs[block.span] = found.costs[: space.n]
            return 0

        shard.each_block(of_block, max, 3 * p * len(medoids.rows))
    shard.cache["scored"] = medoids.positions, scored
    return scored


def _rough_total(shard: Shard, medoids: Medoids) -> float:
    return float(_scored(shard, medoids).costs.sum())


def _sizes(shard: Shard, medoids: Medoids) -> Ints:
    return np.bincount(_scored(shard, medoids).slots, minlength=len(medoids.rows))


def _add_costs(shard: Shard, medoids: Medoids, total: float) -> float:
    costs = _scored(shard, medoids).costs
    for piece in np.array_split(costs, 1 + costs.size // 2**16):
        total = float(np.cumsum(np.append(total, piece))[-1])
    return total


def _number(shard: Shard, medoids: Medoids, keeps: bool, numbering: Numbering) -> Numbering:
    scored = _scored(shard, medoids)
    shard.cache.pop("scored", None)  # the slots are about to be renumbered
    if keeps:
        medoids.keep_themselves(scored.slots, shard.offset)
    numbering = copy.deepcopy(numbering)
    numbering.add(scored.slots, scored.costs)
    return numbering


def _census(shard: Shard, medoids: Medoids) -> tuple[Ints, Ints]:
    def of_block(block: Block) -> tuple[Ints, Ints]:
        both = medoids.label(block.rows, block.first)
        sizes = np.array([np.bincount(labels, minlength=len(medoids.rows)) for labels in both])
        return sizes, block.first + np.flatnonzero(both[0] != both[1])

    p = shard.reader.shape[1]
    return shard.each_block(of_block, _merge_censuses, 3 * p * len(medoids.rows))


def _merge_censuses(a: tuple[Ints, Ints], b: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
    return a[0] + b[0], np.append(a[1], b[1])
