"""Readers for rows in memory."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._algorithms.shards.local import ArrayReader, working_type
from rcluster._algorithms.shards.source import VALUES_IN_BLOCK, Reader, side_by_side
from rcluster._inputs.columns import numbers_of, with_plain_categories
from rcluster._inputs.held import Held
from rcluster._inputs.names import describe_column
from rcluster._runtime.arrays import Ints


class FrameReader:
    """Reads a frame's columns where they lie; only those with a nullable type are converted."""

    edges, picks_rows = None, True

    def __init__(self, held: Held, name: str) -> None:
        frame = held.to_frame()
        self._columns = [
            numbers_of(
                with_plain_categories(column), partial(describe_column, held.columns, j, name)
            )[0]
            for j, (_, column) in enumerate(frame.items())
        ]
        self.shape = frame.shape
        self.dtype = working_type(*(column.dtype for column in self._columns))

    def read(self, rows: slice | Ints) -> NDArray[Any]:
        """Return `rows`, in column order."""
        return side_by_side([column[rows] for column in self._columns], self.dtype)


def held_reader(held: Held, name: str) -> tuple[Reader, np.dtype[Any]]:
    """Return the quickest reader of rows in memory, and the type that it gives."""
    reader: FrameReader | ArrayReader
    if isinstance(held.values, pd.DataFrame) and not _is_one_matrix(held.values):
        reader = FrameReader(held, name)
    else:
        reader = ArrayReader(np.asarray(held.values))
    if math.prod(held.shape) <= VALUES_IN_BLOCK:  # every pass would convert it whole
        reader = ArrayReader(np.ascontiguousarray(reader.read(slice(None))))
    return reader, reader.read(slice(0)).dtype


def _is_one_matrix(frame: pd.DataFrame) -> bool:
    """Tell whether ``to_numpy`` is a view of floats: only then do two calls share memory."""
    kind, top = frame.dtypes.iloc[0], frame.iloc[:1]
    is_float = isinstance(kind, np.dtype) and kind.kind == "f"
    return is_float and np.may_share_memory(top.to_numpy(), top.to_numpy())
