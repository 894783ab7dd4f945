"""Checks on single arguments."""

import math
from collections.abc import Collection
from numbers import Real

import numpy as np


def whole_number(name: str, value: object) -> int:
    """Truncate a finite number toward zero, as R does with counts."""
    if type(value) is int:
        return value
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"'{name}' must be a number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"'{name}' must be finite, not {value}")
    return int(float(value))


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
