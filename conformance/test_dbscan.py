"""dbscan as both packages have it, mostly with an eps that is one of the distances."""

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
from conformance.layers import assert_same_layer, build_both

SHAPES = rc.data("multishapes")


def problem(case):
    rng = np.random.default_rng(case["seed"])
    x = make_rows(
        rng,
        case["kind"],
        rng.choice([9, 40, 150, 700], p=[0.2, 0.5, 0.25, 0.05]),
        rng.integers(1, 7),
    )
    distances = np.sort(rc.dist(x[:, None] if x.ndim == 1 else x).values)
    return (
        rng,
        x,
        float(distances[min(rng.integers(len(x) * 3), distances.size - 1)]),
        int(rng.integers(1, 8)),
    )


@pytest.mark.parametrize(
    "case",
    option_grid(
        200,
        kind=COMPLETE_KINDS,
        given=["rows", "dist", "search"],
        weighted=[False, True],
        border=[True, True, False],
    ),
    ids=case_id,
)
def test_the_dbscan_package(r, case):
    rng, x, eps, least = problem(case)
    options = {"borderPoints": case["border"]} | (
        {"search": "dist"} if case["given"] == "search" else {}
    )
    options |= {"weights": rng.integers(-1, 5, len(x)) / 2} if case["weighted"] else {}
    given = rc.dist(x) if case["given"] == "dist" else dressed(x, "frame")
    fit = assert_as_in_r(r, rc.dbscan, given, eps, least, **options).result
    if np.count_nonzero(fit.cluster) > 1 and x.shape[1] > 1:  # R's predict drops a dimension
        new = make_rows(rng, case["kind"], 30, x.shape[1])
        theirs = r.evaluate("predict(fit, new, x)", fit=fit, new=new * 1.0, x=x * 1.0).data
        assert fit.predict(new, data=x).tolist() == theirs.tolist()


@pytest.mark.parametrize(
    "case",
    option_grid(200, kind=COMPLETE_KINDS, method=["hybrid", "raw", "dist"], seeds=[True, False]),
    ids=case_id,
)
def test_fpc(r, case):
    _, x, eps, least = problem(case)
    given = rc.dist(x[:150]) if case["method"] == "dist" else x[:150]
    assert_as_in_r(
        r, rc.dbscan, given, eps, MinPts=least + 1, method=case["method"], seeds=case["seeds"]
    )


@pytest.mark.parametrize("seed", range(40))
def test_fpcs_forgotten_border_rows(r, seed):
    x = np.random.default_rng(seed).integers(0, 13, (70, 2))
    assert_as_in_r(r, rc.dbscan, x, 1.5, MinPts=5)


def test_fpcs_faults_are_mended(r):
    found = assert_as_in_r(r, rc.dbscan, np.array([[5, 1, 0, 2, 3, 7, 8, 9]]).T, 2, MinPts=4)
    assert (found.result.cluster.tolist(), len(found.announced)) == ([1, 1, 1, 1, 1, 2, 2, 2], 1)
    x = rc.data("faithful")
    fit = assert_as_in_r(r, rc.dbscan, x, 0.3, scale=True).result
    with pytest.warns(rc.DiffersFromR, match="scaled"):
        assert fit.predict(x + 0.4)[fit.isseed].gt(0).mean() > 0.7
    new = x[:40] + 0.011
    theirs = r.evaluate("fpc::predict.dbscan(fit, x, new)", fit=fit, x=x, new=new).data
    with rc.options(r_faults=True):
        assert (
            fit.predict(x, new).tolist()
            == fit.predict(data=x, newdata=new).tolist()
            == theirs.tolist()
        )


@pytest.mark.parametrize(
    "case",
    option_grid(30, kind=COMPLETE_KINDS, given=["rows", "dist"], all=[False, True]),
    ids=case_id,
)
def test_the_distances_to_neighbours(r, case):
    _, x, _, k = problem(case)
    found = assert_as_in_r(
        r, rc.kNNdist, rc.dist(x) if case["given"] == "dist" else x * 1.0, k, all=case["all"]
    ).result
    last = found[:, -1] if case["all"] else found
    assert rc.kNNdistplot(x, minPts=k + 1).data["distance"].tolist() == sorted(last)


def test_multishapes_and_its_figure_with_noise(r):
    assert np.array_equal(r.evaluate("as.matrix(factoextra::multishapes)").array(), SHAPES)
    x = SHAPES[["x", "y"]]
    fit = assert_as_in_r(r, rc.dbscan, x, 0.15, MinPts=5).result
    ours, theirs = build_both(
        r, rc.fviz_cluster, object=fit, data=x, geom="point", stand=False, ellipse=False
    )
    for mine, other in zip(ours.layers, theirs.layers, strict=True):
        assert_same_layer(mine, other)
