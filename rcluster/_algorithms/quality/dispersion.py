"""Within-cluster dispersion: d^power summed over each cluster's pairs, divided by its size."""

import numpy as np

from rcluster._algorithms.distance.spaces import (
    EUCLIDEAN,
    POWER_COST,
    CompleteRows,
    Space,
    distances,
    pair_cost,
    span,
)
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import (
    LANES,
    count_from,
    load,
    padded,
    padded_zeros,
    power,
    store,
    where,
)
from rcluster._runtime.threads import run_blocks


def dispersions(space: Space, labellings: Ints, exponent: float) -> Floats:
    """Return the dispersion under each row of `labellings`, whose labels run from 0.

    No pair is stored. R adds the pairs in extended precision, so its last digit can differ.
    """
    count, n = labellings.shape
    if isinstance(space, CompleteRows) and space.metric == EUCLIDEAN and exponent == 2:
        return np.array([squares_about_means(space.columns[:, :n], row) for row in labellings])

    groups, sums = np.zeros((count, padded(n)), np.int32), padded_zeros(count, n)
    groups[:, :n] = labellings + (labellings.max() + 1) * np.arange(count)[:, None]
    run_blocks(
        lambda start, stop: _sum_earlier(space, groups, float(exponent), sums, start, stop),
        n,
        n * n / 2 * (pair_cost(space) + 5 * count + POWER_COST * (exponent not in (1, 2))),
        multiple=LANES,
    )
    sizes = np.bincount(groups[:, :n].ravel())
    totals: Floats = (sums[:, :n] / sizes[groups[:, :n]]).sum(axis=1)
    return totals


def row_moments(space: Space) -> tuple[Floats, Floats]:
    """Return each object's sum of distances to the others, and of their squares."""
    n, out = space.n, padded_zeros(2, space.n)
    run_blocks(
        lambda a, b: _add_moments(space, out, a, b), n, n * n * pair_cost(space), multiple=LANES
    )
    return out[0, :n], out[1, :n]


@kernel
def _add_moments(space: Space, out: Floats, start: int, stop: int) -> None:
    length = span(space)
    for block in range(start, stop, length):
        for j in range(space.n):
            for i in range(block, min(block + length, stop), LANES):
                found = distances(space, j, i)
                store(out, 0, i, load(out, 0, i) + found)
                store(out, 1, i, load(out, 1, i) + found * found)


def squares_about_means(variables: Floats, labels: Ints) -> float:
    """Return the sum of squares about the clusters' means; `variables` is (p, n)."""
    sizes, total = np.maximum(np.bincount(labels), 1), 0.0
    members = np.zeros(sizes.size, np.intp)
    members[labels] = np.arange(labels.size)
    for variable in variables:
        centred = variable - variable[members][labels]  # keeps the digits far from the origin
        centred -= (np.bincount(labels, centred) / sizes)[labels]
        total += np.square(centred, out=centred).sum()
    return total


@kernel
def _sum_earlier(
    space: Space, groups: Ints, exponent: float, sums: Floats, start: int, stop: int
) -> None:
    """Add up, in each object's lane, its powers with the earlier members of its cluster."""
    length = span(space)
    for block in range(start, stop, length):
        end = min(block + length, stop)
        for j in range(end):
            for i in range(max(block, j - j % LANES), end, LANES):
                term = distances(space, j, i)
                if exponent != 1:
                    term = term * term if exponent == 2 else power(term, exponent)
                term = where(count_from(i) > j, term, 0)
                for row in range(len(groups)):
                    shared = load(groups, row, i) == groups[row, j]
                    store(sums, row, i, load(sums, row, i) + where(shared, term, 0))
