"""Races of what comes before and after a fit of k-means, and of sparse rows."""

import copy
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import cluster, metrics, neighbors

import rcluster as rc
from benchmarks import workloads
from benchmarks.timing import Race, duration, header, row, seconds
from rcluster import estimators


def _fitted(x: np.ndarray, k: int) -> tuple[rc.Kmeans, estimators.KMeans, cluster.KMeans]:
    """Return a fit, and both estimators with its centres."""
    with warnings.catch_warnings(action="ignore"):
        fit = rc.large_kmeans(x, k, init=x[:k], iter_max=2)
        ours, theirs = (
            kind(k, init=x[:k], max_iter=1).fit(x) for kind in (estimators.KMeans, cluster.KMeans)
        )
    ours.cluster_centers_ = theirs.cluster_centers_ = fit.centers.to_numpy(copy=True)
    return fit, ours, theirs


def _race(
    task: str, theirs: Callable, ours: Callable, target: float | None, peer: str = "scikit-learn"
) -> Race:
    """Race two calls, which agree if nearly all their values do: the peer's are in float32."""
    agrees = np.isclose(theirs(), ours(), rtol=1e-3, atol=1e-2).mean() > 0.99
    their_seconds = seconds(theirs)
    time.sleep(0.1)  # its threads spin for a while
    return Race(task, peer, their_seconds, seconds(ours), target, agrees)


def using_a_fit(_r: object, seed: int) -> Iterator[Race]:
    """Race the methods that take new rows."""
    for k, x in (
        (6, workloads.blobs(120_000, 10, 6, seed)),
        (4096, workloads.embeddings(40_000, 128, seed)),
    ):
        (fit, ours, theirs), shape = _fitted(x[:20_000], k), f"k = {k:,} x {x.shape[1]}"
        new = x[20_000:]
        for rows in (new[:1], new[:100], new):
            count = f"{len(rows):,} x {x.shape[1]}, k = {k:,}"
            reference = partial(theirs.predict, rows)
            yield _race(f"`fit.predict`, {count}", reference, lambda r=rows: fit.predict(r) - 1, 1)  # noqa: B023
            yield _race(f"`KMeans.predict`, {count}", reference, partial(ours.predict, rows), 1)
        for name, rows, target in (("score", new, 1.5), ("transform", new[:5000], 1)):
            calls = (partial(getattr(model, name), rows) for model in (theirs, ours))
            yield _race(f"`{name}`, {len(rows):,} rows, {shape}", *calls, target)
        yield _partial_fit(x, k, shape)

    index = neighbors.NearestNeighbors(algorithm="brute").fit(theirs.cluster_centers_)
    yield _race(
        f"`nearest`, m = 10, {len(new):,} rows, {shape}",
        lambda: index.kneighbors(new, 10)[1],
        lambda: fit.nearest(new, 10).cluster - 1,
        2,
    )
    yield _race(
        f"`nearest_rows`, {len(new):,} rows, {shape}",
        lambda: metrics.pairwise_distances_argmin(theirs.cluster_centers_, new),
        lambda: fit.nearest_rows(new)["row"].to_numpy(),
        2,
    )


def _partial_fit(x: np.ndarray, k: int, shape: str) -> Race:
    batches = np.split(x[8192 : 8192 + 20 * 1024], 20)

    def timed(kind: type) -> tuple[float, float]:
        started = kind(k, init=x[:k], n_init=1, random_state=0).partial_fit(x[:8192])

        def stream() -> object:
            model = copy.deepcopy(started)
            return [model.partial_fit(batch) for batch in batches][-1]

        return seconds(stream) / len(batches), -stream().score(x[-5000:])

    (theirs, goal), (ours, objective) = map(
        timed, (cluster.MiniBatchKMeans, estimators.MiniBatchKMeans)
    )
    task = f"`partial_fit`, 1,024 rows, {shape}; objective {objective / goal - 1:+.1%}"
    return Race(task, "scikit-learn", theirs, ours, 1, objective < 1.02 * goal)


