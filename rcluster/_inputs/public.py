"""The one record of each public function, and of the call to it that is in hand."""

import functools
import inspect
import linecache
import re
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from types import FrameType
from typing import Any, ClassVar, ParamSpec, TypeVar

import numpy as np

from rcluster._inputs.signatures import checks_types
from rcluster._printing.calls import UNDERSCORED_IN_R, Call, Symbol, r_name

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

_LONGEST_LITERAL_VECTOR = 20
_SCALARS = (bool, int, float, str, type(None))


@dataclass(frozen=True)
class public:
    """Marks a public function: checks its plain arguments, and says how it stands to R.

    Attributes
    ----------
    package : str or None
        The R package that has it; None if R has no such function.
    name : str, optional
        R's, if that is not the same.
    underscored : tuple of str
        The arguments whose underscores are not dots in R.
    dotted : tuple of str
        Those whose underscores are dots here, though not in another function.
    tolerance : float
        How far numbers may be from R's, as a share of the largest in their component.
    slack : float
        And beyond that, if the function rounds them: a half can fall either way.
    elsewhere : tuple, optional
        Another package that has it, and the keywords that select that one.
    compared : tuple of str
        If not the whole result and its printout, then the numbers at these paths, such as
        ``"silinfo$avg.width"``. Paths with blanks between them are in one unit.
    ours : callable, optional
        Turns the result into R's object, if `as_r` does not.
    theirs : callable, optional
        Makes the same of R's object.
    leftovers : callable, optional
        Given R's object and ours, takes out of R's what it has merely kept from its input.
    names_columns : bool
        Whether the result shows the name of a Series, which must then reach R as a frame.
    repeats_warnings : bool
        Whether R gives one warning many times, where rcluster gives it once.
    sweep : callable, optional
        For a clusterer, how `begin_sweep` runs it for several k.
    """

    package: str | None
    name: str | None = None
    underscored: tuple[str, ...] = ()
    tolerance: float = 0
    compared: tuple[str, ...] = ()
    ours: Callable[[Any], Any] | None = None
    theirs: Callable[[Any], Any] | None = None
    names_columns: bool = False
    repeats_warnings: bool = False
    sweep: Callable[..., Any] | None = None
    slack: float = 0
    elsewhere: tuple[str, tuple[str, ...]] | None = None
    dotted: tuple[str, ...] = ()
    leftovers: Callable[[Any, Any], Any] | None = None

    # While a script is validated, this makes each call: (function, args, kwargs, make_it).
    observer: ClassVar[Callable[..., Any] | None] = None

    def __call__(self, function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        """Wrap `function`, so that `current_call` is available while it runs."""
        checked, parameters = checks_types(function), inspect.signature(function).parameters
        UNDERSCORED_IN_R.update(self.underscored)

        @functools.wraps(checked)
        def wrapper(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
            name = self.name or function.__name__
            if "FUN" in kwargs and "FUNcluster" in parameters:
                args, kwargs = _with_full_name(list(parameters), args, kwargs)
            token = _current.set(Invocation(name, parameters, args, kwargs, self, sys._getframe(1)))
            try:
                if public.observer is not None:
                    return public.observer(wrapper, args, kwargs, checked)
                return checked(*args, **kwargs)
            finally:
                _current.reset(token)

        vars(wrapper)["_record"] = self
        return wrapper


def _with_full_name(parameters: list[str], args: Any, kwargs: Any) -> tuple[Any, Any]:
    """Take ``FUN=`` for ``FUNcluster=``. As in R, arguments without names fill the other places."""
    place, others = parameters.index("FUNcluster"), dict(kwargs)
    clusterer = others.pop("FUN")
    if "FUNcluster" in others:
        raise TypeError("'FUN' is short for 'FUNcluster', so give only one of them")
    if len(args) > place:
        return (*args[:place], clusterer, *args[place:]), others
    return args, {"FUNcluster": clusterer, **others}


def synonym(function: Callable[_Parameters, _Result], name: str) -> Callable[_Parameters, _Result]:
    """Return a public function under the second name that it has in R."""
    inner = inspect.unwrap(function)
    twin = functools.wraps(inner)(lambda *args, **kwargs: inner(*args, **kwargs))
    twin.__name__ = twin.__qualname__ = name
    return vars(function)["_record"](twin)


def nothing(_result: Any) -> None:
    """The `ours` of a figure for which R returns no numbers."""


def record_of(function: object) -> public | None:
    """Return the record of one of rcluster's functions."""
    return getattr(function, "_record", None)


@dataclass
class Invocation:
    """A call as it was made; `caller` knows the variables' names."""

    function: str
    parameters: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    record: public
    caller: FrameType | None = None

    @functools.cached_property
    def given(self) -> dict[str, Any]:
        """The arguments in the signature's order. None, where that is the default, is not given."""
        named = [n for n, p in self.parameters.items() if p.kind is p.POSITIONAL_OR_KEYWORD]
        given = {unnamed(i) if i >= len(named) else named[i]: a for i, a in enumerate(self.args)}
        given |= self.kwargs
        in_order = {name: given[name] for name in self.parameters if name in given} | given
        optional = {name for name, p in self.parameters.items() if p.default is None}
        return {n: value for n, value in in_order.items() if not (value is None and n in optional)}

    @functools.cached_property
    def call(self) -> Call:
        """The call in R's syntax."""
        arguments = []
        for place, (name, value) in enumerate(self.given.items()):
            spelt = name.replace("_", ".") if name in self.record.dotted else r_name(name)
            arguments.append(
                (
                    None if name == unnamed(place) else spelt,
                    _shown(value, spelt, place == 0, self.caller),
                )
            )
        return Call(self.function, tuple(arguments))


def unnamed(place: int) -> str:
    """Return what an argument is called that no parameter names; `place` counts from 0."""
    return f"argument_{place + 1}"


_current: ContextVar[Invocation] = ContextVar("call")


def current_call() -> Call:
    """Return the call of the innermost public function."""
    return _current.get().call


def was_given(argument: str) -> bool:
    """Tell whether the current call names `argument`, even if with its default value."""
    return argument in _current.get().given


def _shown(value: object, argument: str, is_data: bool, caller: FrameType | None) -> object:
    """Return `value` if it can be written as a literal, else a name for it."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, _SCALARS):
        return value
    if (
        not is_data
        and isinstance(value, list | tuple | range)
        and len(value) <= _LONGEST_LITERAL_VECTOR
        and all(isinstance(item, _SCALARS) for item in value)
    ):
        return value[0] if len(value) == 1 else Call("c", tuple((None, item) for item in value))
    if inspect.isfunction(value) and value.__name__.isidentifier():
        return Symbol(getattr(record_of(value), "name", None) or value.__name__)
    return Symbol((caller and _variable_name(value, caller)) or argument)


def _variable_name(value: object, caller: FrameType) -> str | None:
    """Find the variable that holds `value`: of several, one that the calling line mentions."""
    code, local, module = caller.f_code, caller.f_locals, caller.f_globals
    if module.get("__name__", "").startswith("rcluster."):
        return None
    known = (*code.co_varnames, *code.co_cellvars, *code.co_freevars, *code.co_names)
    holders = [n for n in known if local.get(n, module.get(n)) is value and n.isidentifier()]
    if len(holders) > 1:
        words = re.findall(r"\w+", linecache.getline(code.co_filename, caller.f_lineno))
        holders = [name for name in words if name in holders] or holders
    return holders[-1] if holders else None
