"""Finding rcluster's counterpart of a function of R, and of each of its arguments."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import rcluster
from rcluster._inputs.public import nothing, public, record_of, unnamed
from rcluster._r_objects.values import RValue, named_list, strings
from rcluster.validate._scripts.recorded import METHODS

_Value = TypeVar("_Value")

OF_METHODS = public(None, tolerance=1e-9)
SEEDING = "set_seed"
UNCOMPARED = "ggtheme"  # it has no common form in the two languages
_METHOD_PARAMETERS = {
    "fitted": ("self", "method"),
    "plot": ("self",),
    "predict": ("self", "newdata"),
}


def python_name(name: str) -> str:
    """Return rcluster's spelling of one of R's names."""
    return name.replace(".", "_")


def record_for(name: str) -> public:
    """Return the record of a function or a method."""
    return OF_METHODS if name in METHODS else record_of(getattr(rcluster, name)) or OF_METHODS


def is_only_drawn(name: str) -> bool:
    """Tell whether R's function only draws, and returns no numbers to compare."""
    return name == "plot" or record_for(name).ours is nothing


@functools.cache
def parameters_of(name: str) -> dict[str, inspect.Parameter]:
    """Return the named parameters of a function, or those that a method always has."""
    if name in METHODS:
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return {each: inspect.Parameter(each, kind) for each in _METHOD_PARAMETERS[name]}
    found = inspect.signature(getattr(rcluster, name)).parameters
    return {key: p for key, p in found.items() if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}


def bound(name: str, arguments: Iterable[tuple[str, _Value]]) -> dict[str, _Value]:
    """Match arguments to parameters as R does: by name, by the start of a name, then in order."""
    parameters, given = list(parameters_of(name)), [(python_name(n), v) for n, v in arguments]
    if given and name in METHODS:
        given[0] = "self", given[0][1]
    found = {key: value for key, value in given if key in parameters}
    for key, value in given:
        if key and key not in parameters:
            longer = [p for p in parameters if p.startswith(key) and p not in found]
            found[longer[0] if len(longer) == 1 else key] = value
    free = [p for p in parameters if p not in found]
    for place, value in enumerate(value for key, value in given if not key):
        found[free[place] if place < len(free) else unnamed(place)] = value
    return {key: found[key] for key in parameters if key in found} | found


def function_in_r(function: Callable[..., Any]) -> RValue:
    """Describe a function that is an argument as the recorder does: by its name, if it is ours."""
    record = record_of(function)
    name = (record.name or function.__name__) if record else None
    return named_list({"name": strings([name])}, "function")
