"""Readers for rows in memory."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._algorithms.shards.local import ArrayReader, working_type
from rcluster._algorithms.shards.source import VALUES_IN_BLOCK, Reader, side_by_side
from rcluster._algorithms.shards.sparse_rows import SparseRows
from rcluster._inputs.columns import numbers_of, with_plain_categories
from rcluster._inputs.held import Held
from rcluster._inputs.names import describe_column
from rcluster._rbase import LARGEST_INTEGER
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
    if isinstance(held.values, pd.DataFrame) and _is_sparse(held.values):
        sparse = sparse_reader(held.values.sparse.to_coo(), name)  # type: ignore[attr-defined]
        return sparse, sparse.dtype
    if isinstance(held.values, pd.DataFrame) and not _is_one_matrix(held.values):
        reader = FrameReader(held, name)
    else:
        reader = ArrayReader(np.asarray(held.values))
    if math.prod(held.shape) <= VALUES_IN_BLOCK:  # every pass would convert it whole
        reader = ArrayReader(np.ascontiguousarray(reader.read(slice(None))))
    return reader, reader.read(slice(0)).dtype


def sparse_reader(matrix: Any, name: str) -> SparseRows:
    """Read any sparse matrix of SciPy; without a copy if it is canonical CSR of floats."""
    if matrix.shape[1] > LARGEST_INTEGER:
        raise ValueError(f"'{name}' has {matrix.shape[1]:,} columns, more than a centre can have")
    rows = matrix.tocsr()
    if rows.nnz and not 0 <= rows.indices.min() <= rows.indices.max() < rows.shape[1]:
        raise ValueError(f"'{name}' is damaged: it has values outside its {rows.shape[1]} columns")
    if rows.dtype != working_type(rows.dtype) or not rows.has_canonical_format:
        rows = rows.astype(working_type(rows.dtype), copy=True)
        rows.sum_duplicates()
    return SparseRows.of(rows)


def _is_sparse(frame: pd.DataFrame) -> bool:
    """Tell whether all the columns leave out zeros; by default pandas leaves out NaN."""
    return all(
        isinstance(kind, pd.SparseDtype) and kind.kind in "biuf" and kind.fill_value == 0
        for kind in frame.dtypes
    )


def _is_one_matrix(frame: pd.DataFrame) -> bool:
    """Tell whether ``to_numpy`` is a view of floats: only then do two calls share memory."""
    kind, top = frame.dtypes.iloc[0], frame.iloc[:1]
    is_float = isinstance(kind, np.dtype) and kind.kind == "f"
    return is_float and np.may_share_memory(top.to_numpy(), top.to_numpy())
