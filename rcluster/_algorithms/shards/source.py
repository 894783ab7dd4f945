"""Where the rows live, as far as the algorithms need to know.

A source is one or more shards of consecutive rows. Every pass over the data is a function of one
shard whose results merge exactly in any order, so no answer depends on how the rows are divided.
A shard's cache only saves work: a pass gives the same result with an empty one.
"""

import operator
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.shards.sparse_rows import SparseRows
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.threads import WORTH_THREADS, run_blocks

_Result = TypeVar("_Result")

VALUES_IN_BLOCK = 2**19
_FEWEST_IN_BLOCK, _ROWS_IN_WIDE_BLOCK = 512, 3072
_READ_COST, _DECODING_COST = 20, 100


class Reader(Protocol):
    """Rows that can be read a block at a time, from several threads."""

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and variables."""

    @property
    def edges(self) -> Ints | None:
        """Where the blocks that are best decoded whole begin and end; None if any rows will do."""

    @property
    def picks_rows(self) -> bool:
        """Whether single rows can be read without their blocks."""

    def read(self, rows: slice | Ints) -> NDArray[Any]:
        """Return float32 or float64 rows; by position only if it `picks_rows`."""


class Source(Protocol):
    """All the rows."""

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and variables."""

    @property
    def dtype(self) -> np.dtype[Any]:
        """Float32 or float64."""

    @property
    def is_in_memory(self) -> bool:
        """Whether the rows are in this process's memory, and so cheap to pass over."""

    def fold(
        self, task: Callable[..., _Result], merge: Callable[[_Result, _Result], _Result], *args: Any
    ) -> _Result:
        """Merge ``task(shard, *args)`` over the shards."""

    def chain(self, task: Callable[..., _Result], carried: _Result, *args: Any) -> _Result:
        """Run ``task(shard, *args, carried)`` on the shards in order, each result carried on."""

    def weighted(self, weights: Floats) -> "Source":
        """Return the same rows under other `weights`."""


class Block(NamedTuple):
    """Some consecutive rows of a shard."""

    rows: Any  # (m, p), float32 or float64: an array, or `SparseRows`
    weights: Floats  # empty if there are none
    span: slice  # within the shard
    first: int  # within the source


@dataclass
class Shard:
    """Consecutive rows of a source, the first of them being row `offset`."""

    reader: Reader
    offset: int = 0
    weights: Floats = field(default_factory=lambda: np.empty(0))
    cache: dict[str, Any] = field(default_factory=dict)
    weightless_before: int = 0  # how many of the source's earlier rows have no weight

    @property
    def is_sparse(self) -> bool:
        """Whether the blocks hold `SparseRows`."""
        return isinstance(self.reader, SparseRows)

    @property
    def width(self) -> int:
        """How many values a row stores."""
        return self.reader.width if isinstance(self.reader, SparseRows) else self.reader.shape[1]

    def each_block(
        self,
        task: Callable[[Block], _Result],
        merge: Callable[[_Result, _Result], _Result],
        row_cost: float,
        *,
        by_rows: bool = False,
        needs_rows: Callable[[slice], bool] = lambda _: True,
    ) -> _Result:
        """Merge `task` over the blocks, in parallel.

        With `by_rows` they are C-ordered. A block that is dear to read, and for which `needs_rows`
        is false, comes without its rows.
        """
        n, p, edges, lock = self.reader.shape[0], self.width, self.reader.edges, threading.Lock()
        merged: list[_Result] = []
        length = _block_length(p)

        def work(start: int, stop: int) -> None:
            skipped = edges is not None and not needs_rows(slice(start, stop))
            rows = self.reader.read(slice(start, start if skipped else stop))
            for first in range(start, stop, length):
                span = slice(first, min(first + length, stop))
                part = _as_compiled(rows[first - start : span.stop - start], by_rows)
                result = task(Block(part, self.weights[span], span, self.offset + first))
                with lock:
                    merged[:] = [merge(merged[0], result) if merged else result]

        def work_in_pieces(start: int, stop: int) -> None:
            for first in range(start, stop, length):
                work(first, min(first + length, stop))

        def work_by_edges(start: int, stop: int) -> None:
            for place in range(start, stop):
                work(*edges[place : place + 2].tolist())  # type: ignore[index]

        if edges is None:
            run_blocks(work_in_pieces, n, n * (row_cost + _READ_COST * p))
        else:
            cost = max(n * (row_cost + _DECODING_COST * p), WORTH_THREADS)
            run_blocks(work_by_edges, edges.size - 1, cost, reading=True)
        return merged[0]

    def in_order(self, length: int | None = None) -> Iterator[NDArray[Any]]:
        """Yield all the rows, at most `length` at a time."""
        n, edges = self.reader.shape[0], self.reader.edges
        length = length or _block_length(self.width)
        for start, stop in pairwise([*range(0, n, length), n] if edges is None else edges.tolist()):
            rows = self.reader.read(slice(start, stop))
            yield from (rows[first : first + length] for first in range(0, len(rows), length))


class Taken(NamedTuple):
    """Rows of a source, as they are stored."""

    positions: Ints
    rows: Any  # as in `Block`
    weights: Floats


def take(source: Source, positions: Ints) -> Taken:
    """Fetch the rows at the ascending `positions`, which may repeat, in one pass at most."""
    parts = source.fold(_take, operator.add, positions)
    if len(parts) == 1:
        return parts[0]
    parts.sort(key=lambda part: part.positions[:1].tolist())
    return Taken._make(map(np.concatenate, zip(*parts, strict=True)))


def side_by_side(columns: Sequence[NDArray[Any]], dtype: np.dtype[Any]) -> NDArray[Any]:
    """Copy `columns` into a matrix that is laid out like some rows of a longer frame."""
    longer = np.empty((len(columns), len(columns[0]) + 1), dtype)
    return np.stack(columns, out=longer[:, :-1], casting="unsafe").T


def _take(shard: Shard, wanted: Ints) -> list[Taken]:
    def within(first: int, count: int) -> Ints:
        return wanted[wanted.searchsorted(first) : wanted.searchsorted(first + count)] - first

    def taken(rows: NDArray[Any], places: Ints, weights: Floats, first: int) -> list[Taken]:
        weights = weights[places] if weights.size else np.ones(len(rows))
        return [Taken(first + places, _as_compiled(rows, by_rows=True), weights)]

    def from_block(block: Block) -> list[Taken]:
        places = within(block.first, len(block.rows))
        return taken(block.rows[places], places, block.weights, block.first)

    def needs_rows(span: slice) -> bool:
        return within(shard.offset + span.start, span.stop - span.start).size > 0

    if shard.reader.picks_rows:
        places = within(shard.offset, shard.reader.shape[0])
        return taken(shard.reader.read(places), places, shard.weights, shard.offset)
    return shard.each_block(from_block, operator.add, 0, needs_rows=needs_rows)


def _block_length(p: int) -> int:
    return max(
        _FEWEST_IN_BLOCK, VALUES_IN_BLOCK // p, min(_ROWS_IN_WIDE_BLOCK, 4 * VALUES_IN_BLOCK // p)
    )


def _as_compiled(rows: Any, by_rows: bool) -> Any:
    """Give rows in C order, or as a part of longer columns; each layout compiles the kernels anew.

    A frame's column order is kept where the kernels allow it, since transposing is dear.
    """
    if isinstance(rows, SparseRows):
        return rows
    if by_rows or rows.strides[0] >= rows.strides[1] or min(rows.shape) < 2:
        return np.ascontiguousarray(rows)
    return side_by_side(list(rows.T), rows.dtype) if rows.flags.f_contiguous else rows
