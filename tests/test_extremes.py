"""Every figure of large_kmeans is right for its own cluster, whatever the other rows hold."""

import math
import os
import subprocess
import sys
import warnings
from fractions import Fraction

import dask.array as da
import numpy as np
import pytest

import rcluster as rc
from rcluster._algorithms.assignment import yinyang
from rcluster._algorithms.medoids import clara_screen
from tests.test_large_kmeans import EXACT, nearest

pytestmark = pytest.mark.filterwarnings("ignore:large_kmeans did not converge")
CLOSE = {"rtol": 1e-12, "atol": 0}


def spanning(seed):
    """Return rows, weights and a start, in which rows, columns or weights span 1e-40 to 1e40."""
    rng = np.random.default_rng(seed)
    n, p, k = [(120, 3, 6), (150, 50, 5), (260, 12, 70), (200, 49, 20)][seed % 4]
    spans = [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (0.5, 0.5, 1)][seed % 5]
    groups = np.arange(n) % k
    rows, columns, weights = (
        10 ** (span * rng.uniform(-40, 40, count))
        for span, count in zip(spans, (k, p, k), strict=True)
    )
    x = (rng.normal(size=(k, p))[groups] + rng.normal(size=(n, p))) * rows[groups, None] * columns
    weights = weights[groups] * rng.uniform(0.1, 3, n) if spans[2] else np.ones(n)
    return x, weights, x[:k]


def exact_mean(rows, weights):
    weights = [*map(Fraction, weights)]
    sums = (sum(w * Fraction(v) for w, v in zip(weights, c, strict=True)) for c in rows.T.tolist())
    return np.array([float(total / sum(weights)) for total in sums])


def squares_about(centre, rows, weights):
    return math.fsum((weights[:, None] * (rows - centre) ** 2).ravel())


@pytest.mark.parametrize("seed", range(20))
def test_every_figure_equals_an_exact_reference(seed):
    x, weights, start = spanning(seed)
    seen = [start]
    options = {"init": start, "weights": weights, "tol": 0, "iter_max": 4}
    fit = rc.large_kmeans(x, len(start), callback=lambda _, c: seen.append(c), **options)
    for before, after, objective in zip(seen, seen[1:], fit.history["objective"], strict=False):
        labels, squares = nearest(x, before)
        np.testing.assert_allclose(objective, math.fsum(weights * squares), **CLOSE)
        for cluster in np.unique(labels):
            own = labels == cluster
            np.testing.assert_allclose(after[cluster], exact_mean(x[own], weights[own]), **CLOSE)

    centres = fit.centers.to_numpy()
    labels, _ = nearest(x, centres)
    np.testing.assert_array_equal(fit.cluster, labels + 1)
    within = [squares_about(c, x[labels == j], weights[labels == j]) for j, c in enumerate(centres)]
    np.testing.assert_allclose(fit.withinss, within, **CLOSE)
    np.testing.assert_allclose(
        fit.totss, squares_about(exact_mean(x, weights), x, weights), **CLOSE
    )

    chunked = da.from_array(x, chunks=(37, -1))
    for algorithm, source in zip(EXACT, (chunked, x, x, x), strict=True):
        other = rc.large_kmeans(source, len(start), algorithm=algorithm, **options)
        for name in ("centers", "withinss", "totss", "cluster"):
            np.testing.assert_array_equal(getattr(other, name), getattr(fit, name), name)
        assert other.history["objective"].equals(fit.history["objective"])


@pytest.mark.parametrize("seed", range(10))
def test_the_scaling_equals_an_exact_reference(seed):
    x, weights, _ = spanning(seed)
    scaling = rc.large_kmeans(x, 1, weights=weights, scale="standard").scaling
    means, n = exact_mean(x, weights), len(x)
    squares = exact_mean((x - means) ** 2, weights) - exact_mean(x - means, weights) ** 2
    np.testing.assert_allclose(scaling["shift"], means, **CLOSE)
    np.testing.assert_allclose(scaling["factor"], (squares * n / (n - 1)) ** -0.5, **CLOSE)


