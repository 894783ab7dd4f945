"""The rows' weights."""

from typing import Any

import numpy as np

from rcluster._inputs.arguments import real_numbers
from rcluster._inputs.held import Held
from rcluster._inputs.names import Names, matched, positions
from rcluster._inputs.table import read_table
from rcluster._runtime.arrays import Floats

_GREATEST = 1e150


def weights_column(weights: Any) -> str | None:
    """Return the column that the argument `weights` names, if it does."""
    return weights if isinstance(weights, str) else None


def split_weights(held: Held, column: str, columns: Any) -> tuple[Held, Floats]:
    """Return the chosen `columns`, by default all the others, and the weights in `column`."""
    place = positions("weights", [column], held.columns)
    others = held.select(np.delete(np.arange(held.shape[1]), place))
    weights = read_table(held.select(place)).variables[0]
    return others if columns is None else held.chosen(columns), weights


def read_weights(weights: Any, rows: Names, name: str) -> Floats:
    """Return a weight for each of `rows`, or for None an empty array."""
    if weights is None:
        return np.empty(0)
    if isinstance(weights, str):
        raise TypeError(f"'{name}' can name a column only of a frame or a Parquet file")
    values = real_numbers(name, matched(weights, rows, "The weights and the rows", in_r=False))
    if values.shape != (len(rows),):
        raise ValueError(f"'{name}' must be a vector of {len(rows):,}, not of shape {values.shape}")
    faulty = np.flatnonzero(~(np.isfinite(values) & (values >= 0)))
    if faulty.size:
        raise ValueError(
            f"'{name}' must be finite and not negative, unlike {rows.describe(faulty)}"
        )
    if not values.any():
        raise ValueError(f"the weights in '{name}' are all zero")
    if values.max() > _GREATEST:
        raise ValueError(f"'{name}' reach {values.max():.0e}, so their sums overflow; rescale them")
    return values
