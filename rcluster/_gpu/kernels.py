"""The Triton kernels. None is compiled anew for another number of rows."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from rcluster._algorithms.shards.transforms import LEAST_SQUARE
from rcluster._runtime.simd import LINE

CENTRES_IN_TILE = 64
_SCREENED_ROWS, _SETTLED_ROWS, _SUMMED_ROWS = 128, 16, 128
_LONGEST_STEP = 128
_LEAST_SQUARE = tl.constexpr(LEAST_SQUARE)


def code_length(p: int) -> int:
    """Return the padded length that `screen` wants for rows of `p` variables."""
    step = min(_LONGEST_STEP, max(16, triton.next_power_of_2(p)))
    return int(triton.cdiv(p, step) * step)


def screen(codes: Tensor, centre_codes: Tensor, norms: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return each row's centre of least ``norm - 2 * product``, that score, and the next best.

    The centres are padded to whole tiles, with infinite norms.
    """
    (n, length), k = codes.shape, len(norms)
    winners = codes.new_empty(n, dtype=torch.int32)
    least, second = norms.new_empty(n), norms.new_empty(n)
    _screen[(triton.cdiv(n, _SCREENED_ROWS),)](
        *(codes, centre_codes, norms, winners, least, second, n, k),
        *(length, min(length, _LONGEST_STEP), _SCREENED_ROWS, CENTRES_IN_TILE),
        num_warps=8,
    )
    return winners, least, second


def settle(values: Tensor, columns: Tensor) -> Tensor:
    """Return each row's nearest centre by the definition; the centres are given as `columns`."""
    (n, p), k = values.shape, columns.shape[1]
    winners = values.new_empty(n, dtype=torch.int32)
    _settle[(triton.cdiv(n, _SETTLED_ROWS),)](
        *(values.contiguous(), columns, winners, n, p, k, _SETTLED_ROWS, CENTRES_IN_TILE),
        enable_fp_fusion=False,
    )
    return winners


def sums_of_squares(gaps: Tensor, inverse_root: bool = False) -> Tensor:
    """Add each row's squares in the processor's order: in each lane of a line, then across it.

    The `inverse_root` is taken here too, since torch's square root may be a bit off.
    """
    n, p = gaps.shape
    sums = gaps.new_empty(n)
    _sum_squares[(triton.cdiv(n, _SUMMED_ROWS),)](
        gaps.contiguous(), sums, n, p, _SUMMED_ROWS, LINE, inverse_root, enable_fp_fusion=False
    )
    return sums


@triton.jit(do_not_specialize=["n"])
def _screen(
    codes: tl.tensor,
    centre_codes: tl.tensor,
    norms: tl.tensor,
    winners: tl.tensor,
    least: tl.tensor,
    second: tl.tensor,
    n: int,
    k: int,
    LENGTH: tl.constexpr,
    STEP: tl.constexpr,
    ROWS: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    rows, lanes = tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.arange(0, WIDTH)
    inside, along = rows < n, tl.arange(0, STEP)
    own = codes + rows[:, None] * LENGTH + along[None, :]
    opening = tl.load(own, inside[:, None], 0.0)
    # Each lane keeps its own two best, so the lanes are reduced only once, at the end.
    best = tl.full((ROWS, WIDTH), float("inf"), tl.float32)
    runner_up = tl.full((ROWS, WIDTH), float("inf"), tl.float32)
    tiles = tl.zeros((ROWS, WIDTH), tl.int32)
    for first in range(0, k, WIDTH):
        theirs = centre_codes + (first + lanes[None, :]).to(tl.int64) * LENGTH + along[:, None]
        products = tl.dot(opening, tl.load(theirs))
        for start in range(STEP, LENGTH, STEP):
            part = tl.load(own + start, inside[:, None], 0.0)
            products = tl.dot(part, tl.load(theirs + start), products)
        scores = tl.load(norms + first + lanes)[None, :] - 2 * products
        runner_up = tl.minimum(runner_up, tl.maximum(best, scores))
        tiles = tl.where(scores < best, first, tiles)
        best = tl.minimum(best, scores)
    won = lanes[None, :] == tl.argmin(best, 1)[:, None]
    tl.store(winners + rows, tl.sum(tl.where(won, tiles + lanes[None, :], 0), 1), inside)
    tl.store(least + rows, tl.min(best, 1), inside)
    tl.store(second + rows, tl.min(tl.where(won, runner_up, best), 1), inside)


@triton.jit(do_not_specialize=["n"])
def _settle(
    values: tl.tensor,
    columns: tl.tensor,
    winners: tl.tensor,
    n: int,
    p: int,
    k: int,
    ROWS: tl.constexpr,
    WIDTH: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    least, winner = tl.full((ROWS,), float("inf"), tl.float64), tl.zeros((ROWS,), tl.int32)
    for first in range(0, k, WIDTH):
        lanes, sums = first + tl.arange(0, WIDTH), tl.zeros((ROWS, WIDTH), tl.float64)
        theirs = columns + lanes
        for variable in range(p):
            own = tl.load(values + rows * p + variable, rows < n, 0.0)
            gaps = own[:, None] - tl.load(theirs, lanes < k, float("inf"))[None, :]
            sums += gaps * gaps
            theirs += k
        found = tl.min(sums, 1)
        winner = tl.where(found < least, first + tl.argmin(sums, 1, tie_break_left=True), winner)
        least = tl.minimum(least, found)
    tl.store(winners + rows, winner, rows < n)


@triton.jit(do_not_specialize=["n"])
def _sum_squares(
    gaps: tl.tensor,
    sums: tl.tensor,
    n: int,
    p: int,
    ROWS: tl.constexpr,
    LINE: tl.constexpr,
    INVERSE_ROOT: tl.constexpr,
) -> None:
    rows, total = tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.zeros((ROWS,), tl.float64)
    lanes, sums_by_lane = tl.arange(0, LINE)[None, :], tl.zeros((ROWS, LINE), tl.float64)
    for start in range(0, p, LINE):
        inside = (rows < n)[:, None] & (start + lanes < p)
        gap = tl.load(gaps + rows[:, None] * p + start + lanes, inside, 0.0)
        sums_by_lane += gap * gap
    for lane in tl.static_range(LINE):
        total += tl.sum(tl.where(lanes == lane, sums_by_lane, 0.0), 1)
    if INVERSE_ROOT:
        is_sound = (total > tl.full((ROWS,), _LEAST_SQUARE, tl.float64)) & (total < float("inf"))
        total = tl.where(is_sound, 1 / tl.sqrt(total), float("nan"))
    tl.store(sums + rows, total, rows < n)
