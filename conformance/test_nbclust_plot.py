import numpy as np
import pytest

import rcluster as rc
from benchmarks.workloads import tutorial_frame
from conformance.cases import make_rows, seed_stream
from conformance.layers import TOLERANCE, assert_same_layer, build_both
from rcluster._algorithms.quality.gap import RULES

US = rc.scale(rc.data("USArrests"))


def assert_same_curve(r, function, **arguments):
    seed_stream(7)
    ours, theirs = build_both(r, function, **arguments)
    assert ours.titles == [theirs.titles[0].split(" (method")[0], *theirs.titles[1:]]
    np.testing.assert_allclose(ours.ranges, theirs.ranges, **TOLERANCE)
    for mine, other in zip(ours.layers, theirs.layers, strict=True):
        assert_same_layer(mine, other, exact=["shape", "size"] if "shape" in mine else [])
    return ours, theirs


def test_the_tutorial(r):
    ours, theirs = assert_same_curve(r, rc.fviz_nbclust, x=tutorial_frame(), FUNcluster=rc.clara)
    assert ours.data["y"].tolist() == theirs.data["y"].tolist()


@pytest.mark.parametrize("method", ["silhouette", "wss"])
@pytest.mark.parametrize(
    "arguments",
    [
        {"x": US, "FUNcluster": rc.pam},
        {"x": US, "FUNcluster": rc.kmeans},
        {"x": US, "FUNcluster": rc.kmeans, "nstart": 5, "iter_max": 30, "algorithm": "MacQueen"},
        {"x": US, "FUNcluster": rc.pam, "nstart": 2, "k_max": 6, "linecolor": "green"},
        {"x": US, "FUNcluster": rc.clara, "metric": "manhattan", "rngR": True, "sampsize": 20},
        {"x": US, "FUNcluster": rc.pam, "diss": rc.dist(US, "manhattan")},
        {"x": rc.data("votes.repub"), "FUNcluster": rc.pam, "k_max": 5},
        {"x": make_rows(np.random.default_rng(0), "ratings", 1200, 4), "FUNcluster": rc.clara},
    ],
)
def test_curves(r, arguments, method):
    assert_same_curve(r, rc.fviz_nbclust, **arguments, method=method)


@pytest.mark.parametrize(
    "options",
    [
        {"FUNcluster": rc.kmeans, "nstart": 3},
        {"FUNcluster": rc.pam, "maxSE": {"method": "globalmax"}, "d_power": 2},
        {"FUNcluster": rc.clara, "spaceH0": "original", "rngR": True},
    ],
)
def test_the_gap_method(r, options):
    assert_same_curve(r, rc.fviz_nbclust, x=US, method="gap_stat", k_max=6, nboot=8, **options)


@pytest.mark.parametrize("method", RULES)
def test_gap_stat(r, method):
    seed_stream(1)
    gap, rule = rc.clusGap(US, rc.kmeans, 8, B=10), {"method": method, "SE_factor": 2}
    ours, theirs = assert_same_curve(r, rc.fviz_gap_stat, gap_stat=gap, maxSE=rule)
    assert list(ours.data.columns) == list(theirs.data.columns)
