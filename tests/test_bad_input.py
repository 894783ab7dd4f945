"""Whatever a user holds, every function gives the clean result or an error that names the cause."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import rcluster as rc

X = np.random.default_rng(0).normal(size=(30, 3)).round(2)
LABELS = np.arange(30) % 3 + 1
WITH_K = {
    "pam": lambda x, k=3: rc.pam(x, k).cluster,
    "clara": lambda x, k=3: rc.clara(x, k).cluster,
    "kmeans": lambda x, k=3: rc.kmeans(x, k).cluster,
    "large_kmeans": lambda x, k=3: rc.large_kmeans(x, k, seed=0).cluster,
    "hcut": lambda x, k=3: rc.hcut(x, k).cluster,
    "eclust": lambda x, k=3: rc.eclust(x, "pam", k, graph=False).cluster,
    "clusGap": lambda x, k=3: rc.clusGap(x, rc.pam, k, 2).Tab,
    "nbclust": lambda x, k=3: rc.nbclust(x, rc.kmeans, k_max=k).k,
}
FUNCTIONS = WITH_K | {
    "agnes": lambda x: rc.agnes(x).merge,
    "diana": lambda x: rc.diana(x).merge,
    "hclust": lambda x: rc.hclust(rc.dist(x)).merge,
    "daisy": lambda x: rc.hclust(rc.daisy(x)).merge,
    "get_dist": lambda x: rc.hclust(rc.get_dist(x, "pearson")).merge,
    "scale": lambda x: rc.pam(rc.scale(x), 3).cluster,
    "prcomp": lambda x: rc.prcomp(x, scale_=True).sdev.round(9),
    "silhouette": lambda x: rc.silhouette(LABELS, data=x)["sil_width"].round(9),
    "medoids": lambda x: rc.medoids(x, LABELS),
    "tendency": lambda x: round(rc.get_clust_tendency(x, 5, graph=False).hopkins_stat, 9),
    "predict": lambda x: rc.pam(X, 3).predict(x),
    "fviz_cluster": lambda x: rc.fviz_cluster({"data": x, "cluster": LABELS}).data["x"].round(9),
}


def misread(**how):
    return pd.read_csv(io.StringIO(pd.DataFrame(X).to_csv(index=False, **how)), sep=",")


def with_value(value):
    return np.where(np.arange(90).reshape(30, 3) == 40, value, X)


SAME_ROWS = {
    "duplicate row names": pd.DataFrame(X, ["a", "b"] * 15),
    "duplicate column names": pd.DataFrame(X, columns=["a", "a", "b"]),
    "a MultiIndex": pd.DataFrame(
        X,
        pd.MultiIndex.from_product([range(10), [*"abc"]]),
        pd.MultiIndex.from_product([["v"], [*"xyz"]]),
    ),
    "a mask that hides nothing": np.ma.masked_invalid(X),
    "a numpy matrix": X.view(np.matrix),
    "objects": X.astype(object),
    "big-endian": X.astype(">f8"),
    "reversed strides": X[::-1].copy()[::-1],
    "sparse columns": pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
}
REFUSED = {
    "no rows": (np.empty((0, 3)), "empty|0 rows"),
    "no columns": (np.empty((30, 0)), "empty|0 columns|two columns"),
    "complex": (X * 1j, "complex"),
    "three dimensions": (X[:, :, None], "dimensions|shape"),
    "nothing": (None, "None|data"),
}
DOUBTFUL = {
    "one row": X[:1],
    "all missing": X * np.nan,
    "all equal": X * 0,
    "infinite": with_value(np.inf),
    "one huge value": with_value(1e308),
    "the wrong separator": misread(sep=";"),
    "decimal commas": misread(decimal=","),
}


def outcome(name, *args):
    rc.set_seed(1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return np.asarray(FUNCTIONS[name](*args))


def outcome_or_refusal(name, *args):
    """Return None for an error that rcluster raised itself, as opposed to one that leaked."""
    try:
        return outcome(name, *args)
    except (ValueError, TypeError):
        caught = pytest.ExceptionInfo.from_current()
    last = caught.traceback[-1]
    assert "rcluster" in last.path.parts, caught.exconly()
    assert str(last.statement).lstrip().startswith("raise"), caught.exconly()
    return None


@pytest.mark.parametrize("form", SAME_ROWS)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_unusual_containers_give_the_clean_result(name, form):
    np.testing.assert_array_equal(outcome(name, SAME_ROWS[form]), outcome(name, X))


@pytest.mark.parametrize("form", REFUSED)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_what_is_no_table_of_numbers_is_refused(name, form):
    x, words = REFUSED[form]
    with pytest.raises((ValueError, TypeError), match=words):
        outcome(name, x)


@pytest.mark.parametrize("form", DOUBTFUL)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_degenerate_rows_never_leak_another_librarys_error(name, form):
    found = outcome_or_refusal(name, DOUBTFUL[form])
    assert found is None or found.size


@pytest.mark.parametrize("power", [-600, 600])
@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - {"predict"}))
def test_extreme_units_give_the_clean_result_or_an_error(name, power):
    found = outcome_or_refusal(name, np.ldexp(X, power))
    if found is not None:
        np.testing.assert_array_equal(found, outcome(name, X))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_masked_value_is_missing(name):
    masked = outcome_or_refusal(name, np.ma.masked_equal(with_value(999), 999))
    np.testing.assert_equal(masked, outcome_or_refusal(name, with_value(np.nan)))


@pytest.mark.parametrize("k", [True, 0, -1, np.nan, np.inf, "3", 31])
@pytest.mark.parametrize("name", WITH_K)
def test_an_impossible_k_is_refused(name, k):
    assert outcome_or_refusal(name, X, k) is None


@pytest.mark.parametrize("name", WITH_K)
def test_a_fractional_k_is_cut_as_in_r_or_refused(name):
    found = outcome_or_refusal(name, X, 3.5)
    assert found is None or np.array_equal(found, outcome(name, X, 3))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_sparse_matrix_gives_the_dense_result_or_the_cure(name):
    if name in ("large_kmeans", "silhouette"):
        np.testing.assert_allclose(outcome(name, sparse.csr_array(X)), outcome(name, X))
    else:
        with pytest.raises(TypeError, match="toarray"):
            outcome(name, sparse.csr_array(X))
