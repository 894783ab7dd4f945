"""Races of large_kmeans against scikit-learn, its Intel extension, faiss and SuperKMeans.

Each peer runs in a process of its own, so that it gets its own best BLAS and leaves no threads
spinning. Every time includes labelling all the rows, and every objective is recomputed here.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import rcluster as rc
from benchmarks import workloads
from benchmarks.timing import Race

ITERATIONS = 20
PEERS = ("scikit-learn", "intelex", "faiss", "SuperKMeans f32", "SuperKMeans sq8")
# faiss bundles an OpenBLAS that does not recognise new processors, so it is told which kernel.
_ENVIRONMENTS = {"faiss": ({"OPENBLAS_CORETYPE": "SkylakeX"}, {"OPENBLAS_CORETYPE": "Haswell"})}


def inputs(seed: int) -> Iterator[tuple[str, np.ndarray, int, float]]:
    """Yield each input with its k and its target."""
    yield "blobs", workloads.blobs(1_000_000, 10, 50, seed), 50, 4
    yield "pixels", workloads.pixels(), 64, 4
    yield "patches", workloads.patches(), 512, 2
    yield "embeddings", workloads.embeddings(200_000, 128, seed), 1000, 3
    yield "embeddings", workloads.embeddings(100_000, 768, seed), 1000, 2
    yield "tokens", workloads.tokens(), 512, 2
    yield "noise", workloads.noise(200_000, 128, seed), 1000, 2


def same_work(_r: object, seed: int) -> Iterator[Race]:
    """Race 20 iterations on all the rows, from the same start where the peer takes one."""
    for name, x, k, target in inputs(seed):
        yield _same_work(name, x, k, target, seed, PEERS)


def other_shapes(_r: object, seed: int) -> Iterator[Race]:
    """Race the same work on shapes at the edges, against scikit-learn and its extension."""
    for n, p, k in (
        (1_000_000, 10, 3),
        (100_000, 512, 3),
        (100_000, 32, 10_000),
        (1_000_000, 2, 20),
        (500_000, 2, 2000),
        (30_000, 1536, 100),
        (5000, 20, 8),
    ):
        x = workloads.blobs(n, p, 30, seed).astype(np.float32 if p > 20 else np.float64)
        yield _same_work("blobs", x, k, None, seed, PEERS[:2])


def fresh_shapes(_r: object, seed: int) -> Iterator[Race]:
    """Race the same work on further narrow and wide rows, against all the peers."""
    yield _same_work("blobs", workloads.blobs(600_000, 14, 40, seed), 40, 4, seed, PEERS)
    yield _same_work("blobs", workloads.blobs(800_000, 6, 25, seed), 90, 4, seed, PEERS)
    yield _same_work("embeddings", workloads.embeddings(60_000, 512, seed), 700, 2, seed, PEERS)


def defaults(_r: object, seed: int) -> Iterator[Race]:
    """Race default settings over five seeds; our mean objective must be no worse."""
    x = workloads.blobs(1_000_000, 10, 50, seed)
    for peer, options, target in (
        ("KMeans", {}, 5),
        ("MiniBatchKMeans", {"algorithm": "minibatch"}, 3),
    ):
        theirs = np.mean([_run_peer(peer, x, 50, s) for s in range(5)], axis=0)
        ours = np.mean([_run_ours(x, 50, seed=s, **options) for s in range(5)], axis=0)
        task = f"blobs, k = 50, defaults; objective {ours[1] / theirs[1] - 1:+.2%}"
        yield Race(task, f"`{peer}`", theirs[0], ours[0], target, ours[1] <= theirs[1])


def shortcuts(_r: object, seed: int) -> Iterator[Race]:
    """Race to the objective of the peers' defaults, which sample rows or cluster in two levels."""
    for name, x, k, _ in inputs(seed):
        for peer in ("faiss defaults", "SuperKMeans defaults"):
            their_seconds, goal = _run_peer(peer, x, k, seed)
            ways = [{"algorithm": "minibatch", "iter_max": n} for n in (5, 10, 20, 300)]
            ways += [{"iter_max": n} for n in (1, 2, 3, 5, 10, 20, 300)]
            runs = (_run_ours(x, k, seed=seed, **options) for options in ways)
            seconds, objective = next((run for run in runs if run[1] <= goal), (np.inf, np.inf))
            task = f"{name} {len(x):,} x {x.shape[1]}, to the peer's objective"
            yield Race(task, peer, their_seconds, seconds, 1, objective <= goal)


