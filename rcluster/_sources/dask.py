"""Rows that stay on Dask's workers, one shard for each chunk. Only arguments and totals travel."""

import functools
import zlib
from collections.abc import Callable
from typing import Any, TypeVar

import dask
import numpy as np
from dask.base import get_scheduler
from dask.delayed import delayed
from numpy.typing import NDArray

from rcluster._algorithms.sources.memory import ArrayReader, working_type
from rcluster._algorithms.sources.shards import Shard
from rcluster._runtime.arrays import Floats
from rcluster._runtime.memory import available_bytes
from rcluster._runtime.threads import on_this_thread

_Result = TypeVar("_Result")

_MERGED_AT_ONCE = 16
_ROWS_IN_FINGERPRINT = 64
_SHARE_OF_MEMORY = 1 / 3  # rows that fit in this much are kept, rather than made again each pass


class _Cache:
    """A shard's cache, which never travels: on another worker it starts empty."""

    def __init__(self, *_beside: Any) -> None:
        self.entries: dict[str, Any] = {}
        self.fingerprint: int | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Cache, ()


class DaskSource:
    """The rows of a Dask array whose chunks have known sizes and hold whole rows."""

    is_in_memory = False

    def __init__(self, array: Any, weights: Floats) -> None:
        self.shape, self.dtype = array.shape, working_type(array.dtype)
        is_kept = array.nbytes <= _SHARE_OF_MEMORY * _capacity()
        self.array = array.persist() if is_kept else array
        sizes = np.array(array.chunks[0])
        chunks, offsets = self.array.to_delayed()[sizes > 0, 0], (sizes.cumsum() - sizes)[sizes > 0]
        # Making a cache from its chunk places it on the chunk's worker.
        caches = [delayed(_Cache)(chunk if is_kept else None) for chunk in chunks]
        placed = [
            delayed(_beside)(delayed(weights[a : a + size], traverse=False), cache)
            if weights.size
            else weights
            for a, size, cache in zip(offsets, sizes[sizes > 0], caches, strict=True)
        ]
        caches, placed = dask.persist(caches, placed)
        self._shards = list(zip(chunks, offsets.tolist(), caches, placed, strict=True))

    def fold(self, task: Callable[..., _Result], merge: Any, *args: Any) -> _Result:
        """Run `task` on every chunk, and merge the results in a tree."""
        job = delayed(_Job(task, args), traverse=False)
        results = [delayed(_run)(job, *shard) for shard in self._shards]
        while len(results) > 1:
            groups = range(0, len(results), _MERGED_AT_ONCE)
            results = [
                delayed(functools.reduce)(merge, results[i : i + _MERGED_AT_ONCE]) for i in groups
            ]
        return results[0].compute(optimize_graph=False)

    def chain(self, task: Callable[..., _Result], carried: _Result, *args: Any) -> _Result:
        """Run ``task(shard, *args, carried)`` on the chunks in order, each result carried on."""
        job = delayed(_Job(task, args), traverse=False)
        result = delayed(carried, traverse=False)
        for shard in self._shards:
            result = delayed(_run)(job, *shard, result)
        return result.compute(optimize_graph=False)


class _Job:
    """A task and its arguments, in a form that Dask does not look inside."""

    def __init__(self, task: Callable[..., Any], args: tuple[Any, ...]) -> None:
        self.task, self.args = task, args


def _capacity() -> int:
    client = getattr(get_scheduler(), "__self__", None)
    if client is None:
        return available_bytes()
    return sum(
        worker["memory_limit"] or 0 for worker in client.scheduler_info(-1)["workers"].values()
    )


def _beside(value: Any, _neighbour: Any) -> Any:
    return value


def _run(
    job: _Job, rows: NDArray[Any], offset: int, cache: _Cache, weights: Floats, *carried: Any
) -> Any:
    fingerprint = zlib.crc32(rows[:: 1 + len(rows) // _ROWS_IN_FINGERPRINT].tobytes())
    if cache.fingerprint not in (None, fingerprint):
        raise ValueError(
            "Dask gave other rows, or another order, when it made a chunk again, as it can after "
            "a shuffle; save the rows first (to_parquet), and cluster what was saved"
        )
    cache.fingerprint = fingerprint
    with on_this_thread():
        return job.task(
            Shard(ArrayReader(rows), offset, weights, cache.entries), *job.args, *carried
        )
