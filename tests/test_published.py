"""Outputs that others have published, and faults that people have met in other libraries."""

import numpy as np
import pytest

import rcluster as rc

X = np.array([0, 1, 2, 10, 11, 12, 20, 21, 22])
W = np.column_stack([X, [1, 0, 2, 5, 7, 6, 0, 2, 1]])
Y = np.r_[1:101, 1001:1101]


def test_pam_on_usarrests():
    fit = rc.pam(rc.scale(rc.data("USArrests")), 2)
    assert list(fit.medoids.index) == ["New Mexico", "Nebraska"]
    assert fit.id_med.tolist() == [31, 27]


def test_clara_on_ruspini():
    fit = rc.clara(rc.data("ruspini"), 4)
    assert fit.i_med.tolist() == [10, 32, 52, 67]
    assert fit.objective == pytest.approx(11.51066, abs=5e-6)
    assert fit.clusinfo["size"].tolist() == [20, 23, 17, 15]


def test_swap_escapes_a_bad_start():
    fit = rc.pam(X, 3, medoids=[1, 2, 3])
    assert fit.id_med.tolist() == [2, 5, 8]
    assert fit.objective.tolist() == pytest.approx([28 / 3, 2 / 3])


def test_duplicates_still_give_k_clusters():
    fit = rc.pam([0, 0, 0, 5, 5, 5], 3)
    assert fit.id_med.tolist() == [3, 5, 6]
    assert fit.cluster.tolist() == [1, 1, 1, 2, 2, 3]


@pytest.mark.parametrize(("seed", "with_r_stream"), [(1, [54, 153]), (2, [52, 158])])
def test_clara_scores_all_rows_and_heeds_the_seed_only_with_rngr(seed, with_r_stream):
    rc.set_seed(seed)
    fit = rc.clara(Y, 2)
    assert (fit.i_med.tolist(), fit.objective) == ([51, 151], 25)
    assert rc.clara(Y, 2, rngR=True).i_med.tolist() == with_r_stream


def test_distances_keep_their_digits_far_from_the_origin():
    assert rc.dist(1e8 + X).values[0] == 1
    assert rc.nbclust(1e8 + X[:6], rc.pam, "wss", k_max=2).scores[2] == 4


def test_a_fit_from_distances_can_be_plotted():
    plot = rc.fviz_cluster(rc.pam(rc.dist(W), 3), data=W)
    assert plot.data["cluster"].tolist() == [1, 1, 1, 2, 2, 2, 3, 3, 3]


def test_distances_are_not_taken_for_data():
    curve = rc.fviz_nbclust(rc.dist(W), rc.pam, k_max=4).data["y"]
    assert curve.tolist() == pytest.approx([0, 0.6093231, 0.8201881, 0.6211275], abs=5e-8)
    for function in (rc.pam, rc.clara):
        with pytest.warns(UserWarning, match="looks like a distance matrix"):
            function(rc.dist(W).as_matrix(), 3)


def test_a_sweep_past_the_number_of_rows_is_refused():
    with pytest.raises(ValueError, match="k_max"):
        rc.fviz_nbclust(W, rc.pam)
