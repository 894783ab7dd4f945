"""From a fit and its data to the points that `fviz_cluster` draws."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._algorithms.components import principal_axes
from rcluster._algorithms.quality.sampled_silhouette import drawn_rows
from rcluster._algorithms.shards.source import take
from rcluster._api.sourced import labels_of_source, open_as_fitted
from rcluster._inputs.held import Held, hold
from rcluster._inputs.lists import spread_lists
from rcluster._inputs.names import Names, positions
from rcluster._inputs.table import Table, fitted_columns, read_table
from rcluster._inputs.value_checks import check_values
from rcluster._printing.numbers import format_number, round_like_r
from rcluster._rbase.summation import one_pass_means, root_mean_squares
from rcluster._results.dbscan import Dbscan
from rcluster._results.kmeans import Kmeans
from rcluster._results.labels import (
    Labels,
    estimated,
    is_estimator,
    measure_of,
    partition_in,
    read_labels,
)
from rcluster._results.measure import Measure
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.conditions import warn
from rcluster._sources.blockwise import all_held
from rcluster._sources.keeping import fits_in_memory
from rcluster._sources.opening import lives_outside_memory, open_rows

_COPIES = 6  # of the rows, on their way to a figure


class Projection(NamedTuple):
    """Every row's name, x, y and cluster, with the axis titles. Noise has no cluster."""

    points: pd.DataFrame
    titles: tuple[str, str]
    on_components: bool


def project(
    fit: Any,
    data: Any,
    choose_vars: Any,
    stand: bool,
    axes: Sequence[int],
    sampling: tuple[int | None, int],
) -> Projection:
    """Place the rows in a plane: two variables as they are, more on principal components.

    `sampling` is the size and the seed of the sample that stands for rows too many for memory.
    """
    own = fit.get("data") if isinstance(fit, Mapping) else None
    if (partition := partition_in(fit)) is not None:
        own = None if isinstance(partition, Dbscan) and data is not None else partition._data
    if own is None and data is None:
        raise ValueError("'data' is required, since this clustering does not hold its rows")
    given, measure = data if own is None else own, measure_of(fit)
    if lives_outside_memory(given):
        is_matrix = hasattr(given, "dtype") or str(given).endswith(".npy")
        columns = None if is_matrix or (measure and measure.schema.list_column) else choose_vars
        held, labels = _from_source(fit, given, measure, columns, *sampling)
        choose_vars = choose_vars if columns is None else None
    else:
        held = _variables(
            hold(given, "data"),
            measure if choose_vars is None else None,
            isinstance(partition, Kmeans) and partition.history is not None,
        )
        labels = _labels(fit, data, held.rows)
    clusters, rows = _clusters(labels), labels.rows
    if not held.columns.is_named:
        held = replace(held, columns=Names.of(pd.Index([f"V{j}" for j in held.columns.or_numbers])))
    held = held.chosen(choose_vars, "choose_vars")
    if held.shape[1] < 2:
        raise ValueError("a cluster plot needs at least two columns of 'data'")
    (x, y), titles = _coordinates(read_table(held, "data"), stand, axes)
    names = held.rows.or_numbers.to_flat_index().astype(str).array
    columns = {"name": names, "x": x, "y": y, "cluster": clusters}
    # A named index could be mistaken for a column.
    points = pd.DataFrame(columns, copy=False).set_axis(
        rows.index.set_names([None] * rows.index.nlevels)
    )
    return Projection(points, titles, held.shape[1] > 2)


def _from_source(
    fit: Any, x: Any, measure: Measure | None, columns: Any, size: int | None, seed: int
) -> tuple[Held, Labels]:
    if columns is None:
        rows, is_fitted = open_as_fitted(x, "data", measure)
    else:
        rows, is_fitted = open_rows(x, "data", columns=columns), False
    labels, n = labels_of_source(fit, "object", rows, is_fitted), len(rows.names)
    if size is None or size >= n or fits_in_memory(rows.source, _COPIES):
        return all_held(rows, "pass max_points, and only so many are read"), labels
    warn(f"the {n:,} rows do not fit in memory, so the whole figure rests on {size:,} of them")
    sample = drawn_rows(n, size, seed)
    held = Held(take(rows.source, sample).rows, rows.names_at(sample), rows.schema.names)
    return held, labels._replace(values=labels.values.iloc[sample], rows=held.rows)


