import numpy as np
import pytest

import rcluster as rc
from conformance.cases import (
    COMPLETE_KINDS,
    KINDS,
    assert_as_in_r,
    case_id,
    dressed,
    make_rows,
    option_grid,
)
from rcluster.validate import against_r

HCLUST_METHODS = (
    *("single", "complete", "average", "mcquitty"),
    *("ward.D", "ward.D2", "median", "centroid"),
)
AGNES_METHODS = {
    **{name: {} for name in ("average", "single", "complete", "ward", "weighted", "gaverage")},
    "flexible 1": {"par_method": 0.625},
    "flexible 3": {"par_method": (0.4, 0.6, 0.1)},
    "flexible 4": {"par_method": (0.5, 0.5, 0, 0.25)},
    "gaverage 1": {"par_method": -0.25},
    "gaverage 4": {"par_method": (1.1, 0.9, 0, 0.1)},
}
REAL = ("USArrests", "iris", "ruspini", "faithful", "mtcars", "agriculture")


def rows_of(case):
    rng = np.random.default_rng(case["seed"])
    n, p = int(rng.choice([2, 3, 7, 20, 45, 110])), int(rng.integers(1, 6))
    return rng, dressed(make_rows(rng, case["kind"], n, p), case["form"])


def assert_same_readings(r, tree, rng):
    """Compare the cuts, the cophenetic distances, the coefficient and the form as hclust."""
    n, plain = tree.order.size, assert_as_in_r(r, rc.as_hclust, tree).result
    assert_as_in_r(r, rc.cutree, tree, np.arange(1, n + 1))
    assert_as_in_r(r, rc.cutree, plain, h=rng.choice(plain.height, 3) - [0, 0, 0.01])
    assert_as_in_r(r, rc.cophenetic, tree)
    if (np.diff(plain.height) >= 0).all():
        np.testing.assert_equal(tree.coef(), r.evaluate("coef(tree)", tree=tree).data[0])


@pytest.mark.parametrize(
    "case",
    option_grid(
        1000,
        kind=COMPLETE_KINDS,
        method=HCLUST_METHODS,
        metric=("euclidean", "manhattan", "maximum"),
        members=(False, False, True),
        form=("array", "named"),
    ),
    ids=case_id,
)
def test_hclust(r, case):
    rng, x = rows_of(case)
    options = {"members": rng.integers(1, 9, len(x))} if case["members"] else {}
    d = rc.dist(x, case["metric"])
    assert_same_readings(r, assert_as_in_r(r, rc.hclust, d, case["method"], **options).result, rng)


@pytest.mark.parametrize(
    "case",
    option_grid(
        800,
        kind=KINDS,
        method=(*AGNES_METHODS, *["diana"] * 5),
        metric=("euclidean", "manhattan"),
        given=("rows", "standardised", "dist", "daisy"),
        form=("array", "frame", "named"),
    ),
    ids=case_id,
)
def test_agnes_and_diana(r, case):
    rng, x = rows_of(case)
    function, options = rc.diana, {}
    if case["method"] != "diana":
        function = rc.agnes
        options = {"method": case["method"].split()[0], **AGNES_METHODS[case["method"]]}
    if case["given"] in ("dist", "daisy"):
        metric = case["metric"]
        x = rc.dist(x, metric) if case["given"] == "dist" else rc.daisy(x, metric, warnType=False)
    else:
        options |= {"metric": case["metric"], "stand": case["given"] == "standardised"}
    tree = assert_as_in_r(r, function, x, **options).result
    if tree is not None:
        assert_same_readings(r, tree, rng)


@pytest.mark.parametrize("scaled", [False, True])
@pytest.mark.parametrize("name", REAL)
def test_real_data(r, name, scaled):
    x = rc.data(name).select_dtypes("number")
    d = rc.dist(rc.scale(x) if scaled else x)
    for method in HCLUST_METHODS:
        assert assert_as_in_r(r, rc.hclust, d, method).result is not None
    for function in (rc.agnes, rc.diana):
        assert assert_as_in_r(r, function, x, stand=scaled).result is not None


