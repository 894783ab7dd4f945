"""The estimator for mini-batches and streams."""

import math
from functools import partial
from typing import Any, Self

import numpy as np

from rcluster._algorithms.assignment.codebook import Codebook
from rcluster._algorithms.assignment.methods import AUTO
from rcluster._algorithms.large_kmeans import run
from rcluster._algorithms.large_kmeans.data import Data
from rcluster._algorithms.large_kmeans.lloyd import outcome_at
from rcluster._algorithms.large_kmeans.minibatch import Running, absorbed, batches, faded
from rcluster._algorithms.large_kmeans.regrouping import is_strained, regrouped
from rcluster._api.large_fits import naming_light_weights, require_room
from rcluster._inputs.arguments import count, flag, real_number, whole_number
from rcluster._runtime.arrays import Floats
from rcluster._runtime.conditions import warn
from rcluster._runtime.progress import Progress
from rcluster._sources.opening import Rows
from rcluster.estimators._means import MeansClusterer, even_if_too_few

_SMOOTHING = 0.1  # the latest batch's share in the objective that decides when to stop
_FIRST_REASSIGNMENT = 8  # light centres are looked at in this step, and then in each double of it


class MiniBatchKMeans(MeansClusterer):
    """Mini-batch k-means, with the parameters of scikit-learn's class.

    Parameters
    ----------
    n_clusters, init, random_state, metric
        As in `KMeans`.
    max_iter : int
        The most passes' worth of rows to draw.
    batch_size : int
    verbose : int
        Above 0, each batch's mean square is printed.
    compute_labels : bool
        If False there are no `labels_` or `result_`, and `inertia_` is an estimate.
    tol : float
        If above 0, stop once a batch moves the centres by a sum of squares within this share of
        the columns' mean variance.
    max_no_improvement : int or None
        Stop after so many batches in a row have not lowered the smoothed objective.
    init_size : int, optional
        The rows to seed from; by default three batches, or 8 for each cluster if that is more.
    n_init : int or "auto"
        How many seedings to choose from; "auto" is 3 for "random" or a callable, and else 1.
    reassignment_ratio : float
        The centres are regrouped, if that lowers the objective, when a batch lies elsewhere than
        those before, and in `fit` now and then if one is lighter than this share of the heaviest.
        0 forbids both.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    inertia_ : float
        The weighted sum of the squared distances to the centres.
    n_iter_, n_steps_ : int
        The passes' worth of rows, and the batches.
    result_ : rcluster.Kmeans

    Examples
    --------
    >>> model = MiniBatchKMeans(2, random_state=0).partial_fit([[0], [1], [2], [3]])
    >>> model = model.partial_fit([[50], [51], [52], [53]] * 5)
    >>> sorted(model.cluster_centers_.ravel().round(1).tolist())
    [1.5, 51.5]
    """

    _random_starts = 3

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means||",
        max_iter: int = 100,
        batch_size: int = 1024,
        verbose: int = 0,
        compute_labels: bool = True,
        random_state: Any = None,
        tol: float = 0.0,
        max_no_improvement: int | None = 10,
        init_size: int | None = None,
        n_init: int | str = "auto",
        reassignment_ratio: float = 0.01,
        metric: str = "euclidean",
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.verbose = verbose
        self.compute_labels = compute_labels
        self.random_state = random_state
        self.tol = tol
        self.max_no_improvement = max_no_improvement
        self.init_size = init_size
        self.n_init = n_init
        self.reassignment_ratio = reassignment_ratio
        self.metric = metric

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Find centres in random batches of `X`, which may be sparse."""
        self._check_parameters()
        rows, data = self._opened(X, sample_weight, is_first=True)
        n, (state, rng) = len(rows.names), self._generators()
        size = min(int(self.batch_size), n)
        require_room(rows, run.Settings(int(self.n_clusters), run.MINIBATCH, 0, 0, size))
        limit = int(self.max_iter) * n // size
        now, mean_square = self._descend(
            data, self._seeds(rows, data, state, rng), size, limit, rng
        )
        self.n_iter_ = math.ceil(self.n_steps_ * size / n)
        if self.compute_labels:
            with naming_light_weights(rows):
                outcome = even_if_too_few(data, partial(run.completed, data, now.centres))
            self._keep_outcome(rows, data, outcome)
        else:
            self._forget_labels()
            self._keep_centres(now, rows.source.dtype)
            self.inertia_ = mean_square * data.weighting.total
        return self

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Move each centre to the mean of all that it has been given, in whatever order.

        `labels_`, `inertia_` and `result_` then describe the latest batch.
        """
        self._check_parameters()
        is_first = not hasattr(self, "cluster_centers_")
        rows, data = self._opened(X, sample_weight, is_first)
        if is_first:
            require_room(rows, run.Settings(int(self.n_clusters), AUTO, 0, 0))
            self._keep_centres(self._seeds(rows, data, *self._generators()), rows.source.dtype)
        self._forget_labels()
        self._absorb(rows, data, self.reassignment_ratio > 0, self.compute_labels)
        self.n_steps_ = 1 + (0 if is_first else getattr(self, "n_steps_", 0))
        return self

    def _check_parameters(self) -> None:
        count("max_iter", self.max_iter), count("batch_size", self.batch_size)
        flag("compute_labels", self.compute_labels)
        if self.init_size is not None:
            count("init_size", self.init_size)
        if (
            self.max_no_improvement is not None
            and whole_number("max_no_improvement", self.max_no_improvement) < 0
        ):
            raise ValueError(f"'max_no_improvement' is negative: {self.max_no_improvement}")
        if not real_number("reassignment_ratio", self.reassignment_ratio) >= 0:
            raise ValueError(f"'reassignment_ratio' is negative: {self.reassignment_ratio}")

    def _forget_labels(self) -> None:
        for name in ("labels_", "result_"):
            self.__dict__.pop(name, None)

    def _seeds(self, rows: Rows, data: Data, state: Any, rng: np.random.Generator) -> Running:
        k = int(self.n_clusters)
        size = int(self.init_size or run.seeding_size(3 * int(self.batch_size), k))
        if size < k:
            warn(
                f"init_size={size} is less than n_clusters={k}, so {3 * k} is used", RuntimeWarning
            )
            size = 3 * k
        sample = run.sample_of(data, size, rng) if size < len(rows.names) else data
        tried = [run.seeds(sample, start, k, rng) for start in self._starts(rows, data, state)]

        def objective(centres: Floats) -> float:
            return float(sample.measure(sample.plan(), centres)[0].sum())

        return Running(tried[0] if len(tried) == 1 else min(tried, key=objective), np.zeros(k))

    def _wants_regrouping(self, now: Running, step: int) -> bool:
        is_due = step >= _FIRST_REASSIGNMENT and step.bit_count() == 1
        if is_due and now.masses.min() < self.reassignment_ratio * now.masses.max():
            return True
        return self.reassignment_ratio > 0 and is_strained(now)

    def _descend(
        self, data: Data, now: Running, size: int, limit: int, rng: np.random.Generator
    ) -> tuple[Running, float]:
        """Absorb batches until a rule says to stop; return the smoothed mean square too."""
        smoothed, lowest, last_gain, patience = 0.0, math.inf, 0, self.max_no_improvement
        least_shift = self.tol and self.tol * outcome_at(data, now.centres[:1]).totss
        least_shift /= data.weighting.total * data.source.shape[1]
        with Progress("MiniBatchKMeans", "batches") as progress:
            for step, batch in enumerate(batches(data, size, rng), 1):
                before = faded(now, step)
                now = absorbed(data, batch, Codebook(before.centres), before)
                if self._wants_regrouping(now, step):
                    now = regrouped(data, batch, before, now, rng)
                smoothed += (now.mean_square - smoothed) * max(_SMOOTHING, 1 / step)
                if smoothed < lowest:
                    lowest, last_gain = smoothed, step
                progress.advance(1)
                if self.verbose:
                    print(f"Step {step} of at most {limit}: mean square {now.mean_square}")
                is_stale = patience is not None and step - last_gain >= max(1, patience)
                if step == limit or is_stale or now.shift < least_shift:
                    break
        self.n_steps_ = step
        return now, smoothed
