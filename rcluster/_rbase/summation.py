"""R's sums and means, which run left to right in extended precision. All of them skip NaN."""

import math

import numpy as np

from rcluster._runtime.arrays import Floats, frozen
from rcluster._runtime.extended import extended, rounded
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.threads import run_blocks

# What is averaged: the values, or their absolute or squared differences from a centre.
_VALUES, _DEVIATIONS, _SQUARES = range(3)
_COST = 300


def one_pass_means(series: Floats) -> Floats:
    """Average each row as R's ``colMeans`` does a column, and ``mean`` does integers."""
    return _by_row(series, _VALUES, None, corrected=False)


def two_pass_means(series: Floats) -> Floats:
    """Average each row as R's ``mean`` does, correcting a first estimate."""
    return _by_row(series, _VALUES, None, corrected=True)


def mean_deviations(series: Floats, centres: Floats) -> Floats:
    """Return R's ``mean(abs(row - centre))`` for each row."""
    return _by_row(series, _DEVIATIONS, centres, corrected=True)


def root_mean_squares(series: Floats) -> Floats:
    """Return the divisors of R's ``scale``: the standard deviations, if the rows are centred."""
    return _by_row(series, _SQUARES, None, corrected=False)


def mean(values: Floats) -> float:
    """Return R's ``mean(values, na.rm = TRUE)``."""
    return float(two_pass_means(values[None, :])[0])


@inlined
def total(values: Floats) -> float:
    """Return R's ``sum(values)``; here NaN counts."""
    running = extended(0)
    for value in values:
        running = running + value
    return rounded(running)


sum_of = kernel(total)


def _by_row(series: Floats, term: int, centres: Floats | None, corrected: bool) -> Floats:
    count, length = series.shape
    rows = frozen(series.view())
    offsets, out = np.zeros(count) if centres is None else np.array(centres), np.empty(count)
    run_blocks(
        lambda start, stop: _average(rows, term, offsets, corrected, out, start, stop),
        count,
        count * length * _COST,
    )
    return out


@kernel
def _average(
    series: Floats, term: int, centres: Floats, corrected: bool, out: Floats, start: int, stop: int
) -> None:
    """Average rows `start` to `stop` of `series` (count, length) into `out` (count,)."""
    for row in range(start, stop):
        estimate = extended(0)
        for correcting in range(2 if corrected else 1):
            running, count = extended(0), 0
            for i in range(series.shape[1]):
                value = series[row, i]
                if term != _VALUES:
                    gap = value - centres[row]
                    value = abs(gap) if term == _DEVIATIONS else gap * gap
                if value == value:
                    running = running + (value - estimate)
                    count += 1
            if term == _SQUARES:
                estimate = extended(math.sqrt(rounded(running) / max(1, count - 1)))
            elif not correcting or abs(rounded(estimate)) < math.inf:
                estimate = estimate + running / count
        out[row] = rounded(estimate)
