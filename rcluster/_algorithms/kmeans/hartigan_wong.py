"""Hartigan and Wong's (1979) algorithm AS 136, with R's arithmetic.

Each row has a home cluster and a runner-up. It moves when what its home would save exceeds what
the other would gain. The comparisons divide where R divides, since rounding settles ties.
Most visits of the quick-transfer stage cannot move their row; a bound proves this, and they are
counted without being measured.
"""

import math
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.kmeans.runs import (
    EMPTY_START,
    OUT_OF_ITERATIONS,
    OUT_OF_STEPS,
    Run,
    first_least,
    measure_row,
    row_cost,
    sum_squares,
    take_batch_means,
)
from rcluster._rbase import LARGEST_INTEGER
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, merged
from rcluster._runtime.simd import LANES, count_from, lane_bits, load, lowest_bit, padded, unsigned

_ASSIGN, _OPTIMAL, _QUICK, _ENDED = range(4)
_NEVER = -(2**62)
_MARGIN = 1e-9  # relative; far above the rounding in a distance
_QUICK_VISIT_COST = 100


class HartiganWong(NamedTuple):
    """A run of the algorithm. Rows and visits count from 1 where the paper's rules need it."""

    run: Run
    runners_up: Ints
    shrink: Floats  # size / (size - 1)
    grow: Floats  # size / (size + 1), padded
    live_before: Ints  # a cluster is live at rows of this pass before this one
    last_moves: Ints  # the visit at which each cluster last took part in a move
    travel: Floats  # how much a weighted distance to each cluster can have changed in this stage
    safe_travel: Floats  # a row stays while its two clusters' travel adds up to less
    diameter: float  # no distance from a row to a centre is greater

    def proceed(self) -> bool:
        """Alternate the two stages until one ends the run."""
        run = self.run
        status = run.status
        while status.stage != _ENDED:
            if status.allowance < 0:
                return False
            if status.stage == _ASSIGN:
                _assign(self)
            elif status.stage == _OPTIMAL:
                _transfer_optimally(self)
            else:
                _transfer_quickly(self)
        take_batch_means(run)
        sum_squares(run, True)
        return True


def new_hartigan_wong(run: Run, diameter: float) -> HartiganWong:
    """Set the algorithm up around `run`, whose rows are no farther apart than `diameter`."""
    n, k = len(run.rows), len(run.centres)
    reals, counts = np.ones((3, padded(k))), np.empty((2, k), np.int64)
    runners_up, safe_travel = np.empty(n, np.int32), np.empty(n)
    return HartiganWong(
        run, runners_up, reals[0], reals[1], counts[0], counts[1], reals[2], safe_travel, diameter
    )


@inlined
def step_limit(n: int) -> int:
    """Return the visit of one quick-transfer stage at which R abandons the run."""
    return min(50 * n, LARGEST_INTEGER)


@inlined
def _rows_allowed(run: Run, cost: float) -> int:
    """Return the row before which a pass must pause, and charge for those it covers."""
    status = run.status
    stop: int = min(run.labels.size, status.row + 1 + int(status.allowance / cost))
    status.allowance -= (stop - status.row) * cost
    return stop


@merged
def _assign(self: HartiganWong) -> None:
    run = self.run
    status, n = run.status, run.labels.size
    stop = _rows_allowed(run, row_cost(run))
    for i in range(status.row, stop):
        measure_row(run, i)
        run.labels[i] = home = first_least(run.squares, -1)
        self.runners_up[i] = first_least(run.squares, home)
    status.row = stop % n
    if stop == n:
        take_batch_means(run)
        status.stage, status.iteration, status.idle = _OPTIMAL, 1, 0
        for cluster in range(run.sizes.size):
            _set_factors(self, cluster)
            self.live_before[cluster], self.last_moves[cluster] = n + 1, _NEVER
            if run.sizes[cluster] == 0:
                status.stage, status.fault = _ENDED, EMPTY_START


@merged
def _transfer_optimally(self: HartiganWong) -> None:
    """Offer each row every cluster that is live, or every cluster if its own is."""
    run = self.run
    status, n = run.status, run.labels.size
    stop = _rows_allowed(run, row_cost(run))
    for i in range(status.row, stop):
        status.idle += 1
        home = run.labels[i]
        if run.sizes[home] != 1:
            measure_row(run, i)
            best, cost = _best_other(self, i)
            self.runners_up[i] = best
            if cost < run.squares[home] * self.shrink[home]:
                _move(self, i, i + 1 - n, n + i + 1)
        if status.idle == n:
            status.stage = _ENDED
            return
    status.row = stop % n
    if stop == n:
        status.stage, status.visit, status.last_move = _QUICK, 0, 0
        for cluster in range(run.sizes.size):
            self.live_before[cluster] -= n
            self.travel[cluster] = 0
        for i in range(n):
            self.safe_travel[i] = 0


