"""R's objects as plain Python values, which can be pickled and compared without R."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rcluster._printing.strings import is_missing

NUMERIC_KINDS = ("logical", "integer", "double")
NA_INTEGER = -(2**31)
NA_REAL = np.uint64(0x7FF80000000007A2).view(np.float64)  # the NaN that R takes for NA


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

    @property
    def classes(self) -> list[str]:
        """The ``class`` attribute; empty if there is none."""
        return list(self.attribute("class").data or ())

    def attribute(self, name: str) -> "RValue":
        """Return an attribute, or NULL."""
        return self.attributes.get(name, NULL)

    def get(self, name: str) -> "RValue":
        """Return an element of a list, or NULL."""
        return self[name] if self.kind == "list" and name in self.names else NULL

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
