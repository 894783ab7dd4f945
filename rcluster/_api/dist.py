"""R's ``dist`` and ``as.dist``, and the spaces that other functions get from the same inputs."""

import math
from typing import Any

import numpy as np

from rcluster._algorithms.distance import spaces
from rcluster._algorithms.distance.given import Given, given_condensed, given_matrix, lower_triangle
from rcluster._algorithms.distance.rows import dist_rows
from rcluster._algorithms.distance.storage import to_condensed
from rcluster._inputs.arguments import choice
from rcluster._inputs.dissimilarities import read_dissimilarities
from rcluster._inputs.lookalikes import warn_if_condensed, warn_of_empty_columns
from rcluster._inputs.names import Names
from rcluster._inputs.public import public
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_powers
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._runtime.conditions import RWarning, warn

METHODS = {
    "euclidean": spaces.EUCLIDEAN,
    "maximum": spaces.MAXIMUM,
    "manhattan": spaces.MANHATTAN,
    "canberra": spaces.CANBERRA,
    "binary": spaces.BINARY,
    "minkowski": spaces.MINKOWSKI,
}


@public("stats", repeats_warnings=True)
def dist(
    x: Any, method: str = "euclidean", diag: bool = False, upper: bool = False, p: float = 2
) -> Dissimilarity:
    """Compute the distances between the rows of `x`, to the last bit as R's ``dist`` does.

    Parameters
    ----------
    x : array-like of shape (n, n_variables)
        A variable that is missing in either row is left out, and the sum scaled up to match.
    method : {"euclidean", "maximum", "manhattan", "canberra", "binary", "minkowski"}
    diag, upper : bool
        Whether printing shows the diagonal, and the upper triangle.
    p : float
        The Minkowski power.

    Returns
    -------
    Dissimilarity

    Examples
    --------
    >>> rc.dist([[0, 0], [3, 4]]).values
    array([5.])
    """
    method = dist_method("method", method)
    table = read_table(x)
    warn_if_condensed(x)
    alternative = "pam, clara and silhouette(labels, data=x) work from the rows themselves"
    values = to_condensed(space_of_rows(table, method, p), alternative)
    power = float(p) if method == "minkowski" else None
    return Dissimilarity(values, table.rows, method, power, Diag=diag, Upper=upper)


@public("stats", "as.dist")
def as_dist(m: Any, diag: bool = False, upper: bool = False) -> Dissimilarity:
    """Take the lower triangle of a square matrix as dissimilarities, as R's ``as.dist`` does.

    Parameters
    ----------
    m : array-like of shape (n, n) or (n * (n - 1) / 2,)
        A matrix that is not symmetric, or that looks like similarities, gives a warning. A vector
        is taken to be in SciPy's condensed order.
    diag, upper : bool
        Whether printing shows the diagonal, and the upper triangle.

    Returns
    -------
    Dissimilarity

    Examples
    --------
    >>> rc.as_dist([[0, 1, 2], [1, 0, 3], [2, 3, 0]]).values
    array([1., 2., 3.])
    """
    if isinstance(m, Dissimilarity):
        return m._with(Diag=diag or m.Diag, Upper=upper or m.Upper)
    return dissimilarity_of(m, "m", declared=True)._with(Diag=diag, Upper=upper)


def dissimilarity_of(x: Any, name: str, declared: bool = False) -> Dissimilarity:
    """Take in a `Dissimilarity`, or copy a square matrix or a condensed vector into one."""
    if isinstance(x, Dissimilarity):
        return x
    values, rows = read_dissimilarities(x, name, declared)
    condensed = values.copy() if values.ndim == 1 else to_condensed(lower_triangle(values))
    return Dissimilarity(condensed, rows)


def dist_method(name: str, method: str, also: tuple[str, ...] = ()) -> str:
    """Complete the name of one of `METHODS`; R also takes "euclidian".

    `also` lists the methods that the caller handles itself, for the message.
    """
    misspelt = isinstance(method, str) and len(method) > 6 and "euclidian".startswith(method)
    return choice(name, "euclidean" if misspelt else method, METHODS, also)


def space_of_rows(table: Table, method: str, p: float = 2) -> spaces.Rows:
    """Return the space in which the rows of `table` have the distances that `dist` gives."""
    all_finite = check_powers(table, power_of(method, p))
    if method not in ("binary", "maximum") and not all_finite:
        warn_of_empty_columns(table)
    if method == "binary" and not all_finite:
        has_partner = np.count_nonzero(~np.isnan(table.variables), axis=1) > 1
        if (np.isinf(table.variables).any(axis=1) & has_partner).any():
            warn("treating non-finite values as NA", RWarning)
    return dist_rows(table.columns, table.n, METHODS[method], float(p), all_finite)


def power_of(method: str, p: float) -> float | None:
    """Return the power above 1 to which `method` raises a gap, if any; refuse an invalid `p`."""
    if method == "minkowski" and not 0 < p < math.inf:
        raise ValueError(f"distance(): invalid p; it must be positive and finite, not {p}")
    return {"euclidean": 2, "minkowski": p if p > 1 else None}.get(method)


def given_dissimilarities(x: Any, name: str) -> tuple[Given, Names]:
    """Take in a `Dissimilarity`, a square matrix or a condensed vector, without a copy."""
    if isinstance(x, Dissimilarity):
        values, rows = x.values, x._rows
    else:
        values, rows = read_dissimilarities(x, name)
    return given_condensed(values, len(rows)) if values.ndim == 1 else given_matrix(values), rows
