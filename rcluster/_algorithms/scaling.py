"""Standardising, in place, an array with one row for each variable."""

from typing import NamedTuple

import numpy as np

from rcluster._rbase.summation import mean_deviations, one_pass_means, two_pass_means
from rcluster._runtime.arrays import Floats


class Scaling(NamedTuple):
    """What is subtracted from each variable, and what it is then divided by."""

    center: Floats
    scale: Floats
    extremes: Floats  # each variable's least and greatest value, before it is scaled

    def apply(self, variables: Floats) -> None:
        """Standardise `variables`; one whose scale is zero becomes missing."""
        variables -= self.center[:, None]
        variables /= np.where(self.scale == 0, np.nan, self.scale)[:, None]

    def is_due(self, variables: Floats) -> bool:
        """Tell by their ranges whether `variables` are like those before scaling, or after it."""
        found, scaled = extremes_of(variables), self.extremes.copy()
        self.apply(scaled)
        as_before, as_after = np.abs(found - self.extremes), np.abs(found - scaled)
        return bool(
            np.count_nonzero(as_before < as_after) >= np.count_nonzero(as_after < as_before)
        )


def to_unit_length(variables: Floats) -> None:
    """Bring each object to length 1, for the cosine; one that is all zeros stays so."""
    with np.errstate(all="ignore"):
        variables /= np.where(variables.any(axis=0), np.linalg.norm(variables, axis=0), 1)


def extremes_of(variables: Floats) -> Floats:
    """Return the least and the greatest value of each variable, as two columns."""
    return np.column_stack([np.fmin.reduce(variables, axis=1), np.fmax.reduce(variables, axis=1)])


def mean_and_absolute_deviation(variables: Floats, is_integer: bool) -> Scaling:
    """Find the scaling that ``stand = TRUE`` means in the cluster package."""
    center = one_pass_means(variables)
    pivot = center if is_integer else two_pass_means(variables)
    return Scaling(center, mean_deviations(variables, pivot), extremes_of(variables))
