"""The rows or variables that a figure of principal components shows, with their measures."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rcluster._api.components import tables_of
from rcluster._inputs.names import Names, positions
from rcluster._plot.figure import plain
from rcluster._results.components import Components
from rcluster._results.labels import read_labels
from rcluster._runtime.arrays import Ints


def items_of(fit: Components, of_rows: bool, axes: Ints, uses_cos2: bool) -> pd.DataFrame:
    """Return each item's name, coordinates, and cos2 and contribution over the `axes`."""
    tables, weights = tables_of(fit, of_rows, uses_cos2), fit._decomposition().variances[axes]
    names, places = fit._rows if of_rows else fit._schema.names, tables.coord.to_numpy()[:, axes]
    columns = {
        "name": names.or_numbers.to_flat_index().astype(str).array,
        "x": places[:, 0],
        "y": places[:, -1],
        "coord": np.square(places).sum(axis=1),
        "cos2": tables.cos2.to_numpy()[:, axes].sum(axis=1),
        "contrib": tables.contrib.to_numpy()[:, axes] @ weights / weights.sum(),
    }
    return pd.DataFrame(columns, names.index.set_names([None] * names.index.nlevels))


def kept_axes(fit: Components, axes: Any) -> Ints:
    """Turn the numbers of components into positions."""
    return positions("axes", axes, Names.numbered(fit._decomposition().vectors.shape[1]))


def per_item(paint: Any, rows: Names, name: str, is_groups: bool) -> Any:
    """Return numbers for a gradient, or categories for groups."""
    labels = read_labels(paint, name)
    if len(labels.rows) != len(rows):
        raise ValueError(
            f"the {name} has {len(labels.rows)} values for {len(rows)} rows or variables"
        )
    values = labels.in_order_of(rows).values
    if values.dtype.kind in "iuf" and not is_groups and labels.noise is None:
        return values.to_numpy(np.float64, na_value=np.nan)
    groups = pd.Categorical(values).as_unordered().remove_unused_categories()
    return groups if groups.categories.dtype.kind in "iufb" else groups.rename_categories(plain)


def selected(items: pd.DataFrame, selection: Mapping[str, Any]) -> pd.DataFrame:
    """Keep the items that R's ``select.ind`` or ``select.var`` would."""
    if unknown := selection.keys() - {"name", "cos2", "contrib"}:
        raise ValueError(f"a selection is by name, cos2 or contrib, not by {unknown.pop()!r}")
    if (names := selection.get("name")) is not None:
        places = (
            pd.Index([*map(str, np.ravel(names))]).unique().get_indexer(pd.Index(items["name"]))
        )
        items = items.iloc[np.flatnonzero(places >= 0)[places[places >= 0].argsort(kind="stable")]]
    for measure in ("cos2", "contrib"):
        if (amount := selection.get(measure)) is not None:
            if measure == "cos2" and amount <= 1:
                items = items[items["cos2"] >= amount]
            else:
                items = items.sort_values(measure, ascending=False, kind="stable").head(int(amount))
    if items.empty:
        raise ValueError(
            "There are no observations that meet the selection; lower cos2, or check the names"
        )
    return items
