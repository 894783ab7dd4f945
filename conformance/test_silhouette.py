import numpy as np
import pytest

import rcluster as rc
from conformance.cases import KINDS, assert_as_in_r, case_id, dressed, make_rows, option_grid
from rcluster._api.dist import METHODS


def labelled_rows(case):
    rng = np.random.default_rng(case["seed"])
    n, k = int(rng.choice([9, 40, 100])), int(rng.integers(2, 7))
    x = make_rows(rng, case["kind"], n, 4)
    x[:, 0] = np.nan_to_num(x[:, 0])
    return dressed(x, case["form"]), rng.permutation(np.r_[:k, rng.integers(k, size=n - k)]) + 1


@pytest.mark.parametrize(
    "case",
    option_grid(
        150,
        kind=KINDS,
        form=("array", "named"),
        given=("dist", "dist as matrix", "dmatrix"),
        codes=("plain", "from zero", "gaps"),
    ),
    ids=case_id,
)
def test_labels_with_distances(r, case):
    x, labels = labelled_rows(case)
    labels = {"plain": labels, "from zero": labels - 1, "gaps": 7 - 3 * labels}[case["codes"]]
    d = rc.dist(x)
    given = {case["given"].split()[0]: d if case["given"] == "dist" else d.as_matrix().to_numpy()}
    sil = assert_as_in_r(r, rc.silhouette, labels, **given).result
    in_order = assert_as_in_r(r, rc.sortSilhouette, sil).result
    assert_as_in_r(r, rc.sortSilhouette, in_order)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("kind", "n"), [("rounded", 2000), ("missing", 300), ("ratings", 70)])
def test_labels_with_rows(r, kind, n, method):
    rng = np.random.default_rng(n)
    x, labels = make_rows(rng, kind, n, 5), rng.integers(1, 6, n)
    x[:, 0] = np.nan_to_num(x[:, 0]) + 100
    theirs = r.evaluate("silhouette(g, dist(x, m, p = 3))", g=labels, x=x, m=method).array()
    np.testing.assert_array_equal(rc.silhouette(labels, data=x, metric=method, p=3), theirs)


@pytest.mark.filterwarnings("ignore::rcluster.DiffersFromR")
@pytest.mark.parametrize(
    "case",
    option_grid(
        120,
        kind=KINDS,
        form=("array", "named"),
        metric=("euclidean", "manhattan"),
        full=("default", True, 0.1, 0.8, 1),
    ),
    ids=case_id,
)
def test_of_clara(r, case):
    x, labels = labelled_rows(case)
    stand = case["seed"] % 4 == 0
    fit = rc.clara(x, 3, case["metric"], stand, sampsize=len(labels) // 2, correct_d=True)
    options = {} if case["full"] == "default" else {"full": case["full"]}
    sil = assert_as_in_r(r, rc.silhouette, fit, seed=case["seed"], **options).result
    assert_as_in_r(r, rc.sortSilhouette, sil)


@pytest.mark.parametrize("name", ["USArrests", "iris"])
def test_of_pam(r, name):
    fit = rc.pam(
        rc.data(name), 4, metric="manhattan", stand=True, do_swap=True, keep_diss=False, trace_lev=0
    )
    assert_as_in_r(r, rc.sortSilhouette, assert_as_in_r(r, rc.silhouette, fit).result)


@pytest.mark.parametrize(
    "case",
    option_grid(
        60,
        kind=KINDS,
        form=("array", "named"),
        metric=("euclidean", "manhattan"),
        stand=(False, True),
    ),
    ids=case_id,
)
def test_medoids(r, case):
    x, _ = labelled_rows(case)
    labels = np.random.default_rng(case["seed"]).permutation(np.arange(len(x)) % 3 * 5)
    assert_as_in_r(r, rc.medoids, x, labels, metric=case["metric"], stand=case["stand"])


@pytest.mark.parametrize("seed", range(10))
def test_medoids_of_many_small_clusters(r, seed):
    rng = np.random.default_rng(seed)
    x, labels = rng.normal(size=(120, 2)).round(1), rng.permutation(np.arange(120) % 45)
    found = assert_as_in_r(r, rc.medoids, x, labels).result
    np.testing.assert_array_equal(rc.medoids(rc.dist(x), labels), found)
