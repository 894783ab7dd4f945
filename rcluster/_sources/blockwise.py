"""Labelling the rows of any source, a block at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rcluster._algorithms.shards.source import Block
from rcluster._inputs.names import Names
from rcluster._sources.opening import Labeller, Rows


def labels_by_block(rows: Rows, label: Labeller, medoid_labels: Mapping[int, int]) -> Any:
    """Label all the rows, for Dask lazily. A medoid keeps its own label, given by its position."""
    if rows.lazily is not None:
        return rows.lazily(label, medoid_labels)
    n, p = rows.source.shape
    labels = np.empty(n, np.int64)

    def of_block(block: Block) -> int:
        values = block.rows
        labels[block.span] = label(values, Names.numbered(len(values), block.first))
        return 0

    rows.source.fold(lambda shard: shard.each_block(of_block, max, 100 * p), max)
    labels[list(medoid_labels)] = list(medoid_labels.values())
    return labels
