"""Sums that do not depend on the order of their terms.

Each term is rounded once to a fixed-point number of two 64-bit integers, about 84 bits for a
million rows. Integers add exactly, so a total is the same however the rows are cut up, and a row
can be taken out again without trace.
"""

from typing import NamedTuple

import numpy as np

from rcluster._algorithms.sources.points import Points, factor_of, value
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import unsigned


class FixedPoint(NamedTuple):
    """How each column of terms becomes integers. Totals have the shape (..., 2, columns)."""

    scales: Floats  # powers of two, for the high part
    low_scale: float  # for what the high part leaves over

    def to_floats(self, totals: Ints) -> Floats:
        """Round totals to doubles."""
        high, low = totals[..., 0, :], totals[..., 1, :]
        leading = high.astype(np.float64)
        return (leading + ((high - leading.astype(np.int64)) + low / self.low_scale)) / self.scales


def fixed_point(largest: Floats, n: int) -> FixedPoint:
    """Choose a format in which `n` terms, no greater in size than `largest`, cannot overflow."""
    bits = 62 - n.bit_length()
    return FixedPoint(np.ldexp(1.0, np.minimum(bits - np.frexp(largest)[1], 1000)), 2.0**bits)


@inlined
def _add(totals: Ints, column: int, term: float, form: FixedPoint) -> None:
    j = unsigned(column)
    scaled = term * form.scales[j]
    high = np.rint(scaled)
    totals[0, j] += np.int64(high)
    totals[1, j] += np.int64(np.rint((scaled - high) * form.low_scale))


@inlined
def _weight(weights: Floats, i: int) -> float:
    return weights[unsigned(i)] if weights.size else 1.0


@kernel
def move_rows(
    points: Points, weights: Floats, before: Ints, after: Ints, form: FixedPoint, totals: Ints
) -> None:
    """Move relabelled rows between the clusters' totals: weighted values, then the weight.

    A row whose label was negative had no cluster.
    """
    p = points.rows.shape[1]
    for i in range(after.size):
        if before[unsigned(i)] == after[unsigned(i)]:
            continue
        factor = factor_of(points, i)
        for cluster, weight in ((before[i], -_weight(weights, i)), (after[i], _weight(weights, i))):
            if cluster >= 0:
                sums = totals[cluster]
                for variable in range(p):
                    _add(sums, variable, weight * value(points, i, variable, factor), form)
                _add(sums, p, weight, form)


@kernel
def add_moments(
    points: Points,
    weights: Floats,
    origin: Floats,
    forms: tuple[FixedPoint, FixedPoint],
    totals: Ints,
) -> None:
    """Add the weighted offsets from `origin`, then the weight, to `totals[0]`; squares to [1]."""
    (form, square_form), firsts, seconds = forms, totals[0], totals[1]
    for i in range(len(points.rows)):
        factor, weight = factor_of(points, i), _weight(weights, i)
        for variable in range(origin.size):
            offset = value(points, i, variable, factor) - origin[unsigned(variable)]
            _add(firsts, variable, weight * offset, form)
            _add(seconds, variable, weight * offset * offset, square_form)
        _add(firsts, origin.size, weight, form)


@kernel
def add_by_label(
    terms: Floats, weights: Floats, labels: Ints, form: FixedPoint, totals: Ints
) -> None:
    """Add each row's weighted term, and 1, to the two columns of its cluster's totals."""
    for i in range(terms.size):
        sums = totals[unsigned(labels[i])]
        _add(sums, 0, _weight(weights, i) * terms[i], form)
        _add(sums, 1, 1.0, form)
