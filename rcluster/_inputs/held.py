"""A user's rows where they lie, whatever holds them, with their names."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._inputs.arguments import listing
from rcluster._inputs.names import Names, positions
from rcluster._runtime.arrays import Ints

_CURES = {  # by an attribute of what was given
    "toarray": "; make it dense with .toarray()",
    "collect": "; load it with .collect()",
    "items": "; make a frame of it with pandas.DataFrame",
    "endswith": "; if it names a file, read that first",
    "suffix": "; read the file first",
}


@dataclass(frozen=True)
class Held:
    """A matrix of a real type, or else a frame. Its names count, not the frame's own."""

    values: pd.DataFrame | NDArray[Any]
    rows: Names
    columns: Names

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return len(self.rows), len(self.columns)

    def to_frame(self) -> pd.DataFrame:
        """View the values as a frame."""
        return pd.DataFrame(self.values, copy=False)

    def take(self, rows: Ints) -> "Held":
        """Return some rows."""
        return Held(self.values.take(rows, axis=0), self.rows.take(rows), self.columns)

    def select(self, columns: Ints) -> "Held":
        """Return some columns."""
        return Held(self.to_frame().iloc[:, columns], self.rows, self.columns.take(columns))

    def chosen(self, columns: Any, name: str = "columns") -> "Held":
        """Return `columns`, given by name or counting from 1; all of them for None."""
        return self if columns is None else self.select(positions(name, columns, self.columns))

    def like(self, fitted: Names, name: str) -> "Held":
        """Return the columns that a fit had: by name if both have names."""
        ours, theirs = self.columns.index, fitted.index
        if self.columns.is_labelled and fitted.is_labelled and not ours.equals(theirs):
            lacking = theirs[~theirs.to_flat_index().isin(ours.to_flat_index())]
            if len(lacking) == 0:
                if not theirs.is_unique or ours.isin(theirs).sum() > len(theirs):
                    raise ValueError(
                        f"'{name}' cannot be matched to the fit: column names are repeated"
                    )
                return self.select(ours.get_indexer_for(theirs))
            if self.columns.is_named and fitted.is_named:
                raise ValueError(f"'{name}' lacks the fit's columns {listing(lacking)}")
        if len(ours) != len(theirs):
            raise ValueError(f"'{name}' has {len(ours)} columns, but the fit {len(theirs)}")
        return self


def hold(x: Any, name: str) -> Held:
    """Take hold of `x`, copying as little as possible; `name` is the argument's, for messages."""
    if isinstance(x, pd.DataFrame | pd.Series):
        frame = x if isinstance(x, pd.DataFrame) else pd.DataFrame(x)
        return Held(frame, Names.of(frame.index), Names.of(frame.columns))
    if isinstance(x, Held):
        return x
    if hasattr(x, "_as_rows"):  # a table, or a dissimilarity, which R takes as its matrix
        return x._as_rows()
    if is_dask_frame(x):
        return hold(x.compute(), name)
    if isinstance(x, np.ma.MaskedArray):
        x = np.ma.filled(x.astype(np.float64), np.nan)
    elif not isinstance(x, np.ndarray | list | tuple) and (held := _foreign(x)) is not None:
        return held
    try:
        array = np.asarray(x)
    except ValueError as error:
        raise ValueError(f"the rows of '{name}' differ in length") from error
    if array.ndim not in (1, 2):
        found = f"an array of shape {array.shape}" if array.ndim else f"a {type(x).__name__}"
        cure = next((text for sign, text in _CURES.items() if hasattr(x, sign)), "")
        raise TypeError(f"'{name}' is not a numeric dataframe or matrix, but {found}{cure}")
    if array.dtype.names:
        return _without_index(pd.DataFrame(array))
    values: Any = array if array.ndim == 2 else array[:, None]
    if array.dtype.kind not in "biuf":
        values = pd.DataFrame(np.asarray(x, object) if isinstance(x, list | tuple) else array)
    return Held(values, *map(Names.numbered, values.shape))


def is_dask_frame(x: Any) -> bool:
    """Tell whether `x` is a frame or series of Dask, without importing that."""
    return hasattr(type(x), "divisions")


def refuse_if_empty(rows: Names, columns: Names, name: str) -> None:
    """Refuse a table without rows or without columns."""
    if len(rows) and len(columns):
        return
    problem = f"'{name}' is empty: it has {len(rows)} rows and {len(columns)} columns"
    # With the wrong separator and index_col=0, whole lines become the row names.
    if len(rows) and (found := re.search(r"[;\t|]", f"{rows.index.name}{rows.index[0]}")):
        problem += f". Its row names are whole lines: pass sep={found[0]!r} to read_csv"
    raise ValueError(problem)


def _foreign(x: Any) -> Held | None:
    """Take hold of a table or column of polars, Arrow and the like."""
    import narwhals

    foreign = narwhals.from_native(x, eager_only=True, allow_series=True, pass_through=True)
    foreign = foreign.to_frame() if isinstance(foreign, narwhals.Series) else foreign
    if not isinstance(foreign, narwhals.DataFrame):
        return None
    if foreign.implementation.is_pandas_like():
        return hold(foreign.to_pandas(), "x")
    is_numeric = all(dtype.is_numeric() for dtype in foreign.schema.values())
    if is_numeric and foreign.implementation.is_polars():  # whose to_pandas needs pyarrow
        return _without_index(pd.DataFrame({c.name: c.to_numpy() for c in foreign.iter_columns()}))
    return _without_index(foreign.to_pandas().reset_index(drop=True))


def _without_index(frame: pd.DataFrame) -> Held:
    return Held(frame, Names.numbered(len(frame)), Names.of(frame.columns))
