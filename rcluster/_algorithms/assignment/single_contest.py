"""The contest of Hamerly's sweep in float32 and by products, which takes a quarter of the work.

Its squares become bounds, so a tile in which they leave any doubt is done again as defined.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.assignment.hamerly import Contest, challenged, new_scratch
from rcluster._algorithms.assignment.quantisation import Frame
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined
from rcluster._runtime.simd import (
    LANES,
    Pack,
    aligned_as,
    load,
    load_singles,
    maximum,
    multiply_add,
    narrowed,
    padded,
    splat_single,
    store,
    unsigned,
    where,
    widened,
)
from rcluster._runtime.tile_product import WIDE_REGISTERS

_AT_ONCE = 4 if WIDE_REGISTERS else 2  # so many packs of sums stay in registers
_FEWEST_CENTRES = 12  # measured: fewer do not repay rounding the rows
_LARGEST_SQUARE, _UNDERFLOW = 1e36, 1e-36


class SingleCentres(NamedTuple):
    """Centres in the units of a frame, in whole sets of `_AT_ONCE`."""

    frame: Frame
    factors: NDArray[np.float32]  # times -2
    norms: NDArray[np.float32]  # squared, and lowered by their `rounding`; infinite in the padding
    rounding: float  # of a square, as a share of the row's and the centre's squared lengths


class SingleScratch(NamedTuple):
    """Working space for one thread's `sweep_hamerly`."""

    pending: Ints
    tile: Floats
    singles: NDArray[np.float32]
    centres: SingleCentres

    def contest(self, _centres: Floats) -> Contest:
        """Bound each row's least square from above, and its second least from below."""
        (frame, factors, norms, rounding), lengths = self.centres, splat_single(0)
        for variable in range(len(self.singles)):
            values = narrowed((load(self.tile, variable, 0) - frame.origin[variable]) * frame.unit)
            store(self.singles, variable, 0, values)
            lengths = multiply_add(values, values, lengths)
        found = splat_single(0), splat_single(math.inf), splat_single(math.inf)
        for first in range(0, norms.size, _AT_ONCE):
            a, b, c, d = _scores(self.singles, factors, norms, first)
            found = challenged(challenged(found, first, a), first + 1, b)
            if _AT_ONCE == 4:
                found = challenged(challenged(found, first + 2, c), first + 3, d)
        length, to_rows = widened(lengths), 1 / (frame.unit * frame.unit)
        lowered = length * (1 - rounding)
        least, second = widened(found[1]) + lowered, widened(found[2]) + lowered - _UNDERFLOW
        # The winner's squared length is at most twice the row's plus twice their square.
        least = (maximum(least, 0) + 6 * rounding * length) * (1 + 5 * rounding) + _UNDERFLOW
        second = where(length < _LARGEST_SQUARE, maximum(second, 0), 0)
        return widened(found[0]), least * to_rows, second * to_rows


def single_centres(centres: Floats, frame: Frame) -> SingleCentres | None:
    """Round `centres`, unless they are few, or some are beyond the range of float32."""
    k, p = centres.shape
    if k < _FEWEST_CENTRES or not 1e-100 < frame.unit < 1e100:
        return None
    offsets = (centres - frame.origin[:p]) * frame.unit
    if not np.abs(offsets).max() * math.sqrt(p) < math.sqrt(_LARGEST_SQUARE):
        return None
    count, rounding = padded(k, _AT_ONCE), (p + 8) * 2.0**-23
    factors, norms = np.zeros((count, p), np.float32), np.full(count, np.inf, np.float32)
    factors[:k], norms[:k] = -2 * offsets, np.square(offsets).sum(axis=1) * (1 - rounding)
    return SingleCentres(frame, factors, norms, rounding)


def scratch_for(p: int, centres: SingleCentres | None) -> Any:
    """Allocate the working space of a sweep in float32, or without `centres` of a plain one."""
    if centres is None:
        return new_scratch(p)
    return SingleScratch(*new_scratch(p), aligned_as((p, LANES), np.float32), centres)


@inlined
def _scores(
    singles: NDArray[Any], factors: NDArray[Any], norms: NDArray[Any], first: int
) -> tuple[Pack, Pack, Pack, Pack]:
    """Return the squares to `_AT_ONCE` centres, less the rows' squared lengths.

    If those are two, they come twice, and the compiler drops the copies.
    """
    one, two = unsigned(first), unsigned(first + 1)
    three, four = unsigned(first + _AT_ONCE - 2), unsigned(first + _AT_ONCE - 1)
    a, b = splat_single(norms[one]), splat_single(norms[two])
    c, d = splat_single(norms[three]), splat_single(norms[four])
    for variable in range(len(singles)):
        values, j = load_singles(singles, variable, 0), unsigned(variable)
        a, b = multiply_add(values, factors[one, j], a), multiply_add(values, factors[two, j], b)
        c, d = multiply_add(values, factors[three, j], c), multiply_add(values, factors[four, j], d)
    return a, b, c, d