def _same_work(
    name: str, x: np.ndarray, k: int, target: float | None, seed: int, peers: tuple[str, ...]
) -> Race:
    drawn = x[np.random.default_rng(seed).choice(len(x), 4 * k, replace=False)]
    start = drawn[np.sort(np.unique(drawn, axis=0, return_index=True)[1])[:k]]
    results = {peer: _run_peer(peer, x, k, start) for peer in peers}
    seconds, objective = _run_ours(x, k, init=start, iter_max=ITERATIONS, tol=0)
    fastest, reference = min(results, key=results.get), results["scikit-learn"][1]
    task = (
        f"{name} {len(x):,} x {x.shape[1]}, k = {k:,}; objective {objective / reference - 1:+.4%}"
    )
    return Race(
        task, fastest, results[fastest][0], seconds, target, objective <= reference * 1.0001
    )


def _objective(x: np.ndarray, centres: np.ndarray, labels: np.ndarray) -> float:
    pieces = (slice(start, start + 10_000) for start in range(0, len(x), 10_000))
    return sum(np.square(x[piece].astype(float) - centres[labels[piece]]).sum() for piece in pieces)


def _best_time(fit, x: np.ndarray) -> tuple[float, float]:
    """Return the best of three times, or of two if they are long, and the objective."""
    times = []
    while len(times) < 3 and sum(times[1:]) < 2 and sum(times) < 15:
        started = time.perf_counter()
        centres, labels = fit()
        times.append(time.perf_counter() - started)
    return min(times), _objective(x, centres, labels)


def _run_ours(x: np.ndarray, k: int, **options: object) -> tuple[float, float]:
    def fit() -> tuple[np.ndarray, np.ndarray]:
        result = rc.large_kmeans(x, k, **options)
        return result.centers.to_numpy(), result.cluster - 1

    with warnings.catch_warnings(action="ignore"):
        fit()
        return _best_time(fit, x)


def _run_peer(peer: str, x: np.ndarray, k: int, start: np.ndarray | int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        job = Path(folder, "job")
        job.write_bytes(pickle.dumps((peer, x, k, start)))
        command = [sys.executable, "-m", __name__, str(job)]
        runs = [
            subprocess.run(command, env=os.environ | extra, capture_output=True, check=not extra)
            for extra in _ENVIRONMENTS.get(peer.split()[0], ({},))
        ]
    return min(tuple(map(float, run.stdout.split()[-2:])) for run in runs if run.returncode == 0)


def _peer_fit(peer: str, x: np.ndarray, k: int, start: np.ndarray | int):
    """Return a function that fits; `start` is the first centres, or for defaults a seed."""
    single, is_default = np.ascontiguousarray(x, np.float32), isinstance(start, int)
    if peer.startswith("faiss"):
        import faiss

        def fit():
            same = {"niter": ITERATIONS, "max_points_per_centroid": len(x)}
            model = faiss.Kmeans(x.shape[1], k, **({} if is_default else same))
            model.train(single, init_centroids=None if is_default else start.astype(np.float32))
            return model.centroids, model.assign(single)[1]

    elif peer.startswith("SuperKMeans"):
        from superkmeans import SuperKMeans

        def fit():
            same = {"hierarchical": False, "quantizer": peer.split()[1], "iters": ITERATIONS}
            same |= {
                "sampling_fraction": 1.0,
                "max_points_per_cluster": len(x),
                "early_termination": False,
            }
            model = SuperKMeans(k, x.shape[1], **({} if is_default else same))
            centres = model.train(single)
            return centres, model.assign(single, centres)

    else:
        import importlib

        cluster = importlib.import_module(
            "sklearnex.cluster" if peer == "intelex" else "sklearn.cluster"
        )

        def fit():
            if is_default:
                model = getattr(cluster, peer)(k, random_state=start).fit(x)
            else:
                model = cluster.KMeans(k, init=start, n_init=1, max_iter=ITERATIONS, tol=0).fit(x)
            return model.cluster_centers_, model.labels_

    return fit


if __name__ == "__main__":
    job = pickle.loads(Path(sys.argv[1]).read_bytes())
    print(*_best_time(_peer_fit(*job), job[1]))
