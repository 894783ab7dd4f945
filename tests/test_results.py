"""What users are promised about results: numbering, immutability, text and prediction."""

import pickle
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import rcluster as rc

ARRESTS = rc.data("USArrests")
both = pytest.mark.parametrize("function", [rc.pam, rc.clara])


@both
@pytest.mark.parametrize(
    "x", [ARRESTS, ARRESTS.reset_index(drop=True), ARRESTS.reset_index(drop=True)[::-2]]
)
def test_components_are_on_the_index_of_the_input(function, x):
    fit = function(x, 3)
    pd.testing.assert_index_equal(fit.cluster.index, x.index)
    pd.testing.assert_frame_equal(fit.medoids, x.iloc[fit.medoid_indices].astype(float))
    widths = fit.silinfo.widths
    assert widths["cluster"].tolist() == fit.cluster.loc[widths.index].tolist()
    assert list(fit.clusinfo.index) == list(fit.silinfo.clus_avg_widths.index) == [1, 2, 3]


@both
def test_a_result_cannot_be_changed(function):
    x = ARRESTS.to_numpy(copy=True)
    fit = function(x, 3)
    text, labels = str(fit.summary()), fit.cluster.tolist()
    x[:] = 0
    for part in (fit.medoids, fit.clusinfo, fit.data, fit.silinfo.widths):
        with suppress(ValueError):  # pandas 2 refuses; pandas 3 copies on write
            part.iloc[0] = 99
        part.index = part.index[::-1]
    for array in (fit.cluster, fit.medoid_indices, fit.diss.values):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0
    with pytest.raises(AttributeError):
        fit.clustering = None
    assert (str(fit.summary()), fit.cluster.tolist()) == (text, labels)
    np.testing.assert_array_equal(fit.data, ARRESTS)


@both
def test_pickling_keeps_everything(function):
    fit = function(ARRESTS, 3, stand=True)
    for result in (fit, fit.summary(), fit.diss, rc.silhouette(fit), rc.silhouette(fit).summary()):
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
    restored = pickle.loads(pickle.dumps(fit))
    assert restored.predict(ARRESTS).equals(fit.cluster)
    assert not restored.medoid_indices.flags.writeable


def test_the_call_names_the_variable_that_was_passed():
    first = second = ARRESTS
    assert rc.pam(second, 2).call == "pam(x = second, k = 2)"
    assert rc.pam(k=2, x=first).call == "pam(x = first, k = 2)"
    assert rc.clara(first[:20], 2, correct_d=False, metric="man").call == (
        'clara(x = x, k = 2, metric = "man", correct.d = FALSE)'
    )


def test_repr_shortens_long_vectors():
    assert repr(rc.pam(ARRESTS, 2)) == str(rc.pam(ARRESTS, 2))
    fit = rc.pam(np.arange(1500), 2)
    assert "omitted 500 entries" in repr(fit)
    assert "omitted" not in str(fit)


@both
@pytest.mark.parametrize("stand", [False, True])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("name", ["iris", "faithful", "votes.repub"])
@pytest.mark.filterwarnings("ignore::rcluster.DiffersFromR", "ignore::rcluster.RWarning")
def test_predict_gives_the_rows_of_the_fit_their_labels(function, name, metric, stand):
    x = rc.data(name)
    fit = function(x, 4, metric=metric, stand=stand, keep_data=False)
    pd.testing.assert_series_equal(fit.predict(x), fit.cluster)
    assert fit.predict(x.tail(1)).item() == fit.cluster.iloc[-1]


def test_predict_matches_columns_and_levels_by_name():
    iris = rc.data("iris")
    fit = rc.pam(iris, 3)
    recoded = iris.assign(
        Species=iris["Species"].cat.reorder_categories(iris["Species"].unique()[::-1])
    )
    for new in (iris.iloc[:, ::-1].assign(note="x"), recoded, iris.astype({"Species": str})):
        assert fit.predict(new).equals(fit.cluster)
    for new, message in [
        (iris.drop(columns="Petal.Width"), "lacks the fit's columns 'Petal.Width'"),
        (np.zeros((2, 3)), "has 3 columns"),
        (iris.assign(Species="rose"), "'rose', which is not a level"),
        (iris.head(2).map(lambda _: None), "no distance to a medoid"),
    ]:
        with pytest.raises(ValueError, match=message):
            fit.predict(new)
    with pytest.raises(ValueError, match="from dissimilarities"):
        rc.pam(rc.dist(ARRESTS), 2).predict(ARRESTS)


def test_trace_reports_each_pick_and_swap(capsys):
    fit = rc.pam(ARRESTS, 4, trace_lev=2)
    medoids = set()
    for line in capsys.readouterr().out.splitlines()[:-2]:
        move = line.removeprefix("pam: ").split(";")[0]
        leaver, _, newcomer = move[len("pick ") :].rpartition(" for ")
        medoids = medoids - {leaver} | {newcomer}
    assert medoids == set(fit.medoids.index)
    assert (
        rc.clara(ARRESTS, 2, samples=3, trace=1).objective
        == rc.clara(ARRESTS, 2, samples=3).objective
    )
    assert capsys.readouterr().out.count("after sample") == 3


def test_scale_keeps_the_form_of_its_input():
    scaled = rc.scale(ARRESTS)
    pd.testing.assert_frame_equal(scaled, (ARRESTS - ARRESTS.mean()) / ARRESTS.std())
    assert scaled.attrs["scaled:center"] == pytest.approx(ARRESTS.mean().tolist())
    assert rc.scale(ARRESTS["Rape"]).equals(scaled["Rape"])
    np.testing.assert_array_equal(rc.scale(ARRESTS.to_numpy()), scaled)
    assert len(pd.concat([scaled, scaled])) == 100


@pytest.mark.parametrize(
    "make",
    [
        rc.dist,
        lambda x: rc.daisy(x.rename(index="a long name for row {}".format)),
        lambda x: rc.pam(x.rename(index="a long name for row {}".format), 2),
        lambda x: rc.large_kmeans(x, 1500, init=x[:1500]),
        lambda x: rc.silhouette(np.arange(len(x)) % 2, data=x),
        lambda x: rc.prcomp(x.T),
        rc.diana,
    ],
)
def test_repr_is_a_screen_or_two_of_each_part(make):
    text = repr(make(pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 60)))))
    assert "print() shows more" in text
    assert len(text) < 30_000
    assert text.count("\n") < 400


def test_none_is_the_same_as_leaving_an_argument_out():
    texts = []
    for options in ({}, {"medoids": None, "diss": None}):
        rc.set_seed(1)
        fit = rc.pam(ARRESTS, 5, nstart=2, do_swap=False, **options)
        texts.append((str(fit), fit.call))
    assert texts[0] == texts[1]


def test_a_label_of_0_is_noise_in_any_partition():
    fit = rc.pam(ARRESTS, 2)
    noisy = rc.Partition(np.where(np.arange(50) < 5, 0, fit.cluster), fit._rows)
    assert (noisy.nbclust, noisy.size.sum()) == (2, 45)
    assert noisy.plot(ARRESTS).data["cluster"].isna().sum() == 5


def test_an_uncut_tree_says_that_it_has_no_clusters():
    with pytest.raises(AttributeError, match="has not been cut"):
        _ = rc.hclust(rc.dist(ARRESTS)).cluster
