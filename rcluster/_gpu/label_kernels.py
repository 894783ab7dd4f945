"""The kernels of a sweep: `admit` rows, `screen` them on tensor cores, `settle` any in doubt.

Each lists rows for the next, so the host need not know how many there are.

Let s be the squared distance between the codes of a row and a centre, and r that centre's residual.
For any small t, ``(sqrt(s) - r)**2 >= (1 - t) * (s - r**2 / t)``. So with ``r**2 / t`` taken off
its own norm, a centre's score leads to a lower bound on its distance, at no cost for each pair, and
no centre's rounding widens the doubt about another.
"""

from typing import NamedTuple

import triton
import triton.language as tl
from torch import Tensor

from rcluster._gpu.row_kernels import (
    MOST_DOMINANT,
    DeviceCodes,
    DevicePoints,
    DeviceTotals,
    move_rows,
    values_at,
)

WIDTH = tl.constexpr(64)  # the centres in a tile
ADMITTED_ROWS, SETTLED_ROWS, SLOTS = tl.constexpr(1024), tl.constexpr(32), tl.constexpr(8)
PENDING, DOUBTFUL = tl.constexpr(0), tl.constexpr(1)  # the two lists
MEASURED, SETTLED, CANDIDATES = tl.constexpr(0), tl.constexpr(1), tl.constexpr(2)  # the tallies

_T = tl.constexpr(2.0**-10)
_SURELY = tl.constexpr(1 - 2.0**-20)  # covers the rounding of the bounds, and of a defining sum


class DeviceCentres(NamedTuple):
    """The centres of one sweep."""

    rows: Tensor  # (k, p + 1): each centre, and then its travel
    k: int
    coded: DeviceCodes  # in whole tiles
    terms: Tensor  # float32: what each adds to a score; infinite in the padding
    unit: Tensor


class Labelling(NamedTuple):
    """What a sweep of one block reads and writes."""

    labels: Tensor  # (ranks, n)
    safe_travel: Tensor  # as in `Leads`
    lengths: Tensor  # of the two lists, which start empty
    pending: Tensor
    doubtful: Tensor
    limits: Tensor  # for each doubtful row, the score above which no centre can win
    candidates: Tensor  # and `SLOTS` of those that can
    tallies: Tensor  # of all the sweeps so far


@triton.jit
def _rounding(LENGTH: tl.constexpr) -> tl.tensor:
    """Bound the float32 arithmetic, as a share of the norms. Tensor cores truncate as they add."""
    return (LENGTH + 32) * 2.0**-22


@triton.jit
def _discount(centres: DeviceCentres, chosen: tl.tensor, LENGTH: tl.constexpr) -> tl.tensor:
    residuals = tl.load(centres.coded.residuals + chosen)
    return _rounding(LENGTH) * tl.load(centres.coded.norms + chosen) + residuals * residuals / (
        _T * _SURELY * _SURELY
    )


@triton.jit
def fill_terms(centres: DeviceCentres, LENGTH: tl.constexpr) -> None:
    """Lower each centre's norm by its own rounding and residual."""
    lanes = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    terms = tl.load(centres.coded.norms + lanes) - _discount(centres, lanes, LENGTH)
    tl.store(centres.terms + lanes, tl.where(lanes < centres.k, terms, float("inf")))


@triton.jit
def _append(length: tl.tensor, chosen: tl.tensor) -> tl.tensor:
    """Reserve places at the end of a list."""
    counts = chosen.to(tl.int32)
    return tl.atomic_add(length, tl.sum(counts, 0), sem="relaxed") + tl.cumsum(counts, 0) - 1


@triton.jit
def _tally(work: Labelling, which: tl.constexpr, counts: tl.tensor) -> None:
    tl.atomic_add(work.tallies + which, tl.sum(counts.to(tl.int64)), sem="relaxed")


@triton.jit
def _travel(centres: DeviceCentres, labels: tl.tensor, p: int) -> tl.tensor:
    return tl.load(centres.rows + labels.to(tl.int64) * (p + 1) + p)


@triton.jit(do_not_specialize=["n"])
def admit(centres: DeviceCentres, work: Labelling, n: int, p: int, FITS: tl.constexpr) -> None:
    """List the rows whose lead may have run out (Hamerly 2010); outside a fit, all of them."""
    rows = tl.program_id(0) * ADMITTED_ROWS + tl.arange(0, ADMITTED_ROWS)
    is_due = rows < n
    if FITS:
        travel = _travel(centres, tl.maximum(tl.load(work.labels + rows, is_due, 0), 0), p)
        is_due = is_due & ~(travel < tl.load(work.safe_travel + rows, is_due, 0))
    tl.store(work.pending + _append(work.lengths + PENDING, is_due), rows, is_due)
    _tally(work, MEASURED, is_due)


