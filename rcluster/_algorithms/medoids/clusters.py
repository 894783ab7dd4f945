"""From each object's nearest medoid to numbered clusters."""

from typing import NamedTuple

import numpy as np

from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel


class Clusters(NamedTuple):
    """Facts about each cluster, numbered in order of first appearance."""

    medoids: Ints
    sizes: Ints
    largest_costs: Floats
    total_costs: Floats


def number_clusters(medoids: Ints, slots: Ints, costs: Floats) -> Clusters:
    """Renumber `slots` in place by first appearance, and total each cluster's `costs`."""
    k = medoids.size
    clusters = Clusters(np.empty(k, np.int64), np.zeros(k, np.int64), np.zeros(k), np.zeros(k))
    _number_and_total(medoids, slots, costs, np.full(k, -1), clusters)
    return clusters


@kernel
def _number_and_total(
    medoids: Ints, slots: Ints, costs: Floats, numbers: Ints, clusters: Clusters
) -> None:
    """Add the costs in row order, as R does."""
    seen = 0
    for j in range(slots.size):
        slot = slots[j]
        if numbers[slot] < 0:
            numbers[slot], clusters.medoids[seen] = seen, medoids[slot]
            seen += 1
        slots[j] = number = numbers[slot]
        clusters.sizes[number] += 1
        clusters.total_costs[number] += costs[j]
        clusters.largest_costs[number] = max(clusters.largest_costs[number], costs[j])
