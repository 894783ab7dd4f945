"""Exact sums, which therefore do not depend on the order of their terms.

A total is a few 64-bit integers, its limbs, each of which counts a smaller power of two than the
one before. There are enough to span the data from its largest term to the last bit of its
smallest: two or three as a rule, and more only beside extreme values. A term is dealt out from
the first limb on until nothing is left of it, so a row can be taken out again without trace.
"""

from typing import NamedTuple

import numpy as np

from rcluster._algorithms.shards.transforms import Points, SparsePoints, factor_of, line_at
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.error_free import two_product, two_sum
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import (
    LANES,
    LINE,
    Pack,
    add_steps,
    aligned_zeros,
    any_lane,
    count_line_from,
    lane_bits,
    load,
    load_line,
    lowest_bit,
    padded,
    unsigned,
    where,
)

_ROUNDER = 1.5 * 2.0**52  # adding so many units leaves a term's nearest whole number of them
_MOST_BITS = 50  # of a term in one limb, for which that holds
_LEAST_EXPONENT = -1074
_LOW_BITS = 2**26 - 1


class FixedPoint(NamedTuple):
    """How each column of terms is dealt out. Totals have the shape (..., limbs, padded columns)."""

    rounders: Floats  # of each limb and column: `_ROUNDER` times its unit
    columns: int

    @property
    def units(self) -> Floats:
        """What each limb counts, in each column."""
        return self.rounders / _ROUNDER

    def zeros(self, count: int) -> Ints:
        """Allocate `count` sets of totals for `move_rows`."""
        limbs, width = self.rounders.shape
        return aligned_zeros(count * limbs, width).view(np.int64).reshape(count, limbs, width)

    def zeros_by_label(self, count: int) -> Ints:
        """Allocate totals for `add_by_label`: each label's limbs, and then its count."""
        return np.zeros((count, len(self.rounders) + 1), np.int64)

    def by_label(self, totals: Ints) -> tuple[Floats, Ints]:
        """Return the sums and the counts that `add_by_label` has made."""
        return (totals[:, :-1] * self.units[:, 0]).sum(axis=1), totals[:, -1].copy()


def last_bit(size: Floats | float) -> Ints:
    """Return the exponent of the last bit that a double of at least this `size` can have."""
    return np.frexp(size)[1] - 53


