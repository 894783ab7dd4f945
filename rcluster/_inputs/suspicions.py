"""Warnings about a table that is usable, but may not be what was meant."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rcluster._inputs.table import Table
from rcluster._runtime.conditions import RWarning, warn


def warn_if_distances(table: Table, advice: str) -> None:
    """Warn if the rows form a symmetric, non-negative matrix with a zero diagonal."""
    matrix = table.variables
    if (
        len(matrix) == table.n > 2
        and not matrix.diagonal().any()
        and 0 == matrix.min() < matrix.max()
        and np.allclose(matrix, matrix.T, atol=0)
    ):
        warn(f"'x' looks like a distance matrix but is taken as rows of data; {advice}")


def warn_of_binary_columns(table: Table, numeric: Iterable[int]) -> None:
    """Give the warning of R's ``daisy`` about numeric columns with just two values."""
    if table.n > 9:
        binary = [str(j + 1) for j in numeric if pd.Series(table.variables[j]).nunique() == 2]
        if binary:
            warn(f"binary variable(s) {', '.join(binary)} treated as interval scaled", RWarning)
