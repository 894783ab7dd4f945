"""Rows as k-means sees them: in their own type, and transformed only as they are read."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._runtime.arrays import Floats, Ints, frozen
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import padded, unsigned

_NONE = np.empty(0)


class Transform(NamedTuple):
    """Subtract `shift`, multiply by `scale`, and with `cosine` bring each row to length 1."""

    shift: Floats  # both padded with zeros to whole packs
    scale: Floats
    cosine: bool = False


class Points(NamedTuple):
    """Rows with their transform: ``(rows - shift) * scale``, times each row's own factor."""

    rows: NDArray[Any]  # read-only, float32 or float64
    shift: Floats
    scale: Floats
    factors: Floats  # empty if there are none


def new_transform(p: int, shift: Any = 0, scale: Any = 1, cosine: bool = False) -> Transform:
    """Make a transform of `p` variables; by default it changes nothing."""
    both = np.zeros((2, padded(p)))
    both[0, :p], both[1, :p] = shift, scale
    return Transform(both[0], both[1], cosine)


def points_of(
    rows: NDArray[Any], transform: Transform | None = None, factors: Floats | None = None
) -> Points:
    """Wrap `rows`. For the cosine, `factors` keeps the rows' factors; a 0 is yet to be found."""
    transform = transform or new_transform(rows.shape[1])
    points = Points(frozen(rows.view()), transform.shift, transform.scale, _NONE)
    if not transform.cosine:
        return points
    factors = np.zeros(len(rows)) if factors is None else factors
    if len(rows) and not factors.all():
        _fill_factors(points, factors)
    return points._replace(factors=factors)


def values_of(points: Points) -> Floats:
    """Return all the transformed rows, with the roundings of `value`."""
    p = points.rows.shape[1]
    values = (points.rows - points.shift[:p]) * points.scale[:p]
    return values * points.factors[:, None] if points.factors.size else values


@inlined
def factor_of(points: Points, i: int) -> float:
    """Return the factor of row `i`."""
    return points.factors[unsigned(i)] if points.factors.size else 1.0


@inlined
def value(points: Points, i: int, variable: int, factor: float) -> float:
    """Return one transformed value."""
    j = unsigned(variable)
    return (points.rows[unsigned(i), j] - points.shift[j]) * points.scale[j] * factor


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


@kernel
def _fill_squares(points: Points, centres: Floats, labels: Ints, out: Floats) -> None:
    for i in range(out.size):
        out[i] = defining_square(points, i, centres[unsigned(labels[i])])


@kernel
def _fill_factors(points: Points, out: Floats) -> None:
    for i in range(out.size):
        total = 0.0
        for variable in range(points.rows.shape[1]):
            total += value(points, i, variable, 1.0) ** 2
        out[i] = 1 / math.sqrt(total) if total < math.inf else math.nan
