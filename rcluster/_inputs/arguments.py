"""Checks on single arguments."""

import math
import reprlib
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rcluster._runtime.arrays import Floats


def real_number(name: str, value: object) -> float:
    """Accept a number of any real type but the boolean."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"'{name}' must be a number, not {value!r}")
    return int(value) if isinstance(value, int | np.integer) else float(value)


def whole_number(name: str, value: object) -> int:
    """Truncate a finite number toward zero, as R does with counts."""
    if type(value) is int:
        return value
    if not math.isfinite(number := real_number(name, value)):
        raise ValueError(f"'{name}' must be finite, not {value}")
    return int(number)


def count(name: str, value: object) -> int:
    """Accept 1, 2, 3 and so on, and truncate nothing."""
    number = whole_number(name, value)
    if number < 1 or number != value:
        raise ValueError(f"'{name}' has to be a positive integer, not {value}")
    return number


def level(name: str, value: object) -> int:
    """Accept a whole number, for which True and False may stand."""
    return int(value) if isinstance(value, bool | np.bool_) else whole_number(name, value)


def real_numbers(name: str, values: Any) -> Floats:
    """Return a new array of doubles, in which NaN stands for whatever is missing."""
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            return np.where(pd.isna(array), np.nan, array).astype(np.float64)
        return array.astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise TypeError(f"'{name}' must be numbers, not {reprlib.repr(values)}") from None


def pair(name: str, values: Any) -> tuple[float | None, ...]:
    """Accept two finite numbers, of which a missing one becomes None."""
    numbers = real_numbers(name, values)
    if numbers.shape != (2,) or np.isinf(numbers).any():
        raise ValueError(f"'{name}' must be two finite numbers, not {values!r}")
    return tuple(None if math.isnan(number) else number for number in numbers.tolist())


def numpy_seed(name: str, value: object) -> object:
    """Accept a generator of numpy, or a number to seed one with."""
    if isinstance(value, np.random.Generator):
        return value
    if (seed := whole_number(name, value)) < 0:
        raise ValueError(f"'{name}' must not be negative, as {seed} is")
    return seed


def named_list(name: str, value: object) -> object:
    """Accept a dict, which stands for R's list."""
    if not isinstance(value, Mapping):
        raise TypeError(f"invalid '{name}'; must be named list, that is a dict, not {value!r}")
    return value


def function(name: str, value: object) -> object:
    """Accept whatever can be called."""
    if not callable(value):
        raise TypeError(f"'{name}' must be a function, not {value!r}")
    return value


def flag(name: str, value: object) -> bool:
    """Accept True, False, 1 or 0, and nothing that is merely truthy."""
    if isinstance(value, int | np.bool_ | np.integer) and value in (0, 1):
        return bool(value)
    raise TypeError(f"'{name}' must be True or False, not {value!r}")


def choice(name: str, value: object, choices: Collection[str], also: Collection[str] = ()) -> str:
    """Return the one of `choices` that `value` is, or is the unique beginning of.

    The message for any other value lists `also` as well.
    """
    if isinstance(value, str):
        matches = [value] if value in choices else [c for c in choices if c.startswith(value)]
        if len(matches) == 1:
            return matches[0]
    listed = ", ".join(f"“{c}”" for c in (*choices, *also))
    raise ValueError(f"'{name}' should be one of {listed}, not {value!r}")


def listing(items: Collection[object], most: int = 5) -> str:
    """Name the first few of `items` in a message."""
    shown = ", ".join(repr(item) for item, _ in zip(items, range(most), strict=False))
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")
