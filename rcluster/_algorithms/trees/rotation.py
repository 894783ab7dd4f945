"""Flipping the nodes of a tree, and measuring how two trees over the same leaves agree.

Trees are tables `merge`, in which children come before their parents, so nothing recurses.
"""

import numpy as np

from rcluster._algorithms.trees.layout import child_nodes, leaf_order, spans
from rcluster._runtime.arrays import Bools, Floats, Ints

_LEAST_GAIN = 1e-12


def reordered(merge: Ints, weights: Floats, by_mean: bool) -> Ints:
    """Put the lighter child of each node first; a node weighs the sum, or the mean, of the two."""
    values, flips = weights.tolist(), []
    for left, right in child_nodes(merge).tolist():
        flips.append(values[left] > values[right])
        values.append((values[left] + values[right]) / (2 if by_mean else 1))
    return flipped(merge, np.array(flips, bool))


def flipped(merge: Ints, flips: Bools) -> Ints:
    """Swap the children of some nodes."""
    return np.where(flips[:, None], merge[:, ::-1], merge)


def with_objects(merge: Ints, objects: Ints) -> Ints:
    """Renumber the objects: each takes its entry of `objects`, counted from 0."""
    return np.where(merge < 0, -objects[np.maximum(-merge, 1) - 1] - 1, merge)


def places_of(merge: Ints) -> Ints:
    """Return each object's place from the left."""
    return leaf_order(merge).argsort()


def displacement(gaps: Ints, power: float) -> float:
    """Return the sum of the powers of some differences of place."""
    sizes = np.abs(gaps)
    return float((sizes[sizes > 0] ** float(power)).sum())


def untangled_once(merge: Ints, targets: Ints, power: float) -> Ints:
    """Flip each node, parents first, if that brings its leaves nearer to their `targets`."""
    order, n = leaf_order(merge), targets.size
    first, _, stop = spans(merge, order).T
    sizes = np.r_[np.ones(n, int), stop - first].tolist()
    wanted, children = targets[order], child_nodes(merge).tolist()
    costs = np.r_[0, np.arange(1, n) ** float(power)]
    starts, flips = [0] * len(sizes), np.zeros(len(merge), bool)
    for row in reversed(range(len(merge))):
        (left, right), start = children[row], starts[n + row]
        here = wanted[start : start + sizes[n + row]]
        places = np.arange(start, start + here.size)
        turned = np.concatenate([here[sizes[left] :], here[: sizes[left]]])
        if costs[np.abs(turned - places)].sum() < costs[np.abs(here - places)].sum() * (
            1 - _LEAST_GAIN
        ):
            here[:], flips[row], left, right = turned, True, right, left
        starts[left], starts[right] = start, start + sizes[left]
    return flipped(merge, flips)


def shared_nodes(merge: Ints, other: Ints) -> Bools:
    """Tell, for each row of `merge`, whether a node of `other` has just the same leaves."""
    places = places_of(other)
    intervals = set(map(tuple, spans(other, places.argsort())[:, ::2].tolist()))
    extents = [(place, place + 1, 1) for place in places.tolist()]
    for left, right in child_nodes(merge).tolist():
        lows, highs, sizes = zip(extents[left], extents[right], strict=True)
        extents.append((min(lows), max(highs), sum(sizes)))
    found = (
        high - low == size and (low, high) in intervals
        for low, high, size in extents[places.size :]
    )
    return np.fromiter(found, bool)
