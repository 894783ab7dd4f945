import numpy as np
import pytest

import rcluster as rc
from conformance.cases import case_id, dressed, make_rows, option_grid
from conformance.layers import TOLERANCE, assert_same_layer, build_both

US = rc.scale(rc.data("USArrests"))
TREES = {
    "ward": lambda x: rc.hclust(rc.dist(x), "ward.D2"),
    "single": lambda x: rc.hclust(rc.dist(x / 10), "single"),
    "agnes": rc.agnes,
    "diana": rc.diana,
}
STYLES = {
    "plain": {},
    "palette": {"k_colors": "jco"},
    "black labels": {"color_labels_by_k": False},
    "own labels": {"label_cols": "darkblue", "labels_track_height": 2},
    "boxes": {"rect": True},
    "filled": {"rect": True, "rect_fill": True, "rect_border": "npg", "lower_rect": -1},
}


def assert_same_plot(ours, theirs):
    assert (ours.titles, len(ours.layers)) == (theirs.titles, len(theirs.layers))
    for mine, other in zip(ours.layers, theirs.layers, strict=True):
        exact = [name for name in ("label", "angle") if name in other]
        assert_same_layer(mine, other, exact=exact, colours={"colour"} & {*other})


@pytest.mark.parametrize(
    "case",
    option_grid(
        70,
        tree=tuple(TREES),
        style=tuple(STYLES),
        cut=("k", "k", "h"),
        horiz=(False, True),
        form=("array", "named"),
    ),
    ids=case_id,
)
def test_dendrogram(r, case):
    rng = np.random.default_rng(case["seed"])
    tree = TREES[case["tree"]](dressed(make_rows(rng, "gaussian", 16, 3), case["form"]))
    k, heights = int(rng.integers(2, 6)), np.unique(tree.height)
    cut = {"k": k} if case["cut"] == "k" else {"h": heights[-k] * 1.01}
    options = {"horiz": case["horiz"], **cut, **STYLES[case["style"]]}
    if case["style"] == "boxes" and heights[-1] < 5:  # R's own bottom would dwarf this tree
        options["lower_rect"] = -heights[-1] / 4
    with rc.options(r_faults=True):
        ours, theirs = build_both(r, rc.fviz_dend, x=tree, **options)
    assert_same_plot(ours, theirs)
    np.testing.assert_allclose(ours.ranges, theirs.ranges, **TOLERANCE)


@pytest.mark.parametrize("kind", ["ratings", "binary", "duplicated"])
@pytest.mark.parametrize("k", [None, 2, 3, 5])
def test_tied_heights(r, kind, k):
    tree = rc.hclust(rc.dist(make_rows(np.random.default_rng(1), kind, 24, 3)))
    assert_same_plot(*build_both(r, rc.fviz_dend, x=tree, k=k))


def test_a_circle_bends_the_same_branches(r):
    options = {"x": rc.hclust(rc.dist(US)), "k": 3, "type": "circular"}
    ours, theirs = build_both(r, rc.fviz_dend, **options)
    inward = ours.data.rename(columns={"col": "colour"})
    inward[["y", "yend"]] *= -1  # R reverses the scale to put the root at the centre
    assert_same_layer(inward, theirs.layers[0])
    assert ours.layers[1]["label"].tolist() == theirs.layers[1]["label"].tolist()


@pytest.mark.parametrize("function", ["fviz_dend", "fviz_cluster", "fviz_silhouette"])
def test_the_plots_of_a_cut_tree(r, function):
    theirs = r.evaluate(
        f"library(factoextra); capture.output(p <- {function}(hcut(us, 4)))\n"
        "d <- ggplot2::ggplot_build(p)$data[[1]]; list(x = as.numeric(d$x), y = d$y)",
        us=US,
    )
    data = getattr(rc, function)(rc.hcut(US, 4)).data
    ours = data["sil_width" if function == "fviz_silhouette" else "y"]
    np.testing.assert_allclose(ours, theirs["y"].data, **TOLERANCE)


@pytest.mark.parametrize(
    "options", [{}, {"choice": "eigenvalue", "addlabels": True}, {"ncp": 3, "addlabels": True}]
)
def test_scree(r, options):
    pca = rc.prcomp(rc.data("mtcars"), scale_=True)
    ours, theirs = build_both(r, rc.fviz_eig, X=pca, **options)
    assert (ours.titles, len(ours.layers)) == (theirs.titles, len(theirs.layers))
    for mine, other in zip(ours.layers, theirs.layers, strict=True):
        assert_same_layer(mine[["x", "y"]], other, colours=())
    if options.get("addlabels"):
        labels = theirs.layers[-1]["label"]
        assert ours.layers[-1]["label"].tolist() == [f"{v:g}" if v != str(v) else v for v in labels]
