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


class Difference(str):
    """The description of one difference, which also knows its place and its size."""

    path: str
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
    ours: RValue, theirs: RValue, path: str, tolerance: float = 0
) -> Iterator[Difference]:
    """Describe every way in which two objects differ; by default, even in a last bit."""
    both_numeric = ours.kind in NUMERIC_KINDS and theirs.kind in NUMERIC_KINDS
    if ours.kind != theirs.kind and not both_numeric:
        yield Difference(path, f"{ours.kind} here, {theirs.kind} in R")
        return
    if ours.kind in ("NULL", "symbol"):
        if ours.data != theirs.data:
            yield Difference(path, f"{ours.data} here, {theirs.data} in R")
    elif len(ours.data) != len(theirs.data):
        yield Difference(path, f"length {len(ours.data)} here, {len(theirs.data)} in R")
    elif ours.kind in ("list", "language"):
        for place, (mine, other) in enumerate(zip(ours.data, theirs.data, strict=True)):
            name = ours.names[place] if ours.names else ""
            yield from differences(
                mine, other, f"{path}${name}" if name else f"{path}[[{place + 1}]]", tolerance
            )
    else:
        yield from _unequal_entries(np.asarray(ours.data), np.asarray(theirs.data), path, tolerance)
    for name in sorted({*ours.attributes, *theirs.attributes}):
        mine, other = ours.attributes.get(name, NULL), theirs.attributes.get(name, NULL)
        yield from differences(mine, other, f"{path}@{name}")


def _unequal_entries(ours: Any, theirs: Any, path: str, tolerance: float) -> Iterator[Difference]:
    numeric = ours.dtype.kind == "f"
    same = np.isclose(ours, theirs, 0, tolerance, equal_nan=True) if numeric else ours == theirs
    unequal = np.flatnonzero(~same)
    if unequal.size:
        first, size, relative = unequal[0], math.nan, math.inf
        if numeric:
            with np.errstate(invalid="ignore"):
                size = float(np.abs(ours[unequal] - theirs[unequal]).max())
            relative = size / (np.abs(theirs[np.isfinite(theirs)]).max(initial=0) or 1)
        text = (
            f"{unequal.size} of {ours.size} differ, first [{first + 1}]: "
            f"{ours.item(first)!r} here, {theirs.item(first)!r} in R"
        )
        yield Difference(path, text, size, relative)
