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


class Numbering(NamedTuple):
    """Clusters being numbered and totalled, as the rows go by in order."""

    medoids: Ints  # by slot
    numbers: Ints  # of each slot; -1 until it appears
    clusters: Clusters

    def add(self, slots: Ints, costs: Floats) -> None:
        """Renumber the next rows' `slots` in place, and add their `costs`."""
        _number_and_total(self.medoids, slots, costs, self.numbers, self.clusters)


def new_numbering(medoids: Ints) -> Numbering:
    """Start before the first row."""
    k = medoids.size
    clusters = Clusters(np.empty(k, np.int64), np.zeros(k, np.int64), np.zeros(k), np.zeros(k))
    return Numbering(medoids, np.full(k, -1), clusters)


def number_clusters(medoids: Ints, slots: Ints, costs: Floats) -> Clusters:
    """Renumber `slots` in place by first appearance, and total each cluster's `costs`."""
    numbering = new_numbering(medoids)
    numbering.add(slots, costs)
    return numbering.clusters


@kernel
def _number_and_total(
    medoids: Ints, slots: Ints, costs: Floats, numbers: Ints, clusters: Clusters
) -> None:
    """Add the costs in row order, as R does."""
    seen = 0
    for number in numbers:
        seen += number >= 0
    for j in range(slots.size):
        slot = slots[j]
        if numbers[slot] < 0:
            numbers[slot], clusters.medoids[seen] = seen, medoids[slot]
            seen += 1
        slots[j] = number = numbers[slot]
        clusters.sizes[number] += 1
        clusters.total_costs[number] += costs[j]
        clusters.largest_costs[number] = max(clusters.largest_costs[number], costs[j])
