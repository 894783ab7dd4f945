"""What `KMedoids` and `CLARA` share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise_distances

from rcluster._algorithms.assignment.exemplars import pieces
from rcluster._algorithms.shards.local import working_type
from rcluster._inputs.table import read_table
from rcluster._inputs.value_checks import check_complete
from rcluster._runtime.arrays import Floats, Ints
from rcluster._sources.opening import is_sparse
from rcluster.estimators._base import CentreClusterer, one_of

# The metrics that pam and clara compute themselves, under all their names.
_OWN_METRICS = {"euclidean": "euclidean", "l2": "euclidean"}
_OWN_METRICS |= dict.fromkeys(("manhattan", "cityblock", "l1"), "manhattan")
_OTHER_METRICS = (
    *("cosine", "braycurtis", "canberra", "chebyshev", "correlation", "dice", "hamming"),
    *("haversine", "jaccard", "minkowski", "rogerstanimoto", "russellrao", "sokalsneath"),
    *("sqeuclidean", "yule"),
)


class MedoidClusterer(CentreClusterer):
    """A clusterer whose centres are rows."""

    metric: str | Callable[..., float]
    medoid_indices_: Ints

    _spare_rows = 1

    def predict(self, X: Any) -> NDArray[np.int64]:
        """Return the index of each row's nearest medoid."""
        X = self._new_rows(X)
        model = self.result_ and self.result_._model
        if model is None or is_sparse(X):
            return self._nearest(X)[0]
        centres = read_table(self.cluster_centers_, "cluster_centers_", like=model.schema)
        check_complete(centres, "cluster_centers_", squared=False)
        precedence = self.result_._precedence()
        precedence = precedence if precedence.size == centres.n else np.arange(centres.n)
        return model._replace(variables=centres.variables).predict(np.asarray(X), precedence) - 1

    def transform(self, X: Any) -> Floats:
        """Return each row's distance to each medoid."""
        return self._to_medoids(self._new_rows(X))

    def score(self, X: Any, y: Any = None) -> float:
        """Return minus the inertia of `X`, so that greater is better."""
        return -float(self._nearest(self._new_rows(X))[1].sum())

    @property
    def _n_features_out(self) -> int:
        return len(self.medoid_indices_ if self.cluster_centers_ is None else self.cluster_centers_)

    def _own_metric(self, X: Any, *others: str) -> str | None:
        """Check the metric; return its name in `pam` if that can measure `X` by it."""
        if callable(self.metric):
            return None
        name = one_of("metric", self.metric, (*_OWN_METRICS, *_OTHER_METRICS, *others))
        return None if is_sparse(X) else _OWN_METRICS.get(name)

    def _between(self, X: Any, others: Any) -> Floats:
        own = None if callable(self.metric) else _OWN_METRICS.get(self.metric)
        if own and not (is_sparse(X) or is_sparse(others)):  # scikit-learn's formula can cancel
            return cdist(X, others, "euclidean" if own == "euclidean" else "cityblock")
        found = pairwise_distances(X.astype(np.float64), others.astype(np.float64), self.metric)
        if np.isnan(found).any():
            raise ValueError(f"metric={self.metric!r} is not defined for some rows of X")
        return found

    def _to_medoids(self, X: Any) -> Floats:
        if self.metric == "precomputed":
            return dense_rows(X[:, self.medoid_indices_]).astype(np.float64)
        return self._between(X, np.asarray(self.cluster_centers_))

    def _nearest(self, X: Any) -> tuple[Ints, Floats]:
        """Return each row's medoid, the earliest row of those that tie, and its distance."""
        n, k = X.shape[0], self._n_features_out
        order = self.medoid_indices_.argsort() if self.medoid_indices_.size == k else np.arange(k)
        labels, distances = np.empty(n, np.int64), np.empty(n)
        for span in pieces(n, k):
            found = self._to_medoids(X[span])[:, order]
            labels[span], distances[span] = order[found.argmin(axis=1)], found.min(axis=1)
        return labels, distances

    def _keep(self, result: Any) -> None:
        self.result_, self.labels_ = result, result._labels - 1

    def _keep_medoids(self, X: Any, medoids: Ints) -> None:
        self.medoid_indices_ = np.array(medoids)
        is_rowless = self.metric == "precomputed"
        self.cluster_centers_ = None if is_rowless else as_floats(dense_rows(X[medoids]))


def dense_rows(X: Any) -> NDArray[Any]:
    """Return a few rows as an array."""
    return X.toarray() if is_sparse(X) else np.asarray(X)


def as_floats(rows: NDArray[Any]) -> NDArray[Any]:
    """Return `rows` as float32 or float64."""
    return rows.astype(working_type(rows.dtype))
