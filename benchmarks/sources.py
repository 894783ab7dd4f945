"""large_kmeans and clara on files and on Dask, beside the same rows in memory."""

import pickle
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import rcluster as rc
from benchmarks.timing import duration, header, row
from benchmarks.workloads import blobs, embeddings

ITERATIONS = 10
CAP = 800 * 10**6
_CAPPED = """
import pickle, psutil, resource, sys, warnings
import rcluster as rc
# The limit counts address space, much of which the libraries reserve and never touch.
used = psutil.Process().memory_info()
resource.setrlimit(resource.RLIMIT_DATA, [{cap} + used.data - (used.rss - used.shared)] * 2)
warnings.simplefilter("ignore")
path = sys.argv[1]
fit, medoids = rc.large_kmeans(path, 100, iter_max=5, seed=0), rc.clara(path, 10).i_med
pickle.dump((fit.centers, fit.cluster, medoids), sys.stdout.buffer)
"""


def files() -> Iterator[str]:
    """Time each format from a warm page cache, against decoding it once and then fitting."""
    import h5py
    import pandas as pd
    import zarr

    from rcluster._sources.opening import open_rows

    x = embeddings(500_000, 128, 0)
    yield header("500,000 x 128, k = 1,000", "Time", "Decoding once", "Ratio", "Target")

    def fit(source: object) -> rc.Kmeans:
        return rc.large_kmeans(source, 1000, init=x[:1000], iter_max=ITERATIONS, tol=0)

    in_memory, expected = _best(lambda: fit(x))
    yield row("in memory", duration(in_memory), "", "", "")
    with tempfile.TemporaryDirectory() as name, h5py.File(Path(name, "x.h5"), "w") as file:
        folder = Path(name)
        np.save(folder / "x.npy", x)
        pd.DataFrame(x).rename(columns=str).to_parquet(folder / "x.parquet", row_group_size=50_000)
        for label, source in {
            "`.npy`": folder / "x.npy",
            "Zarr, zstd": zarr.create_array(folder / "x.zarr", data=x, chunks=(20_000, 128)),
            "HDF5, lzf": file.create_dataset("x", data=x, chunks=(10_000, 128), compression="lzf"),
            "Parquet, snappy": folder / "x.parquet",
        }.items():
            seconds, result = _best(lambda source=source: fit(source))
            assert result.centers.to_numpy().tobytes() == expected.centers.to_numpy().tobytes()
            shard = open_rows(source, "x").source.shard
            one_pass, _ = _best(lambda s=shard: s.each_block(lambda _: 0, max, 0, by_rows=True))
            ratio = (one_pass + in_memory) / seconds
            target = "0.8x" + " (missed)" * (ratio < 0.8)
            yield row(label, duration(seconds), duration(one_pass), f"{ratio:.2f}x", target)


def capped() -> Iterator[str]:
    """Cluster a file five times the size of an enforced cap on private memory (Linux)."""
    n, p = 8_000_000, 128
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "x.npy")
        x = np.lib.format.open_memmap(path, "w+", np.float32, (n, p))
        piece = blobs(100_000, p, 100, 0).astype(np.float32)
        for number, start in enumerate(range(0, n, len(piece))):
            x[start : start + len(piece)] = piece + np.float32(number / 100)
        x.flush()
        rc.clara(x[:5000], 2)  # compiling is not what the cap is about
        fit = _quietly(lambda: rc.large_kmeans(np.asarray(x), 100, iter_max=5, seed=0))
        medoids = rc.clara(np.asarray(x), 10, keep_data=False).i_med
        started = time.perf_counter()
        output = subprocess.check_output([sys.executable, "-c", _CAPPED.format(cap=CAP), path])
        seconds = time.perf_counter() - started
    centres, labels, found = pickle.loads(output)
    assert centres.equals(fit.centers)
    assert np.array_equal(labels, fit.cluster)
    assert (found == medoids).all()
    yield (
        f"A file of {n * p * 4 / 1e9:.1f} GB under a cap of {CAP / 1e9:.1f} GB: `large_kmeans` and "
        f"`clara` took {seconds:.0f} s and gave the in-memory results."
    )


def dask() -> Iterator[str]:
    """Race dask-ml on one cluster of two single-threaded workers, with the rows already on it."""
    import dask.array as da
    from dask_ml.cluster import KMeans
    from distributed import Client, LocalCluster, wait

    yield header(
        "Rows on Dask", "dask-ml", "Ours", "Ratio", "Target", "In memory", "Sent each iteration"
    )
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        for x, k in ((blobs(4_000_000, 10, 50, 0), 50), (embeddings(400_000, 128, 0), 1000)):
            rows = da.from_array(x, chunks=(len(x) // 8, -1)).persist()
            wait(rows)
            client.rebalance()
            same_work = {"init": x[:k], "tol": 0}

            def ours(
                source: object, iterations: int = ITERATIONS, k=k, same_work=same_work
            ) -> rc.Kmeans:
                return rc.large_kmeans(source, k, iter_max=iterations, **same_work)

            theirs, _ = _best(
                lambda k=k, w=same_work, rows=rows: KMeans(k, max_iter=ITERATIONS, **w).fit(rows)
            )
            seconds, fit = _best(lambda rows=rows, ours=ours: ours(rows))
            in_memory, expected = _best(lambda x=x, ours=ours: ours(x))
            assert fit.centers.equals(expected.centers)
            short, long = (
                _loopback_bytes(lambda n=n, rows=rows, ours=ours: ours(rows, n)) for n in (2, 12)
            )
            target = "3x" + " (missed)" * (theirs < 3 * seconds)
            times = duration(theirs), duration(seconds), f"{theirs / seconds:.1f}x", target
            sent = f"{(long - short) / 10 / 1e6:.2f} MB"
            yield row(_shape(x, k), *times, duration(in_memory), sent)


def growth() -> Iterator[str]:
    """Time large_kmeans, and trace its memory, at one size and at ten times that."""
    import tracemalloc

    yield header("`large_kmeans`, 20 iterations", "Time", "Memory beside the rows")
    for make, n, k in (
        (lambda n: blobs(n, 10, 50, 0), 10**6, 50),
        (lambda n: embeddings(n, 128, 0), 10**5, 1000),
    ):
        for x in (make(n), make(10 * n)):
            seconds, _ = _best(lambda x=x, k=k: rc.large_kmeans(x, k, iter_max=20, tol=0, seed=0))
            tracemalloc.start()
            _quietly(lambda x=x, k=k: rc.large_kmeans(x, k, iter_max=3, seed=0))
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            yield row(_shape(x, k), duration(seconds), f"{peak / 1e6:.0f} MB")


def _shape(x: np.ndarray, k: int) -> str:
    return f"{len(x):,} x {x.shape[1]}, k = {k:,}"


def _quietly(call: Callable[[], object]):
    with warnings.catch_warnings(action="ignore"):
        return call()


def _best(call: Callable[[], object]):
    """Return the better time of two calls, and the result."""
    times = []
    for _ in range(2):
        started = time.perf_counter()
        result = _quietly(call)
        times.append(time.perf_counter() - started)
    return min(times), result


def _loopback_bytes(call: Callable[[], object]) -> int:
    import psutil

    before = psutil.net_io_counters(pernic=True)["lo"].bytes_sent
    _quietly(call)
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent - before
