"""Row and column names, and R's 1-based references to rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rcluster._inputs.arguments import listing, real_numbers
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.conditions import DiffersFromR, warn


def has_names(index: pd.Index) -> bool:
    """Tell whether R would see names: anything but pandas' default numbering."""
    return not (isinstance(index, pd.RangeIndex) and index.start == 0 and index.step == 1)


def names_or_none(index: pd.Index) -> pd.Index | None:
    """Return `index` if it holds names."""
    return index if has_names(index) else None


def names_or_numbers(index: pd.Index, rows: Ints | None = None) -> pd.Index:
    """Return what R calls the `rows` of `index`, or all of them: names, else 1-based numbers."""
    named = index if has_names(index) else pd.RangeIndex(1, len(index) + 1)
    return named if rows is None else named.take(rows)


def block_index(first: int, count: int) -> pd.Index:
    """Name the rows of a block by their numbers in the source, for messages."""
    return pd.RangeIndex(first + 1, first + count + 1)


def describe_rows(index: pd.Index, rows: Ints) -> str:
    """Name `rows` in a message."""
    noun = "row" if len(rows) == 1 else "rows"
    counting = "" if has_names(index) else " (counting from 1)"
    return f"{noun} {listing(names_or_numbers(index, rows))}{counting}"


def describe_columns(names: pd.Index, columns: Ints) -> str:
    """Name `columns` in a message."""
    return "column" + describe_rows(names, columns).removeprefix("row")


def describe_column(names: pd.Index, position: int, argument: str) -> str:
    """Name one column of an argument in a message."""
    return f"{describe_columns(names, np.array([position]))} of '{argument}'"


def positions(name: str, references: Any, index: pd.Index) -> Ints:
    """Turn R's 1-based numbers, or names that are strings, into 0-based positions."""
    given = np.atleast_1d(np.asarray(references))
    if given.ndim == 1 and pd.api.types.infer_dtype(given, skipna=False) == "string":
        counts = index.value_counts().reindex(given, fill_value=0)
        if (counts != 1).any():
            unclear = listing(counts.index[counts != 1])
            raise ValueError(f"'{name}' holds names that are unknown or not unique: {unclear}")
        return index.get_indexer_for(pd.Index(given))
    if given.ndim != 1 or given.dtype.kind not in "iuf":
        raise TypeError(f"'{name}' must be numbers that count from 1, or names")
    outside = given[~((given >= 1) & (given < len(index) + 1))]
    if outside.size:
        raise ValueError(
            f"'{name}' counts from 1, as in R, up to {len(index)}; "
            f"it holds {listing(outside.tolist())}"
        )
    return given.astype(np.int64) - 1


def same_names_reordered(index: pd.Index, target: pd.Index) -> Ints | None:
    """Return the order that makes `index` into `target`, if they differ in order alone."""
    if has_names(index) and has_names(target) and index.is_unique and not index.equals(target):
        order = index.get_indexer(target)
        if len(index) == len(target) and target.is_unique and (order >= 0).all():
            return order
    return None


def matched_by_name(index: pd.Index, target: pd.Index, subject: str) -> Ints | slice:
    """Like `same_names_reordered`, where R would pair by position; by default keep the order."""
    order = same_names_reordered(index, target)
    if order is None:
        return slice(None)
    warn(
        f"{subject} have the same names in another order, so they were matched by name. "
        "R matches by position; pass an array, which has no names, for that.",
        DiffersFromR,
    )
    return order


def one_for_each_column(name: str, given: Any, columns: pd.Index) -> Floats:
    """Return `given` as a vector, in the order of `columns` if it has their names."""
    if isinstance(given, Mapping | pd.Series):
        given = pd.Series(given)
        order = same_names_reordered(given.index, columns)
        if order is not None:
            given = given.iloc[order]
        elif has_names(given.index) and has_names(columns) and not given.index.equals(columns):
            raise ValueError(
                f"the names {listing(given.index)} are not the columns {listing(columns)}"
            )
    return real_numbers(name, given).ravel()
