"""factoextra's distances, which add three correlations to those of `dist`."""

from typing import Any

import pandas as pd

from rcluster._algorithms.distance.correlation import kendall_distances, pearson_distances
from rcluster._api.dist import dist, dist_method
from rcluster._api.scale import scale
from rcluster._inputs.public import public
from rcluster._inputs.table import read_table
from rcluster._inputs.value_checks import check_values
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._runtime.conditions import RWarning, warn

CORRELATIONS = ("pearson", "spearman", "kendall")


@public("factoextra")
def get_dist(
    x: Any, method: str = "euclidean", stand: bool = False, *, p: float = 2
) -> Dissimilarity:
    """Compute distances between rows, as factoextra's ``get_dist`` does.

    Parameters
    ----------
    x : array-like of shape (n, n_variables)
    method : str
        A method of `dist`, or "pearson", "spearman" or "kendall" for 1 minus the correlation
        between two rows. A row that is constant or has a missing value has no correlation.
    stand : bool
        Whether to apply `scale` first.
    p : float
        The Minkowski power.

    Returns
    -------
    Dissimilarity

    Examples
    --------
    >>> rc.get_dist([[1, 2, 3], [2, 4, 9], [3, 2, 1]], "spearman").values
    array([0., 2., 2.])
    """
    if stand:
        x = scale(x)
    if method not in CORRELATIONS:
        return dist(x, dist_method("method", method, also=CORRELATIONS), p=p)
    table = read_table(x)
    check_values(table, squared=method == "pearson")
    rows = table.variables.T
    if rows.shape[1] < 2:
        raise ValueError("a correlation between rows needs at least two columns")
    if table.n > 1 and (rows.min(axis=1) == rows.max(axis=1)).any():
        warn("the standard deviation is zero", RWarning)
    if method == "kendall":
        return Dissimilarity(kendall_distances(table.columns, table.n), table.rows)
    if method == "spearman":
        rows = pd.DataFrame(rows).rank(axis=1).to_numpy()
    return Dissimilarity(pearson_distances(rows), table.rows)
