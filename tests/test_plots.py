"""Every figure is a real ggplot, and awkward input draws or gets a clear error."""

import io
import warnings

import numpy as np
import pandas as pd
import plotnine as p9
import pytest
from matplotlib import rc_context, rcParams
from matplotlib.image import imread
from matplotlib.text import Text
from scipy.ndimage import binary_dilation
from sklearn.cluster import DBSCAN, KMeans
from sklearn.mixture import GaussianMixture

import rcluster as rc
from conformance.layers import build
from rcluster._plot import text as labels
from rcluster._plot.repel import repelled

US = rc.scale(rc.data("USArrests"))
FIT = rc.pam(US, 3)
pytestmark = pytest.mark.filterwarnings(
    "error::plotnine.exceptions.PlotnineWarning", "ignore:The Hopkins statistic"
)

FIGURES = {
    "cluster": lambda: FIT.plot(repel=True, star_plot=True, show_clust_cent=True),
    "kmeans": lambda: rc.kmeans(US, 3).plot(US, ellipse_type="norm"),
    "silhouette": lambda: rc.pam(rc.dist(US), 3).plot(),
    "long silhouette": lambda: rc.silhouette(np.arange(1500) // 500, data=np.arange(1500)).plot(),
    "nbclust": lambda: rc.nbclust(US, rc.kmeans, "wss").plot(mark_optimal=True),
    "gap": lambda: rc.clusGap(US, rc.pam, 4, B=3).plot(),
    "dist": lambda: rc.dist(US[:12]).plot(),
    "tendency": lambda: rc.get_clust_tendency(US, 5).plot,
    "eclust": lambda: rc.eclust(US, "clara", 2).clust_plot,
}


def saved(plot, kind="png"):
    file = io.BytesIO()
    plot.save(file, format=kind, verbose=False)
    return file.getvalue()


def texts(plot):
    return {text.get_text(): text for text in (plot + None).draw().findobj(Text)}


def left_edge(plot, title):
    text = texts(plot)[title]
    text.figure.draw_without_rendering()
    return text.get_window_extent().x0 / text.figure.bbox.width


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_takes_additions_and_saves_in_every_format(name):
    plot = FIGURES[name]()
    assert isinstance(plot, p9.ggplot)
    changed = plot + p9.theme_classic() + p9.labs(title="Mine") + p9.geom_vline(xintercept=2)
    assert left_edge(changed, "Mine") < 0.2
    for kind, signature in (("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")):
        assert saved(changed, kind).startswith(signature)
    assert saved(plot) == saved(plot) != saved(changed)
    assert "image/png" in plot._repr_mimebundle_()[0]


def test_figures_compose():
    first, second, third = (FIGURES[name]() for name in ("cluster", "gap", "silhouette"))
    found = {text.get_text() for text in ((first | second) / third).draw().findobj(Text)}
    assert {"Cluster plot", "Optimal number of clusters", "Silhouette width Si"} <= found


def test_scales_facets_and_coordinates_of_the_user_apply():
    plot = FIT.plot() + p9.scale_color_manual(["red", "green", "blue"])
    with pytest.warns(UserWarning, match="already present"):
        plot += p9.scale_shape_manual(["o", "s", 3])
    points = build(plot).layers[0]
    assert set(zip(points["colour"], points["shape"], strict=True)) == {
        ("#FF0000", "o"),
        ("#00FF00", "s"),  # R's green
        ("#0000FF", 3),
    }
    assert saved(plot + p9.coord_flip() + p9.facet_wrap("cluster")) != saved(plot)
    centred = plot + p9.theme(plot_title=p9.element_text(ha="center"))
    assert left_edge(centred, "Cluster plot") > 0.3


@pytest.mark.parametrize("palette", [None, "npg", {1: "red", "2": "grey50", 3: "#123456"}])
def test_a_cluster_has_one_colour_in_every_plot(palette):
    points = build(FIT.plot(palette=palette)).layers[0]
    bars = build(rc.silhouette(FIT).plot(palette=palette)).layers[0].sort_values("x")
    by_row = dict(zip(US.index, points["colour"], strict=True))
    assert bars["fill"].tolist() == [by_row[name] for name in FIT.silinfo.widths.index]


def test_scikit_learn_clusterers():
    for model in (KMeans(3, random_state=0), GaussianMixture(3, random_state=0)):
        plot = rc.fviz_cluster(model.fit(US), US)
        assert plot.data["cluster"].tolist() == model.predict(US).tolist()
    model = DBSCAN(eps=1, min_samples=4).fit(US)
    plot = rc.fviz_cluster(model, US, outlier_color="green")
    *_, noise, _names = build(plot).layers
    assert (len(noise), set(noise["colour"])) == ((model.labels_ == -1).sum(), {"#00FF00"})
    assert -1 not in plot.data["cluster"].cat.categories
    assert saved(plot) != saved(rc.fviz_cluster(DBSCAN(eps=0.01).fit(US), US))


def test_rows_are_matched_to_labels_by_name():
    with pytest.warns(rc.DiffersFromR, match="matched by name"):
        plot = rc.fviz_cluster(rc.pam(rc.dist(US), 3), US[::-1])
    assert plot.data["cluster"].tolist() == FIT.cluster[::-1].tolist()


def test_text_stays_text():
    x = pd.DataFrame(US.to_numpy()[:6, :2], columns=["$ in $_^", "größe"])
    x.index = ["$a^$", r"\$", "Ω", "Ω", "<b>", "a\nb"]
    labels = pd.Series(["$^x$", "y"] * 3, x.index)
    plot = rc.fviz_cluster(labels, x, main="$_$", legend_title="$^$")
    assert {r"\$ in \$_^", "größe", r"\$^x\$"} <= texts(plot).keys()
    assert plot.data["name"].tolist() == list(x.index)
    for figure in (plot, rc.dist(x).plot(), rc.pam(rc.dist(x), 2).plot(label=True)):
        assert saved(figure)


@pytest.mark.parametrize("kind", ["convex", "t", "norm", "euclid", "confidence"])
@pytest.mark.filterwarnings("ignore:no ellipse")
def test_a_degenerate_cluster_loses_only_its_own_outline(kind):
    x = np.vstack([US.to_numpy()[:20, :2], [[5, 5]], np.c_[range(6), range(6)], [[9, 1]] * 5])
    plot = rc.fviz_cluster([1] * 20 + [2] + [3] * 6 + [4] * 5, x, ellipse_type=kind)
    assert (plot.labels.x, plot.labels.y) == ("V1", "V2")
    assert 1 in build(plot).layers[1]["group"].tolist()
    assert saved(plot) != saved(rc.fviz_cluster([1] * 32, x, ellipse_type=kind))


@pytest.mark.parametrize("columns", [2, 4])
def test_missing_values_and_constant_columns_warn_and_draw(columns):
    x = US.iloc[:, :columns].assign(Murder=1.0)
    x.iloc[3, 1] = np.nan
    with pytest.warns(UserWarning, match="constant.*'Murder'|1 rows.*'Arkansas'") as caught:
        plot = rc.fviz_cluster({"data": x, "cluster": FIT.cluster})
    assert len(caught) == 2
    assert len(build(plot).layers[0]) == 49
    assert saved(plot)


def test_many_clusters_and_many_rows():
    assert set(build(rc.pam(US, 30).plot()).layers[0]["shape"]) == set(range(1, 26))
    x = np.random.default_rng(0).normal(size=(12_000, 2))
    labels = np.r_[[1] * 30, [2] * 11_970]
    with pytest.warns(UserWarning, match="too many"):
        assert len(saved(rc.fviz_cluster(labels, x), "svg")) < 500_000
    with pytest.warns(UserWarning, match="showing 100 of 12,000"):
        points = build(rc.fviz_cluster(labels, x, max_points=100)).layers[0]
    assert points["group"].value_counts().to_dict() == {1: 20, 2: 80}
    heat = rc.dist(x[:450]).plot()
    assert (len(heat.data), len(build(heat).layers[0])) == (450**2, 400**2)


@pytest.mark.parametrize(
    "addition",
    [None, p9.coord_flip(), p9.scale_x_log10(), p9.xlim(20, 90), p9.facet_wrap("cluster")],
)
def test_the_shortcut_for_many_points_draws_the_same_picture(monkeypatch, addition):
    def picture():
        plot = rc.fviz_cluster(rc.pam(rc.data("ruspini"), 4), stand=False, geom="point")
        with warnings.catch_warnings(action="ignore"):  # of rows outside the limits
            return saved(plot + addition)

    ordinary = picture()
    monkeypatch.setattr("rcluster._plot.points.RASTER_ABOVE", 10)
    assert picture() == ordinary


def test_repelled_labels_do_not_overlap():
    anchors = np.random.default_rng(0).normal(200, 25, (20, 2))
    sizes, bounds = np.tile([40.0, 12], (20, 1)), np.array([[0, 0], [400, 400]])
    centres, share = repelled(anchors, sizes, bounds, np.zeros(20))
    gaps = np.abs(centres[:, None] - centres)[np.triu_indices(20, 1)]
    assert (gaps >= share * np.array([39, 11])).any(axis=1).all()


def test_the_elbow_and_a_function_of_the_user():
    calls = []

    def halves(x, k, offset):
        calls.append((type(x), k, offset))
        return {"cluster": np.arange(len(x)) * k // len(x) + offset}

    x = np.repeat([0.0, 50, 100], 10) + np.arange(30) / 30
    assert rc.nbclust(x, halves, "wss", k_max=6, offset=7).k == 3
    assert calls == [(np.ndarray, k, 7) for k in range(1, 7)]
    assert rc.nbclust(x, lambda x, k: np.ones(len(x)), k_max=3).scores.isna().sum() == 2


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rc.fviz_cluster(rc.kmeans(US, 2)), "'data' is required"),
        (lambda: rc.fviz_cluster(rc.kmeans(US, 2), US[:25]), "50 cluster labels for 25 rows"),
        (lambda: rc.fviz_cluster(FIT, choose_vars="Rape"), "at least two columns"),
        (lambda: rc.fviz_cluster(FIT, axes=(0, 1)), "counts from 1"),
        (lambda: rc.fviz_cluster(FIT, axes=(1, 5)), "up to 4"),
        (lambda: rc.fviz_cluster(FIT, ellipse_type="hull"), "should be one of"),
        (lambda: rc.fviz_cluster(FIT, palette="jcoo"), "not a colour or the name of a palette"),
        (lambda: rc.fviz_cluster(FIT, palette=["red", "blue"]), "too few for 3"),
        (lambda: rc.fviz_cluster(rc.pam(US, 9), palette="Set2"), "has 8 colours"),
        (lambda: rc.fviz_cluster(FIT, label_select=["Atlantis"]), "'Atlantis'"),
        (lambda: rc.fviz_cluster(FIT, pallete="jco"), "pallete"),
        (lambda: rc.fviz_cluster(DBSCAN(), US), "not been fitted"),
        (lambda: rc.fviz_silhouette(rc.kmeans(US, 2)), "silhouette\\(labels, data=x\\)"),
        (lambda: rc.fviz_silhouette(rc.pam(US, 1)), "one cluster"),
        (lambda: rc.fviz_dist(US), "must come from dist"),
        (lambda: rc.fviz_dist(rc.as_dist([1, np.nan, 2])), "missing or infinite"),
        (lambda: rc.fviz_nbclust(US), "'FUNcluster' is required"),
        (lambda: rc.fviz_nbclust(US, "kmeans"), "must be a function"),
        (lambda: rc.fviz_nbclust(US, lambda x, k: [1, 2]), "must label all 50 rows"),
        (lambda: rc.get_clust_tendency(US, 50), "less than the 50"),
        (lambda: rc.get_clust_tendency(np.ones((9, 2)), 3), "all the same"),
        (lambda: rc.get_clust_tendency(np.arange(5000), 3), "graph=False"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize(("lab_size", "step"), [(None, 4), (3, 1)])
def test_a_crowded_heat_map_names_the_right_rows(lab_size, step):
    plot = rc.fviz_dist(rc.dist(np.arange(80)), order=False, lab_size=lab_size)
    ticks = plot.draw().axes[0].get_xticklabels()
    found = [(tick.get_position()[0], tick.get_text()) for tick in ticks]
    assert found == [(row, f"{row}-") for row in range(1, 81, step)]


def test_points_follow_a_mapping_that_is_added_to_the_plot():
    lines = (rc.fviz_nbclust(US, rc.pam, k_max=4) + p9.aes(alpha="y")).draw().axes[0].lines
    assert (
        len({line.get_markerfacecolor() for line in lines if line.get_linestyle() == "None"}) == 4
    )


def test_one_limit_can_be_left_open():
    low, high = FIT.plot(xlim=(None, 9)).draw().axes[0].get_xlim()
    assert low < FIT.plot().data["x"].min()
    assert high >= 9


def pixels(plot):
    return imread(io.BytesIO(saved(plot)))


@pytest.mark.parametrize("name", FIGURES)
def test_saving_gives_the_pixels_of_plotnines_own_way(name):
    plot = FIGURES[name]() + p9.theme(legend_text=p9.element_text(color="red"))
    ordinary, file = plot + None, io.BytesIO()
    ordinary.guides = p9.guides()
    p9.ggplot.save(ordinary, file, format="png", verbose=False)
    np.testing.assert_array_equal(pixels(plot), imread(io.BytesIO(file.getvalue())))


@pytest.mark.parametrize(
    "change", [None, p9.coord_flip(), p9.scale_x_discrete(limits=lambda names: names[::-1])]
)
def test_the_heat_map_has_the_pixels_of_plotnines_raster(change):
    with pytest.warns(p9.exceptions.PlotnineWarning, match="already present"):
        plot = rc.dist(US[:12]).plot() + change + p9.scale_fill_continuous()
    ordinary = plot + None
    ordinary.layers.clear()
    ordinary += p9.geom_raster(interpolation="none")
    assert np.mean(np.abs(pixels(plot) - pixels(ordinary)) > 1.5 / 255) < 0.005


def above_points(x):
    return rc.fviz_cluster([1] * 108, x, geom="text", ellipse=False) + p9.theme_void()


@pytest.mark.parametrize(
    ("draw", "is_hinted"),
    [
        (above_points, True),
        (lambda x: rc.hclust(rc.dist(x)).plot(), True),
        (lambda x: rc.fviz_dend(rc.hclust(rc.dist(x)), horiz=True), False),
    ],
    ids=["above points", "hanging", "beside leaves"],
)
def test_many_labels_lie_where_matplotlib_would_write_them(monkeypatch, draw, is_hinted):
    grid = pd.DataFrame(np.indices((6, 18)).reshape(2, -1).T, [f"A{i} gy" for i in range(108)])
    plot = draw(grid)
    if not is_hinted:  # hinting rounds each letter's width, which adds up along these small names
        monkeypatch.setitem(rcParams, "text.hinting", "no_hinting")
    copied = pixels(plot)[..., 1] < 0.8
    assert b"A107 gy" in saved(plot + p9.theme(svg_usefonts=True), "svg")
    monkeypatch.setattr(labels, "_MANY", 1000)
    written = pixels(plot)[..., 1] < 0.8
    assert written.sum() > 10_000
    assert (copied != written).any()
    for ink, other in ((copied, written), (written, copied)):
        assert binary_dilation(other, iterations=2)[ink].mean() > 0.999


@pytest.mark.parametrize(
    ("name", "column"),
    [("cluster", "cluster"), ("silhouette", "cluster"), ("nbclust", "y > 100"), ("dist", "Var1")],
)
def test_a_figure_can_be_split_into_facets(name, column):
    assert len((FIGURES[name]() + p9.facet_wrap(column)).draw().axes) > 1


@pytest.mark.parametrize("engine", ["figure.autolayout", "figure.constrained_layout.use"])
def test_a_users_default_layout_does_not_move_the_panel(engine):
    with rc_context({engine: True}):
        found = pixels(FIT.plot())
    np.testing.assert_array_equal(found, pixels(FIT.plot()))