def fixed_point(largest: Floats, finest: Ints | int, n: int) -> FixedPoint:
    """Choose a format that holds `n` terms exactly, and as many rests of products.

    In each column they are no greater in size than `largest`, and multiples of ``2**finest``.
    """
    bits, top = min(61 - n.bit_length(), _MOST_BITS), np.frexp(largest)[1]
    limbs = max(1, -(int((np.maximum(finest, _LEAST_EXPONENT) - top).min()) // bits))
    exponents = np.maximum(top - bits * np.arange(1, limbs + 1)[:, None], _LEAST_EXPONENT)
    rounders = aligned_zeros(limbs, padded(largest.size, LINE))
    rounders[:], rounders[:, : largest.size] = _ROUNDER, np.ldexp(_ROUNDER, exponents)
    return FixedPoint(rounders, largest.size)


class Means(NamedTuple):
    """What the totals of `move_rows` say of each cluster. One without weight keeps its centre."""

    weights: Floats
    values: Floats  # each rounded sum divided by the rounded weight
    rests: Floats  # what those lack of the exact means
    moment: Floats  # parts that add up to every weight times its mean's squared length, to 100 bits
    offset: float  # every weight times its mean's squared distance from its centre
    rounding: float  # the same for the `rests`


def means_of(form: FixedPoint, totals: Ints, centres: Floats) -> Means:
    """Find the means, and how they lie to `centres`."""
    k, p = centres.shape
    weights, values, rests = np.empty(k), np.empty((k, p)), np.empty((k, p))
    by_column = np.zeros((6, p + 1))
    _fill_means(form.rounders, totals, centres, weights, values, rests, by_column)
    offset, rounding = by_column[4:].sum(axis=1).tolist()
    return Means(weights, values, rests, by_column[2:4].ravel(), offset, rounding)


@kernel
def _fill_means(
    rounders: Floats,
    totals: Ints,
    centres: Floats,
    weights: Floats,
    values: Floats,
    rests: Floats,
    by_column: Floats,
) -> None:
    """Work in pairs of doubles, from the first limb on, so that no cancellation loses a bit."""
    (k, p), high, low = centres.shape, by_column[0], by_column[1]
    moment, moment_low, offset, rounding = by_column[2], by_column[3], by_column[4], by_column[5]
    for cluster in range(k):
        for j in range(unsigned(p + 1)):
            high[j] = low[j] = 0.0
        for limb in range(len(rounders)):
            counts, rounder = totals[cluster, limb], rounders[limb]
            for j in range(unsigned(p + 1)):
                unit, trailing = rounder[j] / _ROUNDER, counts[j] & _LOW_BITS
                total, lost = two_sum(high[j], (counts[j] - trailing) * unit)
                total, also_lost = two_sum(total, trailing * unit)
                high[j], low[j] = two_sum(total, low[j] + lost + also_lost)
        weights[cluster] = weight = high[p]
        centre, mean, rest, weight_low = centres[cluster], values[cluster], rests[cluster], low[p]
        for j in range(unsigned(p if weight == 0 else 0)):
            mean[j], rest[j] = centre[j], 0.0
        for j in range(unsigned(0 if weight == 0 else p)):
            mean[j] = value = high[j] / weight
            product, lost = two_product(weight, value)
            rest[j] = lack = ((high[j] - product) - lost + low[j] - weight_low * value) / weight
            product, lost = two_product(high[j], value)
            total, also_lost = two_sum(moment[j], product)
            lost += also_lost + (high[j] * lack + low[j] * value)
            moment[j], moment_low[j] = two_sum(total, moment_low[j] + lost)
            gap = (value - centre[j]) + lack
            offset[j] += weight * gap * gap
            rounding[j] += weight * lack * lack


@inlined
def _add(totals: Ints, start: int, terms: Pack, form: FixedPoint) -> None:
    for limb in range(len(form.rounders)):
        rounder = load_line(form.rounders, limb, start)
        shifted = terms + rounder
        add_steps(totals, limb, start, shifted, rounder)
        terms = terms - (shifted - rounder)
        if limb and not any_lane(abs(terms) > 0):
            break


def move_rows(
    points: Points | SparsePoints,
    weights: Floats,
    before: Ints,
    after: Ints,
    squared: bool,
    form: FixedPoint,
    totals: Ints,
) -> None:
    """Move relabelled rows between the clusters' totals: weighted values, then the weight.

    `weights` is (n,) or empty, the labels `before` and `after` are (n,), and `totals` is (k, limbs,
    padded p + 1). A negative label is no cluster. With `squared`, the values' squares are added.
    """
    move = _move_sparse_rows if isinstance(points, SparsePoints) else _move_dense_rows
    move(points, weights, before, after, squared, form, totals)  # type: ignore[arg-type]


@kernel
def _move_dense_rows(
    points: Points,
    weights: Floats,
    before: Ints,
    after: Ints,
    squared: bool,
    form: FixedPoint,
    totals: Ints,
) -> None:
    n, p = after.size, points.rows.shape[1]
    for first in range(0, n, LANES):
        moved = (1 << min(LANES, n - first)) - 1
        if first + LANES <= n:
            moved = lane_bits(~(load(before, first) == load(after, first)))
        while moved:
            i = first + lowest_bit(moved)
            moved &= moved - 1
            old, new = before[unsigned(i)], after[unsigned(i)]
            factor, weight = factor_of(points, i), weights[unsigned(i)] if weights.size else 1.0
            if old == new or weight == 0:
                continue
            for start in range(0, p + 1, LINE):
                terms = rest = line_at(points, i, start, factor, old < 0)
                if squared:
                    terms = terms * terms
                if start + LINE > p:
                    terms = where(count_line_from(start) == p, 1, terms)
                if weight != 1:
                    terms, rest = two_product(terms, weight)
                for _ in range(1 if weight == 1 else 2):
                    _add(totals[unsigned(new)], start, terms, form)
                    if old >= 0:
                        _add(totals[unsigned(old)], start, 0 - terms, form)
                    terms = rest


@kernel
def _move_sparse_rows(
    points: SparsePoints,
    weights: Floats,
    before: Ints,
    after: Ints,
    squared: bool,
    form: FixedPoint,
    totals: Ints,
) -> None:
    for i in range(after.size):
        old, new, weight = before[i], after[i], weights[i] if weights.size else 1.0
        if old == new or weight == 0:
            continue
        factor, stop = factor_of(points, i), points.starts[i + 1]
        for place in range(points.starts[i], stop + 1):
            column, term = form.columns - 1, 1.0
            if place < stop:
                column, term = points.columns[place], np.float64(points.values[place]) * factor
            term = rest = term * term if squared else term
            if weight != 1:
                term, rest = two_product(term, weight)
            for _ in range(1 if weight == 1 else 2):
                _deal_out(term, form.rounders[:, column], totals[new, :, column])
                if old >= 0:
                    _deal_out(-term, form.rounders[:, column], totals[old, :, column])
                term = rest


@inlined
def _deal_out(term: float, rounders: Floats, limbs: Ints) -> None:
    """Do for one term what `_add` does for a line."""
    for limb in range(unsigned(rounders.size)):
        if term == 0:
            break
        rounder = np.float64(rounders[limb])
        shifted = np.float64(term + rounder)
        limbs[limb] += shifted.view(np.int64) - rounder.view(np.int64)
        term -= shifted - rounder


@kernel
def add_by_label(
    terms: Floats, weights: Floats, labels: Ints, form: FixedPoint, totals: Ints
) -> None:
    """Add weighted `terms` (n,) to their labels' `totals` (k, limbs + 1), and count the rows."""
    limbs, rounders = len(form.rounders), form.rounders[:, 0]
    for i in range(terms.size):
        label, weight = unsigned(labels[i]), weights[i] if weights.size else 1.0
        totals[label, unsigned(limbs)] += 1
        _deal_out(weight * terms[i] if weight > 0 else 0.0, rounders, totals[label])
