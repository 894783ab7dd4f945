"""clusplot and cmdscale."""

import numpy as np
import pytest

import rcluster as rc
from conformance.cases import assert_as_in_r, case_id, dressed, make_rows, option_grid
from conformance.layers import assert_same_colours, build
from rcluster.validate._comparison import side_by_side

# What R passes to its own drawing functions: the outlines with their colours, and the points.
DRAWN = """
pdf(NULL); dev.control("enable")
eval(str2lang(code), data)
calls <- lapply(recordPlot()[[1]], `[[`, 2)
dev.off()
named <- function(name) Filter(function(call) identical(call[[1]]$name, name), calls)
list(outlines = lapply(named("C_polygon"), function(call) list(call[[2]], call[[3]], call[[5]])),
     points = lapply(named("C_plotXY"), function(call) call[[2]][c("x", "y")]),
     titles = unlist(lapply(named("C_title"), function(call) Filter(is.character, call))))
"""


def has_definite_colours(shading):
    """Tell whether the densities' last bits cannot change their order, or pam's groups of them."""
    if np.isnan(shading).any() or len(set(shading.round(6))) < shading.size:
        return False
    jittered = np.sort(shading) * np.random.default_rng(0).normal(1, 1e-12, (20, shading.size))
    return (
        shading.size <= 4 or len({tuple(rc.pam(row[:, None], 4).cluster) for row in jittered}) == 1
    )


@pytest.mark.parametrize(
    "case",
    option_grid(
        60,
        kind=["gaussian", "rounded"],
        p=[1, 2, 4, 0],
        span=[True, False],
        lines=[1, 2],
        stand=[False, False, True],
    ),
    ids=case_id,
)
def test_clusplot(r, case):
    x = dressed(
        make_rows(np.random.default_rng(case["seed"]), case["kind"], 30, case["p"] or 3), "named"
    )
    labels = np.array(rc.pam(x, 2 + case["seed"] % 5).cluster)
    labels[0] = 9 if case["seed"] % 3 == 0 else labels[0]
    given = {
        "x": x if case["p"] else rc.dist(x, "manhattan"),
        "clus": labels,
        "diss": not case["p"],
    }
    options = {
        "span": case["span"],
        "lines": case["lines"],
        "stand": case["stand"] and case["p"] != 1,
        "color": True,
    }
    found = side_by_side(r, rc.clusplot, **given, **options)
    if "finite 'xlim'" in (found.r_error or ""):
        assert np.isfinite(build(found.result).layers[0][["x", "y"]]).all(axis=None)
        return
    assert found.differences == []
    drawn = r.evaluate(DRAWN, code=found.code, data=found.data)
    outlines = build(found.result).layers[0]
    theirs = np.array(
        [[part.data for part in outline.data[:2]] for outline in drawn["outlines"].data]
    )
    ours = np.array([part[["x", "y"]].to_numpy().T for _, part in outlines.groupby("group")])
    ours, theirs = (
        np.sort(np.abs(each), axis=2) for each in (ours, theirs)
    )  # cmdscale's signs are free
    order = [np.abs(theirs - outline).max(axis=(1, 2)).argmin() for outline in ours]
    np.testing.assert_allclose(ours, theirs[order], atol=1e-4)
    if has_definite_colours(found.result.Shading):
        colours = [drawn["outlines"].data[place].data[2].data[0] for place in order]
        assert_same_colours(outlines.groupby("group")["colour"].first(), colours)
    assert found.result.labels.caption in drawn["titles"].data


@pytest.mark.parametrize("function", [rc.pam, rc.clara, rc.fanny])
def test_clusplot_of_a_fit(r, function):
    x = rc.data("iris").iloc[::2, :4]
    found = assert_as_in_r(r, rc.clusplot, function(x, 3), shade=True, labels=2)
    assert (
        found.result.labels.title
        == r.evaluate(DRAWN, code=found.code, data=found.data)["titles"].data[0]
    )


def test_where_r_is_wrong(r):
    stacked = np.column_stack([[-9, 9] * 4, [0, 0, 1, 1, 5, 5, 6, 6]])
    found = assert_as_in_r(r, rc.clusplot, stacked, np.repeat([1, 2], 4))
    assert found.result.Distances[0, 1] == pytest.approx(3.585786)
    with pytest.warns(rc.DiffersFromR, match="Constant"):
        assert (
            "86.75 %" in rc.clusplot(rc.data("USArrests").assign(c=7), [1, 2] * 25).labels.caption
        )


@pytest.mark.parametrize(
    "case",
    option_grid(
        30,
        kind=["gaussian", "rounded"],
        add=[False, True],
        eig=[False, True],
        form=["array", "named"],
    ),
    ids=case_id,
)
def test_cmdscale(r, case):
    x = dressed(make_rows(np.random.default_rng(case["seed"]), case["kind"], 15, 4), case["form"])
    d = rc.dist(x, "manhattan")
    assert_as_in_r(
        r, rc.cmdscale, d, 1 + case["seed"] % 3, case["eig"], case["add"], case["seed"] % 2 == 0
    )


def test_the_signs_of_eurodist_are_rs(r, tmp_path):
    r.evaluate("saveRDS(eurodist, path)", path=str(tmp_path / "d"))
    athens = rc.cmdscale(rc.readRDS(tmp_path / "d")).loc["Athens"]
    assert athens.tolist() == pytest.approx([2290.27, 1798.80], abs=0.01)
