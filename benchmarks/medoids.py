"""Races of pam, clara and what goes with them."""

from collections.abc import Iterator
from functools import partial
from statistics import geometric_mean

import kmedoids
import numpy as np
from scipy.spatial.distance import pdist
from sklearn.metrics import pairwise_distances, silhouette_samples

import rcluster as rc
from benchmarks.timing import Race, against_r, r_seconds, read_everything, seconds
from benchmarks.workloads import blobs, tutorial_frame
from rcluster.validate._session import RSession


def pam(r: RSession, seed: int) -> Iterator[Race]:
    """Race pam against R's default, and against R's quickest variant with the same medoids."""
    x = blobs(3000, 10, 10, seed)
    yield against_r(r, "`pam`, 3,000 x 10, k = 10", 50, rc.pam, x, 10)
    races = []
    for k in (3, 10, 50):
        code = f"pam(x, {k}, variant = 'f_3')"
        agrees = np.array_equal(r.evaluate(f"{code}$id.med", x=x).data, rc.pam(x, k).id_med)
        ours = seconds(lambda k=k: read_everything(rc.pam(x, k)))
        races.append(
            Race(f"the same, k = {k}", "R, `f_3`", r_seconds(r, code, x=x), ours, 8, agrees)
        )
        yield races[-1]
    theirs, ours = (geometric_mean(race[field] for race in races) for field in (2, 3))
    yield Race("their geometric mean", "R, `f_3`", theirs, ours, 20, all(r.agrees for r in races))


def fasterpam(_r: RSession, seed: int) -> Iterator[Race]:
    """Race pam against the Rust FasterPAM, whose random start may end at other medoids."""
    narrow, wide = blobs(3000, 10, 10, seed), blobs(3000, 100, 10, seed)
    matrix = pairwise_distances(narrow)
    for form, x, rows, target in (
        ("3,000 x 10", narrow, narrow, 3),
        ("3,000 x 100", wide, wide, 1.5),
        ("a 3,000 x 3,000 matrix", matrix, None, 1.5),
        ("a `dist` of 3,000", rc.dist(narrow), None, 1.5),
    ):
        for k in (3, 10, 50):

            def peer(k: int = k, rows: np.ndarray | None = rows) -> float:
                given = matrix if rows is None else pairwise_distances(rows)
                return kmedoids.fasterpam(given, k, random_state=seed).loss / len(given)

            fit = partial(rc.pam, x, k, diss=rows is None)
            agrees = fit().objective["swap"] <= peer() * 1.005
            ours = seconds(partial(fit, cluster_only=True))
            task = f"`pam` labels, {form}, k = {k}"
            yield Race(task, "kmedoids", seconds(peer), ours, target, agrees)


def clara(r: RSession, seed: int) -> Iterator[Race]:
    """Race clara against R."""
    for n, options, target in (
        (60_000, {}, 10),
        (1_000_000, {}, 25),
        (60_000, {"sampsize": 500}, 20),
    ):
        task = f"`clara`, {n:,} x 10, k = 10, 50 samples" + " of 500" * bool(options)
        yield against_r(
            r, task, target, rc.clara, blobs(n, 10, 10, seed), 10, samples=50, **options
        )


def silhouette(r: RSession, seed: int) -> Iterator[Race]:
    """Race silhouettes from rows against R and scikit-learn."""
    x = blobs(8000, 10, 10, seed)
    labels = rc.clara(x, 10).cluster
    task, code = "`silhouette`, 8,000 x 10", "silhouette(g, dist(x))"
    sil = rc.silhouette(labels, data=x)
    ours = seconds(lambda: rc.silhouette(labels, data=x).to_frame())
    agrees = np.array_equal(sil, r.evaluate(code, g=labels, x=x).array())
    yield Race(task, "R", r_seconds(r, code, g=labels, x=x), ours, 40, agrees)
    peer = partial(silhouette_samples, x, labels)
    yield Race(task, "scikit-learn", seconds(peer), ours, 4, np.allclose(peer(), sil["sil_width"]))


def dist(r: RSession, seed: int) -> Iterator[Race]:
    """Race dist against R and SciPy."""
    x, task = blobs(3000, 10, 10, seed), "`dist`, 3,000 x 10"
    race = against_r(r, task, 15, rc.dist, x)
    yield race
    agrees = np.allclose(pdist(x), rc.dist(x).values)
    yield Race(task, "SciPy", seconds(partial(pdist, x)), race.our_seconds, 1, agrees)


def nbclust(r: RSession, seed: int) -> Iterator[Race]:
    """Race the silhouette curve, built but not drawn, against factoextra."""
    x, code = blobs(2000, 10, 10, seed), "factoextra::fviz_nbclust(x, pam)$data$y"
    build = partial(rc.fviz_nbclust, x, rc.pam)
    agrees = np.array_equal(build().data["y"], r.evaluate(code, x=x).data)
    task = "`fviz_nbclust(x, pam)`, 2,000 x 10"
    yield Race(task, "R", r_seconds(r, code, x=x), seconds(build), 30, agrees)


def small(r: RSession, _seed: int) -> Iterator[Race]:
    """Race calls so small that only the overhead counts."""
    yield against_r(r, "`pam`, USArrests, k = 4", 0.5, rc.pam, rc.data("USArrests"), 4)
    frame = tutorial_frame()
    yield against_r(r, "the tutorial's `clara`", 4, rc.clara, frame, 2, samples=50, pamLike=True)
