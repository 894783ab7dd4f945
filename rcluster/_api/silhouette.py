"""Silhouettes of fits and of labels."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from rcluster._algorithms.distance.rows import cluster_rows
from rcluster._algorithms.distance.spaces import EUCLIDEAN, JACCARD, Space
from rcluster._algorithms.quality.sampled_silhouette import (
    Measured,
    drawn_rows,
    sampled_surroundings,
)
from rcluster._algorithms.quality.silhouette import origin_cost
from rcluster._api.dist import dist_method, given_dissimilarities, space_of_rows
from rcluster._api.get_dist import CORRELATIONS, get_dist
from rcluster._api.random import sample_int
from rcluster._api.sourced import (
    in_space,
    is_sourced,
    labels_of_source,
    measured,
    open_as_fitted,
    warn_if_long,
)
from rcluster._inputs.lookalikes import warn_if_distances, warn_of_binary_columns
from rcluster._inputs.names import Names, positions
from rcluster._inputs.public import current_call, public, was_given
from rcluster._inputs.signatures import Count, Seed
from rcluster._inputs.table import Table, read_table
from rcluster._printing.calls import Call
from rcluster._results.clara import Clara
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.labels import measure_of, read_labels
from rcluster._results.measure import Measure
from rcluster._results.medoid_partition import PartitionOfClusterPackage
from rcluster._results.silhouette import Silhouette, numbered, silhouette_in, silhouette_of
from rcluster._runtime.arrays import Ints
from rcluster._runtime.conditions import DiffersFromR, RWarning, warn, warn_of_repair
from rcluster._runtime.options import settings

_SMALLEST_SUBSET = 10


@public("cluster")
def silhouette(
    x: Any,
    dist: Any = None,
    dmatrix: Any = None,
    *,
    data: Any = None,
    metric: str = "euclidean",
    p: float = 2,
    full: bool | float = False,
    subset: Any = None,
    sample_size: Count | None = None,
    sample_seed: Seed = 123,
) -> Silhouette:
    """Compute silhouette widths, with the result of R's ``cluster::silhouette``.

    Parameters
    ----------
    x : fit, or array-like of shape (n,)
        A fit of `pam` or `clara` gives its stored silhouette, which for `clara` covers only the
        best sample. Otherwise whole-number labels, or an object that holds them.
    dist, dmatrix : Dissimilarity or array-like of shape (n, n), optional
        The distances that go with the labels. As in R, a fit of `pam` or `clara` ignores them.
    data : array-like of shape (n, n_variables), optional
        Rows to measure instead. The result is that of ``dist(data, metric)``, but no distances
        are stored, so n can be large. If `x` is a fit that scaled its rows, so are these, unless
        their ranges show that they have been. Anything that `large_kmeans` reads will do.
    metric, p
        The method of `dist` to use on `data`, and the Minkowski power. By default a fit's own.
    full : bool or float
        For `clara`: True for all rows, or the share of rows to draw from R's stream.
    subset : array-like, optional
        For `clara`: at least 10 rows, by position counting from 1 or by name.
    sample_size, sample_seed : int, optional
        With `data`: measure only so many rows, drawn with a seed of their own, but each against
        all the rows. Their widths are exact, and their mean comes with its ``std_error``.

    Returns
    -------
    Silhouette

    Examples
    --------
    >>> rc.silhouette([1, 1, 2, 2], data=[0, 1, 9, 10])["sil_width"].round(3).tolist()
    [0.895, 0.882, 0.882, 0.895]
    """
    if data is None and (was_given("metric") or was_given("p")):
        raise TypeError("'metric' and 'p' say how to measure 'data', which was not given")
    if data is None and sample_size is not None:
        raise TypeError("'sample_size' draws rows of 'data', which was not given")
    if isinstance(x, Clara) and data is None:
        second_is_full = isinstance(dist, Real | np.bool_)  # R's order of arguments for clara
        return _of_clara(x, dist if second_is_full else full, subset)
    if was_given("full") or subset is not None:
        raise TypeError("'full' and 'subset' apply only to a result of clara, without 'data'")
    if isinstance(x, PartitionOfClusterPackage) and data is None:
        return _stored(x)

    if isinstance(data, Dissimilarity):
        raise TypeError("'data' takes rows; pass distances as the second argument, 'dist'")
    if data is not None and (dist is not None or dmatrix is not None):
        raise TypeError("give either 'data' or its distances, not both")
    chosen = dist_method("metric", metric) if was_given("metric") else None
    call = replace(current_call(), function="silhouette.default")
    sampling = (sample_size, sample_seed)
    if is_sourced(data):
        measure = measure_of(x)
        opened, is_fitted = open_as_fitted(data, "data", measure)
        labels = labels_of_source(x, "x", opened, is_fitted)
        units = measure and (measure if is_fitted else measure._replace(scaling=None))
        source = measured(opened, units, chosen or (measure.metric if measure else "euclidean"), p)
        names_at = labels.rows.take if labels.rows.is_labelled else opened.names_at
        return _of_sample(labels.whole("x"), source, names_at, call, *sampling)

    labels = read_labels(x, "x")
    space: Space
    if data is not None:
        space, rows = _space_of_data(data, labels.measure, chosen, p)
    elif dist is not None or dmatrix is not None:
        name, given = ("dmatrix", dmatrix) if dist is None else ("dist", dist)
        (space, _), rows = given_dissimilarities(given, name)
    else:
        raise TypeError(
            "Need either a dissimilarity 'dist' or diss.matrix 'dmatrix', or the rows as 'data'"
        )
    if len(labels.rows) != len(rows):
        raise ValueError(
            "clustering 'x' and dissimilarity 'dist' are incompatible: "
            f"{len(labels.rows)} labels for {len(rows)} objects"
        )
    labels = labels.in_order_of(rows)
    if sample_size is not None:
        return _of_sample(labels.whole("x"), in_space(space), labels.rows.take, call, *sampling)
    warn_if_long(space.n**2, origin_cost(space, 1), None)
    return silhouette_of(labels.whole("x"), space, labels.rows, call)


def _of_sample(
    labels: Ints,
    rows: Measured,
    names_at: Callable[[Ints], Names],
    call: Call,
    size: int | None,
    seed: int,
) -> Silhouette:
    sample, (codes, numbers) = drawn_rows(labels.size, size, seed), numbered(labels)
    warn_if_long(sample.size * labels.size, rows.pair_cost(1), size)
    found, names = sampled_surroundings(rows, numbers[None, :], sample), names_at(sample)
    if sample.size == labels.size:
        return silhouette_in(found, labels, codes, replace(names, chosen=None), call)
    return silhouette_in(found, labels[sample], codes, names, call)._with(_drawn_from=labels.size)


def _space_of_data(
    data: Any, measure: Measure | None, metric: str | None, p: float
) -> tuple[Space, Names]:
    """Measure rows as their fit did, if there is one, though by `metric` if that is given."""
    table = read_table(data, "data") if measure is None else measure.as_clustered(data, "data")
    warn_if_distances(table, "pass it as 'dist' if it is")
    metric = metric or (measure.metric if measure else "euclidean")
    if metric == "jaccard":
        return cluster_rows(table.columns, table.n, JACCARD, True), table.rows
    if metric in CORRELATIONS:
        return given_dissimilarities(get_dist(table, metric), "data")[0].space, table.rows
    return space_of_rows(table, "euclidean" if metric == "cosine" else metric, p), table.rows


@public("cluster")
def sortSilhouette(object: Silhouette) -> Silhouette:
    """Sort a silhouette by cluster and then by falling width, as R's ``sortSilhouette`` does.

    Parameters
    ----------
    object : Silhouette

    Returns
    -------
    Silhouette
        Its `iOrd` holds where each row stood before, counting from 1.

    Examples
    --------
    >>> rc.sortSilhouette(rc.silhouette([1, 1, 2, 2], data=[0, 1, 9, 10])).iOrd
    array([1, 2, 4, 3])
    """
    if not isinstance(object, Silhouette):
        raise TypeError(f"invalid silhouette structure: a {type(object).__name__}")
    if not object.Ordered:
        return object._sorted()
    return object._with(iOrd=np.arange(1, len(object) + 1)) if object.iOrd is None else object


def _stored(fit: PartitionOfClusterPackage) -> Silhouette:
    if fit.silinfo is None:
        raise ValueError("invalid partition object: a fit with one cluster has no silhouette")
    return fit.silinfo._silhouette


def _of_clara(fit: Clara, full: Any, subset: Any) -> Silhouette:
    if not isinstance(full, Real | np.bool_) or not float(full) <= 1:
        raise ValueError(f"'full' must be FALSE, TRUE, or a number in [0, 1], not {full!r}")
    if subset is None and float(full) < len(fit._sample) / len(fit._rows):
        return _stored(fit)
    if not isinstance(fit._data, Table) or fit._model is None or fit._model.metric is None:
        raise ValueError(
            "full silhouette is only available for results of 'clara(*, keep.data = TRUE)'"
        )
    rows = _chosen_rows(fit._rows, full, subset)
    table = fit._data if rows is None else fit._data.take(rows)
    labels = fit._labels if rows is None else fit._labels[rows]
    warn_of_binary_columns(table, range(len(table.columns)))
    has_missing = bool(np.isnan(table.variables).any())
    given = dict(current_call().arguments)
    shown = [("full", full)] if subset is None else [("subset", given["subset"])]
    call = Call("silhouette.clara", ((None, fit._call), *shown))

    def measured(metric: int) -> Silhouette:
        space = cluster_rows(table.columns, table.n, metric, has_missing)
        return silhouette_of(labels, space, table.rows, call)

    as_in_r = measured(EUCLIDEAN)
    if settings.r_faults or fit._model.metric == EUCLIDEAN:
        return as_in_r
    right = measured(fit._model.metric)
    if not np.array_equal(right, as_in_r):
        warn_of_repair(
            "These widths use the fit's metric; R forgets it and uses Euclidean distance."
        )
    return right


def _chosen_rows(names: Names, full: Any, subset: Any) -> Ints | None:
    n, everything = len(names), full is True or full is np.True_
    if subset is None:
        return None if everything else sample_int(n, int(full * n)) - 1
    rows = positions("subset", subset, names)
    if rows.size < min(_SMALLEST_SUBSET, n):
        raise ValueError(
            f"'subset' needs at least {min(_SMALLEST_SUBSET, n)} rows, not {rows.size}"
        )
    if was_given("full"):
        warn("specified both 'full' and 'subset'; will use 'subset'", RWarning)
    if everything:
        warn("'subset' was used, as announced; R goes on to use all rows.", DiffersFromR)
    return rows
