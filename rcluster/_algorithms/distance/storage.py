"""Writing out all the distances of a space, condensed or square."""

import numpy as np

from rcluster._algorithms.distance.spaces import (
    Space,
    Square,
    distances,
    first_pair,
    pair_cost,
    span,
)
from rcluster._runtime.arrays import Floats, Ints, frozen
from rcluster._runtime.jit import kernel, step
from rcluster._runtime.memory import require_memory
from rcluster._runtime.progress import Progress
from rcluster._runtime.simd import LANES, count_from, padded_zeros, store, where
from rcluster._runtime.threads import run_blocks

_FEWER_ROWS = "use fewer rows"
_WRITE_COST = 40
_LARGEST_SQUARE_OBJECTS = 8192  # 512 MB
_DEAR_PAIR = 60


def new_condensed(n: int, alternative: str = _FEWER_ROWS, spare: int = 0) -> Floats:
    """Allocate the distances of all pairs, or refuse if they cannot fit in memory."""
    pairs = n * (n - 1) // 2
    require_memory(8 * pairs, f"the {pairs:,} distances between {n:,} objects", alternative)
    return np.empty(pairs + spare)


def to_condensed(space: Space, alternative: str = _FEWER_ROWS) -> Floats:
    """Return the distances of all pairs in R's order."""
    n, values = space.n, new_condensed(space.n, alternative)
    with Progress("distances", "rows", n) as progress:
        run_blocks(
            lambda start, stop: _fill_condensed(space, values, np.empty(LANES), start, stop),
            n,
            values.size * (pair_cost(space) + _WRITE_COST),
            advance=progress.advance,
        )
    return frozen(values)


def condensed_subset(values: Floats, n: int, rows: Ints) -> Floats:
    """Return the condensed distances among the ascending `rows` of `n` objects."""
    pieces = (first_pair(n, row) + rows[i + 1 :] - row - 1 for i, row in enumerate(rows.tolist()))
    return np.concatenate([values[piece] for piece in pieces])


def to_square(space: Space) -> Square:
    """Store all the distances of `space`."""
    square = Square(padded_zeros(space.n, space.n), space.n)
    fill_square_in_parallel(space, square)
    return square


def quickest_to_reread(space: Space) -> Space:
    """Return `space`, or its stored distances if they are dear to come by and not too many."""
    stores = pair_cost(space) > _DEAR_PAIR and space.n <= _LARGEST_SQUARE_OBJECTS
    return to_square(space) if stores else space


@step
def square_cost(space: Space) -> float:
    """Return the cost of `fill_square` over all objects."""
    return 1.0 * space.n * space.n * (pair_cost(space) + _WRITE_COST)


def fill_square_in_parallel(space: Space, square: Square) -> None:
    """Overwrite `square` with the distances of `space`."""
    run_blocks(
        lambda start, stop: _fill_square(space, square, start, stop), space.n, square_cost(space)
    )


@step
def fill_square(space: Space, square: Square, start: int, stop: int) -> None:
    """Write rows `start` to `stop` of `square`, with zeros in the padding."""
    n, length = space.n, span(space)
    for block in range(0, n, length):
        for origin in range(start, stop):
            for i in range(block, min(block + length, n), LANES):
                found = distances(space, origin, i)
                store(square.matrix, origin, i, where(count_from(i) < n, found, 0))


_fill_square = kernel(fill_square)


@kernel
def _fill_condensed(space: Space, out: Floats, spare: Floats, start: int, stop: int) -> None:
    """Write the distances from objects `start` to `stop` to all later ones."""
    n, length = space.n, span(space)
    for block in range(start - start % LANES, n, length):
        end = min(block + length, n)
        for origin in range(start, min(stop, end)):
            shift = first_pair(n, origin) - origin - 1
            for i in range(max(block, origin - origin % LANES), end, LANES):
                found = distances(space, origin, i)
                if origin < i <= n - LANES:
                    store(out, shift + i, found)
                else:
                    store(spare, 0, found)
                    for other in range(max(i, origin + 1), min(i + LANES, n)):
                        out[shift + other] = spare[other - i]
