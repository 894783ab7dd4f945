"""Opening whatever holds a user's rows as a source, without copying them."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._algorithms.shards.local import LocalSource, TensorReader, working_type
from rcluster._algorithms.shards.source import Reader, Shard, Source, Taken, take
from rcluster._inputs.arguments import real_numbers
from rcluster._inputs.held import hold, is_dask_frame, refuse_if_empty
from rcluster._inputs.names import Names, matched
from rcluster._inputs.table import Schema
from rcluster._runtime.arrays import Floats, Ints
from rcluster._sources.files import MappedReader, NpyReader, StoreReader
from rcluster._sources.readers import FrameReader, held_reader

Labeller = Callable[[NDArray[Any], Names], NDArray[Any]]  # of some rows, and their names

_WEIGHTS = "The weights and the rows"


@dataclass(frozen=True)
class Rows:
    """A source, and what is known of its rows and columns."""

    source: Source
    names: Names
    schema: Schema
    weights: Floats  # empty if there are none
    place_of: Callable[[int], str]  # the file or argument that holds a row
    is_integer: bool  # stored so, in a file or on Dask
    lazily: Callable[[Labeller, Mapping[int, int]], Any] | None = None  # see `labels_by_block`
    index_at: Callable[[Taken], pd.Index] | None = None  # of a Dask frame, whose index is not held
    is_on_gpu: bool = False

    def describe(self, row: int) -> str:
        """Name a row in a message."""
        return f"{self.names.describe([row])} of {self.place_of(row)}"

    def names_at(self, rows: Ints) -> Names:
        """Return the names of the ascending `rows`."""
        if self.index_at is None:
            return self.names.take(rows)
        index = self.index_at(take(self.source, rows))
        return Names(index, True, not index.equals(pd.Index(rows)), rows)


def lives_outside_memory(x: Any) -> bool:
    """Tell whether `x` is a path, a mapped or chunked array, or a collection of Dask."""
    return bool(_paths(x)) or isinstance(x, np.memmap) or _library(x) in ("h5py", "zarr", "dask")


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
        opened = _open_stored(NpyReader(Path(x)), name, columns, str(x))
    elif paths := _paths(x):
        opened = _open_parquet(paths, columns, like)
    elif _library(x) == "torch":
        opened = _open_tensor(x, name, columns)
    elif lives_outside_memory(x):
        opened = _open_stored(x, name, columns)
    else:
        opened = _open_held(x, name, columns, like)
    n, p = opened.reader.shape
    names = Names.numbered(n) if opened.rows is None else opened.rows
    schema = Schema(Names.numbered(p), {}) if opened.schema is None else opened.schema
    _check_shape(names, schema, name, like)
    shard = Shard(opened.reader, weights=_read_weights(weights, names))
    source = LocalSource(shard, opened.dtype, not lives_outside_memory(x))
    return Rows(source, names, schema, shard.weights, opened.place_of, opened.is_integer)


@dataclass(frozen=True)
class _Opened:
    reader: Reader
    dtype: np.dtype[Any]
    place_of: Callable[[int], str]
    is_integer: bool = False
    schema: Schema | None = None
    rows: Names | None = None


def _library(x: Any) -> str:
    """Tell whose object `x` is, without importing a library that may be absent."""
    return type(x).__module__.partition(".")[0]


def _paths(x: Any) -> list[Path]:
    """Return the path that `x` is, or those that it lists. Other text is a column to refuse."""
    if isinstance(x, str | os.PathLike):
        return [Path(x)]
    is_list = isinstance(x, list | tuple) and all(isinstance(i, str | os.PathLike) for i in x)
    return [*map(Path, x)] if is_list and any(map(os.path.exists, x)) else []


def _open_parquet(paths: list[Path], columns: Any, like: Schema | None) -> _Opened:
    from rcluster._sources.parquet import ParquetReader

    fitted: list[str] = []
    if columns is None and like is not None and like.list_column is not None:
        columns = [like.list_column]
    elif columns is None and like is not None and like.names.is_labelled:
        fitted = [*map(str, like.names.index)]  # as pandas stores them
        columns = fitted if like.names.is_named else None
    reader = ParquetReader(paths, columns, fitted)
    schema = Schema(reader.names, {}, reader.list_column)
    return _Opened(reader, reader.dtype, reader.place_of, reader.is_integer, schema)


def _open_tensor(x: Any, name: str, columns: Any) -> _Opened:
    if x.ndim != 2 or x.is_complex() or x.is_sparse or columns is not None:
        raise TypeError(f"'{name}' must be a dense matrix of real numbers, without 'columns'")
    reader = TensorReader(x.detach())
    return _Opened(reader, reader.read(slice(0)).dtype, lambda _: f"'{name}'")


def _open_stored(x: Any, name: str, columns: Any, place: str = "") -> _Opened:
    _check_matrix(x, name, columns)
    reader = x if place else MappedReader(x) if isinstance(x, np.memmap) else StoreReader(x)
    place = place or reader.place
    return _Opened(reader, working_type(x.dtype), lambda _: place, _holds_integers(x))


def _open_held(x: Any, name: str, columns: Any, like: Schema | None) -> _Opened:
    held = hold(x, name).chosen(columns)
    held = held if like is None else held.like(like.names, name)
    refuse_if_empty(held.rows, held.columns, name)
    schema = Schema(held.columns, {})
    return _Opened(*held_reader(held, name), lambda _: f"'{name}'", False, schema, held.rows)


def _open_dask(x: Any, name: str, columns: Any, weights: Any, like: Schema | None) -> Rows:
    from rcluster._sources import dask_collections as collections
    from rcluster._sources.dask import DaskSource

    index_at = None
    if is_frame := is_dask_frame(x):
        x = _numeric_columns(x.to_frame() if x.ndim == 1 else x, name, columns, like)
        parts = x.to_delayed()
        array, lengths = collections.stacked(parts, x)
        index_at = partial(collections.index_at, parts, lengths)
        weights = weights.compute() if is_dask_frame(weights) else weights
        if isinstance(weights, pd.Series):
            rows = Names.of(collections.whole_index(parts))
            weights = np.asarray(matched(weights, rows, _WEIGHTS, in_r=False))
    else:
        _check_matrix(x[:, None] if x.ndim == 1 else x, name, columns)
        array = collections.whole_rows(x)
    names = Names.numbered(array.shape[0])
    schema = Schema(Names.of(x.columns) if is_frame else Names.numbered(array.shape[1]), {})
    _check_shape(names, schema, name, like)
    source = DaskSource(array, weights := _read_weights(weights, names))
    if is_frame:
        lazily = partial(collections.labels_of_frame, x, parts, source.array)
    else:
        lazily = partial(collections.labels_of_array, source.array)
    is_integer = _holds_integers(x)
    return Rows(source, names, schema, weights, lambda _: f"'{name}'", is_integer, lazily, index_at)


def _numeric_columns(frame: Any, name: str, columns: Any, like: Schema | None) -> Any:
    """Choose and check the columns of a Dask frame, on its made-up example rows."""
    example = hold(frame._meta_nonempty, name).chosen(columns)
    example = example if like is None else example.like(like.names, name)
    FrameReader(example, name)  # refuses what is not numeric
    return frame[list(example.columns.index)]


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


def _read_weights(weights: Any, rows: Names) -> Floats:
    if weights is None:
        return np.empty(0)
    weights = matched(weights, rows, _WEIGHTS, in_r=False)
    values = real_numbers("weights", weights)
    if values.shape != (len(rows),):
        raise ValueError(
            f"'weights' must be a vector of {len(rows):,}, not of shape {values.shape}"
        )
    faulty = np.flatnonzero(~(np.isfinite(values) & (values >= 0)))
    if faulty.size:
        raise ValueError(
            f"'weights' must be finite and not negative, unlike {rows.describe(faulty)}"
        )
    if not values.any():
        raise ValueError("'weights' are all zero")
    if values.max() > 1e150:
        raise ValueError(
            f"'weights' reach {values.max():.0e}, so their sums overflow; rescale them"
        )
    return values
