"""Reading the components of a result that was saved, by R or by rcluster."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rcluster._inputs.names import Names
from rcluster._inputs.table import Schema, Table, read_table
from rcluster._printing.calls import Call
from rcluster._r_objects.plain import call_of, dimension_names, plain_value
from rcluster._r_objects.values import NUMERIC_KINDS, RValue, strings
from rcluster._runtime.arrays import Floats, Ints

_ROW_NUMBER = re.compile(r"[1-9]\d{0,14}")


@dataclass(frozen=True)
class Saved:
    """R's object, and the notes of what R lacks. An object that R saved has no notes.

    Each reader checks its component, since kernels trust a result's sizes and positions.
    """

    value: RValue
    notes: Mapping[str, Any] = field(default_factory=dict)

    def __getitem__(self, name: str) -> RValue:
        """Return a component, which for a vector is an attribute; NULL if there is none."""
        return self.value.get(name) if self.value.kind == "list" else self.value.attribute(name)

    def __contains__(self, name: str) -> bool:
        return self[name].kind != "NULL"

    def numbers(self, name: str, *shape: int | None) -> Floats:
        """Return a vector, or with two lengths a matrix; None stands for any length."""
        if self[name].kind not in NUMERIC_KINDS:
            raise ValueError(f"its '{name}' is missing, or is not numbers")
        found = np.array(self[name].array() if len(shape) > 1 else self[name].data, order="C")
        if found.ndim != len(shape) or any(
            wanted not in (None, length) for wanted, length in zip(shape, found.shape, strict=True)
        ):
            raise ValueError(f"the size of its '{name}' does not fit its other components")
        return found

    def integers(self, name: str, *shape: int | None, within: range | None = None) -> Ints:
        """Like `numbers`, for whole ones."""
        found = self.numbers(name, *shape)
        is_inside = True if within is None else (within.start <= found) & (found < within.stop)
        if not np.all((found == np.trunc(found)) & is_inside):
            raise ValueError(f"its '{name}' holds impossible values")
        return found.astype(np.int64)

    def number(self, name: str) -> float:
        """Return a single number."""
        return float(self.numbers(name, 1)[0])

    def single(self, name: str) -> Any:
        """Return a single value of any type; None if it is absent or NA."""
        value: Any = plain_value(RValue(self[name].kind, self[name].data)) if name in self else None
        return value if np.ndim(value) == 0 and not pd.isna(value) else None

    def call(self, function: str) -> Call:
        """Return the call, or without one a bare call of `function`."""
        return self.notes.get("call") or call_of(self["call"], function)

    def rows(self, count: int, names: list[Any] | None) -> Names:
        """Return the rows as rcluster noted them, unless R has since renamed them."""
        noted: Names | None = self.notes.get("rows")
        if noted is None or len(noted) != count:
            return names_from_r(count, names)
        is_renamed = names and noted.is_named and names != strings(noted.index).data
        return names_from_r(count, names) if is_renamed else noted

    def schema(self, count: int, names: list[Any] | None) -> Schema:
        """Return the columns as rcluster noted them, or else as R names them."""
        noted: Schema | None = self.notes.get("schema")
        if noted is not None and len(noted.names) == count:
            return noted
        return Schema(Names.of(pd.Index(names)) if names else Names.numbered(count), {})

    def table(self, name: str, rows: Names) -> Table:
        """Return a matrix or a frame of the `rows`."""
        table = read_table(plain_value(self[name]), name, categories=True)
        if table.n != len(rows):
            raise ValueError(f"its '{name}' has {table.n} rows, but its labels {len(rows)}")
        schema = self.schema(len(table.columns), dimension_names(self[name])[1])
        return replace(table, rows=rows, schema=schema)


def names_from_r(count: int, names: list[Any] | None) -> Names:
    """Return R's row names as an index that aligns with that of `read_csv`."""
    if not names:
        return Names.numbered(count)
    if len(names) != count:
        raise ValueError(f"it has {len(names)} names for {count} rows")
    if not all(_ROW_NUMBER.fullmatch(str(name)) for name in names):
        return Names.of(pd.Index(names))
    # Rows 1 to n are safest matched by position, since a frame may number them from 0.
    index = pd.Index(np.array(names, np.int64))
    return Names(index, not index.equals(pd.RangeIndex(1, count + 1)), True)


def places_among(rows: Names, wanted: list[Any]) -> Ints:
    """Find rows by what R calls them. Repeated names are taken in turn."""
    if not rows.is_named:
        places = rows.or_numbers.get_indexer(
            pd.Index(np.array(wanted, np.float64).astype(np.int64))
        )
    else:
        known, sought = (pd.Series(strings(names).data) for names in (rows.index, wanted))
        in_turn = (
            pd.MultiIndex.from_arrays([s, s.groupby(s, dropna=False).cumcount()])
            for s in (known, sought)
        )
        places = next(in_turn).get_indexer(next(in_turn))
    if (places < 0).any():
        raise ValueError("its components name different rows")
    return places
