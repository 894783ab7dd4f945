"""Standardising, in place, an array with one row for each variable."""

from typing import NamedTuple

import numpy as np

from rcluster._rbase.summation import mean_deviations, one_pass_means, two_pass_means
from rcluster._runtime.arrays import Floats


class Scaling(NamedTuple):
    """What is subtracted from each variable, and what it is then divided by."""

    center: Floats
    scale: Floats

    def apply(self, variables: Floats) -> None:
        """Standardise `variables`; one whose scale is zero becomes missing."""
        variables -= self.center[:, None]
        variables /= np.where(self.scale == 0, np.nan, self.scale)[:, None]


def mean_and_absolute_deviation(variables: Floats, is_integer: bool) -> Scaling:
    """Find the scaling that ``stand = TRUE`` means in the cluster package."""
    center = one_pass_means(variables)
    pivot = center if is_integer else two_pass_means(variables)
    return Scaling(center, mean_deviations(variables, pivot))
