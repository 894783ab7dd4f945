"""R's common format for a set of numbers."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._runtime.arrays import Floats, Ints

_BLOCK_VALUES = 2**16
_LEAST_EXPONENT = -345
with np.errstate(over="ignore", under="ignore"):
    _POWERS_OF_TEN = np.longdouble(10) ** np.arange(_LEAST_EXPONENT, -_LEAST_EXPONENT)


class NumberFormat(NamedTuple):
    """The width and notation that the numbers of one set share."""

    width: int
    notation: str
    nan: str

    def render(self, values: NDArray[Any]) -> list[str]:
        """Write each value, right-justified."""
        names = {"nan": self.nan, "inf": "Inf", "-inf": "-Inf"}
        texts = map(f"%{self.notation}".__mod__, (values + 0).tolist())  # -0 is 0
        return [names.get(text, text).rjust(self.width) for text in texts]


def common_format(values: NDArray[Any], digits: int = 7, nan: str = "NA") -> NumberFormat:
    """Choose fixed or scientific notation, whichever shows `digits` digits of all more narrowly."""
    return common_formats([values], digits, nan)[0]


def common_formats(columns: Sequence[NDArray[Any]], digits: int, nan: str) -> list[NumberFormat]:
    """Choose the format of each of `columns`, which have one length."""
    reals = [column for column in columns if column.dtype.kind == "f"]
    length = max(1, _BLOCK_VALUES // len(columns))
    blocks = (
        np.array([column[start : start + length] for column in reals], np.float64)
        for start in range(0, max(1, len(columns[0])), length)
    )
    needs = iter(
        np.max([_needs(b, digits, nan) for b in blocks], axis=0).T.tolist() if reals else ()
    )
    return [
        _real_format(*next(needs), nan=nan)
        if column.dtype.kind == "f"
        else _whole_format(column, nan)
        for column in columns
    ]


def format_numbers(values: NDArray[Any], digits: int = 7, nan: str = "NA") -> list[str]:
    """Write `values` in their common format; integers are never scientific."""
    return common_format(values, digits, nan).render(values)


def format_number(value: float, digits: int = 7) -> str:
    """Write one double as R does inside a line of text."""
    if abs(value) < 100_000 and value == int(value):  # never narrower in scientific notation
        return str(int(value))
    return format_numbers(np.array([value], np.float64), digits, "NaN")[0]


def round_like_r(value: float, decimals: int) -> float:
    """Round to the nearer of the two decimal neighbours as doubles, or to the even one."""
    if not math.isfinite(value) or value == 0:
        return value
    size = abs(value)
    if decimals > 308 or decimals + (math.frexp(size)[1] - 0.5) * math.log10(2) > 15:
        return value
    power = float(_POWERS_OF_TEN[decimals - _LEAST_EXPONENT])
    floor = math.floor(size * power)
    down, up = floor / power, math.ceil(size * power) / power
    rounds_up = up - size < size - down or (up - size == size - down and floor % 2 == 1)
    return math.copysign(up if rounds_up else down, value)


def signif(value: float, digits: int) -> float:
    """Round to `digits` significant digits, by scaling as R does."""
    if not math.isfinite(value) or abs(value) < 1e-300:
        return value
    shift = digits - 1 - math.floor(math.log10(abs(value)))
    power = float(_POWERS_OF_TEN[abs(shift) - _LEAST_EXPONENT])
    return round(value * power) / power if shift > 0 else round(value / power) * power


def _whole_format(values: NDArray[Any], nan: str) -> NumberFormat:
    ends = (values.min(initial=0), values.max(initial=0))
    return NumberFormat(max(len(str(end)) for end in ends), "d", nan)


def _real_format(*needs: int, nan: str) -> NumberFormat:
    left, decimals, significant, negative, long_exponent, named = needs
    significant = max(1, significant)
    fixed = left + (decimals + 1 if decimals else 0)
    scientific = negative + significant + (significant > 1) + 4 + long_exponent
    if fixed <= scientific:
        return NumberFormat(max(fixed, named), f".{decimals}f", nan)
    return NumberFormat(max(scientific, named), f".{significant - 1}e", nan)


def _needs(values: Floats, digits: int, nan: str) -> Ints:
    """Return, for each row, the most that any value needs of each thing `_real_format` weighs."""
    is_finite, is_negative = np.isfinite(values), values < 0
    sizes = np.where(is_finite & (values != 0), np.abs(values), 1)
    exponents, significant = _rounded_digits(sizes, digits)
    # A value that only rounding carried up to a power of ten keeps its shorter fixed form.
    slack = 0.5 * 10.0 ** -np.minimum(np.maximum(digits - exponents, 0), 22)
    carried = (exponents > 0) & (exponents <= 22) & (sizes < 10.0**exponents - slack)
    left = np.maximum(1, exponents + 1 - carried) + is_negative
    named = np.where(np.isnan(values), len(nan), 3 + is_negative)
    is_long = np.abs(exponents) >= 100
    each = np.array([left, significant - exponents - 1, significant, is_negative, is_long, named])
    each[:-1] *= is_finite
    each[-1] *= ~is_finite
    return each.max(axis=2, initial=0)


def _rounded_digits(sizes: Floats, digits: int) -> tuple[Ints, Ints]:
    """Return the decimal exponents after rounding, and how many digits are then not trailing 0."""
    exponents = np.floor(np.log10(sizes)).astype(np.int64)
    exponents -= sizes < _POWERS_OF_TEN[exponents - _LEAST_EXPONENT]
    shifts = exponents - digits + 1
    powers = _POWERS_OF_TEN[np.abs(shifts) - _LEAST_EXPONENT]
    scaled = np.where(shifts < 0, sizes * powers, sizes / powers)
    mantissas = np.rint(scaled).astype(np.int64)
    zeros = (mantissas[..., None] % 10 ** np.arange(1, digits) == 0).sum(axis=-1)
    return exponents + (mantissas == 10**digits), digits - zeros
