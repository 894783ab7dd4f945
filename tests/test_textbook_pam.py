"""PAM as Kaufman and Rousseeuw (1990) give it, which the tabulated search must agree with."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import rcluster as rc


def cost(d, medoids):
    return d[medoids].min(axis=0).sum()


def build(d, k):
    """Add, k times, the object that lowers the cost most; the last one on ties."""
    medoids = []
    for _ in range(k):
        others = [h for h in reversed(range(len(d))) if h not in medoids]
        medoids.append(min(others, key=lambda h: cost(d, [*medoids, h])))
    return sorted(medoids)


def swap(d, medoids):
    """Make the best exchange of a medoid for another object, until none lowers the cost.

    On ties the first newcomer wins, and then the first medoid.
    """
    while True:
        exchanges = [
            sorted({*medoids, h} - {i}) for h in range(len(d)) if h not in medoids for i in medoids
        ]
        best = min(exchanges, key=lambda exchanged: cost(d, exchanged))
        if cost(d, best) >= cost(d, medoids):
            return medoids
        medoids = best


@pytest.mark.parametrize("seed", range(40))
def test_the_search_is_textbook_pam(seed):
    """Whole numbers add up exactly, so that even the ties must fall alike."""
    rng = np.random.default_rng(seed)
    x = rng.integers(rng.choice([4, 1000]), size=(rng.integers(8, 70), 3))
    d, k = cdist(x, x, "cityblock"), int(rng.integers(1, 7))
    built = build(d, k)
    medoids = swap(d, built)
    fit = rc.pam(x, k, metric="manhattan")
    assert sorted(fit.medoid_indices) == medoids
    assert fit.objective.tolist() == [cost(d, built) / len(d), cost(d, medoids) / len(d)]


@pytest.mark.parametrize("variant", range(7))
@pytest.mark.parametrize("seed", range(5))
def test_every_variant_ends_where_no_swap_helps(seed, variant):
    x = np.random.default_rng(seed).integers(1000, size=(40, 3))
    fit = rc.pam(x, 5, metric="manhattan", medoids=range(1, 6), pamonce=variant)
    medoids = sorted(fit.medoid_indices)
    assert swap(cdist(x, x, "cityblock"), medoids) == medoids
