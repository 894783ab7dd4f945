"""fviz_silhouette, fviz_dist, get_clust_tendency and eclust."""

import numpy as np
import pytest

import rcluster as rc
from conformance.cases import COMPLETE_KINDS, make_rows, seed_stream
from conformance.layers import TOLERANCE, assert_same_colours, assert_same_layer, build, build_both
from rcluster._rbase.stream import stream

US = rc.scale(rc.data("USArrests"))
IRIS = rc.data("iris").iloc[:, :4]


@pytest.mark.parametrize("options", [{}, {"palette": "jco", "label": True, "ylim": (0, 0.8)}])
@pytest.mark.parametrize(
    "make",
    [
        lambda: rc.pam(US, 4),
        lambda: rc.clara(IRIS, 3),
        lambda: rc.pam(rc.data("ruspini"), 4),
        lambda: rc.silhouette(rc.pam(US, 3).cluster, rc.dist(US, "maximum")),
        lambda: rc.silhouette(np.arange(150) // 15 * 3, rc.dist(IRIS)),
    ],
)
def test_silhouette(r, make, options, capsys):
    subject = make()
    ours, theirs = build_both(r, rc.fviz_silhouette, sil_obj=subject, **options)
    assert capsys.readouterr().out.splitlines() == theirs.printed
    assert ours.titles == theirs.titles
    np.testing.assert_allclose(ours.ranges, theirs.ranges, **TOLERANCE)
    bars, line = ours.layers
    assert_same_layer(bars.sort_values("x"), theirs.layers[0], colours=["colour", "fill"])
    assert_same_layer(line, theirs.layers[1])
    if not isinstance(subject, rc.Silhouette):  # R numbers those rows, where we keep their names
        assert ours.data["name"].tolist() == theirs.data["name"].tolist()


@pytest.mark.parametrize("order", [True, False])
@pytest.mark.parametrize("gradient", [None, {"low": "#00AFBB", "high": "#FC4E07"}])
@pytest.mark.parametrize("d", [rc.dist(US), rc.get_dist(IRIS[::2], "manhattan")], ids=len)
def test_dist(r, d, gradient, order):
    options = {} if gradient is None else {"gradient": gradient}
    ours, theirs = build_both(r, rc.fviz_dist, dist_obj=d, order=order, **options)
    for name in ("Var1", "Var2", "value"):
        assert ours.data[name].tolist() == theirs.data[name].tolist()
    # factoextra 2.0.0 sorts the axes by name, which undoes its own order; 1.0.7 did not.
    tiles, n = ours.layers[0], d.Size
    np.testing.assert_array_equal(tiles[["y", "x"]], np.indices((n, n)).reshape(2, -1).T + 1)
    assert_same_colours(tiles["fill"], theirs.layers[0]["fill"])


@pytest.mark.parametrize("seed", range(30))
def test_the_order_of_the_heat_map_on_ties(r, seed):
    d = rc.dist(make_rows(np.random.default_rng(seed), COMPLETE_KINDS[seed % 6], 70, 3))
    order = r.evaluate("paste0(hclust(d, 'ward.D2')$order, '-')", d=d).data
    assert list(rc.fviz_dist(d).data["Var1"].cat.categories) == order


@pytest.mark.filterwarnings("ignore:The Hopkins statistic")
@pytest.mark.parametrize("seed", range(12))
def test_hopkins_follows_its_formula(r, seed):
    x = make_rows(np.random.default_rng(seed), COMPLETE_KINDS[seed % 6], 90, 4)
    code = """
    set.seed(seed, sample.kind = "Rejection")
    uniform <- apply(x, 2, function(v) runif(15, min(v), max(v)))
    drawn <- sample(nrow(x), 15)
    u <- apply(uniform, 1, function(point) min(sqrt(colSums((t(x) - point)^2))))
    w <- sapply(drawn, function(i) min(sqrt(colSums((t(x[-i, ]) - x[i, ])^2))))
    sum(u^4) / (sum(u^4) + sum(w^4))
    """
    rc.set_seed(seed)
    ours = rc.get_clust_tendency(x, 15, graph=False).hopkins_stat
    assert ours == pytest.approx(r.evaluate(code, x=x, seed=seed).data[0], rel=1e-12)


@pytest.mark.parametrize(
    ("clusterer", "arguments", "code"),
    [
        ("kmeans", {"k": 4, "nstart": 5}, "k = 4, nstart = 5"),
        ("kmeans", {"nboot": 6, "stand": True, "seed": 9}, "nboot = 6, stand = TRUE, seed = 9"),
        ("pam", {"k": 3, "metric": "manhattan"}, "k = 3, metric = 'manhattan'"),
        ("clara", {"k_max": 5, "nboot": 4, "stand": True}, "k.max = 5, nboot = 4, stand = TRUE"),
    ],
)
def test_eclust(r, clusterer, arguments, code):
    x = rc.data("USArrests")
    theirs = r.evaluate(
        f"""
        library(factoextra); pdf(NULL); RNGkind(sample.kind = "Rejection")
        fit <- eclust(x, f, {code}); dev.off()
        list(cluster = fit$cluster, silinfo = fit$silinfo, data = as.matrix(fit$data),
             names = names(fit), points = as.matrix(fit$clust_plot$data[c("x", "y")]),
             printed = capture.output(print(fit)), gap = fit$gap_stat$Tab)
        """,
        x=x,
        f=clusterer,
    )
    seed_stream(1)
    before = stream.to_r()
    fit = rc.eclust(x, clusterer, **arguments)
    np.testing.assert_array_equal(stream.to_r(), before)
    np.testing.assert_array_equal(fit.cluster, theirs["cluster"].data)
    np.testing.assert_array_equal(fit.data, theirs["data"].array())
    widths = theirs["silinfo"]["widths"]
    assert list(fit.silinfo.widths.index) == widths.attributes["row.names"].data
    np.testing.assert_array_equal(fit.silinfo.widths["sil_width"], widths["sil_width"].data)
    np.testing.assert_array_equal(
        fit.silinfo.clus_avg_widths, theirs["silinfo"]["clus.avg.widths"].data
    )
    assert fit.silinfo.avg_width == theirs["silinfo"]["avg.width"].data[0]
    np.testing.assert_allclose(
        build(fit.clust_plot).data[["x", "y"]], theirs["points"].array(), **TOLERANCE
    )
    skipped = clusterer == "clara"  # R's call there is to a variable inside eclust
    assert str(fit).splitlines()[skipped:] == theirs["printed"].data[skipped:]
    if "k" not in arguments:
        np.testing.assert_allclose(fit.gap_stat.Tab, theirs["gap"].array(), **TOLERANCE)
