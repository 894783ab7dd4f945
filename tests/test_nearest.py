"""`nearest`, `nearest_rows` and the profile, against all the distances."""

import pickle
import tracemalloc

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import rcluster as rc
from rcluster._algorithms.assignment import codebook
from tests import test_large_kmeans as dense
from tests.sources import KINDS, store_fixture  # noqa: F401

pytestmark = pytest.mark.filterwarnings("ignore:large_kmeans did not converge")
X = rc.data("USArrests")


def all_squares(x, centres):
    squares = np.zeros((len(x), len(centres)))
    for variable, theirs in zip(np.asarray(x, float).T, np.asarray(centres, float).T, strict=True):
        squares += (variable[:, None] - theirs) ** 2
    return squares


def assert_nearest(fit, new, keys, distances, m):
    order = keys.argsort(axis=1, kind="stable")[:, :m]
    cluster, distance = (np.asarray(part).reshape(-1, m) for part in fit.nearest(new, m))
    np.testing.assert_array_equal(cluster, order + 1)
    np.testing.assert_allclose(distance, np.take_along_axis(distances, order, 1), 1e-12)
    assert (np.diff(distance) >= 0).all()


def assert_nearest_rows(fit, data, distances, m):
    found = fit.nearest_rows(data, m)
    assert found.index.tolist() == np.arange(1, fit.nbclust + 1).repeat(m).tolist()
    np.testing.assert_allclose(found["distance"], np.sort(distances.T)[:, :m].ravel(), 1e-9)
    np.testing.assert_allclose(found["distance"], distances[found["row"], found.index - 1], 1e-9)
    assert not found.reset_index().duplicated(["cluster", "row"]).any()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("shape", dense.SHAPES, ids=str)
@pytest.mark.parametrize("kind", dense.KINDS)
def test_centres_are_ranked_by_the_definition(kind, shape, dtype):
    n, p, k = shape
    x, new = (dense.make(kind, n, p, seed).astype(dtype) for seed in (0, 1))
    fit = rc.large_kmeans(x, k, init=dense.distinct_start(x, k), iter_max=1)
    squares = all_squares(new, fit.centers)
    for m in (1, 3, k):
        assert_nearest(fit, new, squares, np.sqrt(squares), m)
    assert_nearest_rows(fit, new, np.sqrt(squares), 4)


@pytest.mark.parametrize("shape", [(3, 5), (70, 5)], ids=["direct", "screened"])
def test_rows_that_nearly_tie_are_ranked_by_the_definition_across_blocks(shape, monkeypatch):
    (p, k), m = shape, 6
    x = dense.make("tenths", 4000, p)
    fit = rc.large_kmeans(x, k, seed=0, iter_max=1)._with(_centres=dense.distinct_start(x, k))
    monkeypatch.setattr("rcluster._algorithms.shards.source._block_length", lambda _: 300)
    expected = all_squares(x, fit.centers).T.argsort(kind="stable")[:, :m]
    np.testing.assert_array_equal(fit.nearest_rows(x, m)["row"], expected.ravel())


@pytest.mark.parametrize("size", [1e-140, 1e140])
@pytest.mark.parametrize("p", [5, 70])
def test_rows_far_beyond_the_centres_and_in_extreme_units(size, p):
    x = dense.make("gaussian", 400, p)
    fit = rc.large_kmeans(x * size, 90, init=x[:90] * size, iter_max=1)
    new = x * size * 10.0 ** np.arange(-8, 8).repeat(25)[:, None]
    squares = all_squares(new, fit.centers)
    for m in (1, 5):
        assert_nearest(fit, new, squares, np.sqrt(squares), m)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("threads", [1, 3])
def test_every_source_in_the_units_of_the_fit(store, kind, threads):
    x = dense.make("gaussian", 3000, 6) * 10.0 ** np.arange(6)
    source, standard = store(kind, x), (x - x.mean(0)) / x.std(0, ddof=1)
    means = rc.large_kmeans(x, 40, scale="standard", metric="cosine", seed=0)
    unit = standard / np.linalg.norm(standard, axis=1, keepdims=True)
    medoids = rc.clara(x, 5, "manhattan", stand=True)
    scaled = medoids.data.to_numpy()
    gaps = np.abs(scaled[:, None] - scaled[medoids.medoid_indices]).sum(axis=2)
    with rc.options(threads=threads):
        for fit, distances in ((means, np.sqrt(all_squares(unit, means.centers))), (medoids, gaps)):
            for m in (1, 3):
                assert_nearest(fit, source, distances, distances, m)
            assert_nearest_rows(fit, source, distances, 3)


def test_ties_go_to_the_first_centre_and_the_first_row_on_any_number_of_threads():
    x = dense.make("ratings", 400_000, 3)
    fit = rc.large_kmeans(x[:99], 4, init=dense.distinct_start(x, 4), iter_max=1)
    squares = all_squares(x, fit.centers)
    for threads in (1, 2, 5):
        with rc.options(threads=threads):
            assert_nearest(fit, x, squares, np.sqrt(squares), 2)
            rows = fit.nearest_rows(x, 6)["row"].to_numpy().reshape(4, 6)
        np.testing.assert_array_equal(rows, squares.T.argsort(kind="stable")[:, :6])


