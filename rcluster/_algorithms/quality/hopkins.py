"""The Hopkins statistic, with the number of variables as its exponent."""

import math
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.distance.spaces import (
    EUCLIDEAN,
    CompleteRows,
    Space,
    distances,
    pair_cost,
    span,
)
from rcluster._rbase.deviates import fill_uniform
from rcluster._rbase.sampling import sample_indices
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.extended import extended, rounded
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import (
    LANES,
    Pack,
    count_from,
    fused_multiply_add,
    load,
    maximum,
    minimum,
    padded_zeros,
    smallest_lane,
    splat,
    sqrt,
    where,
)
from rcluster._runtime.threads import run_blocks

_THRESHOLD = 2.0**-52


class _ExpandedRows(NamedTuple):
    """A space of rows whose squared distances are a² + b² - 2ab, with the roundings of R's BLAS."""

    columns: Floats
    n: int
    squares: Floats  # each row's own sum

    def distances(self, origin: int, start: int) -> Pack:
        """Compute distances. A row is not told from itself but by a threshold, which can fail."""
        products = splat(0)
        for variable in range(len(self.columns)):
            theirs = load(self.columns, variable, start)
            products = fused_multiply_add(self.columns[variable, origin], theirs, products)
        squares = maximum((self.squares[origin] + load(self.squares, start)) - 2 * products, 0)
        return where(squares <= (_THRESHOLD if origin < self.n else -1), math.inf, sqrt(squares))


def hopkins(variables: Floats, size: int, state: Ints) -> float:
    """Compare `size` uniform points with `size` rows by their distances to the nearest row.

    Constant variables are left out. The result is NaN if all those distances are 0.
    """
    varying, n = variables[np.ptp(variables, axis=1) > 0], variables.shape[1]
    rows = CompleteRows(_with_uniform_points(varying, size, state), n, EUCLIDEAN)
    return _statistic(rows, sample_indices(state, n, size), len(varying), skips_itself=True)


def hopkins_as_in_r(variables: Floats, size: int, state: Ints) -> float:
    """Repeat factoextra 2.0.0: rows are drawn with replacement, and can be their own neighbours."""
    (p, n), columns = variables.shape, _with_uniform_points(variables, size, state)
    squares = np.empty(columns.shape[1])
    _fill_squares(columns, squares)
    drawn = sample_indices(state, n, size, replace=True)
    return _statistic(_ExpandedRows(columns, n, squares), drawn, p, skips_itself=False)


def _with_uniform_points(variables: Floats, size: int, state: Ints) -> Floats:
    p, n = variables.shape
    columns = padded_zeros(p, n + size)
    columns[:, :n] = variables
    for column, variable in zip(columns, variables, strict=True):
        artificial, width = column[n : n + size], np.ptp(variable)
        fill_uniform(state, artificial[: size if width else 0])
        artificial[:] = variable.min() + width * artificial
    return columns


def _statistic(rows: Space, drawn: Ints, exponent: int, skips_itself: bool) -> float:
    origins = np.r_[rows.n : rows.n + drawn.size, drawn]
    nearest = np.full(origins.size, np.inf)
    run_blocks(
        lambda a, b: _nearest_others(rows, origins[a:b], skips_itself, nearest[a:b]),
        origins.size,
        origins.size * rows.n * pair_cost(rows),
    )
    nearest[np.isinf(nearest)] = 0
    with np.errstate(invalid="ignore"):
        powers = (nearest / nearest.max()) ** exponent
    return float(powers[: drawn.size].sum() / powers.sum()) if exponent else math.nan


@kernel
def _fill_squares(columns: Floats, out: Floats) -> None:
    for i in range(out.size):
        total = extended(0)
        for variable in range(len(columns)):
            total = total + columns[variable, i] * columns[variable, i]
        out[i] = rounded(total)


@kernel
def _nearest_others(rows: Space, origins: Ints, skips_itself: bool, out: Floats) -> None:
    length = 4 * span(rows)
    for block in range(0, rows.n, length):
        for place, origin in enumerate(origins):
            least, skipped = splat(out[place]), origin if skips_itself else -1
            for i in range(block, min(block + length, rows.n), LANES):
                is_other = (count_from(i) < rows.n) & ~(count_from(i) == skipped)
                least = minimum(where(is_other, distances(rows, origin, i), math.inf), least)
            out[place] = smallest_lane(least)
