"""Sampled silhouettes, `nbclust` and `fviz_cluster`, in memory and from every source."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import rcluster as rc
from rcluster._sources import keeping
from tests.sources import KINDS, store_fixture  # noqa: F401
from tests.test_large_kmeans import make
from tests.test_sparse import texts

X = make("duplicated", 2000, 5) * [1, 2, 3, 50, 0.1]
FRAME = pd.DataFrame(X, np.arange(2000)[::-1] * 3, [*"abcde"])
FITS = {
    "plain": lambda x: rc.large_kmeans(x, 4, seed=0),
    "cosine": lambda x: rc.large_kmeans(x, 4, scale="standard", metric="cosine", seed=0),
    "clara": lambda x: rc.clara(x, 4, "manhattan", stand=True),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", FITS)
def test_sampled_widths_are_those_of_the_whole_silhouette(store, kind, name):
    source, whole = store(kind, X), rc.silhouette(FITS[name](X), data=X).to_frame()
    fit = FITS[name](source)
    for threads, data in ((1, source), (3, source), (2, X)):
        with rc.options(threads=threads):
            part = rc.silhouette(fit, data=data, sample_size=150).to_frame()
        assert len(part) == 150
        pd.testing.assert_frame_equal(part, whole.loc[part.index], check_exact=True)
    np.testing.assert_array_equal(rc.silhouette(fit, data=source), whole)


@pytest.mark.parametrize("metric", ["euclidean", "canberra", "minkowski"])
def test_any_labels_and_metric_with_missing_values(store, metric):
    x = np.where(np.arange(X.size).reshape(X.shape) % 11 == 0, np.nan, X)
    labels, options = np.arange(2000) % 3 * 5, {"metric": metric, "p": 3}
    whole = rc.silhouette(labels, data=x, **options)
    for data in (x, store("parquet", x)):
        part = rc.silhouette(labels, data=data, sample_size=70, **options)
        np.testing.assert_array_equal(part, np.asarray(whole)[part["sil_width"].index])


def test_the_standard_error_is_the_spread_of_the_mean_and_is_shown():
    fit = FITS["plain"](FRAME)
    parts = [rc.silhouette(fit, data=FRAME, sample_size=900, sample_seed=s) for s in range(150)]
    means, whole = [part.summary().avg_width for part in parts], rc.silhouette(fit, data=FRAME)
    assert np.std(means) == pytest.approx(parts[0].std_error, rel=0.15)
    assert np.mean(means) == pytest.approx(whole.summary().avg_width, abs=parts[0].std_error / 3)
    for shown in (parts[0], parts[0].summary(), parts[0].plot().labels.title):
        assert f"standard error {parts[0].std_error:.2g}" in str(shown)
    assert whole.std_error is None is rc.silhouette(fit, data=FRAME, sample_size=9999).std_error
    widths = FRAME.assign(part=parts[0]["sil_width"], whole=whole["sil_width"]).dropna()
    assert len(widths) == 900
    assert widths["part"].equals(widths["whole"])


def test_labels_meet_the_rows_of_a_dask_frame_by_name():
    lazy, fit = dd.from_pandas(FRAME, 4), FITS["plain"](FRAME)
    whole = rc.silhouette(fit, data=FRAME)["sil_width"]
    moved = lazy.shuffle("a")
    for labels, data in ((fit, lazy), (rc.large_kmeans(moved, 4, init=fit.centers, tol=0), moved)):
        part = rc.silhouette(labels, data=data, sample_size=99)["sil_width"]
        if labels is not fit:
            whole = rc.silhouette(labels.predict(FRAME), data=FRAME)["sil_width"]
        np.testing.assert_allclose(part, whole.loc[part.index], 1e-9)


def test_a_fit_on_dask_is_judged_on_rows_that_were_scaled_already():
    lazy = dd.from_pandas(FRAME, 4, sort=False)
    fit = rc.large_kmeans(lazy, 4, scale="standard", seed=0)
    scaled = dd.from_pandas(rc.scale(FRAME), 4, sort=False)
    found, expected = (rc.silhouette(fit, data=x, sample_size=50) for x in (scaled, lazy))
    np.testing.assert_allclose(found, expected, 1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_sparse_rows(metric):
    x = texts("counts")
    fit, options = rc.large_kmeans(x, 5, metric=metric, seed=0), {"metric": metric, "seed": 0}
    found, expected = (
        rc.silhouette(fit, data=r, sample_size=200) for r in (sparse.csr_array(x), x)
    )
    np.testing.assert_allclose(found["sil_width"], expected["sil_width"], atol=1e-9)
    for method in ("silhouette", "wss"):
        found, expected = (
            rc.nbclust(r, rc.large_kmeans, method, k_max=4, **options)
            for r in (sparse.csr_array(x), x)
        )
        np.testing.assert_allclose(found.scores, expected.scores, 1e-9)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("clusterer", "options"),
    [
        (rc.large_kmeans, {"seed": 0, "scale": "standard", "sample_size": 300}),
        (rc.large_kmeans, {"seed": 0, "scale": "minmax", "metric": "cosine", "method": "wss"}),
        (rc.clara, {"stand": True}),
        (rc.clara, {"method": "wss"}),
        (rc.kmeans, {"sample_size": 300}),
    ],
    ids=["sampled", "wss", "clara", "wss of clara", "kmeans"],
)
def test_nbclust_gives_the_in_memory_curve(store, kind, clusterer, options):
    found, expected = (
        (rc.set_seed(1), rc.nbclust(x, clusterer, k_max=3, **options))[1]
        for x in (store(kind, X), X)
    )
    np.testing.assert_allclose(found.scores, expected.scores, 1e-12)
    assert (found.k, found.std_errors is None) == (expected.k, "sample_size" not in options)


def test_the_sampled_curve_is_made_of_sampled_silhouettes(tmp_path):
    table = FRAME.assign(w=np.arange(2000) % 3, note="text")
    table.to_parquet(path := tmp_path / "x.parquet")
    options = {"columns": [*"abc"], "weights": "w", "seed": 0}
    part = rc.silhouette(rc.large_kmeans(table, 3, **options), data=table, sample_size=99)
    for x in (table, path, dd.from_pandas(table, 3, sort=False)):
        count = rc.nbclust(x, rc.large_kmeans, k_max=4, sample_size=99, **options)
        assert (count.scores[3], count.std_errors[3]) == (part.summary().avg_width, part.std_error)
    assert "Standard errors" in str(count)
    drawn = rc.fviz_nbclust(path, rc.large_kmeans, k_max=4, sample_size=99, **options).data
    np.testing.assert_allclose(drawn["ymax"] - drawn["y"], count.std_errors)
    gap = rc.nbclust(path, rc.large_kmeans, "gap_stat", k_max=2, nboot=2, **options)
    assert len(gap.scores) == 2


@pytest.mark.filterwarnings("error")
def test_a_long_call_says_so_before_it_starts(store):
    x, labels = np.random.default_rng(0).normal(size=(3_000_000, 2)), np.arange(3_000_000) % 2
    for data in (x, store("npy", x)):
        with pytest.raises(UserWarning, match=r"about \d+ (minutes|hours); sample_size="):
            rc.silhouette(labels, data=data)
        with pytest.raises(UserWarning, match="sample_size="):
            rc.nbclust(data, rc.large_kmeans, callback=pytest.fail)


def test_bad_options_are_refused_for_a_file_as_in_memory(store):
    labels = np.arange(2000) % 2
    for data in (X, store("npy", X)):
        with pytest.raises(ValueError, match="invalid p"):
            rc.silhouette(labels, data=data, metric="minkowski", p=-1)
        with pytest.raises(ValueError, match="'sample_seed' must not be negative"):
            rc.silhouette(labels, data=data, sample_size=5, sample_seed=-1)
    with pytest.raises(ValueError, match="overflow"):
        rc.silhouette(labels, data=store("parquet", X * 1e110), metric="minkowski", p=3)


def test_sampling_where_it_cannot_apply_is_refused():
    labels, d = np.arange(50) % 2, rc.dist(X[:50])
    for call in (
        lambda: rc.silhouette(labels, d, sample_size=9),
        lambda: rc.nbclust(d, rc.pam, sample_size=9),
        lambda: rc.nbclust(X, rc.kmeans, "wss", sample_size=9),
    ):
        with pytest.raises(TypeError, match="'sample_size'"):
            call()


@pytest.mark.parametrize("kind", KINDS)
def test_fviz_cluster_draws_every_source(store, monkeypatch, kind):
    source, options = store(kind, X), {"geom": "point", "max_points": 300}
    fit, drawn = FITS["plain"](source), ["x", "y", "cluster"]
    with pytest.warns(UserWarning, match="rests on 300"):
        part = rc.fviz_cluster(fit, source, **options).data
    np.testing.assert_array_equal(part["cluster"], np.asarray(fit.cluster)[part.index])
    monkeypatch.setattr(keeping, "SHARE_OF_MEMORY", 1)
    found, expected = (rc.fviz_cluster(fit, x, geom="point").data[drawn] for x in (source, X))
    pd.testing.assert_frame_equal(found, expected, check_index_type=False)
    found = rc.fviz_cluster(fit, source, choose_vars=[2, 4], stand=False, geom="point")
    np.testing.assert_array_equal(found.data[["x", "y"]], X[:, [1, 3]])


def test_fviz_cluster_picks_the_columns_of_the_fit(tmp_path):
    wider = FRAME.assign(note="text")
    wider.to_parquet(path := tmp_path / "x.parquet")
    fit = rc.large_kmeans(wider, 3, columns=["d", "a"], seed=0)
    for data in (wider, FRAME, path, dd.from_pandas(wider, 3)):
        assert fit.plot(data, geom="point").labels.x == "d"
    assert fit.plot(wider, geom="point", choose_vars=["b", "c"]).labels.x == "b"
    in_r = rc.kmeans(FRAME[["d", "a"]], 3)
    assert in_r.plot(wider, geom="point").labels.x == "d"
    assert in_r.plot(FRAME, geom="point").labels.x.startswith("Dim1")  # as in R