@pytest.mark.parametrize("algorithm", EXACT)
def test_a_fill_value_leaves_the_other_clusters_alone(algorithm):
    x = np.float32([0.1, 0.2, 0.3, 0.7, 0.8, 0.9, -3.4028235e38])
    fit = rc.large_kmeans(x, 3, seed=0, algorithm=algorithm)
    np.testing.assert_allclose(np.sort(fit.centers[0]), [x[-1], 0.2, 0.8], rtol=1e-7)
    assert fit.tot_withinss == pytest.approx(0.04, rel=1e-6)
    assert rc.large_kmeans([1, 2, 3, 7, 8, 9, 1e20], 3, seed=0).tot_withinss == 4


@pytest.mark.parametrize("copies", range(1, 12))
@pytest.mark.parametrize("weight", [1, 0.3])
def test_equal_huge_rows_are_their_own_mean(copies, weight):
    x = [1, 2, 3, 7, 8, 9, *[9.969209968386869e36 * 1.1] * copies]
    weights = np.r_[np.ones(6), weight * np.linspace(1, 1 + (weight < 1), copies)]
    fit = rc.large_kmeans(x, 3, weights=weights, init=[1, 7, 1e37])
    assert (fit.centers[0].tolist(), fit.tot_withinss) == ([2, 8, x[-1]], 4)


@pytest.mark.parametrize("light", [1e-30, 1e-40, 1e-140])
def test_a_cluster_of_tiny_weights_has_its_own_centre(light):
    fit = rc.large_kmeans(
        [1, 2, 5, 6, 100, 102], 3, weights=[1] * 4 + [light] * 2, init=[1, 5, 100]
    )
    assert fit.centers[0].tolist() == [1.5, 5.5, 101]
    assert fit.withinss[3] == 2 * light


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("stray", [[], [[1e20, 0], [1.1e20, 0]]], ids=["cities", "strays"])
def test_the_default_tolerance_goes_by_each_clusters_own_spread(seed, stray):
    rng = np.random.default_rng(seed)
    cities = [rng.normal(place, 0.1, (10_000, 2)) for place in ((51.5, -0.1), (40.7, -74))]
    x = np.vstack([*cities, *stray])
    start = np.vstack([x[rng.integers(20_000, size=20)], *stray[:1]])
    usual, thorough = (rc.large_kmeans(x, len(start), init=start, tol=t) for t in (1e-4, 0))
    assert usual.withinss.iloc[:20].sum() < 1.01 * thorough.withinss.iloc[:20].sum()


def test_rows_too_wide_for_the_int8_screen_are_screened_in_float32(monkeypatch):
    monkeypatch.setattr(yinyang, "has_byte_products", lambda: True)
    grey = np.linspace(0, 255, 20)[:, None] + np.random.default_rng(0).integers(
        2, size=(20, 150_528)
    )
    fit = rc.kmeans(grey, grey[::2])
    np.testing.assert_array_equal(fit.predict(grey), fit.cluster)


def test_the_int8_screen_is_sound_beside_extreme_rows():
    """Without the compiler its arithmetic runs on any processor."""
    program = """
import numpy as np, rcluster as rc
from rcluster._algorithms.assignment import yinyang
from tests.test_extremes import nearest, spanning
np.seterr(all="ignore")
yinyang.has_byte_products = lambda: True
for seed in (3, 15):
    x, _, start = spanning(seed)
    fit = rc.large_kmeans(x, len(start), init=start, iter_max=2)
    print(np.array_equal(fit.cluster, nearest(x, fit.centers.to_numpy())[0] + 1))
"""
    command = [sys.executable, "-Wignore", "-c", program]
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    assert subprocess.check_output(command, env=env).split() == [b"True", b"True"]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_share_of_the_cosine_lies_between_0_and_1(dtype):
    assert rc.large_kmeans(np.eye(2, dtype=dtype), 1, metric="cosine").betweenss == 0
    assert rc.large_kmeans([[1, 0], [-1, 0]], 1, metric="cosine").totss == 4
    x = np.random.default_rng(0).normal(size=(50, 3)).astype(dtype)
    fit, single = (rc.large_kmeans(x, k, metric="cosine", seed=0) for k in (2, 1))
    assert 0 < fit.betweenss < fit.totss == pytest.approx(single.tot_withinss, rel=1e-12)


