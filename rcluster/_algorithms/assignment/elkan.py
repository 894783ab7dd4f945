"""Elkan's (2003) sweep: a lower bound for every row and centre, and the centres' own distances."""

import math

from rcluster._algorithms.assignment.bounds import BELOW, Bounds, as_lower, beats, quick_square
from rcluster._algorithms.assignment.hamerly import slack
from rcluster._algorithms.shards.transforms import Points
from rcluster._runtime.arrays import Floats
from rcluster._runtime.jit import kernel
from rcluster._runtime.simd import unsigned


@kernel
def sweep_elkan(
    points: Points, centres: Floats, halves: Floats, drift: Floats, unit: float, bounds: Bounds
) -> int:
    """Relabel the rows, and return how many distances that took.

    `centres` is (k, padded p), `drift` (k,), and `halves` (k, k): lower bounds on half the
    distances between centres. All but the squares are multiplied by `unit`, to fit float32.
    """
    margin, measured = slack(points.rows.shape[1]), 0
    for i in range(bounds.labels.size):
        lower, best = bounds.lower[i], int(bounds.labels[i])
        upper, least = (bounds.upper[i] + drift[best]) * (1 + margin), -1.0
        for centre in range(drift.size):
            lower[unsigned(centre)] = (
                max(lower[unsigned(centre)] - drift[unsigned(centre)], -1.0) * BELOW
            )
        for rival in range(drift.size):
            if rival == best or upper < lower[unsigned(rival)] or upper < halves[best, rival]:
                continue
            if least < 0:
                least, measured = quick_square(points, i, centres, best), measured + 1
                upper = math.sqrt(least) * unit * (1 + margin)
                lower[best] = as_lower(upper / (1 + margin))
                if upper < lower[rival] or upper < halves[best, rival]:
                    continue
            square, measured = quick_square(points, i, centres, rival), measured + 1
            lower[rival] = as_lower(math.sqrt(square) * unit)
            if beats(points, i, centres, rival, square, best, least):
                best, least, upper = rival, square, math.sqrt(square) * unit * (1 + margin)
        bounds.labels[i], bounds.upper[i] = best, upper
    return measured
