"""The estimator around `pam`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state

from rcluster._algorithms.assignment.exemplars import pieces
from rcluster._algorithms.distance.storage import quickest_to_reread
from rcluster._algorithms.large_kmeans.plus_plus import greedily
from rcluster._algorithms.medoids.pam import Observer, PamFit
from rcluster._algorithms.medoids.state import ORIGINAL
from rcluster._api.dist import as_dist
from rcluster._api.objects import read_objects
from rcluster._api.pam import pam_result, search_medoids
from rcluster._inputs.arguments import count, whole_number
from rcluster._inputs.names import Names, matching
from rcluster._printing.calls import Call, Symbol
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.conditions import warn
from rcluster._runtime.memory import require_memory
from rcluster.estimators._base import drawn_seed, one_of
from rcluster.estimators._medoids import MedoidClusterer, dense_rows

STARTS = ("build", "random", "heuristic", "k-medoids++")
_SIDES = "The columns and the rows of the distances"

_Between = Callable[[Any, Any], Floats]  # gives the distances between two sets of training rows


class KMedoids(MedoidClusterer):
    """k-medoids by `rcluster.pam`, with the parameters of scikit-learn-extra's class.

    Parameters
    ----------
    n_clusters : int
    metric : str or callable
        One of ``pairwise_distances``, such as "cosine"; all but "euclidean" and "manhattan" need
        room for n x n distances. With "precomputed", `fit` takes a square matrix, and the other
        methods the distances from new rows to the training rows.
    method : {"pam", "alternate"}
        "alternate" moves each medoid within its own cluster, and finds worse ones.
    init : {"build", "random", "heuristic", "k-medoids++"} or array-like
        "build" is deterministic and gives R's result. "heuristic" takes the rows with the least
        sums of distances. An array holds indices, or centres whose nearest rows are taken.
    max_iter : int, optional
        The most swaps, or rounds of "alternate". By default they go on while they help.
    n_init : int
        How many starts to try, if they are "random" or "k-medoids++".
    random_state : int, numpy.random.RandomState or None

    Attributes
    ----------
    labels_, medoid_indices_ : ndarray
    cluster_centers_ : ndarray of shape (n_clusters, n_features), or None if precomputed
    inertia_ : float
        The sum of the distances to the medoids.
    n_iter_ : int
        The rounds, with the last one in which nothing helped.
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
        metric: str | Callable[..., float] = "euclidean",
        method: str = "pam",
        init: Any = "build",
        max_iter: int | None = None,
        n_init: int = 1,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.method = method
        self.init = init
        self.max_iter = max_iter
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the medoids of `X`."""
        own = self._own_metric(X, "precomputed")
        method = one_of("method", self.method, ("pam", "alternate"))
        limit = np.inf if self.max_iter is None else whole_number("max_iter", self.max_iter)
        if limit < 0:
            raise ValueError(f"'max_iter' must be at least 0, not {limit}")
        if self.metric == "precomputed" and isinstance(X, pd.DataFrame):
            X = X.iloc[:, matching(Names.of(X.columns), Names.of(X.index), _SIDES, in_r=False)]
        X = self._training_rows(X)
        given, between = self._objects(X, own)
        objects, k = read_objects(given, own is None, own or "", False), int(self.n_clusters)
        objects = replace(objects, space=quickest_to_reread(objects.space))

        def search(start: Ints | None, swaps: bool, observer: Observer | None = None) -> PamFit:
            return search_medoids(objects, k, ORIGINAL, [start], swaps, observer)

        def improved(start: Ints | None) -> tuple[PamFit, int]:
            if method == "alternate" or limit == 0:
                start = search(None, False).clusters.medoids if start is None else start
                medoids, rounds = _alternated(between, X.shape[0], start, limit)
                return search(medoids, False), rounds
            if (fit := search(start, True)).swaps <= limit:
                return fit, fit.swaps + 1
            return search(_after_swaps(search, k, start, int(limit)), False), fit.swaps + 1

        best, rounds = min(map(improved, self._starts(X, between)), key=lambda pair: pair[0].total)
        if 0 < limit < rounds - 1:
            warn(f"KMedoids did not converge; raise 'max_iter' = {limit}", ConvergenceWarning)
        arguments = ("x", Symbol("X")), ("k", k), ("metric", own) if own else ("diss", True)
        self._keep(pam_result(given, objects, best, Call("pam", arguments)))
        self._keep_medoids(X, best.clusters.medoids)
        self.inertia_, self.n_iter_ = best.total, int(min(rounds, limit))
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def _objects(self, X: Any, own_metric: str | None) -> tuple[Any, _Between]:
        """Return what `pam` is to cluster: the rows, or their distances."""
        if own_metric:
            return np.asarray(X), lambda some, others: self._between(X[some], X[others])
        n = X.shape[0]
        require_memory(20 * n * n, f"the distances between {n:,} rows", "use CLARA")
        is_given = self.metric == "precomputed"
        matrix = dense_rows(X) if is_given else self._between(X, X)
        if is_given and (matrix < 0).any():
            raise ValueError("Negative values in data passed to KMedoids as distances")
        return matrix if is_given else as_dist(matrix), lambda some, others: matrix[some][:, others]

    def _starts(self, X: Any, between: _Between) -> Iterator[Ints | None]:
        """Yield the first medoids of each search; None stands for BUILD."""
        n, k, runs = X.shape[0], int(self.n_clusters), count("n_init", self.n_init)
        state = check_random_state(self.random_state)
        if not isinstance(self.init, str):
            yield self._given_start(X)
        elif one_of("init", self.init, STARTS) == "build":
            yield None
        elif self.init == "heuristic":
            yield _sums(between, np.arange(n)).argsort(kind="stable")[:k]
        elif self.init == "random":
            yield from (state.choice(n, k, replace=False) for _ in range(runs))
        else:

            def trial(drawn: Ints, costs: Floats, out: Floats) -> None:
                out[: drawn.size, :n] = np.minimum(between(drawn, slice(None)) ** 2, costs[:n])

            rng = np.random.default_rng(drawn_seed(state))
            for _ in range(runs):  # too few distinct rows are made up from the first ones
                yield pd.unique(np.append(greedily(trial, np.ones(n), k, rng), np.arange(k)))[:k]

    def _given_start(self, X: Any) -> Ints:
        given, (n, p), k = np.asarray(self.init), X.shape, int(self.n_clusters)
        if given.shape == (k, p) and self.metric != "precomputed":
            chosen: list[int] = []
            for column in self._between(X, check_array(given, input_name="init")).T:
                column[chosen] = np.inf
                chosen.append(column.argmin())
            return np.array(chosen)
        if given.shape != (k,) or np.unique(given[np.isin(given, range(n))]).size < k:
            raise ValueError(f"'init' must hold {k} indices from 0 to {n - 1}, or {k} centres")
        return given.astype(np.int64)


def _sums(between: _Between, rows: Ints) -> Floats:
    """Return each of `rows`' sum of distances to them all."""
    spans = pieces(rows.size, rows.size)
    return np.concatenate([between(rows[span], rows).sum(axis=1) for span in spans])


