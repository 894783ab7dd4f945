"""Divisive analysis (Kaufman and Rousseeuw 1990, chapter 6), with R's arithmetic and ties.

Running sums rank the objects that might join the splinter group. Those within rounding of the
best are scored afresh in R's order, and only these scores decide.
"""

import math
from typing import NamedTuple

import numpy as np

from rcluster._runtime.arrays import Bools, Floats, Ints
from rcluster._runtime.jit import inlined, kernel, merged
from rcluster._runtime.progress import Progress
from rcluster._runtime.simd import unsigned
from rcluster._runtime.threads import LONGEST_BLOCK

_PAIR_COST = 200


class Banner(NamedTuple):
    """The objects from left to right, and the height at which each is united with the next."""

    order: Ints
    heights: Floats


class _Work(NamedTuple):
    to_rest: Floats
    to_splinter: Floats
    in_splinter: Bools
    spare: Ints


def divide(matrix: Floats, n: int) -> Banner:
    """Split `n` objects, whose distances are the symmetric `matrix`, until all are alone."""
    banner = Banner(np.arange(n), np.full(n, np.nan))
    banner.heights[-1] = 0  # so that the last cluster has an end too
    work = _Work(np.empty(n), np.empty(n), np.empty(n, np.bool_), np.empty(n, np.int64))
    done = 0
    with Progress("tree", "objects", n) as progress:
        while done < n:
            before, done = done, _split_from(matrix, banner, work, done)
            progress.advance(done - before)
    return banner._replace(heights=banner.heights[:-1])


@kernel
def _split_from(matrix: Floats, banner: Banner, work: _Work, start: int) -> int:
    """Split the leftmost cluster, which begins at `start`, again and again for a while."""
    allowance = LONGEST_BLOCK
    while start < banner.order.size and allowance > 0:
        stop = start + 1
        while math.isnan(banner.heights[stop - 1]):
            stop += 1
        if stop == start + 1:
            start = stop
            continue
        members = banner.order[start:stop]
        diameter = _grow_splinter(matrix, members, work)
        place = 0
        for with_first in (True, False):
            left = place
            for i, member in enumerate(members):
                if (work.in_splinter[i] == work.in_splinter[0]) == with_first:
                    work.spare[place] = member
                    place += 1
        for i in range(members.size):
            members[i] = work.spare[i]
        banner.heights[start + left - 1] = diameter
        allowance -= _PAIR_COST * members.size**2
    return start


@merged
def _grow_splinter(matrix: Floats, members: Ints, work: _Work) -> float:
    """Mark the splinter group of the ascending `members`, and return their diameter."""
    m, to_rest, to_splinter = members.size, work.to_rest, work.to_splinter
    diameter, reach, mover = -math.inf, 0.0, 0
    for i in range(m):
        row, total = matrix[members[i]], 0.0
        for member in members:
            total += row[unsigned(member)]
        for member in members[:i]:
            distance = row[unsigned(member)]
            diameter, reach = max(diameter, distance), max(reach, abs(distance))
        to_rest[i], to_splinter[i], work.in_splinter[i] = total, 0.0, False
        mover = i if total > to_rest[mover] else mover

    for size in range(1, m):
        work.in_splinter[mover], row, others = True, matrix[members[mover]], m - size - 1
        if others == 0:
            break
        rough_best, near, far = -math.inf, 1 / size, 1 / others
        for i in range(unsigned(m)):
            to_rest[i] -= row[unsigned(members[i])]
            to_splinter[i] += row[unsigned(members[i])]
            rough = -math.inf if work.in_splinter[i] else to_rest[i] * far - to_splinter[i] * near
            rough_best = max(rough_best, rough)
        floor = rough_best - 16 * m * 2.0**-53 * m * reach * (near + far)
        best, mover = 0.0, -1
        for place in range(m):
            if (
                to_rest[place] * far - to_splinter[place] * near >= floor
                and not work.in_splinter[place]
            ):
                score = _score(matrix[members[place]], members, work.in_splinter, size)
                if score > best:
                    best, mover = score, place
        if mover < 0:
            break
    return diameter


@inlined
def _score(row: Floats, members: Ints, in_splinter: Bools, size: int) -> float:
    to_rest = to_splinter = 0.0
    for i in range(unsigned(members.size)):
        distance = row[unsigned(members[i])]
        to_rest += 0.0 if in_splinter[i] else distance
        to_splinter += distance if in_splinter[i] else 0.0
    return to_rest / (members.size - size - 1) - to_splinter / size
