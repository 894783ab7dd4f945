"""Rows that stay on Dask's workers, one shard for each chunk. Only arguments and totals travel."""

import functools
import weakref
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from typing import Any, TypeVar

import dask
import numpy as np
from dask.base import get_scheduler
from dask.delayed import delayed
from numpy.typing import NDArray

from rcluster._algorithms.shards.local import ArrayReader, working_type
from rcluster._algorithms.shards.source import Shard
from rcluster._runtime.arrays import Floats
from rcluster._runtime.memory import available_bytes
from rcluster._runtime.threads import on_this_thread
from rcluster._sources import keeping
from rcluster._sources.files import fingerprint

_Result = TypeVar("_Result")

_MERGED_AT_ONCE = 16


class _Cache:
    """A shard's cache, which never travels: on another worker it starts empty."""

    def __init__(self, *_beside: Any) -> None:
        self.entries: dict[str, Any] = {}
        self.fingerprint: tuple[int, int] | None = None
        self.rows: weakref.ref[Any] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Cache, ()


class DaskSource:
    """The rows of a Dask array whose chunks have known sizes and hold whole rows."""

    is_in_memory = False

    def __init__(self, array: Any, weights: Floats) -> None:
        self.shape, self.dtype = array.shape, working_type(array.dtype)
        client = getattr(get_scheduler(), "__self__", None)
        workers = {} if client is None else _workers(client)
        limits = [worker["memory_limit"] for worker in workers.values()]
        capacity = sum(limits) if limits and all(limits) else available_bytes()
        is_kept = array.nbytes <= keeping.SHARE_OF_MEMORY * capacity
        self.array = array.persist() if is_kept else array
        # A kept chunk draws its cache to its worker. Others are made where their cache is.
        self._client: Any = None if is_kept else client
        sizes = np.array(array.chunks[0])
        chunks, offsets = self.array.to_delayed()[sizes > 0, 0], (sizes.cumsum() - sizes)[sizes > 0]
        caches = [delayed(_Cache)(chunk if is_kept else None) for chunk in chunks]
        homes = [] if is_kept else [*islice(cycle(workers), len(caches))]
        self._caches = self._started(caches, homes) if homes else dask.persist(caches)[0]
        parts = np.split(weights, offsets[1:])
        placed = [
            delayed(_beside)(delayed(part, traverse=False), cache) if weights.size else part
            for part, cache in zip(parts, self._caches, strict=True)
        ]
        weightless = np.cumsum([0, *(np.count_nonzero(part == 0) for part in parts[:-1])])
        places = map(_Place, offsets.tolist(), weightless.tolist())
        (placed,) = dask.persist(placed)
        self._shards = list(zip(chunks, places, self._caches, placed, strict=True))

    def fold(self, task: Callable[..., _Result], merge: Any, *args: Any) -> _Result:
        """Run `task` on every chunk, and merge the results in a tree."""
        job = delayed(_Job(task, args), traverse=False)
        # The second name keeps the started tasks alive; Dask drops those that nothing refers to.
        results = _started = self._started(
            [delayed(_run)(job, *shard) for shard in self._shards], self._homes()
        )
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

    def weighted(self, weights: Floats) -> "DaskSource":
        """Return the same rows under other `weights`."""
        return DaskSource(self.array, weights)

    def _homes(self) -> list[str | None]:
        """Return the worker that holds each cache, if it matters and there is one."""
        if self._client is None:
            return []
        holders = self._client.who_has(self._client.futures_of(self._caches))
        return [min(holders.get(cache.key, ()), default=None) for cache in self._caches]

    def _started(self, tasks: list[Any], homes: Sequence[str | None]) -> list[Any]:
        """Start each task, and all that it needs, on its home unless that is lost or overworked."""
        tasks = list(tasks)
        for home in {*homes} - {None}:
            own = [number for number, each in enumerate(homes) if each == home]
            placement = {"workers": [home], "allow_other_workers": True}
            started = self._client.persist([tasks[number] for number in own], **placement)
            for number, task in zip(own, started, strict=True):
                tasks[number] = task
        return tasks


class _Place:
    """Where a chunk lies among the rows, in a form that Dask does not look inside."""

    def __init__(self, offset: int, weightless_before: int) -> None:
        self.offset, self.weightless_before = offset, weightless_before


class _Job:
    """A task and its arguments, in a form that Dask does not look inside."""

    def __init__(self, task: Callable[..., Any], args: tuple[Any, ...]) -> None:
        self.task, self.args = task, args


def _workers(client: Any) -> dict[str, Any]:
    """Describe the cluster's workers, of which there may be none until it is given work."""
    return client.scheduler_info(-1)["workers"]


def _beside(value: Any, _neighbour: Any) -> Any:
    return value


def _run(
    job: _Job, rows: NDArray[Any], place: _Place, cache: _Cache, weights: Floats, *carried: Any
) -> Any:
    # The very same array, kept by its worker, needs no second look.
    is_known = cache.rows is not None and cache.rows() is rows
    found = cache.fingerprint if is_known else fingerprint(rows)
    if cache.fingerprint not in (None, found):
        raise ValueError(
            "Dask gave other rows, or another order, when it made a chunk again, as it can after "
            "a shuffle; save the rows first (to_parquet), and cluster what was saved"
        )
    cache.fingerprint, cache.rows = found, weakref.ref(rows)
    shard = Shard(ArrayReader(rows), place.offset, weights, cache.entries, place.weightless_before)
    with on_this_thread():
        return job.task(shard, *job.args, *carried)
