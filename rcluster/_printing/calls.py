"""Calls, written in R's syntax."""

import math
from dataclasses import dataclass

from rcluster._printing.numbers import format_number
from rcluster._printing.strings import encode

_WRAP_AFTER = 60


UNDERSCORED_IN_R: set[str] = set()  # filled from the records of the public functions


def r_name(name: str) -> str:
    """Return R's spelling of a name, in which most underscores are dots."""
    return name if name in UNDERSCORED_IN_R else name.replace("_", ".")


@dataclass(frozen=True)
class Symbol:
    """An argument that is shown by name."""

    name: str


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
        lines[-1] += f"{self.function}("
        inner = indent
        for position, (name, value) in enumerate(self.arguments):
            if position:
                lines[-1] += ", "
                if len(lines[-1].encode()) > after:
                    inner = indent + 4
                    lines.append(" " * inner)
            if name is not None:
                lines[-1] += f"{name} = "
            if isinstance(value, Call):
                value._write(lines, after, inner)
            else:
                lines[-1] += _literal(value)
        lines[-1] += ")"


def _literal(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).upper()
        case int() | float():
            return format_number(value, digits=15)
        case str():
            return encode([value], quote=True)[0]
        case Symbol(name):
            return name
    raise TypeError(f"{value!r} has no form in R's syntax")
