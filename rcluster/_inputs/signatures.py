"""Checking the plain arguments of a public function by their annotations."""

import functools
import inspect
from collections.abc import Callable, Mapping
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    ParamSpec,
    TypeAlias,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from rcluster._inputs import arguments

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_Check: TypeAlias = Callable[[str, Any], Any]

Count: TypeAlias = Annotated[int, arguments.count]
Seed: TypeAlias = Annotated[int, arguments.numpy_seed]
Level: TypeAlias = Annotated[int, arguments.level]

_CHECKS: dict[Any, _Check] = {
    bool: arguments.flag,
    int: arguments.whole_number,
    float: arguments.real_number,
    Mapping: arguments.named_list,
    Callable: arguments.function,
}


def checks_types(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Check and convert each argument that has one of the plain types, or is that or None.

    With ``Annotated[kind, check]`` it goes through ``check(name, value)`` instead.
    """
    signature, plain = inspect.signature(function), get_type_hints(function)
    checks = {name: _check_of(p.annotation) for name, p in signature.parameters.items()}

    @functools.wraps(function, updated=())
    def checked(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        values = [checks[name](name, value) for name, value in zip(checks, args, strict=False)]
        named = {name: checks.get(name, _unchecked)(name, value) for name, value in kwargs.items()}
        return function(*values, *args[len(values) :], **named)  # type: ignore[arg-type]

    shown = [
        p.replace(annotation=plain.get(p.name, p.empty)) for p in signature.parameters.values()
    ]
    vars(checked)["__signature__"] = signature.replace(parameters=shown)  # for help()
    return checked


def _check_of(annotation: Any) -> _Check:
    origin, members = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return members[1]
    if origin in (Union, UnionType) and members[1:] == (NoneType,):
        check = _check_of(members[0])
        return lambda name, value: None if value is None else check(name, value)
    return _CHECKS.get(origin or annotation, _unchecked)


def _unchecked(_name: str, value: Any) -> Any:
    return value
