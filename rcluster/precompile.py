"""Fill the cache of compiled code, on all cores: ``python -m rcluster.precompile``.

It is for images and shared installs, whose users then never wait for the compiler.
"""

import argparse
import io
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import joblib
import numpy as np
from scipy.sparse import csr_array
from tqdm import tqdm

import rcluster as rc
from rcluster._algorithms.assignment.searches import distances_to_all
from rcluster._algorithms.medoids.clara_blocks import absolute_deviation_scaling
from rcluster._algorithms.shards.local import in_memory
from rcluster._runtime import cache
from rcluster._runtime.dispatch import Kernel

_SHARED_OUT = 2000  # rows enough for pam to hand jobs to threads, which other kernels do


def _rows(n: int = 60, p: int = 4, gaps: bool = False) -> Any:
    rows = np.random.default_rng(0).normal(size=(n, p))
    rows[::7, 0] = np.nan if gaps else 0
    return rows


def _distances(n: int = 60, square: bool = False) -> Any:
    return rc.dist(_rows(n)).as_matrix().to_numpy() if square else rc.dist(_rows(n))


def _pam(make: Callable[[int], Any], diss: bool) -> None:
    for n in (60, _SHARED_OUT):
        rc.pam(make(n), 3, diss=diss, stand=not diss)


def _clara(gaps: bool, metric: str = "euclidean") -> None:
    rows = _rows(gaps=gaps)
    fit = rc.clara(rows, 3, metric=metric, correct_d=True)
    fit.predict(rows), fit.nearest(rows), rc.silhouette(fit, data=rows, sample_size=9)


def _large_clara() -> None:
    rc.clara(_rows(150_000), 8, samples=20)


def _clara_of_a_file() -> None:
    """Only a file that is too large for memory is standardised so."""
    absolute_deviation_scaling(in_memory(_rows()), False, np.zeros((4, 2)), np.full(4, 60))


def _kmeans(algorithm: str) -> None:
    rows = _rows()
    for held in (rows, np.asfortranarray(rows)):
        rc.kmeans(held, 3, nstart=2, algorithm=algorithm).predict(held)


def _large_kmeans(dtype: type) -> None:
    for p, k in ((4, 3), (64, 3), (64, 20)):
        rows = _rows(400, p).astype(dtype)
        for held in (rows, np.asfortranarray(rows)):
            rc.large_kmeans(held, k, seed=0).predict(held)
        rc.large_kmeans(rows, k, init="k-means++", metric="cosine", algorithm="minibatch", seed=0)


def _around_a_fit(dtype: type) -> None:
    rows = _rows(20_000).astype(dtype)
    for given, k in ((rows, 20), (_rows(900, 40).astype(dtype), 300)):
        fit = rc.large_kmeans(given, k, seed=0)
        fit.predict(given), fit.nearest(given, 2), fit.nearest_rows(given)
    rc.pam(rows[:50], 3).nearest(rows, 2)
    distances_to_all(in_memory(given).shard, fit._model.transform, fit._model.codebook, dtype)


def _sparse(dtype: type) -> None:
    rows = csr_array(_rows().astype(dtype))
    fit = rc.large_kmeans(rows, 3, metric="cosine", seed=0)
    fit.nearest(rows, 2), fit.nearest_rows(rows)


def _trees() -> None:
    for method in ("single", "average"):
        rc.cophenetic(tree := rc.hclust(_distances(), method))
    rc.cutree(tree, 3), tree.coef(), rc.agnes(_rows()), rc.diana(_rows())


def _metrics() -> None:
    for method in ("euclidean", "canberra", "pearson", "kendall"):
        rc.get_dist(_rows(), method)
    rc.daisy(rc.data("flower")), rc.daisy(_rows(gaps=True)), rc.as_dist(_distances(square=True))
    rc.scale(rc.data("USArrests")), rc.scale(_rows()), rc.prcomp(_rows())


