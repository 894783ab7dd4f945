"""Sparse rows give the result of the same rows held dense."""

import tracemalloc

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import rcluster as rc
from tests.test_nearest import all_squares, assert_nearest, assert_nearest_rows

pytestmark = pytest.mark.filterwarnings("ignore:large_kmeans did not converge")


def texts(kind, n=500, p=300, seed=0):
    rng = np.random.default_rng(seed)
    chances = 0.5 / np.arange(1, p + 1)
    counts = (
        rng.poisson(np.stack([np.roll(chances, 40 * t) for t in rng.integers(6, size=n)])) * 1.0
    )
    weighed = counts * rng.uniform(1, 5, p)
    return {
        "counts": counts,
        "unit": weighed / np.linalg.norm(weighed, axis=1, keepdims=True).clip(1e-9),
        "signed": counts * rng.normal(size=(n, p)),
        "offset": np.c_[weighed, 1e6 + rng.integers(3, size=n)],
        "duplicated": weighed[rng.integers(n // 4, size=n)],
        "huge": weighed * 1e140,
        "tiny": weighed * 1e-140,
    }[kind]


KINDS = ("counts", "unit", "signed", "offset", "duplicated", "huge", "tiny")


def assert_same(fit, expected):
    for name in ("cluster", "centers", "size", "iter"):
        np.testing.assert_array_equal(getattr(fit, name), getattr(expected, name), name)
    found, wanted = ([each.totss, *each.withinss] for each in (fit, expected))
    np.testing.assert_allclose(found, wanted, 1e-12)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("k", [1, 7, 40])
@pytest.mark.parametrize("kind", KINDS)
def test_the_fit_is_that_of_dense_rows(kind, k, metric):
    x = texts(kind)
    fit, expected = (
        rc.large_kmeans(rows, k, metric=metric, seed=k, tol=0) for rows in (sparse.csr_array(x), x)
    )
    assert_same(fit, expected)
    new = texts(kind, seed=1)
    np.testing.assert_array_equal(fit.predict(sparse.csr_array(new)), expected.predict(new))


@pytest.mark.parametrize(
    "options",
    [
        {"init": "random", "nstart": 2},
        {"init": "k-means++"},
        {"init": np.ones((6, 300))},
        {"weights": np.arange(500) % 3 / 7},
        *({"algorithm": name} for name in ("Lloyd", "Elkan", "minibatch")),
    ],
    ids=lambda options: str(options)[:30],
)
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_options(options, dtype):
    x = texts("signed").astype(dtype)
    assert_same(*(rc.large_kmeans(rows, 6, seed=0, **options) for rows in (sparse.csr_array(x), x)))


def test_many_clusters_and_any_number_of_threads():
    x = texts("signed", 6000, 200)
    expected = rc.large_kmeans(x, 300, seed=0, iter_max=4)
    for threads in (1, 2, 5):
        with rc.options(threads=threads):
            assert_same(rc.large_kmeans(sparse.csr_array(x), 300, seed=0, iter_max=4), expected)


def unsorted(x):
    """Store each value as two halves, with the columns descending."""
    rows = sparse.csr_array(x[:, ::-1])
    columns = (x.shape[1] - 1 - rows.indices).repeat(2).astype(np.int64)
    return sparse.csr_array(
        (rows.data.repeat(2) / 2, columns, 2 * rows.indptr.astype(np.int64)), x.shape
    )


def with_zeros(x):
    rows = sparse.csr_array(x + 1)
    rows.data -= 1
    return rows


FORMS = {
    **{
        name: getattr(sparse, name)
        for name in ("csr_matrix", "csc_array", "coo_array", "lil_matrix")
    },
    "integers": lambda x: sparse.csr_array(x.astype(np.uint8)),
    "unsorted": unsorted,
    "stored zeros": with_zeros,
    "pandas": lambda x: pd.DataFrame(x).astype(pd.SparseDtype(float, 0)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_read_and_left_as_it_was(form):
    x = texts("counts")
    given = FORMS[form](x)
    before = getattr(given, "indices", np.empty(0)).copy()
    assert_same(*(rc.large_kmeans(rows, 5, metric="cosine", seed=0) for rows in (given, x)))
    np.testing.assert_array_equal(getattr(given, "indices", before), before)


@pytest.mark.parametrize("kind", KINDS)
def test_nearest_centres_and_rows(kind):
    x, new = texts(kind), texts(kind, seed=1)
    for iterations in (1, 5):
        fit = rc.large_kmeans(x, 35, init="random", seed=0, iter_max=iterations)
        squares = all_squares(new, fit.centers)
        for m in (1, 4, 35):
            assert_nearest(fit, sparse.csr_array(new), squares, np.sqrt(squares), m)
        assert_nearest_rows(fit, sparse.csr_array(new), np.sqrt(squares), 3)


@pytest.mark.parametrize("p", [20, 300])
@pytest.mark.parametrize(
    "form", [np.asarray, sparse.csr_array, lambda x: da.from_array(x, (90, -1))]
)
def test_an_empty_document_is_in_cluster_1_and_changes_nothing(form, p):
    x = texts("unit", p=p)
    x[::9] = 0
    is_full = x.any(axis=1)
    fit, expected = (rc.large_kmeans(r, 12, metric="cosine", seed=0) for r in (form(x), x[is_full]))
    assert fit.centers.equals(expected.centers)
    np.testing.assert_allclose(fit.withinss, expected.withinss, 1e-12)
    labels, distances = map(np.asarray, fit.nearest(form(x)))
    np.testing.assert_array_equal(np.asarray(fit.cluster), labels)
    np.testing.assert_array_equal(labels[is_full], expected.cluster)
    assert {*labels[~is_full]} == {1}
    assert {*distances[~is_full]} == {np.sqrt(2)}
    assert fit.size.tolist() == np.bincount(labels)[1:].tolist()
    assert is_full[fit.nearest_rows(form(x), 450)["row"]].all()


def test_the_rows_are_never_made_dense():
    x = sparse.random_array((40_000, 30_000), density=3e-4, format="csr", rng=0)
    calls = [
        lambda: rc.large_kmeans(x, 4, metric="cosine", seed=0, iter_max=3).nearest(x, 2),
        lambda: rc.large_kmeans(x, 4, init="k-means++", algorithm="minibatch", iter_max=3),
        lambda: rc.nbclust(x, rc.large_kmeans, k_max=3, sample_size=20, iter_max=2),
    ]
    for call in calls:
        call()
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 40_000 * 30_000 * 8 / 100


def test_what_cannot_be_done_is_refused():
    x = sparse.csr_array(texts("counts"))
    with pytest.raises(TypeError, match="would make sparse rows dense"):
        rc.large_kmeans(x, 3, scale="standard")
    with pytest.raises(ValueError, match="centres of 2,000,000,000 columns"):
        rc.large_kmeans(sparse.csr_array((x.data, x.indices, x.indptr), (500, 2 * 10**9)), 300)
    x.data[x.indptr[70]] = np.nan
    with pytest.raises(ValueError, match=r"missing.*row 71"):
        rc.large_kmeans(x, 3)
    x.indices[5] = 300
    with pytest.raises(ValueError, match="damaged"):
        rc.large_kmeans(x, 3)