@inlined
def _best_other(self: HartiganWong, i: int) -> tuple[int, float]:
    squares, grow = self.run.squares, self.grow
    home, runner_up = self.run.labels[i], self.runners_up[i]
    best, cost = runner_up, squares[runner_up] * grow[runner_up]
    home_is_live = i + 1 < self.live_before[home]
    for first in range(0, squares.size, LANES):
        others = ~((count_from(first) == home) | (count_from(first) == runner_up))
        near = cost * (1 + _MARGIN)
        open_lanes = lane_bits(others & (load(squares, first) * load(grow, first) <= near))
        while open_lanes:
            other = first + lowest_bit(open_lanes)
            open_lanes &= open_lanes - 1
            is_live = home_is_live | (i + 1 < self.live_before[other])
            wins = is_live & (squares[other] < cost / grow[other])
            best, cost = other if wins else best, squares[other] * grow[other] if wins else cost
    return int(best), cost


@merged
def _transfer_quickly(self: HartiganWong) -> None:
    """Offer each row its runner-up, round and round, until n visits in a row move nothing."""
    run, travel = self.run, self.travel
    status, n = run.status, run.labels.size
    stop = _rows_allowed(run, _QUICK_VISIT_COST + row_cost(run) / LANES)
    before = status.visit - status.row  # row i is visit number before + i + 1
    stop = min(stop, step_limit(n) - 1 - before)
    i = status.row
    while i < min(stop, status.last_move + n - before):
        row = unsigned(i)
        home, other = unsigned(run.labels[row]), unsigned(self.runners_up[row])
        if not travel[home] + travel[other] < self.safe_travel[row]:
            _visit(self, i, before + i + 1)
        i += 1
    status.visit, status.row = before + i, i % n

    if status.visit == status.last_move + n:
        status.row = 0
        status.stage = _ENDED if run.sizes.size == 2 else _OPTIMAL
        status.iteration += status.stage == _OPTIMAL
        if status.iteration > status.iteration_limit:
            status.stage, status.fault = _ENDED, OUT_OF_ITERATIONS
        for cluster in range(run.sizes.size):
            self.last_moves[cluster] = _NEVER
    elif status.visit == step_limit(n) - 1:
        status.stage, status.fault = _ENDED, OUT_OF_STEPS


@inlined
def _visit(self: HartiganWong, i: int, visit: int) -> None:
    run, n = self.run, self.run.labels.size
    home, other = unsigned(run.labels[i]), unsigned(self.runners_up[i])
    if run.sizes[home] == 1 or visit - max(self.last_moves[home], self.last_moves[other]) >= n:
        return
    row, at_home, at_other = run.rows[i], run.centres[home], run.centres[other]
    to_home = to_other = 0.0
    for variable in range(unsigned(row.size)):
        gap, other_gap = row[variable] - at_home[variable], row[variable] - at_other[variable]
        to_home += gap * gap
        to_other += other_gap * other_gap
    saving = to_home * self.shrink[home]
    if to_other < saving / self.grow[other]:
        self.safe_travel[i], run.status.last_move = 0, visit
        _move(self, i, visit, n + 1)
    else:
        lead = math.sqrt(to_other * self.grow[other]) + self.travel[home] + self.travel[other]
        self.safe_travel[i] = lead * (1 - _MARGIN) - math.sqrt(saving)


@inlined
def _move(self: HartiganWong, i: int, visit: int, live_before: int) -> None:
    """Move row `i` to its runner-up, and make its old home the runner-up."""
    run = self.run
    run.labels[i], self.runners_up[i] = self.runners_up[i], run.labels[i]
    run.status.idle = 0
    for cluster, sign in ((self.runners_up[i], -1.0), (run.labels[i], 1.0)):
        size, squares = run.sizes[cluster], 0.0
        for variable, value in enumerate(run.rows[i]):
            old = run.centres[cluster, variable]
            new = (old * size + sign * value) / (size + sign)
            run.centres[cluster, variable] = run.across[variable, cluster] = new
            squares += (new - old) * (new - old)
        run.sizes[cluster] = size + sign
        _set_factors(self, cluster)
        self.live_before[cluster], self.last_moves[cluster] = live_before, visit

        # The weight on a distance is the root of `shrink` or `grow`. It is below the root of 2
        # in every cluster that can lose a row, and changes by less than 2 / size**2.
        least = min(size, size + sign)
        change = min(1.5, 1 + 1 / least) * math.sqrt(squares) + 2 * self.diameter / (least * least)
        self.travel[cluster] = (self.travel[cluster] + change) * (1 + 2.0**-50)


@inlined
def _set_factors(self: HartiganWong, cluster: int) -> None:
    size = self.run.sizes[cluster]
    self.shrink[cluster], self.grow[cluster] = size / (size - 1), size / (size + 1)
