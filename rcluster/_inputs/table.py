"""The one way in for users' rows: whatever holds them becomes a `Table`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._inputs.arguments import listing
from rcluster._inputs.columns import level_positions, numbers_of, with_plain_categories
from rcluster._inputs.names import describe_column, has_names, positions
from rcluster._rbase import LARGEST_INTEGER
from rcluster._runtime.arrays import Floats, Ints, frozen
from rcluster._runtime.memory import require_memory
from rcluster._runtime.simd import padded_zeros
from rcluster._runtime.threads import run_blocks

_COPY_COST = 150
_COPY_BLOCK_VALUES = 2**15
_SMALL_FRAME_VALUES = 2**20
_CURES = {  # by an attribute of what was given
    "toarray": "; make it dense with .toarray()",
    "collect": "; load it with .collect()",
    "items": "; make a frame of it with pandas.DataFrame",
    "endswith": "; if it names a file, read that first",
    "suffix": "; read the file first",
}


class Schema(NamedTuple):
    """What the columns of a table are."""

    names: pd.Index  # pandas' default numbering if they have none
    levels: Mapping[int, pd.Index]  # of each categorical column, by position


@dataclass(frozen=True)
class Table:
    """A private float64 copy of the data, one padded row of `columns` for each variable."""

    columns: Floats = field(repr=False)
    index: pd.Index
    schema: Schema
    has_integer_type: bool

    @property
    def n(self) -> int:
        """The number of rows."""
        return len(self.index)

    @property
    def variables(self) -> Floats:
        """`columns` without the padding."""
        return self.columns[:, : self.n]

    def is_integer(self, values: Floats) -> bool:
        """Tell whether R would hold `values`, a part of this table, as integers."""
        return self.has_integer_type and not (np.abs(values) > LARGEST_INTEGER).any()

    def take(self, rows: Ints | slice) -> "Table":
        """Return a table of the given rows."""
        chosen = self.variables[:, rows]
        columns = padded_zeros(*chosen.shape)
        columns[:, : chosen.shape[1]] = chosen
        return Table(columns, self.index[rows], self.schema, self.has_integer_type)

    def to_frame(self) -> pd.DataFrame:
        """View the table as a read-only frame."""
        return pd.DataFrame(frozen(self.variables.T), self.index, self.schema.names, copy=False)


def read_table(
    x: Any,
    name: str = "x",
    *,
    categories: bool = False,
    like: Schema | None = None,
    spare_rows: int = 0,
) -> Table:
    """Copy `x` into a table; `name` is the argument's, for messages.

    With `categories`, a categorical column becomes its level positions. With `like`, the columns
    are those of an earlier table, found by name when both have names.
    """
    if isinstance(x, Table):
        return x.take(slice(None))
    source = as_frame_or_array(x, name)
    if like is not None:
        source = same_columns(source, like, name)
    n, p = source.shape
    refuse_if_empty(source.shape, name)
    require_memory(8 * n * p, f"a copy of '{name}' ({n:,} x {p:,})", "use fewer rows or columns")
    columns = padded_zeros(p, n + spare_rows)
    if isinstance(source, np.ndarray):
        schema = Schema(pd.RangeIndex(p), {})
        return Table(columns, pd.RangeIndex(n), schema, _copy_array(source, columns))

    levels = dict(like.levels) if like is not None else {}
    plain = all(isinstance(d, np.dtype) and d.kind in "iuf" for d in source.dtypes.to_numpy())
    if plain and not levels and n * p < _SMALL_FRAME_VALUES:  # a large one might be copied twice
        is_integer = _copy_array(source.to_numpy(), columns)
    else:
        is_integer = _copy_columns(source, name, levels, categories, columns)
    return Table(columns, source.index.view(), Schema(source.columns.view(), levels), is_integer)


def as_frame_or_array(x: Any, name: str) -> pd.DataFrame | NDArray[Any]:
    """Return `x` as a matrix of a real type, or else as a frame, copying as little as possible."""
    if isinstance(x, pd.DataFrame):
        return x
    if isinstance(x, pd.Series):
        return pd.DataFrame(x)
    if hasattr(x, "as_matrix"):  # R takes a dissimilarity, where it wants rows, as its matrix
        return as_frame_or_array(x.as_matrix(), name)
    if isinstance(x, np.ma.MaskedArray):
        x = np.ma.filled(x.astype(np.float64), np.nan)
    elif not isinstance(x, np.ndarray | list | tuple):
        import narwhals

        foreign = narwhals.from_native(x, eager_only=True, allow_series=True, pass_through=True)
        foreign = foreign.to_frame() if isinstance(foreign, narwhals.Series) else foreign
        if isinstance(foreign, narwhals.DataFrame):
            is_numeric = all(dtype.is_numeric() for dtype in foreign.schema.values())
            if is_numeric and foreign.implementation.is_polars():  # whose to_pandas needs pyarrow
                return pd.DataFrame({c.name: c.to_numpy() for c in foreign.iter_columns()})
            return foreign.to_pandas()
    try:
        array = np.asarray(x)
    except ValueError as error:
        raise ValueError(f"the rows of '{name}' differ in length") from error
    if array.ndim not in (1, 2):
        found = f"an array of shape {array.shape}" if array.ndim else f"a {type(x).__name__}"
        cure = next((text for sign, text in _CURES.items() if hasattr(x, sign)), "")
        raise TypeError(f"'{name}' is not a numeric dataframe or matrix, but {found}{cure}")
    if array.dtype.names:
        return pd.DataFrame(array)
    if array.dtype.kind in "biuf":
        return array if array.ndim == 2 else array[:, None]
    return pd.DataFrame(np.asarray(x, object) if isinstance(x, list | tuple) else array)


def refuse_if_empty(shape: tuple[int, ...], name: str) -> None:
    """Refuse a table without rows or without columns."""
    if 0 in shape:
        raise ValueError(f"'{name}' is empty: it has {shape[0]} rows and {shape[1]} columns")


def chosen_columns(x: Any, columns: Any) -> pd.DataFrame:
    """Return `columns` of `x`, given by name or counting from 1."""
    frame = pd.DataFrame(as_frame_or_array(x, "x"), copy=False)
    return frame.iloc[:, positions("columns", columns, frame.columns)]


def source_rows(x: Any, rows: Ints) -> Any:
    """Return `rows` of anything that `read_table` accepts, in a form that it accepts."""
    return x.take(rows) if isinstance(x, Table) else as_frame_or_array(x, "x").take(rows, axis=0)


def same_columns(
    source: pd.DataFrame | NDArray[Any], like: Schema, name: str
) -> pd.DataFrame | NDArray[Any]:
    """Return the columns of `source` that an earlier table had: by name if both have names."""
    named = isinstance(source, pd.DataFrame) and has_names(source.columns) and has_names(like.names)
    if named and isinstance(source, pd.DataFrame) and not source.columns.equals(like.names):
        lacking = like.names.difference(source.columns, sort=False)
        if len(lacking):
            raise ValueError(f"'{name}' lacks the fit's columns {listing(lacking)}")
        if not like.names.is_unique or source.columns.isin(like.names).sum() > len(like.names):
            raise ValueError(f"'{name}' cannot be matched to the fit: column names are repeated")
        return source[like.names]
    if source.shape[1] != len(like.names):
        raise ValueError(f"'{name}' has {source.shape[1]} columns, but the fit {len(like.names)}")
    return source


def _copy_array(array: NDArray[Any], columns: Floats) -> bool:
    """Transpose `array` into `columns` a cache-sized piece at a time."""
    piece = max(16, _COPY_BLOCK_VALUES // array.shape[1])

    def copy(start: int, stop: int) -> None:
        for first in range(start, stop, piece):
            last = min(first + piece, stop)
            columns[:, first:last] = array[first:last].T

    run_blocks(copy, len(array), array.size * _COPY_COST)
    return array.dtype.kind != "f"


def _copy_columns(
    frame: pd.DataFrame, name: str, levels: dict[int, pd.Index], categories: bool, columns: Floats
) -> bool:
    """Convert `frame` into `columns` one column at a time, adding new `levels` if allowed."""
    all_integer = True
    for position, (_, column) in enumerate(frame.items()):
        label = partial(describe_column, frame.columns, position, name)
        column = with_plain_categories(column)
        if categories and isinstance(column.dtype, pd.CategoricalDtype):
            levels[position] = column.dtype.categories
        if position in levels:
            columns[position, : len(frame)] = level_positions(column, levels[position], label)
        else:
            columns[position, : len(frame)], is_integer = numbers_of(column, label)
            all_integer &= is_integer
    return all_integer
