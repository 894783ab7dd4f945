"""Each fault of R that docs/differences.md lists: what R does, and what we do instead."""

import numpy as np
import pytest

import rcluster as rc
from conformance.cases import assert_as_in_r, make_rows, seed_stream
from rcluster.validate._comparison import side_by_side
from rcluster.validate._session import RUnavailable

NA = np.nan


def rows(*patterns):
    return np.array([[float(digit) for digit in pattern] for pattern in patterns])


@pytest.mark.parametrize(
    ("function", "x", "k", "options"),
    [
        (rc.clara, [6, 3, 6, 5], 2, {}),
        (rc.pam, [0.4, 0.8, 0.2, 0.3], 2, {"pamonce": 6}),
        (rc.pam, rc.data("iris").iloc[:, :4], 4, {"pamonce": 6, "metric": "manhattan"}),
        (rc.pam, np.column_stack([[1, 2, 3, 11, 12, 13], [7] * 6]), 2, {"stand": True}),
        (rc.clara, np.column_stack([[1, 2, 3, 11, 12, 13], [7] * 6]), 2, {"stand": True}),
        (rc.clara, np.tile([0, 100], 65536) + np.arange(131072) / 1e6, 2, {"cluster_only": True}),
        (rc.pam, [0.3, 0.3, 0.3, 0.4, 0.4, 0.1], 3, {"medoids": [1, 2, 3], "metric": "manhattan"}),
    ],
)
def test_weak_but_documented_behaviour_is_matched(r, function, x, k, options):
    comparison = assert_as_in_r(r, function, x, k, **options)
    assert comparison.error is None
    assert not comparison.announced


@pytest.mark.parametrize(
    ("function", "x", "k", "options", "labels"),
    [
        (rc.clara, np.array([[5, 2], [9, 8], [0, 4], [NA, 7]]), 2, {}, [1, 2, 2, 2]),
        (rc.clara, rows("1000", "1001", "1110", "1101"), 2, {"metric": "jaccard"}, [1, 2, 2, 2]),
    ],
)
def test_labels_are_the_nearest_medoid(r, function, x, k, options, labels):
    comparison = assert_as_in_r(r, function, x, k, **options)
    assert comparison.result.cluster.tolist() == labels
    assert "r_faults=True" in comparison.announced[0]


def test_votes_has_thirteen_wrong_labels_in_r(r):
    comparison = assert_as_in_r(r, rc.clara, rc.data("votes.repub"), 3, correct_d=True)
    assert "13 of 50" in comparison.announced[0]


def test_the_full_silhouette_keeps_the_metric(r):
    fit = rc.clara(rc.data("ruspini"), 4, metric="manhattan")
    comparison = assert_as_in_r(r, rc.silhouette, fit, full=True)
    assert comparison.result.summary().avg_width == pytest.approx(0.747464, abs=1e-6)
    assert comparison.announced


@pytest.mark.parametrize("function", [rc.pam, rc.clara])
@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize("exponent", [-10, -25, -40, -47, -60, -300])
def test_the_scale_of_the_data_does_not_change_the_medoids(r, function, k, exponent):
    x = make_rows(np.random.default_rng(k), "gaussian", 60, 3)
    comparison = assert_as_in_r(r, function, x * 2.0**exponent, k)
    assert comparison.result.medoid_indices.tolist() == function(x, k).medoid_indices.tolist()


def test_a_lone_medoid_is_swapped_rightly_at_a_tiny_scale(r):
    x = np.array([1, 2, 3, 4, 100]) * 1e-18
    assert assert_as_in_r(r, rc.pam, x, 1, medoids=[5], pamonce=3).result.id_med == [3]


TIED = np.column_stack([[1, 1, 3, 1, 1, 0, 1, 2, 1, 2, 3, 3], [0, 2, 2, 3, 1, 0, 2, 2, 3, 3, 0, 3]])


