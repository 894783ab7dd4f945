"""From a fit and its data to the points that `fviz_cluster` draws."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._algorithms.components import principal_axes
from rcluster._inputs.held import hold
from rcluster._inputs.names import Names, positions
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_values
from rcluster._printing.numbers import format_number, round_like_r
from rcluster._rbase.summation import one_pass_means, root_mean_squares
from rcluster._results.dbscan import Dbscan
from rcluster._results.labels import estimated, is_estimator, partition_in, read_labels
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.conditions import warn


class Projection(NamedTuple):
    """Every row's name, x, y and cluster, with the axis titles. Noise has no cluster."""

    points: pd.DataFrame
    titles: tuple[str, str]
    on_components: bool


def project(fit: Any, data: Any, choose_vars: Any, stand: bool, axes: Sequence[int]) -> Projection:
    """Place the rows in a plane: two variables as they are, more on principal components."""
    own = fit.get("data") if isinstance(fit, Mapping) else None
    if (partition := partition_in(fit)) is not None:
        own = None if isinstance(partition, Dbscan) and data is not None else partition._data
    if own is None and data is None:
        raise ValueError("'data' is required, since this clustering does not hold its rows")
    held = hold(data if own is None else own, "data")
    clusters, rows = _clusters(fit, data, held.rows)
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


def _clusters(fit: Any, data: Any, rows: Names) -> tuple[pd.Categorical, Names]:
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
    labels = labels.in_order_of(rows)
    clusters = pd.Categorical(labels.values).as_unordered()
    if labels.noise is not None:
        clusters = clusters.remove_categories(clusters.categories.intersection(labels.noise))
    if clusters.categories.dtype.kind == "f" and not (clusters.categories.to_numpy() % 1).any():
        clusters = clusters.rename_categories(int)
    return clusters.remove_unused_categories(), labels.rows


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
