"""Within-cluster dispersion: d^power summed over each cluster's pairs, divided by its size."""

import numpy as np

from rcluster._algorithms.distance.spaces import (
    EUCLIDEAN,
    CompleteRows,
    DistRows,
    Space,
    distances,
    pair_cost,
    span,
)
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import (
    LANES,
    add_in_order,
    count_from,
    load,
    padded,
    padded_zeros,
    power,
    splat,
    where,
)
from rcluster._runtime.threads import run_blocks


def dispersion(space: Space, labels: Ints, exponent: float) -> float:
    """Return the dispersion under `labels`, which run from 0 without gaps; no pair is stored.

    R adds the pairs in extended precision, so the last digit or two can differ from its figure.
    """
    n, sizes = space.n, np.bincount(labels)
    if isinstance(space, CompleteRows) and space.metric == EUCLIDEAN and exponent == 2:
        return sum(_squares_about_means(variable[:n], labels, sizes) for variable in space.columns)

    ends = np.full(n, n)
    if isinstance(space, CompleteRows | DistRows):  # sorted, a row meets only its own cluster
        order = labels.argsort(kind="stable")
        columns, labels = padded_zeros(len(space.columns), n), labels[order]
        columns[:, :n] = space.columns[:, order]
        space, ends = space._replace(columns=columns), sizes.cumsum()[labels]
    groups, sums = np.zeros(padded(n), np.int32), np.zeros(n)
    groups[:n] = labels
    run_blocks(
        lambda start, stop: _sum_later(space, groups, ends, float(exponent), sums, start, stop),
        n,
        float(ends.sum() - n * n / 2) * pair_cost(space),
    )
    return float((sums / sizes[labels]).sum())


def _squares_about_means(variable: Floats, labels: Ints, sizes: Ints) -> float:
    centred = variable - variable[0]  # so that data far from the origin keeps its digits
    centred -= (np.bincount(labels, centred) / sizes)[labels]
    return float(np.square(centred, out=centred).sum())


@kernel
def _sum_later(
    space: Space, groups: Ints, ends: Ints, exponent: float, sums: Floats, start: int, stop: int
) -> None:
    """Add up each object's powers with its cluster's later members, all before `ends`."""
    length = span(space)
    for block in range(start - start % length, ends[stop - 1], length):
        for j in range(start, min(stop, block + length)):
            packs = range(max(block, j - j % LANES), min(block + length, ends[j]), LANES)
            total = splat(0)
            for i in packs:
                term, other = distances(space, j, i), count_from(i)
                if exponent != 1:
                    term = term * term if exponent == 2 else power(term, exponent)
                counted = (load(groups, i) == groups[j]) & (other > j) & (other < ends[j])
                total = total + where(counted, term, 0)
            if packs.start < packs.stop:
                sums[j] = add_in_order(sums[j], total)
