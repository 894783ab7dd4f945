"""Calling a user's choice of clusterer for several k, in R's order but in parallel."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._algorithms.kmeans.restarts import Problem
from rcluster._api.clara import clara
from rcluster._api.hclust import cutree
from rcluster._api.hcut import hcut, hcut_tree
from rcluster._api.kmeans import Method, kmeans, kmeans_method
from rcluster._api.large_kmeans import large_kmeans
from rcluster._api.objects import names_of
from rcluster._api.pam import pam
from rcluster._inputs.held import hold
from rcluster._inputs.labels import read_labels
from rcluster._inputs.names import Names
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_complete
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.kmeans import Kmeans
from rcluster._results.measure import Measure
from rcluster._runtime.arrays import Ints
from rcluster._runtime.memory import require_memory

Clusterer = Callable[..., Any]

_COST_PER_PAIR = 300
_RANDOM_OR_NOISY = {"medoids", "nstart", "variant", "rngR", "trace", "trace_lev"}


class Sweep(NamedTuple):
    """Fits that have taken what they need from R's stream, and can be finished on any thread."""

    finish: Callable[[], Ints]  # gives a row of labels, numbered from 0 without gaps, for each k
    cost: float = 0  # in the units of `run_blocks`
    report: Callable[[], None] = lambda: None  # then gives the warnings, on the calling thread
    measure: Measure | None = (
        None  # if the fits are not R's, which scores the rows as they were given
    )

    def scored(self, table: Table) -> Table:
        """Return the rows of `table` in the units in which the fits are to be scored."""
        return table if self.measure is None else self.measure.as_clustered(table, "x")


def begin_sweep(
    clusterer: Clusterer,
    x: Table | Dissimilarity,
    counts: Sequence[int],
    options: Mapping[str, Any],
    advance: Callable[[int], None] = lambda _: None,
) -> Sweep:
    """Start to cluster `x` into each of `counts` groups; `advance` hears of each finished fit."""
    n = len(names_of(x))
    require_memory(32 * n * len(counts), f"{len(counts):,} clusterings", "try fewer k")
    if clusterer is kmeans and "trace" not in options:
        table = x if isinstance(x, Table) else read_table(x)
        return _begin_kmeans(table, counts, kmeans_method(**options), advance)

    def cut_all() -> Ints:
        tree, *_ = hcut_tree(x, **options)
        advance(len(counts))
        return np.asarray(cutree(tree, counts)).T.reshape(len(counts), -1) - 1

    measures: list[Measure | None] = [None]

    def fit_all() -> Ints:
        labellings = np.empty((len(counts), n), np.int32)
        for labels, k in zip(labellings, counts, strict=True):
            labels[:], measures[0] = _labels(clusterer, x, k, options)
            advance(1)
        return labellings

    if clusterer is hcut:
        return Sweep(cut_all, n**2 * _COST_PER_PAIR)
    if clusterer in (pam, clara) and not _RANDOM_OR_NOISY & options.keys():
        return Sweep(fit_all, len(counts) * n**2 * _COST_PER_PAIR)
    labellings = fit_all()
    return Sweep(lambda: labellings, measure=measures[0])


def _begin_kmeans(
    table: Table, counts: Sequence[int], method: Method, advance: Callable[[int], None]
) -> Sweep:
    check_complete(table, "x")
    problem = Problem(table.variables)
    all_starts, runs = [method.draw(problem, k) for k in counts], []

    def finish() -> Ints:
        for starts in all_starts:
            runs.append(method.run(problem, starts))
            advance(1)
        return np.array(
            [best.labels if best.sizes.all() else _renumbered(best.labels) for best in runs]
        )

    def report() -> None:
        for best in runs:
            method.report(problem, best)

    return Sweep(finish, sum(problem.cost(k, method.nstart) for k in counts), report)


def _labels(
    clusterer: Clusterer, x: Table | Dissimilarity, k: int, options: Mapping[str, Any]
) -> tuple[Ints, Measure | None]:
    if clusterer in (pam, clara):
        return np.asarray(clusterer(x, k, **{**options, "cluster_only": True})) - 1, None
    given: Any = x
    rows = names_of(x)
    if isinstance(x, Table) and clusterer is not large_kmeans:
        given, rows = np.array(x.variables.T, order="C"), Names.of(pd.RangeIndex(x.n))
    fit = clusterer(given, k, **options)
    labels = read_labels(fit, "the result of FUNcluster")
    if len(labels.rows) != len(rows) or labels.values.hasnans:
        raise ValueError(
            f"FUNcluster must label all {len(rows)} rows, but for k = {k} it gave "
            f"{labels.values.count()} labels"
        )
    measure = fit._measure if isinstance(fit, Kmeans) and fit.history is not None else None
    return _renumbered(labels.in_order_of(rows, in_r=False).values.to_numpy()), measure


def read_rows(x: Any, clusterer: Clusterer, options: dict[str, Any]) -> Table:
    """Read the rows of a sweep, taking a choice of ``columns`` out of the clusterer's options."""
    columns = options.pop("columns", None) if clusterer in (clara, large_kmeans) else None
    return read_table(x if columns is None else hold(x, "x").chosen(columns))


def _renumbered(labels: Any) -> Ints:
    return pd.factorize(labels, sort=True)[0]
