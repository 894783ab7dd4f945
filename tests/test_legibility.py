"""Figures, as they are drawn, show every name whole and mislead about no cluster."""

import io
import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from matplotlib.text import Text
from scipy.spatial import Delaunay

import rcluster as rc

US = rc.scale(rc.data("USArrests"))
TREE, FIT = rc.hclust(rc.dist(US), "ward.D2"), rc.pam(US, 4)


@pytest.fixture
def drawn(monkeypatch):
    """Return a function that saves a plot, and gives each state's drawn names and the panel."""
    draw, found = Text.draw, {}

    def recording(text, renderer):
        if text.get_visible() and text.get_text().rstrip("-") in US.index:
            box, panel = text.get_window_extent(renderer), text.figure.axes[0]
            key = text.get_text(), text.get_rotation()
            found[key] = box, text.get_fontsize(), panel, text.get_rotation()
        draw(text, renderer)

    monkeypatch.setattr(Text, "draw", recording)

    def names(plot, **size):
        plot.save(io.BytesIO(), "png", verbose=False, **size)
        boxes, sizes, panels, _ = zip(*found.values(), strict=True)
        return dict(zip((name for name, _ in found), boxes, strict=True)), boxes, sizes, panels[0]

    return names


def overlapping(boxes):
    return sum(a.padded(-0.3).overlaps(b.padded(-0.3)) for a, b in itertools.combinations(boxes, 2))


def are_inside(boxes, frame):
    return all(frame.padded(0.5).containsx(x) for b in boxes for x in b.intervalx) and all(
        frame.padded(0.5).containsy(y) for b in boxes for y in b.intervaly
    )


@pytest.mark.parametrize("size", [{}, {"width": 4, "height": 3}], ids=["default", "small"])
@pytest.mark.parametrize(
    "options", [{"rect": True}, {"horiz": True}, {"type": "circular"}], ids=str
)
def test_every_name_of_a_dendrogram_is_whole_and_apart(drawn, options, size):
    names, boxes, sizes, panel = drawn(rc.fviz_dend(TREE, 4, **options), **size)
    assert len(names) == 50
    assert are_inside(boxes, panel.bbox)
    assert "type" in options or overlapping(boxes) == 0
    assert size or min(sizes) >= 6.5


@pytest.mark.parametrize("repel", [False, True])
def test_every_name_of_a_cluster_plot_is_whole(drawn, repel):
    names, boxes, _, panel = drawn(rc.fviz_cluster(FIT, repel=repel))
    assert len(names) == 50
    assert are_inside(boxes, panel.bbox)


@pytest.mark.parametrize(
    ("make", "count"),
    [(lambda: rc.fviz_dist(rc.dist(US)), 100), (lambda: rc.silhouette(FIT).plot(label=True), 50)],
    ids=["dist", "silhouette"],
)
@pytest.mark.parametrize("size", [{}, {"width": 5, "height": 4}], ids=["default", "small"])
def test_names_along_an_axis_are_apart(drawn, make, count, size):
    _, boxes, sizes, panel = drawn(make(), **size)
    assert len(boxes) == count
    assert overlapping(boxes) == 0
    assert are_inside(boxes, panel.figure.bbox)
    assert size or min(sizes) >= 6.5


@pytest.mark.parametrize("seed", [1, 123])
def test_a_repelled_label_stays_near_its_point_and_out_of_other_clusters(drawn, seed):
    rc.set_seed(seed)
    plot = rc.fviz_cluster(rc.kmeans(US, 4), US, repel=True, star_plot=True)
    names, boxes, _, panel = drawn(plot)
    assert overlapping(boxes) == 0
    points = pd.DataFrame(panel.transData.transform(plot.data[["x", "y"]]), US.index)
    hulls = {label: Delaunay(rows) for label, rows in points.groupby(plot.data["cluster"])}
    for (name, point), own in zip(points.iterrows(), plot.data["cluster"], strict=True):
        corners = names[name].get_points()
        assert np.hypot(*(point - np.clip(point, *corners))) < 3 * names[name].height
        for hull in (hull for label, hull in hulls.items() if label != own):
            assert hull.find_simplex(corners.mean(axis=0)) < 0 or hull.find_simplex(point) >= 0


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_the_room_below_a_tree_scales_with_it(unit):
    tree = rc.hclust(rc.dist(np.array([0, 0.01, 0.05, 0.06]) * unit))
    low, high = rc.fviz_dend(tree, k=2, rect=True).draw().axes[0].get_ylim()
    assert tree.height.max() > 0.7 * (high - low)


@pytest.mark.parametrize("h", [0, 3, 5, 20])
def test_a_cut_by_height_shows_the_groups_of_cutree(h):
    expected = rc.fviz_dend(TREE, rc.cutree(TREE, h=h).max()).data
    assert TREE.plot(h=h).data.equals(expected)
    if h:
        with pytest.warns(rc.DiffersFromR, match="as in cutree"):
            assert rc.fviz_dend(TREE, h=h).data.equals(expected)


def test_colours_by_label_follow_cutree():
    palette = {3: "#0000FF", 1: "#FF0000", 2: "#00FF00"}
    leaves = rc.fviz_dend(TREE, 3, k_colors=palette).layers[1].geom.data.set_index("label")
    assert leaves["col"].to_dict() == rc.cutree(TREE, 3).map(palette).to_dict()


@pytest.mark.parametrize(("n", "second"), [(9000, 0.5), (400_000, 0.5), (400_000, 0.001)])
def test_no_cluster_is_painted_over(n, second):
    rng = np.random.default_rng(0)
    labels = 1 + (rng.random(n) < second)
    for palette in (["#FF0000", "#0000FF"], ["#0000FF", "#FF0000"]):
        options = {"geom": "point", "ellipse": False, "legend": "none", "show_clust_cent": False}
        plot = rc.fviz_cluster(labels, rng.random((n, 2)), shape=19, palette=palette, **options)
        plot.save(image := io.BytesIO(), "png", width=3, height=3, verbose=False)
        pixels = imread(io.BytesIO(image.getvalue()))[..., :3]
        red, blue = ((pixels == colour).all(axis=2).sum() for colour in ([1, 0, 0], [0, 0, 1]))
        assert min(red, blue) / (red + blue) > min(0.3, 3 * second)


@pytest.mark.parametrize(
    "make",
    [
        lambda: rc.fviz_cluster(FIT, palette="jco", repel=True),
        lambda: rc.silhouette(FIT).plot(palette="npg", label=True),
        lambda: rc.fviz_dend(TREE, 3, rect=True, horiz=True),
        lambda: rc.fviz_dist(rc.dist(US[:9])),
        lambda: rc.fviz_nbclust(US, rc.pam, k_max=3),
        lambda: rc.fviz_eig(rc.prcomp(US), addlabels=True),
    ],
)
def test_a_figure_survives_pickling(make):
    images = [io.BytesIO(), io.BytesIO()]
    for plot, image in zip((make(), pickle.loads(pickle.dumps(make()))), images, strict=True):
        plot.save(image, "png", verbose=False)
    assert images[0].getvalue() == images[1].getvalue()
