"""One call, made in both languages from the same random state."""

import difflib
import inspect
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._inputs.public import Invocation, public, record_of
from rcluster._printing.calls import Call, Symbol, r_name
from rcluster._r_objects.conversion import as_r
from rcluster._r_objects.values import NA_INTEGER, NULL, RValue, numbers
from rcluster._rbase.stream import stream
from rcluster._results.base import Result
from rcluster._runtime.arrays import Ints
from rcluster._runtime.conditions import DiffersFromR, RWarning
from rcluster.validate._differences import Difference, beyond_tolerance, differences
from rcluster.validate._session import Outcome, RSession, RUnavailable
from rcluster.validate._views import our_view, their_view

RECORDER = Path(__file__).with_name("record.R")
# Warnings about the code of R's packages, not about the call.
_INCIDENTAL = ("deprecated", "NaNs produced", "data length")
_RUN = """
suppressMessages(library(package, character.only = TRUE))
own <- structure(list(getExportedValue(package, deparse(call[[1]]))), names = deparse(call[[1]]))
options(factoextra.warn_hopkins = FALSE)
if (is.null(dev.list())) { pdf(NULL); plot.new() }
assign(".Random.seed", seed, globalenv())
started <- Sys.time()
value <- eval(call, c(data, own), globalenv())  # other packages use some of the same names
seconds <- as.numeric(Sys.time() - started, units = "secs")
if (is.null(getOption("rcluster.plain"))) options(rcluster.plain = source(recorder)$value$plain)
if (!prints) value <- getOption("rcluster.plain")(value)
outcome <- list(value = value, seed = get(".Random.seed", globalenv()), seconds = seconds)
if (prints) outcome$print <- capture.output(print(value))
if (summarises) outcome$summary <- summary(value)
if (summarises) outcome$printed_summary <- capture.output(print(outcome$summary))
outcome
"""


@dataclass(frozen=True)
class Comparison:
    """How a call came out in Python and in R. Two refusals count as agreement."""

    result: Any  # None if rcluster raised
    error: str | None
    r_error: str | None
    r_stopped: bool  # R hung or crashed
    differences: list[Difference]
    announced: list[str]  # the DiffersFromR warnings
    code: str
    data: dict[str, Any]  # the variables in `code`
    seconds: float
    r_seconds: float | None = None
    r_printout: str | None = None
    ours: RValue = NULL
    theirs: RValue = NULL


class Attempt(NamedTuple):
    """How a call came out in rcluster."""

    result: Any
    error: str | None
    warnings: list[str]  # those that R gives too
    announced: list[str]  # the DiffersFromR warnings
    seconds: float


