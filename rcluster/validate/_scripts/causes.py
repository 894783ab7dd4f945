"""Why two scripts' calls differ: an input, an argument, the random state, or only the result."""

import inspect
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rcluster._inputs.arguments import listing
from rcluster._r_objects.conversion import as_r
from rcluster._r_objects.plain import plain_value
from rcluster._r_objects.values import NULL, NUMERIC_KINDS, OPAQUE, RValue
from rcluster._results.dendrograms import outline
from rcluster.validate._differences import Difference, beyond_tolerance, differences
from rcluster.validate._explanation import explain
from rcluster.validate._saved import as_matrix
from rcluster.validate._scripts.functions import (
    UNCOMPARED,
    is_only_drawn,
    parameters_of,
    python_name,
    record_for,
)
from rcluster.validate._scripts.recorded import Step
from rcluster.validate._views import their_view

# Components that hold names or code, or repeat the input, which is compared where it comes in.
_NOT_NUMBERS = ("call", "data", "labels", "order.lab", "sample")
_LONGEST_SHOWN = 10
_LAST_DIGITS = 1e-12


def bare(value: RValue) -> RValue:
    """Return the numbers and the structure of `value`, without the names of rows and columns."""
    value = as_matrix(value)
    if value.kind != "list":
        return RValue(value.kind, value.data)
    names = value.names if "data.frame" not in value.classes else []
    parts = [
        OPAQUE
        if name in _NOT_NUMBERS or (name == "medoids" and "dim" not in part.attributes)
        else bare(part)
        for name, part in zip(names or [""] * len(value.data), value.data, strict=True)
    ]
    return RValue("list", parts).having({"names": value.attribute("names") if names else NULL})


def result_differences(ours: Step, in_r: RValue, tolerance: float = 0) -> str:
    """Explain how R's object differs from the result of `ours`; empty if it does not.

    The function's own tolerance is raised to `tolerance`.
    """
    record = record_for(ours.name)
    record = replace(record, tolerance=max(record.tolerance, tolerance))
    mine, theirs = bare(ours.result), bare(their_view(record, in_r, ours.result))
    found = [] if is_only_drawn(ours.name) else beyond_tolerance(record, mine, theirs)
    return f"{explain(mine, theirs, found, None)} {found[0]}" if found else ""


def argument_differences(
    theirs: Step, ours: Step, results_agree: bool, tolerance: float = 0
) -> Iterator[str]:
    """Describe each argument that differs beyond `tolerance`, the data first."""
    parameters = parameters_of(theirs.name)
    results_agree = results_agree and not is_only_drawn(theirs.name)  # a figure proves nothing
    for name in dict.fromkeys([*parameters, *theirs.arguments, *ours.arguments]):
        in_r, here = theirs.arguments.get(name, NULL), ours.arguments.get(name, NULL)
        if name == UNCOMPARED or in_r is here is NULL:
            continue
        default = parameters[name].default if name in parameters else None
        default = NULL if default is inspect.Parameter.empty else as_r(default)
        in_r, here = (default if value is NULL else value for value in (in_r, here))
        if results_agree and name in ours.makers and ours.makers[name].announced:
            continue  # R's fault there, which has its own row, did not reach this call
        if name in ours.makers and in_r.classes:
            try:
                is_same = not result_differences(ours.makers[name], in_r, tolerance)
            except (ValueError, TypeError, LookupError):  # it is another kind of result
                is_same = False
            if not is_same:
                line = ours.makers[name].line
                yield f"The input '{name}' differs. Python's is the result of line {line}."
        elif tolerance and not any(differences(bare(here), bare(in_r), name, tolerance)):
            continue
        elif not (results_agree and _may_mean_the_same(in_r, here)):
            yield from _value_differences(name, in_r, here)


def _may_mean_the_same(in_r: RValue, here: RValue) -> bool:
    """Tell if one side leaves the choice to the function, or spells a word more briefly."""
    if in_r.kind == here.kind == "character" and len(in_r.data) == len(here.data) == 1:
        shorter, longer = sorted((str(in_r.data[0]), str(here.data[0])), key=len)
        return longer.startswith(shorter)
    return in_r is NULL or here is NULL


def _value_differences(name: str, in_r: RValue, here: RValue) -> Iterator[str]:
    if "dendrogram" in in_r.classes and "dendrogram" in here.classes:  # each side has its own form
        in_r, here = outline(in_r), outline(here)
    if in_r.kind == here.kind == "list" and not in_r.classes and not here.classes:
        sides = [
            dict(
                zip(map(python_name, v.names or map(str, range(len(v.data)))), v.data, strict=True)
            )
            for v in (in_r, here)
        ]
        for key in sides[0] | sides[1]:
            yield from _value_differences(f"{name}${key}", *(side.get(key, NULL) for side in sides))
    elif _is_table(in_r) and _is_table(here) and max(_size(in_r), _size(here)) > _LONGEST_SHOWN:
        if cause := _table_difference(_as_frame(in_r), _as_frame(here)):
            yield f"The input '{name}' differs: {cause}."
    elif here is not OPAQUE and (found := list(differences(bare(here), bare(in_r), name))):
        yield f"The argument '{name}' {_argument_difference(in_r, here, found[0])}."


