"""Opening whatever holds a user's rows as a source, without copying them."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._algorithms.sources.memory import ArrayReader, LocalSource, TensorReader, working_type
from rcluster._algorithms.sources.shards import Reader, Shard, Source
from rcluster._inputs.arguments import real_numbers
from rcluster._inputs.names import describe_rows, has_names, same_names_reordered
from rcluster._inputs.table import (
    Schema,
    as_frame_or_array,
    chosen_columns,
    refuse_if_empty,
    same_columns,
)
from rcluster._runtime.arrays import Floats
from rcluster._sources.readers import FrameReader, StoreReader, held_reader, map_npy

Labeller = Callable[[NDArray[Any], pd.Index], NDArray[Any]]  # of some rows, and their names


@dataclass(frozen=True)
class Rows:
    """A source, and what is known of its rows and columns."""

    source: Source
    index: pd.Index
    schema: Schema
    place_of: Callable[[int], str]  # the file or argument that holds a row
    is_integer: bool  # stored so, in a file or on Dask
    lazily: Callable[[Labeller, Mapping[int, int]], Any] | None = None  # see `labels_by_block`
    is_on_gpu: bool = False

    def describe(self, row: int) -> str:
        """Name a row in a message."""
        return f"{describe_rows(self.index, np.array([row]))} of {self.place_of(row)}"


def on_gpu(rows: Rows) -> Rows:
    """Have the passes of k-means over `rows` run on a CUDA device."""
    try:
        from rcluster._gpu.source import DeviceSource
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"device='cuda' needs torch and Triton, which the extra 'gpu' installs ({error})"
        ) from error
    return replace(rows, source=DeviceSource(rows.source), is_on_gpu=True)


def lives_outside_memory(x: Any) -> bool:
    """Tell whether `x` is a path, a mapped or chunked array, or a collection of Dask."""
    return isinstance(x, str | os.PathLike | np.memmap) or _library(x) in ("h5py", "zarr", "dask")


def open_rows(
    x: Any,
    name: str,
    *,
    columns: Sequence[Any] | None = None,
    weights: Any = None,
    like: Schema | None = None,
) -> Rows:
    """Open `x`. `columns` chooses some by name; `like` asks for those of an earlier fit."""
    columns = [columns] if isinstance(columns, str | int) else columns
    if _library(x) == "dask":
        return _open_dask(x, name, columns, weights, like)
    if isinstance(x, str | os.PathLike) and Path(x).suffix == ".npy":
        x = map_npy(Path(x))
    if isinstance(x, str | os.PathLike):
        opened = _open_parquet(Path(x), columns, like)
    elif _library(x) == "torch":
        opened = _open_tensor(x, name, columns)
    elif lives_outside_memory(x):
        opened = _open_stored(x, name, columns)
    else:
        opened = _open_held(x, name, columns, like)
    index, schema = _checked_shape(opened.reader.shape, opened.index, opened.names, name, like)
    shard = Shard(opened.reader, weights=_read_weights(weights, index))
    source = LocalSource(shard, opened.dtype, not lives_outside_memory(x))
    return Rows(source, index, schema, opened.place_of, opened.is_integer)


@dataclass(frozen=True)
class _Opened:
    reader: Reader
    dtype: np.dtype[Any]
    place_of: Callable[[int], str]
    is_integer: bool = False
    names: pd.Index | None = None
    index: pd.Index | None = None


def _library(x: Any) -> str:
    """Tell whose object `x` is, without importing a library that may be absent."""
    return type(x).__module__.partition(".")[0]


def _open_parquet(path: Path, columns: Any, like: Schema | None) -> _Opened:
    from rcluster._sources.parquet import ParquetReader

    if columns is None and like is not None and has_names(like.names):
        columns = [*map(str, like.names)]  # as pandas stores them
    reader = ParquetReader(path, columns)
    return _Opened(reader, reader.dtype, reader.place_of, reader.is_integer, reader.names)


def _open_tensor(x: Any, name: str, columns: Any) -> _Opened:
    if x.ndim != 2 or x.is_complex() or x.is_sparse or columns is not None:
        raise TypeError(f"'{name}' must be a dense matrix of real numbers, without 'columns'")
    reader = TensorReader(x.detach())
    return _Opened(reader, reader.read(slice(0)).dtype, lambda _: f"'{name}'")


def _open_stored(x: Any, name: str, columns: Any) -> _Opened:
    _check_matrix(x, name, columns)
    reader = ArrayReader(x) if isinstance(x, np.memmap) else StoreReader(x)
    place = reader.place if isinstance(reader, StoreReader) else str(x.filename)
    return _Opened(reader, working_type(x.dtype), lambda _: place, _holds_integers(x))


def _open_held(x: Any, name: str, columns: Any, like: Schema | None) -> _Opened:
    held = as_frame_or_array(x, name) if columns is None else chosen_columns(x, columns)
    held = held if like is None else same_columns(held, like, name)
    refuse_if_empty(held.shape, name)
    opened = _Opened(*held_reader(held, name), lambda _: f"'{name}'")
    if isinstance(held, np.ndarray):
        return opened
    return replace(opened, names=held.columns.view(), index=held.index.view())


def _open_dask(x: Any, name: str, columns: Any, weights: Any, like: Schema | None) -> Rows:
    from rcluster._sources import dask_collections as collections
    from rcluster._sources.dask import DaskSource

    if is_frame := hasattr(x, "divisions"):
        x = _numeric_columns(x.to_frame() if x.ndim == 1 else x, name, columns, like)
        parts = x.to_delayed()
        array = collections.stacked(parts, x)
    else:
        _check_matrix(x[:, None] if x.ndim == 1 else x, name, columns)
        array = collections.whole_rows(x)
    index, schema = _checked_shape(array.shape, None, x.columns if is_frame else None, name, like)
    source = DaskSource(array, _read_weights(weights, index))
    if is_frame:
        lazily = partial(collections.labels_of_frame, x, parts, source.array)
    else:
        lazily = partial(collections.labels_of_array, source.array)
    return Rows(source, index, schema, lambda _: f"'{name}'", _holds_integers(x), lazily)


def _numeric_columns(frame: Any, name: str, columns: Any, like: Schema | None) -> Any:
    """Choose and check the columns of a Dask frame, on its made-up example rows."""
    example = frame._meta_nonempty
    example = example if columns is None else chosen_columns(example, columns)
    example = pd.DataFrame(example if like is None else same_columns(example, like, name))
    FrameReader(example, name)  # refuses what is not numeric
    return frame[list(example.columns)]


def _holds_integers(x: Any) -> bool:
    return all(dtype.kind in "biu" for dtype in (x.dtypes if hasattr(x, "dtypes") else [x.dtype]))


def _check_matrix(x: Any, name: str, columns: Any) -> None:
    if getattr(x, "ndim", 0) != 2 or x.dtype.kind not in "biuf":
        is_array = hasattr(x, "dtype")
        found = f"shape {x.shape} and type {x.dtype}" if is_array else f"a {type(x).__name__}"
        raise TypeError(f"'{name}' must be a matrix of numbers, not of {found}")
    if columns is not None:
        raise TypeError("'columns' applies to frames and Parquet files")


def _checked_shape(
    shape: tuple[int, int],
    index: pd.Index | None,
    names: pd.Index | None,
    name: str,
    like: Schema | None,
) -> tuple[pd.Index, Schema]:
    n, p = shape
    refuse_if_empty(shape, name)
    if like is not None and p != len(like.names):
        raise ValueError(f"'{name}' has {p} columns, but the fit {len(like.names)}")
    schema = Schema(pd.RangeIndex(p) if names is None else names, {})
    return pd.RangeIndex(n) if index is None else index, schema


def _read_weights(weights: Any, index: pd.Index) -> Floats:
    if weights is None:
        return np.empty(0)
    if isinstance(weights, pd.Series):
        order = same_names_reordered(weights.index, index)
        weights = weights if order is None else weights.iloc[order]
    values = real_numbers("weights", weights)
    if values.shape != (len(index),):
        raise ValueError(
            f"'weights' must be a vector of {len(index):,}, not of shape {values.shape}"
        )
    faulty = np.flatnonzero(~(np.isfinite(values) & (values >= 0)))
    if faulty.size:
        raise ValueError(
            f"'weights' must be finite and not negative, unlike {describe_rows(index, faulty)}"
        )
    if not values.any():
        raise ValueError("'weights' are all zero")
    return values
