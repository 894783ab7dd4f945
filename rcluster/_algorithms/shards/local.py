"""The simplest source: one shard, in this process."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.shards.source import Shard, Source
from rcluster._algorithms.shards.sparse_rows import SparseRows
from rcluster._runtime.arrays import Floats, Ints

_Result = TypeVar("_Result")

_UNWEIGHTED = np.empty(0)


def working_type(*dtypes: Any) -> np.dtype[Any]:
    """Return the type that kernels read: float32 if all `dtypes` are short floats, else float64."""
    is_short = all(dtype.kind == "f" and dtype.itemsize <= 4 for dtype in dtypes)
    return np.dtype(np.float32 if is_short else np.float64)


class ArrayReader(NamedTuple):
    """Reads a matrix, which may be mapped from a file, without a copy where its type allows."""

    array: NDArray[Any]
    edges: None = None
    picks_rows: bool = True

    @property
    def shape(self) -> Any:
        """The numbers of rows and variables."""
        return self.array.shape

    def read(self, rows: slice | Ints) -> NDArray[Any]:
        """Return `rows`."""
        return np.asarray(self.array[rows], working_type(self.array.dtype))


class TensorReader(NamedTuple):
    """Reads a matrix of torch, on any device."""

    tensor: Any
    edges: None = None
    picks_rows: bool = True

    @property
    def shape(self) -> Any:
        """The numbers of rows and variables."""
        return tuple(self.tensor.shape)

    def read(self, rows: slice | Ints) -> NDArray[Any]:
        """Return `rows`."""
        part = self.tensor[rows].cpu()
        return np.asarray(
            part.float() if part.is_floating_point() and part.itemsize <= 4 else part.double()
        )


class LocalSource(NamedTuple):
    """A source of one shard."""

    shard: Shard
    dtype: np.dtype[Any]
    is_in_memory: bool

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and variables."""
        return self.shard.reader.shape

    def fold(self, task: Callable[..., _Result], merge: Any, *args: Any) -> _Result:
        """Run `task` on the shard."""
        return task(self.shard, *args)

    def chain(self, task: Callable[..., _Result], carried: _Result, *args: Any) -> _Result:
        """Run `task` on the shard."""
        return task(self.shard, *args, carried)

    def weighted(self, weights: Floats) -> "LocalSource":
        """Return the same rows under other `weights`."""
        return self._replace(shard=replace(self.shard, weights=weights, cache={}))


def in_memory(rows: NDArray[Any] | SparseRows, weights: Floats = _UNWEIGHTED) -> LocalSource:
    """Make a source of a matrix."""
    reader = rows if isinstance(rows, SparseRows) else ArrayReader(rows)
    return LocalSource(Shard(reader, weights=weights), working_type(rows.dtype), True)


def is_sparse_source(source: Source) -> bool:
    """Tell whether the rows are `SparseRows`."""
    return isinstance(source, LocalSource) and source.shard.is_sparse
