"""PCA and princomp, factoextra's tables of them, and their figures."""

import numpy as np
import pytest

import rcluster as rc
from conformance.cases import assert_as_in_r, case_id, dressed, make_rows, option_grid
from conformance.layers import TOLERANCE, assert_same_colours, assert_same_layer, build_both
from rcluster.validate._comparison import side_by_side

ARRESTS, IRIS = rc.data("USArrests"), rc.data("iris")
FITS = {
    "PCA": lambda x, scaled: rc.PCA(x, scaled),
    "prcomp": lambda x, scaled: rc.prcomp(x, scale_=scaled),
    "princomp": lambda x, scaled: rc.princomp(x, scaled),
}


def rows_for(case):
    rng = np.random.default_rng(case["seed"])
    return dressed(
        make_rows(rng, case["kind"], rng.integers(9, 40), rng.integers(3, 8)), case["form"]
    )


@pytest.mark.parametrize(
    "case",
    option_grid(
        60,
        fit=list(FITS),
        kind=["gaussian", "ratings", "rounded"],
        form=["frame", "named"],
        scaled=[False, True],
    ),
    ids=case_id,
)
def test_fits_and_their_tables(r, case):
    x = rows_for(case)
    assert_as_in_r(r, rc.PCA, x, case["scaled"], 2 + case["seed"] % 5, graph=False)
    assert_as_in_r(r, rc.princomp, x, case["scaled"])
    fit = FITS[case["fit"]](x, case["scaled"])
    for function in (rc.get_eig, rc.get_eigenvalue, rc.get_pca_var, rc.get_pca_ind):
        assert_as_in_r(r, function, fit)


@pytest.mark.parametrize(
    "x", [rc.data("votes.repub").iloc[:, -9:], rc.data("mtcars")[:6]], ids=["gaps", "wide"]
)
@pytest.mark.parametrize("ncp", [1, 5])
def test_missing_values_and_more_columns_than_rows(r, x, ncp):
    assert_as_in_r(r, rc.PCA, x, ncp=ncp, graph=False)


def test_where_r_is_wrong(r):
    with pytest.warns(rc.DiffersFromR, match="Constant"):
        assert rc.PCA(ARRESTS.assign(c=1)).eig["eigenvalue"].iloc[-1] == 0
    whole, cut = rc.PCA(ARRESTS), rc.prcomp(ARRESTS, scale_=True, rank_=2)
    assert assert_as_in_r(r, rc.get_pca_ind, cut).result.cos2.iloc[0].tolist() == pytest.approx(
        whole.ind.cos2.iloc[0, :2].tolist()
    )
    variables = side_by_side(r, rc.get_pca_var, cut)
    assert variables.announced
    np.testing.assert_allclose(variables.result.coord.abs(), whole.var.coord.abs().iloc[:, :2])
    with pytest.warns(rc.DiffersFromR, match="correlations"):
        np.testing.assert_allclose(
            rc.get_pca_var(rc.prcomp(ARRESTS)).cos2, rc.PCA(ARRESTS, False).var.cos2
        )


def assert_same_map(r, function, **options):
    with rc.options(r_faults=True):
        ours, theirs = build_both(r, function, **options)
    assert ours.titles == theirs.titles
    if "invisible" not in options:
        assert ours.data["name"].tolist() == theirs.data["name"].tolist()
        measures = ["x", "y", "coord", "cos2", "contrib"]
        np.testing.assert_allclose(ours.data[measures], theirs.data[measures], **TOLERANCE)
    rules = {"xintercept", "yintercept"}
    drawn = [
        [layer for layer in side.layers if "colour" in layer and not rules & set(layer)]
        for side in (ours, theirs)
    ]
    for mine, other in zip(*drawn, strict=True):
        if len(other) == 100 and len(mine) == 50:  # R goes round the circle, and back
            other = other[:50]
        mine, other = (
            layer.sort_values(["x", "y"], key=lambda v: v.round(8)) for layer in (mine, other)
        )
        assert_same_layer(mine, other, colours=["colour"] if other["colour"].notna().all() else [])
        if "shape" in other:
            assert mine["shape"].tolist() == other["shape"].tolist()
            np.testing.assert_allclose(mine["size"], other["size"])
            np.testing.assert_allclose(mine["alpha"], other["alpha"].fillna(1))


