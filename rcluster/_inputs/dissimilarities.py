"""Taking in dissimilarities that come as a square matrix or a condensed vector."""

import math
from typing import Any

import numpy as np

from rcluster._inputs.held import hold
from rcluster._inputs.names import Names, matching
from rcluster._inputs.table import read_table
from rcluster._runtime.arrays import Floats
from rcluster._runtime.conditions import warn

_MOST_INSPECTED = 200  # objects; a mistaken matrix is mistaken throughout
_ROUNDING = 1e-4  # of the largest entry: what float32, or a few printed decimals, can lose


def objects_in_pairs(pairs: int) -> int | None:
    """Return the number of objects that have so many pairs, if there is one."""
    n = (1 + math.isqrt(1 + 8 * pairs)) // 2
    return n if n * (n - 1) // 2 == pairs else None


def read_dissimilarities(x: Any, name: str, declared: bool = False) -> tuple[Floats, Names]:
    """Return a square matrix or a condensed vector, perhaps not a copy, and the objects' names.

    With `declared`, the user has said that whatever lies below the diagonal is meant.
    """
    held = hold(x, name)
    rows, columns = held.shape
    if rows == columns:
        order = matching(held.columns, held.rows, f"The columns and the rows of '{name}'")
        held = held if isinstance(order, slice) else held.select(order)
    if isinstance(held.values, np.ndarray):
        values = held.values.astype(np.float64, copy=False)
    elif (held.values.dtypes == np.float64).all():
        values = held.values.to_numpy()
    else:
        values = read_table(held, name).variables.T

    if columns == 1 and np.ndim(x) == 1:
        if n := objects_in_pairs(rows):
            return np.ascontiguousarray(values[:, 0]), Names.numbered(n)
        problem = f"no number of objects has {rows} pairs"
    elif rows == columns:
        _check_matrix(values, name, declared)
        is_named_by_header = held.columns.is_named and not held.rows.is_named
        return values, held.columns if is_named_by_header else held.rows
    else:
        problem = f"it is a non-square matrix, {rows} x {columns}"
    raise ValueError(
        f"'{name}' is not and cannot be converted to class \"dissimilarity\": {problem}"
    )


def _check_matrix(matrix: Floats, name: str, declared: bool) -> None:
    """Refuse, or warn of, a matrix whose lower triangle can hardly be the distances meant."""
    every = 1 + len(matrix) // _MOST_INSPECTED
    part = np.nan_to_num(matrix[::every, ::every], posinf=0, neginf=0)
    part /= np.abs(part).max(initial=0) or 1
    is_below = np.tri(len(part), k=-1, dtype=bool)
    below, above = part[is_below], part.T[is_below]
    if above.any() and not below.any():
        raise ValueError(
            f"'{name}' is filled only above its diagonal, but as in R the part below is read; "
            f"pass {name}.T"
        )
    if above.any() and (np.abs(below - above) > _ROUNDING).any():
        warn(f"'{name}' is not symmetric; as in R, only the part below its diagonal is used")
    elif below.size and part.diagonal().mean() > max(below.mean(), _ROUNDING):
        problem = (
            f"'{name}' looks like similarities: its objects are farther from themselves than from "
            "others. For correlations r, the distances are 1 - r"
        )
        if not declared:
            raise ValueError(f"{problem}. as_dist({name}) takes the matrix as it is")
        warn(problem)
