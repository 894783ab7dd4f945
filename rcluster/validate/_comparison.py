"""One call, made in both languages from the same random state."""

import difflib
import inspect
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rcluster._inputs.names import names_or_none
from rcluster._inputs.recording import describe_call
from rcluster._printing.calls import Call, Symbol
from rcluster._rbase.stream import stream
from rcluster._results.base import Result
from rcluster._runtime.conditions import DiffersFromR, RWarning
from rcluster.validate._conversion import as_r, matrix
from rcluster.validate._session import Outcome, RSession
from rcluster.validate._values import RValue, differences, numbers

_R_NAMES = {"as_dist": "as.dist", "sample_int": "sample.int"}
_FACTOEXTRA = {"get_dist"}
# The gap statistic rests on a matrix product, whose last bits differ between builds of R too.
_TOLERANCES = {"clusGap": 1e-12}

_RUN = """
if (factoextra) suppressMessages(library(factoextra))
assign(".Random.seed", seed, globalenv())
value <- eval(call, data, globalenv())
outcome <- list(value = value, seed = get(".Random.seed", globalenv()))
if (prints) outcome$print <- capture.output(print(value))
if (summarises) {
    outcome$summary <- summary(value)
    outcome$printed_summary <- capture.output(print(outcome$summary))
}
outcome
"""


@dataclass(frozen=True)
class Comparison:
    """How a call came out in Python and in R.

    Attributes
    ----------
    result : object
        What rcluster returned; None if it raised.
    error, r_error : str or None
        The message of each side, if it failed.
    differences : list of str
        Every difference in the components, the printouts, R's warnings and the random stream
        afterwards. Two failures count as agreement.
    announced : list of str
        The `DiffersFromR` warnings.
    code, data : str, dict
        The call that R ran, and the variables in it.
    """

    result: Any
    error: str | None
    r_error: str | None
    differences: list[str]
    announced: list[str]
    code: str
    data: dict[str, Any]


def side_by_side(
    r: RSession, function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Comparison:
    """Call `function` and its namesake in R with the same arguments, and compare everything."""
    given = dict(zip(inspect.signature(function).parameters, args, strict=False)) | kwargs
    call = describe_call(_R_NAMES.get(function.__name__, function.__name__), given, None)
    data = {
        shown.name: given[name]
        for name, shown in call.arguments
        if name and isinstance(shown, Symbol) and not callable(given[name])
    }
    seed = numbers(stream.to_r(), "integer")

    result = error = None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*args, **kwargs)
        except (ValueError, TypeError) as raised:
            error = str(raised)
    outcome = r.attempt(
        _RUN,
        seed=seed,
        factoextra=call.function in _FACTOEXTRA,
        call=Call(call.function, ((None, call.arguments[0][1]), *call.arguments[1:])),
        data=data,
        prints=isinstance(result, Result),
        summarises=isinstance(result, Result) and hasattr(result, "summary"),
    )

    def texts(category: type[Warning]) -> list[str]:
        return [str(warning.message) for warning in caught if warning.category is category]

    if error is None and outcome.error is None:
        found = list(_disagreements(call, result, texts(RWarning), outcome))
    elif error is None or outcome.error is None:
        found = [f"error: {error!r} here, {outcome.error!r} in R"]
    else:
        found = []
    return Comparison(result, error, outcome.error, found, texts(DiffersFromR), str(call), data)


def _disagreements(call: Call, result: Any, warned: list[str], outcome: Outcome) -> Iterator[str]:
    theirs = outcome.value
    yield from _value_differences(call, result, theirs["value"])
    if "print" in theirs.names:
        yield from _text_differences(str(result), theirs["print"], "print")
    if "summary" in theirs.names:
        summary = result.summary()
        yield from _text_differences(str(summary), theirs["printed_summary"], "printed summary")
        if call.function in (
            "silhouette",
            "sortSilhouette",
        ):  # the others repeat or round the value
            yield from differences(as_r(summary), theirs["summary"], "summary")
    # R's dist repeats one warning for every pair of rows.
    expected = (
        list(dict.fromkeys(outcome.warnings)) if call.function == "dist" else outcome.warnings
    )
    if len(warned) != len(expected) or not all(map(str.startswith, warned, expected)):
        yield f"warnings: {warned} here, {expected} in R"
    state = np.nan_to_num(theirs["seed"].data, nan=-(2**31))
    if not np.array_equal(stream.to_r(), state):
        yield "random stream: it is not in the same state afterwards"


def _value_differences(call: Call, result: Any, theirs: RValue) -> Iterator[str]:
    if call.function != "scale":
        tolerance = _TOLERANCES.get(call.function, 0)
        return differences(as_r(result), _without_unkept(theirs), "value", tolerance)
    if isinstance(result, pd.DataFrame):
        ours = matrix(result, names_or_none(result.index))
        return differences(ours, _without_unkept(theirs), "value")
    return differences(numbers(result), numbers(theirs.data), "value")  # arrays carry no attributes


def _without_unkept(value: RValue) -> RValue:
    """Drop what R holds but never prints, and we do not keep.

    That is the call on a ``dist``, and the column names repeated on the vectors of a scaling.
    """
    attributes = dict(value.attributes)
    if "Size" in attributes:
        attributes.pop("call", None)
    for name in {"scaled:center", "scaled:scale"} & attributes.keys():
        attributes[name] = numbers(attributes[name].data)
    data = [*map(_without_unkept, value.data)] if value.kind == "list" else value.data
    return RValue(value.kind, data, attributes)


def _text_differences(ours: str, theirs: RValue, name: str) -> Iterator[str]:
    lines = ours.split("\n")
    if lines != theirs.data:
        changes = list(difflib.unified_diff(theirs.data, lines, "R", "here", lineterm="", n=0))
        yield f"{name}:\n" + "\n".join(changes[:12])
