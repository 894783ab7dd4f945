"""Input that is usable as it is, but looks like another kind that may have been meant."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.distance.spaces import first_pair
from rcluster._inputs.dissimilarities import objects_in_pairs
from rcluster._inputs.names import Names
from rcluster._inputs.table import Table
from rcluster._inputs.value_checks import describe_empty
from rcluster._runtime.arrays import Bools
from rcluster._runtime.conditions import RWarning, warn

_OBJECTS_INSPECTED = 20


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


def refuse_if_condensed(x: Any, as_distances: str = "as_dist(x)") -> None:
    """Refuse an array that could be SciPy's condensed distances as well as one variable.

    If only its length is that of distances, it is taken as a variable, with a warning.
    """
    if n := _objects_if_condensed(x):
        doubt = (
            f"'x' is ambiguous: its {len(x):,} values could be the condensed distances between "
            f"{n:,} objects, or one variable. Pass {as_distances} for distances, and x[:, None] "
            "for a variable"
        )
        if _form_triangles(x, n):
            raise ValueError(doubt)
        warn(f"{doubt}, as which it is taken")


def warn_if_condensed(x: Any) -> None:
    """Where only rows are taken, warn of an array that seems to be condensed distances."""
    if (n := _objects_if_condensed(x)) and n > 3 and _form_triangles(x, n):
        warn(
            f"'x' looks like the condensed distances between {n:,} objects, but is taken as one "
            "variable; pam(as_dist(x), k) clusters distances, and x[:, None] is plainly a variable"
        )


def warn_of_empty_columns(table: Table) -> None:
    """Warn that columns without any value make all the distances greater."""
    warn_if_empty(table.schema.names, np.isnan(table.variables).all(axis=1))


def warn_if_empty(columns: Names, is_empty: Bools) -> None:
    """Do what `warn_of_empty_columns` does, given which those are."""
    if is_empty.any() and not is_empty.all():
        warn(
            f"{describe_empty(columns, np.flatnonzero(is_empty))}. As in R, every distance is "
            "scaled up to make up for that"
        )


def _objects_if_condensed(x: Any) -> int | None:
    is_vector = type(x) is np.ndarray and x.ndim == 1 and x.size > 2 and x.dtype.kind in "iuf"
    n = objects_in_pairs(x.size) if is_vector else None
    return n if n and x.min() >= 0 else None


def _form_triangles(condensed: Any, n: int) -> bool:
    """Test the first objects. Roots are taken, so that squared and cosine distances pass too."""
    low, high = np.triu_indices(m := min(n, _OBJECTS_INSPECTED), 1)
    sides = np.zeros((m, m))
    sides[low, high] = sides[high, low] = np.sqrt(condensed[first_pair(n, low) + high - low - 1])
    is_varied = condensed.min() < 0.99 * condensed.max()  # nearly equal values pass in any case
    return bool(is_varied and (sides <= 1.001 * (sides[:, None] + sides).min(axis=2)).all())


def warn_of_binary_columns(table: Table, numeric: Iterable[int]) -> None:
    """Give the warning of R's ``daisy`` about numeric columns with just two values."""
    if table.n > 9:
        binary = [str(j + 1) for j in numeric if pd.Series(table.variables[j]).nunique() == 2]
        if binary:
            warn(f"binary variable(s) {', '.join(binary)} treated as interval scaled", RWarning)
