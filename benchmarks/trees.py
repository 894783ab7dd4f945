"""Races of trees, dendrograms, principal components and cluster statistics."""

from collections.abc import Iterator

import fastcluster
import numpy as np

import rcluster as rc
from benchmarks.plots import save, saved_in_r
from benchmarks.timing import Race, against_r, seconds
from benchmarks.workloads import blobs
from rcluster.validate._session import RSession

_IN_FASTCLUSTER = {"ward.D2": "ward", "complete": "complete", "single": "single"}


def trees(r: RSession, seed: int) -> Iterator[Race]:
    """Race R, and fastcluster on the same distances, which have no ties."""
    d = rc.dist(blobs(10_000, 10, 4, seed))
    for method, name in _IN_FASTCLUSTER.items():
        race = against_r(r, f"`hclust`, 10,000, {method}", 4, rc.hclust, d, method)
        yield race
        heights = fastcluster.linkage(d.values, name)[:, 2]
        yield race._replace(
            peer="fastcluster",
            peer_seconds=seconds(lambda name=name: fastcluster.linkage(d.values, name)),
            target=1.5,
            agrees=np.allclose(heights, rc.hclust(d, method).height, 1e-12, 0),
        )
    x = blobs(2000, 10, 4, seed)
    d = rc.dist(x)
    yield against_r(r, "`agnes`, 2,000", 50, rc.agnes, d)
    yield against_r(r, "`diana`, 2,000", 50, rc.diana, d)
    tree = rc.hclust(d)
    yield against_r(r, "`cutree`, 2,000, k = 2 to 10", None, rc.cutree, tree, np.arange(2, 11))
    yield against_r(r, "`cophenetic`, 2,000", None, rc.cophenetic, tree)
    labels = rc.cutree(tree, 4)
    yield against_r(r, "`cluster_stats`, 2,000", None, rc.cluster_stats, d, labels)
    tall = blobs(100_000, 20, 4, seed)
    yield against_r(r, "`prcomp`, 100,000 x 20", None, rc.prcomp, tall, scale_=True)

    tree = rc.hclust(rc.dist(x[:1000]), "ward.D2")
    ours = seconds(lambda: save(rc.fviz_dend(tree, 4)))
    theirs = saved_in_r(r, "fviz_dend(tree, 4)", tree=tree)
    yield Race("`fviz_dend`, 1,000 leaves, saved", "R", theirs, ours, 10, True)
