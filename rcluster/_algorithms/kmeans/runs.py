"""What R's three k-means algorithms share: the state of a run, and its sums in R's order."""

import math
from typing import Any, NamedTuple

import numpy as np

from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, method, record_factory, step
from rcluster._runtime.simd import (
    LANES,
    LINE,
    aligned_zeros,
    count_from,
    load,
    load_line,
    minimum,
    padded,
    padded_zeros,
    smallest_lane,
    splat,
    store,
    unsigned,
    where,
)

# R's `ifault`.
CONVERGED, EMPTY_START, OUT_OF_ITERATIONS, OUT_OF_STEPS = 0, 1, 2, 4

_new_status = record_factory(
    iteration_limit=np.int64,
    start=np.int64,  # which of the starts is being run
    allowance=np.float64,  # the cost that may be spent before returning to Python
    begun=np.bool_,
    stage=np.int64,  # the algorithm's own, from 0
    iteration=np.int64,
    fault=np.int64,
    row=np.int64,
    moved=np.bool_,
    idle=np.int64,
    visit=np.int64,
    last_move=np.int64,
)


class Run(NamedTuple):
    """One run from one start. It can stop between any two rows, to let Python see Ctrl-C."""

    status: Any
    rows: Floats  # (n, p)
    values: Floats  # the rows again, flat, with a pack to spare at the end
    sums: Floats  # (k, p): of each cluster's rows, padded
    labels: Ints  # (n,)
    centres: Floats  # (k, p)
    sizes: Floats  # (k,)
    withinss: Floats  # (k,)
    across: Floats  # the centres again, one padded row for each variable; NaN in the padding
    squares: Floats  # from the row in hand to every centre


def new_run(rows: Floats, values: Floats, k: int, iteration_limit: int) -> Run:
    """Allocate a run on `rows`, which are C-ordered and read-only."""
    n, p = rows.shape
    status = _new_status()
    status["iteration_limit"] = iteration_limit
    lanes = aligned_zeros(p + 1, padded(k))
    lanes[:] = np.nan
    sums, centres, labels = padded_zeros(k, p), np.empty((k, p)), np.empty(n, np.int32)
    return Run(
        status, rows, values, sums, labels, centres, np.empty(k), np.empty(k), lanes[:p], lanes[p]
    )


@method
def proceed(algorithm: Any) -> bool:
    """Carry `algorithm.run` on; return True once it has ended and its `withinss` are set."""
    raise NotImplementedError


@step
def take_batch_means(run: Run) -> None:
    """Set the sizes, and the centres to sums in row order divided by them."""
    centres, sizes, sums = run.centres, run.sizes, run.sums
    k, p = centres.shape
    for cluster in range(k):
        sizes[cluster] = 0
        for first in range(0, p, LANES):
            store(sums, cluster, first, 0)
    for i in range(run.labels.size):
        cluster = unsigned(run.labels[unsigned(i)])
        sizes[cluster] += 1
        for first in range(0, p, LINE):  # lanes past the row add up what follows it, unread
            line = load_line(sums, cluster, first) + load_line(run.values, i * p + first)
            store(sums, cluster, first, line)
    for cluster in range(k):
        for variable in range(p):
            centres[cluster, variable] = sums[cluster, variable] / sizes[cluster]
            run.across[variable, cluster] = centres[cluster, variable]


@step
def sum_squares(run: Run, by_variable: bool) -> None:
    """Add up `withinss` term by term, with the variables or the rows as the outer loop."""
    n, p = run.rows.shape
    for cluster in range(run.withinss.size):
        run.withinss[cluster] = 0
    for first in range(p if by_variable else 1):
        for i in range(n):
            cluster = unsigned(run.labels[i])
            total = run.withinss[cluster]
            for variable in range(unsigned(first), unsigned(first + 1 if by_variable else p)):
                gap = run.rows[i, variable] - run.centres[cluster, variable]
                total += gap * gap
            run.withinss[cluster] = total


@inlined
def measure_row(run: Run, i: int) -> None:
    """Fill `squares` for row `i`; each centre has a lane, and adds the variables in order."""
    row = run.rows[i]
    for first in range(0, run.squares.size, LANES):
        total = splat(0)
        for variable in range(unsigned(row.size)):
            gap = row[variable] - load(run.across, variable, first)
            total = total + gap * gap
        store(run.squares, first, total)


@inlined
def first_least(squares: Floats, excluded: int) -> int:
    """Return the first centre with the least of `squares`, other than `excluded`."""
    least, winner = splat(math.inf), splat(0)
    for first in range(0, squares.size, LANES):
        values = where(count_from(first) == excluded, math.inf, load(squares, first))
        least, winner = minimum(values, least), where(values < least, count_from(first), winner)
    return int(smallest_lane(where(least == smallest_lane(least), winner, math.inf)))


@inlined
def row_cost(run: Run) -> float:
    """Return the cost of measuring one row against every centre, in the units of `run_blocks`."""
    return 3.0 * run.across.size + 500
