import numpy as np
import pytest

import rcluster as rc
from conformance.cases import assert_as_in_r
from rcluster._rbase.stream import stream


@pytest.mark.filterwarnings("ignore:non-uniform")
@pytest.mark.parametrize("kind", ["Rejection", "Rounding"])
@pytest.mark.parametrize("seed", [0, 1, 123, -7, 2.9, 2**31 - 1, -(2**31) + 1])
def test_set_seed(r, seed, kind):
    rc.set_seed(seed, sample_kind=kind)
    state = r.evaluate("set.seed(s, sample.kind = kind); .Random.seed", s=seed, kind=kind)
    np.testing.assert_array_equal(stream.to_r(), state.data)


@pytest.mark.parametrize("function", [rc.runif, rc.rnorm])
@pytest.mark.parametrize(
    "parameters",
    [
        (),
        (-3.3, 8.1),
        (2, 2),
        (5, 0),
        (1, -1),
        (np.array([0.1, 1, 7]), np.array([1.0, 0, 9, 7])),
        (np.array([0, np.nan, np.inf]), np.array([1, 2, 3, np.inf])),
    ],
)
@pytest.mark.parametrize("n", [0, 1, 13, 700])
def test_deviates(r, function, parameters, n):
    assert_as_in_r(r, function, n, *parameters, seed=n)


def test_the_tails_of_a_million_normal_deviates(r):
    assert_as_in_r(r, rc.rnorm, 1_000_000, seed=1)


@pytest.mark.parametrize("seed", [1, 3])
@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize(
    "n",
    [1, 2, 16, 17, 1000, 2**15, 2**15 + 1, 2**16 + 1, 10**7, 10**7 + 1, 2**31, 2**33 + 1, 4e15],
)
def test_equal_chances(r, n, replace, seed):
    assert_as_in_r(r, rc.sample_int, n, min(n, 900), replace, seed=seed)


def test_repeats_are_rejected_in_a_large_population(r):
    assert_as_in_r(r, rc.sample_int, 10**7 + 1, 50_000, seed=2)


@pytest.mark.parametrize("seed", range(90))
def test_weights(r, seed):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([3, 20, 199, 203, 600]))
    weights = [rng.random(n), rng.integers(0, 4, n) / 10, np.ones(n)][rng.integers(3)]
    size, replace = int(rng.integers(1, n // 2 + 1)), bool(rng.integers(2))
    assert_as_in_r(r, rc.sample_int, n, size, replace, weights, seed=seed)


@pytest.mark.parametrize("seed", range(20))
def test_weights_so_unequal_that_rounding_decides(r, seed):
    weights = 10.0 ** np.random.default_rng(seed).integers(-25, 1, 300)
    assert_as_in_r(r, rc.sample_int, 300, 300, False, weights, seed=seed)


@pytest.mark.parametrize("x", [7, [7], [0.5], [3.5, 1, 9], ["a", "b", "c"], range(10, 40)])
def test_sample(r, x):
    assert_as_in_r(r, rc.sample, x, seed=5)


@pytest.mark.parametrize(
    "arguments",
    [
        (3, 4),
        (0, 1, True),
        (3, -1),
        (3, 2, False, [1, 1]),
        (3, 2, False, [1, np.inf, 1]),
        (3, 2, False, [1, -1, 1]),
        (3, 2, False, [1, 0, 0]),
    ],
)
def test_errors_keep_the_words_of_r(r, arguments):
    comparison = assert_as_in_r(r, rc.sample_int, *arguments)
    assert comparison.error.startswith(comparison.r_error)
