"""The medoids of a given partition."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.distance.storage import condensed_subset
from rcluster._algorithms.medoids.state import ORIGINAL
from rcluster._api.dist import as_dist
from rcluster._api.objects import objects_of_rows, read_objects
from rcluster._api.pam import search_medoids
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
    order = codes.argsort(kind="stable")
    edges = codes[order].searchsorted(np.arange(len(distinct) + 1)).tolist()
    ordered = source if isinstance(source, Dissimilarity) else source.take(order)

    def place_of_medoid(start: int, stop: int) -> int:
        if stop - start == 1:
            return start
        if isinstance(ordered, Dissimilarity):
            part = condensed_subset(ordered.values, ordered.Size, order[start:stop])
            objects = read_objects(part, True, metric, stand)
        else:
            objects = objects_of_rows(ordered.take(slice(start, stop)), metric, stand)
        return start + int(search_medoids(objects, 1, ORIGINAL, [None], False).clusters.medoids[0])

    return order[[place_of_medoid(*pair) for pair in pairwise(edges)]] + 1
