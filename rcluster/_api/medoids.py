"""The medoids of a given partition."""

from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.distance.storage import condensed_subset
from rcluster._api.dist import as_dist
from rcluster._api.pam import pam
from rcluster._inputs.labels import in_order_of, read_labels
from rcluster._inputs.signatures import checks_types
from rcluster._inputs.table import read_table
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._runtime.arrays import Ints


@checks_types
def medoids(
    x: Any,
    clustering: Any,
    diss: bool | None = None,
    USE_NAMES: bool = False,
    *,
    metric: str = "euclidean",
    stand: bool = False,
) -> Ints:
    """Find the medoid of each cluster, as R's ``cluster::medoids`` does.

    Parameters
    ----------
    x : array-like of shape (n, n_variables), or Dissimilarity
    clustering : array-like of shape (n,)
        Labels of any type; rows whose label is missing are left out.
    diss : bool, optional
        Whether `x` holds dissimilarities, as in `pam`.
    USE_NAMES : bool
        Has no effect, as in R.
    metric, stand
        As in `pam`; each cluster is standardised by itself.

    Returns
    -------
    ndarray
        The medoids' positions counting from 1, in the sorted order of the labels.

    Examples
    --------
    >>> rc.medoids([0, 1, 2, 10, 11, 12], ["a", "a", "a", "b", "b", "b"])
    array([2, 5])
    """
    diss = isinstance(x, Dissimilarity) if diss is None else diss
    source = as_dist(x) if diss else read_table(x, categories=True)
    labels = read_labels(clustering, "clustering")
    if len(labels) != len(source.index):
        raise ValueError(f"'clustering' has {len(labels)} labels for {len(source.index)} objects")
    codes, distinct = pd.factorize(in_order_of(labels, source.index), sort=True)

    def medoid_of(rows: Ints) -> int:
        if rows.size == 1:
            return int(rows[0])
        part = (
            condensed_subset(source.values, source.Size, rows)
            if isinstance(source, Dissimilarity)
            else source.take(rows)
        )
        fit = pam(part, 1, diss=diss, metric=metric, stand=stand, keep_diss=False)
        return int(rows[fit.medoid_indices[0]])

    groups = (np.flatnonzero(codes == code) for code in range(len(distinct)))
    return np.array([medoid_of(rows) + 1 for rows in groups], np.int64)
