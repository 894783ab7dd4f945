"""Dendrograms: flipping, cutting and comparing them, and base R's figures of trees."""

import re

import numpy as np
import pytest

import rcluster as rc
from conformance.cases import assert_as_in_r, case_id, dressed, make_rows, option_grid
from conformance.layers import assert_same_colours, build
from rcluster._plot.tree_geometry import pretty
from rcluster.validate._comparison import side_by_side

CASES = option_grid(
    24, kind=["gaussian", "ratings"], methods=["average complete", "single ward.D2"]
)
US = rc.scale(rc.data("USArrests"))


def trees_for(case):
    rng = np.random.default_rng(case["seed"])
    x = dressed(make_rows(rng, case["kind"], rng.integers(5, 15), 3), "named")
    orders = x, x.iloc[rng.permutation(len(x))]
    return [
        rc.hclust(rc.dist(rows), method)
        for rows, method in zip(orders, case["methods"].split(), strict=True)
    ]


@pytest.mark.parametrize("case", CASES, ids=case_id)
def test_making_reordering_and_cutting(r, case):
    tree, _ = trees_for(case)
    dend = assert_as_in_r(r, rc.as_dendrogram, tree).result
    weights = np.random.default_rng(0).integers(4, size=tree.order.size)
    turned = assert_as_in_r(r, rc.reorder, dend, weights).result
    for h in (np.median(tree.height), 0, 100):
        parts = assert_as_in_r(r, rc.cut, turned, h).result
        assert str(parts).split("\n") == r.evaluate("capture.output(cut(d, h))", d=turned, h=h).data
    code = (
        "d <- as.dendrogram(tree); c(isTRUE(all.equal(unlist(d), unlist(ours))), "
        "identical(capture.output(str(d)), capture.output(str(ours))))"
    )
    assert r.evaluate(code, tree=tree, ours=dend).data.all()


@pytest.mark.parametrize("case", CASES, ids=case_id)
@pytest.mark.parametrize("method", ["labels", "step1side", "step2side", "random"])
def test_untangling(r, case, method):
    pair = [*map(rc.as_dendrogram, trees_for(case))]
    tries = {"R": 5} if method == "random" else {}
    rc.set_seed(case["seed"])
    found = side_by_side(r, rc.untangle, *pair, method, **tries)
    assert (found.error, found.differences) == (None, [])
    assert_as_in_r(r, rc.entanglement, found.result, L=case["seed"] % 4 / 2)


@pytest.mark.parametrize("case", CASES, ids=case_id)
def test_correlations(r, case):
    trees = trees_for(case)
    pair, coefficient = rc.dendlist(*trees), ["pearson", "spearman", "kendall"][case["seed"] % 3]
    for first, second in (trees, pair, (trees[0], pair[1])):
        assert_as_in_r(r, rc.cor_cophenetic, first, second, coefficient)
    assert_as_in_r(r, rc.cor_cophenetic, pair[0], rc.cophenetic(trees[1]))
    for both in (trees, pair):
        assert_as_in_r(r, rc.cor_bakers_gamma, *both)
    three = assert_as_in_r(r, rc.dendlist, *pair, rc.reorder(pair[0], trees[0].order)).result
    assert_as_in_r(r, rc.cor_dendlist, three, ["cophenetic", "baker"][case["seed"] % 2])


def test_rs_faults_with_unnamed_and_repeated_labels():
    first, second = (rc.hclust(rc.dist(x)) for x in ([0, 1, 3, 7, 15], [0, 15, 1, 7, 3]))
    with pytest.warns(rc.DiffersFromR, match="R gives 1"):
        assert rc.cor_bakers_gamma(first, second) == pytest.approx(-0.273, abs=5e-4)
    repeated = rc.hclust(rc.dist(US.set_axis([*"ab"] * 25)))
    with pytest.raises(ValueError, match="repeat"):
        rc.entanglement(repeated, repeated)


# What base R draws, as the strokes of an uncompressed PDF: colour, width, dashes and corners.
DRAW = """
pdf(path <- tempfile(), compress = FALSE, useDingbats = FALSE)
eval(str2lang(code))
frame <- c(grconvertX(0:1, "user", "device"), grconvertY(0:1, "user", "device"))
dev.off()
list(text = iconv(readLines(path, warn = FALSE), "latin1", "ASCII", ""), frame = frame)
"""


@pytest.mark.parametrize("hang", [0.1, -1, 0.4])
@pytest.mark.parametrize("case", CASES[:6], ids=case_id)
def test_the_brackets_and_boxes_of_base_r(r, case, hang):
    tree, _ = trees_for(case)
    code = "{ plot(tree, hang = hang, axes = FALSE); rect.hclust(tree, 3) }"
    drawn = r.evaluate(DRAW, code=code, tree=tree, hang=hang)
    text, (x0, x1, y0, y1) = "\n".join(drawn["text"].data), drawn["frame"].data

    def in_user_units(points):
        return (np.array(points, float) - (x0, y0)) / (x1 - x0, y1 - y0)

    theirs = in_user_units(re.findall(r"^([\d.]+) ([\d.]+) [ml]$", text, re.MULTILINE))
    branches, _, boxes = build(tree.plot(hang=hang, axes=False) + rc.rect_hclust(tree, 3)).layers
    ours = branches[["xend", "yend"]].to_numpy()
    gaps = np.abs(theirs[:, None] - ours).max(axis=2)
    assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 2e-3
    frames = np.array(
        re.findall(r"^([\d.]+) ([\d.]+) ([\d.]+) ([\d.]+) re$", text, re.MULTILINE), float
    )
    corners = np.c_[
        in_user_units(frames[:, :2])[:, 0], in_user_units(frames[:, :2] + frames[:, 2:])
    ]
    np.testing.assert_allclose(boxes[["xmin", "xmax", "ymax"]], corners, atol=2e-3)


