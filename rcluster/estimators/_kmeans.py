"""The estimator around `large_kmeans`."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._api.large_kmeans import large_kmeans, partition_by
from rcluster._inputs.held import hold
from rcluster._inputs.names import Names
from rcluster.estimators._base import CentreClusterer


class KMeans(CentreClusterer):
    """k-means, by `rcluster.large_kmeans`, which also takes row weights, files and Dask.

    Parameters
    ----------
    n_clusters : int
    init : {"k-means||", "k-means++", "random"} or array-like of shape (n_clusters, n_features)
    n_init, max_iter, tol
        The `nstart`, `iter_max` and `tol` of `large_kmeans`.
    algorithm : {"auto", "lloyd", "hamerly", "elkan", "minibatch"}
    metric : {"euclidean", "cosine"}
    random_state : int, numpy.random.RandomState or None

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    inertia_ : float
        The sum of the squared distances to the centres.
    n_iter_ : int
    result_ : rcluster.Kmeans

    Examples
    --------
    >>> KMeans(2, random_state=0).fit([[0], [1], [2], [10], [11], [12]]).inertia_
    4.0
    """

    _cost_power = 2
    _refuses_missing = True

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means||",
        n_init: int = 1,
        max_iter: int = 300,
        tol: float = 1e-4,
        algorithm: str = "auto",
        metric: str = "euclidean",
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.algorithm = algorithm
        self.metric = metric
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the centres of `X`."""
        if self.metric not in ("euclidean", "cosine"):
            raise ValueError(f"'metric' must be 'euclidean' or 'cosine', not {self.metric!r}")
        is_named = self.algorithm in ("lloyd", "hamerly", "elkan")
        rows, init = np.asarray(self._training_rows(X)), self.init
        if isinstance(init, pd.DataFrame) and isinstance(X, pd.DataFrame):
            init = hold(init, "init").like(Names.of(X.columns), "init")
        result = large_kmeans(
            rows,
            self.n_clusters,
            init=init,
            nstart=self.n_init,
            iter_max=self.max_iter,
            tol=self.tol,
            algorithm=self.algorithm.title() if is_named else self.algorithm,
            metric=self.metric,
            seed=self._seed(),
        )
        self._keep(result)
        self.cluster_centers_, self._counts = result._centres.copy(), result._sizes.copy()
        self.inertia_, self.n_iter_ = result.tot_withinss, result.iter
        return self

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Fit the first batch; after that, move each centre to the mean of all it has been given.

        `labels_`, `inertia_` and `result_` then describe the latest batch.
        """
        if not hasattr(self, "cluster_centers_"):
            return self.fit(X)
        rows = np.asarray(self._new_rows(X))
        labels = self._nearest(rows)
        offsets = np.zeros(self.cluster_centers_.shape)
        np.add.at(offsets, labels, self._as_clustered(rows) - self.cluster_centers_[labels])
        self._counts = self._counts + np.bincount(labels, minlength=self._counts.size)
        centres = self._as_clustered(self.cluster_centers_ + offsets / self._counts[:, None])
        self.cluster_centers_ = centres.astype(self.cluster_centers_.dtype)
        self._keep(partition_by(rows, self.cluster_centers_, self.metric == "cosine"))
        self.inertia_ = self.result_.tot_withinss
        return self

    def _nearest(self, X: NDArray[Any]) -> NDArray[np.int64]:
        return self.result_._with(_centres=self._centres().variables.T).predict(X) - 1
