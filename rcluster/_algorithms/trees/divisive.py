"""Divisive analysis (Kaufman and Rousseeuw 1990, chapter 6), with R's arithmetic and ties.

Running sums rank the objects that might join the splinter group. Those within rounding of the
best are scored afresh in R's order, and only these scores decide. Of equal objects only the first
is scored, since it wins their tie.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rcluster._runtime.arrays import Bools, Floats, Ints
from rcluster._runtime.jit import inlined, kernel, merged, record_factory
from rcluster._runtime.progress import Progress
from rcluster._runtime.simd import unsigned
from rcluster._runtime.threads import LONGEST_BLOCK

_PAIR_COST = 200

_new_status = record_factory(
    allowance=np.float64,  # the cost that may be spent before returning to Python
    joined=np.int64,  # the size of the splinter group in hand; 0 before a split is begun
    mover=np.int64,  # the place of the member that joins it next
    moves=np.int64,  # in all splits
    diameter=np.float64,
    reach=np.float64,  # the largest size of a distance within the cluster
)


class Banner(NamedTuple):
    """The objects from left to right, and the height at which each is united with the next."""

    order: Ints
    heights: Floats


class _Work(NamedTuple):
    to_rest: Floats
    to_splinter: Floats
    in_splinter: Bools
    spare: Ints
    twins: Ints  # the first object with the same distances as each
    scored: Ints  # the move at which each of those was last scored
    status: Any


def divide(matrix: Floats, n: int) -> Banner:
    """Split `n` objects, whose distances are the symmetric `matrix`, until all are alone."""
    banner = Banner(np.arange(n), np.full(n, np.nan))
    banner.heights[-1] = 0  # so that the last cluster has an end too
    arrays = np.empty(n), np.empty(n), np.empty(n, np.bool_), np.empty(n, np.int64)
    work = _Work(*arrays, _twins(matrix, n), np.full(n, -1), _new_status())
    done = 0
    with Progress("tree", "objects", n) as progress:
        while done < n:
            before, done = done, _split_from(matrix, banner, work, done)
            progress.advance(done - before)
    return banner._replace(heights=banner.heights[:-1])


def _twins(matrix: Floats, n: int) -> Ints:
    twins = np.array([(row[:n] == 0).argmax() for row in matrix])
    for i in np.flatnonzero(twins != np.arange(n)).tolist():
        twins[i] = twins[i] if np.array_equal(matrix[i], matrix[twins[i]]) else i
    return twins


@kernel
def _split_from(matrix: Floats, banner: Banner, work: _Work, start: int) -> int:
    """Split the leftmost cluster, which begins at `start`, again and again for a while."""
    status = work.status
    status.allowance = LONGEST_BLOCK
    while start < banner.order.size and status.allowance > 0:
        stop = start + 1
        while math.isnan(banner.heights[stop - 1]):
            stop += 1
        members = banner.order[start:stop]
        if status.joined == 0:
            _begin_split(matrix, members, work)
        if status.reach == 0:  # equal objects leave one at a time, in the order they stand in
            for gap in range(start, stop - 1):
                banner.heights[gap] = 0
            start = stop
            continue
        if not _grow_splinter(matrix, members, work):
            break
        place = 0
        for with_first in (True, False):
            left = place
            for i, member in enumerate(members):
                if (work.in_splinter[i] == work.in_splinter[0]) == with_first:
                    work.spare[place] = member
                    place += 1
        for i in range(members.size):
            members[i] = work.spare[i]
        banner.heights[start + left - 1], status.joined = status.diameter, 0
    return start


@merged
def _begin_split(matrix: Floats, members: Ints, work: _Work) -> None:
    """Measure the ascending `members`, and find the one that is farthest from the rest."""
    status, to_rest = work.status, work.to_rest
    diameter, reach, mover = -math.inf, 0.0, 0
    for i in range(members.size):
        row, total = matrix[members[i]], 0.0
        for member in members:
            total += row[unsigned(member)]
        for member in members[:i]:
            distance = row[unsigned(member)]
            diameter, reach = max(diameter, distance), max(reach, abs(distance))
        to_rest[i], work.to_splinter[i], work.in_splinter[i] = total, 0.0, False
        mover = i if total > to_rest[mover] else mover
    status.diameter, status.reach, status.mover = diameter, reach, mover
    status.allowance -= _PAIR_COST * members.size**2


@merged
def _grow_splinter(matrix: Floats, members: Ints, work: _Work) -> bool:
    """Mark the splinter group; return False if the allowance ran out first."""
    m, status, to_rest, to_splinter = members.size, work.status, work.to_rest, work.to_splinter
    while status.mover >= 0:
        status.joined, status.moves = status.joined + 1, status.moves + 1
        size, row, others = status.joined, matrix[members[status.mover]], m - status.joined - 1
        work.in_splinter[status.mover] = True
        if others == 0:
            break
        rough_best, near, far = -math.inf, 1 / size, 1 / others
        for i in range(unsigned(m)):
            to_rest[i] -= row[unsigned(members[i])]
            to_splinter[i] += row[unsigned(members[i])]
            rough = -math.inf if work.in_splinter[i] else to_rest[i] * far - to_splinter[i] * near
            rough_best = max(rough_best, rough)
        floor = rough_best - 16 * m * 2.0**-53 * m * status.reach * (near + far)
        best, status.mover = 0.0, -1
        for place in range(m):
            is_near = to_rest[place] * far - to_splinter[place] * near >= floor
            if is_near and not work.in_splinter[place]:
                twin = work.twins[members[place]]
                if work.scored[twin] != status.moves:
                    score = _score(matrix[members[place]], members, work.in_splinter, size)
                    work.scored[twin] = status.moves
                    status.allowance -= _PAIR_COST * m
                    if score > best:
                        best, status.mover = score, place
        if status.allowance < 0 <= status.mover:
            return False
    return True


@inlined
def _score(row: Floats, members: Ints, in_splinter: Bools, size: int) -> float:
    to_rest = to_splinter = 0.0
    for i in range(unsigned(members.size)):
        distance = row[unsigned(members[i])]
        to_rest += 0.0 if in_splinter[i] else distance
        to_splinter += distance if in_splinter[i] else 0.0
    return to_rest / (members.size - size - 1) - to_splinter / size