def sparse(_r: object, seed: int) -> Iterator[Race]:
    """Race on TF-IDF: the same 10 iterations, the defaults, and the labels of new documents."""
    for n, p, k, words in ((100_000, 50_000, 100, 120), (300_000, 20_000, 20, 15)):
        x, shape = workloads.tf_idf(n, p, seed, words=words), f"TF-IDF {n:,} x {p:,}, k = {k}"
        start = x[np.flatnonzero(np.diff(x.indptr))[: 20 * k]].toarray().reshape(k, 20, p).mean(1)
        same = {"init": start, "max_iter": 10, "tol": 0}
        for task, kind, options, target in (
            ("10 iterations", "KMeans", same, 2),
            ("defaults", "KMeans", {"random_state": seed}, 2),
            ("`MiniBatchKMeans`", "MiniBatchKMeans", {"random_state": seed}, None),
        ):
            (theirs, peer), (ours, model) = (
                _timed_fit(getattr(module, kind)(k, **options), x)
                for module in (cluster, estimators)
            )
            excess = model.inertia_ / peer.inertia_ - 1
            task = f"{shape}, {task}; objective {excess:+.2%}"
            yield Race(task, "scikit-learn", theirs, ours, target, excess < 0.01)
        peer.cluster_centers_ = model.cluster_centers_
        yield _race(f"{shape}, `predict`", partial(peer.predict, x), partial(model.predict, x), 2)


def _timed_fit(model: object, x: object) -> tuple[float, object]:
    times = []
    while len(times) < 3 and sum(times) < 10:
        started = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):
            model.fit(x)
        times.append(time.perf_counter() - started)
    return min(times), model


def parquet(_r: object, seed: int) -> Iterator[Race]:
    """Race a fit of a file that fits in memory against reading it first."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.parquet")
        frame = pd.DataFrame(workloads.blobs(2_000_000, 10, 20, seed)).rename(columns=str)
        frame.to_parquet(path, row_group_size=250_000)
        for function, options in ((rc.clara, {"samples": 50}), (rc.large_kmeans, {"seed": 0})):
            labels = lambda x, f=function, o=options: f(x, 20, **o).cluster  # noqa: E731
            task = f"`{function.__name__}`, Parquet 2,000,000 x 10, k = 20"
            first = lambda f=labels: f(pd.read_parquet(path))  # noqa: E731
            yield _race(task, first, partial(labels, path), 0.8, "reading it first")


def around_memory() -> Iterator[str]:
    """Tabulate the time and the peak of allocated memory of each call, beside its input."""
    x, texts = workloads.blobs(2_000_000, 10, 8, 0), workloads.tf_idf(100_000, 50_000, 0)
    wide = workloads.blobs(200_000, 32, 50, 0).astype(np.float32)
    options = {"seed": 0, "iter_max": 1}
    with warnings.catch_warnings(action="ignore"):
        fit, many = rc.large_kmeans(x, 8, seed=0), rc.large_kmeans(wide, 4096, **options)
        calls = {
            "`nearest`, m = 5, 200,000 x 32, k = 4,096": partial(many.nearest, wide, 5),
            "`nearest_rows`, m = 5, the same": partial(many.nearest_rows, wide, 5),
            "`large_kmeans`, TF-IDF 100,000 x 50,000 (130 MB), k = 100, 10 iterations": partial(
                rc.large_kmeans, texts, 100, seed=0, iter_max=10
            ),
            "`silhouette`, 2,000 of 2,000,000 x 10": partial(
                rc.silhouette, fit, data=x, sample_size=2000
            ),
            "`nbclust`, the same, k up to 10": partial(
                rc.nbclust, x, rc.large_kmeans, sample_size=2000, seed=0
            ),
        }
        for k, seeded in ((4096, many), (16_384, rc.large_kmeans(wide, 16_384, **options))):
            calls[f"seeding and one iteration, 200,000 x 32, k = {k:,}"] = partial(
                rc.large_kmeans, wide, k, **options
            )
            calls[f"ten iterations from there, k = {k:,}"] = partial(
                rc.large_kmeans, wide, k, init=seeded.centers, iter_max=10, tol=0
            )
        yield header("Call", "Time", "Memory beside the rows")
        for name, call in calls.items():
            taken = seconds(call)
            tracemalloc.start()
            call()
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield row(name, duration(taken), f"{peak / 1e6:,.0f} MB")
