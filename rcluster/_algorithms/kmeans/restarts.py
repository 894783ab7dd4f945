"""R's ``kmeans`` from many starts: drawn in R's order, run in parallel, judged in R's order."""

import functools
import math
import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rcluster._algorithms.assignment.hamerly import sweep_in_parallel
from rcluster._algorithms.kmeans.distinct import distinct_rows
from rcluster._algorithms.kmeans.hartigan_wong import new_hartigan_wong
from rcluster._algorithms.kmeans.lloyd_forgy import LloydForgy, new_lloyd_forgy
from rcluster._algorithms.kmeans.macqueen import MacQueen
from rcluster._algorithms.kmeans.runs import CONVERGED, Run, new_run, proceed
from rcluster._rbase.sampling import repeated_samples
from rcluster._rbase.summation import total
from rcluster._runtime.arrays import Floats, Ints, frozen
from rcluster._runtime.extended import extended, rounded
from rcluster._runtime.jit import kernel, merged
from rcluster._runtime.simd import LANES
from rcluster._runtime.threads import LONGEST_BLOCK, run_blocks, stop_if_abandoned

HARTIGAN_WONG, LLOYD, MACQUEEN = range(3)
# Columns of `Best.log`.
ITERATIONS, FAULT, HAS_EMPTY = range(3)

_TYPICAL_PASSES = 10


class TooFewDistinctRows(Exception):
    """There are fewer distinct rows than clusters; the argument says how many."""


class Best(NamedTuple):
    """The first run with the least total of `withinss`, and a log of every run."""

    start: Ints  # one number
    total: Floats  # one number
    labels: Ints
    centres: Floats
    sizes: Floats
    withinss: Floats
    log: Ints


class Problem:
    """Complete rows to be clustered, perhaps for several k."""

    def __init__(self, variables: Floats) -> None:
        self._values = np.zeros(variables.size + LANES)
        rows = self._values[: variables.size].reshape(variables.shape[::-1])
        self.rows = frozen(np.add(variables.T, 0.0, out=rows))  # adding 0 turns -0 into 0

    @functools.cached_property
    def diameter(self) -> float:
        """A bound on the distance from any row to any mean of rows."""
        return _diameter(self.rows)

    @functools.cached_property
    def _distinct(self) -> Ints:
        return distinct_rows(self.rows)

    def draw_starts(self, state: Ints, k: int, count: int) -> Floats:
        """Draw `count` sets of centres. A single one is drawn from all rows unless two coincide."""
        if count == 1 and k <= len(self.rows):
            centres = self.rows[repeated_samples(state, len(self.rows), k, 1)]
            if distinct_rows(frozen(centres[0])).size == k:
                return centres
        if self._distinct.size < k:
            raise TooFewDistinctRows(self._distinct.size)
        return self.rows[self._distinct[repeated_samples(state, self._distinct.size, k, count)]]

    def cost(self, k: int, count: int) -> float:
        """Guess the cost of `count` runs, in the units of `run_blocks`."""
        n, p = self.rows.shape
        return count * _TYPICAL_PASSES * n * (3.0 * p * max(k, 32) + 500)

    def best_of(
        self,
        starts: Floats,
        algorithm: int,
        iteration_limit: int,
        advance: Callable[[int], None] | None = None,
    ) -> Best:
        """Run from each of `starts`."""
        count, k, _ = starts.shape
        log, lock = np.empty((count, 3), np.int64), threading.Lock()
        leaders: list[Best] = []

        def run_some(first: int, stop: int) -> None:
            run = new_run(self.rows, self._values, k, iteration_limit)
            run.status["start"] = first
            state: Any
            if algorithm == HARTIGAN_WONG:
                state = new_hartigan_wong(run, self.diameter)
            else:
                state = new_lloyd_forgy(run) if algorithm == LLOYD else MacQueen(run)
            best = _no_best_yet(run, log)
            while not _run_starts(state, starts, stop, best):
                stop_if_abandoned()
                if isinstance(state, LloydForgy):
                    sweep_in_parallel(state.points, run.centres, state.travel, state.leads)
            with lock:
                leaders[:] = [min([*leaders, best], key=lambda b: (b.total[0], b.start[0]))]

        run_blocks(run_some, count, self.cost(k, count), advance=advance)
        return leaders[0]


def _no_best_yet(run: Run, log: Ints) -> Best:
    copies = run.labels.copy(), run.centres.copy(), run.sizes.copy(), run.withinss.copy()
    return Best(np.array([-1]), np.array([math.inf]), *copies, log)


@kernel
def total_squares(variables: Floats, means: Floats) -> float:
    """Return R's `totss` of `variables` (p, n): one extended sum, a whole variable at a time."""
    running = extended(0)
    for variable in range(len(variables)):
        for value in variables[variable]:
            gap = value - means[variable]
            running = running + gap * gap
    return rounded(running)


@kernel
def _diameter(rows: Floats) -> float:
    most = 0.0
    for row in rows:
        squares = 0.0
        for variable in range(row.size):
            gap = row[variable] - rows[0, variable]
            squares += gap * gap
        most = max(most, squares)
    return 2 * math.sqrt(most)


@kernel
def _run_starts(algorithm: Any, starts: Floats, stop: int, best: Best) -> bool:
    """Run those of `starts` (count, k, p) before `stop`; return False if there is more to do."""
    run = algorithm.run
    status = run.status
    status.allowance = LONGEST_BLOCK
    while status.start < stop:
        if not status.begun:
            status.begun, status.moved, status.fault = True, False, CONVERGED
            status.stage = status.iteration = status.row = 0
            for cluster, centre in enumerate(starts[status.start]):
                for variable, value in enumerate(centre):
                    run.centres[cluster, variable] = run.across[variable, cluster] = value
        if not proceed(algorithm):
            return False
        _record(algorithm, best)
        status.start, status.begun = status.start + 1, False
    return True


@merged
def _record(algorithm: Any, best: Best) -> None:
    run = algorithm.run
    entry = best.log[run.status.start]
    entry[ITERATIONS], entry[FAULT], entry[HAS_EMPTY] = run.status.iteration, run.status.fault, 0
    for size in run.sizes:
        entry[HAS_EMPTY] |= size == 0
    within = total(run.withinss)  # in extended precision: it decides between relabellings
    if best.start[0] < 0 or within < best.total[0]:
        best.start[0], best.total[0] = run.status.start, within
        for i, label in enumerate(run.labels):
            best.labels[i] = label
        for cluster, centre in enumerate(run.centres):
            best.sizes[cluster], best.withinss[cluster] = run.sizes[cluster], run.withinss[cluster]
            for variable, value in enumerate(centre):
                best.centres[cluster, variable] = value
