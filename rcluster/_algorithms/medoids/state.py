"""The state of one medoid search, laid out so that kernels can stop and resume it."""

from typing import Any, NamedTuple

import numpy as np

from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import record_factory
from rcluster._runtime.simd import padded, padded_zeros

# The variants of SWAP, numbered as R's `pamonce`, and clara's own; `search.py` has their table.
ORIGINAL, O_1, O_2, F_3, F_4, F_5, EAGER, LEGACY = range(8)
# The jobs that a search hands out; all other work is serial and small.
START, SUM_DISTANCES, TABULATE, SETTLE, FINISHED = range(5)
# Rows of `Search.neighbours`.
NEAREST, SECOND, OWNER = range(3)
# Rows of `Search.slots`.
REMOVAL_COST, OWNED_TOTAL, MAGNITUDE, DRIFT, ERROR, BEST_ESTIMATE = range(6)

EPSILON = 2.0**-52

_new_rules = record_factory(
    variant=np.int64,
    builds=np.bool_,  # start with BUILD, not from the medoids already in place
    swaps=np.bool_,
    tolerance=np.float64,  # a swap must gain this share of the total
    screens=np.bool_,  # False with negative distances, for which the error bounds do not hold
    scale_free=np.bool_,  # keep `far` in proportion to the distances, which R does not
)
_new_progress = record_factory(
    job=np.int64,
    job_size=np.int64,
    chosen=np.int64,  # how many medoids there are
    swapping=np.bool_,
    far=np.float64,  # stands for the distance to a medoid that does not exist yet
    total=np.float64,
    start_total=np.float64,
    grand_total=np.float64,  # NaN if a distance is missing, infinite if one is too large
    largest=np.float64,
    least_sum=np.float64,
    swamped=np.bool_,  # `far` drowned the distances, so the first pick was not the best
    moves=np.int64,  # picks or swaps since the last job
    # The tables cover the candidates from `window` to `window_end`.
    window=np.int64,
    window_end=np.int64,
    blank=np.bool_,
    changed=np.int64,
    # The eager scan.
    cursor=np.int64,
    unvisited=np.int64,
    scan_end=np.int64,
    # Brent's test for a cycle.
    swap_count=np.int64,
    marked_cursor=np.int64,
    cycled=np.bool_,  # in this search or an earlier one with the same state
)


class Search(NamedTuple):
    """Everything a search for k medoids among n objects keeps: O(nk) numbers."""

    rules: Any  # set before it starts
    progress: Any
    medoids: Ints  # (k,): the object in each slot
    barred: Floats  # (n,): 0 for an object that may become a medoid, else infinite
    neighbours: Floats  # (3, n): each object's two least distances to medoids, and its nearest slot
    tabled: Floats  # the neighbours as the tables last saw them
    changed: Ints  # the objects on which the two differ
    tables: Floats  # (k + 1, n): see `tables.py`
    slots: Floats  # (6, k)
    contenders: Ints  # (k n, 2): slot and candidate of each pair that may be the best
    changes: Floats  # what each contender would add to the total, in R's arithmetic
    marked: Ints  # medoids of an earlier moment, to recognise a cycle
    moves: Floats  # (k, 3): object that left (or -1), object that entered, and the total afterwards


def new_search(n: int, k: int, variant: int, *, swaps: bool, tolerance: float) -> Search:
    """Allocate a search that starts with BUILD."""
    rules = _new_rules()
    rules["variant"], rules["swaps"], rules["tolerance"] = variant, swaps, tolerance
    rules["builds"] = rules["screens"] = True
    rows = padded_zeros(k + 8, n)
    return Search(
        rules=rules,
        progress=_new_progress(),
        medoids=np.empty(k, np.int64),
        barred=rows[0],
        neighbours=rows[1:4],
        tabled=rows[4:7],
        changed=np.empty(n, np.int64),
        tables=rows[7:],
        slots=np.empty((6, k)),
        # Room for every pair, but only the few pages that are written ever take up memory.
        contenders=np.empty((k * n, 2), np.int64),
        changes=np.empty(k * n),
        marked=np.empty(k, np.int64),
        moves=np.empty((k, 3)),
    )


def search_bytes(n: int, k: int) -> int:
    """Return the memory that a search is sure to touch."""
    return 8 * (k + 9) * padded(n)
