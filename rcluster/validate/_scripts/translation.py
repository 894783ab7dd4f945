"""Writing each of R's calls in Python, with R's names for its variables."""

import functools
import itertools
import keyword
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import rcluster
from rcluster._datasets import NAMES as DATA_SETS
from rcluster._inputs.public import unnamed
from rcluster._r_objects.conversion import as_r
from rcluster._r_objects.plain import plain_value
from rcluster._r_objects.values import NULL, RValue
from rcluster._results.restoring import restored
from rcluster.validate._differences import differences
from rcluster.validate._scripts.functions import UNCOMPARED, parameters_of, python_name
from rcluster.validate._scripts.recorded import METHODS, Step

_LONGEST_LITERAL = 20
_RECENT_VARIABLES = 30
_USED_BY_DRAFT = {"DATA", "Path", "float", "p9", "print", "range", "rc", "suppress"}


class Untranslatable(Exception):
    """An argument has no form in Python."""


class Expression(NamedTuple):
    """Python code, and its value."""

    code: str
    value: Any


@dataclass(eq=False)
class Variable:
    """A name in the Python script."""

    name: str
    in_r: RValue
    value: Any
    written: RValue | None = None  # for a table that R's own code prepared, its expression there
    file: str | None = None  # and its file, unless it is one of rcluster's data sets
    source: str = ""  # the code that gives it its value, if it is no call's result
    is_used: bool = False
    is_exact: bool = True  # else its numbers are R's only to within a tolerance

    def passed_on(self, attribute: str, in_r: RValue) -> Expression:
        """Use it, or its `attribute`. The next call gets R's own digits, to be judged alone."""
        self.is_used = True
        code = f"{self.name}.{attribute}" if attribute else self.name
        if in_r.kind == "double" and not self.is_exact:
            return Expression(code, restored(in_r))
        return Expression(code, getattr(self.value, attribute) if attribute else self.value)


@dataclass
class Translation:
    """A call in Python, and the tables that must be loaded before it."""

    function: str
    arguments: dict[str, Expression]
    loaded: list[Variable] = field(default_factory=list)

    def __str__(self) -> str:
        names = list(self.arguments)
        codes = [expression.code for expression in self.arguments.values()]
        required = [p.name for p in parameters_of(self.function).values() if p.default is p.empty]
        written = [
            code if names[: i + 1] == required[: i + 1] or name == unnamed(i) else f"{name}={code}"
            for i, (name, code) in enumerate(zip(names, codes, strict=True))
        ]
        owner = written.pop(0) if self.function in METHODS else "rc"
        return f"{owner}.{self.function}({', '.join(written)})"


