"""Reading groups and distances off a tree, given as the order of its leaves and `banner_steps`."""

import numpy as np

from rcluster._algorithms.distance.spaces import first_pair
from rcluster._algorithms.distance.storage import new_condensed
from rcluster._runtime.arrays import Floats, Ints


def cut(order: Ints, steps: Ints, k: int) -> Ints:
    """Label the `k` groups left by the first n - k steps, from 1 by first appearance."""
    is_start = np.insert(steps >= order.size - k, 0, True)
    ranks = np.minimum.reduceat(order, np.flatnonzero(is_start)).argsort().argsort() + 1
    labels = np.empty(order.size, np.int64)
    labels[order] = ranks[is_start.cumsum() - 1]
    return labels


def cophenetic_distances(order: Ints, steps: Ints, heights: Floats) -> Floats:
    """Return the height of the step that unites each pair: the latest between their leaves."""
    n, places = order.size, order.argsort()
    values, latest = new_condensed(n), np.zeros(n, np.int64)
    for i, place in enumerate(places[:-1].tolist()):
        np.maximum.accumulate(steps[place:], out=latest[place + 1 :])
        np.maximum.accumulate(steps[:place][::-1], out=latest[:place][::-1])
        heights.take(latest[places[i + 1 :]], out=values[first_pair(n, i) : first_pair(n, i + 1)])
    return values
