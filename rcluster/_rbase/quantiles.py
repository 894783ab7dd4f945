"""R's six-number summary."""

import numpy as np

from rcluster._rbase.summation import mean
from rcluster._runtime.arrays import Floats

SUMMARY_NAMES = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")


def six_numbers(values: Floats) -> Floats:
    """Return the extremes, type-7 quartiles and mean of the values that are not missing."""
    ordered = values[~np.isnan(values)]
    if ordered.size == 0:
        return np.full(len(SUMMARY_NAMES), np.nan)
    average = mean(ordered)
    ordered.sort()
    places = 1 + (ordered.size - 1) * np.linspace(0, 1, 5)
    share = places - np.floor(places)
    below, above = (ordered[round_(places).astype(np.intp) - 1] for round_ in (np.floor, np.ceil))
    with np.errstate(invalid="ignore"):
        quartiles = np.where(below == above, below, (1 - share) * below + share * above)
    return np.insert(quartiles, 3, average)
