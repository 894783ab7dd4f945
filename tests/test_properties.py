"""What must hold of any result, checked by brute force on seeded data."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import silhouette_samples

import rcluster as rc

seeds = pytest.mark.parametrize("seed", range(25))


def random_case(seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(0, 3, (rng.integers(10, 120), rng.integers(1, 6))).round(rng.integers(0, 3))
    return rng, x, int(rng.integers(2, 7))


@seeds
def test_no_single_swap_improves_on_pam(seed):
    _, x, k = random_case(seed)
    fit, d = rc.pam(x, k, pamonce=seed % 6), cdist(x, x)
    medoids = fit.medoid_indices
    total = d[medoids].min(axis=0).sum()
    assert fit.objective["swap"] * len(x) == pytest.approx(total)
    for slot in range(k):
        others = d[np.delete(medoids, slot)].min(axis=0)
        assert np.minimum(d, others).sum(axis=1).min() >= total * (1 - 1e-12)


@seeds
def test_rows_and_every_form_of_their_distances_give_one_fit(seed):
    _, x, k = random_case(seed)
    d, expected = rc.dist(x), rc.pam(x, k)
    matrix = d.as_matrix().to_numpy()
    for given in (d, d.values, matrix, np.tril(matrix), np.asfortranarray(np.tril(matrix))):
        fit = rc.pam(given, k, diss=True)
        assert fit.silinfo.widths.equals(expected.silinfo.widths)
        assert fit.clusinfo.equals(expected.clusinfo)


@seeds
@pytest.mark.filterwarnings("ignore::rcluster.DiffersFromR")
def test_clara_gives_every_row_a_nearest_medoid(seed):
    rng, x, k = random_case(seed)
    x[:, 1:][rng.random(x[:, 1:].shape) < 0.2 * (seed % 2)] = np.nan
    fit = rc.clara(x, k, sampsize=len(x) - 2, correct_d=True)
    to_medoids = np.sqrt(np.nanmean((x[:, None] - x[fit.medoid_indices]) ** 2, axis=2) * x.shape[1])
    own = to_medoids[np.arange(len(x)), fit.cluster - 1]
    np.testing.assert_allclose(own, to_medoids.min(axis=1))
    assert fit.objective == pytest.approx(own.mean())
    assert sorted(set(fit.cluster)) == list(range(1, k + 1))


@seeds
def test_distances_silhouettes_and_sums_of_squares_follow_their_definitions(seed):
    rng, x, k = random_case(seed)
    labels = rng.permutation(np.arange(len(x)) % k)
    np.testing.assert_allclose(rc.dist(x, "minkowski", p=3), pdist(x, "minkowski", p=3))
    widths = silhouette_samples(cdist(x, x, "cityblock"), labels, metric="precomputed")
    np.testing.assert_allclose(
        rc.silhouette(labels, data=x, metric="man")["sil_width"], widths, atol=1e-12
    )
    wss = sum(((x[labels == c] - x[labels == c].mean(axis=0)) ** 2).sum() for c in range(k))
    for diss in (None, rc.dist(x)):
        assert rc.nbclust(x, lambda *_: labels, "wss", diss, k_max=2).scores[2] == pytest.approx(
            wss
        )


@seeds
def test_medoids_agree_between_rows_and_distances(seed):
    rng, x, k = random_case(seed)
    labels = np.r_[k, rng.integers(k, size=len(x) - 1)]
    found = rc.medoids(x, labels)
    assert found.tolist() == rc.medoids(rc.dist(x), labels).tolist()
    assert labels[found - 1].tolist() == sorted(set(labels))
