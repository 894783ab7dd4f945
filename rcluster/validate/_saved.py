"""Bringing a result and an object that R saved into one form, in all that is no difference."""

from typing import Any

import numpy as np
import pandas as pd

from rcluster._inputs.names import Names
from rcluster._inputs.public import public
from rcluster._r_objects.values import NULL, NUMERIC_KINDS, OPAQUE, RValue, numbers, strings
from rcluster.validate._comparison import without_unkept
from rcluster.validate._views import our_view, their_view

_NAME_ATTRIBUTES = ("names", "dimnames", "Labels")


def in_one_form(record: public, result: Any, saved: RValue) -> tuple[RValue, RValue, bool]:
    """Return what is compared of both, and whether our rows had to be numbered as R's are."""
    ours = our_view(record, result)
    theirs = their_view(record, saved, ours)
    ours, theirs = without_calls(without_unkept(ours)), without_calls(without_unkept(theirs))
    if ours.kind != theirs.kind:
        ours, theirs = as_matrix(ours), as_matrix(theirs)
    rows = rows_of(result)
    renumbering = Renumbering(None if rows is None else rows.index)
    return renumbering.applied(ours, theirs), theirs, renumbering.was_needed


def rows_of(result: Any) -> Names | None:
    """Return the rows for which `result` has an entry each."""
    if isinstance(result, pd.Series | pd.DataFrame):
        return Names.of(result.index)
    return getattr(result, "_rows", None)


def without_calls(value: RValue) -> RValue:
    """Also drop the scaling that R's `data` inherits from an input made by ``scale``."""
    attributes = {
        n: a
        for n, a in value.attributes.items()
        if n not in ("call", "rcluster") and not n.startswith("scaled:")
    }
    if value.kind != "list":
        return RValue(value.kind, value.data, attributes)
    names = value.names or [""] * len(value.data)
    is_frame = "row.names" in attributes  # whose columns may be called anything
    parts = [
        OPAQUE if name == "call" and not is_frame else without_calls(part)
        for name, part in zip(names, value.data, strict=True)
    ]
    return RValue("list", parts, attributes)


def as_matrix(value: RValue) -> RValue:
    """Return a data frame of numbers as the matrix of them, and anything else as it is."""
    row_names = value.attributes.get("row.names")
    if row_names is None or any(c.kind not in NUMERIC_KINDS or c.attributes for c in value.data):
        return value
    rows = np.column_stack([column.data for column in value.data])
    names = RValue("list", [_row_names(row_names), value.attributes["names"]])
    return numbers(rows).having({"dim": numbers(rows.shape, "integer"), "dimnames": names})


class Renumbering:
    """Takes R's word for names that only number the rows, since pandas counts them from 0."""

    def __init__(self, index: pd.Index | None) -> None:
        is_numbering = index is not None and index.dtype.kind in "iu"
        self._from_one = (
            {} if index is None or not is_numbering else {str(i): str(i + 1) for i in index}
        )
        self.was_needed = False

    def applied(self, ours: RValue, theirs: RValue) -> RValue:
        """Return `ours` with R's numbering wherever that is all that differs."""
        if ours.kind != theirs.kind and {ours.kind, theirs.kind} - {*NUMERIC_KINDS}:
            return ours
        data = ours.data
        if ours.kind == "character" and data != theirs.data:
            data = self._names(ours, theirs).data
        elif ours.kind == "list" and len(data) == len(theirs.data):
            data = [*map(self.applied, data, theirs.data)]
        renamed = {
            name: self._names(ours.attributes.get(name, NULL), theirs.attributes.get(name, NULL))
            for name in (("row.names",) if ours.kind == "list" else _NAME_ATTRIBUTES)
        }
        return RValue(ours.kind, data, ours.attributes).having(renamed)

    def _names(self, ours: RValue, theirs: RValue) -> RValue:
        if "list" in (ours.kind, theirs.kind):  # of the rows, and of the columns
            mine, other = (
                value.data if value.kind == "list" else [NULL] * 2 for value in (ours, theirs)
            )
            both = [self._names(mine[0], other[0]), *mine[1:]]
            return (
                RValue("list", both, ours.attributes)
                if any(n.kind != "NULL" for n in both)
                else NULL
            )
        mine, other = _row_names(ours).data, _row_names(theirs).data
        if mine == other:
            return theirs
        counted = [str(number) for number in range(1, len(mine or other) + 1)]
        shifted = counted if mine is None else [*map(self._from_one.get, mine)]
        if shifted != (other or counted):
            return ours
        self.was_needed = True
        return theirs


def _row_names(names: RValue) -> RValue:
    """Return names as text; R stores its automatic ones as NA and their count."""
    if names.kind not in NUMERIC_KINDS:
        return names
    is_automatic = names.data.size == 0 or np.isnan(names.data[0])
    return NULL if is_automatic else strings(names.data.astype(np.int64))
