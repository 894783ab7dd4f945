"""Distances of the form 1 - r between rows, with the arithmetic of R's ``cor``."""

import math
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.distance.spaces import first_pair
from rcluster._algorithms.distance.storage import new_condensed, to_condensed
from rcluster._rbase.summation import two_pass_means
from rcluster._runtime.arrays import Floats, frozen
from rcluster._runtime.extended import extended, rounded
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import Pack, load, maximum, minimum, splat, unsigned, where
from rcluster._runtime.threads import run_blocks

_EXTENDED_TERM_COST = 100


class KendallRows(NamedTuple):
    """A space of rows under 1 - tau-b."""

    columns: Floats
    n: int
    spreads: Floats  # the root of each row's number of untied ordered pairs; NaN to rule it out

    def distances(self, origin: int, start: int) -> Pack:
        """Count the pairs of variables that two rows order alike, less those they do not."""
        columns, balance = self.columns, splat(0)
        for later in range(1, len(columns)):
            ours, theirs = columns[later, origin], load(columns, later, start)
            for earlier in range(later):
                sign = 2 * (
                    int(ours > columns[earlier, origin]) - int(ours < columns[earlier, origin])
                )
                other = load(columns, earlier, start)
                balance = balance + where(theirs > other, sign, where(theirs < other, -sign, 0))
        tau = balance / (self.spreads[origin] * load(self.spreads, start))
        return 1 - minimum(1, maximum(-1, tau))

    def pair_cost(self) -> int:
        """Return the cost of one distance."""
        return 3 * len(self.columns) ** 2


def kendall_distances(columns: Floats, n: int) -> Floats:
    """Return the condensed distances; NaN for a row that is constant or has a missing value."""
    untied = sum((columns != variable).sum(axis=0) for variable in columns)
    spreads = np.where(np.isnan(columns).any(axis=0) | (untied == 0), np.nan, np.sqrt(untied))
    return to_condensed(KendallRows(columns, n, spreads))


def pearson_distances(rows: Floats) -> Floats:
    """Return the condensed distances; NaN for a row that is constant or has a missing value."""
    n, p = rows.shape
    rows = frozen(np.array(rows, order="C"))
    means, spreads, values = two_pass_means(rows), np.empty(n), new_condensed(n)
    _fill_spreads(rows, means, spreads)
    run_blocks(
        lambda start, stop: _fill_pearson(rows, means, spreads, values, start, stop),
        n,
        values.size * (p + 10) * _EXTENDED_TERM_COST,
    )
    return values


@inlined
def _covariance(rows: Floats, means: Floats, first: int, second: int) -> float:
    """Subtract, multiply and add in extended precision, as R does."""
    ours, theirs = rows[first], rows[second]
    our_mean, their_mean, total = extended(means[first]), extended(means[second]), extended(0)
    for variable in range(unsigned(ours.size)):
        total = total + (ours[variable] - our_mean) * (theirs[variable] - their_mean)
    return rounded(total / (ours.size - 1))


@kernel
def _fill_spreads(rows: Floats, means: Floats, out: Floats) -> None:
    for i in range(len(rows)):
        variance = _covariance(rows, means, i, i)
        out[i] = math.sqrt(variance) if variance > 0 else math.nan


@kernel
def _fill_pearson(
    rows: Floats, means: Floats, spreads: Floats, out: Floats, start: int, stop: int
) -> None:
    for i in range(start, stop):
        shift = first_pair(len(rows), i) - i - 1
        for j in range(i + 1, len(rows)):
            # Extended arithmetic on NaN is very slow.
            scale = spreads[i] * spreads[j]
            r = _covariance(rows, means, i, j) / scale if scale == scale else math.nan
            out[shift + j] = 1 - (1.0 if r > 1 else -1.0 if r < -1 else r)
