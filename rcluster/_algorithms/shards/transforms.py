"""Rows in their own type, shifted and scaled only as kernels read them."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.shards.source import Block, Shard
from rcluster._algorithms.shards.sparse_rows import SparseRows, dense
from rcluster._runtime.arrays import Floats, Ints, frozen
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import (
    LINE,
    Pack,
    add_in_order,
    aligned_zeros,
    count_line_from,
    load_line,
    load_some_line,
    padded,
    prefetch_value,
    store,
    unsigned,
)

_NONE, _NO_ROWS = np.empty(0), np.empty(0, np.int64)
ROWS_AHEAD, _VALUES_AHEAD = 8, 512
LEAST_SQUARE = 1e-300  # of a row's length; below it, the squares have lost digits


class Transform(NamedTuple):
    """Subtract `shift`, multiply by `scale`, and with `cosine` bring each row to length 1."""

    shift: Floats  # both padded with at least one zero, to whole packs
    scale: Floats
    cosine: bool
    rescales: bool  # False if `shift` and `scale` change nothing


class Points(NamedTuple):
    """Rows with their transform: ``(rows - shift) * scale``, times each row's own factor."""

    rows: NDArray[Any]  # (n, p), read-only, float32 or float64
    shift: Floats
    scale: Floats
    factors: Floats  # empty if there are none; 0 for a row of zeros, and NaN for an unusable one
    is_plain: bool  # the transform changes nothing, so it can be left out


class SparsePoints(NamedTuple):
    """The arrays of `SparseRows`, and each row's factor. They are never shifted or scaled."""

    starts: Ints
    columns: Ints
    values: NDArray[Any]
    factors: Floats


def new_transform(p: int, shift: Any = 0, scale: Any = 1, cosine: bool = False) -> Transform:
    """Make a transform of `p` variables; by default it changes nothing."""
    both = aligned_zeros(2, padded(p + 1))
    both[0, :p], both[1, :p] = shift, scale
    return Transform(both[0], both[1], cosine, bool(both[0].any() or (both[1, :p] != 1).any()))


def points_of(
    rows: NDArray[Any] | SparseRows,
    transform: Transform | None = None,
    factors: Floats | None = None,
) -> Any:
    """Wrap `rows` as `Points` or `SparsePoints`.

    For the cosine, `factors` keeps the rows' factors; a NaN is yet to be found.
    """
    transform = transform or new_transform(rows.shape[1])
    points: Points | SparsePoints
    if isinstance(rows, SparseRows):
        points = SparsePoints(rows.starts, rows.columns, rows.values, _NONE)
    else:
        is_plain = not (transform.rescales or transform.cosine)
        points = Points(frozen(rows.view()), transform.shift, transform.scale, _NONE, is_plain)
    if not transform.cosine:
        return points
    factors = np.full(len(rows), np.nan) if factors is None else factors
    if np.isnan(factors).any():
        if isinstance(points, SparsePoints):
            _fill_sparse_factors(points, np.empty(LINE), factors)
        else:
            _fill_factors(points, np.zeros((1, rows.shape[1])), factors)
    return points._replace(factors=factors)


def points_in(shard: Shard, block: Block, transform: Transform | None) -> Any:
    """Wrap a block, whose factors its shard keeps for the next pass."""
    if transform is None or not transform.cosine:
        return points_of(block.rows, transform)
    if "factors" not in shard.cache:
        shard.cache.setdefault("factors", np.full(shard.reader.shape[0], np.nan))
    return points_of(block.rows, transform, shard.cache["factors"][block.span])


def values_of(rows: NDArray[Any] | SparseRows, transform: Transform | None) -> Floats:
    """Return all of `rows`, transformed and dense."""
    return all_values(points_of(dense(rows), transform))


def all_values(points: Points) -> Floats:
    """Apply the transform to all of `points`."""
    p = points.rows.shape[1]
    factors = points.factors[:, None] if points.factors.size else 1.0
    return transformed(points.rows, points.shift[:p], points.scale[:p], factors)


def directionless(points: Points | SparsePoints) -> Ints:
    """Return the rows that are all zeros, if the metric is the cosine."""
    return np.flatnonzero(points.factors == 0) if points.factors.size else _NO_ROWS


