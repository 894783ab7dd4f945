"""Reading decimal numbers with R's arithmetic, which now and then misses the nearest double."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._runtime.arrays import Floats
from rcluster._runtime.extended import extended, rounded
from rcluster._runtime.jit import inlined, kernel

# What a text is, from the narrowest to the widest.
WHOLE, REAL, OTHER = range(3)

_ZERO, _PLUS, _MINUS, _E, _CAPITAL_E = b"0+-eE"
_FARTHEST_EXPONENT = 4000  # within the x87's range, and far beyond that of doubles


class Decimals(NamedTuple):
    """Each text's value, which means nothing if its kind is `OTHER`."""

    values: Floats
    kinds: NDArray[np.int8]


def read_decimals(texts: NDArray[np.bytes_], mark: str) -> Decimals:
    """Read `texts`, which have no blanks around them; `mark` is the decimal point."""
    found = Decimals(np.empty(texts.size), np.empty(texts.size, np.int8))
    ended = texts.astype(f"S{texts.itemsize + 1}")
    _read(ended.view(np.uint8).reshape(texts.size, ended.itemsize), ord(mark), found)
    return found


@kernel
def _read(texts: NDArray[np.uint8], mark: int, out: Decimals) -> None:
    """Read each row of `texts`, which ends in a zero byte."""
    for i in range(len(texts)):
        text = texts[i]
        place, digits, shift, has_mark = _after_sign(text, 0), 0, 0, False
        value = extended(0)
        while _is_digit(text[place]) or (text[place] == mark and not has_mark):
            if text[place] == mark:
                has_mark = True
            else:
                value = 10 * value + (np.int64(text[place]) - _ZERO)
                digits, shift = digits + 1, shift - int(has_mark)
            place += 1
        has_exponent = text[place] == _E or text[place] == _CAPITAL_E
        if has_exponent:
            sign, exponent = -1 if text[place + 1] == _MINUS else 1, 0
            place = _after_sign(text, place + 1)
            while _is_digit(text[place]):
                exponent = min(
                    10 * exponent + int(np.int64(text[place])) - _ZERO, _FARTHEST_EXPONENT
                )
                place += 1
            shift += sign * exponent
        power, square, remaining = extended(1), extended(10), min(abs(shift), _FARTHEST_EXPONENT)
        while remaining:
            power = power * square if remaining & 1 else power
            square, remaining = square * square, remaining >> 1
        size = rounded(value / power if shift < 0 else value * power)
        out.values[i] = -size if text[0] == _MINUS else size
        is_number = digits > 0 and text[place] == 0
        out.kinds[i] = OTHER if not is_number else REAL if has_mark or has_exponent else WHOLE


@inlined
def _after_sign(text: NDArray[np.uint8], place: int) -> int:
    return place + 1 if text[place] == _PLUS or text[place] == _MINUS else place


@inlined
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9
