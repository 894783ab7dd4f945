"""Finding every way in which two of R's objects differ."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np

from rcluster._inputs.public import public
from rcluster._r_objects.values import NULL, NUMERIC_KINDS, RValue

# Logarithms, shares and correlations: their rounding is that of 1, however near 0 they come out.
_UNITLESS = frozenset(
    {"Tab", "gap", "sil_width", "avg.silwidth", "clus.avg.silwidths"}
    | {"vi", "corrected.rand", "pearsongamma", "uncertainty"}
)


class Difference(str):
    """The description of one difference, which also knows its place and its size."""

    path: str
    component: str | None = None  # of the list that was compared
    size: float  # the largest between two numbers; NaN if it is not between numbers
    relative: float  # to the largest number there

    def __new__(
        cls, path: str, text: str = "", size: float = math.nan, relative: float = math.inf
    ) -> Self:
        """Join `path` and `text`."""
        self = super().__new__(cls, f"{path}: {text}" if text else path)
        self.path, self.size, self.relative = path, size, relative
        return self


def beyond_tolerance(record: public, ours: RValue, theirs: RValue) -> list[Difference]:
    """Describe the differences between two results that their function's record does not allow."""
    found = differences(ours, theirs, "value", record.tolerance)
    return [each for each in found if not each.size <= record.slack]


def differences(
    ours: RValue, theirs: RValue, path: str, tolerance: float = 0, least_scale: float = 0
) -> Iterator[Difference]:
    """Describe every way in which two objects differ; by default, even in a last bit.

    The `tolerance` is a share of the largest number in each vector, or of `least_scale`.
    """
    if ours.kind == "opaque":
        return
    both_numeric = ours.kind in NUMERIC_KINDS and theirs.kind in NUMERIC_KINDS
    if ours.kind != theirs.kind and not both_numeric:
        yield Difference(path, f"{ours.kind} here, {theirs.kind} in R")
        return
    if ours.kind in ("NULL", "symbol"):
        if ours.data != theirs.data:
            yield Difference(path, f"{ours.data} here, {theirs.data} in R")
    elif ours.kind in ("list", "language") and (ours.names or len(ours.data) == len(theirs.data)):
        for place, (name, mine, other) in enumerate(_paired(ours, theirs), 1):
            inner = f"{path}${name}" if name else f"{path}[[{place}]]"
            found = (
                [Difference(inner, "R has no such component")]
                if other is None
                else differences(mine, other, inner, tolerance, name in _UNITLESS)
            )
            for difference in found:
                difference.component = name or None
                yield difference
    elif len(ours.data) != len(theirs.data):
        yield Difference(path, f"length {len(ours.data)} here, {len(theirs.data)} in R")
    else:
        entries = np.asarray(ours.data), np.asarray(theirs.data)
        yield from _unequal_entries(*entries, path, tolerance, least_scale)
    for name in sorted({*ours.attributes, *theirs.attributes}):
        mine, other = ours.attributes.get(name, NULL), theirs.attributes.get(name, NULL)
        for difference in differences(mine, other, f"{path}@{name}"):
            difference.component = None
            yield difference


def _paired(ours: RValue, theirs: RValue) -> Iterable[tuple[str, RValue, RValue | None]]:
    """Pair the elements of two lists: by name, unless those are the same or there are none."""
    if ours.names and ours.names != theirs.names:
        by_name = dict(zip(theirs.names, theirs.data, strict=False))
        return zip(ours.names, ours.data, map(by_name.get, ours.names), strict=True)
    return zip(ours.names or [""] * len(ours.data), ours.data, theirs.data, strict=True)


def _unequal_entries(
    ours: Any, theirs: Any, path: str, tolerance: float, least_scale: float
) -> Iterator[Difference]:
    numeric = ours.dtype.kind == "f"
    scale = np.abs(theirs[np.isfinite(theirs)]).max(initial=least_scale) if numeric else 0
    same = np.isclose(ours, theirs, 0, tolerance * scale, True) if numeric else ours == theirs
    unequal = np.flatnonzero(~same)
    if unequal.size:
        first, size, relative = unequal[0], math.nan, math.inf
        if numeric:
            with np.errstate(invalid="ignore"):
                size = float(np.abs(ours[unequal] - theirs[unequal]).max())
            relative = size / scale if scale else math.inf
        text = (
            f"{unequal.size} of {ours.size} differ, first [{first + 1}]: "
            f"{ours.item(first)!r} here, {theirs.item(first)!r} in R"
        )
        yield Difference(path, text, size, relative)
