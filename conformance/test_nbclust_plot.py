import numpy as np
import pytest

import rcluster as rc
from benchmarks.workloads import tutorial_frame
from conformance.cases import make_rows, seed_stream
from conformance.layers import TOLERANCE, assert_same_layer, build_both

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
        {"x": US, "FUNcluster": rc.pam, "nstart": 2, "k_max": 6, "linecolor": "green"},
        {"x": US, "FUNcluster": rc.clara, "metric": "manhattan", "rngR": True, "sampsize": 20},
        {"x": US, "FUNcluster": rc.pam, "diss": rc.dist(US, "manhattan")},
        {"x": rc.data("votes.repub"), "FUNcluster": rc.pam, "k_max": 5},
        {"x": make_rows(np.random.default_rng(0), "ratings", 1200, 4), "FUNcluster": rc.clara},
    ],
)
def test_curves(r, arguments, method):
    assert_same_curve(r, rc.fviz_nbclust, **arguments, method=method)
