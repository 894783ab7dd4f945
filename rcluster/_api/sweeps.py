"""Calling a user's choice of clusterer for several k, in R's order but in parallel."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._api.objects import names_of
from rcluster._api.sourced import labels_of_source
from rcluster._inputs.held import hold
from rcluster._inputs.names import Names
from rcluster._inputs.public import record_of
from rcluster._inputs.table import Table, read_table
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.kmeans import Kmeans
from rcluster._results.labels import read_labels
from rcluster._results.measure import Measure
from rcluster._runtime.arrays import Ints
from rcluster._runtime.memory import require_memory
from rcluster._sources.blockwise import all_held
from rcluster._sources.opening import Rows, lives_outside_memory, open_rows
from rcluster._sources.weights import split_weights, weights_column

Clusterer = Callable[..., Any]

_COST_PER_PAIR = 300
_RANDOM_OR_NOISY = {"medoids", "nstart", "variant", "rngR", "trace", "trace_lev"}


class Sweep(NamedTuple):
    """Fits that have taken what they need from R's stream, and can be finished on any thread."""

    finish: Callable[[], Ints]  # gives a row of labels, numbered from 0 without gaps, for each k
    cost: float = 0  # in the units of `run_blocks`
    report: Callable[[], None] = lambda: None  # then gives the warnings, on the calling thread
    measure: Measure | None = None  # unless the fits are R's, which scores the rows as given

    def scored(self, table: Table) -> Table:
        """Return the rows of `table` in the units in which the fits are to be scored."""
        return table if self.measure is None else self.measure.as_clustered(table, "x")


class Request(NamedTuple):
    """Fits that are wanted of one clusterer."""

    clusterer: Clusterer
    x: Table | Dissimilarity
    counts: Sequence[int]
    options: Mapping[str, Any]
    advance: Callable[[int], None] = lambda _: None  # hears of each finished fit

    @property
    def pair_cost(self) -> int:
        """The cost of a fit that meets all pairs, in the units of `run_blocks`."""
        return len(names_of(self.x)) ** 2 * _COST_PER_PAIR


def reads_sources(clusterer: Clusterer) -> bool:
    """Tell whether a clusterer is one of those that take files, and a choice of their columns."""
    return bool(record_of(clusterer)) and "columns" in inspect.signature(clusterer).parameters


def read_rows(x: Any, clusterer: Clusterer, options: dict[str, Any]) -> Table:
    """Read the rows of a sweep, taking the names of columns out of the clusterer's options."""
    columns = column = None
    if reads_sources(clusterer):
        columns, column = options.pop("columns", None), weights_column(options.get("weights"))
    if lives_outside_memory(x):
        rows = open_rows(x, "x", columns=columns, weights=column)
        x, weights = all_held(rows, "large_kmeans and clara need no copy"), rows.weights
    elif column is not None:
        x, weights = split_weights(hold(x, "x"), column, columns)
    elif columns is not None:
        x = hold(x, "x").chosen(columns)
    if column is not None:
        options["weights"] = weights
    return read_table(x)


def sweep_of_source(request: Request, rows: Rows) -> tuple[Ints, Kmeans | None]:
    """Cluster `rows` where they lie; return the labellings, and the last fit if it is k-means."""
    _require_room(*(shape := (len(request.counts), len(rows.names))))
    labellings = np.empty(shape, np.int32)
    for labelling, k in zip(labellings, request.counts, strict=True):
        fit = request.clusterer(request.x, k, **request.options)
        labelling[:] = renumbered(labels_of_source(fit, "FUNcluster", rows).values.to_numpy())
        request.advance(1)
    return labellings, fit if isinstance(fit, Kmeans) else None


def _require_room(count: int, n: int) -> None:
    require_memory(32 * n * count, f"{count:,} clusterings", "try fewer k")


def begin_sweep(request: Request) -> Sweep:
    """Start to cluster into each number of groups, in the way that the clusterer's record says."""
    _require_room(len(request.counts), len(names_of(request.x)))
    record = record_of(request.clusterer)
    return record.sweep(request) if record and record.sweep else sweep_on_array(request)


def sweep_on_array(request: Request) -> Sweep:
    """Call a foreign clusterer at once, giving it a fresh array each time."""
    x = request.x
    if isinstance(x, Dissimilarity):
        return sweep_on_table(request)
    return _done(request, lambda: np.array(x.variables.T, order="C"), Names.of(pd.RangeIndex(x.n)))


def sweep_on_table(request: Request) -> Sweep:
    """Call a clusterer at once on the rows as they are, with their names."""
    return _done(request, lambda: request.x, names_of(request.x))


def sweep_of_medoids(request: Request) -> Sweep:
    """Put the fits off, so that they can run in parallel, unless they draw numbers or print."""
    clusterer, x, counts, options, advance = request

    def finish() -> Ints:
        labellings = np.empty((len(counts), len(names_of(x))), np.int32)
        for labelling, k in zip(labellings, counts, strict=True):
            labelling[:] = clusterer(x, k, **{**options, "cluster_only": True})
            advance(1)
        return labellings - 1

    if _RANDOM_OR_NOISY & options.keys():
        return Sweep(finish().view)
    return Sweep(finish, len(counts) * request.pair_cost)


def renumbered(labels: Any) -> Ints:
    """Number labels from 0 without gaps."""
    return pd.factorize(labels, sort=True)[0]


def _done(request: Request, given: Callable[[], Any], rows: Names) -> Sweep:
    labellings, measure = np.empty((len(request.counts), len(rows)), np.int32), None
    for labelling, k in zip(labellings, request.counts, strict=True):
        fit = request.clusterer(given(), k, **request.options)
        labels = read_labels(fit, "the result of FUNcluster")
        if len(labels.rows) != len(rows) or labels.values.hasnans:
            raise ValueError(
                f"FUNcluster must label all {len(rows)} rows, but for k = {k} it gave "
                f"{labels.values.count()} labels"
            )
        labelling[:] = renumbered(labels.in_order_of(rows, in_r=False).values.to_numpy())
        measure = labels.measure if isinstance(fit, Kmeans) and fit.history is not None else None
        request.advance(1)
    return Sweep(lambda: labellings, measure=measure)
