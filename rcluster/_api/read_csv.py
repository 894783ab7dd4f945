"""R's ``read.csv``."""

import csv
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rcluster._inputs.arguments import listing
from rcluster._inputs.names import Names, positions
from rcluster._inputs.public import public
from rcluster._rbase import LARGEST_INTEGER
from rcluster._rbase.decimals import OTHER, WHOLE, read_decimals

_TRUTHS = {"T": True, "TRUE": True, "F": False, "FALSE": False}
_NAMED_NUMBER = re.compile(r"[-+]?(inf|infinity|nan)", re.IGNORECASE)
_LONGEST_NUMBER = 400  # characters
_UNEVEN = (
    "With sep={sep!r} the lines have different numbers of fields. Pass the file's own separator, "
    'such as sep=";" with dec=",", or skip= for the lines above its header'
)


@public(None)
def read_csv(
    file: Any,
    header: bool = True,
    sep: str = ",",
    quote: str = '"',
    dec: str = ".",
    *,
    row_names: int | str | None = None,
    na_strings: str | Sequence[str] = "NA",
    stringsAsFactors: bool = False,
    skip: int = 0,
    nrows: int | None = None,
    fileEncoding: str = "utf-8",
) -> pd.DataFrame:
    r"""Read a table by the rules of R's ``read.csv``, with R's numbers to the last bit.

    Unlike in pandas, empty text and words such as "None" and "n/a" are not missing, and the rows
    count from 1. Unlike in R, the names of the columns stay as they are.

    Parameters
    ----------
    file : str, path-like or file object
    header : bool
        Whether the first line names the columns. If it names one too few, the first holds the
        rows' names.
    sep, quote, dec : str
        The characters between fields (or "" for any blanks), around text, and in decimals.
    row_names : int or str, optional
        The column of row names: its name, or its number counting from 1.
    na_strings : str or sequence of str
        What stands for a missing value. Among numbers, an empty field does too.
    stringsAsFactors : bool
        Whether text becomes categorical.
    skip, nrows : int
        The lines to pass over first, and the most rows to read.
    fileEncoding : str
        For example "cp1252", in which Excel on Windows saves by default.

    Returns
    -------
    pandas.DataFrame

    Examples
    --------
    >>> import io
    >>> rc.read_csv(io.StringIO("size;note\n1,5;None"), sep=";", dec=",").to_dict("list")
    {'size': [1.5], 'note': ['None']}
    """
    for name, text in (("sep", sep or " "), ("quote", quote or " "), ("dec", dec)):
        if not (isinstance(text, str) and len(text) == 1 and text.isascii()):
            raise ValueError(f"'{name}' must be one character, not {text!r}")
    try:
        texts = pd.read_csv(
            file,
            sep=sep or r"\s+",
            header=0 if header else None,
            quotechar=quote or '"',
            quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
            skiprows=skip,
            nrows=nrows,
            encoding=fileEncoding,
            dtype=object,
            na_filter=False,
        )
    except UnicodeError as error:
        raise ValueError(
            f"the file is not in {fileEncoding} ({error}); from Excel on Windows, try "
            'fileEncoding="cp1252", or "utf-16" for its Unicode text'
        ) from error
    except pd.errors.ParserError as error:
        raise ValueError(f"{_UNEVEN.format(sep=sep)} ({str(error).strip()})") from error
    _refuse_misread(texts, sep, header)

    names = [re.sub(r"^Unnamed: \d+$", "", str(name).strip()) for name in texts]
    if 2 * names.count("") > len(names) > 2:
        raise ValueError(
            "the first line names few of the columns; pass skip= for the lines above the header"
        )
    names = names if header else [f"V{number}" for number in range(1, len(names) + 1)]
    missing = [na_strings] if isinstance(na_strings, str) else list(na_strings)
    if not isinstance(texts.index, pd.RangeIndex):
        texts, names = texts.reset_index(allow_duplicates=True), ["row.names", *names]
        row_names = 1 if row_names is None else row_names
    columns = {j: _converted(column, missing, dec) for j, (_, column) in enumerate(texts.items())}
    index: pd.Index = pd.RangeIndex(1, len(texts) + 1)
    if row_names is not None:
        (place,) = positions("row_names", row_names, Names.of(pd.Index(names))).tolist()
        index = _row_index(columns.pop(place), texts.iloc[:, place])
    frame = pd.DataFrame(
        {j: _finished(column, stringsAsFactors) for j, column in columns.items()}, texts.index
    )
    return frame.set_axis(index).set_axis([names[j] for j in columns], axis="columns")


def _refuse_misread(texts: pd.DataFrame, sep: str, header: bool) -> None:
    first = str(texts.columns[0] if header else texts.iat[0, 0])
    other = re.search(r"[;\t|,]", first.replace(sep, "") if sep else first)
    if texts.shape[1] == 1 and other:
        raise ValueError(
            f"the first line, {first[:60]!r}, is a single field with sep={sep!r}; pass "
            f'sep={other[0]!r}, and dec="," if that is the decimal mark'
        )
    if texts.index.nlevels > 1:
        raise ValueError(f"more columns than column names. {_UNEVEN.format(sep=sep)}")


def _converted(texts: pd.Series, missing: list[str], dec: str) -> pd.Series:
    """Return the narrowest of truth values, integers, doubles and text that holds a column."""
    codes, distinct = pd.factorize(texts.to_numpy())
    written = pd.Index(distinct, dtype=object)
    words = np.array([text.strip() for text in distinct], object)
    is_given = ~(written.isin(missing) | (words == ""))
    values, given = np.full(words.size, np.nan), words[is_given]
    if given.size and written[is_given].isin(list(_TRUTHS)).all():
        values[is_given] = [_TRUTHS[word] for word in given]
        kind = "bool" if is_given.all() else "boolean"
    elif (found := _numbers(given.tolist(), dec)) is not None:
        values[is_given], are_whole = found
        kind = "int64" if are_whole and is_given.all() else "float64"
    else:
        return texts.mask(texts.isin(missing))
    return pd.Series(values[codes], texts.index).astype(kind)  # type: ignore[call-overload]


def _numbers(words: list[str], dec: str) -> tuple[Any, bool] | None:
    """Return the values of `words` and whether all are R's integers; None if some are text."""
    if max(map(len, words), default=0) > _LONGEST_NUMBER:
        return None
    values, kinds = read_decimals(np.array([word.encode() for word in words], np.bytes_), dec)
    for place in np.flatnonzero(kinds == OTHER):
        if not _NAMED_NUMBER.fullmatch(words[place]):
            return None
        values[place] = float(words[place])
    return values, bool(np.all((kinds == WHOLE) & (np.abs(values) <= LARGEST_INTEGER)))


def _finished(column: pd.Series, as_factor: bool) -> pd.Series:
    if column.dtype != object:
        return column
    return column.infer_objects().astype("category") if as_factor else column.infer_objects()


def _row_index(column: pd.Series, texts: pd.Series) -> pd.Index:
    if column.hasnans:
        raise ValueError("missing values in 'row.names' are not allowed")
    index = pd.Index((column if column.dtype == np.int64 else texts).tolist())
    if index.has_duplicates:
        repeated = listing(index[index.duplicated()].unique())
        raise ValueError(
            f"duplicate 'row.names' are not allowed: {repeated}. If the file has no row names, "
            "its rows have one field more than its first line, as after a trailing separator"
        )
    return index