FITS = {
    "kmeans": lambda x: rc.kmeans(x, 4),
    "hkmeans": lambda x: rc.hkmeans(x, 4),
    "pam": lambda x: rc.pam(x, 4, stand=True),
    "clara": lambda x: rc.clara(x, 4, "manhattan"),
    "eclust": lambda x: rc.eclust(x, "kmeans", 4, stand=True, graph=False),
    "large_kmeans": lambda x: rc.large_kmeans(x, 4, scale="minmax", seed=0),
}


@pytest.mark.parametrize("name", FITS)
def test_the_next_line_finds_the_right_rows(name, tmp_path):
    rc.set_seed(1)
    fit, new = FITS[name](X), X.sample(frac=1, random_state=0).iloc[:, ::-1].assign(note="text")
    labelled = X.assign(**fit.nearest(new)._asdict())
    pd.testing.assert_series_equal(labelled["cluster"], fit.predict(X))
    both = fit.nearest(new, 2)
    assert both.cluster.columns.tolist() == [1, 2]
    assert both.distance[1].equals(labelled["distance"].loc[new.index].rename(1))
    rows = fit.nearest_rows(new)
    np.testing.assert_allclose(labelled.loc[rows["row"], "distance"], rows["distance"])
    assert len(fit.nearest_rows(X[:3], 5)) == 12
    lazy = fit.nearest(dd.from_pandas(X, 3), 2)
    np.testing.assert_array_equal(dask.compute(lazy.cluster)[0].loc[new.index], both.cluster)
    rc.saveRDS(fit, tmp_path / "fit.rds", rows=False)
    for again in (rc.readRDS(tmp_path / "fit.rds"), pickle.loads(pickle.dumps(fit))):
        assert again.nearest(new, 2).distance.equals(both.distance)
    with pytest.raises(ValueError, match="'m' is 5, but there are only 4"):
        fit.nearest(X, 5)
    with pytest.raises(ValueError, match="'m' has to be a positive integer"):
        fit.nearest_rows(X, 0)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_medoids_are_as_far_as_daisy_says_with_missing_values(metric):
    x = X.mask(np.arange(200).reshape(50, 4) % 7 == 0)
    fit = rc.pam(x, 4, metric=metric)
    distances = rc.daisy(x, metric).as_matrix().to_numpy()[:, fit.medoid_indices]
    assert_nearest(fit, x, distances, distances, 4)
    assert fit.nearest_rows(x)["row"].tolist() == list(fit.medoids.index)


@pytest.mark.parametrize("make", [lambda: rc.pam(rc.dist(X), 2), lambda: rc.fanny(X, 2)])
def test_a_fit_without_centres_says_so(make):
    with pytest.raises(ValueError, match=r"no (medoid rows|centres)"):
        make().nearest(X)


@pytest.mark.parametrize("p", [4, 60])
@pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
def test_an_unusable_row_is_refused_by_every_method(value, p):
    x = dense.make("gaussian", 200, p)
    fit = rc.large_kmeans(x, 5, seed=0)
    x[150, 2] = value
    for new in (x, sparse.csr_array(x)):
        for call in (fit.predict, fit.nearest_rows, lambda new: fit.nearest(new, 2)):
            with pytest.raises(ValueError, match="overflow" if value == 1e200 else "row 151"):
                call(new)


def test_centres_are_prepared_once_and_no_matrix_is_made(monkeypatch):
    x = dense.make("gaussian", 60_000, 16)
    fit = rc.large_kmeans(x[:4000], 2000, init=x[:2000], iter_max=1)
    fit.nearest(x[:9], 2), fit.nearest_rows(x[:9])
    tracemalloc.start()
    fit.nearest(x, 3), fit.nearest_rows(x, 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60_000 * 2000 * 8 / 20
    monkeypatch.delattr(codebook, "new_screen")
    assert fit.predict(x[:1]) == fit.nearest(x[:1], 2).cluster[0, 0]


def test_the_profile_describes_the_clusters_in_the_units_of_the_data():
    x = X.assign(constant=7.0)
    fit = rc.large_kmeans(x, 3, scale="standard", weights=X["UrbanPop"], seed=0, tol=0)
    weights, groups = X["UrbanPop"], fit.cluster
    means = x.mul(weights, axis=0).groupby(groups).sum().div(weights.groupby(groups).sum(), axis=0)
    np.testing.assert_allclose(fit.centers_unscaled, means)
    table, between = fit.summary().clusters, np.sqrt(all_squares(fit.centers, fit.centers))
    np.testing.assert_allclose(table["share"], weights.groupby(groups).sum() / weights.sum())
    squares = (fit.nearest(x).distance ** 2 * weights).groupby(groups).sum()
    np.testing.assert_allclose(table["radius"], np.sqrt(squares / table["weight"]))
    np.testing.assert_array_equal(table["neighbor"], between.argsort()[:, 1] + 1)
    np.testing.assert_allclose(table["separation"], np.sort(between)[:, 1])
    assert table.loc[means["Murder"].idxmin(), "stands_out"].count("-") == 3
    assert "3 clusters of 50 rows" in str(fit.summary())
    assert "1 clusters" in str(rc.large_kmeans(X * 0, 1).summary())
    scaled = rc.eclust(X, "kmeans", 3, stand=True, graph=False)
    np.testing.assert_allclose(scaled.centers_unscaled, X.groupby(scaled.cluster).mean())
