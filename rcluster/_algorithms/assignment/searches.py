"""Passes over a shard for centres that stand still."""

from functools import singledispatch
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.assignment.codebook import Codebook
from rcluster._algorithms.assignment.direct_ranking import rank_rows
from rcluster._algorithms.assignment.exemplars import Exemplars, exemplars, exemplars_among, pieces
from rcluster._algorithms.assignment.hamerly import sweep_cost
from rcluster._algorithms.shards.local import in_memory
from rcluster._algorithms.shards.ranges import UnusableRow
from rcluster._algorithms.shards.source import Block, Shard
from rcluster._algorithms.shards.sparse_rows import SparseRows
from rcluster._algorithms.shards.transforms import (
    Points,
    Transform,
    all_values,
    directionless,
    new_transform,
    points_in,
    points_of,
)
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.simd import LANES, aligned_zeros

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
    shard.each_block(of_block, max, codebook.cost(shard, m), by_rows=codebook.screens(m))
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
    """Find the `m` rows nearest to each centre, with their squares. All have a direction."""
    k = len(codebook.centres)

    def squares_of(rows: SparseRows) -> Floats:
        points, found = points_of(rows, transform), np.empty((len(rows), k))
        codebook.fill_distances(points, found)
        found[directionless(points)] = np.inf
        return np.square(found)

    def of_sparse_block(block: Block) -> Exemplars:
        spans = pieces(len(block.rows), k)
        return exemplars_among(
            m, ((block.first + s.start, squares_of(block.rows[s])) for s in spans)
        )

    def of_block(block: Block) -> Exemplars:
        points = points_in(shard, block, transform)
        rows = np.delete(np.arange(len(block.rows)), directionless(points))
        nearest = _screened_rows if codebook.screens(m) and rows.size else _inserted_rows
        found, squares = nearest(points, rows, codebook.centres, min(m, rows.size))
        clusters = np.arange(k).repeat(found.shape[1])
        return exemplars(m, clusters, squares.ravel(), block.first + found.ravel())

    codebook.prepare(shard, 0)
    task = of_sparse_block if shard.is_sparse else of_block
    return shard.each_block(task, Exemplars.merge, codebook.cost(shard, 1))


def _inserted_rows(points: Points, rows: Ints, centres: Floats, m: int) -> tuple[Ints, Floats]:
    k, p = centres.shape
    found, squares = np.zeros((k, m), np.int64), np.full((k, m), np.inf)
    rank_rows(points, centres, rows, aligned_zeros(p + 2, LANES), squares, found)
    return found, squares


def _screened_rows(points: Points, rows: Ints, centres: Floats, m: int) -> tuple[Ints, Floats]:
    """Let the rows be the codebook, and the centres search it."""
    values = all_values(points)[rows]
    places = search_matrix(centres, Codebook(values), m)[0]
    # The sums that ranked them within this block must also rank them between blocks.
    sums = [np.square(values[own] - centres).cumsum(axis=1)[:, -1] for own in places.T]
    return rows[places], np.transpose(sums)
