"""The estimator around `clara`."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from rcluster._api.clara import clara
from rcluster._api.random import own_seed
from rcluster._inputs.arguments import count, flag
from rcluster.estimators._base import drawn_seed, one_of
from rcluster.estimators._kmedoids import STARTS, KMedoids
from rcluster.estimators._medoids import MedoidClusterer


class CLARA(MedoidClusterer):
    """Medoids found in samples of the rows, with the parameters of scikit-learn-extra's class.

    Dense rows under "euclidean" or "manhattan" go to `rcluster.clara`, unless `init` or `max_iter`
    is given. Otherwise `KMedoids` clusters each sample.

    Parameters
    ----------
    n_clusters, metric, init, max_iter
        As in `KMedoids`, but without "precomputed" and arrays.
    n_sampling : int, optional
        The rows in a sample; by default ``40 + 2 * n_clusters``, and at most all of them.
    n_sampling_iter : int
        How many samples to try.
    pam_like : bool
        Whether `rcluster.clara` swaps as PAM does, rather than by the weaker rule that is R's
        default.
    random_state : int, numpy.random.RandomState or None
        With None, the samples are the same on every run, and in `rcluster.clara` R's default ones.

    Attributes
    ----------
    labels_, medoid_indices_, cluster_centers_, inertia_
        As in `KMedoids`.
    n_iter_ : int
        The samples that were tried.
    result_ : rcluster.Clara, or None if `KMedoids` did the work

    Examples
    --------
    >>> CLARA(4).fit(rc.data("ruspini")).medoid_indices_
    array([ 9, 31, 51, 69])
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str | Callable[..., float] = "euclidean",
        init: str = "build",
        max_iter: int | None = None,
        n_sampling: int | None = None,
        n_sampling_iter: int = 50,
        pam_like: bool = True,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.init = init
        self.max_iter = max_iter
        self.n_sampling = n_sampling
        self.n_sampling_iter = n_sampling_iter
        self.pam_like = pam_like
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the medoids of `X`."""
        own, init = self._own_metric(X), one_of("init", self.init, STARTS)
        samples = count("n_sampling_iter", self.n_sampling_iter)
        X, k = self._training_rows(X), int(self.n_clusters)
        size = 40 + 2 * k if self.n_sampling is None else count("n_sampling", self.n_sampling)
        if size <= k:
            raise ValueError(f"'n_sampling' must be more than n_clusters={k}, not {size}")
        size = min(size, X.shape[0])
        self.n_iter_ = 1 if size == X.shape[0] else samples
        if own and init == "build" and self.max_iter is None:
            self._by_clara(np.asarray(X), own, size)
        else:
            self._by_kmedoids(X, size)
        return self

    def _by_clara(self, X: Any, metric: str, size: int) -> None:
        seeded = self.random_state is not None
        with own_seed(drawn_seed(self.random_state)) if seeded else nullcontext():
            result = clara(
                X,
                self.n_clusters,
                metric,
                samples=self.n_sampling_iter,
                sampsize=None if self.n_sampling is None else size,
                keep_data=False,
                rngR=seeded,
                pamLike=flag("pam_like", self.pam_like),
            )
        self._keep(result)
        self._keep_medoids(X, result.medoid_indices)
        self.inertia_ = result.objective * len(X)

    def _by_kmedoids(self, X: Any, size: int) -> None:
        n, state = X.shape[0], check_random_state(self.random_state or 0)
        rng = np.random.default_rng(drawn_seed(state))
        shared = {name: getattr(self, name) for name in ("metric", "init", "max_iter")}
        inner = KMedoids(self.n_clusters, random_state=state, **shared)
        best, self.inertia_ = np.empty(0, np.int64), np.inf
        for _ in range(self.n_iter_):
            drawn = rng.choice(n, size, replace=False)
            sample = np.sort(np.append(best, drawn[~np.isin(drawn, best)])[:size])
            medoids = sample[inner.fit(X[sample]).medoid_indices_]
            if np.array_equal(np.sort(medoids), np.sort(best)):
                continue
            self._keep_medoids(X, medoids)
            labels, distances = self._nearest(X)
            if distances.sum() < self.inertia_:
                best, self.labels_, self.inertia_ = medoids, labels, float(distances.sum())
        self._keep_medoids(X, best)
        self.result_, self.labels_[best] = None, np.arange(best.size)
