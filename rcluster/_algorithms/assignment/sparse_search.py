"""The nearest centres of sparse rows, in time proportional to their stored values.

Products with the centres bound each squared distance from both sides. Where bounds overlap, the
defining sum is formed over the variables that the row or the centre has: the others add exactly
nothing to it, so the labels are those of the same rows held dense.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.assignment.hamerly import Leads, slack
from rcluster._algorithms.shards.transforms import LEAST_SQUARE, SparsePoints, factor_of
from rcluster._runtime.arrays import Floats, Ints, frozen
from rcluster._runtime.error_free import two_sum
from rcluster._runtime.jit import inlined, kernel, step
from rcluster._runtime.simd import (
    LANES,
    LINE,
    aligned_zeros,
    count_from,
    lane_bits,
    load,
    lowest_bit,
    maximum,
    minimum,
    multiply_add,
    padded,
    prefetch_value,
    smallest_lane,
    splat,
    store,
    unsigned,
    where,
)
from rcluster._runtime.threads import run_blocks

_VARIABLES_AT_ONCE = 256  # whose part of the table stays in the cache while it is filled
_VALUES_AHEAD = 8
_PREPARING_COST = 300
# Below these shares of the squared lengths, a difference of them has lost too many bits.
_LEAST_SHARE, _LEAST_SHARE_IN_TABLE = 2.0**-4, 2.0**-20
_OUT_OF_REACH = 1e305


class SparseCentres(NamedTuple):
    """Centres, as sparse rows meet them."""

    values: Floats  # (k, p)
    table: Floats  # the transpose, flat, and room to read a pack at its end
    stride: int  # from one variable to the next in it: k in whole lines
    norms: Floats  # squared; padded with `_OUT_OF_REACH`
    used: Ints  # (k, p): each centre's variables other than 0, of which there are
    counts: Ints  # so many


class Scratch(NamedTuple):
    """One thread's working space: bounds on a row's squared distance to each centre."""

    lower: Floats
    upper: Floats  # equal to `lower` once it has been measured


def sparse_centres(centres: Floats) -> SparseCentres:
    """Prepare `centres`, which are C-ordered."""
    k, p = centres.shape
    table = aligned_zeros(1, p * padded(k, LINE) + LANES)[0]
    norms = np.full(padded(k), _OUT_OF_REACH)
    used, counts = np.empty((k, p), np.int32), np.empty(k, np.int64)
    prepared = SparseCentres(frozen(centres.view()), table, padded(k, LINE), norms, used, counts)
    run_blocks(lambda a, b: _list_variables(prepared, a, b), k, k * p * _PREPARING_COST)
    run_blocks(lambda a, b: _transpose(prepared, a, b), p, k * p * _PREPARING_COST)
    return prepared


def new_scratch(centres: SparseCentres) -> Scratch:
    """Allocate working space."""
    return Scratch(*aligned_zeros(2, centres.norms.size))


def sparse_cost(width: int, k: int) -> float:
    """Return the cost of one row that stores `width` values, in the units of `run_blocks`."""
    return width * (15.0 * k + 200) + 300 * k


@kernel
def _list_variables(centres: SparseCentres, start: int, stop: int) -> None:
    for centre in range(start, stop):
        values, used, count = centres.values[centre], centres.used[centre], 0
        for variable in range(values.size):
            used[unsigned(count)] = variable
            count += values[unsigned(variable)] != 0
        total = lost = 0.0
        for variable in used[:count]:
            total, rest = two_sum(total, values[unsigned(variable)] * values[unsigned(variable)])
            lost += rest
        centres.counts[centre], centres.norms[centre] = count, total + lost


@kernel
def _transpose(centres: SparseCentres, start: int, stop: int) -> None:
    for first in range(start, stop, _VARIABLES_AT_ONCE):
        for centre in range(len(centres.values)):
            for variable in range(first, min(first + _VARIABLES_AT_ONCE, stop)):
                value = centres.values[unsigned(centre), unsigned(variable)]
                centres.table[unsigned(variable * centres.stride + centre)] = value


@kernel
def sweep_sparse(
    points: SparsePoints, centres: SparseCentres, travel: Floats, leads: Leads, scratch: Scratch
) -> int:
    """Relabel the rows whose `leads` have run out, as `sweep_hamerly` does; return how many."""
    (labels, safe_travel), measured = leads, 0
    for i in range(labels.size):
        if travel[labels[i]] < safe_travel[i]:
            continue
        _rank(points, i, centres, scratch, labels[i : i + 1])
        seconds, own, margin = splat(math.inf), labels[i], slack(centres.values.shape[1])
        for start in range(0, scratch.lower.size, LANES):
            others = where(count_from(start) == own, math.inf, load(scratch.lower, start))
            seconds = minimum(others, seconds)
        second = smallest_lane(seconds)
        lead = math.sqrt(second) * (1 - margin) - math.sqrt(scratch.upper[own]) * (1 + margin)
        safe_travel[i], measured = (travel[own] + lead) * (1 - slack(0)), measured + 1
    return measured


@kernel
def rank_sparse(
    points: SparsePoints, centres: SparseCentres, scratch: Scratch, labels: Ints
) -> None:
    """Fill `labels` (n, m) with each row's nearest centres, in order."""
    for i in range(len(labels)):
        _rank(points, i, centres, scratch, labels[i])


@kernel
def fill_sparse_squares(
    points: SparsePoints, centres: SparseCentres, labels: Ints, out: Floats
) -> None:
    """Find each row's squared distance to the centre of its label."""
    for i in range(out.size):
        out[i] = _square(points, i, centres, labels[i])


