"""Estimators around `pam` and `clara`."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from rcluster._api.clara import clara
from rcluster._api.pam import pam
from rcluster._api.random import own_seed
from rcluster._inputs.arguments import choice, whole_number
from rcluster._inputs.names import Names, matching
from rcluster.estimators._base import CentreClusterer

_METRICS = ("euclidean", "manhattan")
_SIDES = "The columns and the rows of the distances"


class _MedoidClusterer(CentreClusterer):
    _spare_rows = 1

    def _check_metric(self, *others: str) -> None:
        if self.metric not in (*_METRICS, *others):
            raise ValueError(f"'metric' must be one of {(*_METRICS, *others)}, not {self.metric!r}")

    def _nearest(self, X: NDArray[Any]) -> NDArray[np.int64]:
        if self.metric == "precomputed":
            order = self.medoid_indices_.argsort()  # ties go to the earliest medoid, as in the fit
            return order[self._distances(X)[:, order].argmin(axis=1)]
        centres, precedence = self._centres(), self.result_._precedence()
        model = self.result_._model._replace(variables=centres.variables)
        return (
            model.predict(X, precedence if precedence.size == centres.n else np.arange(centres.n))
            - 1
        )

    def _keep_medoids(self, result: Any, X: Any, mean_distance: float) -> Self:
        self._keep(result)
        self.medoid_indices_ = np.array(result.medoid_indices)
        self.cluster_centers_ = None if self.metric == "precomputed" else X[self.medoid_indices_]
        self.inertia_ = mean_distance * len(X)
        return self


class KMedoids(_MedoidClusterer):
    """Partitioning around medoids, by `rcluster.pam`.

    Parameters
    ----------
    n_clusters : int
    metric : {"euclidean", "manhattan", "precomputed"}
        With "precomputed", `fit` takes a square matrix, and the other methods the distances from
        new rows to the training rows.
    init : {"build", "random"} or array-like of shape (n_clusters,)
        "build" is deterministic and gives R's result. An array holds the first medoids' indices.
    n_init : int
        How many random starts to try.
    random_state : int, numpy.random.RandomState or None

    Attributes
    ----------
    labels_, medoid_indices_ : ndarray
    cluster_centers_ : ndarray of shape (n_clusters, n_features), or None if precomputed
    inertia_ : float
        The sum of the distances to the medoids.
    result_ : rcluster.Pam

    Examples
    --------
    >>> KMedoids(2).fit([[0], [1], [2], [10], [11], [12]]).medoid_indices_
    array([1, 4])
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "euclidean",
        init: Any = "build",
        n_init: int = 1,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.init = init
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the medoids of `X`."""
        self._check_metric("precomputed")
        k, diss = self.n_clusters, self.metric == "precomputed"
        if diss and isinstance(X, pd.DataFrame):
            X = X.iloc[:, matching(Names.of(X.columns), Names.of(X.index), _SIDES, in_r=False)]
        X = self._training_rows(X)
        if diss and (X < 0).any():
            raise ValueError("Negative values in data passed to KMedoids as distances")
        options: dict[str, Any] = {
            "diss": diss,
            "metric": self.metric,
            "keep_diss": False,
            "keep_data": False,
        }
        fits = (pam(X, k, medoids=start, **options) for start in self._starts(len(X)))
        best = min(fits, key=lambda fit: fit.objective["swap"])
        return self._keep_medoids(best, X, best.objective["swap"])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def _starts(self, n: int) -> Iterable[Any]:
        if not isinstance(self.init, str):
            given = np.asarray(self.init)
            if given.shape != (self.n_clusters,) or not np.isin(given, range(n)).all():
                raise ValueError(f"'init' must hold {self.n_clusters} indices from 0 to {n - 1}")
            return [given + 1]
        if choice("init", self.init, ("build", "random")) == "build":
            return [None]
        rng, count = check_random_state(self.random_state), whole_number("n_init", self.n_init)
        return (rng.choice(n, self.n_clusters, replace=False) + 1 for _ in range(max(1, count)))


class CLARA(_MedoidClusterer):
    """Medoids found in samples of the rows, by `rcluster.clara`.

    Parameters
    ----------
    n_clusters : int
    metric : {"euclidean", "manhattan"}
    n_sampling : int, optional
        The rows in a sample; by default ``40 + 2 * n_clusters``, and at most all of them.
    n_sampling_iter : int
        How many samples to try.
    pam_like : bool
        Whether to swap as PAM does, rather than by the weaker rule that is R's default.
    random_state : int, numpy.random.RandomState or None
        With None, the samples are those of R's default, the same on every run.

    Attributes
    ----------
    labels_, medoid_indices_, cluster_centers_, inertia_
        As in `KMedoids`.
    result_ : rcluster.Clara

    Examples
    --------
    >>> CLARA(4).fit(rc.data("ruspini")).medoid_indices_
    array([ 9, 31, 51, 69])
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "euclidean",
        n_sampling: int | None = None,
        n_sampling_iter: int = 50,
        pam_like: bool = True,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.n_sampling = n_sampling
        self.n_sampling_iter = n_sampling_iter
        self.pam_like = pam_like
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the medoids of `X`."""
        self._check_metric()
        X, seeded = self._training_rows(X), self.random_state is not None
        with own_seed(self._seed()) if seeded else nullcontext():
            result = clara(
                np.asarray(X),
                self.n_clusters,
                self.metric,
                samples=self.n_sampling_iter,
                sampsize=None if self.n_sampling is None else min(self.n_sampling, len(X)),
                keep_data=False,
                rngR=seeded,
                pamLike=self.pam_like,
            )
        return self._keep_medoids(result, X, result.objective)
