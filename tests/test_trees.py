"""Trees, principal components and cluster statistics: properties, SciPy and bad input."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from sklearn import metrics

import rcluster as rc

US = rc.scale(rc.data("USArrests"))
D = rc.dist(US)
TREE = rc.hclust(D)
BUILDERS = [rc.hclust, rc.agnes, rc.diana]


@pytest.mark.parametrize(
    ("method", "in_scipy"), [("single", "single"), ("average", "average"), ("ward.D2", "ward")]
)
def test_without_ties_the_linkage_is_scipys(method, in_scipy):
    linkage = rc.hclust(D, method).to_linkage()
    np.testing.assert_allclose(linkage, hierarchy.linkage(US, in_scipy), rtol=1e-13)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("build", BUILDERS)
def test_cuts_nest_and_scipy_reads_the_tree(build, seed):
    tree = build(rc.dist(np.random.default_rng(seed).integers(0, 4, (30, 3))))
    cuts = pd.DataFrame(rc.cutree(tree, np.arange(1, 31)), columns=range(1, 31))
    assert cuts.nunique().tolist() == list(range(1, 31))
    for k in range(1, 30):
        assert (cuts.groupby(k + 1)[k].nunique() == 1).all()
    np.testing.assert_array_equal(hierarchy.leaves_list(tree.to_linkage()) + 1, tree.order)
    np.testing.assert_array_equal(hierarchy.cophenet(tree.to_linkage()), rc.cophenetic(tree).values)


@pytest.mark.parametrize("build", [lambda d: rc.hclust(d, "single"), rc.diana])
def test_a_tree_as_deep_as_it_has_leaves(build):
    tree = build(
        rc.dist(1.01 ** np.arange(1500) if build is not rc.diana else 1.2 ** np.arange(1500))
    )
    assert len(tree.plot(k=3, show_labels=False).data) == 4 * 1499
    assert np.bincount(rc.cutree(tree, 2))[1:].min() < 20


@pytest.mark.parametrize("build", BUILDERS)
def test_the_distances_are_left_alone_and_trees_pickle(build):
    before = D.values.copy()
    tree = build(D)
    np.testing.assert_array_equal(D.values, before)
    assert str(pickle.loads(pickle.dumps(tree))) == str(tree)
    assert rc.cutree(tree, 3).index.equals(US.index)


@pytest.mark.parametrize("build", [rc.agnes, rc.diana, rc.hcut])
def test_a_tree_that_cannot_fit_is_refused_with_its_size(build):
    with pytest.raises(ValueError, match="GB of memory"):
        build(np.zeros((2_000_000, 1)))


def test_a_cut_at_infinity_gives_one_group():
    with pytest.warns(rc.DiffersFromR, match="infinity"):
        assert rc.cutree(TREE, h=np.inf).nunique() == 1


def test_a_prefix_of_manhattan_is_manhattan():
    with pytest.warns(rc.DiffersFromR, match="Manhattan"):
        tree = rc.agnes(US, metric="man")
    np.testing.assert_array_equal(tree.height, rc.agnes(US, metric="manhattan").height)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: rc.hclust(US), TypeError, r"use dist\(x\)"),
        (lambda: rc.hclust(D, "wa"), ValueError, "method"),
        (lambda: rc.hclust(rc.dist([1, np.nan, 3])), ValueError, "missing"),
        (lambda: rc.hclust(rc.as_dist([1e200, 1, 2]), "ward.D2"), ValueError, "too large"),
        (lambda: rc.agnes(US, metric="maximum"), ValueError, "metric"),
        (lambda: rc.agnes(US, method="flexible"), TypeError, "par_method"),
        (lambda: rc.cutree(D, 2), TypeError, "a tree"),
        (lambda: rc.cutree(TREE, True), TypeError, "numbers"),
        (lambda: rc.hcut(US, 50), ValueError, "less than the 50"),
        (lambda: rc.fviz_dend(TREE, 2, 1), ValueError, "exactly one"),
        (lambda: rc.fviz_dend(TREE, h=np.nan), ValueError, "'h'"),
        (lambda: rc.fviz_dend(TREE, label_cols=["red", "blue"]), ValueError, "1 or 50"),
        (lambda: rc.prcomp(US.assign(same=1), scale_=True), ValueError, "same"),
        (lambda: rc.prcomp(US.assign(gap=np.nan)), ValueError, "gap"),
        (lambda: rc.cluster_stats(D, [1, 2]), ValueError, "2 labels for 50"),
        (lambda: rc.cluster_stats(D, np.ones(50)), ValueError, "2 to n - 1"),
    ],
)
def test_bad_input_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_boxes_end_between_the_heights_of_the_cut():
    tree = rc.hclust(rc.dist(rc.data("iris").iloc[:, :4]), "ward.D2")
    boxes = rc.fviz_dend(tree, 3, rect=True).layers[-1].geom.data
    np.testing.assert_allclose(boxes["ymax"], [tree.height[-3:-1].mean()] * 3)


def test_branches_can_take_the_colours_of_their_clusters():
    plot = rc.fviz_dend(TREE, 3, k_colors=["#FF0000", "#00FF00", "#0000FF"], colors_by_cluster=True)
    colours = plot.layers[1].geom.data.set_index("label")["col"]
    assert colours.groupby(rc.cutree(TREE, 3)).first().tolist() == ["#FF0000", "#00FF00", "#0000FF"]


@pytest.mark.parametrize("options", [{"rect": True}, {"horiz": True}, {"type": "circular"}])
def test_dendrograms_render_their_labels_as_text(options):
    x = pd.DataFrame({"a": [0, 1, 5, 7]}, ["$5 or $6", r"$\frac$", "<b>", "d"])
    image = io.BytesIO()
    rc.hclust(rc.dist(x)).plot(k=2, **options).save(image, "svg", verbose=False)
    assert b"$5 or $6" in image.getvalue()


def test_components_predict_their_own_scores_in_any_column_order():
    pca = rc.prcomp(rc.data("USArrests"), scale_=True)
    pd.testing.assert_frame_equal(pca.predict(rc.data("USArrests").iloc[:, ::-1]), pca.x)
    np.testing.assert_allclose(pca.x.std(), pca.sdev)


@pytest.mark.parametrize("seed", range(5))
def test_statistics_agree_with_scikit_learn(seed):
    labels, other = np.random.default_rng(seed).choice(list("abc"), (2, 50))
    stats = rc.cluster_stats(D, labels, other)
    assert stats.cluster_size.index.tolist() == ["a", "b", "c"]
    assert stats.ch == pytest.approx(metrics.calinski_harabasz_score(US, labels))
    assert stats.avg_silwidth == pytest.approx(metrics.silhouette_score(US, labels))
    assert stats.corrected_rand == pytest.approx(metrics.adjusted_rand_score(labels, other))


def test_the_colours_of_a_dendrogram_can_be_an_array():
    tree, colours = rc.hclust(rc.dist([0, 1, 5, 7])), np.array(["red", "blue"])
    plot = rc.fviz_dend(tree, 2, k_colors=colours, rect=True, rect_border=colours)
    assert plot.data["col"].unique().tolist() == ["#FF0000", "#0000FF"]
    with pytest.raises(ValueError, match="0 colours"):
        rc.fviz_dend(tree, 2, k_colors=[])
