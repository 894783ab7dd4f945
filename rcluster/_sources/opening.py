"""Opening whatever holds a user's rows as a source, without copying them."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._algorithms.shards.local import LocalSource, TensorReader, in_memory, working_type
from rcluster._algorithms.shards.source import Reader, Shard, Source, Taken, take
from rcluster._inputs.held import hold, is_dask_frame, refuse_if_empty
from rcluster._inputs.names import Names
from rcluster._inputs.table import Schema, fitted_columns
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.conditions import needing_the_gpu_extra
from rcluster._sources.files import MappedReader, NpyReader, StoreReader, is_url
from rcluster._sources.keeping import decoded
from rcluster._sources.readers import FrameReader, held_reader, sparse_reader
from rcluster._sources.weights import read_weights, split_weights, weights_column

BlockTask = Callable[[NDArray[Any], Names], NDArray[Any]]  # of some rows, and their names

_DLPACK_PROCESSOR = 1


@dataclass(frozen=True)
class Rows:
    """A source, and what is known of its rows and columns."""

    source: Source
    names: Names
    schema: Schema
    weights: Floats  # empty if there are none
    name: str  # of the argument
    place_of: Callable[[int], str] | None = None  # the file that holds a row
    is_integer: bool = False  # stored so, in a file or on Dask
    lazily: Callable[..., Any] | None = None  # for Dask; see `by_block`
    index_at: Callable[[Taken], pd.Index] | None = None  # of a Dask frame, whose index is not held
    whole_index: Callable[[], pd.Index] | None = None  # likewise
    weights_name: str = "weights"

    def describe(self, row: int) -> str:
        """Name a row in a message."""
        place = self.place_of(row) if self.place_of else f"'{self.name}'"
        return f"{self.names.describe([row])} of {place}"

    def names_at(self, rows: Ints) -> Names:
        """Return the names of the ascending `rows`."""
        if self.index_at is None:
            return self.names.take(rows)
        index = self.index_at(take(self.source, rows))
        return Names(index, True, not index.equals(pd.Index(rows)), rows)

    def weighted(self, weights: Floats) -> "Rows":
        """Return the same rows under other `weights`, which have been checked."""
        return replace(self, source=self.source.weighted(weights), weights=weights)


def lives_outside_memory(x: Any) -> bool:
    """Tell whether `x` is a path, a mapped or chunked array, or a collection of Dask."""
    return bool(_paths(x)) or isinstance(x, np.memmap) or _library(x) in ("h5py", "zarr", "dask")


def is_sparse(x: Any) -> bool:
    """Tell whether `x` is a sparse matrix of SciPy, without importing that."""
    return hasattr(type(x), "tocsr")


def open_rows(
    x: Any,
    name: str,
    *,
    columns: Sequence[Any] | None = None,
    weights: Any = None,
    like: Schema | None = None,
) -> Rows:
    """Open `x`. `columns` chooses some by name; `like` asks for those of an earlier fit.

    `weights` may name a column, which is then a variable only if `columns` says so.
    """
    columns = [columns] if isinstance(columns, str | int) else columns
    if _library(x) == "dask":
        return _open_dask(x, name, columns, weights, like)
    if isinstance(x, str | os.PathLike) and Path(x).suffix == ".npy" and not is_url(str(x)):
        opened = _open_stored(NpyReader(Path(x)), name, columns, str(x))
    elif paths := _paths(x):
        opened = _open_parquet(paths, columns, weights, like)
    elif _is_device_array(x):
        opened = _open_tensor(x, name, columns)
    elif lives_outside_memory(x):
        opened = _open_stored(x, name, columns)
    elif is_sparse(x):
        opened = _open_sparse(x, name, columns)
    else:
        opened = _open_held(x, name, columns, weights, like)
    n, p = opened.reader.shape
    names = Names.numbered(n) if opened.rows is None else opened.rows
    schema = Schema(Names.numbered(p), {}) if opened.schema is None else opened.schema
    _check_shape(names, schema, name, like)
    weights = read_weights(weights if opened.weights is None else opened.weights, names, "weights")
    source = LocalSource(Shard(opened.reader, 0, weights), opened.dtype, opened.place_of is None)
    return Rows(source, names, schema, weights, name, opened.place_of, opened.is_integer)


def open_matrix(x: Any, name: str) -> Rows:
    """Open an array or a sparse matrix that is known to be a sound one, with the least delay."""
    source, (n, p) = in_memory(sparse_reader(x, name) if is_sparse(x) else x), x.shape
    return Rows(
        source, Names.numbered(n), Schema(Names.numbered(p), {}), source.shard.weights, name
    )


@dataclass(frozen=True)
class _Opened:
    reader: Reader
    dtype: np.dtype[Any]
    place_of: Callable[[int], str] | None = None  # None in memory
    is_integer: bool = False
    schema: Schema | None = None
    rows: Names | None = None
    weights: Any = None  # from a column


def _library(x: Any) -> str:
    """Tell whose object `x` is, without importing a library that may be absent."""
    return type(x).__module__.partition(".")[0]


def _paths(x: Any) -> list[str]:
    """Return the path that `x` is, or those that it lists. Other text is a column to refuse."""
    if isinstance(x, str | os.PathLike):
        return [str(x)]
    is_list = isinstance(x, list | tuple) and all(isinstance(i, str | os.PathLike) for i in x)
    paths = [*map(str, x)] if is_list else []
    return paths if any(is_url(path) or Path(path).exists() for path in paths) else []


def _open_parquet(paths: list[str], columns: Any, weights: Any, like: Schema | None) -> _Opened:
    from rcluster._sources.parquet import ParquetReader

    fitted: list[str] = []
    if columns is None and like is not None and like.list_column is not None:
        fitted = [like.list_column]
    elif columns is None and like is not None and like.names.is_labelled:
        fitted = [*map(str, like.names.index)]
        columns = fitted if like.names.is_named else None
    column, in_column = weights_column(weights), None
    if column is not None:
        reader = ParquetReader(paths, [column])
        in_column = decoded(LocalSource(Shard(reader), reader.dtype, False)).ravel()
    reader = ParquetReader(paths, columns, fitted, but=column)
    schema = Schema(reader.names, {}, reader.list_column)
    return _Opened(
        reader, reader.dtype, reader.place_of, reader.is_integer, schema, None, in_column
    )


def _is_device_array(x: Any) -> bool:
    """Tell whether `x` is a tensor of torch, or speaks DLPack and is beyond numpy's reach."""
    if isinstance(x, np.ndarray) or not hasattr(type(x), "__dlpack__"):
        return False
    return _library(x) == "torch" or not hasattr(x, "__array__") or _is_on_a_card(x)