@pytest.mark.parametrize("kind", ["ratings", "rounded"])
def test_sizes_that_use_threads_and_pauses(r, kind):
    x = make_rows(np.random.default_rng(0), kind, 3000, 4)
    for method in ("single", "ward.D2", "centroid"):
        tree = rc.hclust(rc.dist(x), method)
        theirs = r.evaluate("hclust(dist(x), method)", x=x, method=method)
        np.testing.assert_array_equal(tree.merge, theirs["merge"].array())
        np.testing.assert_array_equal(tree.height, theirs["height"].data)
    for function in (rc.agnes, rc.diana):
        assert assert_as_in_r(r, function, x[:700]).result is not None


@pytest.mark.parametrize(
    "case",
    option_grid(
        120,
        kind=("gaussian", "rounded", "duplicated"),
        hc_func=("hclust", "agnes", "diana"),
        hc_method=("ward.D2", "average", "complete"),
        hc_metric=("euclidean", "manhattan", "spearman"),
        stand=(False, True),
    ),
    ids=case_id,
)
def test_hcut(r, case):
    rng = np.random.default_rng(case["seed"])
    x = dressed(make_rows(rng, case["kind"], 40, 5), "named")
    options = {name: value for name, value in case.items() if name not in ("kind", "seed")}
    assert assert_as_in_r(r, rc.hcut, x, int(rng.integers(2, 8)), **options).result is not None


US = rc.scale(rc.data("USArrests"))
CUT = rc.hcut(US, 4)
PCA = rc.prcomp(US)


@pytest.mark.parametrize(
    "call",
    [
        (rc.hclust, rc.dist(US)),
        (rc.agnes, US),
        (rc.diana, US),
        (rc.hcut, US, 3),
        (rc.cutree, rc.agnes(US), 3),
        (rc.cophenetic, rc.diana(US)),
        (rc.as_hclust, rc.agnes(US)),
        (rc.fviz_dend, rc.hclust(rc.dist(US)), 4),
        (rc.fviz_nbclust, US, rc.hcut),
        (rc.clusGap, US, rc.hcut, 5, 10),
        (rc.eclust, US, "hclust", 3),
        (rc.eclust, US, "agnes", 4),
        (rc.eclust, US, "diana", 2),
        (rc.prcomp, US),
        (rc.fviz_eig, PCA),
        (rc.cluster_stats, rc.dist(US), CUT.cluster),
    ],
    ids=lambda call: call[0].__name__,
)
def test_against_r_covers(call):
    report = against_r(*call)
    assert report.identical, report
    assert report.result is not None


def test_the_elbow_of_a_tree(r):
    """factoextra 2.0.0 refuses hcut here, since the curve starts at one cluster."""
    cut = "function(x, k) list(cluster = cutree(hclust(dist(x), 'ward.D2'), k))"
    theirs = r.evaluate(f"factoextra::fviz_nbclust(x, {cut}, 'wss')$data$y", x=US).data
    np.testing.assert_allclose(rc.fviz_nbclust(US, rc.hcut, "wss").data["y"], theirs, rtol=1e-12)


@pytest.mark.parametrize(
    "call",
    [
        (rc.hclust, rc.dist([1.0])),
        (rc.hclust, rc.dist([1.0, 2, 4]), "complete", [1, 2]),
        (rc.cutree, rc.hclust(rc.dist(US))),
        (rc.cutree, rc.hclust(rc.dist(US)), 51),
        (rc.cutree, rc.hclust(rc.dist(US), "centroid"), None, 1),
        (rc.agnes, np.array([[1.0, 2]])),
        (rc.agnes, np.array([[1, np.nan], [np.nan, 2], [3, 4]])),
        (rc.diana, np.array([[1, np.nan], [np.nan, 2], [3, 4]])),
        (rc.agnes, US, False, "euclidean", False, "flexible", (1, 2)),
    ],
    ids=lambda call: call[0].__name__,
)
def test_errors_keep_the_words_of_r(r, call):
    comparison = assert_as_in_r(r, *call)
    assert comparison.error.startswith(comparison.r_error.rstrip(".\n "))


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("function", [rc.hclust, rc.agnes])
def test_single_linkage_whose_distances_tie_though_its_heights_may_not(r, function, seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([2, 5, 12, 60]))
    d = rc.as_dist(rng.integers(1, 10 * n * n, n * (n - 1) // 2) // (n if seed % 2 else 1))
    assert assert_as_in_r(r, function, d, method="single").error is None


def test_single_linkage_in_several_batches(r):
    d = rc.dist(np.random.default_rng(0).normal(size=(4000, 3)))
    assert assert_as_in_r(r, rc.hclust, d, "single").error is None