GRADIENT = {"gradient_cols": ["#00AFBB", "#E7B800", "#FC4E07"]}
OF_ROWS = [
    {},
    {"col_ind": "cos2", **GRADIENT},
    {"col_ind": "contrib", "axes": [3, 1], "geom": "point"},
    {"col_ind": np.arange(150) % 7, "gradient_cols": "red", "geom": "point"},
    {"habillage": IRIS["Species"], "palette": "jco", "geom": "point", "legend": "bottom"},
    {"habillage": np.arange(150) % 4, "addEllipses": True, "ellipse_level": 0.8, "label": "none"},
    {
        "col_ind": IRIS["Species"],
        "addEllipses": True,
        "ellipse_type": "confidence",
        "mean_point": False,
    },
    {"addEllipses": True, "col_ind": "red3"},
    {"fill_ind": IRIS["Species"], "pointshape": 21, "geom_ind": "point", "palette": "npg"},
    {"pointsize": "cos2", "alpha_ind": "contrib", "geom": "point"},
    {"select_ind": {"cos2": 0.98}},
    {"select_ind": {"contrib": 12}, "alpha_ind": "cos2"},
    {"select_ind": {"name": ["7", "3", "140"]}},
]
OF_VARIABLES = [
    {},
    {"col_var": "contrib", **GRADIENT},
    {"col_var": "cos2", "axes": [2, 3], "geom": ["point", "text"]},
    {"col_var": ["a", "b", "a", "b"], "palette": ["red", "blue"]},
    {"select_var": {"cos2": 2}, "title": "Two"},
]
OF_BOTH = [
    {},
    {"label": "var", "habillage": IRIS["Species"], "addEllipses": True},
    {"col_var": "contrib", "geom": "point", **GRADIENT},
    {"invisible": "ind", "axes": [1, 3]},
    {"select_ind": {"contrib": 5}, "select_var": {"contrib": 2}, "col_ind": "#696969"},
]
MAPS = [
    *((rc.fviz_pca_ind, options) for options in OF_ROWS),
    *((rc.fviz_pca_var, options) for options in OF_VARIABLES),
    *((rc.fviz_pca_biplot, options) for options in OF_BOTH),
]


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize(
    ("function", "options"), MAPS, ids=lambda v: getattr(v, "__name__", None) or "-".join(v)
)
def test_maps(r, fit, function, options):
    x = IRIS.iloc[:, :4].set_axis([str(i) for i in range(1, 151)])
    assert_same_map(
        r, function, X=FITS[fit](x, fit != "prcomp" or "axes" not in options), **options
    )


@pytest.mark.parametrize("function", [rc.fviz_contrib, rc.fviz_cos2])
@pytest.mark.parametrize(
    "options",
    [
        {"choice": "var"},
        {"choice": "ind", "axes": [1, 2], "top": 10},
        {"choice": "ind", "axes": 2, "top": 7, "sort_val": "asc", "fill": "red3"},
        {"choice": "var", "sort_val": "none"},
    ],
    ids=str,
)
def test_bars(r, function, options):
    ours, theirs = build_both(r, function, X=rc.PCA(ARRESTS), **options)
    assert ours.titles[::2] == theirs.titles[::2]
    np.testing.assert_allclose(ours.data.iloc[:, 1], theirs.data.iloc[:, 1])
    for mine, other in zip(ours.layers, theirs.layers, strict=True):
        mine, other = (layer.sort_values("x") if "x" in layer else layer for layer in (mine, other))
        assert_same_layer(mine, other)
    assert_same_colours(ours.layers[0]["fill"], theirs.layers[0]["fill"])


@pytest.mark.parametrize("fit", FITS)
def test_scree_plots(r, fit):
    pca = FITS[fit](ARRESTS, True)
    assert_as_in_r(r, rc.fviz_screeplot, pca, ncp=3, ylim=[0, 70])
    assert (
        rc.screeplot(pca, 3).data["variance"].tolist() == rc.get_eig(pca)["eigenvalue"][:3].tolist()
    )
