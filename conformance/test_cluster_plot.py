import numpy as np
import pandas as pd
import pytest

import rcluster as rc
from benchmarks.workloads import tutorial_frame
from conformance.cases import case_id, make_rows, option_grid
from conformance.layers import TOLERANCE, assert_same_layer, build_both
from rcluster._plot.colours import _BREWER, _table
from rcluster._plot.figure import POINTS_PER_SIZE


def corners(hulls):
    """Sort the vertices, less any in the middle of an edge: R starts anywhere and keeps some."""

    def turns(ring):
        points = ring[["x", "y"]].to_numpy()
        back, ahead = np.roll(points, 1, axis=0) - points, np.roll(points, -1, axis=0) - points
        return ring[back[:, 0] * ahead[:, 1] - back[:, 1] * ahead[:, 0] > 1e-12]

    rings = [turns(ring) for _, ring in hulls.drop_duplicates(["group", "x", "y"]).groupby("group")]
    return pd.concat(rings).round(10).sort_values(["group", "x", "y"])


def assert_as_in_factoextra(r, **arguments):
    ours, theirs = build_both(r, rc.fviz_cluster, **arguments)
    assert ours.titles == theirs.titles
    assert ours.data["name"].tolist() == theirs.data["name"].tolist()
    np.testing.assert_allclose(ours.data[["x", "y"]], theirs.data[["x", "y"]], **TOLERANCE)
    np.testing.assert_allclose(ours.ranges, theirs.ranges, **TOLERANCE)
    for mine, other in zip(ours.layers, theirs.layers, strict=True):
        if "label" in mine:
            assert_same_layer(mine, other, exact=["label"])
            np.testing.assert_allclose(mine["size"], other["size"] * POINTS_PER_SIZE)
        elif "shape" in mine:
            assert_same_layer(mine, other, exact=["shape", "size"])
            assert mine["alpha"].tolist() == other["alpha"].fillna(1).tolist()
        elif "xend" in mine:
            assert_same_layer(mine, other)
        else:
            if arguments.get("ellipse_type", "convex") == "convex":
                mine, other = corners(mine), corners(other)
            border = [] if arguments.get("ellipse_border_remove") else ["colour"]
            assert_same_layer(mine, other, exact=["alpha"], colours=["fill", *border])
    return ours


def test_the_tutorial(r):
    fit = rc.clara(tutorial_frame(), 2, samples=50, pamLike=True)
    style = {"palette": ["#00AFBB", "#FC4E07"], "geom": "point", "pointsize": 1}
    built = assert_as_in_factoextra(r, object=fit, ellipse_type="t", **style)
    assert [len(layer) for layer in built.layers] == [500, 104]


@pytest.mark.parametrize(
    "case",
    option_grid(
        90,
        data=("USArrests", "iris", "faithful"),
        ellipse_type=("convex", "t", "norm", "euclid", "confidence"),
        stand=(True, False),
        geom=("point", "text", ("point", "text")),
        given=("fit", "dict"),
        extras=range(5),
    ),
    ids=case_id,
)
def test_options(r, case):
    x = rc.data(case["data"]).select_dtypes("number")
    fit = rc.pam(x, 3, stand=case["seed"] % 2 == 0)
    extras = [
        {},
        {"star_plot": True, "show_clust_cent": True, "ellipse_level": 0.8, "labelsize": 8},
        {"choose_vars": list(x.columns[::-1][:3]), "palette": "jco", "ellipse_alpha": 0.5},
        {"axes": (3, 1), "shape": 21, "pointsize": 3, "alpha": 0.4, "xlab": "x", "main": "T"},
        {"show_clust_cent": True, "mean_point_size": 5, "xlim": (-2, 1), "repel": True},
    ][case["extras"]]
    subject = fit if case["given"] == "fit" else {"data": x, "cluster": fit.cluster}
    options = {name: case[name] for name in ("ellipse_type", "stand", "geom")}
    assert_as_in_factoextra(r, object=subject, **options, **extras)


@pytest.mark.parametrize(
    "options",
    [
        {"ellipse": False},
        {"ellipse_border_remove": True},
        {"label_select": ["Texas", "Maine"]},
        {"label_rectangle": True},
        {"palette": ["green", "grey50", "#0073C2FF", "maroon"]},
    ],
    ids=str,
)
def test_single_options(r, options):
    assert_as_in_factoextra(r, object=rc.pam(rc.data("USArrests"), 4), **options)


@pytest.mark.parametrize("k", [2, 6, 7, 14, 25])
def test_default_colours_and_shapes(r, k):
    assert_as_in_factoextra(r, object=rc.pam(rc.data("USArrests"), k), ellipse=False)


@pytest.mark.parametrize("p", range(3, 12))
def test_tall_data_keeps_the_signs_of_r(r, p):
    x = make_rows(np.random.default_rng(p), "gaussian", 5000, p)
    assert_as_in_factoextra(r, object=rc.clara(x, 3), geom="point", ellipse_type="t")


UNKNOWN_TO_R = {"YlGnBu", "YlOrBr"}
PALETTES = {"grey", *_table("palettes"), *(name for kind in _BREWER.values() for name in kind)}


@pytest.mark.parametrize("palette", sorted(PALETTES - UNKNOWN_TO_R))
def test_named_palettes(r, palette):
    fit = rc.pam(rc.data("ruspini"), 2 + len(palette) % 5)
    assert_as_in_factoextra(r, object=fit, palette=palette, geom="point", ellipse=False)
