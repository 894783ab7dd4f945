"""Spaces for dissimilarities that a user supplies, and what must be known about their values."""

import math
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.distance.spaces import (
    Condensed,
    LowerTriangle,
    distances,
    pair_cost,
    span,
)
from rcluster._runtime.arrays import Floats, frozen
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import (
    LANES,
    any_lane,
    count_from,
    is_number,
    minimum,
    smallest_lane,
    splat,
)
from rcluster._runtime.threads import run_blocks


class Given(NamedTuple):
    """Dissimilarities, and the least of them: NaN if any is missing."""

    space: Condensed | LowerTriangle
    least: float


def given_condensed(values: Floats, n: int) -> Given:
    """Wrap contiguous `values`, read-only so that kernels are compiled for one array type."""
    return Given(Condensed(frozen(values.view()), n), float(values.min(initial=0)))


def lower_triangle(matrix: Floats) -> LowerTriangle:
    """Wrap a square matrix, without a copy if it is contiguous in either order."""
    by_columns = matrix.flags.f_contiguous
    values = frozen(matrix.ravel("F" if by_columns else "C").view())
    return LowerTriangle(values, len(matrix), by_columns, symmetric=False)


def given_matrix(matrix: Floats) -> Given:
    """Wrap a square matrix, and find out if its rows can stand in for its columns."""
    space, findings = lower_triangle(matrix), []
    mirror = space._replace(by_columns=not space.by_columns)
    run_blocks(
        lambda start, stop: findings.append(_inspect(space, mirror, start, stop)),
        space.n,
        space.n**2 * pair_cost(space) / 2,
    )
    least, symmetric = np.min(findings, axis=0)
    return Given(space._replace(symmetric=bool(symmetric)), float(least))


@kernel
def _inspect(
    space: LowerTriangle, mirror: LowerTriangle, start: int, stop: int
) -> tuple[float, bool]:
    least, symmetric, length = splat(0), True, span(space)
    for block in range(0, stop, length):
        for origin in range(max(start, block), stop):
            for i in range(block, min(block + length, origin), LANES):
                found = distances(space, origin, i)
                if any_lane(~is_number(found)):
                    return math.nan, False
                least = minimum(found, least)
                if symmetric:
                    same = distances(mirror, origin, i) == found
                    symmetric = not any_lane(~same & (count_from(i) < origin))
    return smallest_lane(least), symmetric
