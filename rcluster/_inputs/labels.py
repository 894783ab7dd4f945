"""Taking in cluster labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rcluster._inputs.names import describe_rows, matched_by_name
from rcluster._inputs.table import as_frame_or_array
from rcluster._runtime.arrays import Ints

_LABEL_COMPONENTS = ("clustering", "cluster", "labels_")


def read_labels(x: Any, name: str) -> pd.Series:
    """Return the labels that `x` is or holds: a vector, a fit, or a dict with a fit's names."""
    if isinstance(x, Mapping):
        x = next((x[key] for key in _LABEL_COMPONENTS if key in x), x)
    elif not isinstance(x, pd.Series):
        x = next((getattr(x, key) for key in _LABEL_COMPONENTS if hasattr(x, key)), x)
    if isinstance(x, pd.Series | pd.Categorical):
        return pd.Series(x)
    if isinstance(x, Mapping) or (source := as_frame_or_array(x, name)).shape[1] != 1:
        raise TypeError(f"'{name}' must be a vector of labels, or hold one as 'cluster'")
    return pd.DataFrame(source).iloc[:, 0].infer_objects()


def whole_labels(labels: pd.Series, name: str) -> Ints:
    """Return labels that are whole numbers as an array, and refuse any others."""
    if labels.hasnans:
        rows = describe_rows(labels.index, np.flatnonzero(labels.isna()))
        raise ValueError(f"'{name}' has missing labels, in {rows}")
    values = np.asarray(labels.tolist() if labels.dtype.kind == "O" else labels)
    if values.dtype.kind not in "biuf" or (values.dtype.kind == "f" and (values % 1).any()):
        raise ValueError(
            f"'{name}' must only have integer codes; pandas.factorize makes them from other labels"
        )
    return values.astype(np.int64)


def in_order_of(labels: pd.Series, index: pd.Index) -> pd.Series:
    """Match `labels` to the rows of `index` by name, if the names differ in order alone."""
    return labels.iloc[matched_by_name(labels.index, index, "The labels and the rows")]
