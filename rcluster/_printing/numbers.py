"""R's common format for a set of numbers."""

import functools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.extended import Extended
from rcluster._runtime.soft_float import nearest

_BLOCK_VALUES = 2**16
_LEAST_EXPONENT = -345
_POWERS_OF_TEN = np.array([float(f"1e{n}") for n in range(_LEAST_EXPONENT, -_LEAST_EXPONENT)])
_SCALING_ERROR = 1e-15  # relative, of a product or quotient with one of them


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
    power = _squared_up(decimals)
    floor = math.floor(size * power)
    down, up = floor / power, math.ceil(size * power) / power
    rounds_up = up - size < size - down or (up - size == size - down and floor % 2 == 1)
    return math.copysign(up if rounds_up else down, value)


def signif(value: float, digits: int) -> float:
    """Round to `digits` significant digits, by scaling as R does."""
    if not math.isfinite(value) or abs(value) < 1e-300:
        return value
    shift = digits - 1 - math.floor(math.log10(abs(value)))
    power = _squared_up(abs(shift))
    return round(value * power) / power if shift > 0 else round(value / power) * power


def _squared_up(exponent: int) -> float:
    """Return a power of ten by repeated squaring, whose rounding shows in R's beyond 1e22."""
    power, square = 1.0, 10.0
    for bit in reversed(f"{exponent:b}"):
        power, square = power * square if bit == "1" else power, square * square
    return power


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
    slack = 0.5 / _power_of_ten(np.minimum(np.maximum(digits - exponents, 0), 22))
    carried = (exponents > 0) & (exponents <= 22) & (sizes < _power_of_ten(exponents) - slack)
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
    exponents -= sizes < _power_of_ten(exponents)
    shifts = exponents - digits + 1
    powers = _power_of_ten(np.abs(shifts))
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = np.where(shifts < 0, sizes * powers, sizes / powers)
        mantissas = np.rint(scaled).astype(np.int64)
        is_clear = np.abs(scaled - mantissas) < 0.5 - _SCALING_ERROR * scaled
    if not is_clear.all():
        unclear = zip(sizes[~is_clear].tolist(), shifts[~is_clear].tolist(), strict=True)
        mantissas[~is_clear] = [_extended_mantissa(*each) for each in unclear]
    zeros = (mantissas[..., None] % 10 ** np.arange(1, digits) == 0).sum(axis=-1)
    return exponents + (mantissas == 10**digits), digits - zeros


@functools.lru_cache(maxsize=4096)
def _extended_mantissa(size: float, shift: int) -> int:
    """Round ``size / 10**shift`` as R does: to extended precision, and then to a whole number."""
    power = _extended_power_of_ten(abs(shift))
    scaled = size * power if shift < 0 else size / power
    return round(scaled.significand * Fraction(2) ** scaled.exponent)


def _power_of_ten(exponents: Ints) -> Floats:
    return _POWERS_OF_TEN[exponents - _LEAST_EXPONENT]


@functools.cache
def _extended_power_of_ten(exponent: int) -> Extended:
    return nearest(1.0, 10**exponent, 0)
