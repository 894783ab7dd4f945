import io
from contextlib import redirect_stdout, suppress

import numpy as np
import pytest

import rcluster as rc
from conformance.cases import (
    COMPLETE_KINDS,
    DATA_SETS,
    KINDS,
    assert_as_in_r,
    case_id,
    dressed,
    make_rows,
    option_grid,
    seed_stream,
)
from rcluster.validate._comparison import side_by_side
from rcluster.validate._session import RUnavailable

VARIANTS = ("original", "o_1", "o_2", "f_3", "f_4", "f_5", "faster")
METRICS = ("euclidean", "manhattan")


def assert_as_in_r_unless_endless(r, x, k, seed, options):
    """Where our search reports that it broke out of a cycle, R must never return."""
    seed_stream(seed)
    with redirect_stdout(io.StringIO()) as trace, suppress(ValueError):
        rc.pam(x, k, trace_lev=1, **options)
    if "stopped a cycle" not in trace.getvalue():
        assert_as_in_r(r, rc.pam, x, k, seed=seed, **options)
        return
    seed_stream(seed)
    with r.limited_to(1), pytest.raises(RUnavailable, match="did not finish"):
        side_by_side(r, rc.pam, x, k, **options)


def start_options(rng, start, n, k):
    return {
        "default": {},
        "build": {"medoids": None},
        "given": {"medoids": (rng.permutation(n)[:k] + 1).tolist()},
        "random": {"nstart": 1},
        "several": {"nstart": 4},
    }[start]


