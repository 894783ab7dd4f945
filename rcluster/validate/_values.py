"""R's objects as plain Python values, which can be pickled and compared without R."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from rcluster._printing.strings import is_missing

NUMERIC_KINDS = ("logical", "integer", "double")


@dataclass(frozen=True)
class RValue:
    """An R object.

    `data` is a float64 array for the `NUMERIC_KINDS`, with NaN for NA; a list of strings or None
    for "character"; a list of `RValue` for "list" and "language"; and a name for "symbol".
    """

    kind: str
    data: Any = None
    attributes: Mapping[str, "RValue"] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        """The ``names`` attribute; empty if there is none."""
        return list(self.attributes.get("names", strings([])).data)

    def __getitem__(self, name: str) -> "RValue":
        element: RValue = self.data[self.names.index(name)]
        return element

    def array(self) -> Any:
        """Return the data as an array, shaped by the ``dim`` attribute."""
        shape = self.attributes["dim"].data.astype(int) if "dim" in self.attributes else -1
        return np.reshape(self.data, shape, order="F")

    def having(self, attributes: Mapping[str, "RValue"]) -> "RValue":
        """Return the value with more attributes; as in R, a NULL one is no attribute."""
        merged = {**self.attributes, **attributes}
        kept = {name: value for name, value in merged.items() if value.kind != "NULL"}
        return RValue(self.kind, self.data, kept)


NULL = RValue("NULL")
OPAQUE = RValue("opaque")  # what cannot be compared, such as a function
# Logarithms, shares and correlations: their rounding is that of 1, however near 0 they come out.
_UNITLESS = frozenset(
    {"Tab", "gap", "sil_width", "avg.silwidth", "clus.avg.silwidths"}
    | {"vi", "corrected.rand", "pearsongamma"}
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


def numbers(values: Any, kind: str = "double") -> RValue:
    """Make a vector of one of the `NUMERIC_KINDS`."""
    return RValue(kind, np.asarray(values, np.float64).ravel(order="F"))


def strings(values: Iterable[object] | None) -> RValue:
    """Make a character vector, or NULL of None."""
    if values is None:
        return NULL
    return RValue("character", [None if is_missing(value) else str(value) for value in values])


def named_list(elements: Mapping[str, RValue], *classes: str) -> RValue:
    """Make a list, with a class if one is given."""
    attributes = {"names": strings(elements), "class": strings(classes or None)}
    return RValue("list", list(elements.values())).having(attributes)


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
