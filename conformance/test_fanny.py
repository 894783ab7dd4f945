"""fanny and hkmeans."""

import numpy as np
import pytest

import rcluster as rc
from conformance.cases import KINDS, assert_as_in_r, case_id, dressed, make_rows, option_grid
from conformance.layers import assert_same_layer, build_both
from rcluster.validate._comparison import side_by_side

pytestmark = pytest.mark.filterwarnings("ignore:column .* is empty")
US = rc.scale(rc.data("USArrests"))


@pytest.mark.parametrize(
    "case",
    option_grid(
        300,
        kind=KINDS,
        metric=["euclidean", "manhattan", "SqEuclidean", "given"],
        memb_exp=[1.3, 1.5, 2, 2, 3],
        start=[False, True],
        form=["array", "named"],
    ),
    ids=case_id,
)
def test_fanny(r, case):
    rng = np.random.default_rng(case["seed"])
    x = dressed(
        make_rows(rng, case["kind"], n := rng.integers(12, 40), rng.integers(3, 6)),
        case["form"],
    )
    k = int(rng.integers(2, 5))
    options = {
        "memb_exp": case["memb_exp"],
        "maxit": [500, 7, 0][max(0, case["seed"] % 8 - 5)],
        "tol": [1e-15, 1e-6][case["seed"] % 5 == 0],
    }
    options |= {"iniMem_p": rng.dirichlet(np.ones(k), n)} if case["start"] else {}
    if case["metric"] == "given":
        x = rc.dist(x)
    else:
        options |= {"metric": case["metric"], "stand": case["seed"] % 3 == 0}
    found = side_by_side(r, rc.fanny, x, k, **options)
    if found.announced:  # some cluster wins no row; all but the silhouette is still R's
        assert found.result.k_crisp < k
        found = side_by_side(r, rc.fanny, x, k, cluster_only=True, **options)
    if found.error and "cannot be computed" in found.error:
        check = "!all(rowSums(eval(str2lang(code), data)$membership) > 0)"
        assert found.r_error or r.evaluate(check, code=found.code, data=found.data).data.all()
    else:
        assert found.differences == []


def test_more_clusters_than_a_line_of_lanes(r):
    assert_as_in_r(r, rc.fanny, rc.data("xclara")[::20], 11, memb_exp=1.2)


def test_one_cluster_and_impossible_memberships():
    fit = rc.fanny([1, 2, 3, 4], 1)
    assert (fit.membership.tolist(), fit.objective.iloc[0], fit.silinfo) == ([[1]] * 4, 2.5, None)
    for x, options in (
        (np.ones(6), {}),
        (np.array([1, 2, 3, 11, 12, 13]) / 1e4, {"memb_exp": 1.01}),
    ):
        with pytest.raises(ValueError, match="cannot be computed"):
            rc.fanny(x[:, None], 2, **options)


def test_other_functions_take_it(r):
    fit = rc.fanny(US, 2)
    for function in (rc.silhouette, rc.fviz_silhouette, rc.fviz_cluster):
        assert_as_in_r(r, function, fit)
    ours, theirs = build_both(r, rc.fviz_cluster, object=fit, geom="point")
    assert len(ours.layers) == len(theirs.layers)
    assert_same_layer(ours.layers[0], theirs.layers[0])
    assert_as_in_r(r, rc.eclust, US, "fanny", 3, graph=False)
    x = rc.data("ruspini")
    assert_as_in_r(r, rc.fviz_nbclust, x, rc.fanny, k_max=4)
    assert_as_in_r(r, rc.clusGap, x, rc.fanny, 3, 2, memb_exp=1.5)


@pytest.mark.parametrize(
    "case",
    option_grid(
        24,
        kind=["gaussian", "ratings", "tenths"],
        method=["ward.D2", "complete"],
        form=["array", "named"],
    ),
    ids=case_id,
)
def test_hkmeans(r, case):
    x = dressed(make_rows(np.random.default_rng(case["seed"]), case["kind"], 40, 3), case["form"])
    k, metric = 2 + case["seed"] % 4, ["euclidean", "manhattan"][case["seed"] % 2]
    fit = assert_as_in_r(r, rc.hkmeans, x, k, metric, case["method"]).result
    assert_as_in_r(r, rc.hkmeans_tree, fit)


def test_hkmeans_prints_and_plots_as_in_r(r):
    fit = rc.hkmeans(US, 4)
    assert (
        str(fit).split("\n") == r.evaluate("capture.output(factoextra::hkmeans(US, 4))", US=US).data
    )
    ours, theirs = build_both(r, rc.fviz_cluster, object=fit, geom="point")
    assert_same_layer(ours.layers[-1], theirs.layers[-1])
