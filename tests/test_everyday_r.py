"""R's everyday words in figures and calls, and trees too deep for recursion."""

import io

import numpy as np
import pytest
from matplotlib.colors import to_hex
from plotnine import geom_point, geom_vline, scale_color_manual

import rcluster as rc

US = rc.scale(rc.data("USArrests"))


def drawn(plot):
    figure = plot.draw()
    return figure.axes[0].collections


def pixels(plot):
    plot.save(image := io.BytesIO(), format="raw", verbose=False)
    return image.getvalue()


def test_an_added_layer_takes_rs_numbers():
    base = rc.fviz_nbclust(US, rc.pam, "wss")
    line = drawn(base + geom_vline(xintercept=4, linetype=2, color=2))[-1]
    assert to_hex(line.get_color()[0]) == "#df536b"
    assert line.get_linestyle()[0][1] is not None
    assert pixels(base + geom_point(shape=17, size=4)) != pixels(
        base + geom_point(shape=15, size=4)
    )


def test_an_added_scale_takes_rs_colour_names():
    plot = rc.fviz_cluster(rc.pam(US, 2), geom="point") + scale_color_manual(
        values=["red3", "grey40"]
    )
    colours = {to_hex(c) for artist in drawn(plot) for c in artist.get_edgecolor()}
    assert {"#cd0000", "#666666"} <= colours


def test_fun_is_short_for_funcluster():
    short, full = rc.nbclust(US, FUN=rc.pam), rc.nbclust(US, FUNcluster=rc.pam)
    assert short.scores.equals(full.scores)
    with pytest.raises(TypeError, match="only one"):
        rc.nbclust(US, FUN=rc.pam, FUNcluster=rc.pam)


def test_boxes_can_be_added_twice():
    tree = rc.hclust(rc.dist(US))
    plot = tree.plot(hang=-1, cex=0.6)
    boxed = plot + rc.rect_hclust(tree, k=4, border=range(2, 6)) + rc.rect_hclust(tree, k=2)
    assert [len(layer.geom.data) for layer in boxed.layers[len(plot.layers) :]] == [4, 2]


def test_nothing_recurses_down_a_chain():
    chain = rc.as_dendrogram(rc.hclust(rc.dist(np.arange(3000.0)[:, None] ** 2), "single"))
    mirrored = rc.reorder(chain, -np.arange(3000))
    assert rc.cor_bakers_gamma(chain, mirrored) == pytest.approx(1)
    assert rc.cor_cophenetic(chain, mirrored) == pytest.approx(1)
    assert rc.entanglement(chain, chain) == 0
    assert len(rc.cut(chain, 5990).lower) == 5


def test_the_two_nbclusts_point_to_each_other():
    with pytest.raises(TypeError, match="NbClust"):
        rc.nbclust(US, min_nc=2, max_nc=6, method="kmeans")
    with pytest.raises(TypeError, match="nbclust"):
        rc.NbClust(US, rc.kmeans)