@inlined
def transformed(raw: Any, shift: Any, scale: Any, factor: Any) -> Any:
    """Transform a number, a pack, an array or a tensor; all must round alike."""
    return (raw - shift) * scale * factor


@inlined
def factor_of(points: Points | SparsePoints, i: int) -> float:
    """Return the factor of row `i`."""
    return points.factors[unsigned(i)] if points.factors.size else 1.0


@inlined
def value(points: Points, i: int, variable: int, factor: float) -> float:
    """Return one transformed value."""
    j = unsigned(variable)
    raw = np.float64(points.rows[unsigned(i), j])
    return raw if points.is_plain else transformed(raw, points.shift[j], points.scale[j], factor)


@inlined
def line_at(points: Points, i: int, start: int, factor: float, in_turn: bool) -> Pack:
    """Return a line of row `i`; zeros past the row's end.

    `in_turn` says that the next rows will follow, which the processor does not foresee for the
    masked loads used here.
    """
    if in_turn:
        prefetch_value(points.rows, i + ROWS_AHEAD + _VALUES_AHEAD // points.rows.shape[1], start)
    raw = load_some_line(points.rows, i, start)
    if points.is_plain:
        return raw
    return transformed(raw, load_line(points.shift, start), load_line(points.scale, start), factor)


@inlined
def defining_square(points: Points, i: int, centre: Floats) -> float:
    """Return the squared distance by which nearness is defined: added first variable to last."""
    total, factor = 0.0, factor_of(points, i)
    for variable in range(points.rows.shape[1]):
        gap = value(points, i, variable, factor) - centre[unsigned(variable)]
        total += gap * gap
    return total


def squares_to_own(points: Points, centres: Floats, labels: Ints) -> Floats:
    """Return each row's squared distance to the centre of its label."""
    squares = np.empty(len(points.rows))
    _fill_squares(points, centres, labels, squares)
    return squares


def squares_between(centres: Floats, others: Floats) -> Floats:
    """Return the squared distance from each of `centres` to the same row of `others`."""
    points = Points(frozen(centres.view()), _NONE, _NONE, _NONE, True)
    return squares_to_own(points, others, np.arange(len(centres), dtype=np.int32))


@kernel
def _fill_squares(points: Points, centres: Floats, labels: Ints, out: Floats) -> None:
    for i in range(out.size):
        out[i] = _square_by_lines(points, i, factor_of(points, i), centres, labels[i])


@kernel
def _fill_factors(points: Points, origin: Floats, out: Floats) -> None:
    for i in range(out.size):
        total = _square_by_lines(points, i, 1.0, origin, 0)
        is_zero = total == 0
        for variable in range(points.rows.shape[1] if is_zero else 0):
            is_zero &= value(points, i, variable, 1.0) == 0
        out[i] = _factor(total, is_zero)


@kernel
def _fill_sparse_factors(points: SparsePoints, lanes: Floats, out: Floats) -> None:
    """Add the squares in the order of `_square_by_lines`, in which zeros change nothing."""
    for i in range(out.size):
        is_zero = True
        store(lanes, 0, count_line_from(0) * 0)
        for place in range(points.starts[i], points.starts[i + 1]):
            stored = np.float64(points.values[unsigned(place)])
            lanes[unsigned(points.columns[unsigned(place)] % LINE)] += stored * stored
            is_zero &= stored == 0
        out[i] = _factor(add_in_order(0.0, load_line(lanes, 0)), is_zero)


@inlined
def _factor(square: float, is_zero: bool) -> float:
    if is_zero:
        return 0.0
    return 1 / math.sqrt(square) if LEAST_SQUARE < square < math.inf else math.nan


@inlined
def _square_by_lines(points: Points, i: int, factor: float, centres: Floats, centre: int) -> float:
    """Add the squares in each lane of a line, and then the lanes in order, as the GPU does."""
    totals = count_line_from(0) * 0
    for start in range(0, points.rows.shape[1], LINE):
        gaps = line_at(points, i, start, factor, True) - load_some_line(centres, centre, start)
        totals = totals + gaps * gaps
    return add_in_order(0.0, totals)
