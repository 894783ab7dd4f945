"""The Hopkins statistic, with the number of variables as its exponent."""

import math

import numpy as np

from rcluster._algorithms.distance.spaces import EUCLIDEAN, CompleteRows, distances, pair_cost, span
from rcluster._rbase.deviates import fill_uniform
from rcluster._rbase.sampling import sample_indices
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import (
    LANES,
    count_from,
    minimum,
    padded_zeros,
    smallest_lane,
    splat,
    where,
)
from rcluster._runtime.threads import run_blocks


def hopkins(variables: Floats, size: int, state: Ints) -> float:
    """Compare `size` uniform points with `size` rows by their distances to the nearest row.

    No variable may be constant. The result is NaN if all those distances are 0.
    """
    p, n = variables.shape
    columns = padded_zeros(p, n + size)
    columns[:, :n] = variables
    for column, variable in zip(columns, variables, strict=True):
        artificial = column[n : n + size]
        fill_uniform(state, artificial)
        artificial[:] = variable.min() + np.ptp(variable) * artificial
    origins = np.r_[n : n + size, sample_indices(state, n, size)]
    rows, nearest = CompleteRows(columns, n, EUCLIDEAN), np.full(2 * size, np.inf)
    run_blocks(
        lambda start, stop: _nearest_others(rows, origins[start:stop], nearest[start:stop]),
        origins.size,
        origins.size * n * pair_cost(rows),
    )
    with np.errstate(invalid="ignore"):
        powers = (nearest / nearest.max()) ** p
    return float(powers[:size].sum() / powers.sum())


@kernel
def _nearest_others(rows: CompleteRows, origins: Ints, out: Floats) -> None:
    length = 4 * span(rows)
    for block in range(0, rows.n, length):
        for place, origin in enumerate(origins):
            least = splat(out[place])
            for i in range(block, min(block + length, rows.n), LANES):
                is_other = (count_from(i) < rows.n) & ~(count_from(i) == origin)
                least = minimum(where(is_other, distances(rows, origin, i), math.inf), least)
            out[place] = smallest_lane(least)
