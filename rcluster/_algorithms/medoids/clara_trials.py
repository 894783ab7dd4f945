"""clara's loop: draw a sample, find its medoids, score them on all rows, keep the best.

Like the search it contains, the loop does small jobs itself and returns for large ones.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rcluster._algorithms.distance.spaces import ClusterRows, Square
from rcluster._algorithms.distance.storage import fill_square, square_cost
from rcluster._algorithms.medoids.clara_assignment import Assignment, assignment_cost, score
from rcluster._algorithms.medoids.clara_sampling import draw_sample
from rcluster._algorithms.medoids.neighbours import sort_medoids
from rcluster._algorithms.medoids.search import advance
from rcluster._algorithms.medoids.state import EPSILON, START, Search
from rcluster._runtime.arrays import Bools, Floats, Ints
from rcluster._runtime.jit import kernel, merged, record_factory
from rcluster._runtime.simd import LANES, add_in_order, load, splat
from rcluster._runtime.threads import LONGEST_BLOCK, WORTH_THREADS

# The stages of one trial, which are also what `run_trials` returns to ask for.
DRAW, GATHER, MEASURE, SEARCH, SCORE, JUDGE, DONE = range(7)

new_trial_status = record_factory(
    uses_r_stream=np.bool_,
    rescaling=np.int64,
    incomplete=np.bool_,
    fetch_cost=np.float64,  # as in `Population`
    scored_rows=np.int64,
    stage=np.int64,
    drawn=np.int64,
    own_seed=np.int64,
    has_best=np.bool_,
    best_total=np.float64,
    swamped=np.bool_,  # some sample's distances were too small for R's arithmetic
    emptied=np.bool_,  # some best sample's scoring left a cluster empty, which derails R
)


class Trials(NamedTuple):
    """The current sample and the best so far. Medoids are ascending rows of the data."""

    status: Any
    r_stream: Ints
    sample: Ints
    left_out: Ints
    medoids: Ints
    best_sample: Ints
    best_medoids: Ints
    scored: Assignment
    occupied: Bools


@kernel
def run_trials(
    rows: ClusterRows,
    sampled: ClusterRows,
    square: Square,
    search: Search,
    trials: Trials,
    last: int,
) -> int:
    """Go on until sample number `last` is judged (DONE), or return a job for the caller to do."""
    status, k = trials.status, trials.medoids.size
    while True:
        if status.stage == DRAW:
            if status.drawn >= last:
                return DONE
            kept = trials.best_medoids[: k if status.has_best else 0]
            draw_sample(status, trials.r_stream, rows.n, kept, trials.left_out, trials.sample)
            status.stage, status.drawn = MEASURE, status.drawn + 1
            if status.fetch_cost >= WORTH_THREADS:
                return GATHER
            for variable in range(len(rows.columns)):
                for place, row in enumerate(trials.sample):
                    sampled.columns[variable, place] = rows.columns[variable, row]
        elif status.stage == MEASURE:
            status.stage, search.progress.job = SEARCH, START
            if square_cost(sampled) >= WORTH_THREADS:
                return MEASURE
            fill_square(sampled, square, 0, square.n)
        elif status.stage == SEARCH:
            if advance(square, search, float(LONGEST_BLOCK)):
                return SEARCH
            status.stage = DRAW
            if abs(search.progress.grand_total) < math.inf and _has_new_medoids(search, trials):
                status.stage = JUDGE
                if status.fetch_cost + assignment_cost(rows, k) >= WORTH_THREADS:
                    return SCORE
                score(rows, trials.medoids, status.rescaling, trials.scored, 0, rows.n)
        else:
            _keep_if_best(trials, status.scored_rows)
            status.stage = DRAW


@merged
def _has_new_medoids(search: Search, trials: Trials) -> bool:
    """Take the search's medoids. The best ones often recur, and cannot beat themselves."""
    trials.status.swamped |= search.progress.swamped
    sort_medoids(search, trials.sample.size)
    new = not trials.status.has_best
    for slot in range(trials.medoids.size):
        trials.medoids[slot] = trials.sample[search.medoids[slot]]
        new |= trials.medoids[slot] != trials.best_medoids[slot]
    return new


@merged
def _keep_if_best(trials: Trials, n: int) -> None:
    status, costs = trials.status, trials.scored.costs
    if costs[0] == math.inf or _surely_exceeds(costs, n, status.best_total):
        return
    total = 0.0
    for j in range(n):  # in row order: R's rounding decides between equally good samples
        total += costs[j]
    if not total < status.best_total:
        return
    status.has_best, status.best_total = True, total
    for place in range(trials.sample.size):
        trials.best_sample[place] = trials.sample[place]
    for slot in range(trials.medoids.size):
        trials.best_medoids[slot], trials.occupied[slot] = trials.medoids[slot], False
    if status.incomplete:
        for j in range(n):
            trials.occupied[trials.scored.slots[j]] = True
        for occupied in trials.occupied:
            status.emptied |= not occupied


@merged
def _surely_exceeds(costs: Floats, n: int, best_total: float) -> bool:
    """Rule out most samples by a quick sum, in another order and without the last few rows."""
    sums = splat(0.0)
    for i in range(0, n - LANES, LANES):
        sums = sums + load(costs, i)
    return add_in_order(0.0, sums) * (1 - 2 * n * EPSILON) > best_total
