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

from rcluster._gpu.row_kernels import MOST_DOMINANT, DeviceCodes, DevicePoints, values_at

WIDEST = tl.constexpr(128)  # the most centres in a tile
ADMITTED_ROWS, SETTLED_ROWS, SLOTS = tl.constexpr(1024), tl.constexpr(16), tl.constexpr(8)
PENDING, DOUBTFUL, MOVED = tl.constexpr(0), tl.constexpr(1), tl.constexpr(2)  # the lists
MEASURED, SETTLED, CANDIDATES = tl.constexpr(0), tl.constexpr(1), tl.constexpr(2)  # the tallies

_SETTLED_WIDTH = tl.constexpr(64)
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
    lengths: Tensor  # of the three lists, which start empty
    pending: Tensor
    doubtful: Tensor
    movers: Tensor  # (n, 2): each row whose label has changed, and its label before
    candidates: Tensor  # `SLOTS` close centres for each row that is being settled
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
    lanes = tl.program_id(0) * WIDEST + tl.arange(0, WIDEST)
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
        products = tl.zeros((rows.shape[0], lanes.shape[0]), tl.float32)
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
def _upper_bound(
    coded: DeviceCodes,
    rows: tl.tensor,
    centres: DeviceCentres,
    chosen: tl.tensor,
    scores: tl.tensor,
    LENGTH: tl.constexpr,
) -> tl.tensor:
    """Bound the distance from each row to its `chosen` centre, given the score of that."""
    raised = tl.load(coded.norms + rows) * (1 + _rounding(LENGTH))
    most = scores + raised + 2 * _discount(centres, chosen, LENGTH)
    reaches = tl.load(coded.reaches + rows) + tl.load(centres.coded.reaches + chosen)
    return (tl.sqrt(tl.maximum(most, 0)) + reaches) / _SURELY


@triton.jit
def _lowered_norms(coded: DeviceCodes, rows: tl.tensor, LENGTH: tl.constexpr) -> tl.tensor:
    return tl.load(coded.norms + rows) * (1 - _rounding(LENGTH))


@triton.jit
def _record(
    rows: tl.tensor,
    winners: tl.tensor,
    is_known: tl.tensor,
    work: Labelling,
    n: int,
    rank: tl.tensor,
    FITS: tl.constexpr,
) -> None:
    """Store labels, and in a fit list the rows whose label has changed."""
    labels = work.labels + rank.to(tl.int64) * n + rows
    if FITS:
        before = tl.load(labels, is_known, 0)
        is_known = is_known & (before != winners)
        pairs = work.movers + 2 * _append(work.lengths + MOVED, is_known).to(tl.int64)
        tl.store(pairs, rows, is_known)
        tl.store(pairs + 1, before, is_known)
        tl.debug_barrier()  # several threads may read a label that one of them is about to store
    tl.store(labels, winners, is_known)


