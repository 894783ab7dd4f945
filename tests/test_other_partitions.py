"""fanny, dbscan and Mclust: their definitions, bad input, and the user's next line."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components
from scipy.special import logsumexp
from scipy.stats import Covariance, multivariate_normal

import rcluster as rc
from rcluster._algorithms.mixtures import covariances, em
from rcluster._results.mclust import MODELS

IRIS = rc.data("iris").iloc[:, :4]
FITS = {
    "fanny": lambda: rc.fanny(IRIS, 3),
    "hkmeans": lambda: rc.hkmeans(IRIS, 3),
    "dbscan": lambda: rc.dbscan(IRIS, 0.5),
    "Mclust": lambda: rc.Mclust(IRIS, 3, "VVV"),
}


@pytest.mark.parametrize("name", FITS)
def test_each_fit_goes_wherever_a_partition_does(name):
    fit, d = FITS[name](), rc.dist(IRIS)
    assert rc.fviz_cluster(fit, IRIS).data["cluster"].nunique() == fit.nbclust
    sizes = rc.cluster_stats(
        d, fit
    ).cluster_size.tolist()  # as in fpc, noise is a cluster unless told
    assert sizes[-fit.nbclust :] == fit.size.tolist()
    assert rc.silhouette(fit, d).summary().avg_width > 0.3
    assert (
        IRIS.assign(c=fit.cluster).query("c > 0").groupby("c").size().tolist() == fit.size.tolist()
    )


@pytest.mark.parametrize("name", [name for name in MODELS if len(name) == 3])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e50, 0), (1, 1e6), ([1e4, 1, 1, 0.1], 0)])
def test_the_probabilities_are_those_of_the_reported_parameters(name, scale, shift):
    x = IRIS.to_numpy() * scale + shift
    fit = rc.Mclust(x, 2, name)
    found, units = fit.parameters, x.std(axis=0)
    sigma = found.variance.sigma / np.outer(units, units)[..., None]
    logs = np.log(found.pro) + np.transpose(
        [
            multivariate_normal(
                cov=Covariance.from_cholesky(np.linalg.cholesky(sigma[..., k]))
            ).logpdf((x - found.mean.iloc[:, k].to_numpy()) / units)
            for k in range(2)
        ]
    )
    total = logsumexp(logs, axis=1)
    np.testing.assert_allclose(fit.predict_z(x), np.exp(logs - total[:, None]), atol=1e-5)
    assert fit.loglik == pytest.approx(total.sum() - len(x) * np.log(units).sum(), rel=1e-4)


def test_a_mixture_has_the_same_bits_on_any_number_of_threads():
    with rc.options(threads=1):
        alone = rc.Mclust(IRIS)
    np.testing.assert_array_equal(alone.BIC, rc.Mclust(IRIS).BIC)


def test_labels_say_which_rows_a_mixture_kept():
    gappy = IRIS.to_numpy().copy()
    gappy[[0, 77], 1] = np.nan
    fit = rc.Mclust(gappy, 2, "VVV")
    assigned = pd.DataFrame(gappy).assign(c=fit.cluster)["c"]
    assert assigned.index[assigned.isna()].tolist() == [0, 77]
    assert assigned.dropna().tolist() == [1] * 49 + [2] * 99


@pytest.mark.parametrize("extra", [1, IRIS.iloc[:, 0] + IRIS.iloc[:, 1]], ids=["constant", "sum"])
def test_rounding_errors_never_win_the_table(extra):
    with pytest.warns(rc.DiffersFromR, match="constant or a sum"):
        fit = rc.Mclust(IRIS.assign(extra=extra), [1, 2])
    assert fit.BIC[["EEE", "VVV", "EEV", "VEV"]].isna().all(axis=None)


def test_few_distinct_values_leave_gaps_in_the_table():
    table = rc.Mclust(np.tile(np.arange(1.0, 6), 500)).BIC
    assert table.loc[1].notna().all()
    assert table.loc[9].isna().all()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: rc.Mclust(np.ones(10)), "constant"),
        (lambda: rc.Mclust(IRIS[:1]), "at least 2 rows"),
        (lambda: rc.Mclust(IRIS, 40, "VVV"), "no model could be fitted"),
        (lambda: rc.Mclust(IRIS, 0), "'G' must be"),
        (lambda: rc.Mclust(IRIS, 151), "more components than"),
        (lambda: rc.Mclust(IRIS, 2, "E"), "invalid model name"),
        (lambda: rc.Mclust(IRIS.replace(5.1, np.inf)), "(?i)inf"),
        (lambda: FITS["Mclust"]().predict(IRIS.mask(IRIS > 7)), "missing|NA"),
        (lambda: FITS["Mclust"]().predict(np.ones((2, 3))), "columns"),
        (lambda: rc.adjustedRandIndex([1, 2], [1, 2, 3]), "same length"),
        (lambda: rc.dbscan(IRIS, -1), "eps"),
        (lambda: rc.dbscan(IRIS.mask(IRIS > 7), 1), "missing|NA"),
        (lambda: rc.kNNdist(IRIS[:4], 4), "'k' must be below"),
        (lambda: rc.fanny(IRIS[:5], 2), "n/2"),
        (lambda: rc.fanny(IRIS, 2, memb_exp=1), "memb.exp"),
        (lambda: rc.fanny(np.ones((6, 1)), 2), "all the same"),
        (lambda: rc.fanny(np.arange(2e6)[:, None], 2), "fanny on 2,000,000"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, words):
    with pytest.raises((ValueError, MemoryError), match=words):
        call()


def test_the_same_partition_agrees_wholly():
    assert rc.adjustedRandIndex([1, 2, 3, 4], [*"dcba"]) == 1


@pytest.mark.parametrize("seed", range(6))
def test_dbscan_joins_exactly_the_core_rows_that_reach_each_other(seed):
    x = np.random.default_rng(seed).integers(40, size=(900, 2 + seed % 2)) * 1.0
    eps, least = 2 + seed % 2 * 2, 6
    is_near = ((x[:, None] - x) ** 2).sum(axis=2) <= eps**2
    is_core, fit = is_near.sum(axis=1) >= least, rc.dbscan(x, eps, least)
    np.testing.assert_array_equal(fit.isseed, is_core)
    np.testing.assert_array_equal(
        fit.cluster[is_core], connected_components(is_near[is_core][:, is_core])[1] + 1
    )
    np.testing.assert_array_equal(fit.cluster == 0, ~is_near[:, is_core].any(axis=1))


def test_the_rows_of_a_dbscan_from_distances_are_matched_by_name():
    x = rc.data("ruspini")
    fit = rc.dbscan(rc.dist(x), 20)
    with pytest.warns(rc.DiffersFromR, match="matched by name"):
        assert fit.predict(x, data=x[::-1]).equals(fit.predict(x, data=x))
    assert fit.predict(x[fit.isseed], data=x).equals(fit.cluster[fit.isseed])


def test_a_palette_with_too_few_colours_still_tells_all_models_apart():
    with pytest.warns(rc.DiffersFromR, match="10 colours"):
        plot = rc.fviz_mclust(rc.Mclust(IRIS, [1, 2]), "BIC", palette="jco")
    plot.draw()
    lines = plot.layers[0].data.astype({"linetype": str})
    assert len(lines[["color", "linetype"]].drop_duplicates()) == 14


def test_a_long_m_step_gives_the_same_when_it_pauses(monkeypatch):
    monkeypatch.setattr(em, "_iterate", em._iterate.py_func)  # plain Python sees the patch
    x = IRIS.iloc[::3, :2]
    whole = rc.Mclust(x, 2, "EVE")
    monkeypatch.setattr(covariances, "_WORK_BEFORE_PAUSE", 0)
    assert rc.Mclust(x, 2, "EVE").loglik == pytest.approx(whole.loglik, rel=1e-10)
