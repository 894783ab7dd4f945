"""Taking in cluster labels, from a fit or from anything else that has some."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._inputs.held import hold
from rcluster._inputs.names import Names, matching
from rcluster._results.measure import Measure
from rcluster._results.partition import NOISE, Partition
from rcluster._results.trees import Tree
from rcluster._runtime.arrays import Ints

_IN_FOREIGN_LISTS = ("clustering", "cluster")


class Labels(NamedTuple):
    """Labels of any type, and the rows that they belong to."""

    values: pd.Series  # its own index means nothing
    rows: Names
    noise: pd.Index | None = None  # the labels that stand for no cluster
    measure: Measure | None = None  # of their fit

    def in_order_of(self, rows: Names, in_r: bool = True) -> "Labels":
        """Match the labels to `rows`, of which there are as many."""
        order = matching(self.rows, rows, "The labels and the rows", in_r)
        return self._replace(
            values=self.values.iloc[order], rows=rows if rows.is_labelled else self.rows
        )

    def whole(self, name: str) -> Ints:
        """Return labels that are whole numbers as an array, and refuse any others."""
        labels = self.values
        if labels.hasnans:
            rows = self.rows.describe(np.flatnonzero(labels.isna()))
            raise ValueError(f"'{name}' has missing labels, in {rows}")
        values = np.asarray(labels.tolist() if labels.dtype.kind == "O" else labels)
        if values.dtype.kind not in "biuf" or (values.dtype.kind == "f" and (values % 1).any()):
            raise ValueError(
                f"'{name}' must only have integer codes; pandas.factorize makes them from other "
                "labels"
            )
        return values.astype(np.int64)


def partition_in(x: Any) -> Partition | None:
    """Return the partition that `x` is, or that a tree has been cut into."""
    return x._cut if isinstance(x, Tree) else x if isinstance(x, Partition) else None


def measure_of(x: Any) -> Measure | None:
    """Return how a fit, or the one in an estimator, measured its rows."""
    fit = partition_in(getattr(x, "result_", x))
    return None if fit is None else fit._measure


def is_estimator(x: Any) -> bool:
    """Tell whether `x` follows scikit-learn's conventions."""
    return hasattr(type(x), "get_params")


def read_labels(x: Any, name: str) -> Labels:
    """Return the labels that `x` is or holds: a fit, an estimator, a vector, or R's list."""
    if (fit := partition_in(x)) is not None:
        return _vector(fit.cluster, name)._replace(noise=pd.Index([NOISE]), measure=fit._measure)
    if hasattr(x, "labels_"):
        return estimated(x.labels_, getattr(x, "result_", None), name)
    if isinstance(x, Mapping):
        x = next((x[key] for key in _IN_FOREIGN_LISTS if key in x), x)
    elif not isinstance(x, pd.Series):
        x = next((getattr(x, key) for key in _IN_FOREIGN_LISTS if hasattr(x, key)), x)
    return _vector(x, name)


def estimated(values: Any, result: Any, name: str) -> Labels:
    """Return the labels of an estimator, in which negative ones are noise."""
    labels, fit = _vector(values, name), partition_in(result)
    distinct = pd.Index(labels.values.unique())
    noise = distinct[distinct < 0] if distinct.dtype.kind == "i" else None
    return labels._replace(noise=noise, measure=None if fit is None else fit._measure)


def _vector(x: Any, name: str) -> Labels:
    if isinstance(x, pd.Series):
        return Labels(x, Names.of(x.index))
    if isinstance(x, pd.Categorical):
        return Labels(pd.Series(x), Names.numbered(len(x)))
    if isinstance(x, Mapping) or (held := hold(x, name)).shape[1] != 1:
        raise TypeError(f"'{name}' must be a vector of labels, or hold one as 'cluster'")
    return Labels(held.to_frame().iloc[:, 0].infer_objects(), held.rows)
