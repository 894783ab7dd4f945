"""The exact silhouette of some rows among all the rows of a source, in one pass over them."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rcluster._algorithms.assignment.codebook import Codebook
from rcluster._algorithms.assignment.exemplars import pieces
from rcluster._algorithms.assignment.searches import distances_to_all
from rcluster._algorithms.distance.spaces import Rows, distances, span
from rcluster._algorithms.quality.silhouette import (
    Labellings,
    Surroundings,
    add_to_groups,
    grouped,
    origin_cost,
    surroundings_by_sums,
)
from rcluster._algorithms.scaling import Scaling, to_unit_length
from rcluster._algorithms.shards.local import LocalSource, in_memory, is_sparse_source
from rcluster._algorithms.shards.source import Shard, Source, take
from rcluster._algorithms.shards.transforms import new_transform, points_of, values_of
from rcluster._runtime.arrays import Floats, Ints, frozen
from rcluster._runtime.jit import kernel
from rcluster._runtime.memory import require_memory
from rcluster._runtime.progress import Progress
from rcluster._runtime.simd import LANES, padded, padded_zeros
from rcluster._runtime.threads import run_blocks

_VALUES_AT_ONCE = 2**17  # of the rows that pass by, which then stay in the cache
_SPARSE_AT_ONCE = 128


class Ruler(NamedTuple):
    """How stored rows are measured."""

    space: Rows  # its columns are not read
    scaling: Scaling | None = None
    cosine: bool = False

    def fill(self, variables: Floats, rows: Any) -> None:
        """Write stored `rows` as they are measured, a line for each variable."""
        variables[:] = rows.T
        if self.scaling is not None:
            self.scaling.apply(variables)
        if self.cosine:
            to_unit_length(variables)


class Measured(NamedTuple):
    """A source, and how its rows are measured."""

    source: Source
    ruler: Ruler

    def pair_cost(self, count: int) -> float:
        """Return the cost of one distance under `count` labellings."""
        if isinstance(self.source, LocalSource) and self.source.shard.is_sparse:
            return 15 * self.source.shard.width + 200 * count
        return origin_cost(self.ruler.space, count)


def drawn_rows(n: int, size: int | None, seed: int) -> Ints:
    """Draw `size` of `n` rows, in ascending order; all of them for None or more."""
    if size is None or size >= n:
        return np.arange(n)
    return np.sort(np.random.default_rng(seed).choice(n, size, replace=False))


def standard_error(widths: Floats, n: int) -> float:
    """Return that of the mean of `widths`, which were drawn without replacement from `n`."""
    if widths.size < 2:
        return math.nan
    return math.sqrt(widths.var(ddof=1) / widths.size * (1 - widths.size / n))


def sampled_surroundings(rows: Measured, labellings: Ints, sample: Ints) -> Surroundings:
    """Give the ascending rows `sample` what `surroundings` would; if they are dense, to the bit."""
    labelled, is_sparse = grouped(labellings), is_sparse_source(rows.source)
    size = 8 * sample.size * (labelled.sizes.size + 2 * rows.source.shape[1] * (not is_sparse))
    require_memory(size, f"the silhouette of {sample.size:,} rows", "lower 'sample_size'")
    sums = padded_zeros(labelled.sizes.size, sample.size)
    if is_sparse:
        _add_sparse(rows, labelled, sample, sums)
    else:
        chosen = take(rows.source, sample).rows
        sums = rows.source.chain(_add_shard, sums, rows.ruler, chosen, labelled.groups)
    return surroundings_by_sums(labelled, sample, sums)


def _add_shard(shard: Shard, ruler: Ruler, chosen: Any, groups: Ints, before: Floats) -> Floats:
    """Let the rows pass by in order, since that is how R adds them up."""
    (count, p), first, sums = chosen.shape, shard.offset, padded_zeros(len(before), len(chosen))
    length, sums[:] = max(LANES, _VALUES_AT_ONCE // p), before
    space = ruler.space._replace(columns=padded_zeros(p, padded(count) + length), n=count)
    ruler.fill(space.columns[:, :count], chosen)
    with Progress("silhouette", "rows", shard.reader.shape[0]) as progress:
        for block in shard.in_order(length):
            ruler.fill(space.columns[:, padded(count) :][:, : len(block)], block)
            _in_parallel(space, np.array(groups[:, first : first + len(block)]), sums)
            first += len(block)
            progress.advance(len(block))
    return sums


def _in_parallel(space: Rows, groups: Ints, sums: Floats) -> None:
    cost = space.n * groups.shape[1] * origin_cost(space, len(groups))
    run_blocks(lambda a, b: _add_block(space, groups, sums, a, b), space.n, cost, multiple=LANES)


@kernel
def _add_block(space: Rows, groups: Ints, sums: Floats, start: int, stop: int) -> None:
    """Add the distances from the rows that lie after the sample's packs in the space's columns."""
    after, length = (space.n + LANES - 1) // LANES * LANES, min(span(space), 2 * LANES)
    for first in range(start, stop, length):
        for j in range(groups.shape[1]):
            for i in range(first, min(first + length, stop), LANES):
                add_to_groups(sums, i, distances(space, after + j, i), groups, j)


def _add_sparse(rows: Measured, labelled: Labellings, sample: Ints, sums: Floats) -> None:
    """Let the sample be the centres of a codebook, a few at a time."""
    from scipy.sparse import csc_array

    (n, p), count = rows.source.shape, len(labelled.groups)
    stored, plain = take(rows.source, np.arange(n)).rows, new_transform(p)
    if rows.ruler.cosine:
        factors = points_of(stored, new_transform(p, cosine=True)).factors
        stored = replace(
            stored, values=frozen(stored.values * factors.repeat(np.diff(stored.starts)))
        )
    parts = np.ones(n * count), labelled.groups[:, :n].T.ravel(), np.arange(n + 1) * count
    members = csc_array(parts, (len(sums), n))
    with Progress("silhouette", "rows", sample.size) as progress:
        for first in range(0, sample.size, _SPARSE_AT_ONCE):
            some = sample[first : first + _SPARSE_AT_ONCE]
            codebook = Codebook(values_of(stored[some], plain))
            for piece in pieces(n, _SPARSE_AT_ONCE // 4):
                found = distances_to_all(
                    in_memory(stored[piece]).shard, plain, codebook, np.float64
                )
                sums[:, first : first + some.size] += members[:, piece] @ found
            progress.advance(some.size)
