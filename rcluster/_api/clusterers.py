"""Calling a user's choice of clusterer for several k, in R's order but in parallel."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._algorithms.centres.restarts import Problem
from rcluster._api.clara import clara
from rcluster._api.hclust import cutree
from rcluster._api.hcut import hcut, hcut_tree
from rcluster._api.kmeans import Method, kmeans, kmeans_method
from rcluster._api.pam import pam
from rcluster._inputs.labels import read_labels
from rcluster._inputs.ranges import check_complete
from rcluster._inputs.table import Table, read_table
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._runtime.arrays import Ints

Clusterer = Callable[..., Any]

_COST_PER_PAIR = 300
_RANDOM_OR_NOISY = {"medoids", "nstart", "variant", "rngR", "trace", "trace_lev"}


class Sweep(NamedTuple):
    """Fits that have taken what they need from R's stream, and can be finished on any thread."""

    finish: Callable[[], Ints]  # gives a row of labels, numbered from 0 without gaps, for each k
    cost: float = 0  # in the units of `run_blocks`
    report: Callable[[], None] = lambda: None  # then gives the warnings, on the calling thread


def begin_sweep(
    clusterer: Clusterer,
    x: Table | Dissimilarity,
    counts: Sequence[int],
    options: Mapping[str, Any],
    advance: Callable[[int], None] = lambda _: None,
) -> Sweep:
    """Start to cluster `x` into each of `counts` groups; `advance` hears of each finished fit."""
    if clusterer is kmeans and "trace" not in options:
        table = x if isinstance(x, Table) else read_table(x)
        return _begin_kmeans(table, counts, kmeans_method(**options), advance)

    def cut_all() -> Ints:
        tree, _, _ = hcut_tree(x, **options)
        advance(len(counts))
        return np.asarray(cutree(tree, counts)).T.reshape(len(counts), -1) - 1

    def fit_all() -> Ints:
        labellings = np.empty((len(counts), len(x.index)), np.int32)
        for labels, k in zip(labellings, counts, strict=True):
            labels[:] = _labels(clusterer, x, k, options)
            advance(1)
        return labellings

    if clusterer is hcut:
        return Sweep(cut_all, len(x.index) ** 2 * _COST_PER_PAIR)
    if clusterer in (pam, clara) and not _RANDOM_OR_NOISY & options.keys():
        return Sweep(fit_all, len(counts) * len(x.index) ** 2 * _COST_PER_PAIR)
    labellings = fit_all()
    return Sweep(lambda: labellings)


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
) -> Ints:
    if clusterer in (pam, clara):
        return np.asarray(clusterer(x, k, **{**options, "cluster_only": True})) - 1
    rows = np.array(x.variables.T, order="C") if isinstance(x, Table) else x
    labels = read_labels(clusterer(rows, k, **options), "the result of FUNcluster")
    if len(labels) != len(x.index) or labels.hasnans:
        raise ValueError(
            f"FUNcluster must label all {len(x.index)} rows, but for k = {k} it gave "
            f"{labels.count()} labels"
        )
    return _renumbered(labels.to_numpy())


def _renumbered(labels: Any) -> Ints:
    return pd.factorize(labels, sort=True)[0]