@pytest.mark.parametrize("p", [2, 50])
@pytest.mark.parametrize(
    "options",
    [
        *({"init": init} for init in ("k-means||", "k-means++", "random")),
        *({"algorithm": name} for name in ("Elkan", "minibatch")),
        *({"scale": scale} for scale in ("standard", "minmax")),
    ],
    ids=str,
)
def test_a_row_of_no_weight_changes_nothing(options, p):
    rng = np.random.default_rng(0)
    x, weights = rng.normal(size=(400, p)), rng.uniform(1, 2, 400)
    places, fills = [0, 7, 7, 400], np.array([[1e30], [-1.7e307], [5], [1e-300]])
    more = np.insert(x, places, fills, axis=0), np.insert(weights, places, 0)
    sources = [(x, weights), more] + [(da.from_array(more[0], (90, -1)), more[1])] * (
        options.get("init") != "k-means++"
    )
    plain, *others = (rc.large_kmeans(x, 12, weights=w, seed=1, **options) for x, w in sources)
    for fit in others:
        assert fit.centers.equals(plain.centers)
        np.testing.assert_array_equal(np.asarray(fit.cluster)[more[1] > 0], plain.cluster)
        np.testing.assert_allclose(
            [fit.totss, *fit.withinss], [plain.totss, *plain.withinss], 1e-14
        )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"x": [1, 2, 3, -1.7e308]}, "values of size 2e\\+308.*weight of 0"),
        ({"x": [1, 2, 3, 1e100], "weights": [1e120] * 4}, "under these 'weights' overflow"),
        ({"weights": [1e200] * 4}, "'weights' reach"),
        ({"weights": [1, 1, 1e-200, 1e-200], "init": [1, 9]}, "below 1e-150"),
        ({"x": np.float32([1, 2, 8, 9]), "init": [1, 1e39]}, "'init' holds values"),
        ({"x": [[1e-160, 0], [1, 1], [0, 1]], "metric": "cosine"}, "too small to normalise"),
    ],
)
def test_what_cannot_be_computed_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        rc.large_kmeans(**{"x": [1, 2, 8, 9], "k": 2, **options})


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(
    "kind", ["plain", "huge", "tiny", "offset", "outliers", "ties", "one wide"]
)
def test_the_coarse_copy_of_clara_changes_nothing(monkeypatch, kind, metric):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(150_001, 4)) + rng.integers(3, size=(150_001, 1))
    x = {
        "plain": x,
        "huge": x * 1e130,
        "tiny": x * 1e-130,
        "offset": x + 1e12,
        "outliers": x * np.where(rng.random((len(x), 1)) < 0.002, 1e9, 1),
        "ties": x.round(),
        "one wide": x * [1, 1, 1, 1e6],
    }[kind]
    verdicts, exceeds = [], clara_screen.Coarse.exceeds
    monkeypatch.setattr(
        clara_screen.Coarse, "exceeds", lambda *a: verdicts.append(exceeds(*a)) or verdicts[-1]
    )
    with warnings.catch_warnings(action="ignore", category=rc.DiffersFromR):
        found = rc.clara(x, 8, metric, samples=25)
        assert verdicts
        assert kind in ("outliers", "tiny") or sum(verdicts) > 8
        monkeypatch.setattr(clara_screen, "_FEWEST_SAMPLES", 99)
        expected = rc.clara(x, 8, metric, samples=25)
    assert (found.objective, [*found.sample]) == (expected.objective, [*expected.sample])
    np.testing.assert_array_equal(found.cluster, expected.cluster)


@pytest.mark.parametrize("size", [1e-140, 1e-30, 1, 1e30, 1e130])
@pytest.mark.parametrize("kind", ["near ties", "remote rows", "remote centre", "offset"])
def test_the_float32_contest_is_sound(kind, size):
    rng = np.random.default_rng(0)
    start = rng.normal(size=(30, 5))
    x = (start[rng.integers(30, size=20_000)] + start[rng.integers(30, size=20_000)]) / 2
    x += rng.normal(size=x.shape) * 10.0 ** rng.integers(-17, -3, (len(x), 1))
    if kind == "remote rows":
        x[::50] *= 10.0 ** rng.integers(1, 10, (400, 1))
    start[0] *= 1e9 if kind == "remote centre" else 1
    x, start = ((each + 1e7 * (kind == "offset")) * size for each in (x, start))
    fit, plain = (
        rc.large_kmeans(x, 30, init=start, iter_max=3, algorithm=a) for a in ("auto", "Elkan")
    )
    np.testing.assert_array_equal(fit.cluster, nearest(x, fit.centers.to_numpy())[0] + 1)
    assert fit.centers.equals(plain.centers)
    np.testing.assert_array_equal(fit._with(_centres=start).predict(x), nearest(x, start)[0] + 1)