class Translator:
    """Keeps the script's variables, so that one call's result is passed on to the next."""

    def __init__(self) -> None:
        self.variables: dict[str, Variable] = {}
        self._files: set[str] = set()

    def translated(self, step: Step) -> Translation:
        """Return `step` in Python."""
        call = Translation(step.name, {})
        before = dict(self.variables)
        try:
            for place, (name, value) in enumerate(step.arguments.items()):
                if not name.isidentifier() or keyword.iskeyword(name):
                    raise Untranslatable(f"rcluster has no argument {name!r}")
                written = step.written[name]
                if name == UNCOMPARED:
                    call.arguments |= _theme(written)
                elif value is not NULL:
                    call.arguments[name] = self._expression(value, written, name, place == 0, call)
        except Untranslatable:
            self.variables = before
            raise
        return call

    def define(self, name: str, in_r: RValue, value: Any, **origin: Any) -> Variable:
        """Bind a variable with R's `name`, or as near to it as Python allows."""
        name = identifier(name)
        self.variables.pop(name, None)
        self.variables[name] = Variable(name, in_r, value, **origin)
        return self.variables[name]

    def unused_name(self, stem: str) -> str:
        """Return `stem`, numbered if it names a result that has yet to be passed on."""
        names = (f"{stem}_{number}" if number > 1 else stem for number in itertools.count(1))
        return next(n for n in names if n not in self.variables or self.variables[n].is_used)

    def _expression(
        self, value: RValue, written: RValue, role: str, is_data: bool, call: Translation
    ) -> Expression:
        if "function" in value.classes:
            if (name := value["name"].data[0]) is None:
                raise Untranslatable(f"'{role}' is a function written in R")
            return Expression(f"rc.{python_name(name)}", getattr(rcluster, python_name(name)))
        if (known := self._known(value)) is not None:
            return known
        if value.kind == "list" and not value.classes:
            parts = written.data[1:] if written.kind == "language" else []
            parts = parts if len(parts) == len(value.data) else [written] * len(value.data)
            roles = [*map(python_name, value.names)] or [role] * len(parts)
            items = [
                self._expression(*each, False, call)
                for each in zip(value.data, parts, roles, strict=True)
            ]
            if not value.names:
                return Expression(f"[{', '.join(e.code for e in items)}]", [e.value for e in items])
            pairs = ", ".join(
                f"{quoted(key)}: {e.code}" for key, e in zip(roles, items, strict=True)
            )
            return Expression(
                f"{{{pairs}}}", {key: e.value for key, e in zip(roles, items, strict=True)}
            )
        if (literal := _literal(value, is_data)) is not None:
            return literal
        return self._loaded(value, written, role, call)

    def _known(self, value: RValue) -> Expression | None:
        """Find a variable that holds `value`, or that has it as a component."""
        if value.kind != "list" and (value.data is None or len(value.data) < 2):
            return None
        recent = list(reversed(self.variables.values()))
        for variable in recent:
            if variable.in_r is value:
                return variable.passed_on("", value)
        for variable in recent[:_RECENT_VARIABLES]:
            is_fit = variable.in_r.kind == "list" and "data.frame" not in variable.in_r.classes
            parts = [
                ("", variable.in_r),
                *(zip(variable.in_r.names, variable.in_r.data, strict=False) if is_fit else ()),
            ]
            for name, part in parts:
                attribute = python_name(name)
                if _is_identical(part, value) and (
                    not name
                    or hasattr(type(variable.value), attribute)
                    or attribute in getattr(variable.value, "_field_names", ())
                ):
                    return variable.passed_on(attribute, value)
        return None

    def _loaded(self, value: RValue, written: RValue, role: str, call: Translation) -> Expression:
        try:
            table = restored(value)
        except (TypeError, ValueError) as error:
            raise Untranslatable(f"'{role}' cannot be passed: {error}") from error
        is_named = written.kind == "symbol" and re.search(r"[^\W\d]", written.data)
        name = stem = identifier(written.data if is_named else role)
        used = {e.code.partition(".")[0] for e in call.arguments.values()} | {
            v.name for v in call.loaded
        }
        for number in range(2, len(self.variables) + 3):
            if name in used or (not is_named and name in self.variables):
                name = f"{stem}_{number}"
        if (data_set := _data_set_like(table)) is not None:
            variable = self.define(
                name, value, rcluster.data(data_set), source=f'rc.data("{data_set}")'
            )
        else:
            files = (
                f"{name}{f'_{n}' if n > 1 else ''}.rds" for n in range(1, len(self._files) + 2)
            )
            file = next(each for each in files if each.lower() not in self._files)
            self._files.add(file.lower())
            variable = self.define(
                name,
                value,
                table,
                written=written,
                file=file,
                source=f'rc.readRDS(DATA / "{file}")',
            )
        call.loaded.append(variable)
        return Expression(variable.name, variable.value)


def identifier(name: str) -> str:
    """Return a name that Python accepts."""
    letters = (c if f"_{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", name))
    name = "".join(letters)
    name = name if name.isidentifier() else f"_{name}"
    return f"{name}_" if keyword.iskeyword(name) or name in _USED_BY_DRAFT else name


def _is_identical(first: RValue, second: RValue) -> bool:
    if first.kind != second.kind or first.data is None or len(first.data) != len(second.data):
        return False
    return first.names == second.names and not any(differences(first, second, "value"))


def _literal(value: RValue, is_data: bool) -> Expression | None:
    """Write a number, a text or a short vector of them; data keeps its type."""
    if value is NULL:
        return Expression("None", None)
    if value.kind in ("list", "opaque", "language", "symbol") or value.attributes:
        return None
    items = np.atleast_1d(plain_value(value)).tolist()
    if value.kind == "double" and not (is_data and len(items) > 1):
        items = [int(n) if n.is_integer() and abs(n) < 1e15 else n for n in items]
    if len(items) == 1:
        return Expression(_constant(items[0]), np.nan if pd.isna(items[0]) else items[0])
    if (
        len(items) > 2
        and type(items[0]) is int
        and items == list(run := range(items[0], items[0] + len(items)))
    ):
        return Expression(repr(run), run)
    if len(items) <= _LONGEST_LITERAL and not pd.isna(items).any():
        return Expression(f"[{', '.join(map(_constant, items))}]", items)
    return None


def _constant(value: Any) -> str:
    if pd.isna(value):
        return 'float("nan")'
    if isinstance(value, str):
        return quoted(value)
    return f'float("{value}")' if np.isinf(value) else repr(value)


def quoted(text: str) -> str:
    """Write `text` as a literal of Python."""
    return repr(text) if '"' in text or "'" in text else f'"{repr(text)[1:-1]}"'


def _theme(written: RValue) -> dict[str, Expression]:
    """Translate a call such as ``theme_bw()``; any other theme is left out."""
    from rcluster._plot.figure import theme_named

    name = str(written.data[0].data) if written.kind == "language" else ""
    theme = theme_named(name)
    return {} if theme is None else {UNCOMPARED: Expression(f"p9.{name}()", theme)}


def _data_set_like(table: Any) -> str | None:
    if not isinstance(table, pd.DataFrame):
        return None
    found = as_r(table)
    return next((name for name in DATA_SETS if _is_identical(_data_set_in_r(name), found)), None)


@functools.cache
def _data_set_in_r(name: str) -> RValue:
    return as_r(rcluster.data(name))
