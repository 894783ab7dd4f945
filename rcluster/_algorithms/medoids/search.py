"""BUILD and SWAP (Kaufman and Rousseeuw 1990, chapter 2), as a sequence of jobs.

Each round tabulates estimates, shortlists the pairs that may win, settles those in R's
arithmetic and makes R's move. `advance` does small jobs itself and returns to Python for large
ones, which `run_job` spreads over threads.
"""

import math

from rcluster._algorithms.distance.spaces import Space, pair_cost
from rcluster._algorithms.medoids.exact import PICK, exact_change
from rcluster._algorithms.medoids.moves import best_contender, is_cycling, pick, swap
from rcluster._algorithms.medoids.neighbours import find_neighbours, sort_medoids, sum_neighbours
from rcluster._algorithms.medoids.shortlist import shortlist
from rcluster._algorithms.medoids.state import (
    EAGER,
    ERROR,
    FINISHED,
    SETTLE,
    START,
    SURVEY,
    TABULATE,
    Search,
)
from rcluster._algorithms.medoids.tables import (
    plan_update,
    remember_neighbours,
    rounding_bound,
    survey,
    tabulate,
)
from rcluster._runtime.jit import inlined, kernel, merged
from rcluster._runtime.progress import Progress
from rcluster._runtime.simd import LANES
from rcluster._runtime.threads import WORTH_THREADS, run_blocks

_EAGER_WINDOW = 16 * LANES  # the eager variant swaps often, so it tabulates only what is near
_SERIAL_ADDITION_COST = 100


@merged
def advance(space: Space, search: Search, allowance: float) -> bool:
    """Work until finished (False), or until the next job is large or exceeds `allowance` (True).

    The caller must then do that job before calling again.
    """
    while True:
        _plan_next_job(space, search)
        if search.status.job == FINISHED:
            return False
        cost = job_cost(space, search)
        allowance -= cost + _SERIAL_ADDITION_COST * space.n * search.medoids.size
        if cost >= WORTH_THREADS or allowance < 0:
            return True
        _work(space, search, 0, search.status.job_size)


def run_job(space: Space, search: Search, progress: Progress | None = None) -> None:
    """Do the job at which `advance` stopped, counting the distances it reads."""
    status = search.status
    each = int(status["changed"]) if status["job"] == TABULATE else space.n
    run_blocks(
        lambda start, stop: _work_kernel(space, search, start, stop),
        int(status["job_size"]),
        job_cost(space, search),
        multiple=1 if status["job"] == SETTLE else LANES,
        advance=None if progress is None else lambda done: progress.advance(done * each),
    )


@inlined
def job_cost(space: Space, search: Search) -> float:
    """Return the cost of the pending job, in the units of `run_blocks`."""
    status = search.status
    each = status["changed"] if status["job"] == TABULATE else space.n
    extra = _SERIAL_ADDITION_COST if status["job"] == SETTLE else 10
    return float(status["job_size"]) * float(each) * (pair_cost(space) + extra)


@merged
def _work(space: Space, search: Search, start: int, stop: int) -> None:
    status = search.status
    if status.job == SURVEY:
        survey(space, search, start, stop)
    elif status.job == TABULATE:
        tabulate(space, search, status.window + start, status.window + stop)
    else:
        formula = status.variant if status.swapping else PICK
        for place in range(start, stop):
            slot, candidate = search.contenders[place, 0], search.contenders[place, 1]
            search.changes[place] = exact_change(space, search, formula, slot, candidate)


@kernel
def advance_kernel(space: Space, search: Search, allowance: float) -> bool:
    """Run `advance` from Python."""
    return advance(space, search, allowance)


@kernel
def _work_kernel(space: Space, search: Search, start: int, stop: int) -> None:
    _work(space, search, start, stop)


