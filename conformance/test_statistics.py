import numpy as np
import pytest

import rcluster as rc
from conformance.cases import (
    COMPLETE_KINDS,
    assert_as_in_r,
    case_id,
    dressed,
    make_rows,
    option_grid,
)


@pytest.mark.parametrize(
    "case",
    option_grid(
        300,
        kind=("gaussian", "rounded", "ratings", "duplicated", "tenths"),
        center=(True, True, False, "given"),
        scale_=(True, False, "given"),
        keep=("all", "rank", "tol", "no scores"),
        form=("array", "frame", "named"),
    ),
    ids=case_id,
)
def test_prcomp(r, case):
    rng = np.random.default_rng(case["seed"])
    n, p = int(rng.choice([30, 80, 300])), int(rng.integers(1, 8))
    x, new = (dressed(make_rows(rng, case["kind"], size, p), case["form"]) for size in (n, 4))
    options = {
        name: rng.uniform(0.5, 2, p) if case[name] == "given" else case[name]
        for name in ("center", "scale_")
    }
    kept = {"all": {}, "rank": {"rank_": 2}, "tol": {"tol": 0.5}, "no scores": {"retx": False}}
    pca = assert_as_in_r(r, rc.prcomp, x, **options, **kept[case["keep"]]).result
    theirs = r.evaluate("predict(pca, new)", pca=pca, new=new).array()
    np.testing.assert_allclose(pca.predict(new), theirs, rtol=0, atol=1e-12)


@pytest.mark.parametrize("name", ["USArrests", "iris", "ruspini", "xclara", "faithful", "mtcars"])
def test_prcomp_of_real_data(r, name):
    x = rc.data(name).select_dtypes("number")
    for scale_ in (False, True):
        assert assert_as_in_r(r, rc.prcomp, x, scale_=scale_).result is not None


@pytest.mark.parametrize(
    "case",
    option_grid(
        300,
        kind=COMPLETE_KINDS,
        metric=("euclidean", "manhattan"),
        labels=("random", "tree"),
        compares=(False, True),
    ),
    ids=case_id,
)
def test_cluster_stats(r, case):
    rng = np.random.default_rng(case["seed"])
    n, k = int(rng.choice([9, 30, 120])), int(rng.integers(2, 7))
    d = rc.dist(make_rows(rng, case["kind"], n, 3), case["metric"])
    labels = rc.cutree(rc.hclust(d, "average"), k)
    if case["labels"] == "random":
        labels = rng.permutation(labels)
    other = [rng.permutation(np.arange(n) % 3 + 1)] * case["compares"]
    assert assert_as_in_r(r, rc.cluster_stats, d, labels, *other).result is not None
