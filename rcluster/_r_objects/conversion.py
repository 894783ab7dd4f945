"""Python's data as R would hold it, and the forms that a result's components take there."""

import re
from collections.abc import Mapping
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

from rcluster._inputs.columns import with_plain_categories
from rcluster._inputs.held import hold
from rcluster._inputs.names import Names
from rcluster._printing.calls import Call, Integer, Symbol, r_name
from rcluster._r_objects.values import NULL, RValue, named_list, numbers, strings
from rcluster._rbase import LARGEST_INTEGER
from rcluster._runtime.arrays import Floats


@singledispatch
def as_r(value: Any) -> RValue:
    """Return `value` as R would hold it."""
    if value is None or isinstance(value, RValue):
        return NULL if value is None else value
    if hasattr(value, "_to_r"):  # a result
        return value._to_r()
    if isinstance(value, Mapping):
        return named_list({r_name(str(name)): as_r(element) for name, element in value.items()})
    if isinstance(value, str | int | float | np.generic | list | tuple | range):
        array = np.asarray(value)
        return as_r(array * 1.0 if array.dtype.kind in "iu" else array)  # R's literals are doubles
    return as_r(hold(value, "value").values)


@as_r.register
def _(array: np.ndarray) -> RValue:
    flat = array.ravel(order="F")
    if flat.dtype.kind in "biuf":
        vector = _numbers_of_kind(flat.astype(np.float64), flat.dtype.kind)
    else:
        vector = strings(flat.tolist()) if flat.dtype.kind == "U" else _vector(pd.Series(flat))
    return vector.having({"dim": numbers(array.shape, "integer")}) if array.ndim > 1 else vector


@as_r.register
def _(series: pd.Series) -> RValue:
    return _vector(series).having({"names": strings(Names.of(series.index).in_r)})


@as_r.register
def _(frame: pd.DataFrame) -> RValue:
    columns = [_vector(column) for _, column in frame.items()]
    kinds = {dtype.kind for dtype in frame.dtypes}
    if Names.of(frame.columns).in_r is None and kinds <= {*"iuf"}:  # R's frames cannot lack names
        is_whole = all(column.kind == "integer" for column in columns)
        return matrix_named(frame, Names.of(frame.index).in_r, "integer" if is_whole else "double")
    automatic = numbers([np.nan, -len(frame)], "integer")
    attributes = {
        "names": strings(frame.columns),
        "class": strings(["data.frame"]),
        "row.names": strings(frame.index) if Names.of(frame.index).is_named else automatic,
    }
    return RValue("list", columns, attributes)


@as_r.register
def _(value: Integer) -> RValue:
    return integers(value)


@as_r.register
def _(call: Call) -> RValue:
    def argument(value: object) -> RValue:
        if isinstance(value, float) and np.isnan(value):  # some functions know only the plain NA
            return numbers(value, "logical")
        return RValue("symbol", value.name) if isinstance(value, Symbol) else as_r(value)

    names = ["", *(name or "" for name, _ in call.arguments)]
    path = re.fullmatch(r"([\w.]+)(:::?)([\w.]+)", call.function)
    head = RValue("symbol", call.function)
    if path is not None:
        head = RValue("language", [RValue("symbol", path[group]) for group in (2, 1, 3)])
    parts = [head, *(argument(value) for _, value in call.arguments)]
    return RValue("language", parts).having({"names": strings(names if any(names) else None)})


def integers(values: Any) -> RValue:
    """Return whole numbers without names."""
    return numbers(values, "integer")


def by_cluster(values: pd.Series | pd.DataFrame) -> RValue:
    """Return a vector or a matrix whose names are the clusters' labels."""
    if isinstance(values, pd.DataFrame):
        return matrix_named(values, values.index)
    return _vector(values).having({"names": strings(values.index)})


def called(rows: Names) -> RValue:
    """Return what R calls some rows: their names, or else their numbers."""
    return strings(rows.index) if rows.is_named else integers(rows.or_numbers)


def six_number_table(values: pd.Series) -> RValue:
    """Return the result of R's ``summary`` of numbers."""
    return as_r(values).having({"class": strings(["summaryDefault", "table"])})


def matrix(frame: pd.DataFrame) -> RValue:
    """Return the numbers of `frame` as a matrix."""
    return matrix_named(frame, Names.of(frame.index).in_r)


def matrix_named(frame: pd.DataFrame, row_names: Any, kind: str = "double") -> RValue:
    """Return a matrix under these row names, with the attributes that `scale` leaves."""
    names = [strings(row_names), strings(Names.of(frame.columns).in_r)]
    attributes = {
        "dim": numbers(frame.shape, "integer"),
        "dimnames": RValue("list", names) if names != [NULL, NULL] else NULL,
    }
    for name in ("scaled:center", "scaled:scale"):
        if name in frame.attrs:
            attributes[name] = numbers(frame.attrs[name])
    return numbers(frame.to_numpy(np.float64, na_value=np.nan), kind).having(attributes)


def _vector(column: pd.Series) -> RValue:
    column = with_plain_categories(column)
    if isinstance(dtype := column.dtype, pd.CategoricalDtype):
        classes = ["ordered", "factor"] if dtype.ordered else ["factor"]
        codes = numbers(np.where(column.isna(), np.nan, column.cat.codes + 1), "integer")
        return codes.having({"levels": strings(dtype.categories), "class": strings(classes)})
    if dtype.kind == "O":
        column = column.convert_dtypes()
    if column.dtype.kind not in "biuf":
        return strings(column.astype(object).where(column.notna(), None))
    return _numbers_of_kind(column.to_numpy(np.float64, na_value=np.nan), column.dtype.kind)


def _numbers_of_kind(values: Floats, kind: str) -> RValue:
    """Give `values` R's type for a dtype of this `kind`."""
    is_integer = kind in "iu" and not (np.abs(values) > LARGEST_INTEGER).any()
    return numbers(values, "logical" if kind == "b" else "integer" if is_integer else "double")


def by_column_name(table: RValue) -> RValue:
    """Return a matrix as the list of its named columns, and anything else as it is."""
    if "dim" not in table.attributes:
        return table
    columns = zip(table.attribute("dimnames").data[1].data, table.array().T, strict=True)
    return named_list({name: numbers(values) for name, values in columns})
