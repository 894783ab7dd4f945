"""Calls, written in R's syntax."""

import math
import re
from dataclasses import dataclass

from rcluster._printing.numbers import format_number
from rcluster._printing.strings import encode

_WRAP_AFTER = 60
_TIGHT_OPERATORS = frozenset(("/", "^", ":", "$", "@", "::", ":::", "%%", "%/%"))
_OPERATOR = re.compile(r"[-+*/^:$@!~<>=&|]+|%.*%")
_BRACKETS = {"[": "]", "[[": "]]", "(": ")"}

UNDERSCORED_IN_R: set[str] = set()  # filled from the records of the public functions


def r_name(name: str) -> str:
    """Return R's spelling of a name, in which most underscores are dots."""
    return name if name in UNDERSCORED_IN_R else name.replace("_", ".")


@dataclass(frozen=True)
class Symbol:
    """An argument that is shown by name."""

    name: str


class Integer(int):
    """A literal of R's integer type, such as ``3L``."""


@dataclass(frozen=True)
class Call:
    """A function's R name and the arguments that were given, under theirs."""

    function: str
    arguments: tuple[tuple[str | None, object], ...]

    def __str__(self) -> str:
        return self.wrapped(after=math.inf)[0]

    def wrapped(self, after: float = _WRAP_AFTER) -> list[str]:
        """Break the call into lines, as R does when it prints one as an object."""
        lines = [""]
        self._write(lines, after, indent=0)
        return lines

    def _write(self, lines: list[str], after: float, indent: int) -> None:
        function, arguments = self.function, self.arguments
        if _OPERATOR.fullmatch(function) and len(arguments) in (1, 2):
            for _, left in arguments[:-1]:
                _write(left, lines, after, indent)
            is_tight = function in _TIGHT_OPERATORS or len(arguments) == 1
            lines[-1] += function if is_tight else f" {function} "
            return _write(arguments[-1][1], lines, after, indent)
        if function in ("[", "[["):
            (_, subject), *rest = arguments
            _write(subject, lines, after, indent)
            arguments = tuple(rest)
        lines[-1] += function if function in _BRACKETS else f"{function}("
        inner = indent
        for position, (name, value) in enumerate(arguments):
            if position:
                lines[-1] += ", "
                if len(lines[-1].encode()) > after:
                    inner = indent + 4
                    lines.append(" " * inner)
            if name is not None:
                lines[-1] += f"{name} = "
            _write(value, lines, after, inner)
        lines[-1] += _BRACKETS.get(function, ")")
        return None


def _write(value: object, lines: list[str], after: float, indent: int) -> None:
    if isinstance(value, Call):
        value._write(lines, after, indent)
    else:
        lines[-1] += _literal(value)


def _literal(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).upper()
        case Integer():
            return f"{value:d}L"
        case int() | float():
            return format_number(value, digits=15)
        case str():
            return encode([value], quote=True)[0]
        case Symbol(name):
            return name
    raise TypeError(f"{value!r} has no form in R's syntax")
