"""PAM's BUILD and SWAP (Kaufman and Rousseeuw 1990, chapter 2), as a sequence of jobs.

Each round tabulates estimates, shortlists the pairs that may win, settles those in R's
arithmetic and makes R's move. `advance` does small jobs itself and returns to Python for large
ones, which `run_job` spreads over threads. `tests/test_textbook_pam.py` is the plain algorithm.

The jobs are in capitals, and `_plan_next_job` does what stands on the arrows::

    START --> SUM_DISTANCES --(medoids are given: end BUILD)--------------------+
                   |                                                           |
               shortlist                                                       v
                   v                                                       TABULATE <--+
                SETTLE <------------------------shortlist----------------------+       |
                   |                                                                   |
                   +--(BUILD: pick a medoid; after the k-th, set up SWAP)--------------+
                   +--(SWAP: a contender gains, so swap)-------------------------------+
                   +--(SWAP: none gains, or the medoids recur)--> FINISHED

R's seven variants of SWAP differ in their rounding (`exact.py`) and their choice (`moves.py`):

=======  ========  ===========================  =================================================
pamonce  Constant  In the papers                Each round swaps
=======  ========  ===========================  =================================================
0        ORIGINAL  PAM                          the best pair: first candidate, then first medoid
1        O_1       Reynolds and others (2006)   the best pair: first slot, then first candidate
2        O_2       the same, own term first     the same
3        F_3       FastPAM1                     the best pair: first candidate, then first slot
4        F_4       FastPAM2                     each slot's best candidate, while it still gains
5        F_5       FastPAM2, own term first     the same
6        EAGER     FasterPAM                    the first candidate that gains, scanning in a ring
=======  ========  ===========================  =================================================

FastPAM and FasterPAM are by Schubert and Rousseeuw (2019, 2021). An eighth, LEGACY, is clara's
without ``pamLike``: PAM's choice, but blind to an object's second medoid unless the two are tied.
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
    SUM_DISTANCES,
    TABULATE,
    Search,
)
from rcluster._algorithms.medoids.tables import (
    plan_update,
    remember_neighbours,
    rounding_bound,
    sum_distances,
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
        if search.progress.job == FINISHED:
            return False
        cost = job_cost(space, search)
        allowance -= cost + _SERIAL_ADDITION_COST * space.n * search.medoids.size
        if cost >= WORTH_THREADS or allowance < 0:
            return True
        _work(space, search, 0, search.progress.job_size)


def run_job(space: Space, search: Search, bar: Progress | None = None) -> None:
    """Do the job at which `advance` stopped, counting the distances it reads."""
    progress = search.progress
    each = int(progress["changed"]) if progress["job"] == TABULATE else space.n
    run_blocks(
        lambda start, stop: _work_kernel(space, search, start, stop),
        int(progress["job_size"]),
        job_cost(space, search),
        multiple=1 if progress["job"] == SETTLE else LANES,
        advance=None if bar is None else lambda done: bar.advance(done * each),
    )


@inlined
def job_cost(space: Space, search: Search) -> float:
    """Return the cost of the pending job, in the units of `run_blocks`."""
    progress = search.progress
    each = progress["changed"] if progress["job"] == TABULATE else space.n
    extra = _SERIAL_ADDITION_COST if progress["job"] == SETTLE else 10
    return float(progress["job_size"]) * float(each) * (pair_cost(space) + extra)


@merged
def _work(space: Space, search: Search, start: int, stop: int) -> None:
    progress = search.progress
    if progress.job == SUM_DISTANCES:
        sum_distances(space, search, start, stop)
    elif progress.job == TABULATE:
        tabulate(space, search, progress.window + start, progress.window + stop)
    else:
        formula = search.rules.variant if progress.swapping else PICK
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
    progress, n, k = search.progress, space.n, search.medoids.size
    done, progress.moves = progress.job, 0
    if done == START:
        progress.job, progress.job_size = SUM_DISTANCES, n
        return
    if done == TABULATE:
        remember_neighbours(search)
        progress.job, progress.job_size = SETTLE, shortlist(search)
        return

    progress.job = FINISHED
    if done == SUM_DISTANCES:
        if not _take_stock(space, search):
            return
        if search.rules.builds:
            progress.job, progress.job_size = SETTLE, shortlist(search)
            return
    elif not progress.swapping:
        pick(space, search)
        if progress.chosen == 1:
            _check_first_pick(search, n)
    elif not _swap_or_scan_on(space, search):
        return

    if progress.chosen == k and not progress.swapping and not _begin_swapping(space, search):
        return
    if progress.swapping and search.rules.variant == EAGER:
        _move_window(search, n)
    plan_update(search, n, abs(progress.total))
    progress.job, progress.job_size = TABULATE, progress.window_end - progress.window


@merged
def _take_stock(space: Space, search: Search) -> bool:
    """Set up from the sums of distances; return False if some distance is missing or infinite."""
    progress, n, k = search.progress, space.n, search.medoids.size
    largest = all_sums = 0.0
    progress.least_sum = math.inf
    for j in range(n):
        largest = max(largest, search.tables[0, j])
        all_sums += search.tables[k, j]
        progress.least_sum = min(progress.least_sum, search.tables[k, j])
    progress.far = 1.1 * largest + (largest if search.rules.scale_free else 1.0)
    progress.grand_total = all_sums + n * progress.far
    if not abs(progress.grand_total) < math.inf:
        return False

    for j in range(search.barred.size):
        search.barred[j] = 0.0 if j < n else math.inf
    progress.chosen = 0 if search.rules.builds else k
    for slot in range(progress.chosen):
        search.barred[search.medoids[slot]] = math.inf
    progress.swapping, progress.swamped, progress.blank = False, False, True
    progress.window, progress.window_end, progress.largest = 0, n, largest
    find_neighbours(space, search.medoids[: progress.chosen], 0, progress.far, search.neighbours)
    progress.total = sum_neighbours(search, n)
    search.slots[ERROR, 0] = (
        rounding_bound(n, n * progress.far) if search.rules.screens else math.inf
    )
    return True


@merged
def _check_first_pick(search: Search, n: int) -> None:
    """Notice if the pick is worse than rounding at the distances' own scale could explain."""
    progress = search.progress
    excess = progress.total - progress.least_sum
    progress.swamped = search.rules.screens and excess > rounding_bound(n, n * progress.largest)