def _is_on_a_card(x: Any) -> bool:
    return _library(x) != "pyarrow" and x.__dlpack_device__()[0] != _DLPACK_PROCESSOR


def _open_tensor(x: Any, name: str, columns: Any) -> _Opened:
    if _library(x) != "torch":
        with needing_the_gpu_extra(f"an array of {_library(x)}"):
            from rcluster._gpu.cards import as_tensor
        x = as_tensor(x)
    if x.ndim != 2 or x.is_complex() or x.is_sparse or columns is not None:
        raise TypeError(f"'{name}' must be a dense matrix of real numbers, without 'columns'")
    reader = TensorReader(x.detach())
    return _Opened(reader, reader.read(slice(0)).dtype)


def _open_stored(x: Any, name: str, columns: Any, place: str = "") -> _Opened:
    _check_matrix(x, name, columns)
    reader = x if place else MappedReader(x) if isinstance(x, np.memmap) else StoreReader(x)
    place = place or reader.place
    return _Opened(reader, working_type(x.dtype), lambda _: place, _holds_integers(x))


def _open_sparse(x: Any, name: str, columns: Any) -> _Opened:
    _check_matrix(x, name, columns)
    reader = sparse_reader(x, name)
    return _Opened(reader, reader.dtype)


def _open_held(x: Any, name: str, columns: Any, weights: Any, like: Schema | None) -> _Opened:
    held, in_column = hold(x, name), None
    if isinstance(weights, str) and held.columns.is_labelled:
        held, in_column = split_weights(held, weights, columns)
    else:
        held = held.chosen(columns)
    held, list_column = fitted_columns(held, name, like)
    refuse_if_empty(held.rows, held.columns, name)
    schema = Schema(held.columns, {}, list_column)
    return _Opened(*held_reader(held, name), None, False, schema, held.rows, in_column)


