"""Writing a Python script that makes the calls that were recorded in R."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rcluster._r_objects.rds import unparse_rds
from rcluster._r_objects.values import RValue
from rcluster._rbase.deviates import fill_uniform
from rcluster._rbase.stream import POSITION, ROUNDING, WORDS, Stream
from rcluster._results.base import Result
from rcluster._runtime.arrays import Ints
from rcluster.validate._scripts.functions import SEEDING, python_name
from rcluster.validate._scripts.recorded import Run, Statement, Step
from rcluster.validate._scripts.replay import Replayed
from rcluster.validate._scripts.translation import (
    Expression,
    Translation,
    Variable,
    identifier,
    quoted,
)

_MOST_SKIPPED_WORDS = 10**7
_LEAST_LOOP = 3
_IMPORTS = {
    "with suppress(": "from contextlib import suppress",
    "DATA / ": "from pathlib import Path",
    "=p9.": "import plotnine as p9",
}


class Draft:
    """The script so far, and the tables that it loads."""

    def __init__(self, run: Run) -> None:
        self._run, self._lines = run, run.content.decode("utf-8-sig", "replace").split("\n")
        self._parts: list[tuple[Statement, list[Replayed], str | None]] = []
        self._figure: str | None = None
        self._stream, self._tables = Stream(), dict[str, RValue]()

    def add(
        self, statement: Statement, calls: list[Replayed], variables: dict[str, Variable]
    ) -> None:
        """Take in the next statement, with the variables as they stand after it."""
        self._parts.append(
            (statement, calls, None if calls else _printed(statement.code, variables))
        )

    def write(self, path: Path) -> None:
        """Write the script, and its tables into a folder beside it. Neither may exist."""
        self._stream.seed(self._run.seed)
        body = [line for part in self._parts for line in self._code(*part)]
        code = "\n".join(line for line in body if not line.startswith("#"))
        imports = [line for sign, line in _IMPORTS.items() if sign in code]
        head = ['"""A draft port of an R script, written by rcluster-validate."""', "", *imports]
        head += [""] * bool(imports) + ["import rcluster as rc", ""]
        if self._tables:
            head += [f"DATA = Path(__file__).with_name({quoted(tables_folder(path).name)})", ""]
            tables_folder(path).mkdir()
        for name, table in self._tables.items():
            (tables_folder(path) / name).write_bytes(unparse_rds(table))
        with path.open("x", encoding="utf-8") as file:
            file.write("\n".join([*head, *_comment(f"From {self._run.name}."), *body, ""]))

    def _code(
        self, statement: Statement, calls: list[Replayed], printed: str | None
    ) -> Iterator[str]:
        if printed:
            yield printed
        for _, group in itertools.groupby(calls, lambda each: (each.step.line, each.step.name)):
            alike = list(group)
            if (loop := _as_loop(alike, statement)) is None:
                for each in alike:
                    yield from self._call(
                        each, statement, shows=each is calls[-1] and not statement.targets
                    )
            else:
                yield from self._preparation(alike[0], statement)
                self._stream.restore(alike[-1].step.after)
                yield loop

    def _call(self, replayed: Replayed, statement: Statement, shows: bool) -> Iterator[str]:
        step, finding, call, variable = replayed
        if step.name == SEEDING and not step.lacking:
            yield from self._seeding(step)
        elif finding is not None and (call is None or not (variable or step.error)):
            yield from self._loads(call, statement)
            yield from _comment(f"Line {step.line} is not ported: {step.code}\n{finding.cause}")
        else:
            yield from self._preparation(replayed, statement)
            if variable is None or step.error:
                yield f"with suppress(ValueError, TypeError):  # R refuses this\n    {call}"
            else:
                yield f"{variable.name} = {call}"
                if hasattr(variable.value, "layers") and (shows or step.name == "plot"):
                    self._figure = variable.name
                    yield f"{variable.name}.show()"
                elif step.name == "rect_hclust" and self._figure:  # R draws on its last figure
                    yield f"{self._figure} += {variable.name}\n{self._figure}.show()"
                elif shows and isinstance(variable.value, Result):
                    yield f"print({variable.name})"

    def _seeding(self, step: Step) -> Iterator[str]:
        seed = step.arguments["seed"].data
        if seed is not None and not step.error and self._stream.restore(step.after):
            with self._stream as state:
                kind = ', sample_kind="Rounding"' if state[ROUNDING] else ""
            yield f"\nrc.set_seed({int(float(seed[0]))}{kind})"

    def _preparation(self, replayed: Replayed, statement: Statement) -> Iterator[str]:
        """Load the call's tables, and bring the random stream to where R's was."""
        yield from self._loads(replayed.call, statement)
        if replayed.step.draws:
            skipped = _words_until(self._stream, replayed.step.before)
            if skipped is None:
                yield "# R's other code changed the random state here, which cannot be followed."
            elif skipped:
                yield f"rc.runif({skipped})  # R's other code drew this many random numbers"
            self._stream.restore(replayed.step.after)

    def _loads(self, call: Translation | None, statement: Statement) -> Iterator[str]:
        for variable in call.loaded if call else ():
            if variable.file is not None and variable.written is not None:
                self._tables[variable.file] = variable.in_r
                yield "\n# Prepared in R:"
                yield from _comment(self._code_behind(variable.written, statement), "#   ")
            yield f"{variable.name} = {variable.source}"

    def _code_behind(self, written: RValue, statement: Statement) -> str:
        """Return the statements that an expression depends on, and its own if it is no variable."""
        wanted, lines = set(_names_in(written)), set[int]()
        earlier = self._run.statements[: self._run.statements.index(statement)]
        if written.kind != "symbol" or not any(written.data in each.targets for each in earlier):
            wanted = wanted | set(statement.uses if written.kind == "symbol" else ())
            lines = set(statement.lines)
        for each in reversed(earlier):
            if wanted & set(each.targets):
                wanted, lines = wanted | set(each.uses), lines | set(each.lines)
        return "\n".join(self._lines[number - 1].rstrip() for number in sorted(lines))


def tables_folder(path: Path) -> Path:
    """Return where the tables of a draft are."""
    return path.with_name(f"{path.stem}_data")


def _comment(text: str, start: str = "# ") -> list[str]:
    return [f"{start}{line}".replace("\0", "").rstrip() for line in text.splitlines()]


def _names_in(code: RValue) -> Iterator[str]:
    if code.kind == "symbol":
        yield code.data
    for part in code.data if code.kind == "language" else ():
        yield from _names_in(part)


def _printed(code: RValue, variables: dict[str, Variable]) -> str | None:
    """Translate a statement that only shows a result, its summary or one of its components."""

    def translated(code: RValue) -> Expression | None:
        if code.kind == "symbol":
            variable = variables.get(identifier(code.data))
            return Expression(variable.name, variable.value) if variable else None
        parts: list[Any] = code.data if code.kind == "language" else []
        if len(parts) < 2 or (inner := translated(parts[1])) is None:
            return None
        form = parts[0].data, len(parts)
        if form == ("$", 3) and isinstance(inner.value, Result):
            name = python_name(str(parts[2].data))
            has_it = name.isidentifier() and hasattr(inner.value, name)
            return (
                Expression(f"{inner.code}.{name}", getattr(inner.value, name)) if has_it else None
            )
        if form == ("summary", 2) and hasattr(inner.value, "summary"):
            return Expression(f"{inner.code}.summary()", None)
        return inner if form == ("print", 2) else None

    if (shown := translated(code)) is None:
        return None
    return f"{shown.code}.show()" if hasattr(shown.value, "layers") else f"print({shown.code})"


def _as_loop(alike: list[Replayed], statement: Statement) -> str | None:
    """Write calls that differ in one number, and whose results are not passed on, as one line."""
    calls = [
        each.call for each in alike if each.call and each.variable and not each.variable.is_used
    ]
    steps = [each.step for each in alike]
    if len(calls) != len(alike) or len(calls) < _LEAST_LOOP or statement.holds:
        return None
    is_unbroken = all(np.array_equal(a.after, b.before) for a, b in itertools.pairwise(steps))
    if not is_unbroken or any(
        c.loaded or list(c.arguments) != list(calls[0].arguments) for c in calls[1:]
    ):
        return None
    codes = {name: [call.arguments[name].code for call in calls] for name in calls[0].arguments}
    varying = [name for name, each in codes.items() if len(set(each)) > 1]
    values = [call.arguments[name].value for name in varying for call in calls]
    if (
        len(varying) > 1
        or any(type(value) is not int for value in values)
        or any("k" in each for each in codes.values())
    ):
        return None
    body = Translation(
        calls[0].function, calls[0].arguments | {name: Expression("k", None) for name in varying}
    )
    counted = range(values[0] if values else 0, (values[0] if values else 0) + len(calls))
    items = counted if values in ([], list(counted)) else values
    return f"{steps[0].name}_{steps[0].line} = [{body} for {'k' if varying else '_'} in {items}]"


def _words_until(stream: Stream, seed: Ints) -> int | None:
    """Count the 32-bit words that take `stream` to R's ``.Random.seed``, moving it on."""
    target, skipped = seed[2:].astype(np.int64) & 0xFFFFFFFF, 0
    with stream as state:
        while not np.array_equal(state[:WORDS], target):
            if skipped > _MOST_SKIPPED_WORDS:
                return None
            to_next_block = WORDS + 1 - int(state[POSITION])
            fill_uniform(state, np.empty(to_next_block))
            skipped += to_next_block
        skipped += int(seed[1] - state[POSITION])
    return skipped if skipped >= 0 else None
