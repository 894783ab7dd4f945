"""What the three estimators share."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from rcluster._inputs.arguments import whole_number
from rcluster._inputs.names import Names
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_complete

_FLOATS = (np.float64, np.float32)


class CentreClusterer(
    ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, BaseEstimator
):
    """A clusterer whose clusters are the rows nearest to each of its centres."""

    n_clusters: int
    metric: str
    random_state: Any
    result_: Any
    cluster_centers_: Any

    _spare_rows = 0  # how many more rows than clusters a fit needs
    _cost_power = 1
    _refuses_missing = False  # by itself, so that scikit-learn need not look for it too

    def predict(self, X: Any) -> NDArray[np.int64]:
        """Return the index of each row's nearest centre."""
        return self._nearest(self._new_rows(X, finite=not self._refuses_missing))

    def transform(self, X: Any) -> NDArray[np.float64]:
        """Return each row's distance to each centre."""
        return self._distances(self._new_rows(X))

    def score(self, X: Any, y: Any = None) -> float:
        """Return minus the inertia of `X`, so that greater is better."""
        rows = np.asarray(self._new_rows(X))
        if self.metric == "precomputed":
            return -float(self._distances(rows).min(axis=1).sum())
        offsets = self._as_clustered(rows) - np.asarray(self.cluster_centers_)[self._nearest(rows)]
        distances = np.linalg.norm(offsets, 1 if self.metric == "manhattan" else 2, axis=1)
        return -float((distances**self._cost_power).sum())

    def _nearest(self, X: NDArray[Any]) -> NDArray[np.int64]:
        """Label by `cluster_centers_` as they are now, since users set them."""
        raise NotImplementedError

    def _centres(self) -> Table:
        centres = read_table(
            self.cluster_centers_, "cluster_centers_", like=self.result_._measure.schema
        )
        check_complete(centres, "cluster_centers_", squared=False)
        return centres

    def _training_rows(self, X: Any) -> NDArray[Any]:
        self._columns = Names.of(X.columns) if isinstance(X, pd.DataFrame) else None
        X = validate_data(self, X, dtype=_FLOATS, ensure_all_finite=not self._refuses_missing)
        if len(X) < whole_number("n_clusters", self.n_clusters) + self._spare_rows:
            raise ValueError(f"n_samples={len(X)} is too few for n_clusters={self.n_clusters}")
        return X

    def _new_rows(self, X: Any, finite: bool = True) -> NDArray[Any]:
        check_is_fitted(self)
        if isinstance(X, pd.DataFrame) and self._columns is not None:
            order = Names.of(X.columns).order_of(self._columns)  # scikit-learn heeds only strings
            X = X if order is None or hasattr(self, "feature_names_in_") else X.iloc[:, order]
        return validate_data(self, X, dtype=_FLOATS, ensure_all_finite=finite, reset=False)

    def _keep(self, result: Any) -> None:
        self.result_, self.labels_ = result, result._labels - 1
        self._n_features_out = int(self.n_clusters)

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _distances(self, X: NDArray[Any]) -> NDArray[np.float64]:
        if self.metric == "precomputed":
            return X[:, self.medoid_indices_].astype(np.float64)
        metric: Any = "cityblock" if self.metric == "manhattan" else "euclidean"
        return cdist(self._as_clustered(X), self.cluster_centers_, metric)

    def _as_clustered(self, X: NDArray[Any]) -> NDArray[Any]:
        X = np.asarray(X, np.float64)  # in float32 the squares could overflow
        return X / np.linalg.norm(X, axis=1, keepdims=True) if self.metric == "cosine" else X
