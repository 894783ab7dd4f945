"""A column of equally long lists, such as embeddings, stands for a matrix."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._inputs.arguments import real_numbers
from rcluster._inputs.held import Held
from rcluster._inputs.names import Names


def spread_lists(held: Held, name: str, wanted: str | None = None) -> tuple[Held, str | None]:
    """Spread out a column of lists that is alone or `wanted`; return its name too, if any."""
    if not isinstance(held.values, pd.DataFrame):
        return held, None
    if wanted is not None and wanted in held.columns.index:
        held = held.chosen([wanted])
    if held.shape[1] != 1 or not holds_lists(column := held.to_frame().iloc[:, 0]):
        return held, None
    matrix, label = matrix_of_lists(column, held.rows, name), held.columns.index[0]
    spread = Held(matrix, held.rows, Names.numbered(matrix.shape[1]))
    return spread, label if isinstance(label, str) else None


def holds_lists(column: pd.Series) -> bool:
    """Tell by the first value that is not missing."""
    if column.dtype.kind != "O":
        return False
    present = (value for value in column.array if value is not None and value is not pd.NA)
    return isinstance(
        next((v for v in present if v is not np.nan), None), list | tuple | np.ndarray
    )


def matrix_of_lists(column: pd.Series, rows: Names, name: str) -> NDArray[Any]:
    """Give each list a row; a missing one becomes NaN."""
    present = np.flatnonzero(column.notna())
    lists = column.to_numpy()[present]
    lengths = np.array([len(each) if hasattr(each, "__len__") else 1 for each in lists])
    if (uneven := np.flatnonzero(lengths != lengths[0])).size:
        raise ValueError(
            f"a list has {lengths[uneven[0]]} values, not {lengths[0]}, in "
            f"{rows.describe(present[uneven[:1]])} of '{name}'"
        )
    values = np.array(lists.tolist())
    if values.ndim != 2:
        raise TypeError(f"the lists of '{name}' must hold numbers, not further lists")
    values = values if values.dtype.kind in "biuf" else real_numbers(name, values)
    if present.size == len(column):
        return values
    whole = np.full((len(column), values.shape[1]), np.nan, np.result_type(values, np.float32))
    whole[present] = values
    return whole
