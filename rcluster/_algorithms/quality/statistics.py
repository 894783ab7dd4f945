"""Distance-based statistics of a partition, and the agreement of two."""

import math
from typing import Any

import numpy as np

from rcluster._algorithms.distance.spaces import Space
from rcluster._algorithms.quality.dispersion import dispersions
from rcluster._algorithms.quality.silhouette import surroundings, widths_of_labels
from rcluster._runtime.arrays import Ints


def partition_statistics(space: Space, labels: Ints) -> dict[str, Any]:
    """Return the figures of R's ``fpc::cluster.stats``, for labels from 0 without gaps."""
    n, sizes = space.n, np.bincount(labels)
    k, pairs, pairs_within = sizes.size, n * (n - 1) // 2, int((sizes * (sizes - 1) // 2).sum())
    both = np.array([labels, np.zeros_like(labels)])
    found = surroundings(space, both, extremes=True)
    inside = np.bincount(labels, np.nan_to_num(found.within[0])) * (sizes - 1)  # pairs count twice
    outside = np.bincount(labels, found.within[1]) * (n - 1) - inside
    squares_within, squares = dispersions(space, both, 2)
    widths = widths_of_labels(found.within[0], found.between[0])
    diameters, separations = np.zeros(k), np.full(k, np.inf)
    np.maximum.at(diameters, labels, found.extremes[0])
    np.minimum.at(separations, labels, found.extremes[1])

    with np.errstate(invalid="ignore", divide="ignore"):
        averages = inside / (sizes * (sizes - 1))
        within = np.average(averages[sizes > 1], weights=sizes[sizes > 1])
        between = outside.sum() / 2 / (pairs - pairs_within)
        share, overall = pairs_within / pairs, (inside + outside).sum() / 2 / pairs
        spread = np.sqrt(n * squares / pairs - overall**2)
        gamma = (
            (between - inside.sum() / 2 / pairs_within) * math.sqrt(share * (1 - share)) / spread
        )
        return {
            "n": n,
            "cluster_number": k,
            "cluster_size": sizes,
            "min_cluster_size": int(sizes.min()),
            "diameter": np.where(sizes > 1, diameters, np.nan),
            "average_distance": averages,
            "separation": separations,
            "average_toother": outside / (sizes * (n - sizes)),
            "average_between": between,
            "average_within": within,
            "n_between": pairs - pairs_within,
            "n_within": pairs_within,
            "max_diameter": diameters.max(),
            "min_separation": separations.min(),
            "within_cluster_ss": squares_within,
            "clus_avg_silwidths": np.bincount(labels, widths) / sizes,
            "avg_silwidth": widths.mean(),
            "pearsongamma": gamma,
            "dunn": separations.min() / diameters.max(),
            "entropy": _entropy(sizes),
            "wb_ratio": within / between,
            "ch": (squares - squares_within) * (n - k) / (squares_within * (k - 1)),
        }


def agreement(first: Ints, second: Ints) -> tuple[float, float]:
    """Return the adjusted Rand index (Hubert and Arabie 1985) and variation of information."""
    _, joint = np.unique(first * (second.max() + 1) + second, return_counts=True)
    counts = joint, np.bincount(first), np.bincount(second)
    shared, ours, theirs = (float((count * (count - 1) // 2).sum()) for count in counts)
    by_chance = ours * theirs / (first.size * (first.size - 1) / 2)
    rand = (shared - by_chance) / ((ours + theirs) / 2 - by_chance)
    return rand, 2 * _entropy(joint) - _entropy(counts[1]) - _entropy(counts[2])


def _entropy(counts: Ints) -> float:
    shares = counts / counts.sum()
    return float(-(shares * np.log(shares)).sum())
