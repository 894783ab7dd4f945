"""Ruling out most of clara's samples on a copy of the rows in 16 bits, which is quicker to read.

By the triangle inequality, a row's cost is at least that of its rounded copy less the rounding.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.distance.spaces import EUCLIDEAN, ClusterRows, CompleteRows
from rcluster._algorithms.medoids.state import EPSILON
from rcluster._runtime.arrays import Floats
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import (
    LANES,
    Pack,
    aligned_as,
    load,
    load_singles,
    maximum,
    minimum,
    multiply_add,
    rounded_lanes,
    splat,
    splat_single,
    sqrt,
    store,
    sum_of_lanes,
    unsigned,
    widened,
)
from rcluster._runtime.threads import run_blocks

_Singles: TypeAlias = NDArray[np.float32]

_LARGEST_CODE = 2**15 - 1
_FEWEST_VALUES, _FEWEST_SAMPLES = 2**19, 12  # measured: with fewer, the copy does not repay itself
_LOST = 0.51  # of a step: by rounding a row, and a medoid to float32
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
        singles = np.ascontiguousarray(placed, np.float32)

        def add(start: int, stop: int) -> None:
            tile = aligned_as((p, LANES), np.float32)
            sums.append(_total(self.codes[start:stop], singles, self.metric, tile))

        run_blocks(add, packs, 3 * self.codes.size * len(singles) // 2)
        n, lost = packs * LANES, _LOST * (math.sqrt(p) if self.metric == EUCLIDEAN else p)
        return (
            sum(sums) * (1 - 4 * n * EPSILON - (p + 8) * 2.0**-23) - n * lost
        ) * self.step > total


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
def _total(codes: NDArray[np.int16], medoids: _Singles, metric: int, tile: _Singles) -> float:
    totals, last = splat(0), len(medoids) - 1
    for pack in range(len(codes)):
        for variable in range(len(tile)):
            store(tile, variable, 0, load_singles(codes[pack], variable, 0))
        least = splat_single(math.inf)
        for slot in range(0, last + 1, 2):
            first, other = medoids[slot], medoids[min(slot + 1, last)]
            sums = other_sums = splat_single(0)
            for variable in range(len(tile)):
                values, j = load_singles(tile, variable, 0), unsigned(variable)
                sums = _plus_term(sums, values - first[j], metric)
                other_sums = _plus_term(other_sums, values - other[j], metric)
            least = minimum(minimum(sums, other_sums), least)
        totals = totals + widened(sqrt(least) if metric == EUCLIDEAN else least)
    return sum_of_lanes(totals)


@inlined
def _plus_term(total: Pack, gap: Pack, metric: int) -> Pack:
    return multiply_add(gap, gap, total) if metric == EUCLIDEAN else total + abs(gap)