def _open_dask(x: Any, name: str, columns: Any, weights: Any, like: Schema | None) -> Rows:
    from rcluster._sources import dask_collections as collections
    from rcluster._sources.dask import DaskSource

    index_at = whole_index = None
    if is_frame := is_dask_frame(x):
        whole = x.to_frame() if x.ndim == 1 else x
        x = whole[_numeric_columns(whole, name, columns, weights, like)]
        if isinstance(weights, str):
            parts, array, lengths, weights = collections.weighted(whole, x, weights)
        else:
            parts = x.to_delayed()
            array, lengths = collections.stacked(parts, x)
        index_at = partial(collections.index_at, parts, lengths)
        whole_index = partial(collections.whole_index, parts)
        weights = weights.compute() if is_dask_frame(weights) else weights
        if isinstance(weights, pd.Series):
            weights = read_weights(weights, Names.of(whole_index()), "weights")
    else:
        _check_matrix(x[:, None] if x.ndim == 1 else x, name, columns)
        array = collections.whole_rows(x)
    names = Names.numbered(array.shape[0])
    schema = Schema(Names.of(x.columns) if is_frame else Names.numbered(array.shape[1]), {})
    _check_shape(names, schema, name, like)
    source = DaskSource(array, weights := read_weights(weights, names, "weights"))
    if is_frame:
        lazily = partial(collections.mapped_over_frame, x, parts, source.array)
    else:
        lazily = partial(collections.mapped_over_array, source.array)
    return Rows(
        source,
        names,
        schema,
        weights,
        name,
        None,
        _holds_integers(x),
        lazily,
        index_at,
        whole_index,
    )


def _numeric_columns(
    frame: Any, name: str, columns: Any, weights: Any, like: Schema | None
) -> list[Any]:
    """Choose and check the columns of a Dask frame, on its made-up example rows."""
    example = hold(frame._meta_nonempty, name)
    is_column = isinstance(weights, str)
    example = split_weights(example, weights, columns)[0] if is_column else example.chosen(columns)
    example = example if like is None else example.like(like.names, name)
    FrameReader(example, name)  # refuses what is not numeric
    return list(example.columns.index)


def _holds_integers(x: Any) -> bool:
    return all(dtype.kind in "biu" for dtype in (x.dtypes if hasattr(x, "dtypes") else [x.dtype]))


def _check_matrix(x: Any, name: str, columns: Any) -> None:
    if getattr(x, "ndim", 0) != 2 or x.dtype.kind not in "biuf":
        is_array = hasattr(x, "dtype")
        found = f"shape {x.shape} and type {x.dtype}" if is_array else f"a {type(x).__name__}"
        raise TypeError(f"'{name}' must be a matrix of numbers, not of {found}")
    if columns is not None:
        raise TypeError("'columns' applies to frames and Parquet files")


def _check_shape(rows: Names, schema: Schema, name: str, like: Schema | None) -> None:
    refuse_if_empty(rows, schema.names, name)
    if like is not None and len(schema.names) != len(like.names):
        raise ValueError(f"'{name}' has {len(schema.names)} columns, but the fit {len(like.names)}")
