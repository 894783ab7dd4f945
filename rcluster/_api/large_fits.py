"""The steps before and after a run that `large_kmeans` and the estimators share."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from rcluster._algorithms.assignment import methods
from rcluster._algorithms.kmeans.runs import OUT_OF_ITERATIONS
from rcluster._algorithms.large_kmeans import run
from rcluster._algorithms.large_kmeans.data import Data
from rcluster._algorithms.large_kmeans.lloyd import Outcome, TooLight
from rcluster._algorithms.large_kmeans.moments import Weighting, find_moments, weighting_of
from rcluster._algorithms.large_kmeans.passes import labels_of
from rcluster._algorithms.scaling import Scaling
from rcluster._algorithms.shards.local import is_sparse_source
from rcluster._algorithms.shards.ranges import Ranges
from rcluster._algorithms.shards.transforms import Transform, new_transform
from rcluster._inputs.names import describe_column
from rcluster._inputs.table import read_table
from rcluster._inputs.value_checks import check_complete, check_spread
from rcluster._results.kmeans import Kmeans
from rcluster._results.measure import Measure
from rcluster._results.nearest_centres import CentreModel
from rcluster._runtime.arrays import Floats
from rcluster._runtime.memory import require_memory
from rcluster._sources.checks import checked_ranges
from rcluster._sources.devices import device_of
from rcluster._sources.opening import Rows, is_sparse

SEEDINGS = {"k-means||": run.PARALLEL, "k-means++": run.PLUS_PLUS, "random": run.RANDOM}
_GREATEST_SUM = 1e290  # leaves room for the exact sums' arithmetic
_BYTES_FOR_CENTRE_VALUE = 96  # the centres in their several forms, with their totals


def prepare(rows: Rows, cosine: bool, scale: str | None = None) -> tuple[Data, Scaling | None]:
    """Check `rows`, and find their transform. For the cosine, a row of zeros gets no weight."""
    n, p = rows.source.shape
    weighting = weighting_of(rows.weights, n)
    transform = new_transform(p, cosine=cosine)
    scaling = None
    if scale is not None:
        scaling = _scaling(rows, weighting, scale)
        transform = new_transform(p, scaling.center, 1 / scaling.scale, cosine)
    ranges = _ranges(rows, transform, weighting)
    if ranges.directionless.size:
        weights = rows.weights.copy() if rows.weights.size else np.ones(n)
        weights[ranges.directionless] = 0
        if not weights.any():
            raise ValueError(f"all the rows of '{rows.name}' are zeros, so none has a direction")
        rows, weighting = rows.weighted(weights), weighting_of(weights, n)
    return Data(rows.source, transform, ranges, weighting), scaling


def require_room(rows: Rows, settings: run.Settings) -> None:
    """Refuse a run that cannot fit in memory."""
    n, p = rows.source.shape
    k = settings.k
    method = settings.method
    batch_size = settings.batch_size
    purpose = f"{k:,} centres of {p:,} columns"
    require_memory(_BYTES_FOR_CENTRE_VALUE * k * p, purpose, "use fewer of either")
    width = 0 if is_sparse_source(rows.source) else p
    if method == methods.ELKAN and width and device_of(rows) == "cpu":
        purpose = f"Elkan's bounds for {n:,} rows and {k:,} clusters"
        require_memory(4 * n * k + 8 * k * k, purpose, "algorithm='auto' gives the same result")
    if method == run.MINIBATCH:
        require_memory(
            batch_size * (32 * width + 200), f"'batch_size' = {batch_size:,}", "lower it"
        )


def given_centres(given: Any, name: str, rows: Rows, data: Data) -> Floats:
    """Read centres from which to start, matching their columns to those of `rows`."""
    table = read_table(given.toarray() if is_sparse(given) else given, name, like=rows.schema)
    check_complete(table, name, squared=False)
    if data.transform.cosine and not table.variables.any(axis=0).all():
        raise ValueError(
            f"a centre in '{name}' is all zeros, so it has no direction for the cosine"
        )
    limit = _largest_value(data.weighting, len(table.variables))
    if (size := np.abs(table.variables).max()) > min(limit, float(np.finfo(rows.source.dtype).max)):
        raise ValueError(f"'{name}' holds values of size {size:.0e}, which overflow")
    return table.variables.T


def best_of(rows: Rows, outcomes: Iterable[Outcome]) -> Outcome:
    """Do the runs, and return the first with the least objective."""
    with naming_light_weights(rows):
        return min(outcomes, key=lambda outcome: outcome.withinss.sum())


@contextmanager
def naming_light_weights(rows: Rows) -> Iterator[None]:
    """Turn `TooLight` into an error about the argument."""
    try:
        yield
    except TooLight:
        raise ValueError(
            "the weights of a whole cluster are below 1e-150, so their products vanish; "
            f"rescale '{rows.weights_name}', or set such ones to 0"
        ) from None


def wrapped(
    rows: Rows, data: Data, outcome: Outcome, scaling: Scaling | None = None, labels: Any = None
) -> Kmeans:
    """Make the result of a run, whose `labels` may be known already."""
    transform, centres, within = data.transform, outcome.centres, float(outcome.withinss.sum())
    if labels is None and rows.lazily is None:
        found = data.source.fold(labels_of, np.append, outcome.plan, centres)
        labels = np.add(found, 1, dtype=np.int64)
    elif labels is None:
        labels = CentreModel.of(transform, centres)._replace(strict=False).labels(rows)
    return Kmeans(
        _labels=labels,
        _rows=rows.names,
        _centres=centres.astype(rows.source.dtype),
        _schema=rows.schema,
        _withinss=outcome.withinss,
        _sizes=outcome.sizes,
        totss=outcome.totss,
        tot_withinss=within,
        betweenss=max(0.0, outcome.totss - within),
        iter=len(outcome.history),
        ifault=None if outcome.converged else OUT_OF_ITERATIONS,
        _transform=transform if transform.cosine or scaling else None,
        _measure=Measure(rows.schema, "cosine" if transform.cosine else "euclidean", scaling),
        _history=np.array(outcome.history).reshape(-1, 2),
        _weights=None if np.array_equal(outcome.weights, outcome.sizes) else outcome.weights,
    )


def _ranges(rows: Rows, transform: Transform, weighting: Weighting) -> Ranges:
    """Find the ranges of the transformed rows, and refuse any whose squares cannot be added up."""
    ranges, weights = checked_ranges(rows, transform), f"'{rows.weights_name}'"
    if (size := ranges.largest.max()) > _largest_value(weighting, ranges.lows.size):
        column = describe_column(rows.schema.names, int(ranges.largest.argmax()), rows.name)
        weighted = f" under these {weights}" if weighting.heaviest > 1 else ""
        raise ValueError(
            f"{column} holds values of size {size:.0e}, whose squares{weighted} overflow; rescale "
            "it, or if they mark missing values, drop those rows or give them a weight of 0"
        )
    spread = (ranges.highs - ranges.lows).max()
    check_spread(spread, power=2, name=rows.name)
    if spread and spread * math.sqrt(weighting.heaviest) < 1e-150:
        raise ValueError(f"{weights} are so small that the weighted squares vanish; rescale them")
    return ranges


def _largest_value(weighting: Weighting, p: int) -> float:
    return math.sqrt(_GREATEST_SUM / (p * max(1.0, weighting.total)))


def _scaling(rows: Rows, weighting: Weighting, scale: str) -> Scaling:
    """Find the scaling. A constant column is divided by infinity, and so becomes 0."""
    if is_sparse_source(rows.source):
        raise TypeError(
            "'scale' would make sparse rows dense; divide the columns beforehand instead, as "
            "scikit-learn's MaxAbsScaler does"
        )
    ranges = _ranges(rows, new_transform(len(rows.schema.names)), weighting)
    shift, spread = ranges.lows, ranges.highs - ranges.lows
    if (tiny := np.flatnonzero((spread > 0) & (spread < 1e-140))).size:
        column = describe_column(rows.schema.names, int(tiny[0]), rows.name)
        raise ValueError(f"the squares of {column} vanish; rescale it")
    if scale == "standard":
        (shift, squares), n = find_moments(rows.source, ranges, weighting), len(weighting.counted)
        spread = np.sqrt(squares * n / max(1, n - 1))
    return Scaling(shift, np.where(spread > 0, spread, np.inf), np.c_[ranges.lows, ranges.highs])
