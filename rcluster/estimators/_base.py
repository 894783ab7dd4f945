"""What all the estimators share."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rcluster._inputs.arguments import count
from rcluster._inputs.names import Names


class CentreClusterer(
    ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, BaseEstimator
):
    """A clusterer whose clusters are the rows nearest to each of its centres.

    New rows meet ``cluster_centers_`` as they are now, since users set them.
    """

    n_clusters: int
    random_state: Any
    result_: Any
    cluster_centers_: Any

    _columns: Names | None = None
    _spare_rows = 0  # how many more rows than clusters a fit needs
    _refuses_missing = False  # by itself, so that scikit-learn need not look for it too

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _training_rows(self, X: Any) -> Any:
        self._columns = Names.of(X.columns) if isinstance(X, pd.DataFrame) else None
        X = self._validated(X, reset=True)
        if X.shape[0] < count("n_clusters", self.n_clusters) + self._spare_rows:
            relation = ">" if self._spare_rows else ">="
            raise ValueError(
                f"n_samples={X.shape[0]} should be {relation} n_clusters={self.n_clusters}"
            )
        return X

    def _new_rows(self, X: Any) -> Any:
        if not hasattr(self, "cluster_centers_"):
            check_is_fitted(self, "cluster_centers_")
        # The usual check takes longer than labelling a few rows.
        is_plain = (
            type(X) is np.ndarray and X.dtype.kind == "f" and X.size and self._refuses_missing
        )
        if (
            is_plain
            and X.shape[1:] == (getattr(self, "n_features_in_", 0),)
            and not hasattr(self, "feature_names_in_")
        ):
            return X
        if isinstance(X, pd.DataFrame) and self._columns is not None:
            order = Names.of(X.columns).order_of(self._columns)  # scikit-learn heeds only strings
            X = X if order is None or hasattr(self, "feature_names_in_") else X.iloc[:, order]
        return self._validated(X, reset=False)

    def _validated(self, X: Any, reset: bool) -> Any:
        """Return an array or a CSR matrix, in the type of number that it has."""
        finite = not self._refuses_missing
        return validate_data(self, X, accept_sparse="csr", ensure_all_finite=finite, reset=reset)

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)


def drawn_seed(random_state: Any) -> int:
    """Draw a seed for another generator from scikit-learn's `random_state`."""
    return int(check_random_state(random_state).randint(2**31 - 1))


def one_of(name: str, value: object, choices: Any) -> str:
    """Accept one of `choices`, spelt out in full."""
    if not (isinstance(value, str) and value in choices):
        raise ValueError(f"'{name}' must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value