@pytest.mark.parametrize(
    "options",
    [{"k": 4}, {"h": 3}, {"k": 5, "which": [4, 2]}, {"k": 6, "x": [2, 40]}, {"h": 100}],
    ids=str,
)
def test_the_members_of_the_boxes(r, options):
    assert_as_in_r(r, rc.rect_hclust, rc.hclust(rc.dist(US)), **options)


@pytest.mark.parametrize(
    "tree", [rc.hclust(rc.dist(US), "ward.D2"), rc.agnes(US), rc.diana(US)], ids=type
)
def test_titles_and_ticks(r, tree):
    text = "\n".join(
        r.evaluate(DRAW, code="if (is(tree, 'twins')) pltree(tree) else plot(tree)", tree=tree)[
            "text"
        ].data
    )
    shown = {
        re.sub(r"\\|\) -?\d+ \(", "", line) for line in re.findall(r"Tm \[?\((.*)\)\]? T[jJ]", text)
    }
    plot = rc.pltree(tree)
    assert {plot.labels.get(name, None) for name in ("title", "x", "y", "caption")} <= shown
    heights = rc.as_hclust(tree).height
    assert pretty(heights.min(), heights.max()).tolist() == pytest.approx(
        r.evaluate("pretty(h)", h=heights).data
    )


@pytest.mark.parametrize(
    "case",
    option_grid(
        24,
        kind=["gaussian", "ratings", "rounded"],
        Rowv=[None, True, np.nan, "weights"],
        scale=["row", "column", "none"],
    ),
    ids=case_id,
)
def test_heatmap(r, case):
    x = make_rows(np.random.default_rng(case["seed"]), case["kind"], 12, 5)
    rows = np.arange(12) % 5 if case["Rowv"] == "weights" else case["Rowv"]
    plot = assert_as_in_r(r, rc.heatmap, x, rows, scale=case["scale"]).result
    drawn = r.evaluate(
        DRAW,
        code="heatmap(x, if (anyNA(Rowv)) NA else Rowv, scale = scale)",
        x=x,
        Rowv=rows,
        scale=case["scale"],
    )
    tiles, colour = [], None
    for line in drawn["text"].data:
        colour = tuple(map(float, line.split()[:3])) if line.endswith(" scn") else colour
        tiles += [colour] * line.endswith(" re")
    ours = plot.data.dropna().sort_values(["x", "y"])["fill"]
    assert_same_colours(ours, [rc_hex(colour) for colour in tiles])


def rc_hex(levels):
    return "#" + "".join(f"{round(255 * level):02X}" for level in levels)


@pytest.mark.parametrize("case", CASES[:8], ids=case_id)
def test_tanglegram(r, case):
    pair = rc.untangle(trees_for(case), method="step1side")
    plot = assert_as_in_r(r, rc.tanglegram, pair).result
    code = "{ library(dendextend); tanglegram(pair) }"
    strokes, colour, width = [], None, None
    for line in r.evaluate(DRAW, code=code, pair=pair)["text"].data:
        colour = tuple(map(float, line.split()[:3])) if line.endswith(" SCN") else colour
        width = line if line.endswith(" w") else width
        if width == "2.62 w" and line.endswith(" S") and colour != (0, 0, 0):
            strokes.append((float(line.split()[1]), rc_hex(colour)))
    assert_same_colours(plot.data["col"], [colour for _, colour in sorted(strokes)])
    distinct = r.evaluate(
        "lengths(lapply(1:2, function(i) dendextend::distinct_edges(pair[[i]], pair[[3 - i]])))",
        pair=pair,
    )
    dotted = [
        len(layer) // 2
        for layer in build(plot).layers
        if layer.get("linetype", ["solid"])[0] != "solid"
    ]
    assert dotted == [count for count in distinct.data if count]


def test_leaves_that_one_tree_lacks_are_pruned(r):
    first, second = (rc.as_dendrogram(rc.hclust(rc.dist(rows))) for rows in (US[:12], US[3:14]))
    assert len(assert_as_in_r(r, rc.tanglegram, first, second).result.data) == 9


def test_subtrees_are_drawn_as_in_r_and_rs_own_are_read(r, tmp_path):
    parts = rc.cut(rc.hclust(rc.dist(US), "ward.D2"), 10)
    assert_as_in_r(r, rc.fviz_dend, parts.lower[1], sub="", xlim=[1, 20], ylim=[1, 8])
    r.evaluate(
        "saveRDS(cut(as.dendrogram(hclust(dist(x), 'ward.D2')), 10)$lower[[2]], path)",
        x=US,
        path=str(tmp_path / "d"),
    )
    read = rc.readRDS(tmp_path / "d")
    assert rc.cutree(read, 3).equals(rc.cutree(parts.lower[1], 3))
