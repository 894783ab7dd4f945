"""Calling a user's choice of clusterer for one k after another."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rcluster._api.clara import clara
from rcluster._api.pam import pam
from rcluster._inputs.labels import read_labels
from rcluster._inputs.table import Table
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._runtime.arrays import Ints

Clusterer = Callable[..., Any]


def labels_for(
    clusterer: Clusterer, x: Table | Dissimilarity, k: int, options: Mapping[str, Any]
) -> Ints:
    """Cluster `x` into `k` groups, and number the groups that come back from 0 in sorted order."""
    if not callable(clusterer):
        raise TypeError(f"'FUNcluster' must be a function such as rc.pam, not {clusterer!r}")
    if clusterer is pam or clusterer is clara:
        fit = clusterer(x, k, **{**options, "cluster_only": True})
    else:
        fit = clusterer(
            np.array(x.variables.T, order="C") if isinstance(x, Table) else x, k, **options
        )
    labels = read_labels(fit, "the result of FUNcluster")
    if len(labels) != len(x.index) or labels.hasnans:
        raise ValueError(
            f"FUNcluster must label all {len(x.index)} rows, but for k = {k} it gave "
            f"{labels.count()} labels"
        )
    return pd.factorize(labels.to_numpy(), sort=True)[0]
