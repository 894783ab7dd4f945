"""What `KMeans` and `MiniBatchKMeans` share."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from numbers import Real
from typing import Any, ClassVar, Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from rcluster._algorithms.assignment.searches import distances_to_all
from rcluster._algorithms.large_kmeans import run
from rcluster._algorithms.large_kmeans.data import Data
from rcluster._algorithms.large_kmeans.lloyd import Outcome, TooFewRows, outcome_at
from rcluster._algorithms.large_kmeans.minibatch import Running, absorbed
from rcluster._algorithms.large_kmeans.regrouping import is_strained, regrouped
from rcluster._algorithms.shards.local import working_type
from rcluster._algorithms.shards.ranges import find_ranges
from rcluster._algorithms.shards.source import Taken
from rcluster._algorithms.shards.transforms import new_transform
from rcluster._api.large_fits import SEEDINGS, given_centres, prepare, wrapped
from rcluster._inputs.arguments import count, real_number
from rcluster._inputs.held import hold
from rcluster._inputs.names import matched
from rcluster._inputs.table import read_table
from rcluster._inputs.value_checks import check_complete
from rcluster._results.nearest_centres import CentreModel
from rcluster._runtime.arrays import Floats
from rcluster._runtime.conditions import warn
from rcluster._runtime.memory import require_memory
from rcluster._sources.opening import Rows, open_matrix
from rcluster._sources.weights import read_weights
from rcluster.estimators._base import CentreClusterer, drawn_seed, one_of

# Each estimator's centres as they were last seen, and prepared. They are kept apart from it so that
# predicting changes nothing about it, and pickles stay small.
_prepared: WeakKeyDictionary[Any, tuple[NDArray[Any], CentreModel]] = WeakKeyDictionary()


class MeansClusterer(CentreClusterer):
    """A clusterer whose centres are means."""

    init: Any
    n_init: int | str
    metric: str
    tol: float

    _running = Running(np.empty(0), np.empty(0))  # its centres are `cluster_centers_`
    _refuses_missing = True
    _random_starts: ClassVar[int]  # what n_init="auto" means where one start would be poor

    def predict(self, X: Any) -> NDArray[np.int32]:
        """Return the index of each row's nearest centre."""
        rows = open_matrix(self._new_rows(X), "X")
        return self._model(rows).search(rows, 1)[0][:, 0]

    def transform(self, X: Any) -> NDArray[Any]:
        """Return each row's distance to each centre; in float32 if the rows are."""
        rows = open_matrix(self._new_rows(X), "X")
        model, n, dtype = self._model(rows), len(rows.names), rows.source.dtype
        size = n * model.clusters.size * dtype.itemsize
        require_memory(size, "the distances to all the centres", "transform fewer rows at a time")
        found = rows.source.fold(distances_to_all, max, model.transform, model.codebook, dtype)
        if not np.isfinite(found[:, 0]).all():
            model.check(rows)
        return found

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Return minus the inertia of `X`, so that greater is better."""
        rows = self._weighted(self._new_rows(X), X, sample_weight)
        model = self._model(rows)
        squares = model.search(rows, 1)[1][:, 0]
        if model.transform.cosine:
            squares[find_ranges(rows.source, model.transform).directionless] = 0
        return -float((squares * rows.weights if rows.weights.size else squares).sum())

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None) -> NDArray[Any]:
        """Find the centres of `X`, and return its labels."""
        self.fit(X, sample_weight=sample_weight)
        return self.labels_ if hasattr(self, "labels_") else self.predict(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _opened(self, X: Any, sample_weight: Any, is_first: bool) -> tuple[Rows, Data]:
        if not 0 <= real_number("tol", self.tol) < math.inf:
            raise ValueError(f"'tol' must be at least 0, not {self.tol}")
        cosine = self._is_cosine
        valid = self._training_rows(X) if is_first else self._new_rows(X)
        rows = self._weighted(valid, X, sample_weight)
        return rows, prepare(rows, cosine)[0]

    def _weighted(self, valid: Any, X: Any, sample_weight: Any) -> Rows:
        rows = replace(open_matrix(valid, "X"), weights_name="sample_weight")
        if sample_weight is None:
            return rows
        if isinstance(sample_weight, Real):
            sample_weight = np.full(len(rows.names), sample_weight)
        sample_weight = matched(sample_weight, X, "'sample_weight' and the rows", in_r=False)
        return rows.weighted(read_weights(sample_weight, rows.names, "sample_weight"))

    @property
    def _is_cosine(self) -> bool:
        return one_of("metric", self.metric, ("euclidean", "cosine")) == "cosine"

    def _generators(self) -> tuple[np.random.RandomState, np.random.Generator]:
        state = check_random_state(self.random_state)
        return state, np.random.default_rng(drawn_seed(state))

    def _starts(self, rows: Rows, data: Data, state: Any) -> Iterator[Floats | int]:
        """Yield centres, or a kind of seeding, for each run."""
        init, k = self.init, int(self.n_clusters)
        if isinstance(init, str):
            init = SEEDINGS[one_of("init", init, SEEDINGS)]
        is_given = not (isinstance(self.init, str) or callable(init))
        if isinstance(self.n_init, str):
            one_of("n_init", self.n_init, ["auto"])
            runs = self._random_starts if callable(init) or init is run.RANDOM else 1
        elif (runs := count("n_init", self.n_init)) > 1 and is_given:
            warn(f"'init' gives the centres, so one run is made, not n_init={runs}", RuntimeWarning)
        for _ in range(1 if is_given else runs):
            if isinstance(self.init, str):
                yield init
                continue
            given = init if is_given else init(_as_given(rows), k, random_state=state)
            if isinstance(given, pd.DataFrame) and self._columns is not None:
                given = hold(given, "init").like(self._columns, "init")
            centres = given_centres(given, "init", rows, data)
            if len(centres) != k:
                raise ValueError(f"'init' has {len(centres)} centres, but n_clusters is {k}")
            yield centres

    def _keep_outcome(self, rows: Rows, data: Data, outcome: Outcome) -> None:
        if (found := np.count_nonzero(outcome.weights)) < self.n_clusters:
            warn(
                f"X has only {found} distinct rows, so of n_clusters={self.n_clusters} the others "
                "are empty",
                ConvergenceWarning,
            )
        self._keep(wrapped(rows, data, outcome))
        self._keep_centres(Running(outcome.centres, outcome.weights), rows.source.dtype)

    def _keep_centres(self, now: Running, dtype: Any) -> None:
        self.cluster_centers_ = now.centres.astype(dtype)
        self._running = now._replace(centres=np.empty(0))

    def _absorb(self, rows: Rows, data: Data, regroups: bool, labels: bool) -> Self:
        """Do the work of `partial_fit` once there are centres."""
        model, n = self._model(rows), len(rows.names)
        weights = data.source.fold(lambda shard: shard.weights, max)
        batch = Taken(np.arange(n), _matrix_of(rows), weights if weights.size else np.ones(n))
        before = self._running._replace(centres=model.codebook.centres)
        if before.masses.size != model.clusters.size:  # the user has set other centres
            before = Running(before.centres, np.zeros(model.clusters.size))
        now = absorbed(data, batch, model.codebook, before)
        if regroups and is_strained(now):
            now = regrouped(data, batch, before, now, self._generators()[1])
        self._keep_centres(now, working_type(np.asarray(self.cluster_centers_).dtype))
        if labels:
            self._describe(rows, data, batch.weights, now.batch_mean)
        return self

    def _describe(self, rows: Rows, data: Data, weights: Floats, mean: Floats) -> None:
        """Describe a batch by the centres as they are, some of which may get no row of it."""
        model = self._model(rows)
        found = model.search(rows, 1)
        places, squares = found[0][:, 0], found[1][:, 0]
        k, centres = model.clusters.size, model.codebook.centres
        middle = data.as_centres(mean[None], centres[:1]) if data.transform.cosine else mean[None]
        about_mean = CentreModel.of(data.transform, middle).search(rows, 1)[1][:, 0]
        outcome = Outcome(
            data.plan(),
            centres,
            withinss=np.bincount(places, squares * weights, k),
            sizes=np.bincount(places, minlength=k),
            weights=np.bincount(places, weights, k),
            totss=float((about_mean * weights).sum()),
            history=[],
            converged=True,
        )
        self._keep(wrapped(rows, data, outcome, labels=model.clusters[places]))

    def _keep(self, result: Any) -> None:
        self.result_, self.labels_ = result, np.subtract(result._labels, 1, dtype=np.int32)
        self.inertia_ = result.tot_withinss

    def _model(self, rows: Rows) -> CentreModel:
        seen, model = _prepared.get(self, (None, None))
        cosine, p = self._is_cosine, rows.source.shape[1]
        if (
            model is None
            or model.transform.cosine != cosine
            or not _same(seen, self.cluster_centers_)
        ):
            seen = np.array(self.cluster_centers_)
            if not (seen.ndim == 2 and seen.dtype.kind == "f" and np.isfinite(seen).all()):
                table = read_table(self.cluster_centers_, "cluster_centers_")
                check_complete(table, "cluster_centers_", squared=False)
            model = CentreModel.of(new_transform(p, cosine=cosine), seen.reshape(len(seen), -1))
            _prepared[self] = seen, model
        if (width := model.codebook.centres.shape[1]) != p:
            raise ValueError(f"'cluster_centers_' has {width} columns, but X {p}")
        return model


def even_if_too_few(data: Data, finish: Callable[[], Outcome]) -> Outcome:
    """Finish a run, leaving clusters empty if there are not enough distinct rows."""
    try:
        return finish()
    except TooFewRows as error:
        return outcome_at(data, error.args[0])


def _same(seen: Any, centres: Any) -> bool:
    return np.shape(centres) == seen.shape and bool((seen == np.asarray(centres)).all())


def _matrix_of(rows: Rows) -> Any:
    return rows.source.fold(lambda shard: shard.reader.read(slice(None)), max)


def _as_given(rows: Rows) -> Any:
    matrix = _matrix_of(rows)
    return matrix if isinstance(matrix, np.ndarray) else matrix.to_scipy()
