"""Centres that stand still, prepared once for any number of rows."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.assignment import hamerly, sparse_search
from rcluster._algorithms.assignment.bounds import Bounds
from rcluster._algorithms.assignment.direct_ranking import MOST_INSERTED, rank_centres
from rcluster._algorithms.assignment.hamerly import Leads, squares_to_two, sweep_cost
from rcluster._algorithms.assignment.quantisation import Frame, frame_around
from rcluster._algorithms.assignment.ranking import rank_screened
from rcluster._algorithms.assignment.single_contest import (
    SingleCentres,
    scratch_for,
    single_centres,
)
from rcluster._algorithms.assignment.sparse_search import SparseCentres, sparse_centres
from rcluster._algorithms.assignment.yinyang import (
    Screen,
    new_batch,
    new_screen,
    screening_cost,
    sweep_yinyang,
)
from rcluster._algorithms.shards.source import Shard
from rcluster._algorithms.shards.transforms import (
    Points,
    SparsePoints,
    all_values,
    directionless,
    squares_to_own,
)
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import LANES, aligned_zeros, padded, sqrt, store

# Measured: where screening overtakes direct differences.
_SCREENED_FROM_TERMS, _SCREENED_FROM_VARIABLES = 3000, 48
_CENTRES_IN_FRAME = 32
_FEWEST_PAIRS = 2**18  # that repay rounding the centres to float32
_SQUARE_COST, _RANKING_COST = 50, 3000
UNRELATED = 2.0  # the squared distance at a cosine of 0, which a row of zeros has to all


def is_screened(k: int, p: int) -> bool:
    """Tell whether dense rows meet so many or so wide centres more quickly through a screen."""
    return k * (p + 3) > _SCREENED_FROM_TERMS or p >= _SCREENED_FROM_VARIABLES


class Codebook:
    """Finite centres. Each form in which rows meet them is made when it is first needed."""

    def __init__(self, centres: Floats) -> None:
        self.centres = np.require(centres, np.float64, ["C", "W"])
        self.is_screened = is_screened(*centres.shape)

    def __reduce__(self) -> tuple[Any, ...]:
        """Leave the forms behind, since they are made for this processor."""
        return Codebook, (self.centres,)

    def screens(self, m: int) -> bool:
        """Tell whether dense rows find their `m` nearest through a screen, which needs C order."""
        return m > 0 and (self.is_screened or m > MOST_INSERTED)

    def cost(self, shard: Shard, m: int) -> float:
        """Return the cost of measuring a row's `m` nearest, or with 0 its own centre."""
        (k, p), squares = self.centres.shape, m * _SQUARE_COST * shard.width
        if m == 0:
            return _SQUARE_COST * shard.width
        if shard.is_sparse:
            return sparse_search.sparse_cost(shard.width, k) + 10 * squares
        if self.screens(m):
            return screening_cost(p, k) + squares + (m - 1) * _RANKING_COST * np.log(k)
        return sweep_cost(1, p + 2 * (m - 1), k) + squares

    def prepare(self, shard: Shard, m: int) -> None:
        """Make the form that a search for `m` will need, or else each thread would."""
        if shard.is_sparse:
            _ = self._sparse
        elif self.screens(m):
            _ = self._screen

    def nearest(self, points: Points | SparsePoints, labels: Ints) -> None:
        """Fill `labels` (n, m), which must be zeros, with each row's nearest centres in order."""
        (n, m), (k, p) = labels.shape, self.centres.shape
        if isinstance(points, SparsePoints):
            scratch = sparse_search.new_scratch(self._sparse)
            sparse_search.rank_sparse(points, self._sparse, scratch, labels)
        elif m > 1 and not self.screens(m):
            tile, best = aligned_zeros(p + 1, LANES), aligned_zeros(2 * m, LANES)
            rank_centres(points, self.centres, np.arange(n), tile, best, labels)
        elif m > 1:
            squares = np.full((n, m), np.inf)
            rank_screened(points, self._screen, new_batch(self._screen, n, p), labels, squares)
        elif self.is_screened:
            bounds = Bounds(labels.reshape(n), np.full(n, np.inf), np.zeros((n, 1), np.float32))
            sweep_yinyang(points, self._screen, bounds, new_batch(self._screen, n, p))
        elif k > 1:
            leads = Leads(labels.reshape(n), np.zeros(n))
            room = scratch_for(p, self._singles if n * k > _FEWEST_PAIRS else None)
            hamerly.sweep_hamerly_kernel(points, self.centres, np.zeros(k), leads, room, 0, n)
        if points.factors.size:
            labels[directionless(points)] = np.arange(m)

    def squares(self, points: Points | SparsePoints, labels: Ints) -> Floats:
        """Return each row's squared distance to the centre of its label."""
        if isinstance(points, SparsePoints):
            squares = np.empty(labels.size)
            sparse_search.fill_sparse_squares(points, self._sparse, labels, squares)
        else:
            squares = squares_to_own(points, self.centres, labels)
        if points.factors.size:
            squares[directionless(points)] = UNRELATED
        return squares

    def fill_distances(self, points: Points | SparsePoints, out: NDArray[Any]) -> None:
        """Fill `out` (n, k) with the distances to all the centres."""
        if isinstance(points, SparsePoints):
            scratch = sparse_search.new_scratch(self._sparse)
            sparse_search.fill_sparse_distances(points, self._sparse, scratch, out)
        else:
            values = np.ascontiguousarray(all_values(points))
            _fill_distances(values, self._tiles, np.empty((2, LANES)), out)
        out[directionless(points)] = np.sqrt(UNRELATED)

    @cached_property
    def _frame(self) -> Frame:
        k, p = self.centres.shape
        some, anywhere = self.centres[:: 1 + k // _CENTRES_IN_FRAME], np.full(p, np.inf)
        return frame_around(some, -anywhere, anywhere)

    @cached_property
    def _screen(self) -> Screen:
        k = len(self.centres)
        return new_screen(self.centres, self._frame, np.arange(k), k, np.zeros(k))

    @cached_property
    def _singles(self) -> SingleCentres | None:
        return single_centres(self.centres, self._frame)

    @cached_property
    def _sparse(self) -> SparseCentres:
        return sparse_centres(self.centres)

    @cached_property
    def _tiles(self) -> Floats:
        """The centres a pack at a time, a lane each: (packs, p, `LANES`)."""
        k, p = self.centres.shape
        tiles = aligned_zeros(padded(k), p).reshape(-1, p, LANES)
        tiles[np.arange(k) // LANES, :, np.arange(k) % LANES] = self.centres
        return tiles


@kernel
def _fill_distances(values: Floats, tiles: Floats, last: Floats, out: NDArray[Any]) -> None:
    """Measure by differences, which cannot cancel as products do; `last` takes a ragged pack."""
    n, k = out.shape
    for first in range(0, n, 2 * LANES):
        for pack in range(len(tiles)):
            start = pack * LANES
            for i in range(first, min(first + 2 * LANES, n), 2):
                other = min(i + 1, n - 1)
                squares, others = squares_to_two(tiles[pack], values[i], values[other], False)
                if start + LANES <= k:
                    store(out, i, start, sqrt(squares))
                    store(out, other, start, sqrt(others))
                    continue
                store(last, 0, 0, sqrt(squares))
                store(last, 1, 0, sqrt(others))
                for lane in range(k - start):
                    out[i, start + lane], out[other, start + lane] = last[0, lane], last[1, lane]
