"""What makes a result immutable, picklable and printable."""

import dataclasses
import functools
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
import pandas as pd

from rcluster._inputs.names import Names
from rcluster._printing.numbers import format_number
from rcluster._printing.vectors import R_LIMIT, REPR_LIMIT, Limit, number_vector
from rcluster._runtime.arrays import frozen

if TYPE_CHECKING:
    from plotnine import ggplot

_Value = TypeVar("_Value")

LAZY = "(lazy; use .cluster.compute())"


class Result:
    """The base of frozen dataclasses that print as R's objects do."""

    def _lines(self, limit: Limit) -> list[str]:
        raise NotImplementedError

    def _figure(self, function: str, *data: Any, **options: Any) -> "ggplot":
        """Call a public plot function; the one place where a layer reaches those above it."""
        return getattr(import_module("rcluster"), function)(self, *data, **options)

    def __str__(self) -> str:
        return "\n".join(self._lines(R_LIMIT))

    def __repr__(self) -> str:
        return "\n".join(self._lines(REPR_LIMIT))

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                frozen(value)

    def _fields(self) -> dict[str, Any]:
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        return {field.name: getattr(self, field.name) for field in fields}

    def __getstate__(self) -> dict[str, Any]:
        state = self._fields()
        if hasattr(state.get("_labels"), "compute"):  # lazy labels hold on to the training rows
            labels = state["_labels"].compute()
            state["_labels"] = np.array(labels)
            if isinstance(labels, pd.Series):
                state["_rows"] = Names.of(labels.index)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()


class component(Generic[_Value]):
    """A property that is built on first use.

    Each use of a pandas object gets a shallow copy, so that editing it leaves the result alone.
    """

    def __init__(self, build: Callable[[Any], _Value]) -> None:
        self._build, self._key = build, f"built {build.__name__}"
        self.__doc__ = build.__doc__

    def __get__(self, result: Any, owner: type | None = None) -> _Value:
        if result is None:
            return self  # type: ignore[return-value]
        built = vars(result)
        if self._key not in built:
            built[self._key] = self._build(result)
        value: _Value = built[self._key]
        if isinstance(value, pd.Series | pd.DataFrame):
            return value.copy(deep=False)  # type: ignore[return-value]
        return value


def cluster_index(k: int) -> pd.Index:
    """Return the index of a table by cluster: the labels 1 to `k`."""
    return pd.RangeIndex(1, k + 1)


def series(values: Any, index: pd.Index, name: str | None = None) -> pd.Series:
    """Wrap an array without a copy, making it read-only."""
    return pd.Series(frozen(values), index, name=name, copy=False)


def labels_on(rows: Names, labels: Any) -> Any:
    """Return an array of labels as `Names.carrying` does, and a collection of Dask as it is."""
    return rows.carrying(labels) if isinstance(labels, np.ndarray) else labels


def label_lines(labels: Any, rows: Names, limit: Limit) -> list[str]:
    """Lay out a clustering vector, without computing a lazy one."""
    if not isinstance(labels, np.ndarray):
        return ["Clustering vector:", LAZY]
    return ["Clustering vector:", *number_vector(labels, rows.in_r, limit)]


def size_list(sizes: Any, separator: str, limit: Limit) -> str:
    """Write the clusters' sizes in one line; R can give a double an exponent, but no integer."""
    write = format_number if sizes.dtype.kind == "f" else str
    texts = [*map(write, sizes[: limit.lines].tolist())]
    return separator.join(texts + ["..."] * (len(texts) < len(sizes)))


def frame(columns: dict[str, Any], index: pd.Index) -> pd.DataFrame:
    """Wrap arrays without a copy, making them read-only."""
    numbered = pd.DataFrame(dict(enumerate(map(frozen, columns.values()))), index, copy=False)
    numbered.columns = _header(tuple(columns)).view()  # an index of strings is slow to make
    return numbered


_header = functools.cache(pd.Index)
