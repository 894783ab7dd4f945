"""The gap statistic (Tibshirani, Walther and Hastie 2001): reference sets, and choosing k."""

from typing import NamedTuple

import numpy as np

from rcluster._algorithms.components import principal_axes
from rcluster._rbase.deviates import fill_uniform
from rcluster._rbase.summation import one_pass_means
from rcluster._runtime.arrays import Floats, Ints

RULES = ("firstSEmax", "Tibs2001SEmax", "globalSEmax", "firstmax", "globalmax")


class Box(NamedTuple):
    """A box around the data, within which structureless data is uniform."""

    means: Floats
    axes: Floats | None  # as columns; None for the variables' own
    lows: Floats
    highs: Floats

    def draw(self, state: Ints, out: Floats) -> None:
        """Fill `out`, one row for each variable, spending the stream as R does."""
        sides = np.zeros((self.lows.size, out.shape[1]))
        for side, low, high in zip(sides, self.lows, self.highs, strict=True):
            if low < high:
                fill_uniform(state, side)
        sides *= (self.highs - self.lows)[:, None]
        sides += self.lows[:, None]
        np.add(sides if self.axes is None else self.axes @ sides, self.means[:, None], out=out)


def box_around(variables: Floats, rotated: bool) -> Box:
    """Fit a box along the principal axes, or along the variables."""
    means = one_pass_means(variables)
    centred, axes = variables - means[:, None], None
    if rotated:
        _, axes = principal_axes(centred.T)
        centred = axes.T @ centred
    return Box(means, axes, np.fmin.reduce(centred, axis=1), np.fmax.reduce(centred, axis=1))


def chosen_count(gaps: Floats, margins: Floats, rule: str) -> int:
    """Return the k, counting from 1, that `rule` picks."""

    def first(holds: np.typing.NDArray[np.bool_]) -> int:
        return int(np.append(holds, True).argmax())

    if rule == "Tibs2001SEmax":
        return first(gaps[:-1] >= gaps[1:] - margins[1:]) + 1
    peak = int(gaps.argmax()) if rule.startswith("global") else first(gaps[1:] <= gaps[:-1])
    return (first(gaps[:peak] >= gaps[peak] - margins[peak]) if "SE" in rule else peak) + 1
