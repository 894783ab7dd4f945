"""What rows and columns are called, and how two labelled things are matched."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._inputs.arguments import listing, real_numbers
from rcluster._runtime.arrays import Floats, Ints, frozen
from rcluster._runtime.conditions import DiffersFromR, warn

LabelVector: TypeAlias = pd.Series | NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Names:
    """The rows, or the columns, of an input; or some of them."""

    index: pd.Index  # the input's own; positions from 0 if it has none
    is_labelled: bool  # it has an index, which results carry and arguments are matched by
    is_named: bool  # R would see names, since the index is no default numbering
    chosen: Ints | None = None  # their positions in the input; None for all, in order

    @classmethod
    def of(cls, index: pd.Index) -> "Names":
        """Take the index of a pandas object. An unnamed range from 0 or 1 only numbers it."""
        is_range = isinstance(index, pd.RangeIndex) and index.name is None
        return cls(index.view(), True, not (is_range and index.start in (0, 1) and index.step == 1))  # type: ignore[attr-defined]

    @classmethod
    def numbered(cls, count: int, first: int = 0) -> "Names":
        """Stand for `count` rows without an index, from position `first` of their source."""
        return cls(pd.RangeIndex(first, first + count), False, False)

    def __len__(self) -> int:
        return len(self.index)

    @property
    def in_r(self) -> pd.Index | None:
        """The names that R would see, if any."""
        return self.index if self.is_named else None

    @property
    def or_numbers(self) -> pd.Index:
        """What R calls each: its name, or else its number from 1."""
        if self.is_named:
            return self.index
        if self.chosen is not None:
            return pd.Index(self.chosen + 1)
        return pd.RangeIndex(1, len(self) + 1) if self.is_labelled else self.index + 1

    def take(self, rows: Ints) -> "Names":
        """Return the names at some positions."""
        chosen = rows if self.chosen is None else self.chosen[rows]
        return Names(self.index.take(rows), self.is_labelled, self.is_named, chosen)

    def carrying(self, values: NDArray[Any], name: str = "cluster", columns: Any = None) -> Any:
        """Return an entry for each row on the input's index, or without one as a plain array.

        pandas aligns a Series and assigns an array by position, so both land on the right rows.
        """
        if not self.is_labelled:
            return frozen(values.view())
        if values.ndim == 1:
            return pd.Series(values, self.index, name=name, copy=False)
        return pd.DataFrame(values, self.index, columns, copy=False)

    def describe(self, places: Any, noun: str = "row") -> str:
        """Name the entries at `places` in a message."""
        counting = "" if self.is_named else " (counting from 1)"
        return f"{noun}{'s' * (len(places) != 1)} {listing(self.or_numbers.take(places))}{counting}"

    def order_of(self, target: "Names") -> Ints | None:
        """Return the order that makes these into `target`, if they differ in order alone."""
        if not (self.is_labelled and target.is_labelled) or len(self) != len(target):
            return None
        ours, theirs = self.index, target.index
        if ours.equals(theirs) or not (ours.is_unique and theirs.is_unique):
            return None
        order = ours.to_flat_index().get_indexer(theirs.to_flat_index())
        return order if (order >= 0).all() else None


def matching(given: Names, target: Names, subject: str, in_r: bool = True) -> Ints | slice:
    """Return the order in which `given` pairs up with `target`: by name, or else as they stand.

    With `in_r`, the function has a namesake in R, which always pairs by position.
    """
    order = given.order_of(target)
    if order is not None:
        if in_r:
            warn(
                f"{subject} have the same names in another order, so they were matched by name. "
                "R matches by position; pass an array, which has no names, for that.",
                DiffersFromR,
            )
        return order
    ours, theirs = given.index, target.index
    if given.is_named and target.is_named and len(ours) == len(theirs) and not ours.equals(theirs):
        shared = ours.to_flat_index().isin(theirs.to_flat_index())
        if shared.any() and not ours[shared].equals(theirs[shared]):
            raise ValueError(
                f"{subject} cannot be matched: their names are in another order, and some are "
                "repeated or belong to one alone. Pass an array to match by position"
            )
    return slice(None)


def matched(given: Any, target: Any, subject: str, in_r: bool = True) -> Any:
    """Put `given`, if it is a pandas object, in the order of `target`: names, or another one."""
    if isinstance(target, pd.Series | pd.DataFrame):
        target = Names.of(target.index)
    if isinstance(given, pd.Series | pd.DataFrame) and isinstance(target, Names):
        return given.iloc[matching(Names.of(given.index), target, subject, in_r)]
    return given


def one_for_each_column(name: str, given: Any, columns: Names) -> Floats:
    """Return `given` as a vector, in the order of `columns` if it has their names."""
    if isinstance(given, Mapping | pd.Series):
        is_ordered, given = isinstance(given, pd.Series), pd.Series(given)
        names = Names.of(given.index)
        if names.is_named and columns.is_named and set(names.index) != set(columns.index):
            raise ValueError(
                f"the names {listing(names.index)} are not the columns {listing(columns.index)}"
            )
        given = matched(given, columns, f"'{name}' and the columns", in_r=is_ordered)
    return real_numbers(name, given).ravel()


def describe_column(columns: Names, position: int, argument: str) -> str:
    """Name one column of an argument in a message."""
    return f"{columns.describe([position], 'column')} of '{argument}'"


def positions(name: str, references: Any, names: Names) -> Ints:
    """Turn R's 1-based numbers, or names that are strings, into 0-based positions."""
    given, index = np.atleast_1d(np.asarray(references)), names.index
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