@kernel
def fill_sparse_distances(
    points: SparsePoints, centres: SparseCentres, scratch: Scratch, out: NDArray[Any]
) -> None:
    """Fill `out` (n, k) with all the distances, right to about nine digits."""
    for i in range(len(out)):
        length = _multiply(points, i, centres, scratch.lower)
        for centre in range(out.shape[1]):
            both = length + centres.norms[centre]
            square = both - 2 * scratch.lower[centre]
            if square < _LEAST_SHARE_IN_TABLE * both:
                square = _square(points, i, centres, centre)
            out[i, centre] = math.sqrt(square)


@inlined
def _multiply(points: SparsePoints, i: int, centres: SparseCentres, products: Floats) -> float:
    """Find the `products` of row `i` with the centres, and return its squared length."""
    table, factor, length = centres.table, factor_of(points, i), 0.0
    for start in range(0, products.size, LANES):
        totals, length = splat(0), 0.0
        for place in range(points.starts[i], points.starts[i + 1]):
            ahead = points.columns[unsigned(min(place + _VALUES_AHEAD, points.columns.size - 1))]
            for line in range(0, 0 if start else centres.stride, LINE):
                prefetch_value(table, ahead * centres.stride + line)
            value = np.float64(points.values[unsigned(place)]) * factor
            at = points.columns[unsigned(place)] * centres.stride + start
            totals, length = multiply_add(load(table, at), value, totals), length + value * value
        store(products, start, where(count_from(start) < len(centres.values), totals, 0))
    return length


@inlined
def _rank(
    points: SparsePoints, i: int, centres: SparseCentres, scratch: Scratch, nearest: Ints
) -> None:
    """Fill `nearest` with the first centres of row `i`, leaving its bounds in `scratch`."""
    (lower, upper), reaches = scratch, splat(math.inf)
    length = _multiply(points, i, centres, lower)
    for start in range(0, lower.size, LANES):
        both = length + load(centres.norms, start)
        squares = both - 2 * load(lower, start)
        doubts = 2 * slack(centres.values.shape[1]) * both + LEAST_SQUARE
        store(lower, start, maximum(squares - doubts, 0))
        store(upper, start, squares + doubts)
        reaches = minimum(squares + doubts, reaches)
    for place in range(nearest.size):
        nearest[place] = place
    if not (factor_of(points, i) > 0 and length < _OUT_OF_REACH):
        return
    reach, contenders = smallest_lane(reaches), 0
    for start in range(0, lower.size if nearest.size == 1 else 0, LANES):
        bits = lane_bits(load(lower, start) <= reach)
        if bits:
            nearest[0] = start + lowest_bit(bits)
            contenders += 2 if bits & (bits - 1) else 1
    if contenders != 1:
        _sort(points, i, centres, scratch, nearest)


@step
def _sort(
    points: SparsePoints, i: int, centres: SparseCentres, scratch: Scratch, nearest: Ints
) -> None:
    k, m, (lower, upper) = len(centres.values), nearest.size, scratch
    # Rank by the upper bounds first, so that no tie is settled among centres that cannot win.
    reach = math.inf
    for exact in (False, True):
        count = 0
        for centre in range(k):
            if lower[unsigned(centre)] > reach:
                continue
            place = count
            while place and _precedes(
                points, i, centres, scratch, centre, nearest[place - 1], exact
            ):
                if place < m:
                    nearest[place] = nearest[place - 1]
                place -= 1
            if place < m:
                nearest[place], count = centre, min(count + 1, m)
                reach = min(reach, upper[nearest[m - 1]]) if count == m else reach


@inlined
def _precedes(
    points: SparsePoints,
    i: int,
    centres: SparseCentres,
    scratch: Scratch,
    later: int,
    earlier: int,
    exact: bool,
) -> bool:
    lower, upper = scratch
    if exact and lower[later] < upper[earlier] and lower[earlier] <= upper[later]:
        for which in range(2):
            centre = earlier if which else later
            if lower[centre] < upper[centre]:
                lower[centre] = upper[centre] = _defining_square(points, i, centres, centre)
    return upper[later] < upper[earlier]


@inlined
def _square(points: SparsePoints, i: int, centres: SparseCentres, centre: int) -> float:
    """Return a squared distance to about 14 digits."""
    values, factor, gaps, shared = centres.values[centre], factor_of(points, i), 0.0, 0.0
    for place in range(points.starts[i], points.starts[i + 1]):
        theirs = values[unsigned(points.columns[unsigned(place)])]
        gap = np.float64(points.values[unsigned(place)]) * factor - theirs
        gaps, shared = gaps + gap * gap, shared + theirs * theirs
    # The variables that the row lacks add the rest of the centre's squared length.
    square = gaps + (centres.norms[centre] - shared)
    if square > _LEAST_SHARE * centres.norms[centre]:
        return square
    return _defining_square(points, i, centres, centre)


@step
def _defining_square(points: SparsePoints, i: int, centres: SparseCentres, centre: int) -> float:
    """Add the squared gaps in the order of the variables, merging the row's and the centre's."""
    used, values, factor = centres.used[centre], centres.values[centre], factor_of(points, i)
    theirs, count, total = 0, centres.counts[centre], 0.0
    for place in range(points.starts[i], points.starts[i + 1]):
        variable = points.columns[unsigned(place)]
        while theirs < count and used[unsigned(theirs)] <= variable:
            gap = values[unsigned(used[unsigned(theirs)])]
            total += gap * gap if used[unsigned(theirs)] < variable else 0.0
            theirs += 1
        gap = np.float64(points.values[unsigned(place)]) * factor - values[unsigned(variable)]
        total += gap * gap
    for variable in used[theirs:count]:
        total += values[unsigned(variable)] * values[unsigned(variable)]
    return total
