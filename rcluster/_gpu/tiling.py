"""The shapes in which a card multiplies rows by centres."""

from typing import NamedTuple

import triton

from rcluster._gpu.label_kernels import WIDTH

_SHORTEST_STEP, _LONG_STEP, _LONGEST_WHOLE = 16, 64, 128
_MOST_STAGES = 4
_OTHER_BYTES = 8192  # for the centres' terms and for changes of layout


class Tiling(NamedTuple):
    """How a program of the screen works."""

    length: int  # of a row's codes
    step: int  # how many of them are multiplied at once
    rows: int
    stages: int  # how many steps are fetched ahead into shared memory


def code_length(p: int) -> int:
    """Return the padded length of the codes of `p` variables."""
    if p <= _LONGEST_WHOLE:
        return int(max(_SHORTEST_STEP, triton.next_power_of_2(p)))
    return int(triton.cdiv(p, _LONG_STEP) * _LONG_STEP)


def tiling_for(p: int, shared_bytes: int) -> Tiling:
    """Take the most rows, and then the most stages, that fit in `shared_bytes`."""
    length = code_length(p)
    step = length if length <= _LONGEST_WHOLE else _LONG_STEP
    for rows in (128, 64):
        # Short rows stay where they are while the centres pass by; long ones pass by too.
        staying, passing = (rows, WIDTH.value) if step == length else (0, rows + WIDTH.value)
        stages = (shared_bytes - _OTHER_BYTES - 2 * step * staying) // (2 * step * passing)
        if stages > 1:
            break
    return Tiling(length, step, rows, min(stages, _MOST_STAGES))
