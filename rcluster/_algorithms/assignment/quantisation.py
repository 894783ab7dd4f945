"""Scalar quantisation of rows and centres to int8 or float32, with a bound on what it lost."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.assignment.bounds import values_at
from rcluster._algorithms.shards.transforms import Points, points_of
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import inlined, kernel
from rcluster._runtime.simd import (
    LANES,
    aligned_as,
    aligned_zeros,
    load,
    maximum,
    minimum,
    multiply_add,
    padded,
    rounded_lanes,
    smallest_lane,
    splat,
    store,
    sum_of_lanes,
    unsigned,
)
from rcluster._runtime.tile_product import BYTES_AT_ONCE, WIDTH, unsigned_shift

_FLOAT32_ROUNDING = 2.0**-24
_UNDERFLOW = 1e-17  # covers what products of tiny offsets lose in float32
_LARGEST_BYTE = 127
MOST_BYTES_IN_ROW = 2**31 // _LARGEST_BYTE**2  # or their products' sum could overflow int32
_CENTRES_IN_MEDIAN = 32
_OUTLYING, _WIDEST = 8, 2.0**20  # times the usual reach: left out of the origin, and cut off


class Frame(NamedTuple):
    """Low precision holds ``(value - origin) * unit``, cut off at -1 and 1.

    Cutting off brings no two rows farther apart, so a lower bound on their distance stays one.
    """

    origin: Floats  # padded with zeros
    unit: float


def frame_around(centres: Floats, lows: Floats, highs: Floats) -> Frame:
    """Frame the rows between `lows` and `highs`, but none that are far beyond most `centres`."""
    some = centres[:: 1 + len(centres) // _CENTRES_IN_MEDIAN]
    reaches = np.abs(centres - np.sort(some, axis=0)[len(some) // 2]).max(axis=1)
    usual = np.sort(reaches)[len(reaches) // 2] or math.inf
    origin = np.zeros(padded(lows.size))
    origin[: lows.size] = middle = centres[reaches / _OUTLYING <= usual].mean(axis=0)
    reach = max(np.abs(np.array([lows, highs]) - middle).max(), 2 * reaches.max())
    exponent = np.frexp(min(reach / _WIDEST, usual) * _WIDEST)[1]
    return Frame(origin, float(np.ldexp(1.0, -max(exponent, -500))))


class Codes(NamedTuple):
    """Rows in low precision. A row stands for ``scale * code``, within `residual` of the truth."""

    codes: NDArray[Any]  # (m, padded p), int8 or float32
    scales: NDArray[np.float32]
    sums: NDArray[np.int32]  # as `multiply_tile` wants them
    norms: Floats  # squared, and lowered to cover the rounding in a product
    residuals: Floats
    line: Floats  # working space
    largest: int  # of the bytes
    shift: int  # that the centres' bytes have

    def part(self, span: slice) -> "Codes":
        """View some of the rows."""
        return Codes(*(array[span] for array in self[:5]), *self[5:])  # type: ignore[arg-type, call-arg]


class CentreTiles(NamedTuple):
    """The centres in tiles of `WIDTH`, laid out for `multiply_tile`."""

    values: NDArray[Any]  # (tiles, steps, WIDTH, values in four bytes)
    scales: NDArray[np.float32]  # (tiles, WIDTH), times -2
    norms: NDArray[np.float32]  # infinite in the padding
    residuals: Floats  # the largest in each tile
    members: Ints  # the centre in each place
    places: Ints  # the place of each centre


def new_codes(count: int, p: int, as_bytes: bool, of_centres: bool = False) -> Codes:
    """Allocate room for `count` rows."""
    codes = aligned_as((count, padded(p)), np.int8 if as_bytes else np.float32)
    scales, sums = np.zeros(count, np.float32), np.zeros(count, np.int32)
    line, shift = aligned_zeros(1, padded(p))[0], unsigned_shift() if as_bytes else 0
    largest = shift - 1 if of_centres else _LARGEST_BYTE
    return Codes(codes, scales, sums, np.zeros(count), np.zeros(count), line, largest, shift)


def tile_order(centres: Floats) -> Ints:
    """Order the centres so that each tile holds near neighbours, by halving along long axes."""
    done, waiting = [], [np.arange(len(centres))]
    while waiting:
        members = waiting.pop()
        if members.size <= WIDTH:
            done.append(members)
            continue
        offsets = centres[members] - centres[members].mean(axis=0)
        offsets /= np.abs(offsets).max() or 1
        along = offsets[:, offsets.var(axis=0).argmax()]
        for _ in range(4):  # towards the first principal component
            along = np.einsum("ij,j", offsets, np.einsum("i,ij", along, offsets)) / offsets.size
        members, half = members[along.argsort()], (members.size + WIDTH - 1) // WIDTH // 2 * WIDTH
        waiting += [members[half:], members[:half]]
    return np.concatenate(done)


def new_centre_tiles(centres: Floats, order: Ints, frame: Frame, as_bytes: bool) -> CentreTiles:
    """Round `centres` and lay them out in `order`."""
    p, tiles = centres.shape[1], -(-len(centres) // WIDTH)
    depth, dtype = (BYTES_AT_ONCE, np.uint8) if as_bytes else (1, np.float32)
    tiled = CentreTiles(
        values=aligned_as((tiles, -(-p // depth), WIDTH, depth), dtype),
        scales=np.zeros((tiles, WIDTH), np.float32),
        norms=np.full((tiles, WIDTH), np.inf, np.float32),
        residuals=np.zeros(tiles),
        members=order,
        places=order.argsort(),
    )
    _fill_tiles(points_of(centres), frame, new_codes(1, p, as_bytes, of_centres=True), tiled)
    return tiled


@inlined
def encode(points: Points, i: int, frame: Frame, out: Codes, slot: int) -> None:
    """Round row `i` into `slot`, and measure exactly what that lost."""
    p, as_bytes, largest = points.rows.shape[1], out.codes.itemsize == 1, splat(_UNDERFLOW)
    for start in range(0, p, LANES):
        offsets = (values_at(points, i, start) - load(frame.origin, start)) * frame.unit
        offsets = minimum(maximum(offsets, -1), 1)
        store(out.line, start, offsets)
        largest = maximum(abs(offsets), largest)
    out.scales[slot] = -smallest_lane(0 - largest) / out.largest if as_bytes else 1
    scale = float(out.scales[slot])
    inverse, sums, norms, errors = 1 / scale, splat(0), splat(0), splat(0)
    for start in range(0, p, LANES):
        offsets = load(out.line, start)
        code = rounded_lanes(offsets * inverse) if as_bytes else offsets
        store(out.codes, slot, start, code)
        norms = multiply_add(code, code, norms)
        if as_bytes:
            error = offsets - code * scale
            sums, errors = sums + code, multiply_add(error, error, errors)
    norm = sum_of_lanes(norms) * scale * scale
    residual = _UNDERFLOW + 2 * _FLOAT32_ROUNDING * math.sqrt(norm)
    if as_bytes:
        residual += math.sqrt(sum_of_lanes(errors))
        out.sums[slot] = -out.shift * sum_of_lanes(sums)
    out.norms[slot] = norm * (1 - (16 if as_bytes else p + 16) * _FLOAT32_ROUNDING)
    out.residuals[slot] = residual


@inlined
def copy_code(source: Codes, i: int, out: Codes, slot: int) -> None:
    """Copy row `i` into `slot`."""
    theirs, ours = source.codes[unsigned(i)], out.codes[unsigned(slot)]
    for j in range(unsigned(ours.size)):
        ours[j] = theirs[j]
    out.scales[slot], out.sums[slot] = source.scales[i], source.sums[i]
    out.norms[slot], out.residuals[slot] = source.norms[i], source.residuals[i]


@kernel
def _fill_tiles(centres: Points, frame: Frame, codes: Codes, tiled: CentreTiles) -> None:
    _, steps, _, depth = tiled.values.shape
    for place, centre in enumerate(tiled.members):
        tile, lane = divmod(place, WIDTH)
        encode(centres, centre, frame, codes, 0)
        tiled.scales[tile, lane], tiled.norms[tile, lane] = -2 * codes.scales[0], codes.norms[0]
        tiled.residuals[tile] = max(tiled.residuals[tile], codes.residuals[0])
        for step in range(steps):
            for part in range(depth):
                code = codes.codes[0, unsigned(step * depth + part)]
                tiled.values[tile, unsigned(step), lane, unsigned(part)] = float(code) + codes.shift