def _argument_difference(in_r: RValue, here: RValue, first: Difference) -> str:
    def shown(value: RValue) -> str | None:
        if "function" in value.classes:
            return value["name"].data[0] or "the script's own function"
        if value.kind in ("list", "opaque", "language") or _size(value) > _LONGEST_SHOWN:
            return None
        items = (
            [] if value is NULL else np.ravel(plain_value(RValue(value.kind, value.data))).tolist()
        )
        return (
            listing(
                [int(n) if type(n) is float and n.is_integer() else n for n in items],
                _LONGEST_SHOWN,
            )
            or "not given"
        )

    both = shown(in_r), shown(here)
    return f"differs ({first})" if None in both else "is {} in R, but {} in Python".format(*both)


def _is_table(value: RValue) -> bool:
    return "data.frame" in value.classes or value.kind in (*NUMERIC_KINDS, "character")


def _size(value: RValue) -> int:
    return (
        sum(map(_size, value.data))
        if value.kind == "list"
        else len(() if value is NULL else value.data)
    )


def _as_frame(value: RValue) -> pd.DataFrame:
    plain = plain_value(value)
    frame = pd.DataFrame(plain if np.ndim(plain) else [plain])
    return (
        frame
        if isinstance(plain, pd.DataFrame) or value.names
        else frame.set_axis(range(1, len(frame) + 1))
    )


def _table_difference(in_r: pd.DataFrame, here: pd.DataFrame) -> str:
    columns = f"{listing(in_r.columns)} in R, but {listing(here.columns)} in Python"
    if in_r.shape[1] != here.shape[1]:
        return f"it has other columns: {columns}"
    is_text = [
        frame.dtypes.map(pd.api.types.is_string_dtype).to_numpy(bool) for frame in (in_r, here)
    ]
    theirs, ours = (_cells(frame, is_text[0] | is_text[1]) for frame in (in_r, here))
    if len(theirs) != len(ours):
        counts = f"it has {len(theirs):,} rows in R, but {len(ours):,} in Python"
        return counts + _unshared_rows(theirs, ours)
    unequal = ~(
        (theirs.to_numpy() == ours.to_numpy()) | (theirs.isna().to_numpy() & ours.isna().to_numpy())
    )
    if not unequal.any():
        return _renamed_rows(in_r.index, here.index)
    if not _unshared_rows(theirs, ours):
        return "it has the same rows in another order"
    if not _unshared_rows(theirs.T, ours.T):
        return f"it has the same columns in another order: {columns}"
    row, column = np.argwhere(unequal)[0]
    first: list[Any] = [frame.iloc[row, column] for frame in (theirs, ours)]
    text = (
        f"{unequal.sum():,} of {unequal.size:,} cells, first in row {in_r.index[row]} of column "
        f"{in_r.columns[column]}: {first[0]} in R, but {first[1]} in Python"
    )
    if isinstance(in_r.dtypes.iloc[column], pd.CategoricalDtype) and isinstance(
        here.dtypes.iloc[column], pd.CategoricalDtype
    ):
        levels = [listing(frame.iloc[:, column].cat.categories) for frame in (in_r, here)]
        return "{}, as places among the levels {} in R and {} in Python".format(text, *levels)
    if not any(map(np.any, is_text)) and np.allclose(theirs, ours, _LAST_DIGITS, 0, True):
        return f"{text}. Only last digits differ; rc.read_csv and rc.scale have R's own"
    return text


def _cells(frame: pd.DataFrame, as_text: Any) -> pd.DataFrame:
    """Return each column as text or as the numbers that are clustered: for a factor, its codes."""

    def cells(column: pd.Series, is_text: bool) -> Any:
        if is_text or column.dtype.kind == "M":
            return column.astype(object).where(column.notna(), None).to_numpy()
        if isinstance(column.dtype, pd.CategoricalDtype):
            return np.where(column.isna(), np.nan, column.cat.codes + 1)
        return column.to_numpy(np.float64, na_value=np.nan) + 0.0

    columns = (
        cells(column, is_text) for (_, column), is_text in zip(frame.items(), as_text, strict=True)
    )
    return pd.DataFrame(dict(enumerate(columns)), frame.index)


def _unshared_rows(theirs: pd.DataFrame, ours: pd.DataFrame) -> str:
    """Name the rows that only one side has, unless they share none."""
    keys = []
    for frame in (theirs, ours):
        hashes = pd.util.hash_pandas_object(frame, index=False).reset_index(drop=True)
        keys.append(pd.MultiIndex.from_arrays([hashes, hashes.groupby(hashes).cumcount()]))
    only = {"R": theirs.index[~keys[0].isin(keys[1])], "Python": ours.index[~keys[1].isin(keys[0])]}
    if len(only["R"]) == len(theirs):
        return ", and no row is the same"
    return "".join(
        f"; only {side} has the rows {listing(rows)}" for side, rows in only.items() if len(rows)
    )


def _renamed_rows(in_r: pd.Index, here: pd.Index) -> str:
    """Numbers may count from 0 or 1, but names that both sides have must be the same."""
    theirs, ours = in_r.astype(str), here.astype(str)
    if theirs.str.isdigit().all() or ours.str.isdigit().all() or theirs.equals(ours):
        return ""
    row = np.flatnonzero(theirs != ours)[0]
    return f"row {row + 1} is called {theirs[row]!r} in R, but {ours[row]!r} in Python"
