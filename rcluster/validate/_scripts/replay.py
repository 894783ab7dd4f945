"""Making each of R's calls again in rcluster, on R's own inputs and from its random state."""

import contextlib
import io
from collections.abc import Iterator
from typing import Any, NamedTuple

import rcluster
from rcluster._inputs.public import unnamed
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import NULL, named_list, numbers
from rcluster._rbase.stream import stream
from rcluster._results.base import Called, Result
from rcluster._results.restoring import restored
from rcluster.validate._comparison import Attempt, attempt, is_printed, other_differences
from rcluster.validate._differences import beyond_tolerance
from rcluster.validate._explanation import explain
from rcluster.validate._saved import in_one_form, rows_of
from rcluster.validate._scripts.causes import bare
from rcluster.validate._scripts.findings import Finding, Status, judged
from rcluster.validate._scripts.functions import SEEDING, is_only_drawn, record_for
from rcluster.validate._scripts.python_side import picture_of
from rcluster.validate._scripts.recorded import METHODS, Run, Statement, Step
from rcluster.validate._scripts.translation import Translation, Translator, Untranslatable, Variable
from rcluster.validate._session import Outcome


class Replayed(NamedTuple):
    """One of R's calls, with what became of it. A ``set.seed`` has no finding."""

    step: Step
    finding: Finding | None
    call: Translation | None = None  # if it can be made in Python
    variable: Variable | None = None  # that holds its result


def replay(run: Run, wants_figures: bool) -> Iterator[tuple[Statement, list[Replayed], Translator]]:
    """Yield each statement with its calls, and the variables as they stand after it."""
    translator = Translator()
    for statement in run.statements:
        names = {id(value): name for name, value in statement.holds.items()}
        yield (
            statement,
            [_replayed(s, names, translator, wants_figures) for s in statement.steps],
            translator,
        )


def _replayed(
    step: Step, names: dict[int, str], translator: Translator, wants_figures: bool
) -> Replayed:
    def finding(
        status: Status, cause: str = "", code: str = "", figure: bytes | None = None
    ) -> Finding:
        return Finding(status, cause, step.line, step.code, None, code, (step.figure, figure))

    if step.lacking:
        return Replayed(step, finding(Status.LACKING))
    if step.name == SEEDING:
        return Replayed(step, None)
    if not stream.restore(step.before) and step.draws:
        return Replayed(
            step, finding(Status.UNCHECKED, "R uses another generator than its default.")
        )
    try:
        call = translator.translated(step)
    except Untranslatable as problem:
        return Replayed(step, finding(Status.UNCHECKED, f"It cannot be replayed: {problem}."))

    arguments = {name: expression.value for name, expression in call.arguments.items()}
    owner = arguments.pop("self") if step.name in METHODS else rcluster
    positional = tuple(
        arguments.pop(name) for i, name in enumerate(call.arguments) if name == unnamed(i)
    )
    if not hasattr(owner, step.name):
        return Replayed(step, finding(Status.LACKING), call)
    with contextlib.redirect_stdout(io.StringIO()):
        here = attempt(getattr(owner, step.name), positional, arguments)
    status, cause = _outcome(step, here)
    figure = picture_of(here.result) if wants_figures else None
    variable = None
    if here.error is None:
        name = names.get(id(step.result)) or translator.unused_name(f"{step.name}_{step.line}")
        value, is_exact = _passed_on(step, here.result, status), not record_for(step.name).tolerance
        variable = translator.define(name, step.result, value, is_exact=is_exact)
    code = f"{variable.name} = {call}" if variable and id(step.result) in names else str(call)
    return Replayed(step, finding(status, cause, code, figure), call, variable)


def _outcome(step: Step, here: Attempt) -> tuple[Status, str]:
    if here.error is not None:
        if step.error is not None:
            return Status.SAME, f"Both refuse the call: {here.error}"
        return Status.UNCHECKED, f"rcluster refuses the call: {here.error}"
    if step.error is not None:
        return judged(f"Only R refuses the call: {step.error}", here.announced)
    if is_only_drawn(step.name):
        return Status.DRAWN, ""
    record, result = record_for(step.name), here.result
    ours, theirs, _ = in_one_form(record, result, step.result)
    if step.name in METHODS:
        ours, theirs = bare(ours), bare(theirs)
    found = beyond_tolerance(record, ours, theirs)
    seen = {"seed": numbers(step.after if step.draws else stream.to_r())}
    if is_printed(record, result) and step.printout is not NULL:
        seen["print"] = step.printout
        if isinstance(result, Called):  # whose printout names R's variables
            result = result._with(_call=Saved(step.result).call(step.name))
    found += other_differences(
        record, result, here.warnings, Outcome(named_list(seen), step.warnings, None, 0)
    )
    cause = f"{explain(ours, theirs, found, rows_of(result))} {found[0]}" if found else ""
    return judged(cause, here.announced)


def _passed_on(step: Step, result: Any, status: Status) -> Any:
    """Return our result; if it differs, then R's, so that later calls are judged on their own."""
    if not status.agrees:
        with contextlib.suppress(TypeError, ValueError):
            theirs = restored(step.result)
            # R's object for some results is a plain list, which later calls would not know.
            return (
                theirs if isinstance(theirs, Result) or not isinstance(result, Result) else result
            )
    return result
