"""The estimator around `large_kmeans`."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Self

from sklearn.exceptions import ConvergenceWarning

from rcluster._algorithms.assignment import methods
from rcluster._algorithms.large_kmeans import run
from rcluster._algorithms.large_kmeans.lloyd import Outcome
from rcluster._api.large_fits import best_of, require_room
from rcluster._inputs.arguments import count
from rcluster._runtime.conditions import warn
from rcluster._runtime.progress import Progress
from rcluster.estimators._base import one_of
from rcluster.estimators._means import MeansClusterer, even_if_too_few

_ALGORITHMS = {
    "auto": methods.AUTO,
    "lloyd": methods.AUTO,  # scikit-learn's default, whose result every exact method gives
    "hamerly": methods.HAMERLY,
    "elkan": methods.ELKAN,
    "minibatch": run.MINIBATCH,
}


class KMeans(MeansClusterer):
    """k-means as in `rcluster.large_kmeans`, with the parameters of scikit-learn's class.

    Parameters
    ----------
    n_clusters : int
    init : {"k-means||", "k-means++", "random"}, callable, or array-like of centres
        A callable is called as ``init(X, n_clusters, random_state=)``.
    n_init : int or "auto"
        "auto" is 10 runs for "random" or a callable, and else 1.
    max_iter, tol
        The `iter_max` and `tol` of `large_kmeans`.
    verbose : int
        Above 0, each run's objectives are printed.
    random_state : int, numpy.random.RandomState or None
    copy_x : bool
        Has no effect: `X` is neither copied nor changed.
    algorithm : {"auto", "lloyd", "hamerly", "elkan", "minibatch"}
        All but the last give the same result, and "lloyd" is "auto".
    metric : {"euclidean", "cosine"}

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    inertia_ : float
        The weighted sum of the squared distances to the centres.
    n_iter_ : int
    result_ : rcluster.Kmeans

    Examples
    --------
    >>> KMeans(2, random_state=0).fit([[0], [1], [2], [10], [11], [12]]).inertia_
    4.0
    """

    _random_starts = 10

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means||",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "auto",
        metric: str = "euclidean",
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.metric = metric

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find the centres of `X`, which may be sparse."""
        method = _ALGORITHMS[one_of("algorithm", self.algorithm, _ALGORITHMS)]
        limit, (state, rng) = count("max_iter", self.max_iter), self._generators()
        rows, data = self._opened(X, sample_weight, is_first=True)
        settings = run.Settings(int(self.n_clusters), method, limit, self.tol)
        require_room(rows, settings)

        def outcomes(progress: Progress) -> Iterator[Outcome]:
            for start in self._starts(rows, data, state):
                finish = partial(
                    run.from_start, data, start, settings, rng, lambda *_: progress.advance(1)
                )
                outcome = even_if_too_few(data, finish)
                for number, (objective, _) in enumerate(outcome.history if self.verbose else ()):
                    print(f"Iteration {number}, inertia {objective}")
                yield outcome

        with Progress("KMeans", "iterations") as progress:
            best = best_of(rows, outcomes(progress))
        if not best.converged:
            warn(
                f"KMeans did not converge; raise 'max_iter' = {limit} or 'tol'", ConvergenceWarning
            )
        self._keep_outcome(rows, data, best)
        self.n_iter_ = max(1, len(best.history))
        return self

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Fit the first batch; after that, go on as `MiniBatchKMeans.partial_fit` does."""
        if not hasattr(self, "cluster_centers_"):
            return self.fit(X, sample_weight=sample_weight)
        return self._absorb(*self._opened(X, sample_weight, False), regroups=True, labels=True)
