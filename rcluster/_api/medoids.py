"""The medoids of a given partition."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.distance.storage import condensed_subset
from rcluster._algorithms.medoids.state import ORIGINAL
from rcluster._api.dist import dissimilarity_of
from rcluster._api.objects import names_of, objects_of_rows, read_objects
from rcluster._api.pam import search_medoids
from rcluster._inputs.lookalikes import refuse_if_condensed
from rcluster._inputs.public import public, was_given
from rcluster._inputs.table import Table, read_table
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.labels import read_labels
from rcluster._runtime.arrays import Ints


@public("cluster")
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
        Labels of any type; rows whose label is missing are left out. A fit brings its own scaling
        and metric, unless `metric` or `stand` is given.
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
    if diss is None:
        refuse_if_condensed(x)
    source: Table | Dissimilarity
    labels = read_labels(clustering, "clustering")
    measure = labels.measure
    if isinstance(x, Dissimilarity) if diss is None else diss:
        source = dissimilarity_of(x, "x")
    elif measure and not (was_given("metric") or was_given("stand")):
        source = measure.as_clustered(x, "x")
        metric = "euclidean" if measure.metric == "cosine" else measure.metric
    else:
        source = read_table(x, categories=True)
    rows = names_of(source)
    if len(labels.rows) != len(rows):
        raise ValueError(f"'clustering' has {len(labels.rows)} labels for {len(rows)} objects")
    codes, distinct = pd.factorize(labels.in_order_of(rows).values, sort=True)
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
            objects = objects_of_rows(ordered.take(np.arange(start, stop)), metric, stand)
        return start + int(search_medoids(objects, 1, ORIGINAL, [None], False).clusters.medoids[0])

    return order[[place_of_medoid(*pair) for pair in pairwise(edges)]] + 1
