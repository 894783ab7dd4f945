"""Taking in a table of mixed variables, and giving each of them one of daisy's types."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from rcluster._inputs.columns import refuse_numbers_as_text, with_plain_categories
from rcluster._inputs.held import hold
from rcluster._inputs.names import Names, describe_column, positions
from rcluster._inputs.table import Table, read_table
from rcluster._runtime.conditions import RWarning, warn

# R documents the last four, but does not act on them.
TYPE_KEYS = ("asymm", "symm", "ordratio", "logratio", "factor", "ordered", "numeric", "integer")
_MEANT_AS_CODES = ("asymm", "symm", "factor")


class Mixed(NamedTuple):
    """Mixed variables as numbers, categories by their level positions."""

    table: Table
    letters: list[str]  # from the dtypes: I numeric, N nominal, O ordered, L logical
    declared: dict[int, str]  # the key of `type` that names each column


def read_mixed(x: Any, types: Mapping[str, Any] | None) -> Mixed:
    """Read `x`, taking text as nominal, and check the columns that `types` calls binary."""
    held = hold(x, "x")
    frame, names = held.to_frame(), held.columns
    declared = _declared(types, names)
    typed = [_typed(column) for _, column in frame.items()]
    _check_binary({j: typed[j][0] for j, key in declared.items() if key.endswith("symm")}, names)
    for j, (_, column) in enumerate(frame.items()):
        if declared.get(j) == "logratio" and typed[j][1] != "I":
            raise ValueError(f"'logratio' needs numbers, which {_named(names, j)} is not")
        if declared.get(j) not in _MEANT_AS_CODES and typed[j][1] == "N":
            refuse_numbers_as_text(column, describe_column(names, j, "x"))
    if any(letter in "NO" for _, letter in typed):
        columns = {j: column.array for j, (column, _) in enumerate(typed)}
        held = replace(held, values=pd.DataFrame(columns, copy=False))
    return Mixed(read_table(held, categories=True), [letter for _, letter in typed], declared)


def _typed(column: pd.Series) -> tuple[pd.Series, str]:
    column = with_plain_categories(column)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column, "O" if column.dtype.ordered else "N"
    kind = column.dtype.kind
    held = pd.api.types.infer_dtype(column.dropna().astype(object)) if kind in "OU" else ""
    if held == "string":
        return column.astype("category"), "N"
    return column, "L" if kind == "b" or held == "boolean" else "I"


def _declared(types: Mapping[str, Any] | None, names: Names) -> dict[int, str]:
    declared: dict[int, str] = {}
    for key, columns in (types or {}).items():
        if key not in TYPE_KEYS:
            raise ValueError(f"'type' has the key {key!r}; choose from {', '.join(TYPE_KEYS)}")
        for j in positions(f"type${key}", columns, names).tolist():
            if declared.setdefault(j, key) != key:
                raise ValueError(
                    f"{_named(names, j)} is both {declared[j]!r} and {key!r} in 'type'"
                )
    return declared


def _check_binary(columns: Mapping[int, pd.Series], names: Names) -> None:
    values = {
        j: column.cat.categories
        if isinstance(column.dtype, pd.CategoricalDtype)
        else column.dropna().unique()
        for j, column in columns.items()
    }
    for j, distinct in values.items():
        if len(distinct) > 2:
            raise ValueError(
                f"at least one binary variable has more than 2 levels: {_named(names, j)}"
            )
    if any(len(distinct) < 2 for distinct in values.values()):
        warn("at least one binary variable has not 2 different levels.", RWarning)
    for j, column in columns.items():
        numbers = pd.to_numeric(pd.Series(column.dropna().unique(), dtype=object), errors="coerce")
        if numbers.hasnans:  # text labels pass, the later level meaning "present"
            warn("NAs introduced by coercion", RWarning)
        if not numbers.dropna().astype(float).isin((0, 1)).all():
            raise ValueError(
                f"at least one binary variable has values not in {{0,1,NA}}: {_named(names, j)}"
            )


def _named(names: Names, position: int) -> str:
    return names.describe([position], "column")
