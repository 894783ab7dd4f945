"""One kind of input is never silently taken for another."""

import functools
import io

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import rcluster as rc
from rcluster import estimators

LINE = [0, 1, 2, 10, 11, 12]
M = rc.dist(LINE).as_matrix().to_numpy()
US = rc.data("USArrests")
TAKE_EITHER = {
    "pam": lambda x: rc.pam(x, 2),
    "agnes": rc.agnes,
    "diana": rc.diana,
    "hcut": rc.hcut,
    "eclust": lambda x: rc.eclust(x, "hclust", 2),
    "nbclust": lambda x: rc.nbclust(x, rc.pam, k_max=3),
    "medoids": lambda x: rc.medoids(x, np.arange(len(x)) % 2),
}
TAKE_MATRICES = {
    "pam": lambda m: rc.pam(m, 2, diss=True),
    "agnes": lambda m: rc.agnes(m, diss=True),
    "hcut": lambda m: rc.hcut(m, isdiss=True),
    "medoids": lambda m: rc.medoids(m, np.arange(len(m)) % 2, diss=True),
    "silhouette": lambda m: rc.silhouette(np.arange(len(m)) % 2, dmatrix=m),
    "cluster_stats": lambda m: rc.cluster_stats(m, np.arange(len(m)) % 2),
    "nbclust": lambda m: rc.nbclust(range(len(m)), rc.pam, diss=m, k_max=3),
    "KMedoids": lambda m: estimators.KMedoids(2, metric="precomputed").fit(np.abs(m)),
}


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine", "cityblock"])
@pytest.mark.parametrize("name", TAKE_EITHER)
def test_condensed_distances_are_ambiguous(name, metric):
    with pytest.raises(ValueError, match=r"ambiguous.*x\[:, None\]"):
        TAKE_EITHER[name](pdist(US[:9], metric))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", TAKE_EITHER)
def test_a_list_a_series_or_a_column_is_data(name):
    values = pdist(US[:9])
    for x in (values.tolist(), pd.Series(values), values[:, None], values[1:], values - 100):
        assert TAKE_EITHER[name](x) is not None
    with pytest.warns(UserWarning, match="ambiguous.*as which it is taken"):
        TAKE_EITHER[name](np.array(LINE))


@pytest.mark.parametrize("function", [rc.kmeans, rc.large_kmeans, rc.clara])
def test_condensed_distances_are_warned_of_where_only_rows_are_taken(function):
    with pytest.warns(UserWarning, match="looks like the condensed distances between 50"):
        function(pdist(US), 2)


@pytest.mark.parametrize(
    "call",
    [
        rc.daisy,
        lambda d: rc.large_kmeans(d, 2),
        lambda d: rc.clusGap(d, rc.pam, 3),
        lambda d: rc.eclust(d, "pam"),
        lambda d: rc.get_clust_tendency(d, 2),
        lambda d: rc.silhouette([1, 1, 1, 2, 2, 2], data=d),
    ],
)
def test_distances_are_refused_where_rows_are_needed(call):
    with pytest.raises(TypeError, match="distances"):
        call(rc.dist(LINE))


def test_eclust_builds_its_tree_on_the_distances_it_is_given():
    with pytest.warns(rc.DiffersFromR, match="takes distances for rows"):
        fit = rc.eclust(rc.dist(LINE), "hclust", k=2, hc_method="single")
    assert fit.height.tolist() == [1, 1, 1, 1, 8]


@pytest.mark.parametrize("name", TAKE_MATRICES)
def test_a_matrix_that_cannot_be_distances(name):
    call = TAKE_MATRICES[name]
    with pytest.raises(ValueError, match="filled only above"):
        call(np.triu(M))
    for similarities in (US.corr(), US.cov(), np.exp(-M)):
        with pytest.raises(ValueError, match="similarities"):
            call(similarities)
    with pytest.warns(UserWarning, match="not symmetric"):
        call(M + np.triu(M))


@pytest.mark.filterwarnings("error")
def test_matrices_that_are_distances_pass_in_silence():
    for m in (np.tril(M), M + np.diag([np.inf] * 6), np.where(np.tri(6), M, np.nan), M + 1e-12):
        assert rc.pam(m, 2, diss=True).id_med.tolist() == [2, 5]
    assert rc.as_dist(-US.corr()).values.min() < 0
    with pytest.warns(UserWarning, match="similarities"):
        assert rc.as_dist(US.corr()).values[0] == US.corr().iloc[1, 0]