@pytest.mark.parametrize(
    "case",
    option_grid(
        1000,
        kind=KINDS,
        variant=VARIANTS,
        metric=METRICS,
        start=("default", "build", "given", "random", "several"),
        stand=(False, False, True),
        do_swap=(True, True, True, True, False),
        form=("array", "frame", "named"),
        keeping=("default", "default", "keep_diss", "keep_data", "cluster_only"),
    ),
    ids=case_id,
)
def test_rows(r, case):
    rng = np.random.default_rng(case["seed"])
    n, p = int(rng.choice([8, 20, 32, 50, 65, 130])), int(rng.integers(2, 7))
    k = int(rng.integers(1, min(n // 2, 12)))
    x = dressed(make_rows(rng, case["kind"], n, p), case["form"])
    options = {name: case[name] for name in ("variant", "metric", "stand", "do_swap")}
    options |= start_options(rng, case["start"], n, k)
    if case["keeping"] != "default":
        options[case["keeping"]] = case["keeping"] != "keep_data"
    assert_as_in_r_unless_endless(r, x, k, case["seed"], options)


@pytest.mark.parametrize(
    "case",
    option_grid(
        300,
        values=("distances", "integers", "tenths"),
        pamonce=range(7),
        start=("default", "given", "several"),
        form=("dist", "named dist", "matrix", "asymmetric", "vector"),
        keep_diss=(False, True),
    ),
    ids=case_id,
)
def test_dissimilarities(r, case):
    rng = np.random.default_rng(case["seed"])
    n = int(rng.choice([6, 31, 64, 90]))
    k = int(rng.integers(1, min(n, 9)))
    d = rc.dist(
        dressed(make_rows(rng, "rounded", n, 3), "named" if "named" in case["form"] else "array")
    )
    if case["values"] != "distances":
        steps = rng.integers(1, 9, (n, n)) / (10 if case["values"] == "tenths" else 1)
        d = rc.as_dist(d.as_matrix() * 0 + steps)
    matrix = d.as_matrix().to_numpy()
    x = {"matrix": matrix, "asymmetric": np.tril(matrix) + np.triu(matrix + 1), "vector": d.values}
    options = {"pamonce": case["pamonce"], "keep_diss": case["keep_diss"], "diss": True}
    options |= start_options(rng, case["start"], n, k)
    if case["form"] == "vector":
        del options["keep_diss"]  # R leaves Diag and Upper off the one that it keeps
    assert_as_in_r_unless_endless(r, x.get(case["form"], d), k, case["seed"], options)


@pytest.mark.parametrize("seed", range(210))
def test_many_exactly_tied_swaps(r, seed):
    """From a poor start on whole numbers, medoids change slots and every tie rule gets used."""
    rng = np.random.default_rng(seed)
    x = rng.integers(0, 7, (40, 2))
    x = x[np.argsort(x.sum(axis=1))] if seed % 2 else x
    start = list(range(1, int(rng.integers(6, 15))))
    pamonce = max(0, seed % 10 - 3)
    assert_as_in_r(r, rc.pam, x, len(start), metric="manhattan", medoids=start, pamonce=pamonce)


@pytest.mark.parametrize("seed", range(30))
def test_negative_dissimilarities(r, seed):
    rng = np.random.default_rng(seed)
    d = rc.as_dist(rng.integers(-2, 9, (25, 25)) / rng.choice([1, 10]))
    assert_as_in_r(r, rc.pam, d, int(rng.integers(1, 6)))


@pytest.mark.parametrize("seed", range(40))
def test_k_near_n(r, seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 40))
    x = make_rows(rng, COMPLETE_KINDS[seed % 6], n, int(rng.integers(1, 4)))
    assert_as_in_r(r, rc.pam, x, max(1, n - int(rng.integers(1, 4))))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("k", [1, 2, 3, 5, 8])
@pytest.mark.parametrize("name", [name for name in DATA_SETS if name != "xclara"])
def test_real_data(r, name, k, metric):
    assert_as_in_r(r, rc.pam, rc.data(name), k, metric=metric, stand=k % 2 == 1)


@pytest.mark.parametrize("pamonce", range(7))
@pytest.mark.parametrize(
    ("kind", "n", "p", "k"),
    [
        ("rounded", 1300, 3, 6),
        ("ratings", 1100, 4, 9),
        ("missing", 1100, 5, 3),
        ("tenths", 700, 40, 4),
    ],
)
def test_sizes_that_use_threads(r, kind, n, p, k, pamonce):
    x = make_rows(np.random.default_rng(pamonce), kind, n, p)
    x[:, 0] = np.nan_to_num(x[:, 0])
    assert_as_in_r(r, rc.pam, x, k, metric=METRICS[pamonce % 2], pamonce=pamonce)


def test_xclara(r):
    assert_as_in_r(r, rc.pam, rc.data("xclara"), 3)


@pytest.mark.parametrize("outlier", [1e6, 1e12, 1e17])
@pytest.mark.parametrize("pamonce", [0, 3])
def test_screening_survives_an_outlier(r, outlier, pamonce):
    x = make_rows(np.random.default_rng(1), "rounded", 300, 2)
    x[17, 0] = outlier
    assert_as_in_r(r, rc.pam, x, 5, pamonce=pamonce)
    assert_as_in_r(r, rc.pam, x, 5, medoids=[1, 2, 3, 4, 5], pamonce=pamonce)


def test_a_dist_taken_as_rows(r):
    assert_as_in_r(r, rc.pam, rc.dist(rc.data("agriculture")), 2, diss=False)


SMALL = np.array([[1.0, 2], [3, 5], [4, 4], [9, 9]])


@pytest.mark.parametrize(
    ("x", "options"),
    [
        (SMALL, {"k": 0}),
        (SMALL, {"k": 4}),
        (SMALL, {"k": 2, "variant": "o_1", "pamonce": 1}),
        (SMALL, {"k": 2, "medoids": [1, 1]}),
        (SMALL, {"k": 2, "medoids": [1, 2, 3]}),
        (np.array([[1, np.nan], [np.nan, 2], [3, 3]]), {"k": 2}),
        (rc.as_dist([1, np.nan, 3]), {"k": 2}),
        (rc.as_dist([1, 2, 3]), {"k": 2, "keep_data": True}),
        (np.arange(4.0), {"k": 2, "diss": True}),
    ],
)
def test_errors_keep_the_words_of_r(r, x, options):
    comparison = assert_as_in_r(r, rc.pam, x, **options)
    assert comparison.error.startswith(comparison.r_error.rstrip("."))
