import json
import os
import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rcluster as rc
from rcluster._rbase.stream import stream
from rcluster.estimators import CLARA, KMeans, KMedoids, MiniBatchKMeans
from tests.test_large_kmeans import make
from tests.test_sparse import texts

X = rc.data("USArrests")
every = pytest.mark.parametrize("estimator", [KMedoids, CLARA, KMeans, MiniBatchKMeans])


def beyond_a_random_start(estimator):
    """scikit-learn's own classes fail these too; a test below makes them from a given start."""
    names = (f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse"))
    return dict.fromkeys(names, "shuffled and repeated rows are seeded otherwise")


@parametrize_with_checks(
    [
        *(KMedoids(), KMedoids(3, init="random"), CLARA(), KMeans(), MiniBatchKMeans()),
        KMedoids(3, metric="cosine", method="alternate", init="k-medoids++"),
        CLARA(3, metric="cosine", n_sampling_iter=3),
    ],
    expected_failed_checks=beyond_a_random_start,
)
def test_the_conventions_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_they_give_the_results_of_the_functions(metric):
    for model, fit in (
        (KMedoids(4, metric=metric), rc.pam(X, 4, metric=metric)),
        (CLARA(4, metric=metric), rc.clara(X, 4, metric, samples=50, pamLike=True)),
    ):
        np.testing.assert_array_equal(model.fit_predict(X), fit.cluster - 1)
        np.testing.assert_array_equal(model.cluster_centers_, fit.medoids)
        np.testing.assert_array_equal(model.medoid_indices_, fit.medoid_indices)
    start = X.to_numpy()[:4]
    np.testing.assert_array_equal(
        KMeans(4, init=start).fit(X).cluster_centers_, rc.large_kmeans(X, 4, init=start).centers
    )


@pytest.mark.parametrize(
    "model",
    [
        KMedoids(3, init="random", n_init=3),
        CLARA(3, metric="manhattan"),
        KMeans(3, metric="cosine"),
        MiniBatchKMeans(3, batch_size=20, init="random"),
        KMedoids(3, metric="cosine", init="heuristic"),
        KMedoids(3, metric=lambda a, b: np.abs(a - b).max(), method="alternate"),
        CLARA(3, metric="cosine", n_sampling=20, init="k-medoids++"),
    ],
    ids=lambda model: f"{type(model).__name__}-{str(model.metric)[:9]}",
)
def test_the_methods_agree_and_leave_the_stream_of_r_alone(model):
    before = stream.to_r()
    labels = model.set_params(random_state=1).fit(X).labels_
    np.testing.assert_array_equal(stream.to_r(), before)
    np.testing.assert_array_equal(model.fit(X).predict(X), labels)
    np.testing.assert_array_equal(model.transform(X).argmin(axis=1), labels)
    assert model.score(X) == pytest.approx(-model.inertia_)
    assert list(model.feature_names_in_) == list(X.columns)


def test_precomputed_distances():
    d, expected = pairwise_distances(X), KMedoids(3).fit(X)
    model = KMedoids(3, metric="precomputed").fit(d)
    np.testing.assert_array_equal(model.medoid_indices_, expected.medoid_indices_)
    np.testing.assert_array_equal(model.predict(d[:7]), expected.labels_[:7])
    searches = [
        GridSearchCV(KMedoids(metric=metric), {"n_clusters": [2, 3]}).fit(given)
        for metric, given in (("precomputed", d), ("euclidean", X))
    ]
    assert searches[0].best_score_ == pytest.approx(searches[1].best_score_)


@every
def test_a_pipeline_in_a_parallel_search(estimator):
    pipeline = make_pipeline(StandardScaler(), estimator(random_state=0)).set_output(
        transform="pandas"
    )
    name = estimator.__name__.lower()
    search = GridSearchCV(
        pipeline, {f"{name}__n_clusters": [1, 4]}, n_jobs=2, error_score="raise"
    ).fit(X)
    assert list(search.transform(X).columns) == [f"{name}{j}" for j in range(4)]


def test_partial_fit_approaches_the_fit_of_all_rows():
    x = rc.data("xclara").sample(frac=1, random_state=0).to_numpy()
    model = KMeans(3, random_state=0)
    for batch in np.array_split(x, 30):
        model.partial_fit(batch)
    assert model.score(x) == pytest.approx(KMeans(3, random_state=0).fit(x).score(x), rel=1e-3)
    np.testing.assert_array_equal(model.predict(x), model.transform(x).argmin(axis=1))


@every
def test_an_unknown_metric_is_refused(estimator):
    with pytest.raises(ValueError, match="'metric' must be"):
        estimator(2, metric="man").fit(X)


means = pytest.mark.parametrize("estimator", [KMeans, MiniBatchKMeans])

# Why each of scikit-learn's own tests may fail; docs/estimators.md states the differences.
EXCUSED = {
    "private parts": "init_auto|tol_scaled|kmeans_init_size|sample_weight_(init|zero)|blas_limited",
    "wording": "verbose|warns_less|declared_convergence|wrong_params|with_duplicates",
    "the wording of warnings": "warning_(init_size|n_init)",
    "differences": "relocated_clusters|elkan_1_cluster",
}


def test_the_tests_of_scikit_learn_itself(tmp_path):
    command = [sys.executable, "-m", "pytest", "-p", "tests.drop_in", "-p", "no:cacheprovider"]
    command += ["--pyargs", "sklearn.cluster.tests.test_k_means", "--outcomes", "outcomes.json"]
    root = {"PYTHONPATH": str(Path(__file__).parents[1])}
    subprocess.run(command, cwd=tmp_path, env=os.environ | root, capture_output=True)
    outcomes = json.loads((tmp_path / "outcomes.json").read_text())
    failed = [name for name, passed in outcomes.items() if not passed]
    assert len(failed) < len(outcomes) / 4
    assert [name for name in failed if not re.search("|".join(EXCUSED.values()), name)] == []


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_whole_weight_is_so_many_copies(form):
    x, weights = texts("signed", 200, 30), np.arange(200) % 4
    weighted = KMeans(5, init=x[1:10:2]).fit(form(x), sample_weight=weights)
    repeated = KMeans(5, init=x[1:10:2]).fit(form(x.repeat(weights, axis=0)))
    np.testing.assert_array_equal(weighted.cluster_centers_, repeated.cluster_centers_)
    assert weighted.score(form(x), sample_weight=weights) == pytest.approx(-repeated.inertia_)


@means
def test_weights_pass_through_a_pipeline_and_are_matched_by_name(estimator):
    weights, name = X["Murder"], estimator.__name__.lower()
    expected = estimator(3, random_state=0).fit(X, sample_weight=weights.to_numpy())
    pipeline = make_pipeline(estimator(3, random_state=0))
    labels = pipeline.fit_predict(X, **{f"{name}__sample_weight": weights.sort_values()})
    np.testing.assert_array_equal(labels, expected.labels_)
    assert pipeline[0].inertia_ == expected.inertia_ != estimator(3).fit(X).inertia_


@means
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("kind", ["gaussian", "offset", "outlier"])
def test_transform_does_not_cancel(estimator, kind, form):
    x = make(kind, 333, 7)
    model = estimator(45, random_state=0).fit(form(x))
    np.testing.assert_allclose(model.transform(form(x)), cdist(x, model.cluster_centers_), 1e-9)


@means
def test_too_few_distinct_rows_give_a_warning(estimator):
    x = np.eye(3).repeat(9, axis=0)
    with pytest.warns(ConvergenceWarning, match="only 3 distinct rows"):
        model = estimator(5).fit(x)
    assert (model.inertia_, len({*model.labels_})) == (0, 3)
    np.testing.assert_array_equal(model.cluster_centers_[model.predict(x)], x)
    assert np.isfinite(model.partial_fit(x + 5).cluster_centers_).all()


@means
def test_a_callable_start_is_tried_several_times(estimator):
    seen = []

    def first_rows(x, k, random_state):
        seen.append(random_state.randint(40))
        return x[seen[-1] :][:k]

    estimator(3, init=first_rows, random_state=0).fit(X)
    assert len(seen) == (10 if estimator is KMeans else 3)
    assert len({*seen}) > 1


@pytest.mark.parametrize(
    ("estimator", "name", "value"),
    [
        *((kind, "n_clusters", 0) for kind in (KMeans, MiniBatchKMeans, KMedoids, CLARA)),
        *((kind, "max_iter", -1) for kind in (KMeans, MiniBatchKMeans, KMedoids, CLARA)),
        *((kind, "init", "best") for kind in (KMeans, MiniBatchKMeans, KMedoids, CLARA)),
        *((kind, "n_init", 0) for kind in (KMeans, MiniBatchKMeans, KMedoids)),
        *((kind, "tol", -1) for kind in (KMeans, MiniBatchKMeans)),
        (KMeans, "algorithm", "full"),
        *(
            (MiniBatchKMeans, name, -1)
            for name in ("batch_size", "init_size", "max_no_improvement")
        ),
        (MiniBatchKMeans, "reassignment_ratio", np.nan),
        (KMedoids, "method", "fast"),
        *((CLARA, name, 0) for name in ("n_sampling", "n_sampling_iter")),
    ],
)
def test_an_error_names_the_parameter(estimator, name, value):
    with pytest.raises(ValueError, match=f"'{name}'"):
        estimator(**{name: value}).fit(X)


@means
def test_errors_name_the_arguments(estimator):
    with pytest.raises(ValueError, match="'sample_weight'"):
        estimator(2).fit(X, sample_weight=-X["Rape"])
    with pytest.raises(ValueError, match="'X'"):
        estimator(2).fit(X * 1e200)


@means
@pytest.mark.parametrize("dtype", [np.uint8, np.float16])
def test_narrow_numbers_are_not_widened(estimator, dtype):
    x = np.random.default_rng(0).integers(256, size=(200_000, 100)).astype(dtype)
    model = estimator(3, init=x[:3], max_iter=1, tol=1e3)
    model.fit(x[:2000]).score(x[:2000])
    tracemalloc.start()
    model.fit(x).score(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.size * 2


@means
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("seed", range(4))
def test_partial_fit_recovers_from_a_stream_sorted_by_cluster(estimator, form, seed):
    rng = np.random.default_rng(seed)
    truth = np.arange(8).repeat(rng.integers(300, 1500, 8))
    x = rng.normal(0, 4, (8, 6))[truth] + rng.normal(size=(truth.size, 6))
    model = estimator(8, random_state=seed)
    for batch in np.array_split(x, 35):
        model.partial_fit(form(batch))
    assert model.score(x) > 1.05 * KMeans(8, n_init=5, random_state=0).fit(x).score(x)
    np.testing.assert_array_equal(model.labels_, model.predict(batch))
    assert model.inertia_ == pytest.approx(-model.score(batch))
    assert model.result_.totss == pytest.approx(batch.var(axis=0).sum() * len(batch))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_batch_has_the_total_squares_that_a_fit_of_it_has(metric):
    rng = np.random.default_rng(0)
    x, weights = rng.normal(3, 1, (200, 4)), rng.integers(3, size=200)
    x[5] = 0
    model = KMeans(3, metric=metric, random_state=0).fit(x, sample_weight=weights)
    expected = model.result_.totss
    assert model.partial_fit(x, sample_weight=weights).result_.totss == pytest.approx(expected)


def test_a_cluster_keeps_its_label_when_others_are_regrouped():
    groups = [np.linspace(0, 1, 50)[:, None] + place for place in (0, 100, 200, 300)]
    model = MiniBatchKMeans(4, init=[[100], [0], [0.9], [200]]).partial_fit(np.vstack(groups[:3]))
    assert model.partial_fit(groups[3]).predict([[100], [200]]).tolist() == [0, 3]
    assert sorted(model.cluster_centers_.ravel()) == pytest.approx([0.5, 100.5, 200.5, 300.5])


def test_mini_batches_come_near_the_exact_objective_and_stop_by_each_rule():
    x = make("gaussian", 30_000, 4)
    model = MiniBatchKMeans(6, random_state=0).fit(x)
    assert model.inertia_ < 1.03 * KMeans(6, random_state=0).fit(x).inertia_
    endless = {"random_state": 0, "max_no_improvement": None, "max_iter": 4}
    assert MiniBatchKMeans(6, **endless).fit(x).n_steps_ == 4 * 30_000 // 1024
    assert MiniBatchKMeans(6, tol=0.01, **endless).fit(x).n_steps_ < 30
    unlabelled = model.set_params(compute_labels=False).fit(x)
    assert not hasattr(unlabelled, "labels_")
    assert unlabelled.inertia_ == pytest.approx(-unlabelled.score(x), rel=0.05)


@every
def test_centres_that_are_changed_in_place_are_heeded(estimator):
    model = estimator(2, random_state=0).fit(X)
    before = model.predict(X)
    model.cluster_centers_[:] = model.cluster_centers_[::-1].copy()
    np.testing.assert_array_equal(model.predict(X), 1 - before)


@means
def test_a_stream_can_go_on_from_centres_that_were_set(estimator):
    model = estimator(2, random_state=0).fit([[0.0], [1], [2]])
    model.cluster_centers_ = [[0], [10], [20]]
    assert model.partial_fit([[1.0], [11], [21]]).cluster_centers_.tolist() == [[1], [11], [21]]


def test_any_metric_gives_pam_on_its_distances():
    x = texts("unit", 120, 40)
    x = x[x.any(axis=1)]
    expected = rc.pam(rc.as_dist(cdist(x, x, "cosine")), 4).objective["swap"] * len(x)
    for given in (x, sparse.csr_array(x)):
        assert KMedoids(4, metric="cosine").fit(given).inertia_ == pytest.approx(expected)
        whole = CLARA(4, metric="cosine", n_sampling=len(x)).fit(given)
        assert whole.inertia_ == pytest.approx(expected)
        assert (
            expected <= CLARA(4, metric="cosine").fit(given).inertia_ * (1 + 1e-9) < 1.1 * expected
        )


@pytest.mark.parametrize("method", ["pam", "alternate"])
def test_max_iter_limits_the_rounds(method):
    start, x = np.arange(5), rc.data("ruspini")
    free = KMedoids(5, method=method, init=start).fit(x)
    assert sorted(KMedoids(5, method=method, init=start, max_iter=0).fit(x).medoid_indices_) == [
        *start
    ]
    with pytest.warns(ConvergenceWarning, match="'max_iter' = 1"):
        one = KMedoids(5, method=method, init=start, max_iter=1).fit(x)
    assert (one.n_iter_, free.n_iter_ > 2, one.inertia_ > free.inertia_) == (1, True, True)
    assert method != "pam" or len({*one.medoid_indices_} - {*start}) == 1
    for members in (x[free.labels_ == label] for label in range(5)):
        medoid = free.cluster_centers_[free.predict(members)[0]]
        assert cdist([medoid], members).sum() == pytest.approx(cdist(members, members).sum(1).min())
    by_centres = KMedoids(5, method=method, init=x.to_numpy()[start] + 0.01).fit(x)
    np.testing.assert_array_equal(by_centres.medoid_indices_, free.medoid_indices_)
