"""What makes a result immutable, picklable and printable, and describes it to R."""

import functools
import inspect
import itertools
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY
from importlib import import_module
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Generic,
    NamedTuple,
    Self,
    TypeVar,
    dataclass_transform,
)

import numpy as np
import pandas as pd

from rcluster._inputs.names import Names
from rcluster._printing.calls import Call, r_name
from rcluster._printing.numbers import format_number
from rcluster._printing.vectors import R_LIMIT, REPR_LIMIT, Limit, number_vector, string_vector
from rcluster._r_objects.conversion import as_r, matrix
from rcluster._r_objects.printout import value_lines
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import NULL, RValue, named_list
from rcluster._runtime.arrays import frozen

if TYPE_CHECKING:
    from plotnine import ggplot

_Value = TypeVar("_Value")

LAZY = "(lazy; use .cluster.compute())"
NOT_SAVED = "(not saved)"


class InR(NamedTuple):
    """One component of a result, as R holds it."""

    name: str  # R's
    form: Callable[[Any], RValue] = as_r  # of a value that is not None
    source: str | None = None  # the attribute to read, if not the one of that name
    when: Callable[[Any], object] | None = None  # of the result; by default it is always listed


CALL = InR("call", source="_call")


@dataclass_transform(eq_default=False, frozen_default=True)
class Result:
    """The base of results, whose annotations are their fields.

    `_r_class` and `_components` describe a class once. From them come its list of "Available
    components" and its form in R, in which it is compared and saved. A class that R can save
    also has its own `_from_r`, and `_notes` what that form lacks; others are saved field by field.
    """

    _r_class: ClassVar[tuple[str, ...]] = ()
    _components: ClassVar[tuple[InR, ...]] = ()
    _field_names: ClassVar[tuple[str, ...]] = ()
    _positional: ClassVar[tuple[str, ...]] = ()  # the fields that are not after a KW_ONLY
    __signature__: ClassVar[inspect.Signature] = inspect.Signature()

    def __init_subclass__(cls) -> None:
        cls._field_names = cls._positional = ()
        for base in reversed(cls.__mro__):
            own = [n for n, t in inspect.get_annotations(base).items() if "ClassVar" not in str(t)]
            cls._positional += tuple(itertools.takewhile(lambda name: name != "_", own))
            cls._field_names += tuple(name for name in own if name != "_")

    def __init__(self, *values: Any, **named: Any) -> None:
        """Results are made by rcluster's functions."""
        self.__setstate__(dict(zip(self._positional, values, strict=False), **named))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a result cannot be changed, so {name!r} cannot be set")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __str__(self) -> str:
        return "\n".join(self._lines(R_LIMIT))

    def __repr__(self) -> str:
        return "\n".join(self._lines(REPR_LIMIT))

    def __getstate__(self) -> dict[str, Any]:
        return self._fields()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for value in state.values():
            if isinstance(value, np.ndarray):
                frozen(value)

    def _fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._field_names}

    def _with(self, **changes: Any) -> Self:
        return type(self)(**self._fields() | changes)

    def _lines(self, limit: Limit) -> list[str]:
        raise NotImplementedError

    def _listed(self) -> list[InR]:
        """Return the components that this result has, in R's order."""
        return self._present(self._components)

    def _present(self, parts: tuple[InR, ...]) -> list[InR]:
        return [part for part in parts if part.when is None or part.when(self)]

    def _r_parts(self) -> dict[str, RValue]:
        values = {p: getattr(self, p.source or p.name.replace(".", "_")) for p in self._listed()}
        return {p.name: NULL if value is None else p.form(value) for p, value in values.items()}

    def _to_r(self) -> RValue:
        return named_list(self._r_parts(), *self._classes())

    def _stored_form(self) -> RValue:
        return self._to_r()

    def _classes(self) -> tuple[str, ...]:
        return self._r_class

    def _notes(self) -> dict[str, Any]:
        """Return what `_from_r` needs beside R's components. The keys are stored in files."""
        return {}

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        fields = {name: getattr(cls, name) for name in cls._field_names if hasattr(cls, name)}
        fields |= saved.notes  # a field with a default may be younger than the file
        return cls(**{name: fields[name] for name in cls._field_names})

    def _without_rows(self) -> Self:
        raise ValueError(
            f"rows=False keeps what predict needs, but this {type(self).__name__} cannot predict "
            "without them"
        )

    def _component_lines(self) -> list[str]:
        return string_vector([part.name for part in self._listed()], quote=True)


