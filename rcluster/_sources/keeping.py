"""Decoding a file once, as far as memory allows, for work that passes over it many times."""

import threading
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.shards.local import LocalSource, in_memory
from rcluster._algorithms.shards.source import Block, Reader, Source
from rcluster._runtime.memory import available_bytes

SHARE_OF_MEMORY = 1 / 3  # of what is free, that rows may be kept in
_WORKING_BYTES = 100  # for each row, once it is in memory


class KeepingReader:
    """Keeps the blocks that it reads, until they fill `room` bytes."""

    def __init__(self, reader: Reader, room: float) -> None:
        self.shape, self.edges, self.picks_rows = reader.shape, reader.edges, reader.picks_rows
        self._reader, self._room, self._lock = reader, room, threading.Lock()
        self._kept: dict[tuple[int, int], NDArray[Any]] = {}

    def read(self, rows: Any) -> NDArray[Any]:
        """Return `rows`."""
        if not isinstance(rows, slice):
            return self._reader.read(rows)
        if (block := self._kept.get(key := (rows.start, rows.stop))) is None:
            block = self._reader.read(rows)
            with self._lock:
                if block.nbytes <= self._room:
                    self._kept[key], self._room = block, self._room - block.nbytes
        return block


def fits_in_memory(source: Source, copies: int = 1) -> bool:
    """Tell whether so many `copies` of the rows may be kept, and worked on."""
    n, p = source.shape
    size = n * (copies * p * source.dtype.itemsize + _WORKING_BYTES)
    return size <= SHARE_OF_MEMORY * available_bytes()


def kept(source: Source) -> Source:
    """Return a file's rows in memory if they fit, and else as `keeping_some` does."""
    if (
        isinstance(source, LocalSource)
        and source.shard.reader.edges is not None
        and fits_in_memory(source)
    ):
        return in_memory(decoded(source), source.shard.weights)
    return keeping_some(source)


def keeping_some(source: Source) -> Source:
    """Have a file that is decoded in blocks keep as many as there is room for."""
    if not isinstance(source, LocalSource) or source.shard.reader.edges is None:
        return source
    reader = KeepingReader(source.shard.reader, SHARE_OF_MEMORY * available_bytes())
    return source._replace(shard=replace(source.shard, reader=reader))


def decoded(source: LocalSource, order: Literal["C", "F"] = "C") -> NDArray[Any]:
    """Read all the rows, in parallel."""
    rows = np.empty(source.shape, source.dtype, order)

    def copy(block: Block) -> int:
        rows[block.span] = block.rows
        return 0

    source.shard.each_block(copy, max, 100 * source.shape[1])
    return rows