def _alternated(between: _Between, n: int, start: Ints, limit: float) -> tuple[Ints, int]:
    """Move each medoid to its cluster's most central row (Park and Jun 2009); count the rounds.

    They are two more than `limit` if that ended them.
    """
    medoids, rounds = start.copy(), 0
    while rounds < limit:
        rounds, before = rounds + 1, medoids.copy()
        labels = between(medoids, slice(n)).argmin(axis=0)
        labels[medoids] = np.arange(medoids.size)
        for cluster, medoid in enumerate(before):
            sums = _sums(between, members := np.flatnonzero(labels == cluster))
            if sums.min() < sums[members.searchsorted(medoid)]:
                medoids[cluster] = members[sums.argmin()]
        if np.array_equal(medoids, before):
            return medoids, rounds
    return medoids, rounds + 2


def _after_swaps(search: Callable[..., PamFit], k: int, start: Ints | None, swaps: int) -> Ints:
    """Return the medoids that PAM has after so many `swaps`."""
    moves: list[tuple[int, int]] = []
    search(start, True, lambda leaver, newcomer, _: moves.append((leaver, newcomer)))
    medoids = set() if start is None else set(start.tolist())
    for leaver, newcomer in moves[: swaps + k - len(medoids)]:
        medoids = medoids - {leaver} | {newcomer}
    return np.array(sorted(medoids))