def result_classes(base: type[Result] = Result) -> dict[str, type[Result]]:
    """Return the kinds of result, by name."""
    below = (result_classes(kind) for kind in base.__subclasses__())
    return {base.__name__: base} | {name: kind for kinds in below for name, kind in kinds.items()}


class Called(Result):
    """A result that remembers its call."""

    _: KW_ONLY
    _call: Call

    @property
    def call(self) -> str:
        """The call that made the result, in R's syntax."""
        return str(self._call)


class Listed(Result):
    """A result that is a plain list in R: its public fields are its components."""

    _forms: ClassVar[Mapping[str, Callable[[Any], RValue]]] = {}  # where `as_r` is not R's form

    def __getattribute__(self, name: str) -> Any:
        value = super().__getattribute__(name)
        return value.copy() if isinstance(value, pd.Series | pd.DataFrame) else value

    def _listed(self) -> list[InR]:
        names = (name for name in self._field_names if name[0] != "_" and self._has(name))
        return [InR(r_name(name), self._forms.get(name, _plain_form), name) for name in names]

    def _has(self, name: str) -> bool:
        return getattr(self, name) is not None

    def _lines(self, limit: Limit) -> list[str]:
        lines = []
        for part, value in zip(self._listed(), self._r_parts().values(), strict=True):
            own, tag = getattr(self, part.source or ""), f"${part.name}"
            is_classed = isinstance(own, Result) and not isinstance(own, Listed)
            lines += [
                tag,
                *(own._lines(limit) if is_classed else value_lines(value, limit, tag)),
                "",
            ]
        return lines


def _plain_form(value: Any) -> RValue:
    return matrix(value) if isinstance(value, pd.DataFrame) else as_r(value)


class Plotted(Result):
    """A result that has a figure."""

    _figure: ClassVar[str]  # the public function that draws it

    def plot(self, **options: Any) -> "ggplot":
        """Return the figure of the ``fviz`` function for this class, which takes the `options`."""
        return draw(self._figure, self, **options)


def draw(function: str, *args: Any, **options: Any) -> "ggplot":
    """Call a public plot function; the one place where a layer reaches those above it."""
    return getattr(import_module("rcluster"), function)(*args, **options)


class component(Generic[_Value]):
    """A property that is built on first use.

    Each use of a pandas object gets a shallow copy, so that editing it leaves the result alone.
    """

    def __init__(self, build: Callable[[Any], _Value]) -> None:
        self._build, self._key = build, f"built {build.__name__}"
        self.__doc__ = build.__doc__

    def __get__(self, result: Any, owner: type | None = None) -> _Value:
        if result is None:
            return self  # type: ignore[return-value]
        built = vars(result)
        if self._key not in built:
            built[self._key] = self._build(result)
        value: _Value = built[self._key]
        if isinstance(value, pd.Series | pd.DataFrame):
            return value.copy(deep=False)  # type: ignore[return-value]
        return value


def cluster_index(k: int) -> pd.Index:
    """Return the index of a table by cluster: the labels 1 to `k`."""
    return pd.RangeIndex(1, k + 1)


def series(values: Any, index: pd.Index, name: str | None = None) -> pd.Series:
    """Wrap an array without a copy, making it read-only."""
    return pd.Series(frozen(values), index, name=name, copy=False)


def label_lines(labels: Any, rows: Names, limit: Limit) -> list[str]:
    """Lay out a clustering vector, without computing a lazy one."""
    if not isinstance(labels, np.ndarray):
        return ["Clustering vector:", NOT_SAVED if labels is None else LAZY]
    return ["Clustering vector:", *number_vector(labels, rows.in_r, limit)]


def size_list(sizes: Any, separator: str, limit: Limit) -> str:
    """Write the clusters' sizes in one line; R can give a double an exponent, but no integer."""
    write = format_number if sizes.dtype.kind == "f" else str
    texts = [*map(write, sizes[: limit.lines].tolist())]
    return separator.join(texts + ["..."] * (len(texts) < len(sizes)))


def frame(columns: dict[str, Any], index: pd.Index) -> pd.DataFrame:
    """Wrap arrays without a copy, making them read-only."""
    numbered = pd.DataFrame(dict(enumerate(map(frozen, columns.values()))), index, copy=False)
    numbered.columns = _header(tuple(columns)).view()  # an index of strings is slow to make
    return numbered


_header = functools.cache(pd.Index)
