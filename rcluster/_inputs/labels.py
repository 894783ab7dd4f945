"""Taking in cluster labels."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._inputs.held import hold
from rcluster._inputs.names import Names, matching
from rcluster._runtime.arrays import Ints

_LABEL_COMPONENTS = ("clustering", "cluster", "labels_")


class Labels(NamedTuple):
    """Labels of any type, and the rows that they belong to."""

    values: pd.Series  # its own index means nothing
    rows: Names

    def in_order_of(self, rows: Names, in_r: bool = True) -> "Labels":
        """Match the labels to `rows`, of which there are as many."""
        order = matching(self.rows, rows, "The labels and the rows", in_r)
        return Labels(self.values.iloc[order], rows if rows.is_labelled else self.rows)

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


def read_labels(x: Any, name: str) -> Labels:
    """Return the labels that `x` is or holds: a vector, a fit, or a dict with a fit's names."""
    if isinstance(x, Mapping):
        x = next((x[key] for key in _LABEL_COMPONENTS if key in x), x)
    elif not isinstance(x, pd.Series):
        x = next((getattr(x, key) for key in _LABEL_COMPONENTS if hasattr(x, key)), x)
    if isinstance(x, pd.Series):
        return Labels(x, Names.of(x.index))
    if isinstance(x, pd.Categorical):
        return Labels(pd.Series(x), Names.numbered(len(x)))
    if isinstance(x, Mapping) or (held := hold(x, name)).shape[1] != 1:
        raise TypeError(f"'{name}' must be a vector of labels, or hold one as 'cluster'")
    return Labels(held.to_frame().iloc[:, 0].infer_objects(), held.rows)
