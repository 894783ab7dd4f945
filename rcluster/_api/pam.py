"""Partitioning around medoids."""

from dataclasses import replace
from typing import Any, Literal, overload

import numpy as np

from rcluster._algorithms.distance.storage import quickest_to_reread
from rcluster._algorithms.medoids.clara_assignment import SCALED_UP
from rcluster._algorithms.medoids.pam import (
    Observer,
    PamFit,
    UnusableDistances,
    cluster_extents,
    partition,
)
from rcluster._algorithms.quality.silhouette import surroundings
from rcluster._api.medoid_fits import CYCLE, TINY_SCALE, medoid_model, silhouette_info
from rcluster._api.objects import KEEPS_DISS_BELOW, Objects, read_objects
from rcluster._api.sweeps import sweep_of_medoids
from rcluster._inputs.arguments import choice
from rcluster._inputs.names import LabelVector, Names, positions
from rcluster._inputs.public import current_call, public, was_given
from rcluster._inputs.signatures import Level
from rcluster._printing.calls import Call
from rcluster._printing.numbers import format_number
from rcluster._rbase.sampling import repeated_samples
from rcluster._rbase.stream import stream
from rcluster._results.pam import Pam
from rcluster._runtime.arrays import Ints
from rcluster._runtime.conditions import warn_of_repair
from rcluster._runtime.memory import require_memory
from rcluster._runtime.options import settings

_VARIANTS = ("original", "o_1", "o_2", "f_3", "f_4", "f_5", "faster")


# fmt: off
@overload
def pam(
    x: Any, k: int, diss: bool | None = ..., metric: str = ..., medoids: Any = ...,
    nstart: int | None = ..., stand: bool = ..., cluster_only: Literal[False] = ...,
    do_swap: bool = ..., keep_diss: bool | None = ..., keep_data: bool | None = ...,
    variant: str = ..., pamonce: int = ..., trace_lev: int = ...,
) -> Pam: ...
@overload
def pam(x: Any, k: int, *args: Any, cluster_only: Literal[True], **options: Any) -> LabelVector: ...
@overload
def pam(x: Any, k: int, *args: Any, cluster_only: bool, **options: Any) -> Pam | LabelVector: ...
# fmt: on
@public("cluster", names_columns=True, sweep=sweep_of_medoids)  # type: ignore[misc]
def pam(
    x: Any,
    k: int,
    diss: bool | None = None,
    metric: str = "euclidean",
    medoids: Any = None,
    nstart: int | None = None,
    stand: bool = False,
    cluster_only: bool = False,
    do_swap: bool = True,
    keep_diss: bool | None = None,
    keep_data: bool | None = None,
    variant: str = "original",
    pamonce: Level = False,
    trace_lev: Level = 0,
) -> Pam | LabelVector:
    """Partition around `k` medoids, with the result of R's ``cluster::pam``.

    Time grows with the square of the number of rows, and memory only with rows times `k`.

    Parameters
    ----------
    x : array-like of shape (n, n_variables), or Dissimilarity
        Rows may have missing values. A categorical column counts as its level positions.
    k : int
        The number of clusters, from 1 to n - 1.
    diss : bool, optional
        Whether `x` holds dissimilarities: a square matrix or a condensed vector. By default,
        only a `Dissimilarity` does.
    metric : {"euclidean", "manhattan"}
        The distance between rows.
    medoids : "random" or array-like of shape (k,), optional
        Where to start: positions counting from 1, or row names. If it is not given, the start is
        random when `nstart` is given or the variant is "faster", and otherwise BUILD's.
    nstart : int, optional
        How many random starts to draw from R's stream; the best result is kept.
    stand : bool
        Whether to standardise each column by its mean and its mean absolute deviation.
    cluster_only : bool
        Whether to return only the labels.
    do_swap : bool
        Whether to improve on the start.
    keep_diss, keep_data : bool, optional
        What the result holds: by default the rows, and the distances of fewer than 100 rows.
    variant : {"original", "o_1", "o_2", "f_3", "f_4", "f_5", "faster"}
        R's variants of SWAP. They can end at different medoids, so all are reproduced, but here
        the others are no quicker than the original.
    pamonce : int
        The variant by number, 0 to 6; this never makes the start random.
    trace_lev : int
        1 prints the outcome of each stage; 2 also prints each pick and swap.

    Returns
    -------
    Pam, or its labels with `cluster_only`

    Examples
    --------
    >>> fit = rc.pam(rc.scale(rc.data("USArrests")), 2)
    >>> list(fit.medoids.index), fit.id_med
    (['New Mexico', 'Nebraska'], array([31, 27]))
    """
    objects = read_objects(x, diss, metric, stand)
    rows, table = objects.rows, objects.table
    diss = table is None
    keep_data = not diss if keep_data is None else keep_data
    if diss and keep_data:
        raise ValueError("Cannot keep data when 'x' is a dissimilarity!")

    n = len(rows)
    if not 1 <= k < n:
        raise ValueError(
            "Number of clusters 'k' must be in {1,2, .., n-1}; hence n >= 2"
            f" (k is {k} and n is {n})"
        )
    if keep_diss is None:
        keep_diss = not diss and not cluster_only and n < KEEPS_DISS_BELOW
    variant_number = _variant_number(variant, pamonce)
    if nstart is None and variant_number == len(_VARIANTS) - 1 and was_given("variant"):
        nstart = 1
    if medoids is None and nstart is not None:
        medoids = "random"

    kept = objects.dissimilarity("pass keep_diss=False") if keep_diss and not cluster_only else None
    objects = replace(objects, space=quickest_to_reread(objects.space))
    starts = _starts(medoids, nstart, k, rows)
    observer = _move_printer(rows) if trace_lev > 1 else None
    fit = search_medoids(objects, k, variant_number, starts, do_swap, observer)
    if trace_lev > 0:
        _print_stages(fit, n)
    if cluster_only:
        return rows.carrying(np.add(fit.labels, 1, dtype=np.int64))
    return pam_result(x, objects, fit, current_call())._with(
        _data=table if keep_data else None, diss=kept
    )