def attempt(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Attempt:
    """Make a call, keeping its warnings and its refusal."""
    result = error = None
    with warnings.catch_warnings(record=True, action="always") as caught:
        started = time.perf_counter()
        try:
            result = function(*args, **kwargs)
        except (ValueError, TypeError) as raised:
            error = str(raised)
        seconds = time.perf_counter() - started
    return Attempt(
        result, error, texts_of(caught, RWarning), texts_of(caught, DiffersFromR), seconds
    )


def is_printed(record: public, result: Any) -> bool:
    """Tell whether the printout is compared, which it is if the whole object is."""
    return isinstance(result, Result) and not record.compared and record.ours is None


def texts_of(caught: list[warnings.WarningMessage], category: type[Warning]) -> list[str]:
    """Return the messages of one kind."""
    return [str(warning.message) for warning in caught if warning.category is category]


def side_by_side(
    r: RSession, function: Callable[..., Any], /, *args: Any, survives: bool = False, **kwargs: Any
) -> Comparison:
    """Call `function` and its namesake in R with the same arguments, and compare everything.

    That is the components, the printouts, R's warnings and the random stream afterwards. If R
    hangs or crashes, `RUnavailable` is raised unless `survives`.
    """
    record: Any = record_of(function)
    call, data = r_call(function, args, kwargs)
    seed = numbers(stream.to_r(), "integer")
    here = attempt(function, args, kwargs)
    result, error = here.result, here.error
    is_first = call.arguments[0][0] == r_name(next(iter(inspect.signature(function).parameters)))
    prints, stopped = is_printed(record, result), False
    try:
        outcome = r.attempt(
            _RUN,
            recorder=str(RECORDER),
            package=record.elsewhere[0]
            if record.elsewhere and kwargs.keys() & record.elsewhere[1]
            else record.package,
            seed=seed,
            call=Call(call.function, ((None, call.arguments[0][1]), *call.arguments[1:]))
            if is_first
            else call,
            data=data,
            prints=prints,
            summarises=prints and hasattr(result, "summary"),
        )
    except RUnavailable as problem:
        if not survives:
            raise
        outcome, stopped = Outcome(NULL, [], str(problem), 0), True

    found: list[Difference] = []
    known = (
        result,
        error,
        outcome.error,
        stopped,
        found,
        here.announced,
        str(call),
        data,
        here.seconds,
    )
    if error is not None or outcome.error is not None:
        if error is None or outcome.error is None:
            found.append(Difference("error", f"{error!r} here, {outcome.error!r} in R"))
        return Comparison(*known)
    reply, ours = outcome.value, our_view(record, result)
    theirs = their_view(record, without_unkept(reply["value"]), ours)
    found += beyond_tolerance(record, ours, theirs)
    found += other_differences(record, result, here.warnings, outcome)
    printout = "\n".join(reply["print"].data) if prints else None
    return Comparison(*known, float(reply["seconds"].data[0]), printout, ours, theirs)


def without_unkept(value: RValue) -> RValue:
    """Drop what R holds but never prints, and we do not keep.

    That is the call on a ``dist``, and the column names repeated on the vectors of a scaling.
    """
    attributes = dict(value.attributes)
    if "Size" in attributes:
        attributes.pop("call", None)
    for name in {"scaled:center", "scaled:scale"} & attributes.keys():
        attributes[name] = numbers(attributes[name].data)
    data = [*map(without_unkept, value.data)] if value.kind == "list" else value.data
    return RValue(value.kind, data, attributes)


def r_call(
    function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[Call, dict[str, Any]]:
    """Return the call for R to make, and the values of its variables."""
    record: Any = record_of(function)
    signature = inspect.signature(function)
    signature.bind(*args, **kwargs)
    kwargs = {
        name: value for name, value in kwargs.items() if name != "ggtheme"
    }  # it has no form in R
    made = Invocation(record.name or function.__name__, signature.parameters, args, kwargs, record)
    data = {
        shown.name: value.to_frame()
        if record.names_columns and name == "x" and _is_named_series(value)
        else value
        for (name, shown), value in zip(made.call.arguments, made.given.values(), strict=True)
        if isinstance(shown, Symbol) and not callable(value)
    }
    return made.call, data


def _is_named_series(value: Any) -> bool:
    return isinstance(value, pd.Series) and value.name is not None


def other_differences(
    record: public, result: Any, warned: list[str], outcome: Outcome
) -> Iterator[Difference]:
    theirs = outcome.value
    if "print" in theirs.names:
        yield from _text_differences(str(result), theirs["print"], "print")
    if "summary" in theirs.names:
        summary = result.summary()
        yield from _text_differences(str(summary), theirs["printed_summary"], "printed summary")
        if type(summary) is not type(result) and summary._components:  # others repeat the value
            yield from differences(as_r(summary), theirs["summary"], "summary")
    expected = (
        list(dict.fromkeys(outcome.warnings)) if record.repeats_warnings else outcome.warnings
    )
    expected = [text for text in expected if not any(word in text for word in _INCIDENTAL)]
    if len(warned) != len(expected) or not all(map(str.startswith, warned, expected)):
        yield Difference("warnings", f"{warned} here, {expected} in R")
    if not np.array_equal(stream.to_r(), seed_of(theirs["seed"])):
        yield Difference("random stream", "it is not in the same state afterwards")


def seed_of(value: RValue) -> Ints:
    """Return R's ``.Random.seed``, in which one word in four billion reads as NA."""
    return np.nan_to_num([] if value is NULL else value.data, nan=NA_INTEGER).astype(np.int32)


def _text_differences(ours: str, theirs: RValue, name: str) -> Iterator[Difference]:
    lines = ours.split("\n")
    if lines != theirs.data:
        changes = difflib.unified_diff(theirs.data, lines, "R", "here", lineterm="", n=0)
        yield Difference(name, "\n" + "\n".join(list(changes)[:12]))
