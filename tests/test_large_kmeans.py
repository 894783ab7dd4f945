"""large_kmeans against a short Lloyd of the same definition, and its options."""

import math
import os
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import rcluster as rc
from rcluster._runtime import memory

EXACT = ("auto", "Lloyd", "Hamerly", "Elkan")
KINDS = ("gaussian", "tenths", "ratings", "duplicated", "offset", "two islands", "outlier", "flat")
# These take, in turn, the direct sweep, float32 screening, and int8 where there is VNNI.
SHAPES = ((400, 3, 7), (900, 13, 200), (500, 70, 5), (700, 41, 140))
pytestmark = pytest.mark.filterwarnings("ignore:large_kmeans did not converge")


def make(kind, n, p, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, p)) + rng.integers(3, size=(n, 1))
    return {
        "gaussian": x,
        "tenths": rng.integers(0, 6, (n, p)) / 10,
        "ratings": rng.integers(1, 4, (n, p)) * 1.0,
        "duplicated": x[rng.integers(n // 2, size=n)].round(1),
        "offset": x.round(1) + 1e6,
        "two islands": x + 1e5 * rng.integers(2, size=(n, 1)),
        "outlier": np.vstack([x[1:], np.full(p, 1e7)]),
        "flat": x * (np.arange(p) < 2),
    }[kind]


def distinct_start(x, k):
    return x[np.sort(np.unique(x, axis=0, return_index=True)[1])[:k]]


def nearest(x, centres):
    squares = np.zeros((len(x), len(centres)))
    for variable, coordinates in zip(x.T.astype(float), centres.T.astype(float), strict=True):
        squares += (variable[:, None] - coordinates) ** 2
    return squares.argmin(axis=1), squares.min(axis=1)


def lloyd(x, centres, iterations):
    """Exact sums, the lowest index on ties, and empty clusters moved to the farthest rows."""
    for _ in range(iterations):
        labels, squares = nearest(x, centres)
        farthest = iter(np.unique(-squares, return_index=True)[1])
        centres = np.array(
            [
                [math.fsum(column) / len(rows) for column in rows.T]
                if len(rows)
                else x[next(farthest)]
                for rows in (x[labels == cluster] for cluster in range(len(centres)))
            ],
            x.dtype,
        )
    return centres


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize("kind", KINDS)
def test_every_exact_method_is_lloyd(kind, shape, dtype):
    n, p, k = shape
    x = make(kind, n, p).astype(dtype)
    start = distinct_start(x, k)
    centres = lloyd(x, start, 8)
    labels, squares = nearest(x, centres)
    for algorithm in EXACT:
        fit = rc.large_kmeans(x, k, init=start, iter_max=8, tol=0, algorithm=algorithm)
        assert fit.centers.to_numpy().dtype == dtype
        np.testing.assert_array_equal(fit.centers, centres)
        np.testing.assert_array_equal(fit.cluster, labels + 1)
        np.testing.assert_allclose(fit.withinss, np.bincount(labels, squares), rtol=1e-9, atol=1e-9)
        assert fit.size.tolist() == np.bincount(labels).tolist()


@pytest.mark.parametrize(
    "target",
    [
        {"NUMBA_CPU_NAME": "generic"},
        {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"},
    ],
    ids=["generic", "avx2"],
)
def test_other_processors_give_the_same_bits(target, tmp_path):
    cases = [(make(kind, 900, p).astype(np.float32), 150) for kind in KINDS for p in (5, 45)]
    program = """
import pickle, sys, rcluster as rc
fits = [rc.large_kmeans(x, k, seed=1) for x, k in pickle.load(sys.stdin.buffer)]
pickle.dump([(fit.centers, fit.cluster) for fit in fits], sys.stdout.buffer)
"""
    env = os.environ | target | {"NUMBA_CACHE_DIR": str(tmp_path)}
    output = subprocess.check_output(
        [sys.executable, "-c", program], input=pickle.dumps(cases), env=env
    )
    for (x, k), (centres, labels) in zip(cases, pickle.loads(output), strict=True):
        fit = rc.large_kmeans(x, k, seed=1)
        assert fit.centers.equals(centres)
        np.testing.assert_array_equal(fit.cluster, labels)


@pytest.mark.parametrize("shape", [(60_000, 4, 20), (12_000, 50, 130)], ids=str)
@pytest.mark.parametrize(
    "options",
    [{}, {"init": "random"}, {"init": "k-means++"}, {"algorithm": "minibatch", "metric": "cosine"}],
    ids=str,
)
def test_a_seed_gives_the_same_bits_on_any_number_of_threads(shape, options):
    n, p, k = shape
    x, fits = make("duplicated", n, p), set()
    rc.set_seed(1)
    for threads in (1, 2, 5):
        with rc.options(threads=threads):
            fit = rc.large_kmeans(x, k, iter_max=12, seed=3, **options)
        fits.add(
            pickle.dumps([np.asarray(part) for part in (fit.centers, fit.cluster, fit.withinss)])
        )
    assert len(fits) == 1
    np.testing.assert_array_equal(fit.predict(x), fit.cluster)
    assert fit.size.min() > 0
    assert rc.runif(1) == pytest.approx(0.2655087)


def test_history_and_convergence():
    x = make("gaussian", 3000, 4)
    seen = []
    fit = rc.large_kmeans(x, 8, init=x[:8], tol=0, callback=lambda _, centres: seen.append(centres))
    objectives = [nearest(x, centres)[1].sum() for centres in [x[:8], *seen[:-1]]]
    np.testing.assert_allclose(fit.history["objective"], objectives)
    assert (fit.iter, fit.ifault, fit.tot_withinss) == (
        len(seen),
        None,
        pytest.approx(objectives[-1]),
    )
    assert fit.history["skipped"].iloc[0] == 0 < 0.8 < fit.history["skipped"].iloc[-1]
    assert fit.totss == pytest.approx(x.var(axis=0).sum() * len(x))
    assert rc.large_kmeans(x, 8, init=seen[3], tol=0).centers.equals(fit.centers)
    assert rc.large_kmeans(x, 8, init=x[:8], tol=0.01).iter < fit.iter
    assert not rc.large_kmeans(x, 8, init=x[:8], algorithm="Lloyd").history["skipped"].any()
    with pytest.warns(UserWarning, match="did not converge in 2"):
        assert rc.large_kmeans(x, 8, init=x[:8], iter_max=2).ifault == 2


@pytest.mark.parametrize("p", [3, 60])
def test_whole_weights_are_repeated_rows(p):
    x, weights = make("ratings", 500, p), np.arange(500) % 4
    start = distinct_start(x[weights > 0], 6)
    weighted = rc.large_kmeans(x, 6, init=start, weights=weights, tol=0)
    repeated = rc.large_kmeans(np.repeat(x, weights, axis=0), 6, init=start, tol=0)
    assert weighted.centers.equals(repeated.centers)
    assert weighted.tot_withinss == pytest.approx(repeated.tot_withinss)


@pytest.mark.parametrize("init", ["k-means||", "k-means++", "random"])
def test_rows_of_no_weight_attract_no_centre(init):
    x = np.r_[np.arange(50.0), 1e4 + np.arange(500)]
    fit = rc.large_kmeans(x, 5, init=init, weights=x < 100, seed=0)
    assert fit.centers[0].max() < 50


@pytest.mark.parametrize("p", [4, 60])
@pytest.mark.parametrize("algorithm", ["auto", "Elkan", "minibatch"])
def test_cosine(p, algorithm):
    x = make("gaussian", 2000, p)
    lengths = 2.0 ** np.random.default_rng(0).integers(-9, 9, (2000, 1))
    fit = rc.large_kmeans(x * lengths, 9, metric="cosine", algorithm=algorithm, seed=0)
    cosines = x / np.linalg.norm(x, axis=1, keepdims=True) @ fit.centers.to_numpy().T
    np.testing.assert_allclose(np.linalg.norm(fit.centers, axis=1), 1)
    np.testing.assert_array_equal(fit.cluster, cosines.argmax(axis=1) + 1)
    assert fit.tot_withinss == pytest.approx((2 - 2 * cosines.max(axis=1)).sum())


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_scaling_is_as_if_done_first(scale):
    x = rc.data("USArrests")
    scaled = rc.scale(x) if scale == "standard" else (x - x.min()) / (x.max() - x.min())
    fit = rc.large_kmeans(x.assign(one=1), 4, scale=scale, seed=0)
    expected = rc.large_kmeans(scaled.assign(one=0), 4, seed=0)
    assert fit.cluster.equals(expected.cluster)
    pd.testing.assert_frame_equal(fit.centers, expected.centers)
    assert fit.predict(x.assign(one=1).iloc[:, ::-1]).equals(fit.cluster)
    np.testing.assert_allclose((x - fit.scaling["shift"][:4]) * fit.scaling["factor"][:4], scaled)


@pytest.mark.parametrize("algorithm", [*EXACT, "minibatch"])
@pytest.mark.parametrize("init", ["k-means||", "k-means++", "random", "far"])
def test_k_clusters_come_back_if_there_are_k_distinct_rows(algorithm, init):
    x = np.r_[np.zeros(5000), 1:6][:, None]

    def fit(k):
        start = np.full((k, 1), 99.0) if init == "far" else init
        return rc.large_kmeans(x, k, init=start, algorithm=algorithm, iter_max=2, seed=0)

    assert fit(6).size.min() > 0
    with pytest.raises(ValueError, match="than distinct data points"):
        fit(7)


def test_seedings_find_small_distant_groups_and_restarts_help():
    rng = np.random.default_rng(0)
    x = np.vstack([rng.normal(100 * g, 1, (3000 if g < 3 else 5, 2)) for g in range(12)])
    for init in ("k-means||", "k-means++"):
        assert rc.large_kmeans(x, 12, init=init, seed=0).tot_withinss < 2.2 * len(x)
    one, many = (rc.large_kmeans(x, 12, init="random", nstart=n, seed=0) for n in (1, 20))
    assert many.tot_withinss < one.tot_withinss
    np.testing.assert_array_equal(many.predict(x), many.cluster)


def test_published_faults():
    assert rc.large_kmeans(1e8 + np.array([0, 1, 2, 10, 11, 12]), 2, seed=0).tot_withinss == 4
    assert rc.large_kmeans([0, 2, 10, 12] * 500, 2, init=[0, 12]).tot_withinss == 2000


def test_the_rows_are_not_copied():
    x = make("gaussian", 100_000, 64).astype(np.float32)
    for held in (x, pd.DataFrame(x)):
        rc.large_kmeans(held[:1000], 100, iter_max=1, scale="standard")
        with rc.options(threads=2):
            tracemalloc.start()
            rc.large_kmeans(held, 100, iter_max=3, scale="standard")
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        assert peak < x.nbytes / 2 + 100 * len(x)


def test_it_works_with_the_plots():
    x = rc.data("xclara")
    assert rc.nbclust(x, rc.large_kmeans, "wss", seed=0).k == 3
    assert len(rc.large_kmeans(x, 3).plot(x, geom="point").data) == 3000


X = rc.data("USArrests")


@pytest.mark.parametrize(
    ("x", "options", "message"),
    [
        (X.replace(236, np.nan), {}, "column 'Assault', row 'Alabama' of 'x'"),
        (X.replace(263, np.inf).to_numpy(), {}, r"row 2 \(counting from 1\)"),
        (X * 0, {"metric": "cosine"}, "all the rows of 'x' are zeros"),
        (X * 1e200, {}, "rescale"),
        (X.reset_index(), {}, "'index'.*text"),
        (X, {"k": 51}, "more cluster centers"),
        (X, {"k": 2.5}, "positive integer"),
        (X, {"init": X[:2]}, "has 2 centres"),
        (X, {"init": X.iloc[:3, :2]}, "lacks the fit's columns"),
        (X, {"init": "forgy"}, "should be one of"),
        (X, {"weights": [1, 2]}, "vector of 50"),
        (X, {"weights": X["Murder"] - 1}, "not negative, unlike row 'North Dakota'"),
        (X, {"batch_size": 10}, "only to algorithm='minibatch'"),
        (X, {"tol": -1}, "'tol'"),
        (np.zeros((10**6, 1)), {"k": 1000, "algorithm": "Elkan"}, r"Elkan's bounds.* 4\.0 GB"),
    ],
)
def test_errors_name_the_cause(x, options, message, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 10**9)
    with pytest.raises((TypeError, ValueError), match=message):
        rc.large_kmeans(x, **{"k": 3, **options})


def test_the_gpu_is_never_silently_replaced(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ModuleNotFoundError, match="extra 'gpu'"):
        rc.large_kmeans([1, 2, 3], 2, device="cuda")


@pytest.mark.parametrize("seed", range(3))
def test_many_seeds_leave_no_remote_group_out(seed):
    rng = np.random.default_rng(seed)
    groups = rng.normal(0, 1e4, (12, 3)).repeat(rng.integers(1, 60, 12), axis=0)
    x = np.r_[rng.normal(size=(20_000, 3)), groups + rng.normal(size=groups.shape)]
    found, greedy = (rc.large_kmeans(x, 300, init=i, seed=seed) for i in ("k-means||", "k-means++"))
    assert found.nearest(x).distance.max() < 10
    assert found.tot_withinss < 1.1 * greedy.tot_withinss


def test_many_seeds_among_few_distinct_rows():
    x = np.arange(300.0).repeat(3)
    assert rc.large_kmeans(x, 300, seed=0).tot_withinss == 0
    with pytest.raises(ValueError, match="distinct"):
        rc.large_kmeans(x, 301, seed=0)