@pytest.mark.parametrize(
    "texts",
    [["1,0", "1,1", "9,0"], ["1", "2", "n/a"], ["$1,200.50", "$3", " "], ["5%", "1e3", None]],
    ids=str,
)
def test_numbers_stored_as_text_are_not_nominal(texts):
    x = pd.DataFrame({"a": texts, "b": [1, 2, 3]})
    with pytest.raises(ValueError, match=r"'a'.*mostly numbers.*astype\(\"category\"\)"):
        rc.daisy(x)
    assert rc.daisy(x.astype({"a": "category"})).Types == ("N", "I")
    assert rc.daisy(x, type={"factor": "a"}).Types == ("N", "I")
    assert rc.daisy(x.assign(a=["18-25", "A1", "3"])).Types == ("N", "I")


@functools.cache
def lopsided():
    """Return five groups, whose first column is in a far smaller unit."""
    rng = np.random.default_rng(0)
    places = np.array([[0, 0, 1], [0, 9, 5], [9, 0, 9], [9, 9, 1], [5, 5, 20]])
    rows = places[rng.integers(5, size=300)] + rng.normal(0, 0.6, (300, 3))
    return pd.DataFrame(rows * [1000, 1, 1], columns=[*"abc"])


@pytest.mark.parametrize("method", ["silhouette", "wss", "gap_stat"])
@pytest.mark.parametrize("wrapped", [False, True])
def test_nbclust_scores_large_kmeans_in_its_own_units(method, wrapped):
    x, shared = lopsided(), {"method": method, "k_max": 7, "nboot": 3, "seed": 0}
    rc.set_seed(1)
    expected = rc.nbclust(rc.scale(x), rc.large_kmeans, **shared)
    rc.set_seed(1)
    if wrapped:
        found = rc.nbclust(x, functools.partial(rc.large_kmeans, scale="standard"), **shared)
    else:
        options = {"scale": "standard", "columns": [*"abc"]}
        found = rc.nbclust(x.assign(id="text"), rc.large_kmeans, **options, **shared)
    assert found.k == expected.k
    if not (wrapped and method == "gap_stat"):  # a wrapper scales the reference sets too
        np.testing.assert_allclose(found.scores, expected.scores, rtol=1e-9)


def unit_rows(x):
    return x / np.linalg.norm(x, axis=1, keepdims=True)


def by_range(x):
    return (x - x.min()) / (x.max() - x.min())


@pytest.mark.parametrize(
    ("make", "prepare", "metric"),
    [
        (lambda x: rc.large_kmeans(x, 5, scale="standard"), rc.scale, "euclidean"),
        (lambda x: rc.large_kmeans(x, 5, scale="minmax"), by_range, "euclidean"),
        (lambda x: rc.large_kmeans(x, 5, metric="cosine"), unit_rows, "euclidean"),
        (lambda x: estimators.KMeans(5, metric="cosine").fit(x), unit_rows, "euclidean"),
        (
            lambda x: rc.pam(x, 5, metric="manhattan", stand=True),
            lambda x: rc.pam(x, 1, stand=True).data,
            "manhattan",
        ),
        (lambda x: rc.hcut(x, 5, stand=True, hc_metric="maximum"), rc.scale, "maximum"),
        (lambda x: rc.eclust(x, "kmeans", 5, stand=True), rc.scale, "euclidean"),
        (lambda x: rc.eclust(x, "agnes", 5, stand=True, hc_metric="kendall"), rc.scale, "kendall"),
    ],
)
def test_a_silhouette_is_in_the_fits_own_units_and_metric(make, prepare, metric):
    x = lopsided()
    fit = make(x)
    labels = fit.labels_ if hasattr(fit, "labels_") else fit.cluster
    expected = rc.silhouette(labels, rc.get_dist(prepare(x), metric))["sil_width"]
    for data in (x, prepare(x), x.to_numpy()):
        np.testing.assert_allclose(rc.silhouette(fit, data=data)["sil_width"], expected, atol=1e-9)


def test_medoids_and_predictions_are_in_the_fits_own_units():
    x = lopsided()
    fit = rc.large_kmeans(x, 5, scale="standard", seed=0)
    np.testing.assert_array_equal(rc.medoids(x, fit), rc.medoids(rc.scale(x), fit.cluster))
    for name in ("kmeans", "pam", "clara"):
        fit = rc.eclust(x, name, 5, stand=True)
        assert fit.predict(x).equals(fit.cluster)


