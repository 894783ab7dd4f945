"""Ruling out most of clara's samples on a copy of the rows in 16 bits, which is quicker to read.

By the triangle inequality, a row's cost is at least that of its rounded copy less the rounding.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.assignment.hamerly import squares_to_two
from rcluster._algorithms.distance.spaces import EUCLIDEAN, ClusterRows, CompleteRows
from rcluster._algorithms.medoids.state import EPSILON
from rcluster._runtime.arrays import Floats
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import (
    LANES,
    Pack,
    aligned_zeros,
    load,
    maximum,
    minimum,
    rounded_lanes,
    splat,
    sqrt,
    store,
    sum_of_lanes,
)
from rcluster._runtime.threads import run_blocks

_LARGEST_CODE = 2**15 - 1
_FEWEST_VALUES, _FEWEST_SAMPLES = 2**19, 12  # measured: with fewer, the copy does not repay itself
_ROWS_IN_RANGE = 4096
_CODING_COST = 60


class Coarse(NamedTuple):
    """The whole packs of rows as ``(value - origin) / step``, rounded and cut off."""

    codes: NDArray[np.int16]  # (packs, p, `LANES`)
    origin: Floats
    step: float
    metric: int

    def exceeds(self, medoids: Floats, total: float) -> bool:
        """Tell whether the costs under `medoids` (p, k) surely add up to more than `total`."""
        if total == math.inf:
            return False
        (packs, p, _), sums = self.codes.shape, []
        # Cutting off the medoids as well brings no row farther from one.
        with np.errstate(over="ignore"):
            placed = np.clip((medoids.T - self.origin) / self.step, -_LARGEST_CODE, _LARGEST_CODE)
        placed = np.ascontiguousarray(placed)

        def add(start: int, stop: int) -> None:
            sums.append(
                _total(self.codes[start:stop], placed, self.metric, aligned_zeros(p, LANES))
            )

        run_blocks(add, packs, 2 * self.codes.size * len(placed))
        n, lost = packs * LANES, 0.501 * (math.sqrt(p) if self.metric == EUCLIDEAN else p)
        return (sum(sums) * (1 - 4 * (n + p) * EPSILON) - n * lost) * self.step > total


def coarse_copy(rows: ClusterRows, samples: int) -> Coarse | None:
    """Round `rows`, if they are complete and will be read often enough."""
    n, p = rows.n, len(rows.columns)
    if not isinstance(rows, CompleteRows) or n * p < _FEWEST_VALUES or samples < _FEWEST_SAMPLES:
        return None
    # The range is that of most rows, so that a few far ones do not coarsen all the others.
    some = rows.columns[:, : n : 1 + n // _ROWS_IN_RANGE]
    low, high = np.quantile(some, [0.005, 0.995], axis=1)
    if not 1e-140 < (reach := float((high - low).max())) < 1e140:
        return None
    codes = np.empty((n // LANES, p, LANES), np.int16)
    coarse = Coarse(codes, low / 2 + high / 2, reach / _LARGEST_CODE, rows.metric)
    run_blocks(lambda a, b: _encode(rows.columns, coarse, a, b), len(codes), n * p * _CODING_COST)
    return coarse


@kernel
def _encode(columns: Floats, out: Coarse, start: int, stop: int) -> None:
    for pack in range(start, stop):
        for variable in range(len(columns)):
            code = (load(columns, variable, pack * LANES) - out.origin[variable]) * (1 / out.step)
            code = rounded_lanes(minimum(maximum(code, -_LARGEST_CODE), _LARGEST_CODE))
            store(out.codes[pack], variable, 0, code)


@kernel
def _total(codes: NDArray[np.int16], medoids: Floats, metric: int, tile: Floats) -> float:
    totals, last = splat(0), len(medoids) - 1
    for pack in range(len(codes)):
        for variable in range(len(tile)):
            store(tile, variable, 0, load(codes[pack], variable, 0))
        least = splat(math.inf)
        for slot in range(0, last + 1, 2):
            first, other = medoids[slot], medoids[min(slot + 1, last)]
            if metric == EUCLIDEAN:
                sums, other_sums = squares_to_two(tile, first, other, False)
            else:
                sums, other_sums = _gaps_to(tile, first), _gaps_to(tile, other)
            least = minimum(minimum(sums, other_sums), least)
        totals = totals + (sqrt(least) if metric == EUCLIDEAN else least)
    return sum_of_lanes(totals)


@inlined
def _gaps_to(tile: Floats, medoid: Floats) -> Pack:
    total = splat(0)
    for variable in range(medoid.size):
        total = total + abs(load(tile, variable, 0) - medoid[variable])
    return total
