"""Mclust: the BIC of every model, the chosen fit, its text and its figures."""

import numpy as np
import pandas as pd
import pytest

import rcluster as rc
from conformance.cases import assert_as_in_r, case_id, dressed, option_grid
from conformance.layers import assert_same_layer, build_both
from rcluster._results.mclust import MODELS

IRIS = rc.data("iris").iloc[:, :4]
SEVERAL = [name for name in MODELS if len(name) == 3]


def groups(rng, n, d, g=3):
    """Return groups that differ in volume, shape and orientation."""
    labels = rng.integers(g, size=n)
    stretches = np.eye(d) + rng.normal(0, 0.4, (g, d, d))
    noise = np.einsum("ij,ijk->ik", rng.normal(size=(n, d)), stretches[labels])
    return rng.normal(0, 3, (g, d))[labels] + noise


@pytest.mark.parametrize(
    "case",
    option_grid(
        60, d=[1, 2, 3, 5], form=["array", "frame", "named"], kind=["plain", "rounded", "missing"]
    ),
    ids=case_id,
)
def test_the_table_and_the_winner(r, case):
    rng = np.random.default_rng(case["seed"])
    x = groups(rng, rng.integers(150, 260), case["d"])
    x = x.round(2) if case["kind"] == "rounded" else x
    if case["kind"] == "missing":
        x[rng.integers(len(x), size=4), 0] = np.nan
    assert_as_in_r(r, rc.Mclust, dressed(x, case["form"]), G=[1, 2, 3, 4])


@pytest.mark.parametrize(
    "x", [IRIS, rc.scale(rc.data("USArrests")), IRIS.iloc[:, 2]], ids=["iris", "arrests", "petals"]
)
def test_the_default_call_on_real_data(r, x):
    assert_as_in_r(r, rc.Mclust, x)


@pytest.mark.parametrize(("d", "seed"), [(1, 1), (2, 2), (3, 3)])
def test_a_start_from_a_sample(r, d, seed):
    x = groups(np.random.default_rng(seed), 2500, d)
    assert_as_in_r(r, rc.Mclust, x, G=[2, 3], seed=seed)


def test_more_columns_than_rows(r):
    assert_as_in_r(r, rc.Mclust, groups(np.random.default_rng(0), 20, 30), G=[1, 2, 3])


@pytest.mark.parametrize("g", [1, 3])
@pytest.mark.parametrize("name", MODELS)
def test_parameters_text_and_prediction_of_each_model(r, name, g):
    x = IRIS if name in SEVERAL else IRIS.iloc[:, [2]]
    fit, new = rc.Mclust(x, g, name), x.iloc[::7] + 0.13
    theirs = r.evaluate(
        """
        suppressMessages(library(mclust))
        fit <- Mclust(x, g, name, verbose = FALSE)
        text <- capture.output(fit, fit$BIC, summary(fit, parameters = TRUE))
        list(variance = fit$parameters$variance, new = predict(fit, new), text = text)
        """,
        x=x,
        g=g,
        name=name,
        new=new,
    )
    assert f"{fit}\n{fit.BIC}\n{fit.summary(parameters=True)}".split("\n") == list(
        theirs["text"].data
    )
    np.testing.assert_allclose(fit.predict_z(new), theirs["new"]["z"].array(), atol=1e-7)
    assert fit.predict(new).tolist() == theirs["new"]["classification"].data.tolist()
    ours, variance = fit.parameters.variance._to_r(), theirs["variance"]
    assert sorted(ours.names) == sorted(variance.names)
    for field in set(ours.names) - {"modelName"}:
        signs = np.abs if field in ("orientation", "cholSigma", "cholsigma") else np.asarray
        np.testing.assert_allclose(
            signs(ours[field].data), signs(variance[field].data), atol=1e-7, err_msg=field
        )


@pytest.mark.parametrize(("name", "g"), [*((name, 3) for name in MODELS), ("VVV", 1), ("V", 1)])
def test_a_mixture_that_r_saved_prints_and_predicts(r, name, g, tmp_path):
    x, path = IRIS if name in SEVERAL else IRIS.iloc[:, [2]], tmp_path / "fit.rds"
    code = "suppressMessages(library(mclust)); saveRDS(Mclust(x, g, name, verbose = FALSE), path)"
    r.evaluate(code, x=x, g=g, name=name, path=str(path))
    theirs, ours = rc.readRDS(path), rc.Mclust(x, g, name)
    assert str(theirs.summary(parameters=True)) == str(ours.summary(parameters=True))
    np.testing.assert_allclose(theirs.predict_z(x + 0.1), ours.predict_z(x + 0.1), atol=1e-7)


@pytest.mark.parametrize("seed", range(8))
def test_adjusted_rand_index(r, seed):
    rng = np.random.default_rng(seed)
    x, y = (pd.Series(rng.integers(k, size=40) * 1.0) for k in (3, 2 + seed))
    assert_as_in_r(r, rc.adjustedRandIndex, x.mask(x.index < seed), y)


def test_the_bic_of_some_models(r):
    fit = rc.Mclust(IRIS, range(1, 4))
    ours, theirs = build_both(r, rc.fviz_mclust_bic, object=fit, model_names=["VII", "VEV"])
    assert_same_layer(*(built.layers[1].sort_values(["group", "x"]) for built in (ours, theirs)))


@pytest.mark.parametrize("what", ["classification", "uncertainty", "BIC"])
def test_figures(r, what):
    r.evaluate("suppressMessages(library(mclust)); NULL")
    ours, theirs = build_both(r, rc.fviz_mclust, object=rc.Mclust(IRIS, range(1, 5)), what=what)
    assert ours.titles == theirs.titles
    for own, other in zip(ours.layers, theirs.layers, strict=True):
        order = [name for name in ("group", "x") if name in own and what == "BIC"]
        assert_same_layer(own.sort_values(order), other.sort_values(order))
    if what == "uncertainty":
        np.testing.assert_allclose(ours.layers[-1]["size"], theirs.layers[-1]["size"], atol=1e-9)