@pytest.mark.parametrize(
    ("function", "x", "k", "options"),
    [
        (rc.pam, np.array([0, 0.3, 0.3, 0.3]), 2, {"pamonce": 1}),
        (rc.pam, np.array([0.1, 2.9, 1.9, 1.9, 2.6, 0.2]), 4, {"pamonce": 4}),
        (rc.pam, np.array([0.1, 2.9, 1.9, 1.9, 2.6, 0.2]), 4, {"pamonce": 6}),
        (rc.clara, TIED / 10, 2, {"pamLike": True}),
    ],
)
def test_r_swaps_for_ever_and_we_stop(r, function, x, k, options):
    with r.limited_to(1), pytest.raises(RUnavailable, match="did not finish"):
        side_by_side(r, function, x, k, metric="manhattan", **options)
    objective = np.min(function(x, k, metric="manhattan", **options).objective)
    assert objective == pytest.approx(rc.pam(x, k, metric="manhattan").objective["swap"])


@pytest.mark.parametrize(
    ("x", "metric", "medoids"),
    [
        (np.array([[8, 7], [NA, 7], [6, 7], [0, 7]]), "euclidean", [2, 4]),
        (rows("10", "11", "11", "00", "00"), "jaccard", [3, 5]),
    ],
)
def test_r_returns_garbage_and_we_say_so(r, x, metric, medoids):
    comparison = side_by_side(r, rc.clara, x, 2, metric, correct_d=True)
    assert comparison.result.i_med.tolist() == medoids
    assert comparison.differences
    assert comparison.announced


@pytest.mark.parametrize(
    ("function", "arguments", "options"),
    [
        (rc.clara, (np.column_stack([np.arange(7000), np.full(7000, 0.1)]), 2), {"stand": True}),
        (rc.pam, (rc.data("ruspini"), 4), {"medoids": "random"}),
        (rc.pam, (np.array([[0, 0, 0], [0, 0, NA], [0, NA, 0], [NA, 0, 0]]), 2), {}),
        (rc.silhouette, (rc.clara(rc.data("ruspini"), 4),), {"subset": range(11, 31)}),
        (rc.medoids, (np.arange(8.0).reshape(4, 2), np.array([1, 1, 1, 2])), {}),
        (rc.medoids, (rc.dist(np.arange(6.0)), np.array([1, 1, 1, 2, 2, 2])), {}),
    ],
)
def test_r_refuses_valid_input(r, function, arguments, options):
    comparison = side_by_side(r, function, *arguments, **options)
    assert comparison.r_error is not None
    assert comparison.error is None


@pytest.mark.parametrize(
    ("function", "x", "message"),
    [
        (rc.pam, np.array([1, 2, 3, 11, 12, 13]) * 1e-170, "rescale"),
        (rc.clara, np.array([1, 2, 3, 11, 12, 13]) * 1e160, "rescale"),
        (rc.pam, np.column_stack([[1, 2, NA, np.inf, 5], range(5)]), "infinite"),
    ],
)
def test_r_answers_where_the_distances_are_meaningless(r, function, x, message):
    comparison = side_by_side(r, function, x, 2)
    assert comparison.r_error is None
    assert message in comparison.error


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", ["gaussian", "rounded", "duplicated", "binary"])
def test_hopkins_statistic(r, kind, seed):
    rng = np.random.default_rng(seed)
    x = make_rows(rng, kind, 60, 1 + seed % 5)
    x = np.c_[x, np.full(60, 0.3)] if seed % 4 == 0 else x
    own_seed = {"seed": seed} if seed % 2 else {}
    call = rc.get_clust_tendency
    seed_stream(seed)
    with rc.options(r_faults=True):
        assert side_by_side(r, call, x, 2 + seed, graph=False, **own_seed).differences == []
    found = side_by_side(r, call, x, 2 + seed, graph=False, **own_seed)
    assert bool(found.differences) == bool(found.announced)


@pytest.mark.parametrize("stand", [False, True])
@pytest.mark.parametrize("clusterer", ["kmeans", "pam", "hclust", "diana"])
def test_eclust_does_not_measure_distances_again(r, clusterer, stand):
    d = rc.dist(make_rows(np.random.default_rng(0), "gaussian", 30, 2))
    found = assert_as_in_r(r, rc.eclust, d, clusterer, 3, stand=stand, graph=False)
    assert bool(found.announced) == (clusterer != "kmeans")
