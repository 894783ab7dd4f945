"""How each of NbClust's indices picks its number of clusters."""

import math
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.quality.indices import INDICES, Ladder
from rcluster._runtime.arrays import Floats

TESTED = ("Duda", "Pseudot2", "Beale", "Gap")
GRAPHICAL = ("Hubert", "Dindex")
_BY_JUMP = ("Hartigan", "Scott", "TrCovW", "Friedman", "Ball")
_BY_BEND = ("Marriot", "TraceW", "Rubin")
BY_DIFFERENCES = (*_BY_JUMP, *_BY_BEND, *GRAPHICAL)
_BY_MINIMUM = ("Rubin", "Cindex", "DB", "McClain", "Gplus", "SDindex", "SDbw")
_DEFINED_FOR_ONE = (
    "CCC",
    "Scott",
    "Marriot",
    "TrCovW",
    "TraceW",
    "Friedman",
    "Rubin",
    "Ball",
    *TESTED,
)


class Vote(NamedTuple):
    """An index for each k, and the k that it picks with the figure that decided; NaN for none."""

    values: Floats
    critical: Floats
    k: float
    figure: float


def vote_of(name: str, ladder: Ladder, counts: range, alpha: float) -> Vote:
    """Compute the index `name` for `counts`, and apply its rule; `alpha` is Beale's level."""
    table = np.full((len(counts), 2), np.nan)
    with np.errstate(all="ignore"):
        for row, k in zip(table, counts, strict=True):
            if k > 1 or name in _DEFINED_FOR_ONE:
                row[:] = INDICES[name](ladder, k)
        values, critical = table.T
        place, figure = _picked(name, values, critical, alpha)
    return Vote(values, critical, 0 if name in GRAPHICAL else counts.start + place, figure)


def jumps(values: Floats) -> Floats:
    """Return the size of the step to each value from the one before."""
    return np.r_[np.nan, np.abs(np.diff(values))]


def bends(values: Floats) -> Floats:
    """Return the second differences, which the ends lack."""
    return np.r_[np.nan, np.diff(values, 2), np.nan][: values.size]


def _picked(name: str, values: Floats, critical: Floats, alpha: float) -> tuple[float, float]:
    if name in GRAPHICAL:
        return 0, 0
    passes = {
        "Duda": values >= critical,
        "Pseudot2": values <= critical,
        "Beale": critical >= alpha,
        "Gap": critical >= 0,
        "Frey": values < 1,
    }.get(name)
    if passes is not None:
        place = int(passes.argmax()) - (name == "Frey")
        return (
            (place, values[place] if place >= 0 else math.nan) if passes.any() else (math.nan,) * 2
        )
    figures = jumps(values) if name in _BY_JUMP else bends(values) if name in _BY_BEND else values
    if np.isnan(figures).all():
        return math.nan, math.nan
    place = int(np.nanargmin(figures) if name in _BY_MINIMUM else np.nanargmax(figures))
    return place, figures[place]