@merged
def _begin_swapping(space: Space, search: Search) -> bool:
    """End BUILD and set up SWAP; return False if no swapping is wanted."""
    progress, n = search.progress, space.n
    progress.start_total = progress.total
    if not search.rules.swaps or (search.rules.builds and search.medoids.size == 1):
        return False
    progress.swapping = progress.blank = True
    progress.swap_count, progress.cursor, progress.unvisited = 0, 0, n
    sort_medoids(search, n)
    find_neighbours(space, search.medoids[: progress.chosen], 0, progress.far, search.neighbours)
    sum_neighbours(search, n)
    return True


@merged
def _swap_or_scan_on(space: Space, search: Search) -> bool:
    """Make the best swap, if it is good enough; return False when the search is over."""
    progress, winner = search.progress, best_contender(search)
    if winner < 0:
        if search.rules.variant != EAGER:
            return False
        progress.unvisited -= progress.scan_end - progress.cursor
        progress.cursor = progress.scan_end % space.n
        return bool(progress.unvisited > 0)
    if search.rules.variant == EAGER:
        progress.cursor, progress.unvisited = (search.contenders[winner, 1] + 1) % space.n, space.n
    swap(space, search, winner)
    return progress.moves > 0 and not is_cycling(search)


@merged
def _move_window(search: Search, n: int) -> None:
    progress = search.progress
    window = progress.cursor - progress.cursor % _EAGER_WINDOW
    progress.blank = progress.blank or window != progress.window
    progress.window, progress.window_end = window, min(window + _EAGER_WINDOW, n)
    progress.scan_end = min(progress.window_end, progress.cursor + progress.unvisited)