@triton.jit
def _opening(
    coded: DeviceCodes, rows: tl.tensor, LENGTH: tl.constexpr, STEP: tl.constexpr
) -> tl.tensor:
    return tl.load(coded.codes + rows[:, None] * LENGTH + tl.arange(0, STEP)[None, :])


@triton.jit
def _scores(
    coded: DeviceCodes,
    rows: tl.tensor,
    opening: tl.tensor,
    centres: DeviceCentres,
    lanes: tl.tensor,
    LENGTH: tl.constexpr,
    STEP: tl.constexpr,
    DOMINANT: tl.constexpr,
) -> tl.tensor:
    """Score a tile of centres. The `opening` codes of the rows are all, unless they are long."""
    along = tl.arange(0, STEP)
    theirs = centres.coded.codes + lanes[None, :].to(tl.int64) * LENGTH + along[:, None]
    if LENGTH == STEP:
        products = tl.dot(opening, tl.load(theirs))
    else:
        products = tl.zeros((rows.shape[0], WIDTH), tl.float32)
        for start in range(0, LENGTH, STEP):
            ours = tl.load(coded.codes + rows[:, None] * LENGTH + start + along[None, :])
            products = tl.dot(ours, tl.load(theirs + start), products)
    scores = tl.fma(products, -2.0, tl.load(centres.terms + lanes)[None, :])
    for place in tl.static_range(DOMINANT):
        own = tl.load(coded.dominant + rows * MOST_DOMINANT + place)[:, None]
        gaps = own - tl.load(centres.coded.dominant + lanes * MOST_DOMINANT + place)[None, :]
        scores = tl.fma(gaps, gaps, scores)
    return scores


@triton.jit
def _without_earlier(
    scores: tl.tensor, rows: tl.tensor, lanes: tl.tensor, work: Labelling, n: int, rank: int
) -> tl.tensor:
    """Rule out the centres that the rows have at the ranks before this one."""
    earlier = work.labels + rows
    for _ in range(rank):
        scores = tl.where(tl.load(earlier)[:, None] == lanes[None, :], float("inf"), scores)
        earlier += n
    return scores


@triton.jit
def _record(
    points: DevicePoints,
    rows: tl.tensor,
    winners: tl.tensor,
    is_known: tl.tensor,
    work: Labelling,
    totals: DeviceTotals,
    n: int,
    rank: tl.tensor,
    FITS: tl.constexpr,
) -> None:
    """Store labels, and in a fit move the rows whose label has changed between the totals."""
    labels = work.labels + rank.to(tl.int64) * n + rows
    if FITS:
        move_rows(points, rows, tl.load(labels, is_known, 0), winners, is_known, totals, False)
        tl.debug_barrier()  # several threads may read a label that one of them is about to store
    tl.store(labels, winners, is_known)


@triton.jit(do_not_specialize=["n", "rank"])
def screen(
    points: DevicePoints,
    coded: DeviceCodes,
    centres: DeviceCentres,
    work: Labelling,
    totals: DeviceTotals,
    n: int,
    rank: int,
    LENGTH: tl.constexpr,
    STEP: tl.constexpr,
    DOMINANT: tl.constexpr,
    FITS: tl.constexpr,
    ROWS: tl.constexpr,
) -> None:
    """Label the pending rows whose bounds leave one winner, and list the others as doubtful."""
    first, count = tl.program_id(0) * ROWS, tl.load(work.lengths + PENDING)
    if first >= count:
        return
    inside, lanes = first + tl.arange(0, ROWS) < count, tl.arange(0, WIDTH)
    rows = tl.load(work.pending + first + tl.arange(0, ROWS), inside, 0)
    opening = _opening(coded, rows, LENGTH, STEP)
    # Each lane keeps its own two best, so the lanes are reduced only once, at the end.
    best = tl.full((ROWS, WIDTH), float("inf"), tl.float32)
    runner_up, tiles = best, tl.zeros((ROWS, WIDTH), tl.int32)
    for start in range(0, centres.k, WIDTH):
        scores = _scores(coded, rows, opening, centres, start + lanes, LENGTH, STEP, DOMINANT)
        if not FITS:
            scores = _without_earlier(scores, rows, start + lanes, work, n, rank)
        runner_up = tl.minimum(runner_up, tl.maximum(best, scores))
        tiles = tl.where(scores < best, start, tiles)
        best = tl.minimum(best, scores)
    won = lanes[None, :] == tl.argmin(best, 1)[:, None]
    winners = tl.sum(tl.where(won, tiles + lanes[None, :], 0), 1)
    least, second = tl.min(best, 1), tl.min(tl.where(won, runner_up, best), 1)

    norms, residuals = tl.load(coded.norms + rows), tl.load(coded.residuals + rows)
    lowered = norms * (1 - _rounding(LENGTH))
    most = least + norms * (1 + _rounding(LENGTH)) + 2 * _discount(centres, winners, LENGTH)
    reaches = tl.load(coded.reaches + rows) + tl.load(centres.coded.reaches + winners)
    upper = (tl.sqrt(tl.maximum(most, 0)) + reaches) / _SURELY
    lower = tl.sqrt(tl.maximum(second + lowered, 0) * (1 - _T)) * _SURELY - residuals
    is_blank = tl.load(points.factors + rows) == 0  # a row without a direction
    is_sure, winners = is_blank | (upper < lower), tl.where(is_blank, rank, winners)
    if FITS:
        lead = (lower - upper) / tl.load(centres.unit)
        safe_travel = (_travel(centres, winners, points.p) + lead) * _SURELY
        tl.store(work.safe_travel + rows, tl.where(upper < lower, safe_travel, 0), inside)

    in_doubt, reach = inside & ~is_sure, (upper + residuals) / _SURELY
    places = _append(work.lengths + DOUBTFUL, in_doubt)
    tl.store(work.doubtful + places, rows, in_doubt)
    tl.store(work.limits + places, reach * reach / (1 - _T) - lowered, in_doubt)
    _record(points, rows, winners, inside & is_sure, work, totals, n, rank, FITS)


