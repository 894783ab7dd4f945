"""Mapping over the rows of any source, a block at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.shards.local import LocalSource
from rcluster._algorithms.shards.source import Block, take
from rcluster._inputs.held import Held
from rcluster._inputs.names import Names
from rcluster._runtime.memory import require_memory
from rcluster._sources.keeping import decoded
from rcluster._sources.opening import BlockTask, Rows

NO_LABELS = np.empty(0, np.int64)


def by_block(
    rows: Rows, task: BlockTask, blank: NDArray[Any] = NO_LABELS, fixed: Mapping[int, int] = {}
) -> Any:
    """Join what `task` gives for each block, for Dask lazily.

    `blank` is that for no rows, and `fixed` overrides it at some positions.
    """
    if rows.lazily is not None:
        return rows.lazily(task, blank, fixed)
    n, p = rows.source.shape
    found = np.empty((n, *blank.shape[1:]), blank.dtype)

    def of_block(block: Block) -> int:
        found[block.span] = task(block.rows, Names.numbered(len(block.rows), block.first))
        return 0

    rows.source.fold(lambda shard: shard.each_block(of_block, max, 100 * p), max)
    for position, value in fixed.items():
        found[position] = value
    return found


def all_held(rows: Rows, cure: str) -> Held:
    """Bring all the `rows` into memory."""
    source, (n, p) = rows.source, rows.source.shape
    require_memory(16 * n * p, f"all the rows of '{rows.name}' ({n:,} x {p:,})", cure)
    if isinstance(source, LocalSource):
        return Held(decoded(source, "F"), rows.names, rows.schema.names)
    names = Names.of(rows.whole_index()) if rows.whole_index else rows.names
    return Held(take(source, np.arange(n)).rows, names, rows.schema.names)
