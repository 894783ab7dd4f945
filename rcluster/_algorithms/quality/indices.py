"""The 30 indices of NbClust (Charrad, Ghazzali, Boiteau and Niknafs 2014), as it defines them.

Each is a function of a `Ladder` of partitions and k. With `as_in_r`, it repeats R's accidents.
"""

import functools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rcluster._algorithms.distance.spaces import Space
from rcluster._algorithms.quality.dispersion import row_moments
from rcluster._algorithms.quality.pairs import ClusterPairs, RankedPairs
from rcluster._runtime.arrays import Floats, Ints

_SINGULAR = 1e-12  # the least share of a column that the others may leave unexplained


class Scatter:
    """The means and the squares of one partition of `rows` (n, p)."""

    def __init__(self, rows: Floats, labels: Ints) -> None:
        self.rows, self.labels, self.sizes = rows, labels, np.bincount(labels)
        self._members = labels.argsort(kind="stable")
        self._starts = self.sizes.cumsum() - self.sizes
        self.firsts = rows[self._members[self._starts]]
        self.means = self.firsts + self._sums(rows - self.firsts[labels]) / self.sizes[:, None]
        self.residuals = rows - self.means[labels]
        self.column_squares = self._sums(self.residuals**2)  # (k, p)
        self.squares = self.column_squares.sum(axis=1)

    def _sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values[self._members], self._starts)

    @functools.cached_property
    def within(self) -> Floats:
        """The matrix W."""
        return self.residuals.T @ self.residuals

    @functools.cached_property
    def determinant(self) -> float:
        """Of W; NaN if it is singular."""
        return _determinant(self.within)

    @functools.cached_property
    def gaps(self) -> Floats:
        """The distances between the means."""
        return np.linalg.norm(self.means[:, None] - self.means, axis=2)


@dataclass
class Ladder:
    """Partitions for consecutive k, labelled from 0, and all that their indices share."""

    labels: Mapping[int, Ints]
    rows: Floats  # (n, p)
    space: Space
    distances: Callable[[], Floats]  # condensed
    is_nested: bool
    last: int  # the largest k that is judged
    reference: "Callable[[], Ladder] | None" = None  # for the gap statistic
    as_in_r: bool = False

    def __post_init__(self) -> None:
        self.n, self.p = self.space.n, self.rows.shape[1]
        self.scatter = functools.cache(
            lambda k: Scatter(self.rows, self.labels.get(k, np.zeros(self.n, int)))
        )
        self.pairs = functools.cache(lambda k: ClusterPairs(self.space, self.labels[k]))
        self.concordance = functools.cache(lambda k: self._ranked.concordance(self.labels[k]))

    @functools.cached_property
    def total(self) -> Floats:
        """The matrix T, which NbClust does not centre."""
        return self.rows.T @ self.rows

    @functools.cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """Each object's sum of distances, and of their squares."""
        return row_moments(self.space)

    @functools.cached_property
    def _ranked(self) -> RankedPairs:
        return RankedPairs.of(self.distances(), self.n)

    def squares(self, k: int) -> Any:
        """Return the sum of squares within. For one column, R takes each first row for the mean."""
        scatter = self.scatter(k)
        if self.as_in_r and self.p == 1:
            return ((self.rows - scatter.firsts[scatter.labels]) ** 2).sum()
        return scatter.squares.sum()

    def means_of_pairs(self, k: int) -> tuple[Any, Any, int, int]:
        """Return the mean distance within and between the clusters, and the numbers of pairs."""
        within, n_within, between, n_between = self.pairs(k).totals()
        return np.float64(within) / n_within, np.float64(between) / n_between, n_within, n_between


def _determinant(matrix: Floats) -> float:
    scales = np.sqrt(matrix.diagonal())
    is_regular = (
        scales.all() and np.linalg.eigvalsh(matrix / np.outer(scales, scales))[0] > _SINGULAR
    )
    return np.linalg.det(matrix) if is_regular else np.float64(np.nan)


