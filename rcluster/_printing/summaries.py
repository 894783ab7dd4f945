"""R's layout for a six-number summary."""

import math

import numpy as np

from rcluster._printing.numbers import format_numbers, round_like_r
from rcluster._printing.vectors import named_cells
from rcluster._rbase.quantiles import SUMMARY_NAMES
from rcluster._runtime.arrays import Floats

_DIGITS = 4
_DIGITS_KEPT_OF_LARGEST = 8


def six_number_lines(numbers: Floats, missing: int = 0) -> list[str]:
    """Lay out the numbers, first rounding away what is small beside the largest figure shown."""
    largest = max(missing, np.abs(numbers[np.isfinite(numbers)]).max(initial=0))
    if largest > 0:
        decimals = math.floor(max(0, _DIGITS_KEPT_OF_LARGEST - math.log10(largest)) + 0.5)
        numbers = np.array([round_like_r(number, decimals) for number in numbers.tolist()])
    cells = format_numbers(numbers, _DIGITS)
    if not missing:
        blanked = ["" if math.isnan(n) else cell for n, cell in zip(numbers, cells, strict=True)]
        return named_cells(blanked, SUMMARY_NAMES)
    if math.isnan(numbers[3]):  # the mean of nothing is 0 / 0
        cells[3] = "NaN"
    return named_cells([*cells, str(missing)], [*SUMMARY_NAMES, "NA's"])
