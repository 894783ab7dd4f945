"""Distance-based statistics of a partition, and the agreement of two."""

import math
from typing import Any, NamedTuple

import numpy as np

from rcluster._algorithms.distance.spaces import Condensed
from rcluster._algorithms.quality.pairs import ClusterPairs, RankedPairs, distances_among
from rcluster._algorithms.quality.silhouette import widths_of_labels
from rcluster._algorithms.trees.single import longest_edge
from rcluster._runtime.arrays import Floats, Ints


class Choices(NamedTuple):
    """The options of R's ``fpc::cluster.stats``."""

    has_noise: bool  # in the last cluster
    G2: bool
    G3: bool
    wgap: bool
    sepindex: bool
    sepprob: float
    sepwithnoise: bool


def partition_statistics(
    values: Floats, labels: Ints, choices: Choices
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the figures of condensed distances, and those that R gives instead by counting noise.

    The labels run from 0 without gaps.
    """
    n = labels.size
    pairs = ClusterPairs(Condensed(values, n), labels)
    sizes, k = pairs.sizes, pairs.sizes.size - choices.has_noise
    is_real, is_apart = labels < k, ~np.eye(sizes.size, dtype=bool)
    among = (distances_among(values, n, np.flatnonzero(labels == g)) for g in range(sizes.size))
    squares_within, gaps, medians = np.array(
        [_of_cluster(d, m, choices.wgap) for d, m in zip(among, sizes.tolist(), strict=True)]
    ).T
    real = distances_among(values, n, np.flatnonzero(is_real)) if choices.has_noise else values
    within, n_within, between, n_between = pairs.totals(k)
    with np.errstate(invalid="ignore", divide="ignore"):
        means = pairs.sums / pairs.counts
        averages, between = means.diagonal(), np.float64(between) / n_between
        diameters = np.where(sizes > 1, pairs.greatest.diagonal(), np.nan)
        largest, total = np.fmax.reduce(diameters[:k]), squares_within[:k].sum()
        squares, share = real @ real, n_within / np.float64(real.size)
        spread = np.sqrt(squares / real.size - real.mean() ** 2)

        def counting(seen: int) -> dict[str, Any]:
            """Return the figures in which R sees more clusters than the real ones."""
            weights = np.where(sizes > 1, sizes, 0)[:seen]
            average = np.nan_to_num(averages[:seen]) @ weights / weights.sum()
            nearest = pairs.separations(seen)[:k].min()
            return {
                "average_within": average,
                "min_separation": pairs.separations().min() if choices.sepwithnoise else nearest,
                "avg_silwidth": widths_of_labels(*pairs.mean_distances(seen))[is_real].mean(),
                "dunn": nearest / largest,
                "wb_ratio": average / between,
            }

        figures = counting(k) | {
            "n": n,
            "cluster_number": sizes.size,
            "cluster_size": sizes,
            "min_cluster_size": sizes[:k].min(),
            "noisen": n - is_real.sum(),
            "diameter": diameters,
            "average_distance": averages,
            "median_distance": medians,
            "separation": pairs.separations(),
            "average_toother": (pairs.sums * is_apart).sum(axis=1) / (sizes * (n - sizes)),
            "separation_matrix": np.where(is_apart, pairs.least, 0),
            "ave_between_matrix": np.where(is_apart, means, 0),
            "average_between": between,
            "n_between": n_between,
            "n_within": n_within,
            "max_diameter": largest,
            "within_cluster_ss": total,
            "clus_avg_silwidths": np.bincount(labels, pairs.widths) / sizes,
            "pearsongamma": (between - np.float64(within) / n_within)
            * np.sqrt(share * (1 - share))
            / spread,
            "dunn2": means[:k, :k][is_apart[:k, :k]].min() / np.fmax.reduce(averages[:k]),
            "entropy": _entropy(sizes),
            "ch": (squares / is_real.sum() - total) * (is_real.sum() - k) / (total * (k - 1)),
        }
        if choices.G2:
            nearer, farther = RankedPairs.of(values, n).concordance(np.where(is_real, labels, -1))
            figures["g2"] = np.float64(nearer - farther) / (nearer + farther)
        if choices.G3:
            rising = np.sort(real)
            least, most = rising[:n_within].sum(), rising[real.size - n_within :].sum()
            figures["g3"] = (within - least) / (most - least)
        if choices.wgap:
            figures |= {"cwidegap": gaps[:k], "widestgap": gaps[:k].max()}
        if choices.sepindex:
            figures["sindex"] = _separation_index(
                pairs, sizes.size if choices.sepwithnoise else k, choices.sepprob
            )
        return figures, counting(sizes.size) if choices.has_noise else {}


def _of_cluster(values: Floats, size: int, wants_gap: bool) -> tuple[float, float, float]:
    """Return the sum of squares, the widest gap and the median; this reorders `values`."""
    if size == 1:
        return 0, 0, math.nan
    squares, gap = values @ values / size, longest_edge(values, size) if wants_gap else 0
    values.partition(half := values.size // 2)
    return (  # type: ignore[return-value]
        squares,
        gap,
        values[half] if values.size % 2 else (values[:half].max() + values[half]) / 2,
    )


def _separation_index(pairs: ClusterPairs, k: int, share: float) -> float:
    is_other = np.arange(k)[:, None] != pairs.labels
    gaps = np.where(is_other, pairs.nearest[:k], np.inf).min(axis=0)[pairs.labels < k]
    return float(np.sort(gaps)[: max(1, int(gaps.size * share))].mean())


def agreement(first: Ints, second: Ints) -> tuple[float, float]:
    """Return the adjusted Rand index (Hubert and Arabie 1985) and variation of information."""
    _, joint = np.unique(first * (second.max() + 1) + second, return_counts=True)
    counts = joint, np.bincount(first), np.bincount(second)
    shared, ours, theirs = (float((count * (count - 1) // 2).sum()) for count in counts)
    by_chance = ours * theirs / max(1, first.size * (first.size - 1) / 2)
    is_same = shared == ours == theirs  # then the formula can be 0 / 0
    rand = 1.0 if is_same else (shared - by_chance) / ((ours + theirs) / 2 - by_chance)
    return rand, 2 * _entropy(joint) - _entropy(counts[1]) - _entropy(counts[2])


def _entropy(counts: Ints) -> float:
    shares = counts / counts.sum()
    return float(-(shares * np.log(shares)).sum())