@triton.jit(do_not_specialize=["n", "rank"])
def settle(
    points: DevicePoints,
    coded: DeviceCodes,
    centres: DeviceCentres,
    work: Labelling,
    totals: DeviceTotals,
    n: int,
    rank: int,
    LENGTH: tl.constexpr,
    STEP: tl.constexpr,
    DOMINANT: tl.constexpr,
    FITS: tl.constexpr,
) -> None:
    """Label the doubtful rows by the defining sums to their close centres, `SLOTS` at a time."""
    first, count = tl.program_id(0) * SETTLED_ROWS, tl.load(work.lengths + DOUBTFUL)
    if first >= count:
        return
    places, slots = first + tl.arange(0, SETTLED_ROWS), tl.arange(0, SLOTS)[None, :]
    inside = places < count
    rows, limits = (
        tl.load(work.doubtful + places, inside, 0),
        tl.load(work.limits + places, inside, 0),
    )
    limits = (limits + tl.abs(limits) * (1 - _SURELY)).to(tl.float32)
    opening, candidates = (
        _opening(coded, rows, LENGTH, STEP),
        work.candidates + places[:, None] * SLOTS,
    )
    least, winners = tl.full((SETTLED_ROWS,), float("inf"), tl.float64), 0 * rows
    close, done, most = 0 * rows, 0, 1
    while done < most:
        close = 0 * rows
        for start in range(0, centres.k, WIDTH):
            lanes = start + tl.arange(0, WIDTH)
            scores = _scores(coded, rows, opening, centres, lanes, LENGTH, STEP, DOMINANT)
            if not FITS:
                scores = _without_earlier(scores, rows, lanes, work, n, rank)
            is_close = inside[:, None] & (scores <= limits[:, None]) & (scores < float("inf"))
            turns = (close - done)[:, None] + tl.cumsum(is_close.to(tl.int32), 1) - 1
            tl.store(candidates + turns, lanes[None, :], is_close & (turns >= 0) & (turns < SLOTS))
            close += tl.sum(is_close.to(tl.int32), 1)
        tl.debug_barrier()
        is_filled = done + slots < close[:, None]
        chosen = tl.load(candidates + slots, is_filled, 0)
        sums = _defining_squares(points, rows, inside, centres, chosen, is_filled)
        found = tl.min(sums, 1)
        first_found = tl.min(tl.where(sums == found[:, None], chosen, centres.k), 1)
        winners, least = tl.where(found < least, first_found, winners), tl.minimum(least, found)
        done, most = done + SLOTS, tl.max(close, 0)
        tl.debug_barrier()
    _tally(work, SETTLED, inside)
    _tally(work, CANDIDATES, close)
    _record(points, rows, winners, inside, work, totals, n, rank, FITS)


@triton.jit
def _defining_squares(
    points: DevicePoints,
    rows: tl.tensor,
    inside: tl.tensor,
    centres: DeviceCentres,
    chosen: tl.tensor,
    is_filled: tl.tensor,
) -> tl.tensor:
    """Add each pair's squared gaps from the first variable to the last; infinity in empty slots."""
    theirs = centres.rows + chosen.to(tl.int64) * (points.p + 1)
    sums, column = tl.zeros((SETTLED_ROWS, SLOTS), tl.float64), tl.zeros((1, 1), tl.int32)
    for variable in range(points.p):
        own = values_at(points, rows[:, None], column + variable, inside[:, None])
        gaps = own - tl.load(theirs + variable, is_filled, 0)
        sums += gaps * gaps
    return tl.where(is_filled, sums, float("inf"))
