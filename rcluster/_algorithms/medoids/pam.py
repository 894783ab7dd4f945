"""Partitioning around medoids, from one start or several."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.distance.spaces import Space
from rcluster._algorithms.medoids.neighbours import find_neighbours
from rcluster._algorithms.medoids.numbering import Clusters, number_clusters
from rcluster._algorithms.medoids.search import advance_kernel, run_job
from rcluster._algorithms.medoids.state import (
    EPSILON,
    NEAREST,
    OWNER,
    START,
    Search,
    new_search,
    search_bytes,
)
from rcluster._algorithms.medoids.tables import rounding_bound
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.jit import kernel
from rcluster._runtime.memory import require_memory
from rcluster._runtime.progress import Progress
from rcluster._runtime.threads import LONGEST_BLOCK

_TINY_DISTANCES = 1e-3

# Hears of each move: the object that left (or -1), the one that entered, and the new total.
Observer = Callable[[int, int, float], None]


class UnusableDistances(Exception):
    """Some distance is missing or, if `infinite`, too large to add up."""

    def __init__(self, infinite: bool) -> None:
        self.infinite = infinite


class PamFit(NamedTuple):
    """The outcome of `partition`."""

    labels: Ints
    clusters: Clusters
    start_total: float
    total: float
    swamped: bool  # the distances were too small for R's arithmetic; see `scale_free`
    cycled: bool  # a search was stopped because it would have swapped for ever
    swaps: int  # how many the last search made


def partition(
    space: Space,
    k: int,
    variant: int,
    starts: Sequence[Ints | None],
    *,
    swaps: bool = True,
    signed: bool = False,
    scale_free: bool = False,
    observer: Observer | None = None,
) -> PamFit:
    """Search from each of `starts`, None meaning BUILD, and keep the first best result.

    `signed` says that some distances are negative. `scale_free` replaces R's stand-in for "no
    medoid", 1.1 times the largest distance plus 1, by one that cannot drown tiny distances.
    """
    n = space.n
    require_memory(search_bytes(n, k), f"pam with {n:,} objects and k = {k:,}", "use clara")
    search = new_search(n, k, variant, swaps=swaps, tolerance=16 * EPSILON)
    progress = search.progress
    search.rules["screens"], search.rules["scale_free"] = not signed, scale_free

    best_total, swamped = math.inf, False
    with Progress("pam", "distances") as bar:
        for start in starts:
            _search_from(space, search, start, bar, observer)
            swamped |= _is_swamped(search, n)
            if progress["total"] / n < best_total / n:
                medoids = np.sort(search.medoids)
                start_total, best_total = float(progress["start_total"]), float(progress["total"])

    labels, costs = np.empty(n, np.int32), np.empty(n)
    _assign(space, medoids, search.neighbours, labels, costs)
    clusters = number_clusters(medoids, labels, costs)
    cycled, count = bool(progress["cycled"]), int(progress["swap_count"])
    return PamFit(labels, clusters, start_total, best_total, swamped, cycled, count)


def cluster_extents(labels: Ints, sizes: Ints, extremes: Floats) -> tuple[Floats, Floats, Ints]:
    """Return each cluster's diameter, separation and isolation: 0 none, 1 L, 2 L*."""
    k = sizes.size
    diameters, separations, isolation = np.zeros(k), np.full(k, np.inf), np.ones(k, np.int8)
    _extents(labels, sizes, extremes[0], extremes[1], diameters, separations, isolation)
    return diameters, separations, isolation


def _search_from(
    space: Space, search: Search, start: Ints | None, bar: Progress, observer: Observer | None
) -> None:
    progress = search.progress
    progress["job"], search.rules["builds"] = START, start is None
    if start is not None:
        search.medoids[:] = start
    while True:
        unfinished = advance_kernel(space, search, 0.0 if observer else float(LONGEST_BLOCK))
        if observer is not None:
            for leaver, newcomer, total in search.moves[: progress["moves"]].tolist():
                observer(int(leaver), int(newcomer), total)
        if not unfinished:
            break
        run_job(space, search, bar)
    if not math.isfinite(progress["grand_total"]):
        raise UnusableDistances(infinite=math.isinf(progress["grand_total"]))


def _is_swamped(search: Search, n: int) -> bool:
    progress = search.progress
    if search.medoids.size == 1 and progress["swapping"] and progress["largest"] < _TINY_DISTANCES:
        # A lone medoid has the stand-in for its second neighbour throughout SWAP.
        excess = abs(progress["total"] - progress["least_sum"])
        return bool(search.rules["screens"] and excess > rounding_bound(n, n * progress["largest"]))
    return bool(progress["swamped"])


@kernel
def _assign(space: Space, medoids: Ints, neighbours: Floats, slots: Ints, costs: Floats) -> None:
    """Give each object its first nearest medoid, and each medoid itself."""
    find_neighbours(space, medoids, 0, math.inf, neighbours)
    for j in range(space.n):
        slots[j], costs[j] = neighbours[OWNER, j], neighbours[NEAREST, j]
    for slot in range(medoids.size):
        slots[medoids[slot]], costs[medoids[slot]] = slot, 0.0


@kernel
def _extents(
    labels: Ints,
    sizes: Ints,
    farthest: Floats,
    closest: Floats,
    diameters: Floats,
    separations: Floats,
    isolation: Ints,
) -> None:
    for j in range(labels.size):
        cluster = labels[j]
        diameters[cluster] = max(diameters[cluster], farthest[j])
        separations[cluster] = min(separations[cluster], closest[j])
        if not farthest[j] < closest[j]:
            isolation[cluster] = 0
    for cluster in range(sizes.size):
        if sizes.size == 1:
            separations[cluster] = isolation[cluster] = 0
        elif sizes[cluster] == 1:
            isolation[cluster] = 0
        elif diameters[cluster] < separations[cluster]:
            isolation[cluster] = 2
