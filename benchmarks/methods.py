"""Races of NbClust, fanny, dbscan and Mclust."""

import contextlib
import io
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import dbscan as parallel_dbscan
import numpy as np
from sklearn.cluster import DBSCAN
from sklearn.mixture import GaussianMixture

import rcluster as rc
from benchmarks.timing import Race, against_r, seconds
from benchmarks.workloads import blobs
from rcluster._algorithms.mixtures.covariances import Model
from rcluster._algorithms.mixtures.em import Sample, maximise, posterior
from rcluster._inputs.table import read_table
from rcluster.validate._session import RSession


def votes(r: RSession, seed: int) -> Iterator[Race]:
    """Race R's NbClust; "alllong", for which R needs days, is set against our own "all"."""
    for n in (500, 2000):
        x = blobs(n, 4, 4, seed)
        with contextlib.redirect_stdout(io.StringIO()):
            race = against_r(r, f"`NbClust`, {n:,} x 4, Ward", 100, rc.NbClust, x, method="ward.D2")
        yield race
    with contextlib.redirect_stdout(io.StringIO()):
        longer = seconds(partial(rc.NbClust, x, method="ward.D2", index="alllong"))
    yield Race('`NbClust`, 2,000 x 4, "alllong"', 'our "all"', race.our_seconds, longer, 0.1, True)


def fuzzy(r: RSession, seed: int) -> Iterator[Race]:
    """Race R's fanny. With the default exponent, these clusters collapse into two."""
    x = blobs(2000, 10, 5, seed)
    yield against_r(r, "`fanny`, 2,000 x 10, k = 5", 10, rc.fanny, x, 5, memb_exp=1.3)


def density(r: RSession, seed: int) -> Iterator[Race]:
    """Race the exact peers, and the package dbscan, whose border rows may go elsewhere."""
    tasks = {
        "200,000 x 2": (blobs(200_000, 2, 8, seed), 0.04),
        "50,000 x 10": (blobs(50_000, 10, 8, seed), 2.0),
        "dense 40,000 x 2": (blobs(40_000, 2, 4, seed), 1.0),
    }
    for name, (x, eps) in tasks.items():
        race = against_r(r, f"`dbscan`, {name}", 3, rc.dbscan, x, eps, 10)
        yield race
        fit = rc.dbscan(x, eps, 10)
        exact = partial(DBSCAN(eps, min_samples=10, n_jobs=-1).fit_predict, x)
        agrees = np.array_equal(exact() + 1, fit.cluster)
        yield race._replace(peer="scikit-learn", peer_seconds=seconds(exact), agrees=agrees)
        if x.shape[1] > 2:  # there the package misses core rows
            continue
        other = partial(parallel_dbscan.DBSCAN, x, eps, 10)
        agrees = np.array_equal(other()[1], fit.isseed)
        yield race._replace(peer="dbscan", peer_seconds=seconds(other), target=1, agrees=agrees)


def mixtures(r: RSession, seed: int) -> Iterator[Race]:
    """Race R's Mclust, and one round of scikit-learn's EM."""
    yield against_r(r, "`Mclust`, iris", None, rc.Mclust, rc.data("iris").iloc[:, :4])
    for n in (2000, 20_000):
        yield against_r(r, f"`Mclust`, {n:,} x 5", 10, rc.Mclust, x := blobs(n, 5, 4, seed))
    columns, labels = read_table(x).columns, rc.kmeans(x, x[:4]).cluster - 1
    sample = Sample.of(columns, n, 4, np.asarray(labels))
    step: Any = partial(maximise, Model.named("VVV"), sample)
    theirs = GaussianMixture(4, tol=0, max_iter=50, init_params="random_from_data", random_state=0)
    with warnings.catch_warnings(action="ignore"):
        one_round = seconds(partial(theirs.fit, x)) / 50
    ours = seconds(lambda: posterior(step(), columns, n))
    yield Race("a round of VVV, 20,000 x 5, G = 4", "scikit-learn", one_round, ours, 2, True)
