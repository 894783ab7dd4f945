"""The shapes in which a card multiplies rows by centres, and the grids of the kernels."""

from typing import Any, NamedTuple

import triton

from rcluster._gpu.row_kernels import ROWS_IN_PROGRAM

MOST_PROGRAMS = 2048  # of a kernel whose programs go on to further rows; they fill any card

_SHORTEST_STEP, _LONG_STEP, _LONGEST_WHOLE = 16, 64, 128
_STAGES = 3
_OTHER_BYTES = 8192  # for the centres' terms and for changes of layout


class Tiling(NamedTuple):
    """How a program of the screen works."""

    length: int  # of a row's codes
    step: int  # how many of them are multiplied at once
    rows: int
    width: int  # the centres in a tile
    warps: int
    stages: int  # how many steps are fetched ahead into shared memory


def code_length(p: int) -> int:
    """Return the padded length of the codes of `p` variables."""
    if p <= _LONGEST_WHOLE:
        return int(max(_SHORTEST_STEP, triton.next_power_of_2(p)))
    return int(triton.cdiv(p, _LONG_STEP) * _LONG_STEP)


def tiling_for(p: int, shared_bytes: int) -> Tiling:
    """Choose the tiles, and as many stages as help and fit in `shared_bytes`."""
    length, rows = code_length(p), 128
    # Short rows stay where they are while the centres pass by; long ones pass by too.
    if length <= _LONGEST_WHOLE:
        step, width, staying, passing = length, 64, rows, 64
    else:
        step, width, staying, passing = _LONG_STEP, 128, 0, rows + 128
    stages = (shared_bytes - _OTHER_BYTES - 2 * step * staying) // (2 * step * passing)
    return Tiling(length, step, rows, width, 8, min(stages, _STAGES))


def by_rows(n: int, rows_in_program: Any = ROWS_IN_PROGRAM) -> tuple[int]:
    """Return the grid of a kernel over `n` rows."""
    return (-(-n // int(getattr(rows_in_program, "value", rows_in_program))),)


def by_turns(n: int, rows_at_once: Any = ROWS_IN_PROGRAM) -> tuple[int]:
    """Return the grid of a kernel whose programs take turns at `n` rows or fewer."""
    return min(by_rows(n, rows_at_once), (MOST_PROGRAMS,))