@triton.jit(do_not_specialize=["n", "rank"])
def screen(
    points: DevicePoints,
    coded: DeviceCodes,
    centres: DeviceCentres,
    work: Labelling,
    n: int,
    rank: int,
    LENGTH: tl.constexpr,
    STEP: tl.constexpr,
    DOMINANT: tl.constexpr,
    FITS: tl.constexpr,
    ROWS: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    """Label the pending rows whose bounds leave one winner, and list the others as doubtful.

    Only the least score of each tile and of each lane is kept, which takes two operations for a
    score. The winner lies where the best tile and lane cross, and the runner-up is the best of
    another tile or another lane. A tie may cross wrongly, but it is in doubt anyway.
    """
    first, count = tl.program_id(0) * ROWS, tl.load(work.lengths + PENDING)
    if first >= count:
        return
    inside, lanes = first + tl.arange(0, ROWS) < count, tl.arange(0, WIDTH)
    rows = tl.load(work.pending + first + tl.arange(0, ROWS), inside, 0).to(tl.int64)
    opening = _opening(coded, rows, LENGTH, STEP)
    by_lane = tl.full((ROWS, WIDTH), float("inf"), tl.float32)
    least = tl.full((ROWS,), float("inf"), tl.float32)
    second, tiles = least, tl.zeros((ROWS,), tl.int32)
    for start in range(0, centres.k, WIDTH):
        scores = _scores(coded, rows, opening, centres, start + lanes, LENGTH, STEP, DOMINANT)
        if not FITS:
            scores = _without_earlier(scores, rows, start + lanes, work, n, rank)
        by_lane, of_tile = tl.minimum(by_lane, scores), tl.min(scores, 1)
        second = tl.minimum(second, tl.maximum(least, of_tile))
        tiles, least = tl.where(of_tile < least, start, tiles), tl.minimum(least, of_tile)
    lane = tl.min(tl.where(by_lane == least[:, None], lanes[None, :], WIDTH - 1), 1)
    others = tl.where(lanes[None, :] == lane[:, None], float("inf"), by_lane)
    winners, second = tiles + lane, tl.minimum(second, tl.min(others, 1))

    upper = _upper_bound(coded, rows, centres, winners, least, LENGTH)
    lower = tl.sqrt(tl.maximum(second + _lowered_norms(coded, rows, LENGTH), 0) * (1 - _T))
    lower = lower * _SURELY - tl.load(coded.residuals + rows)
    is_blank = tl.load(points.factors + rows) == 0  # a row without a direction
    is_sure, winners = is_blank | (upper < lower), tl.where(is_blank, rank, winners)
    if FITS:
        lead = (lower - upper) / tl.load(centres.unit)
        safe_travel = (_travel(centres, winners, points.p) + lead) * _SURELY
        tl.store(work.safe_travel + rows, tl.where(upper < lower, safe_travel, 0), inside)
    in_doubt = inside & ~is_sure
    tl.store(work.doubtful + _append(work.lengths + DOUBTFUL, in_doubt), rows, in_doubt)
    _record(rows, winners, inside & is_sure, work, n, rank, FITS)


@triton.jit(do_not_specialize=["n", "rank"])
def settle(
    points: DevicePoints,
    coded: DeviceCodes,
    centres: DeviceCentres,
    work: Labelling,
    n: int,
    rank: int,
    LENGTH: tl.constexpr,
    STEP: tl.constexpr,
    DOMINANT: tl.constexpr,
    FITS: tl.constexpr,
) -> None:
    """Label the doubtful rows by the defining sums to their close centres, `SLOTS` at a time."""
    count, own = tl.load(work.lengths + DOUBTFUL), tl.program_id(0) * SETTLED_ROWS
    places, slots = tl.arange(0, SETTLED_ROWS), tl.arange(0, SLOTS)[None, :]
    candidates = work.candidates + (own + places)[:, None] * SLOTS
    for first in range(own, count, tl.num_programs(0) * SETTLED_ROWS):
        inside = first + places < count
        rows = tl.load(work.doubtful + first + places, inside, 0).to(tl.int64)
        opening = _opening(coded, rows, LENGTH, STEP)
        limits = _limits(coded, rows, opening, centres, work, n, rank, LENGTH, STEP, DOMINANT, FITS)
        least, winners = tl.full((SETTLED_ROWS,), float("inf"), tl.float64), 0 * places
        close, done, most = 0 * places, 0, 1
        while done < most:
            close = 0 * places
            for start in range(0, centres.k, _SETTLED_WIDTH):
                lanes = start + tl.arange(0, _SETTLED_WIDTH)
                scores = _scores(coded, rows, opening, centres, lanes, LENGTH, STEP, DOMINANT)
                if not FITS:
                    scores = _without_earlier(scores, rows, lanes, work, n, rank)
                is_close = inside[:, None] & (scores <= limits[:, None]) & (scores < float("inf"))
                turns = (close - done)[:, None] + tl.cumsum(is_close.to(tl.int32), 1) - 1
                is_due = is_close & (turns >= 0) & (turns < SLOTS)
                tl.store(candidates + turns, lanes[None, :], is_due)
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
        _record(rows, winners, inside, work, n, rank, FITS)


@triton.jit
def _limits(
    coded: DeviceCodes,
    rows: tl.tensor,
    opening: tl.tensor,
    centres: DeviceCentres,
    work: Labelling,
    n: int,
    rank: int,
    LENGTH: tl.constexpr,
    STEP: tl.constexpr,
    DOMINANT: tl.constexpr,
    FITS: tl.constexpr,
) -> tl.tensor:
    """Return the score above which no centre can be a row's nearest."""
    best = tl.full((SETTLED_ROWS, _SETTLED_WIDTH), float("inf"), tl.float32)
    chosen = tl.zeros(best.shape, tl.int32)
    for start in range(0, centres.k, _SETTLED_WIDTH):
        lanes = start + tl.arange(0, _SETTLED_WIDTH)
        scores = _scores(coded, rows, opening, centres, lanes, LENGTH, STEP, DOMINANT)
        if not FITS:
            scores = _without_earlier(scores, rows, lanes, work, n, rank)
        chosen, best = tl.where(scores < best, lanes[None, :], chosen), tl.minimum(best, scores)
    least = tl.min(best, 1)
    winners = tl.max(tl.where(best == least[:, None], chosen, 0), 1)
    upper = _upper_bound(coded, rows, centres, winners, least, LENGTH)
    reach = (upper + tl.load(coded.residuals + rows)) / _SURELY
    limits = reach * reach / (1 - _T) - _lowered_norms(coded, rows, LENGTH)
    return (limits + tl.abs(limits) * (1 - _SURELY)).to(tl.float32)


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
