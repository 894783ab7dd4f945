"""Clustering large applications."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Literal, overload

import numpy as np

from rcluster._algorithms.distance.spaces import JaccardRows
from rcluster._algorithms.distance.storage import to_condensed
from rcluster._algorithms.medoids.clara import (
    ClaraFit,
    Observer,
    Rules,
    cluster_by_samples,
    isolation_ratios,
)
from rcluster._algorithms.medoids.clara_assignment import SCALED_DOWN, SCALED_UP, UNSCALED
from rcluster._algorithms.medoids.clara_sampling import OWN_GENERATOR_PERIOD
from rcluster._algorithms.quality.silhouette import surroundings
from rcluster._api.clara_inputs import BlockedInput, TableInput, clara_input
from rcluster._api.medoid_fits import CYCLE, METRICS, TINY_SCALE, silhouette_info
from rcluster._api.sweeps import sweep_of_medoids
from rcluster._inputs.arguments import choice, listing
from rcluster._inputs.names import LabelVector, Names
from rcluster._inputs.public import current_call, public, was_given
from rcluster._inputs.signatures import Level
from rcluster._printing.numbers import format_number
from rcluster._rbase.stream import stream
from rcluster._results.clara import Clara
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.partition import labels_on
from rcluster._runtime.arrays import Ints
from rcluster._runtime.conditions import DiffersFromR, RWarning, warn, warn_of_repair
from rcluster._runtime.options import settings

_NA_FORMULA = (
    "Distance computations with NAs: using correct instead of pre-2016 wrong formula.\n"
    "Use  'correct.d=FALSE'  to get previous results or set 'correct.d=TRUE' explicitly\n"
    "to suppress this warning."
)


# fmt: off
@overload
def clara(
    x: Any, k: int, metric: str = ..., stand: bool = ..., cluster_only: Literal[False] = ...,
    samples: int = ..., sampsize: int | None = ..., trace: int = ..., medoids_x: bool = ...,
    keep_data: bool | None = ..., rngR: bool = ..., pamLike: bool = ..., correct_d: bool = ...,
    *, columns: Sequence[Any] | None = ...,
) -> Clara: ...
@overload
def clara(x: Any, k: int, *args: Any, cluster_only: Literal[True], **rest: Any) -> LabelVector: ...
@overload
def clara(x: Any, k: int, *args: Any, cluster_only: bool, **rest: Any) -> Clara | LabelVector: ...
# fmt: on
@public("cluster", names_columns=True, sweep=sweep_of_medoids)  # type: ignore[misc]
def clara(
    x: Any,
    k: int,
    metric: str = "euclidean",
    stand: bool = False,
    cluster_only: bool = False,
    samples: int = 5,
    sampsize: int | None = None,
    trace: Level = 0,
    medoids_x: bool = True,
    keep_data: bool | None = None,
    rngR: bool = False,
    pamLike: bool = False,
    correct_d: bool = True,
    *,
    columns: Sequence[Any] | None = None,
) -> Clara | LabelVector:
    """Find `k` medoids in samples of the rows, with the result of R's ``cluster::clara``.

    Each sample holds the best medoids so far, and its own are scored on all rows.

    Parameters
    ----------
    x : array-like of shape (n, n_variables)
        Rows may have missing values. A categorical column counts as its level positions.
        Rows can also come from any file or Dask collection that `large_kmeans` reads;
        then no copy is kept, and for Dask the labels are lazy.
    k : int
        The number of clusters, from 1 to n - 1.
    metric : {"euclidean", "manhattan", "jaccard"}
        For "jaccard", a value above 0.9 counts as present.
    stand : bool
        Whether to standardise each column by its mean and its mean absolute deviation.
    cluster_only : bool
        Whether to return only the labels.
    samples : int
        How many samples to try. R's default is small; 50 or more is better.
    sampsize : int, optional
        The rows in a sample; by default ``min(n, 40 + 2 * k)``.
    trace : int
        1 prints a line for each sample; 2 also prints its rows.
    medoids_x, keep_data : bool
        Whether the result holds the medoids' rows, and all rows (by default, as `medoids_x`).
    rngR : bool
        Whether to draw from R's stream. Otherwise a fixed generator is used, which ignores
        `set_seed` and can reach at most 65,536 different rows.
    pamLike : bool
        Whether to swap as `pam` does. The default is an older rule that stops sooner.
    correct_d : bool
        False brings back the formula that R used for missing values before 2016.
    columns : sequence, optional
        The columns of a frame or Parquet file to use.

    Returns
    -------
    Clara, or its labels with `cluster_only`

    Examples
    --------
    >>> fit = rc.clara(rc.data("ruspini"), 4)
    >>> fit.i_med, round(fit.objective, 5)
    (array([10, 32, 52, 67]), 11.51066)
    """
    if isinstance(x, Dissimilarity):
        raise TypeError("'x' is a \"dist\" object, but should be a data matrix or frame; use pam")
    metric = choice("metric", metric, METRICS)
    keep_data = medoids_x if keep_data is None else keep_data
    rescaling = SCALED_UP if correct_d else SCALED_DOWN
    if keep_data and not medoids_x:
        raise ValueError("when 'medoids.x' is FALSE, 'keep.data' must be too")
    given = clara_input(x, columns, metric, stand)
    rows, n = given.names, len(given.names)
    sampsize = _sample_size(n, k, samples, sampsize, rngR)
    if given.has_missing and not was_given("correct_d"):
        warn(_NA_FORMULA, RWarning)

    rules = Rules(k, samples, sampsize, pamLike, rescaling if given.has_missing else UNSCALED)
    fit = _search(given, rules, rngR, _sample_printer(rows, trace) if trace else None)
    if fit is None:
        raise ValueError(_why_no_sample_worked(given.empty_rows(), rows))
    if trace and fit.cycled:
        print(f"clara: {CYCLE}")
    labels, sizes, of_sample, mended = given.labelled(fit, rules.rescaling)
    if mended.size:
        warn_of_repair(
            f"R labels {mended.size} of {n} rows with a medoid that is not their nearest: "
            f"{rows.describe(mended)}. Here each has its nearest medoid's label."
        )
    if cluster_only:
        return labels_on(rows, labels)

    clusters, sample, silinfo = fit.clusters, given.names_at(fit.sample), None
    if k > 1:
        found = surroundings(fit.sample_distances, of_sample[None])
        silinfo = silhouette_info(
            found, np.add(of_sample, 1, dtype=np.int64), sample, current_call()
        )
    numbered_afresh = replace(sample, chosen=np.arange(sampsize))
    return Clara(
        _labels=labels,
        _rows=rows,
        _medoid_rows=sample.take(fit.sample.searchsorted(clusters.medoids)),
        _cluster_facts={
            "size": sizes,
            "max_diss": clusters.largest_costs,
            "av_diss": clusters.total_costs / clusters.sizes,
            "isolation": isolation_ratios(fit),
        },
        _model=(model := given.model(clusters.medoids, rescaling)),
        _measure=model.measure,
        _data=given.kept if keep_data else None,
        _call=current_call(),
        medoid_indices=clusters.medoids,
        _silinfo=silinfo,
        diss=Dissimilarity(to_condensed(fit.sample_distances), numbered_afresh, Metric=metric),
        _sample=sample,
        _shows_medoids=medoids_x,
        objective=fit.total / n,
    )


def _sample_size(n: int, k: int, samples: int, sampsize: int | None, rngR: bool) -> int:
    """Check the counts against one another, and return the rows in a sample."""
    if not 1 <= k < n:
        raise ValueError(
            f"The number of cluster should be at least 1 and at most n-1. (k is {k} and n is {n})"
        )
    size = min(n, 40 + 2 * k) if sampsize is None else sampsize
    if size <= k:
        raise ValueError(f"'sampsize' should be at least {k + 1} = max(2, 1+ number of clusters)")
    if size > n:
        raise ValueError(
            f"'sampsize' = {size} should not be larger than the number of objects, {n}"
        )
    if samples < 1:
        raise ValueError("'samples' should be at least 1")
    if not rngR and min(size, n - size + k) > OWN_GENERATOR_PERIOD:
        raise ValueError(f"clara's own generator cannot draw {size:,} rows; pass rngR=True")
    return size


def _search(
    given: TableInput | BlockedInput, rules: Rules, rngR: bool, observer: Observer | None
) -> ClaraFit | None:
    """Search as R does, and again from the same random state if a fault of R had a part in it."""
    rows, population = given.rows, given.population(rules)
    with stream if rngR else nullcontext() as state:
        start = None if state is None else state.copy()
        fit = cluster_by_samples(population, rules, state, observer)
        if fit is None:
            return None
        scaled_jaccard = isinstance(rows, JaccardRows) and rules.rescaling != UNSCALED
        if (fit.swamped or scaled_jaccard) and not settings.r_faults:
            right = cluster_by_samples(
                population, rules._replace(mends_faults=True), start, observer
            )
            if right is None or not _same_outcome(fit, right):
                warn_of_repair(
                    "R scales Jaccard distances by the share of missing values when it scores a "
                    "sample, though they are already ratios; here they are left unscaled."
                    if scaled_jaccard
                    else TINY_SCALE
                )
                fit = right
                if state is not None and start is not None:
                    state[:] = start
    if fit is not None and fit.emptied:
        warn(
            "Because of missing values, two medoids of a best sample were at distance 0. Each "
            "keeps its own cluster; R empties one, and can then crash or give impossible medoids.",
            DiffersFromR,
        )
    if isinstance(rows, JaccardRows) and rows.met_empty_pair[0]:
        warn(
            "Rows with nothing present were compared. Their Jaccard distance is taken as 0, as in "
            "dist; R makes it NaN, which can change any part of its result.",
            DiffersFromR,
        )
    return fit


def _same_outcome(first: ClaraFit, second: ClaraFit) -> bool:
    return np.array_equal(first.sample, second.sample) and all(
        map(np.array_equal, first.clusters, second.clusters)
    )


def _why_no_sample_worked(empty: Ints, rows: Names) -> str:
    if empty.size == 0:
        return (
            "Each of the random samples contains objects between which no distance can be computed."
        )
    numbers = ",".join(map(str, empty[:12] + 1))
    names = f" ({rows.describe(empty)})" if rows.is_named else ""
    if empty.size == 1:
        return f"Observation {numbers} has *only* NAs --> omit it for clustering{names}"
    subject = f"Observations {numbers}"
    if empty.size > 12:
        subject = f"{empty.size} observations ({numbers} ...)"
    return f"{subject} have *only* NAs --> omit them for clustering!{names}"


def _sample_printer(rows: Names, level: int) -> Observer:
    def report(number: int, sample: Ints, medoids: Ints | None, total: float) -> None:
        if level > 1:
            print(f"clara: sample {number} is {listing(rows.or_numbers[sample], sample.size)}")
        if medoids is None:
            print(f"clara: after sample {number}, none has been usable")
        else:
            best = listing(rows.or_numbers[medoids], medoids.size)
            mean = format_number(total / len(rows))
            print(f"clara: after sample {number}, medoids {best}; mean distance {mean}")

    return report
