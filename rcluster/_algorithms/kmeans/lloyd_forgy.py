"""R's Lloyd (1957) or Forgy (1965): sums in row order, and no repair of empty clusters."""

from typing import NamedTuple

import numpy as np

from rcluster._algorithms.assignment.hamerly import (
    Leads,
    Scratch,
    add_travel,
    new_leads,
    new_scratch,
    sweep_cost,
    sweep_hamerly,
)
from rcluster._algorithms.kmeans.runs import OUT_OF_ITERATIONS, Run, sum_squares, take_batch_means
from rcluster._algorithms.shards.transforms import Points, points_of
from rcluster._runtime.arrays import Floats
from rcluster._runtime.simd import unsigned
from rcluster._runtime.threads import WORTH_THREADS

_FRESH, _TO_SWEEP, _SWEPT = range(3)


class LloydForgy(NamedTuple):
    """A run of the algorithm."""

    run: Run
    points: Points
    leads: Leads
    scratch: Scratch
    before: Floats
    travel: Floats

    def proceed(self) -> bool:
        """Alternate sweeps and means. It returns for the caller to do a large sweep."""
        run, leads = self.run, self.leads
        status, (n, p), k = run.status, run.rows.shape, len(run.centres)
        if status.stage == _FRESH:
            status.stage, status.iteration = _TO_SWEEP, 1
            for i in range(n):
                run.labels[i], leads.safe_travel[i] = -1, 0
            for cluster in range(k):
                self.travel[cluster] = 0
        while status.iteration <= status.iteration_limit:
            if status.stage == _TO_SWEEP:
                status.stage = _SWEPT
                status.allowance -= sweep_cost(n, p, k)
                if status.allowance < 0 or sweep_cost(n, p, k) >= WORTH_THREADS:
                    return False
                sweep_hamerly(self.points, run.centres, self.travel, leads, self.scratch, 0, n)
            changed = False
            for i in range(unsigned(n)):
                changed |= run.labels[i] != leads.labels[i]
                run.labels[i] = leads.labels[i]
            if not changed:
                break
            for cluster in range(k):
                for variable in range(p):
                    self.before[cluster, variable] = run.centres[cluster, variable]
            take_batch_means(run)
            add_travel(self.before, run.centres, self.travel)
            status.stage, status.iteration = _TO_SWEEP, status.iteration + 1
        if status.iteration > status.iteration_limit:
            status.fault = OUT_OF_ITERATIONS
        sum_squares(run, False)
        return True


def new_lloyd_forgy(run: Run) -> LloydForgy:
    """Set the algorithm up around `run`."""
    (n, p), k = run.rows.shape, len(run.centres)
    points, before = points_of(run.rows), np.empty((k, p))
    return LloydForgy(run, points, new_leads(n), new_scratch(p), before, np.zeros(k))