def _quality() -> None:
    labels = np.arange(60) % 3 + 1
    for given in (_distances(), _distances(square=True)):
        rc.silhouette(labels, given), rc.cluster_stats(given, labels)
    for metric, gaps in (("euclidean", False), ("euclidean", True), ("canberra", False)):
        rc.silhouette(labels, data=_rows(gaps=gaps), metric=metric)
    rc.clusGap(_rows(), rc.kmeans, 3, B=2, verbose=False)
    rc.get_clust_tendency(_rows(), 10, graph=False)


def _mixtures() -> None:
    rc.Mclust(_rows(), 2, "VVV")


def _other_partitions() -> None:
    for given in (_rows(), _distances(), _distances(square=True)):
        rc.fanny(given, 2), rc.dbscan(given, 1.5, 4), rc.kNNdist(given, 2)
    rc.fanny(_rows(), 2, metric="SqEuclidean"), rc.dbscan(_rows(), 1.5, MinPts=4, method="raw")
    rc.clusplot(_rows(), np.arange(60) % 3 + 1)


def _votes() -> None:
    for method in ("kmeans", "average"):
        rc.NbClust(_rows(), method=method, max_nc=4, index="alllong")


def _tanglements() -> None:
    trees = rc.dendlist(rc.hclust(_distances()), rc.hclust(_distances(), "single"))
    rc.untangle(trees, method="step2side"), rc.cor_bakers_gamma(trees), rc.cor_cophenetic(trees)
    rc.cut(rc.reorder(trees[0], np.arange(60)), 2), str(trees[0])


def _base_r() -> None:
    rc.read_csv(io.StringIO("x\n1.5"))
    rc.runif(1), rc.rnorm(1), rc.sample_int(9)
    for replace in (False, True):
        rc.sample_int(300, replace=replace, prob=np.ones(300))


# Between them they call every kernel. The slowest to compile come first.
JOBS: tuple[Callable[[], None], ...] = (
    _mixtures,
    *(partial(_clara, gaps) for gaps in (False, True)),
    partial(_clara, False, "jaccard"),
    *(partial(_pam, partial(_rows, gaps=gaps), False) for gaps in (False, True)),
    *(partial(_pam, partial(_distances, square=square), True) for square in (False, True)),
    *(partial(_large_kmeans, dtype) for dtype in (np.float64, np.float32)),
    *(
        partial(job, dtype)
        for job in (_around_a_fit, _sparse)
        for dtype in (np.float64, np.float32)
    ),
    *(partial(_kmeans, name) for name in ("Hartigan-Wong", "Lloyd", "MacQueen")),
    *(
        _clara_of_a_file,
        _large_clara,
        _trees,
        _metrics,
        _quality,
        _other_partitions,
        _votes,
        _tanglements,
        _base_r,
    ),
)


def compile_for(job: Callable[[], None]) -> None:
    """Run `job` without the interpreter."""
    Kernel.patience = 0
    with (
        warnings.catch_warnings(action="ignore"),
        redirect_stdout(None),
        rc.options(progress=False),
    ):
        job()


def main() -> None:
    """Run all the jobs, and say where the code was kept."""
    argparse.ArgumentParser("python -m rcluster.precompile", description=__doc__).parse_args()
    warnings.filterwarnings("ignore", "A worker stopped")  # joblib renews those that have grown
    workers = joblib.Parallel(n_jobs=-1, batch_size=1, return_as="generator")
    finished = workers(map(joblib.delayed(compile_for), JOBS))
    list(tqdm(finished, "compiling", len(JOBS), leave=False, disable=None))
    if not (saved := cache.files.saved()):
        folders = " or ".join(map(str, cache.files.folders))
        raise SystemExit(f"Nothing could be written to {folders}; set NUMBA_CACHE_DIR to a folder.")
    print(f"{len(saved)} compiled kernels are in {saved[-1].parent}")


if __name__ == "__main__":
    main()
