"""R's vectors, matrices, frames and calls, as Python would hold them."""

from typing import Any

import numpy as np
import pandas as pd

from rcluster._printing.calls import Call, Integer, Symbol
from rcluster._r_objects.values import NULL, NUMERIC_KINDS, RValue

_TIME_UNITS = {"Date": "D", "POSIXct": "s"}


def plain_value(value: RValue) -> Any:
    """Return a frame, a series or an array; for a single value without a name, that value."""
    if "data.frame" in value.classes:
        return _frame(value)
    if value.kind not in (*NUMERIC_KINDS, "character"):
        raise TypeError(f"R's {(value.classes or [value.kind])[0]} has no form in Python")
    if len(value.attribute("dim").data if "dim" in value.attributes else ()) > 1:
        return _matrix(value)
    column, names = _column(value), value.names or dimension_names(value)[0]
    if names or not isinstance(column, np.ndarray):
        return pd.Series(column, names or None)
    return column.tolist()[0] if column.size == 1 else column


def dimension_names(value: RValue) -> tuple[list[Any] | None, list[Any] | None]:
    """Return the names of the rows and the columns of a matrix or a frame, where it has them."""
    if "data.frame" in value.classes:
        names = value.attribute("row.names")
        if names.kind == "character":
            return names.data, value.names
        if names.data.size and not np.isnan(names.data[0]):
            return names.data.astype(np.int64).tolist(), value.names
        # 1 to n are stored as NA and n, which is negative if they are only automatic.
        return [*range(1, int(names.data[-1:].sum()) + 1)] or None, value.names
    listed: list[RValue] = value.attribute("dimnames").data or []
    rows, columns, *_ = [*listed, NULL, NULL]
    return rows.data, columns.data


def call_of(value: RValue, stand_in: str) -> Call:
    """Return the call that R recorded; `stand_in` names the function if that is not known."""
    if value.kind != "language":
        return Call(stand_in, ())
    head, *parts = value.data
    names = value.names[1:] or [""] * len(parts)
    function = head.data if head.kind == "symbol" else stand_in
    if head.kind == "language" and head.data[0].data in ("::", ":::"):
        function = str(call_of(head, stand_in))
    arguments = zip(names, parts, strict=True)
    return Call(function, tuple((name or None, _written(part, name)) for name, part in arguments))


def _written(value: RValue, name: str) -> object:
    if value.kind == "language":
        return call_of(value, "FUN")
    if value.kind in ("symbol", "NULL"):
        return None if value.kind == "NULL" else Symbol(value.data)
    if value.kind in ("list", "opaque") or len(value.data) != 1 or value.attributes:
        return Symbol(name or "...")  # do.call puts whole objects into calls
    literal = plain_value(value)
    return (
        Symbol("NA") if pd.isna(literal) else Integer(literal) if type(literal) is int else literal
    )


def _column(value: RValue) -> Any:
    data, classes = value.data, value.classes
    if value.kind == "character":
        return np.array(data, object)
    if value.kind not in NUMERIC_KINDS:
        raise TypeError(f"a column of R's type {value.kind} has no form in Python")
    if "factor" in classes:
        codes, levels = np.nan_to_num(data).astype(np.int64) - 1, value.attribute("levels").data
        return pd.Categorical.from_codes(codes, levels, "ordered" in classes)
    for name in _TIME_UNITS.keys() & classes:
        return pd.to_datetime(data, unit=_TIME_UNITS[name], utc=name == "POSIXct").array  # type: ignore[call-overload]
    if value.kind == "double":
        return np.array(data)
    if np.isnan(data).any():
        return pd.array(data, "boolean" if value.kind == "logical" else "Int64")
    return data.astype(bool if value.kind == "logical" else np.int64)


def _index(names: list[Any] | None, count: int) -> pd.Index:
    return pd.RangeIndex(1, count + 1) if names is None else pd.Index(names)


def _matrix(value: RValue) -> Any:
    shape = value.attribute("dim").data.astype(int)
    rows, columns = dimension_names(value)
    entries = _column(value)
    entries = (
        value.array() if not isinstance(entries, np.ndarray) else entries.reshape(shape, order="F")
    )
    if len(shape) > 2 or (rows is None and columns is None):
        return entries
    frame = pd.DataFrame(entries, _index(rows, shape[0]), columns)
    scaling = {"scaled:center", "scaled:scale"} & value.attributes.keys()
    frame.attrs = {name: value.attribute(name).data.tolist() for name in sorted(scaling)}
    return frame


def _frame(value: RValue) -> pd.DataFrame:
    names, columns = [], []
    for name, column in zip(value.names, value.data, strict=True):
        shape = column.attribute("dim").data
        width = 1 if shape is None else int(np.prod(shape[1:]))  # a column may hold a matrix
        whole, length = _column(column), len(column.data) // max(1, width)
        inner = dimension_names(column)[1] or range(1, width + 1)
        names += [name] if width == 1 else [f"{name}.{each}" for each in inner]
        columns += [whole[place * length : (place + 1) * length] for place in range(width)]
    frame = pd.DataFrame(dict(enumerate(columns))).set_axis(names, axis="columns")
    return frame.set_axis(_index(dimension_names(value)[0], len(frame)))
