"""Readers for the columns of a frame, for chunked stores and for ``.npy`` files."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._algorithms.sources.memory import ArrayReader, working_type
from rcluster._algorithms.sources.shards import VALUES_IN_BLOCK, Reader, side_by_side
from rcluster._inputs.columns import numbers_of, with_plain_categories
from rcluster._inputs.names import describe_column
from rcluster._runtime.arrays import Ints

_BYTES_IN_READ = 2**24


class FrameReader:
    """Reads a frame's columns where they lie; only those with a nullable type are converted."""

    edges = None

    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        self._columns = [
            numbers_of(
                with_plain_categories(column), partial(describe_column, frame.columns, j, name)
            )[0]
            for j, (_, column) in enumerate(frame.items())
        ]
        self.shape = frame.shape
        self.dtype = working_type(*(column.dtype for column in self._columns))

    def read(self, rows: slice | Ints) -> NDArray[Any]:
        """Return `rows`, in column order."""
        return side_by_side([column[rows] for column in self._columns], self.dtype)


def held_reader(held: pd.DataFrame | NDArray[Any], name: str) -> tuple[Reader, np.dtype[Any]]:
    """Return the quickest reader of rows in memory, and the type that it gives."""
    reader: FrameReader | ArrayReader
    if isinstance(held, pd.DataFrame) and not _is_one_matrix(held):
        reader = FrameReader(held, name)
    else:
        reader = ArrayReader(np.asarray(held))
    if math.prod(held.shape) <= VALUES_IN_BLOCK:  # every pass would convert it whole
        reader = ArrayReader(np.ascontiguousarray(reader.read(slice(None))))
    return reader, reader.read(slice(0)).dtype


def _is_one_matrix(frame: pd.DataFrame) -> bool:
    """Tell whether ``to_numpy`` is a view of floats: only then do two calls share memory."""
    kind, top = frame.dtypes.iloc[0], frame.iloc[:1]
    is_float = isinstance(kind, np.dtype) and kind.kind == "f"
    return is_float and np.may_share_memory(top.to_numpy(), top.to_numpy())


class StoreReader:
    """Reads an HDF5 data set or a Zarr array, a few whole chunks at a time."""

    def __init__(self, store: Any) -> None:
        self._store, self.shape, self.dtype = store, store.shape, working_type(store.dtype)
        is_hdf5 = hasattr(store, "file")
        self.place = f"{store.file.filename}:{store.name}" if is_hdf5 else str(store.store_path)
        chunk = store.chunks[0] if store.chunks else 1
        chunk_bytes = chunk * self.shape[1] * self.dtype.itemsize
        length = chunk * max(1, _BYTES_IN_READ // max(1, chunk_bytes))
        self.edges = np.append(np.arange(0, self.shape[0], length), self.shape[0])

    def read(self, rows: slice | Ints) -> NDArray[Any]:
        """Return `rows`."""
        with naming_the_file(self.place, rows):
            return np.asarray(self._store[rows], self.dtype)


def map_npy(path: Path) -> NDArray[Any]:
    """Map a ``.npy`` file for reading, having checked that it is whole."""
    with naming_the_file(path, None), path.open("rb") as file:
        major, _ = np.lib.format.read_magic(file)
        formats = np.lib.format.read_array_header_1_0, np.lib.format.read_array_header_2_0
        shape, _, dtype = formats[major > 1](file)
        row_bytes = math.prod(shape[1:]) * dtype.itemsize
        whole_rows = (path.stat().st_size - file.tell()) // max(1, row_bytes)
    if shape and row_bytes and not dtype.hasobject and whole_rows < shape[0]:
        raise ValueError(f"{path} is truncated: it ends in row {whole_rows + 1:,} of {shape[0]:,}")
    with naming_the_file(path, None):
        return np.load(path, mmap_mode="r")


@contextmanager
def naming_the_file(place: object, rows: slice | Ints | None) -> Iterator[None]:
    """Say where a failure to read happened; each library and codec has errors of its own."""
    try:
        yield
    except (FileNotFoundError, MemoryError):
        raise
    except Exception as error:
        which = f"rows {rows.start + 1:,} to {rows.stop:,} of " if isinstance(rows, slice) else ""
        raise ValueError(f"{which}{place} cannot be read: {error}") from error
