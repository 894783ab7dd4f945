import numpy as np
import pytest

import rcluster as rc
from conformance.cases import (
    DATA_SETS,
    KINDS,
    assert_as_in_r,
    case_id,
    dressed,
    make_rows,
    option_grid,
)

METRICS = ("euclidean", "manhattan")


def sample_options(rng, regime, n, k):
    """Choose a `sampsize` that makes clara take all rows, draw some, or leave some out."""
    return {
        "default": {},
        "all": {"sampsize": n},
        "draw": {"sampsize": int(rng.integers(k + 1, n // 2 + 1))},
        "leave out": {"sampsize": int(rng.integers(n // 2 + 1, n))},
    }[regime]


GRID = {
    "regime": ("default", "all", "draw", "leave out"),
    "pamLike": (False, True),
    "rngR": (False, True),
    "samples": (1, 5, 20),
    "form": ("array", "frame", "named"),
    "correct_d": ("default", True, False),
}


def options_of(rng, case, n, k):
    options = {name: case[name] for name in ("pamLike", "rngR", "samples", "correct_d")}
    if case["correct_d"] == "default":
        del options["correct_d"]
    return options | sample_options(rng, case["regime"], n, k)


@pytest.mark.parametrize(
    "case",
    option_grid(
        900,
        kind=(*KINDS, "missing"),
        metric=METRICS,
        stand=(False, False, True),
        keeping=("default", "default", "medoids_x", "keep_data", "cluster_only"),
        **GRID,
    ),
    ids=case_id,
)
def test_rows(r, case):
    rng = np.random.default_rng(case["seed"])
    n, p, k = int(rng.choice([24, 64, 90, 200])), int(rng.integers(3, 7)), int(rng.integers(1, 9))
    x = dressed(make_rows(rng, case["kind"], n, p), case["form"])
    options = options_of(rng, case, n, k) | {"metric": case["metric"], "stand": case["stand"]}
    if case["keeping"] != "default":
        options[case["keeping"]] = case["keeping"] == "cluster_only"
    assert_as_in_r(r, rc.clara, x, k, seed=case["seed"], **options)


@pytest.mark.parametrize("case", option_grid(150, missing=(False, True), **GRID), ids=case_id)
def test_jaccard(r, case):
    rng = np.random.default_rng(case["seed"])
    n, p, k = int(rng.choice([24, 64, 150])), int(rng.integers(10, 16)), int(rng.integers(1, 5))
    x = rng.choice([0, 0.9, 1, 2], (n, p), p=[0.5, 0.05, 0.4, 0.05])
    if case["missing"]:
        x[rng.random((n, p)) < 0.05] = np.nan
    x[:, :2] = np.nan_to_num(x[:, :2])
    x[(x[:, :2] <= 0.9).all(axis=1), 0] = 1  # two empty rows would be R's 0 / 0
    options = options_of(rng, case, n, k)
    assert_as_in_r(
        r, rc.clara, dressed(x, case["form"]), k, "jaccard", seed=case["seed"], **options
    )


@pytest.mark.parametrize("pamLike", [False, True])
@pytest.mark.parametrize("k", [1, 3, 6])
@pytest.mark.parametrize("name", DATA_SETS)
def test_real_data(r, name, k, pamLike):
    assert_as_in_r(r, rc.clara, rc.data(name), k, stand=k == 6, samples=10, pamLike=pamLike)


@pytest.mark.parametrize(
    ("kind", "n", "k", "options"),
    [
        ("rounded", 100_000, 8, {"samples": 8}),
        ("ratings", 70_000, 12, {"samples": 6, "rngR": True, "metric": "manhattan"}),
        ("missing", 70_000, 9, {"stand": True, "pamLike": True}),
        ("ratings", 3000, 5, {"sampsize": 1100, "samples": 2}),
        ("rounded", 1500, 4, {"sampsize": 1200, "samples": 2, "pamLike": True}),
    ],
)
def test_sizes_that_use_threads(r, kind, n, k, options):
    x = make_rows(np.random.default_rng(n), kind, n, 6)
    x[:, 0] = np.nan_to_num(x[:, 0])
    assert_as_in_r(r, rc.clara, x, k, seed=1, **options)


def test_round_numbers_print_as_doubles(r):
    x = np.arange(100_003.0)
    x[-3:] += 1e9
    fit = assert_as_in_r(r, rc.clara, x[::-1].copy(), 2, sampsize=40, samples=1).result
    assert fit.clustering.size > 99_999


def rows_with_gaps(count):
    x = np.arange(60.0).reshape(30, 2)
    x[:count] = np.nan
    return x


@pytest.mark.parametrize(
    ("x", "options"),
    [
        (rows_with_gaps(0), {"k": 0}),
        (rows_with_gaps(0), {"k": 30}),
        (rows_with_gaps(0), {"k": 3, "sampsize": 3}),
        (rows_with_gaps(0), {"k": 3, "sampsize": 31}),
        (rows_with_gaps(0), {"k": 3, "samples": 0}),
        (rows_with_gaps(0), {"k": 3, "medoids_x": False, "keep_data": True}),
        (rows_with_gaps(1), {"k": 2}),
        (rows_with_gaps(12), {"k": 2}),
        (rows_with_gaps(13), {"k": 2}),
        (np.array([[1, np.nan], [np.nan, 2], [3, 3]]), {"k": 2}),
        (rc.as_dist([1, 2, 3]), {"k": 2}),
    ],
)
def test_errors_keep_the_words_of_r(r, x, options):
    comparison = assert_as_in_r(r, rc.clara, x, **options)
    assert comparison.error.startswith(comparison.r_error)
