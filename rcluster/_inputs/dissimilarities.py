"""Taking in dissimilarities that come as a square matrix or a condensed vector."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rcluster._inputs.names import has_names, same_names_reordered
from rcluster._inputs.table import as_frame_or_array, read_table
from rcluster._runtime.arrays import Floats


def read_dissimilarities(x: Any, name: str) -> tuple[Floats, pd.Index]:
    """Return a square matrix or a condensed vector, perhaps not a copy, and the objects' index."""
    source = as_frame_or_array(x, name)
    if isinstance(source, np.ndarray):
        values = source.astype(np.float64, copy=False)
    elif (source.dtypes == np.float64).all():
        values = source.to_numpy()
    else:
        values = read_table(source, name).variables.T
    rows, columns = values.shape

    if columns == 1 and np.ndim(x) == 1:
        n = (1 + math.isqrt(1 + 8 * rows)) // 2
        if n * (n - 1) // 2 == rows:
            return np.ascontiguousarray(values[:, 0]), pd.RangeIndex(n)
        problem = f"no number of objects has {rows} pairs"
    elif rows != columns:
        problem = f"it is a non-square matrix, {rows} x {columns}"
    elif isinstance(source, np.ndarray):
        return values, pd.RangeIndex(rows)
    elif same_names_reordered(source.columns, source.index) is None:
        return values, (source.index if has_names(source.index) else source.columns).copy()
    else:
        problem = f"its columns are not in the order of its rows; use {name}[{name}.index]"
    raise ValueError(
        f"'{name}' is not and cannot be converted to class \"dissimilarity\": {problem}"
    )
