"""Recording how a public function was called: for the `Call:` line, and for R's ``missing()``."""

import dis
import functools
import inspect
import sys
from collections.abc import Callable
from contextvars import ContextVar
from types import FrameType
from typing import ParamSpec, TypeVar

import numpy as np

from rcluster._printing.calls import Call, Symbol, r_name

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

_LONGEST_LITERAL_VECTOR = 20
_SCALARS = (bool, int, float, str, type(None))
_current: ContextVar[Call] = ContextVar("call")


def current_call() -> Call:
    """Return the call of the innermost function that `records_call` wraps."""
    return _current.get()


def was_given(argument: str) -> bool:
    """Tell whether the current call names `argument`, even if with its default value."""
    return any(name == argument for name, _ in current_call().arguments)


def records_call(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Make `current_call` available while `function` runs."""
    parameters = list(inspect.signature(function).parameters)

    @functools.wraps(function)
    def recorded(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        given = dict(zip(parameters, args, strict=False)) | kwargs
        in_order = {name: given[name] for name in parameters if name in given} | given
        token = _current.set(describe_call(function.__name__, in_order, sys._getframe(1)))
        try:
            return function(*args, **kwargs)
        finally:
            _current.reset(token)

    return recorded


def describe_call(function: str, given: dict[str, object], caller: FrameType | None) -> Call:
    """Describe a call whose first argument is the data, using the variable names of `caller`."""
    arguments = [
        (name, _shown(value, name, position == 0, caller))
        for position, (name, value) in enumerate(given.items())
    ]
    return Call(function, tuple(arguments))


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
        return Symbol(value.__name__)
    return Symbol((caller and _variable_name(value, caller)) or r_name(argument))


def _variable_name(value: object, caller: FrameType) -> str | None:
    """Find the variable that holds `value`, among those that the caller's code mentions."""
    code, local, module = caller.f_code, caller.f_locals, caller.f_globals
    if module.get("__name__", "").startswith("rcluster."):
        return None
    mentioned = {*code.co_varnames, *code.co_cellvars, *code.co_freevars, *code.co_names}
    names = [n for n in mentioned if local.get(n, module.get(n)) is value and n.isidentifier()]
    if len(names) < 2:
        return next(iter(names), None)
    # Of several names for one object, the call used the one that was loaded last.
    latest = min(names)
    for instruction in dis.get_instructions(code):
        if instruction.offset > caller.f_lasti:
            break
        if "LOAD" in instruction.opname:
            loaded = instruction.argval
            for name in loaded if isinstance(loaded, tuple) else (loaded,):
                latest = name if name in names else latest
    return latest
