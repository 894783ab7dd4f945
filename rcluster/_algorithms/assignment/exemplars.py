"""The rows nearest to each centre or medoid, gathered block by block."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rcluster._runtime.arrays import Floats, Ints

_DISTANCES_AT_ONCE = 2**19


class Exemplars(NamedTuple):
    """At most `m` rows for each cluster, in order; the earlier row comes first on a tie."""

    m: int
    clusters: Ints
    distances: Floats
    positions: Ints

    def merge(self, other: "Exemplars") -> "Exemplars":
        """Combine two sets of rows."""
        joined: list[Any] = [*map(np.append, self[1:], other[1:])]
        return exemplars(self.m, *joined)


def exemplars(m: int, clusters: Ints, distances: Floats, positions: Ints) -> Exemplars:
    """Keep each cluster's nearest of these rows."""
    order = np.lexsort((positions, distances, clusters))
    ranks = np.arange(order.size) - clusters[order].searchsorted(clusters[order])
    kept = order[ranks < m]
    return Exemplars(m, clusters[kept], distances[kept], positions[kept])


def pieces(n: int, k: int, multiple: int = 1) -> list[slice]:
    """Cut `n` rows so that the distances from each piece to `k` centres fit in the cache."""
    length = multiple * (1 + _DISTANCES_AT_ONCE // (k * multiple))
    return [slice(start, min(start + length, n)) for start in range(0, n, length)]


def exemplars_among(m: int, tables: Iterable[tuple[int, Floats]]) -> Exemplars:
    """Search tables of distances (rows, k), each given with the position of its first row."""

    def of_table(first: int, distances: Floats) -> Exemplars:
        last = min(m, len(distances)) - 1
        reach = np.partition(distances, last, axis=0)[last]
        rows, clusters = np.nonzero((distances <= reach) & (distances < np.inf))
        return exemplars(m, clusters, distances[rows, clusters], first + rows)

    return functools.reduce(Exemplars.merge, (of_table(*table) for table in tables))
