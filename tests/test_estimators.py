import numpy as np
import pytest
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rcluster as rc
from rcluster._rbase.stream import stream
from rcluster.estimators import CLARA, KMeans, KMedoids

X = rc.data("USArrests")
every = pytest.mark.parametrize("estimator", [KMedoids, CLARA, KMeans])


@parametrize_with_checks([KMedoids(), KMedoids(3, init="random"), CLARA(), KMeans()])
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
    ],
    ids=str,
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
