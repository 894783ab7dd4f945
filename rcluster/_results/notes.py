"""What R's objects lack, written as JSON. These names and layouts are part of the stored format."""

import datetime
import decimal
import json
import uuid
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.components import Decomposition
from rcluster._algorithms.scaling import Scaling
from rcluster._algorithms.shards.transforms import Transform
from rcluster._inputs.names import Names
from rcluster._inputs.table import Schema, Table
from rcluster._printing.calls import Call, Integer, Symbol
from rcluster._results.base import Result, result_classes
from rcluster._results.measure import Measure
from rcluster._results.partition import Extras
from rcluster._results.prediction import MedoidModel

# Nothing else can be built from a file.
_RECORDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        Call,
        Decomposition,
        Extras,
        Measure,
        MedoidModel,
        Names,
        Scaling,
        Schema,
        Symbol,
        Table,
        Transform,
    )
}
_FROM_TEXT: dict[type, Callable[[str], Any]] = {
    datetime.date: datetime.date.fromisoformat,
    datetime.datetime: datetime.datetime.fromisoformat,
    datetime.time: datetime.time.fromisoformat,
    decimal.Decimal: decimal.Decimal,
    Integer: Integer,
    pd.Timestamp: pd.Timestamp,
    uuid.UUID: uuid.UUID,
    type(pd.NA): lambda _: pd.NA,
}


def to_json(notes: Mapping[str, Any]) -> str:
    """Write `notes`, or refuse what could not be read back."""
    return json.dumps(
        {name: _written(value) for name, value in notes.items()}, separators=(",", ":")
    )


def from_json(text: str) -> dict[str, Any]:
    """Undo `to_json`."""
    return {name: _read(value) for name, value in json.loads(text).items()}


def _written(value: Any) -> Any:
    """Return a scalar as it is, and anything else as a list that starts with its kind."""
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    kind = type(value)
    if kind in _FROM_TEXT:
        return [kind.__name__, str(value)]
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray):
        return ["array", value.dtype.name, list(value.shape), value.ravel().tolist()]
    if isinstance(value, pd.Index):
        return ["index", _written(tuple(value.names)), *_written_index(value)]
    if isinstance(value, pd.Series):
        return ["series", *map(_written, (pd.Index(value.array), value.index, value.name))]
    if isinstance(value, pd.DataFrame):
        return [
            "frame",
            _written(value.columns),
            _written(value.index),
            *(_written(pd.Index(column.array)) for _, column in value.items()),
        ]
    if isinstance(value, Result):
        return ["result", kind.__name__, _written(value.__getstate__())]
    if _RECORDS.get(kind.__name__) is kind:
        names = [field.name for field in fields(value)] if is_dataclass(value) else value._fields
        return [kind.__name__, _written({name: getattr(value, name) for name in names})]
    if kind is tuple:
        return ["tuple", *map(_written, value)]
    if kind is dict:
        return ["dict", *([_written(key), _written(item)] for key, item in value.items())]
    raise TypeError(
        f"{value!r} cannot be saved, being of the type {kind.__name__}; if it names a row or a "
        "column, turn those names into text first"
    )


def _read(written: Any) -> Any:
    if not isinstance(written, list):
        return written
    match written:
        case ["array", dtype, shape, values]:
            return np.array(values, dtype).reshape(shape)
        case ["index", names, *layout]:
            return _read_index(layout).set_names(list(_read(names)))
        case ["series", values, index, name]:
            return pd.Series(_read(values).array, _read(index), name=_read(name))
        case ["frame", columns, index, *each]:
            frame = pd.DataFrame(
                dict(enumerate(_read(column).array for column in each)), _read(index)
            )
            return frame.set_axis(_read(columns), axis="columns")
        case ["result", name, state]:
            return result_classes()[name](**_read(state))
        case ["tuple", *items]:
            return tuple(map(_read, items))
        case ["dict", *pairs]:
            return {_read(key): _read(item) for key, item in pairs}
        case [name, state] if name in _RECORDS:
            return _RECORDS[name](**_read(state))
    name, text = written
    return {kind.__name__: parse for kind, parse in _FROM_TEXT.items()}[name](text)


def _written_index(index: pd.Index) -> list[Any]:
    if isinstance(index, pd.RangeIndex):
        return ["range", index.start, index.stop, index.step]
    if isinstance(index, pd.MultiIndex):
        return ["levels", *(_written(index.get_level_values(i)) for i in range(index.nlevels))]
    if isinstance(index, pd.CategoricalIndex):
        return ["categories", index.codes.tolist(), _written(index.categories), bool(index.ordered)]
    if isinstance(index, pd.IntervalIndex):
        return ["intervals", _written(index.left), _written(index.right), index.closed]
    dtype = index.dtype
    if dtype.kind in "mM" or isinstance(dtype, pd.PeriodDtype):
        texts = [None if pd.isna(time) else str(time) for time in index]
        return ["times", str(dtype), texts, getattr(index, "freqstr", None)]
    return ["values", str(dtype), [*map(_written, index.tolist())]]


def _read_index(layout: list[Any]) -> pd.Index:
    match layout:
        case ["range", *bounds]:
            return pd.RangeIndex(*bounds)
        case ["levels", *levels]:
            return pd.MultiIndex.from_arrays([*map(_read, levels)])
        case ["categories", codes, categories, ordered]:
            return pd.Index(pd.Categorical.from_codes(codes, _read(categories), ordered))
        case ["intervals", left, right, closed]:
            return pd.IntervalIndex.from_arrays(_read(left), _read(right), closed)
        case ["times", dtype, texts, frequency]:
            times: Any = pd.Index(texts, dtype=object).astype(dtype)
            return type(times)(times, freq=frequency) if frequency else times
    _, dtype, values = layout
    return pd.Index([*map(_read, values)], dtype=dtype, tupleize_cols=False)
