import numpy as np
import pytest

import rcluster as rc
from conformance.cases import assert_as_in_r, case_id, make_rows, option_grid, seed_stream
from rcluster._algorithms.quality.gap import RULES

CLUSTERERS = {
    "kmeans": (rc.kmeans, {}),
    "restarts": (rc.kmeans, {"nstart": 4, "iter_max": 2}),
    "lloyd": (rc.kmeans, {"algorithm": "Lloyd"}),
    "pam": (rc.pam, {}),
    "random pam": (rc.pam, {"nstart": 2, "pamonce": 3}),
    "clara": (rc.clara, {"sampsize": 15, "pamLike": True}),
    "random clara": (rc.clara, {"sampsize": 15, "rngR": True}),
}


@pytest.mark.parametrize(
    "case",
    option_grid(
        200,
        kind=("gaussian", "rounded", "tenths", "ratings"),
        clusterer=tuple(CLUSTERERS),
        spaceH0=("scaledPCA", "original"),
        d_power=(1, 2, 1.5),
    ),
    ids=case_id,
)
def test_clusgap(r, case):
    rng = np.random.default_rng(case["seed"])
    x = make_rows(rng, case["kind"], int(rng.choice([40, 75])), int(rng.integers(2, 5)))
    clusterer, options = CLUSTERERS[case["clusterer"]]
    arguments = x, clusterer, 4, int(rng.integers(2, 6)), case["d_power"], case["spaceH0"]
    assert assert_as_in_r(r, rc.clusGap, *arguments, seed=case["seed"], **options).error is None


@pytest.mark.parametrize(("clusterer", "options"), [(rc.kmeans, {"nstart": 10}), (rc.pam, {})])
def test_sets_fitted_in_parallel_and_in_several_batches(r, clusterer, options):
    x = make_rows(np.random.default_rng(0), "rounded", 250, 3)
    assert assert_as_in_r(r, rc.clusGap, x, clusterer, 6, 20, **options).error is None


def test_a_function_of_the_user(r, capsys):
    def slices(x, k):
        return np.argsort(np.argsort(x[:, 0], kind="stable")) * k // len(x)

    x = rc.data("USArrests")
    code = """
    slices <- function(x, k) list(cluster = ((rank(x[, 1], ties = "first") - 1) * k) %/% nrow(x))
    set.seed(1, sample.kind = "Rejection")
    said <- capture.output(gap <- clusGap(x, slices, 5, B = 52, verbose = TRUE))
    list(Tab = gap$Tab, said = said, printed = capture.output(print(gap, "Tibs", 0.5))[4])
    """
    theirs = r.evaluate(code, x=x)
    seed_stream(1)
    gap = rc.clusGap(x, slices, 5, B=52, verbose=True)
    assert capsys.readouterr().out.splitlines() == theirs["said"].data
    np.testing.assert_allclose(gap.Tab, theirs["Tab"].array(), rtol=0, atol=1e-12)
    gap.print("Tibs", 0.5)
    assert capsys.readouterr().out.splitlines()[3] == theirs["printed"].data[0]


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("rule", RULES)
def test_maxse(r, rule, seed):
    rng = np.random.default_rng(seed)
    f = rng.integers(-2, 4, rng.integers(1, 9)).cumsum() / 10
    assert_as_in_r(r, rc.maxSE, f, rng.integers(0, 4, f.size) / 10, rule, rng.choice([1, 0.5]))