def _krzanowski_lai(ladder: Ladder, k: int) -> float:
    before, at, after = (j ** (2 / ladder.p) * ladder.squares(j) for j in (k - 1, k, k + 1))
    return abs((before - at) / (at - after))


def _calinski_harabasz(ladder: Ladder, k: int) -> float:
    within = ladder.squares(k)
    return (ladder.scatter(1).squares[0] - within) / (k - 1) / (within / (ladder.n - k))


def _hartigan(ladder: Ladder, k: int) -> float:
    return (ladder.squares(k) / ladder.squares(k + 1) - 1) * (ladder.n - k)


def _cubic_clustering_criterion(ladder: Ladder, k: int) -> float:
    n = ladder.n
    if np.isnan(_determinant(ladder.total)):
        return math.nan
    roots = np.sqrt(np.linalg.eigvalsh(ladder.total / (n - 1))[::-1])

    def in_cubes(dimensions: int) -> Floats:
        return roots / np.exp((np.log(roots[:dimensions]).sum() - math.log(k)) / dimensions)

    q = min(k - 1, int((in_cubes(ladder.p) >= 1).sum())) or ladder.p
    u = in_cubes(q)
    unexplained = ((1 / (n + u[:q])).sum() + (u[q:] ** 2 / (n + u[q:])).sum()) / (u**2).sum()
    expected = 1 - unexplained * (n - k) ** 2 / n * (1 + 4 / n)
    return (
        np.log((1 - expected) * _rubin(ladder, k))
        * math.sqrt(n * q / 2)
        / (0.001 + expected) ** 1.2
    )


def _scott(ladder: Ladder, k: int) -> float:
    return ladder.n * np.log(_determinant(ladder.total) / ladder.scatter(k).determinant)


def _friedman(ladder: Ladder, k: int) -> float:
    scatter = ladder.scatter(k)
    if np.isnan(scatter.determinant):
        return math.nan
    return np.linalg.inv(scatter.within).diagonal() @ (scatter.sizes @ scatter.means**2)


def _trace_of_covariance(ladder: Ladder, k: int) -> float:
    return ladder.scatter(k).within.var(axis=0, ddof=1).sum() if ladder.p > 1 else math.nan


def _rubin(ladder: Ladder, k: int) -> float:
    return ladder.total.trace() / ladder.scatter(k).squares.sum()


def _c_index(ladder: Ladder, k: int) -> float:
    pairs = ladder.pairs(k)
    of_singletons = [1.0] if ladder.as_in_r and pairs.sizes.min() == 1 else []
    least = min(*pairs.least.diagonal(), *of_singletons)
    most = max(*pairs.greatest.diagonal(), *of_singletons)
    return (ladder.means_of_pairs(k)[0] - least) / (most - least) if most != least else math.nan


def _davies_bouldin(ladder: Ladder, k: int) -> float:
    scatter = ladder.scatter(k)
    radii = np.sqrt(scatter.squares / scatter.sizes)
    ratios = (radii[:, None] + radii) / scatter.gaps
    return np.where(np.isfinite(ratios), ratios, -np.inf).max(axis=1).mean()


def _silhouette(ladder: Ladder, k: int) -> float:
    within, between = ladder.pairs(k).mean_distances()
    alone = np.isnan(within)
    within[alone] = 0
    widths = (between - within) / np.maximum(within, between)
    return (widths if ladder.as_in_r else np.where(alone, 0, widths)).mean()


def split_at(ladder: Ladder, k: int) -> tuple[Any, Any, int, int]:
    """Return the squares of the cluster that is split next and of its halves, and their sizes."""
    before, after = ladder.scatter(k), ladder.scatter(k + 1)
    whole = np.flatnonzero(np.append(before.sizes, 0) != after.sizes)[0]
    halves = whole, np.flatnonzero(np.insert(before.sizes, 0, 0) != after.sizes)[-1]
    if ladder.is_nested and not ladder.as_in_r:  # R goes by the sizes, and equal ones mislead it
        parents = np.empty(k + 1, int)
        parents[after.labels] = before.labels
        whole = np.bincount(parents).argmax()
        halves = tuple(np.flatnonzero(parents == whole).tolist())  # type: ignore[assignment]

    def squares(scatter: Scatter, cluster: int) -> Any:
        is_row = ladder.as_in_r and scatter.sizes[cluster] == 1  # which R takes for a column
        return scatter.means[cluster].var() * ladder.p if is_row else scatter.squares[cluster]

    parts = sum(squares(after, half) for half in halves)
    return squares(before, whole), parts, before.sizes[whole], int(after.sizes[list(halves)].sum())