def test_coefficients_that_make_heights_negative_are_refused():
    for unit in (0.01, 1):
        with pytest.raises(ValueError, match="invalid merge"):
            rc.agnes(np.array([0, 1, 3, 7, 15]) * unit, method="flexible", par_method=-0.2)


@pytest.mark.parametrize("kind", [estimators.KMeans, estimators.KMedoids, estimators.CLARA])
def test_an_estimator_predicts_by_the_centres_it_has_now(kind):
    model = kind(3, random_state=0).fit(US)
    model.cluster_centers_ = model.cluster_centers_[::-1]
    np.testing.assert_array_equal(model.predict(US), 2 - model.labels_)
    model.cluster_centers_[0] = 1e6
    assert 0 not in model.predict(US)


def test_after_partial_fit_the_result_describes_the_latest_batch():
    model = estimators.KMeans(3, random_state=0).partial_fit(US[:30]).partial_fit(US[30:])
    result = model.result_
    np.testing.assert_array_equal(result.cluster - 1, model.predict(US[30:]))
    np.testing.assert_array_equal(result.centers, model.cluster_centers_)
    assert result.size.sum() == 20
    assert result.tot_withinss == pytest.approx(-model.score(US[30:]))
    assert result.totss == pytest.approx(19 * US[30:].var().sum())


def test_an_empty_column_is_called_so():
    x = pd.read_csv(io.StringIO(US.to_csv(lineterminator=",\n")), index_col=0)
    for refusing in (rc.kmeans, rc.large_kmeans):
        with pytest.raises(ValueError, match="column 'Unnamed: 5' is empty"):
            refusing(x, 2)
    for call in (lambda x: rc.pam(x, 2), rc.dist, rc.daisy, rc.agnes):
        with pytest.warns(UserWarning, match="column 'Unnamed: 5' is empty"):
            call(x)


@pytest.mark.parametrize("separator", [";", "\t"])
@pytest.mark.parametrize("function", [rc.pam, rc.kmeans, rc.large_kmeans])
def test_whole_lines_as_row_names_reveal_the_separator(function, separator):
    x = pd.read_csv(io.StringIO(US.to_csv(sep=separator)), index_col=0)
    with pytest.raises(ValueError, match="pass sep=") as refusal:
        function(x, 2)
    assert repr(separator) in str(refusal.value)


def test_heights_that_are_out_of_order_by_a_last_bit_can_be_cut():
    assert rc.cutree(rc.hclust(rc.dist(np.eye(11)), "ward.D2"), h=2).tolist() == [1] * 11
    with pytest.raises(ValueError, match="not sorted"):
        rc.cutree(rc.hclust(rc.dist(US), "centroid"), h=2)


@pytest.mark.parametrize(
    ("content", "options", "cure"),
    [
        (b"x;y\n1.5;2\n3;4\n", {}, "sep=';'"),
        (b"x;y\n1,5;2,5\n3,5;4\n", {}, "sep=';'"),
        (b"x;y\n1;2\n3,5;4,5\n", {}, 'sep=";"'),
        (b"x\ty\n1\t2\n", {}, r"sep='\\t'"),
        (b"x,y\n1,2\n", {"sep": ";"}, "sep=','"),
        (b"x;y\n1,5;2\n3,5;4\n", {"sep": ";"}, 'dec=","'),
        (b"x;y\n1.5;2\n3.5;4\n", {"sep": ";", "dec": ","}, "dec="),
        (b"Report\nx,y,z\n1,2,3\n", {}, "skip="),
        (b"Report,,\nx,y,z\n1,2,3\n", {}, "skip="),
        (b"x,y\n1,2,\n1,4,\n", {}, "trailing separator"),
        (b"x,y\n1,?\n3,4\n5,6\n", {}, "na_strings="),
        (b"name,y\nAnn,2\nBob,4\n", {}, "row_names="),
        (b"caf\xe9,y\n1,2\n", {}, "cp1252"),
        (b"x,y\n1,2\n", {"row_names": 0}, "counts from 1"),
    ],
)
def test_a_misread_file_ends_in_its_cure(content, options, cure):
    with pytest.raises(ValueError, match=cure):
        rc.dist(rc.read_csv(io.BytesIO(content), **options))
