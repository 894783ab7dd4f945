"""Turning one column of a frame into numbers."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from rcluster._inputs.lists import holds_lists
from rcluster._runtime.arrays import Floats

_WHOLE_KINDS = ("integer", "boolean", "integer-na")
_REAL_KINDS = ("floating", "mixed-integer-float", "decimal", "empty")
# As people write them: with a sign, a currency or a percent sign, and any marks between digits.
_NUMBER = re.compile(
    r"[-+(\u2212]?[$€£¥]?\s?-?[.,]?\d+([.,'_\s]\d+)*\.?([eE][-+]?\d+)?\s?[%$€£¥]?\)?"
)
_DECIMAL_COMMA = re.compile(r"'\s*[-+]?[\d.]*,\d+\s*'")
_DECIMAL_CURE = 'If the comma is a decimal mark, pass dec="," to read_csv (in pandas, decimal=",").'
_CONVERTING_CURE = (
    "Convert it with pandas.to_numeric, or tell read_csv its decimal mark and what is missing: "
    "dec= and na_strings= (in pandas, decimal= and na_values=)."
)


def with_plain_categories(column: pd.Series) -> pd.Series:
    """Give an Arrow dictionary column pandas' own categorical type, levels in the same order."""
    if isinstance(column.dtype, pd.ArrowDtype):
        import pyarrow

        if pyarrow.types.is_dictionary(column.dtype.pyarrow_dtype):
            return pd.Series(pyarrow.array(column.array).to_pandas().array, index=column.index)
    return column


def level_positions(column: pd.Series, levels: pd.Index, label: Callable[[], str]) -> Floats:
    """Return each value's 1-based place among `levels`, as R's ``data.matrix`` does."""
    codes = levels.get_indexer(pd.Index(column))
    unknown = column[(codes < 0) & column.notna().to_numpy()]
    if len(unknown):
        raise ValueError(f"{label()} holds {unknown.iloc[0]!r}, which is not a level of the fit's")
    return np.where(codes < 0, np.nan, codes + 1)


def numbers_of(column: pd.Series, label: Callable[[], str]) -> tuple[Floats, bool]:
    """Return the values as numbers and whether their type is integer, or refuse the column."""
    kind = column.dtype.kind
    if kind == "O" and not isinstance(column.dtype, pd.CategoricalDtype):
        inferred = pd.api.types.infer_dtype(column.dropna().astype(object))
        kind = "i" if inferred in _WHOLE_KINDS else "f" if inferred in _REAL_KINDS else kind
    if kind not in "biuf":
        raise ValueError(_refusal(column, label()))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return column.to_numpy(), kind != "f"
    return column.to_numpy(np.float64, na_value=np.nan), kind != "f"


def refuse_numbers_as_text(column: pd.Series, label: str) -> None:
    """Refuse text that is mostly numbers, which as categories would lose their sizes."""
    if isinstance(with_plain_categories(column).dtype, pd.CategoricalDtype):
        return
    counts = column.value_counts()
    texts = counts.index.astype(str).str.strip()
    numeric = counts[[_NUMBER.fullmatch(text) is not None for text in texts]]
    if 2 * numeric.sum() > counts[texts != ""].sum():
        example = repr(numeric.index[0])
        cure = _DECIMAL_CURE if _DECIMAL_COMMA.fullmatch(example) else _CONVERTING_CURE
        raise ValueError(
            f"{label} is text, but mostly numbers such as {example}. {cure} "
            'If they are codes, say so with astype("category").'
        )


def _refusal(column: pd.Series, label: str) -> str:
    present = column.dropna()
    if holds_lists(column):
        return f"{label} holds lists, which can be clustered only as the sole column"
    if isinstance(column.dtype, pd.CategoricalDtype):
        cure = 'Drop it, or use daisy for mixed data; ".cat.codes" gives its level numbers.'
        return f"{label} is categorical, but must be numeric (it holds {_first(present)}). {cure}"
    texts = present[[isinstance(value, str) for value in present]].astype(str)
    if texts.empty:
        return (
            f"{label} must be numeric, but holds {column.dtype} values such as {_first(present)}. "
            "Convert it to numbers, drop it, or make it the index "
            "(row_names= in read_csv; in pandas, index_col=)."
        )
    unparsed = texts[pd.to_numeric(texts, errors="coerce").isna()]
    example = _first(unparsed if len(unparsed) else texts)
    if re.search(r"\d(;|\\t)", example):
        cure = "The file seems to have another separator: pass sep= to read_csv."
    elif _DECIMAL_COMMA.fullmatch(example):
        cure = _DECIMAL_CURE
    elif len(unparsed) < len(present) / 2:
        cure = _CONVERTING_CURE
    elif texts.is_unique:
        cure = "If it holds row names, pass row_names= to read_csv (in pandas, index_col=)."
    else:
        cure = 'Drop it, use daisy for mixed data, or for pam and clara use astype("category").'
    return f"{label} must be numeric, but holds text such as {example}. {cure}"


def _first(values: pd.Series) -> str:
    return repr(next(iter(values), None))
