import numpy as np
import pytest

import rcluster as rc
from conformance.cases import COMPLETE_KINDS, case_id, dressed, make_rows, option_grid, seed_stream
from rcluster.validate._comparison import side_by_side

ALGORITHMS = ("Hartigan-Wong", "Lloyd", "MacQueen")


def assert_identical(r, *args, seed=0, **kwargs):
    seed_stream(seed)
    comparison = side_by_side(r, rc.kmeans, *args, **kwargs)
    assert (comparison.differences, comparison.announced) == ([], [])
    if comparison.error is not None:
        assert comparison.error.startswith(comparison.r_error)
    return comparison.result


@pytest.mark.parametrize(
    "case",
    option_grid(
        2000,
        kind=COMPLETE_KINDS,
        algorithm=("Hartigan-Wong", "Hartigan-Wong", *ALGORITHMS, "Forgy"),
        start=(1, 1, 2, 10, "rows", "anywhere"),
        iter_max=(1, 2, 10, 100),
        form=("array", "frame", "named"),
        offset=(0, 0, 1e8),
    ),
    ids=case_id,
)
def test_small(r, case):
    rng = np.random.default_rng(case["seed"])
    n, p = int(rng.choice([7, 20, 60, 150, 400])), int(rng.integers(1, 7))
    k = int(rng.integers(1, min(n, 40 if case["seed"] % 10 == 0 else 10)))
    x = make_rows(rng, case["kind"], n, p) + case["offset"]
    options = {"algorithm": case["algorithm"], "iter_max": case["iter_max"]}
    if case["start"] == "rows":
        centers = rng.permutation(np.unique(x, axis=0))[: k + 1]
    elif case["start"] == "anywhere":
        centers = rng.uniform(x.min(axis=0) - 1, x.max(axis=0), (k + 1, p))
    else:
        centers, options["nstart"] = k, case["start"]
    assert_identical(r, dressed(x, case["form"]), centers, seed=case["seed"], **options)


@pytest.mark.parametrize("seed", range(200))
def test_near_ties_in_one_decimal(r, seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 10, (rng.integers(6, 30), rng.integers(1, 3))) / 10
    assert_identical(r, x, int(rng.integers(3, 6)), nstart=10, seed=seed)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("name", ["USArrests", "iris", "ruspini", "xclara", "faithful", "mtcars"])
def test_real_data(r, name, algorithm):
    assert_identical(r, rc.data(name).select_dtypes("number"), 5, nstart=25, algorithm=algorithm)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    ("kind", "n", "p", "k", "nstart"),
    [("rounded", 30_000, 4, 12, 3), ("ratings", 40_000, 8, 70, 1), ("tenths", 3000, 120, 9, 2)],
)
def test_sizes_that_use_threads_bounds_and_pauses(r, kind, n, p, k, nstart, algorithm):
    x = make_rows(np.random.default_rng(n), kind, n, p)
    assert_identical(r, x, k, iter_max=30, nstart=nstart, algorithm=algorithm, seed=1)


def test_the_step_limit(r):
    x = np.random.default_rng(0).random((100_000, 5))
    assert 4 in {assert_identical(r, x, 8, seed=seed).ifault for seed in range(4)}


def test_rounding_moves_a_row_back_and_forth(r):
    assert assert_identical(r, np.array([0.5, 0.7, 0.4, 0.8, 0.1, 0.6]), 3, seed=292).ifault


def test_fitted(r):
    fit = rc.kmeans(rc.data("USArrests"), 3)
    np.testing.assert_array_equal(fit.fitted(), r.evaluate("fitted(fit)", fit=fit).array())


@pytest.mark.parametrize(
    ("centers", "options"),
    [
        (4, {"nstart": 2}),
        (2, {"iter_max": 0}),
        (np.array([[1.0], [1]]), {}),
        (np.ones((2, 2)).cumsum(axis=0), {}),
        (np.arange(5.0), {}),
        (np.array([1.0, 100]), {}),
    ],
)
def test_errors_keep_the_words_of_r(r, centers, options):
    assert assert_identical(r, np.array([1.0, 1, 2, 3]), centers, **options) is None


@pytest.mark.parametrize("algorithm", ["auto", "Lloyd", "Hamerly", "Elkan"])
@pytest.mark.parametrize(("n", "p", "k"), [(20_000, 3, 30), (6000, 16, 200), (3000, 100, 70)])
def test_large_kmeans_is_the_lloyd_of_r(r, n, p, k, algorithm):
    x = make_rows(np.random.default_rng(k), "gaussian", n, p)
    theirs = r.evaluate("kmeans(x, start, 1000, algorithm = 'Lloyd')", x=x, start=x[:k])
    fit = rc.large_kmeans(x, k, init=x[:k], iter_max=1000, tol=0, algorithm=algorithm)
    np.testing.assert_array_equal(fit.cluster, theirs["cluster"].data)
    np.testing.assert_allclose(fit.centers, theirs["centers"].array(), rtol=0, atol=1e-12)
    np.testing.assert_allclose(fit.withinss, theirs["withinss"].data, rtol=1e-11)
    assert fit.iter == theirs["iter"].data[0]