def _duda(ladder: Ladder, k: int) -> tuple[float, float]:
    (whole, parts, size, _), p = split_at(ladder, k), ladder.p
    spread = np.sqrt(2 * (1 - 8 / (math.pi**2 * p)) / (size * p))
    return parts / whole, 1 - 2 / (math.pi * p) - 3.2 * spread


def _pseudo_t2(ladder: Ladder, k: int) -> tuple[float, float]:
    (whole, parts, _, size), critical = split_at(ladder, k), _duda(ladder, k)[1]
    return (whole - parts) / (parts / (size - 2)), (1 - critical) / critical * (size - 2)


def _beale(ladder: Ladder, k: int) -> tuple[float, float]:
    from scipy.special import fdtrc

    (whole, parts, size, _), p = split_at(ladder, k), ladder.p
    value = (whole - parts) / parts / ((size - 1) / (size - 2) * (2 ** (2 / p) - 1))
    return value, fdtrc(p, (size - 2) * p, np.maximum(value, 0)) if size > 2 else math.nan


def _ratkowsky(ladder: Ladder, k: int) -> float:
    total = ladder.scatter(1).column_squares[0]
    within = ladder.scatter(k).column_squares.sum(axis=0) if ladder.p > 1 else ladder.squares(k)
    is_rounding = np.abs(total - within) < 1e-13 * total
    return np.sqrt(np.where(is_rounding, 0, (total - within) / total)).mean() / math.sqrt(k)


def _point_biserial(ladder: Ladder, k: int) -> float:
    within, between, n_within, n_between = ladder.means_of_pairs(k)
    (total, squares), count = (each.sum() / 2 for each in ladder.moments), n_within + n_between
    deviation = np.sqrt((squares - total**2 / count) / (count - 1))
    return (between - within) * math.sqrt(n_within * n_between) / count / deviation


def _gap(ladder: Ladder, k: int) -> tuple[float, float]:
    def with_error(k: int) -> tuple[float, float]:
        scatter = ladder.reference().scatter(k)  # type: ignore[misc]
        pooled = scatter.squares * scatter.sizes / (scatter.sizes - 1)
        of_rows = np.floor(scatter.means.var(axis=1) * ladder.p / max(1, ladder.p - 1))
        plain = np.log(scatter.squares.sum())
        other = plain if k == 1 else np.log(np.where(scatter.sizes == 1, of_rows, pooled).sum())
        gap = (plain + 9 * other) / 10 - np.log(ladder.scatter(k).squares.sum())
        return gap, 0.3 * math.sqrt(1.1) * abs(plain - other)

    (gap, _), (following, error) = with_error(k), with_error(k + 1)
    return gap, gap - following + error


def _frey(ladder: Ladder, k: int) -> float:
    before, after = ladder.means_of_pairs(k), ladder.means_of_pairs(k + 1)
    return (after[1] - before[1]) / (after[0] - before[0])


def _mcclain(ladder: Ladder, k: int) -> float:
    within, between, n_within, n_between = ladder.means_of_pairs(k)
    return within / n_within / (between / n_between)


def _gamma(ladder: Ladder, k: int) -> float:
    nearer, farther = ladder.concordance(k)
    return np.float64(nearer - farther) / (nearer + farther)


def _tau(ladder: Ladder, k: int) -> float:
    (nearer, farther), (*_, n_within, n_between) = ladder.concordance(k), ladder.means_of_pairs(k)
    count, ties = n_within + n_between, n_within * n_between - nearer - farther
    return (nearer - farther) / np.sqrt(np.float64(count - ties) * count)