@merged
def _plan_next_job(space: Space, search: Search) -> None:
    """Act on the job that has just been done, and set the next."""
    status, n, k = search.status, space.n, search.medoids.size
    done, status.moves = status.job, 0
    if done == START:
        status.job, status.job_size = SURVEY, n
        return
    if done == TABULATE:
        remember_neighbours(search)
        status.job, status.job_size = SETTLE, shortlist(search)
        return

    status.job = FINISHED
    if done == SURVEY:
        if not _take_stock(space, search):
            return
        if status.builds:
            status.job, status.job_size = SETTLE, shortlist(search)
            return
    elif not status.swapping:
        pick(space, search)
        if status.chosen == 1:
            _check_first_pick(search, n)
    elif not _swap_or_scan_on(space, search):
        return

    if status.chosen == k and not status.swapping and not _begin_swapping(space, search):
        return
    if status.swapping and status.variant == EAGER:
        _move_window(search, n)
    plan_update(search, n, abs(status.total))
    status.job, status.job_size = TABULATE, status.window_end - status.window


@merged
def _take_stock(space: Space, search: Search) -> bool:
    """Set up from the survey; return False if some distance is missing or infinite."""
    status, n, k = search.status, space.n, search.medoids.size
    largest = all_sums = 0.0
    status.least_sum = math.inf
    for j in range(n):
        largest = max(largest, search.tables[0, j])
        all_sums += search.tables[k, j]
        status.least_sum = min(status.least_sum, search.tables[k, j])
    status.far = 1.1 * largest + (largest if status.scale_free else 1.0)
    status.survey_total = all_sums + n * status.far
    if not abs(status.survey_total) < math.inf:
        return False

    for j in range(search.barred.size):
        search.barred[j] = 0.0 if j < n else math.inf
    status.chosen = 0 if status.builds else k
    for slot in range(status.chosen):
        search.barred[search.medoids[slot]] = math.inf
    status.swapping, status.swamped, status.blank = False, False, True
    status.window, status.window_end, status.largest = 0, n, largest
    find_neighbours(space, search.medoids[: status.chosen], 0, status.far, search.neighbours)
    status.total = sum_neighbours(search, n)
    search.slots[ERROR, 0] = rounding_bound(n, n * status.far) if status.screens else math.inf
    return True


@merged
def _check_first_pick(search: Search, n: int) -> None:
    """Notice if the pick is worse than rounding at the distances' own scale could explain."""
    status = search.status
    excess = status.total - status.least_sum
    status.swamped = status.screens and excess > rounding_bound(n, n * status.largest)


@merged
def _begin_swapping(space: Space, search: Search) -> bool:
    """Leave the start behind; return False if no swapping is wanted."""
    status, n = search.status, space.n
    status.start_total = status.total
    if not status.swaps or (status.builds and search.medoids.size == 1):
        return False
    status.swapping = status.blank = True
    status.swap_count, status.cursor, status.unvisited = 0, 0, n
    sort_medoids(search, n)
    find_neighbours(space, search.medoids[: status.chosen], 0, status.far, search.neighbours)
    sum_neighbours(search, n)
    return True


@merged
def _swap_or_scan_on(space: Space, search: Search) -> bool:
    """Make the best swap, if it is good enough; return False when the search is over."""
    status, winner = search.status, best_contender(search)
    if winner < 0:
        if status.variant != EAGER:
            return False
        status.unvisited -= status.scan_end - status.cursor
        status.cursor = status.scan_end % space.n
        return bool(status.unvisited > 0)
    if status.variant == EAGER:
        status.cursor, status.unvisited = (search.contenders[winner, 1] + 1) % space.n, space.n
    swap(space, search, winner)
    return status.moves > 0 and not is_cycling(search)


@merged
def _move_window(search: Search, n: int) -> None:
    status = search.status
    window = status.cursor - status.cursor % _EAGER_WINDOW
    status.blank = status.blank or window != status.window
    status.window, status.window_end = window, min(window + _EAGER_WINDOW, n)
    status.scan_end = min(status.window_end, status.cursor + status.unvisited)
