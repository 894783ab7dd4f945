"""Sums that do not depend on the order of their terms.

Each term is rounded once to a fixed-point number of two 64-bit integers, about 84 bits for a
million rows. Integers add exactly, so a total is the same however the rows are cut up, and a row
can be taken out again without trace.
"""

from typing import NamedTuple

import numpy as np

from rcluster._algorithms.sources.points import Points, factor_of, line_at
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import (
    LANES,
    LINE,
    Pack,
    add_rounded,
    aligned_zeros,
    count_line_from,
    lane_bits,
    load,
    load_line,
    lowest_bit,
    padded,
    rounded_lanes,
    unsigned,
    where,
)

_MOST_BITS = 50  # that `add_rounded` takes


class FixedPoint(NamedTuple):
    """How each column of terms becomes integers. Totals have the shape (..., 2, padded)."""

    columns: int
    scales: Floats  # powers of two, for the high part; padded with zeros to whole lines
    low_scale: float  # for what the high part leaves over

    def zeros(self, count: int) -> Ints:
        """Allocate `count` sets of totals for the kernels below."""
        return aligned_zeros(2 * count, self.scales.size).view(np.int64).reshape(count, 2, -1)

    def to_floats(self, totals: Ints) -> Floats:
        """Round totals to doubles."""
        high, low = totals[..., 0, : self.columns], totals[..., 1, : self.columns]
        leading = high.astype(np.float64)
        rest = (high - leading.astype(np.int64)) + low / self.low_scale
        return (leading + rest) / self.scales[: self.columns]


def fixed_point(largest: Floats, n: int) -> FixedPoint:
    """Choose a format in which `n` terms, no greater in size than `largest`, cannot overflow."""
    bits = min(62 - n.bit_length(), _MOST_BITS)
    (scales,) = aligned_zeros(1, padded(largest.size, LINE))
    scales[: largest.size] = np.ldexp(1.0, np.minimum(bits - np.frexp(largest)[1], 1000))
    return FixedPoint(largest.size, scales, 2.0**bits)


@inlined
def _add(totals: Ints, start: int, terms: Pack, form: FixedPoint) -> None:
    scaled = terms * load_line(form.scales, start)
    add_rounded(totals, 0, start, scaled)
    add_rounded(totals, 1, start, (scaled - rounded_lanes(scaled)) * form.low_scale)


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
    n, p = after.size, points.rows.shape[1]
    for first in range(0, n, LANES):
        moved = (1 << min(LANES, n - first)) - 1
        if first + LANES <= n:
            moved = lane_bits(~(load(before, first) == load(after, first)))
        while moved:
            i = first + lowest_bit(moved)
            moved &= moved - 1
            old, new = before[unsigned(i)], after[unsigned(i)]
            if old == new:
                continue
            factor, weight = factor_of(points, i), _weight(weights, i)
            for start in range(0, p + 1, LINE):
                terms = weight * line_at(points, i, start, factor, old < 0)
                if start + LINE > p:
                    terms = where(count_line_from(start) == p, weight, terms)
                _add(totals[unsigned(new)], start, terms, form)
                if old >= 0:
                    _add(totals[unsigned(old)], start, 0 - terms, form)


@kernel
def add_moments(
    points: Points,
    weights: Floats,
    origin: Floats,
    forms: tuple[FixedPoint, FixedPoint],
    totals: Ints,
) -> None:
    """Add the weighted offsets from `origin` to `totals[0]`, and their squares to `totals[1]`."""
    (form, square_form), firsts, seconds, p = forms, totals[0], totals[1], points.rows.shape[1]
    for i in range(len(points.rows)):
        factor, weight = factor_of(points, i), _weight(weights, i)
        for start in range(0, p + 1, LINE):
            offsets = line_at(points, i, start, factor, True) - load_line(origin, start)
            _add(firsts, start, weight * offsets, form)
            _add(seconds, start, weight * offsets * offsets, square_form)


@kernel
def add_by_label(
    terms: Floats, weights: Floats, labels: Ints, form: FixedPoint, totals: Ints
) -> None:
    """Add each row's weighted term, and 1, to the two columns of its cluster's totals."""
    for i in range(terms.size):
        line = where(count_line_from(0) == 0, _weight(weights, i) * terms[i], 1)
        _add(totals[unsigned(labels[i])], 0, line, form)
