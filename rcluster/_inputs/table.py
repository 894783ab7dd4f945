"""The one way in for users' rows: whatever holds them becomes a `Table`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._inputs.columns import level_positions, numbers_of, with_plain_categories
from rcluster._inputs.held import Held, hold, refuse_if_empty
from rcluster._inputs.lists import spread_lists
from rcluster._inputs.names import Names, describe_column
from rcluster._rbase import LARGEST_INTEGER
from rcluster._runtime.arrays import Bools, Floats, Ints, frozen
from rcluster._runtime.memory import require_memory
from rcluster._runtime.simd import padded_zeros
from rcluster._runtime.threads import run_blocks

_COPY_COST = 150
_COPY_BLOCK_VALUES = 2**15
_SMALL_FRAME_VALUES = 2**20


class Schema(NamedTuple):
    """What the columns of a table are."""

    names: Names
    levels: Mapping[int, pd.Index]  # of each categorical column, by position
    list_column: str | None = None  # the column of lists that held them all


@dataclass(frozen=True)
class Table:
    """A private float64 copy of the data, one padded row of `columns` for each variable."""

    columns: Floats = field(repr=False)
    rows: Names
    schema: Schema
    has_integer_type: bool

    @property
    def n(self) -> int:
        """The number of rows."""
        return len(self.rows)

    @property
    def variables(self) -> Floats:
        """`columns` without the padding."""
        return self.columns[:, : self.n]

    def complete_rows(self) -> Bools:
        """Tell which rows miss no value."""
        return ~np.isnan(self.variables).any(axis=0)

    def is_integer(self, values: Floats) -> bool:
        """Tell whether R would hold `values`, a part of this table, as integers."""
        return self.has_integer_type and not (np.abs(values) > LARGEST_INTEGER).any()

    def take(self, rows: Ints) -> "Table":
        """Return a table of the given rows."""
        return self.with_variables(self.variables[:, rows], self.rows.take(rows))

    def with_variables(self, variables: Floats, rows: Names | None = None) -> "Table":
        """Return a table of a copy of `variables`, by default under the same row names."""
        columns = padded_zeros(*variables.shape)
        columns[:, : variables.shape[1]] = variables
        return replace(self, columns=columns, rows=self.rows if rows is None else rows)

    def to_frame(self) -> pd.DataFrame:
        """View the table as a read-only frame."""
        names = self.rows.index, self.schema.names.index
        return pd.DataFrame(frozen(self.variables.T), *names, copy=False)

    def _as_rows(self) -> Held:
        return Held(self.variables.T, self.rows, self.schema.names)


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
    if isinstance(x, Table) and like is None:
        return x.with_variables(x.variables)
    held, list_column = fitted_columns(hold(x, name), name, like)
    source, (n, p) = held.values, held.shape
    refuse_if_empty(held.rows, held.columns, name)
    require_memory(8 * n * p, f"a copy of '{name}' ({n:,} x {p:,})", "use fewer rows or columns")
    columns, levels = padded_zeros(p, n + spare_rows), {} if like is None else dict(like.levels)
    if isinstance(source, np.ndarray):
        return Table(
            columns, held.rows, Schema(held.columns, {}, list_column), _copy_array(source, columns)
        )

    plain = all(isinstance(d, np.dtype) and d.kind in "iuf" for d in source.dtypes.to_numpy())
    if plain and not levels and n * p < _SMALL_FRAME_VALUES:  # a large one might be copied twice
        is_integer = _copy_array(source.to_numpy(), columns)
    else:
        is_integer = _copy_columns(held, name, levels, categories, columns)
    return Table(columns, held.rows, Schema(held.columns, levels), is_integer)


def fitted_columns(held: Held, name: str, like: Schema | None) -> tuple[Held, str | None]:
    """Return the variables, or an earlier table's, and any column of lists that held them."""
    held, list_column = spread_lists(held, name, like and like.list_column)
    return held if like is None else held.like(like.names, name), list_column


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
    held: Held, name: str, levels: dict[int, pd.Index], categories: bool, columns: Floats
) -> bool:
    """Convert a frame into `columns` one column at a time, adding new `levels` if allowed."""
    frame, all_integer = held.to_frame(), True
    for position, (_, column) in enumerate(frame.items()):
        label = partial(describe_column, held.columns, position, name)
        column = with_plain_categories(column)
        if categories and isinstance(column.dtype, pd.CategoricalDtype):
            levels[position] = column.dtype.categories
        if position in levels:
            columns[position, : len(frame)] = level_positions(column, levels[position], label)
        else:
            columns[position, : len(frame)], is_integer = numbers_of(column, label)
            all_integer &= is_integer
    return all_integer