def _dunn(ladder: Ladder, k: int) -> float:
    pairs = ladder.pairs(k)
    return pairs.separations().min() / pairs.greatest.diagonal().max()


def _hubert(ladder: Ladder, k: int) -> float:
    n, (sums, squares), scatter = ladder.n, ladder.moments, ladder.scatter(k)
    gaps, sizes, count = scatter.gaps, scatter.sizes, n * (n - 1) / 2
    of_distances = np.linalg.norm(squares / n - (sums / n) ** 2)
    of_gaps = math.sqrt(sizes @ (sizes @ gaps**2 / n - (sizes @ gaps / n) ** 2) ** 2)
    distance, gap = sums.sum() / n**2, sizes @ gaps @ sizes / n**2  # the means of all n x n entries
    products = (ladder.pairs(k).sums * gaps).sum() / 2 - distance * gap * (n**2 - count)
    return float(products / (count * of_distances * of_gaps))


def _spreads(scatter: Scatter) -> Floats:
    return np.linalg.norm(scatter.column_squares / scatter.sizes[:, None], axis=1)


def _scattering(ladder: Ladder, k: int) -> float:
    return _spreads(ladder.scatter(k)).mean() / _spreads(ladder.scatter(1))[0]


def _sd_index(ladder: Ladder, k: int) -> float:
    def separation(k: int) -> float:
        gaps = ladder.scatter(k).gaps
        return gaps.max() / gaps[np.triu_indices(k, 1)].min() * (1 / gaps.sum(axis=1)).sum()

    return separation(ladder.last) * _scattering(ladder, k) + separation(k)


def _sd_between_within(ladder: Ladder, k: int) -> float:
    scatter = ladder.scatter(k)
    radius = math.sqrt(_spreads(scatter).sum()) / k
    near = np.empty((k, k))  # the rows of one cluster near the midpoint of its mean and another
    for other, mean in enumerate(scatter.means):
        offsets = ladder.rows - ((scatter.means + mean) / 2)[scatter.labels]
        near[other] = np.bincount(
            scatter.labels, np.sqrt(np.einsum("ij,ij->i", offsets, offsets)) <= radius
        )
    most = np.maximum.outer(near.diagonal(), near.diagonal())
    ratios = np.where(most > 0, (near + near.T) / most, 0)
    return _scattering(ladder, k) + (ratios.sum() - ratios.trace()) / (k * (k - 1))


# In R's order. Those with a test also return its critical value.
INDICES: dict[str, Callable[[Ladder, int], Any]] = {
    "KL": _krzanowski_lai,
    "CH": _calinski_harabasz,
    "Hartigan": _hartigan,
    "CCC": _cubic_clustering_criterion,
    "Scott": _scott,
    "Marriot": lambda ladder, k: k**2 * np.nan_to_num(ladder.scatter(k).determinant),
    "TrCovW": _trace_of_covariance,
    "TraceW": lambda ladder, k: ladder.scatter(k).squares.sum(),
    "Friedman": _friedman,
    "Rubin": _rubin,
    "Cindex": _c_index,
    "DB": _davies_bouldin,
    "Silhouette": _silhouette,
    "Duda": _duda,
    "Pseudot2": _pseudo_t2,
    "Beale": _beale,
    "Ratkowsky": _ratkowsky,
    "Ball": lambda ladder, k: ladder.squares(k) / k,
    "Ptbiserial": _point_biserial,
    "Gap": _gap,
    "Frey": _frey,
    "McClain": _mcclain,
    "Gamma": _gamma,
    "Gplus": lambda ladder, k: ladder.concordance(k)[1] / (ladder.n * (ladder.n - 1) / 2),
    "Tau": _tau,
    "Dunn": _dunn,
    "Hubert": _hubert,
    "SDindex": _sd_index,
    "Dindex": lambda ladder, k: np.linalg.norm(ladder.scatter(k).residuals, axis=1).mean(),
    "SDbw": _sd_between_within,
}
