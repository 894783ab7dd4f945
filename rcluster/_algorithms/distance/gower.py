"""Gower's (1971) dissimilarity for mixed variables."""

from typing import NamedTuple

import numpy as np

from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.simd import Pack, is_number, load, splat, where

GRADED, MATCHED, PRESENCE = range(3)  # compared by difference, by equality, or unless both are 0


class GowerRows(NamedTuple):
    """A space of rows whose variables have been put on the range 0 to 1."""

    columns: Floats
    n: int
    kinds: Ints
    weights: Floats

    def distances(self, origin: int, start: int) -> Pack:
        """Average the variables' differences in order; NaN where none counts."""
        total, weight = splat(0), splat(0)
        for variable in range(len(self.columns)):
            ours, theirs = self.columns[variable, origin], load(self.columns, variable, start)
            gap = abs(theirs - ours)
            counts = is_number(gap)
            if self.kinds[variable] != GRADED:
                gap = where(gap == 0, 0, 1)
            if self.kinds[variable] == PRESENCE and ours == 0:
                counts = counts & ~(theirs == 0)
            total = where(counts, total + self.weights[variable] * gap, total)
            weight = where(counts, weight + self.weights[variable], weight)
        return total / weight


def to_unit_range(variable: Floats) -> None:
    """Map a variable's range onto 0 to 1 in place; a constant one becomes 0."""
    low, high = np.fmin.reduce(variable), np.fmax.reduce(variable)
    variable -= low
    variable /= high - low or 1