def pam_result(x: Any, objects: Objects, fit: PamFit, call: Call) -> Pam:
    """Describe the `fit` of the `objects` that were read from `x`, keeping no copy of them."""
    rows, n, prepared, clusters = objects.rows, len(objects.rows), objects.prepared, fit.clusters
    labels, k = np.add(fit.labels, 1, dtype=np.int64), clusters.medoids.size
    found = surroundings(objects.space, fit.labels[None, :], extremes=True)
    diameters, separations, isolation = cluster_extents(fit.labels, clusters.sizes, found.extremes)
    model = prepared and medoid_model(x, prepared, clusters.medoids, SCALED_UP)
    return Pam(
        _labels=labels,
        _rows=rows,
        _medoid_rows=rows.take(clusters.medoids),
        _cluster_facts={
            "size": clusters.sizes,
            "max_diss": clusters.largest_costs,
            "av_diss": clusters.total_costs / clusters.sizes,
            "diameter": diameters,
            "separation": separations,
        },
        _model=model,
        _measure=model and model.measure,
        _call=call,
        medoid_indices=clusters.medoids,
        _silinfo=silhouette_info(found, labels, rows, call) if k > 1 else None,
        diss=None,
        _objective=np.array([fit.start_total / n, fit.total / n]),
        _isolation=isolation,
    )


def _variant_number(variant: str, pamonce: int) -> int:
    if was_given("variant") and was_given("pamonce"):
        raise ValueError("Set either 'variant' or 'pamonce', but not both")
    if was_given("variant"):
        return _VARIANTS.index(choice("variant", variant, _VARIANTS))
    if pamonce not in range(len(_VARIANTS)):
        raise ValueError(f"'pamonce' must be a whole number from 0 to 6, not {pamonce!r}")
    return pamonce


def _starts(medoids: Any, nstart: int | None, k: int, rows: Names) -> list[Ints | None]:
    n = len(rows)
    if medoids is None:
        return [None]
    if isinstance(medoids, str) and medoids == "random":
        count = 1 if nstart is None else max(1, nstart)
        require_memory(count * (16 * k + 120), f"'nstart' = {count:,}", "try fewer starts")
        with stream as state:
            return list(repeated_samples(state, n, k, count))
    start = positions("medoids", medoids, rows)
    if not start.size == np.unique(start).size == k:
        raise ValueError(
            f"'medoids' must be NULL or vector of {k} distinct indices in {{1,2, .., n}}, n={n}"
        )
    return [start]


def search_medoids(
    objects: Objects,
    k: int,
    variant: int,
    starts: list[Ints | None],
    swaps: bool,
    observer: Observer | None = None,
) -> PamFit:
    """Search in R's arithmetic, and again in a safer one if the scale was too small for it."""
    rules: dict[str, Any] = {"swaps": swaps, "signed": objects.least < 0, "observer": observer}
    try:
        fit = partition(objects.space, k, variant, starts, **rules)
    except UnusableDistances as error:
        opening = "No clustering performed, NAs in the computed dissimilarity matrix"
        raise objects.refusal(error.infinite, opening) from None
    if not fit.swamped or settings.r_faults:
        return fit
    right = partition(objects.space, k, variant, starts, scale_free=True, **rules)
    same_totals = (right.start_total, right.total) == (fit.start_total, fit.total)
    if not (same_totals and np.array_equal(right.clusters.medoids, fit.clusters.medoids)):
        warn_of_repair(TINY_SCALE)
    return right


def _print_stages(fit: PamFit, n: int) -> None:
    if fit.cycled:
        print(f"pam: {CYCLE}")
    print(f"pam: mean distance {format_number(fit.start_total / n)} at the start")
    print(f"pam: mean distance {format_number(fit.total / n)} at the end")


def _move_printer(rows: Names) -> Observer:
    names = rows.or_numbers

    def report(leaver: int, newcomer: int, total: float) -> None:
        move = "pick" if leaver < 0 else f"swap {names[leaver]} for"
        print(f"pam: {move} {names[newcomer]}; mean distance {format_number(total / len(rows))}")

    return report
