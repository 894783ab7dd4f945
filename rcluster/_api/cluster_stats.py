"""Statistics of a partition, and of the agreement of two."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.quality.dispersion import squares_about_means
from rcluster._algorithms.quality.statistics import Choices, agreement, partition_statistics
from rcluster._api.dist import dissimilarity_of
from rcluster._inputs.names import Names, matched
from rcluster._inputs.public import public
from rcluster._inputs.table import read_table
from rcluster._inputs.value_checks import check_complete
from rcluster._printing.calls import r_name
from rcluster._results.labels import partition_in, read_labels
from rcluster._results.partition import NOISE
from rcluster._results.statistics import NOT_AGGREGATED, ClusterStats
from rcluster._runtime.arrays import Ints
from rcluster._runtime.conditions import warn_of_repair
from rcluster._runtime.options import settings

_FIGURES = ClusterStats._field_names[:-1]


@public("fpc", "cluster.stats", tolerance=1e-9, compared=tuple(map(r_name, _FIGURES)))
def cluster_stats(
    d: Any = None,
    clustering: Any = None,
    alt_clustering: Any = None,
    noisecluster: bool = False,
    silhouette: bool = True,
    G2: bool = False,
    G3: bool = False,
    wgap: bool = True,
    sepindex: bool = True,
    sepprob: float = 0.1,
    sepwithnoise: bool = True,
    compareonly: bool = False,
    aggregateonly: bool = False,
) -> ClusterStats:
    """Judge a partition by its distances, as R's ``fpc::cluster.stats`` does.

    Parameters
    ----------
    d : Dissimilarity or array-like of shape (n, n)
    clustering, alt_clustering : array-like of shape (n,), or a fit
        The labels, and others to compare them with.
    noisecluster : bool
        Whether one label marks noise, which the indices leave out: 0, or else the highest.
    silhouette, G2, G3, wgap, sepindex : bool
        Whether to find the silhouette widths, ``g2``, ``g3``, the gaps and ``sindex``.
    sepprob : float
        The share of the rows on which ``sindex`` rests.
    sepwithnoise : bool
        Whether distances to noise count in ``sindex`` and ``min_separation``.
    compareonly, aggregateonly : bool
        Give only ``corrected_rand`` and ``vi``, for which no `d` is needed; or only single numbers.

    Returns
    -------
    ClusterStats

    Examples
    --------
    >>> d = rc.dist(rc.data("ruspini"))
    >>> round(rc.cluster_stats(d, rc.pam(d, 4)).ch, 1)
    425.3
    """
    if clustering is None or (alt_clustering if compareonly else d) is None:
        raise TypeError(
            f"'clustering' and '{'alt_clustering' if compareonly else 'd'}' are required"
        )
    if not 0 <= sepprob <= 1:
        raise ValueError(f"'sepprob' must lie between 0 and 1, not {sepprob}")
    distances = None if d is None else dissimilarity_of(d, "d")
    rows = read_labels(clustering, "clustering").rows if distances is None else distances._rows
    labels, distinct = numbered_labels(clustering, "clustering", rows)
    figures: dict[str, Any] = dict.fromkeys(_FIGURES)
    if alt_clustering is not None:
        other, _ = numbered_labels(alt_clustering, "alt_clustering", rows)
        figures["corrected_rand"], figures["vi"] = agreement(labels, other)
    if compareonly or distances is None:
        return ClusterStats(**figures, _left_out=_FIGURES[:-2])

    if not 1 + noisecluster < len(distinct) < len(rows):
        raise ValueError(
            f"there must be 2 to n - 1 clusters{' beside the noise' * noisecluster}, not "
            f"{len(distinct) - noisecluster} of {len(rows)} objects"
        )
    if not math.isfinite(distances.values @ distances.values):
        raise ValueError("'d' has missing or infinite distances")
    if noisecluster and distinct[0] == NOISE and not settings.r_faults:
        warn_of_repair("The label 0 is taken as the noise; R takes the highest label.")
        labels, distinct = (labels - 1) % len(distinct), distinct[1:].append(distinct[:1])
    choices = Choices(noisecluster, G2, G3, wgap, sepindex, sepprob, sepwithnoise)
    found, as_in_r = partition_statistics(distances.values, labels, choices)
    unwanted = () if silhouette else ("avg_silwidth", "clus_avg_silwidths")
    changed = [
        name
        for name, value in as_in_r.items()
        if name not in unwanted and not np.isclose(value, found[name], 1e-10, 0, True)
    ]
    if changed and not settings.r_faults:
        warn_of_repair(f"Noise is left out of {', '.join(changed)}; R counts it, against its help.")
    found |= as_in_r if settings.r_faults else {}
    found["ave_within_cluster_ss"] = found["within_cluster_ss"] / (len(rows) - found["noisen"])
    left_out = NOT_AGGREGATED if aggregateonly else ("ave_within_cluster_ss",)
    for name in found.keys() - {*left_out, *unwanted}:
        figures[name] = _by_label(found[name], distinct)
    return ClusterStats(**figures, _left_out=left_out)


@public("fpc", tolerance=1e-9)
def calinhara(x: Any, clustering: Any, cn: int | None = None) -> float:
    """Compute the index of Calinski and Harabasz from the rows, as R's ``fpc::calinhara`` does.

    Parameters
    ----------
    x : array-like of shape (n, n_variables)
    clustering : array-like of shape (n,), or a fit
    cn : int, optional
        The number of clusters; by default, of distinct labels.

    Returns
    -------
    float

    Examples
    --------
    >>> rc.calinhara([0, 1, 5, 6], [1, 1, 2, 2])
    50.0
    """
    check_complete(table := read_table(x), "x")
    labels, distinct = numbered_labels(clustering, "clustering", table.rows)
    k = len(distinct) if cn is None else cn
    if not 1 < k < table.n:
        raise ValueError(f"there must be 2 to n - 1 clusters, not {k} of {table.n} rows")
    within, total = (squares_about_means(table.variables, each) for each in (labels, 0 * labels))
    with np.errstate(divide="ignore", invalid="ignore"):
        return float((total - within) * (table.n - k) / (within * (k - 1)))


def numbered_labels(given: Any, name: str, rows: Names) -> tuple[Ints, pd.Index]:
    """Return the labels of `rows` as numbers from 0, and what each number stands for."""
    labels = read_labels(given, name)
    if len(labels.rows) != len(rows) or labels.values.hasnans:
        raise ValueError(f"'{name}' has {labels.values.count()} labels for {len(rows)} objects")
    return pd.factorize(labels.in_order_of(rows).values, sort=True)


def _by_label(value: Any, labels: pd.Index) -> Any:
    if np.ndim(value) == 2:
        return pd.DataFrame(value, labels, labels)
    return pd.Series(value, labels[: len(value)]) if np.ndim(value) else np.asarray(value).item()


@public("mclust", tolerance=1e-12)
def adjustedRandIndex(x: Any, y: Any) -> float:
    """Measure how far two partitions agree, as mclust's ``adjustedRandIndex`` does.

    Parameters
    ----------
    x, y : array-like of shape (n,), or fits
        Labels of any kind; noise counts as a class. Rows with a missing label are left out.

    Returns
    -------
    float
        1 for the same partition, and 0 on average for unrelated ones.

    Examples
    --------
    >>> round(rc.adjustedRandIndex([1, 1, 2, 2, 3], ["a", "a", "b", "b", "b"]), 3)
    0.545
    """
    x, y = (given if (fit := partition_in(given)) is None else fit.cluster for given in (x, y))
    if np.ndim(x) != 1 or np.ndim(y) != 1 or len(x) != len(y):
        raise ValueError(
            f"arguments must be vectors of the same length, not of shapes {np.shape(x)} and "
            f"{np.shape(y)}"
        )
    first, second = (pd.Series(labels).factorize()[0] for labels in (x, matched(y, x, "'y'")))
    if not (known := (first >= 0) & (second >= 0)).any():
        raise ValueError("no row has a label in both 'x' and 'y'")
    return agreement(first[known], second[known])[0]
