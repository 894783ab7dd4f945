"""Passes over a shard for centres that stand still."""

from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.assignment.codebook import Codebook
from rcluster._algorithms.assignment.exemplars import Exemplars, exemplars, exemplars_among, pieces
from rcluster._algorithms.assignment.hamerly import sweep_cost
from rcluster._algorithms.shards.local import in_memory
from rcluster._algorithms.shards.ranges import UnusableRow
from rcluster._algorithms.shards.source import Block, Shard
from rcluster._algorithms.shards.sparse_rows import SparseRows
from rcluster._algorithms.shards.transforms import (
    Transform,
    all_values,
    directionless,
    new_transform,
    points_in,
    points_of,
)
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.simd import LANES

_GREATEST_SQUARE = 1e300


@singledispatch
def search(
    shard: Shard, transform: Transform, codebook: Codebook, m: int, strict: bool = False
) -> tuple[Ints, Floats]:
    """Return each row's `m` nearest centres and its squared distances to them, both (n, m).

    If `strict`, raise `UnusableRow` for some row if any of those is missing or overflows.
    """
    n = shard.reader.shape[0]
    labels, squares = np.zeros((n, m), np.int32), np.empty((n, m))

    def of_block(block: Block) -> int:
        points = points_in(shard, block, transform)
        own = labels[block.span]
        found = squares[block.span]
        codebook.nearest(points, own)
        for rank in range(m):
            found[:, rank] = codebook.squares(points, np.ascontiguousarray(own[:, rank]))
        if strict:
            check_squares(found, block.first)
        return 0

    codebook.prepare(shard, m)
    shard.each_block(of_block, max, codebook.cost(shard, m), by_rows=m > 1 or codebook.is_screened)
    return labels, squares


def search_matrix(rows: Floats, codebook: Codebook, m: int) -> tuple[Ints, Floats]:
    """Like `search`, for `rows` that need no transform."""
    return search(in_memory(rows).shard, new_transform(rows.shape[1]), codebook, m)


def check_squares(squares: Floats, first: int) -> None:
    """Raise `UnusableRow` if a square is missing or overflows; the rows count from `first`."""
    if not squares.max() < _GREATEST_SQUARE:
        raise UnusableRow(first + int((squares < _GREATEST_SQUARE).all(axis=1).argmin()))


def distances_to_all(
    shard: Shard, transform: Transform, codebook: Codebook, dtype: Any
) -> NDArray[Any]:
    """Return the distance from each row to each centre."""
    k = len(codebook.centres)
    out = np.empty((shard.reader.shape[0], k), dtype)

    def of_block(block: Block) -> int:
        codebook.fill_distances(points_in(shard, block, transform), out[block.span])
        return 0

    codebook.prepare(shard, 0)
    shard.each_block(of_block, max, sweep_cost(1, shard.width, k + LANES))
    return out


def exemplars_of(shard: Shard, transform: Transform, codebook: Codebook, m: int) -> Exemplars:
    """Find the `m` rows nearest to each centre, but none that lacks a direction."""
    k = len(codebook.centres)

    def distances(rows: SparseRows) -> Floats:
        points, found = points_of(rows, transform), np.empty((len(rows), k))
        codebook.fill_distances(points, found)
        found[directionless(points)] = np.inf
        return found

    def of_sparse_block(block: Block) -> Exemplars:
        spans = pieces(len(block.rows), k)
        return exemplars_among(
            m, ((block.first + s.start, distances(block.rows[s])) for s in spans)
        )

    def of_block(block: Block) -> Exemplars:
        """Let the rows be the codebook, and the centres search it."""
        points = points_in(shard, block, transform)
        rows = np.delete(np.arange(len(block.rows)), directionless(points))
        places, squares = np.zeros((k, 0), np.int32), np.zeros((k, 0))
        if rows.size:
            others = Codebook(all_values(points)[rows])
            places, squares = search_matrix(codebook.centres, others, min(m, rows.size))
        clusters = np.arange(k).repeat(places.shape[1])
        return exemplars(m, clusters, np.sqrt(squares.ravel()), block.first + rows[places.ravel()])

    codebook.prepare(shard, 0)
    task = of_sparse_block if shard.is_sparse else of_block
    return shard.each_block(task, Exemplars.merge, codebook.cost(shard, 1))