def _variables(held: Held, measure: Measure | None, is_ours_alone: bool) -> Held:
    """Pick the fit's columns from a wider frame, unless R would draw all of that."""
    if measure is not None and isinstance(held.values, pd.DataFrame):
        is_numeric = all(dtype.kind in "biuf" for dtype in held.values.dtypes)
        if is_ours_alone or not is_numeric:
            with suppress(ValueError):
                return fitted_columns(held, "data", measure.schema)[0]
    return spread_lists(held, "data")[0]


def _labels(fit: Any, data: Any, rows: Names) -> Labels:
    if is_estimator(fit) and not hasattr(fit, "labels_"):
        if not hasattr(fit, "predict"):
            raise ValueError(f"this {type(fit).__name__} has not been fitted")
        labels = estimated(fit.predict(data), None, "object")
    else:
        labels = read_labels(fit, "object")
    if len(labels.rows) != len(rows):
        raise ValueError(
            f"there are {len(labels.rows)} cluster labels for {len(rows)} rows of 'data'"
        )
    return labels.in_order_of(rows)


def _clusters(labels: Labels) -> pd.Categorical:
    clusters = pd.Categorical(labels.values).as_unordered()
    if labels.noise is not None:
        clusters = clusters.remove_categories(clusters.categories.intersection(labels.noise))
    if clusters.categories.dtype.kind == "f" and not (clusters.categories.to_numpy() % 1).any():
        clusters = clusters.rename_categories(int)
    return clusters.remove_unused_categories()


def _coordinates(table: Table, stand: bool, axes: Sequence[int]) -> tuple[Floats, tuple[str, str]]:
    variables, names = table.variables, table.schema.names
    complete: Any = slice(None)
    if check_values(table, squared=True, name="data"):
        complete = ~np.isnan(variables).any(axis=0)
        left_out = table.rows.describe(np.flatnonzero(~complete))
        if complete.sum() < 2:
            raise ValueError(f"nothing can be drawn, because of missing values in {left_out}")
        warn(f"{(~complete).sum()} rows with missing values are not drawn: {left_out}")
    if len(names) == 2:
        x, y = map(str, names.index)
        return _standardised(variables, names) if stand else variables, (x, y)

    variables = variables[:, complete]
    variables = _standardised(variables, names) if stand else variables
    values, vectors = principal_axes(variables.T)
    chosen = positions("axes", axes, Names.numbered(values.size))
    if chosen.size != 2:
        raise ValueError(f"'axes' must name two components, not {chosen.size}")
    coordinates = np.full((2, table.n), np.nan)
    coordinates[:, complete] = vectors[:, chosen].T @ variables
    shares = 100 * values**2 / ((values**2).sum() or 1)
    return coordinates, axis_titles(shares, chosen)


def axis_titles(shares: Floats, chosen: Ints) -> tuple[str, str]:
    """Name two components by their number and their percentage of the variance."""
    x, y = (f"Dim{j + 1} ({format_number(round_like_r(shares[j], 1))}%)" for j in chosen)
    return x, y


def _standardised(variables: Floats, names: Names) -> Floats:
    constant = np.fmax.reduce(variables, axis=1) == np.fmin.reduce(variables, axis=1)
    if constant.any():
        warn(f"constant, and so left at 0: {names.describe(np.flatnonzero(constant), 'column')}")
    variables -= one_pass_means(variables)[:, None]
    variables /= np.where(constant, np.inf, root_mean_squares(variables))[:, None]
    return variables
