"""The public checks."""

import atexit
import functools
import os
import platform
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np
import pandas as pd

import rcluster
from rcluster._api.saving import read_object
from rcluster._inputs.public import public, record_of
from rcluster._r_objects.conversion import as_r
from rcluster._r_objects.values import NULL
from rcluster._rbase.stream import stream
from rcluster._results.base import Result
from rcluster._results.labels import partition_in
from rcluster._runtime.options import options, settings
from rcluster.validate._comparison import RECORDER, Comparison, side_by_side
from rcluster.validate._differences import beyond_tolerance
from rcluster.validate._explanation import component_table, explain, platform_note
from rcluster.validate._report import Report
from rcluster.validate._saved import in_one_form, rows_of
from rcluster.validate._session import HOW_TO_GET_R, RSession, RUnavailable

_NUMBERING = (
    " The rows are the same, but their numbering is not: pandas counts from 0, and R from 1."
)
_R_VERSIONS = """
packages <- intersect(source(recorder)$value$CLUSTERING, loadedNamespaces())
versions <- sapply(packages, function(name) format(packageVersion(name)))
c(R = paste(getRversion(), "on", R.version$platform), versions)
"""


@functools.cache
def _shared_session(_process_id: int) -> tuple[RSession, Any]:
    """Return the R of this process; a forked child must not talk to its parent's."""
    session = RSession()
    atexit.register(session.close)
    return session, threading.Lock()


def against_r(
    function: Callable[..., Any], /, *args: Any, time_limit: float = 300, **kwargs: Any
) -> Report:
    """Make one call in Python and in R, from the same random state, and compare everything.

    R runs in a process of its own, and the data reaches it as numbers and text, never as code.
    R's stream here moves on as it would for the call alone.

    Parameters
    ----------
    function : callable
        A function of rcluster that R has too. For a plot, the plotted numbers are compared.
    *args, **kwargs
        Its arguments.
    time_limit : float
        The seconds that R may take. If it hangs or crashes, the report says so.

    Returns
    -------
    Report

    Raises
    ------
    RUnavailable
        If R or rpy2 is missing.

    Examples
    --------
    >>> against_r(rc.pam, rc.data("ruspini"), 4).identical
    True
    """
    for given in (function, *filter(callable, (*args, *kwargs.values()))):
        name, record = getattr(given, "__name__", repr(given)), record_of(given)
        if record is None or record.package is None or getattr(rcluster, name, None) is not given:
            raise TypeError(f"{name} is not one of rcluster's functions that R has too")
    session, lock = _shared_session(os.getpid())
    with lock, stream as state, session.limited_to(time_limit):
        session.start()
        before = state.copy()
        comparison = side_by_side(session, function, *args, **kwargs, survives=True)
        repaired = False
        if comparison.announced and not settings.r_faults and not comparison.r_stopped:
            after, state[:] = state.copy(), before
            with options(r_faults=True), warnings.catch_warnings(action="ignore"):
                repaired = not side_by_side(
                    session, function, *args, **kwargs, survives=True
                ).differences
            state[:] = after
        found = session.evaluate(_R_VERSIONS, recorder=str(RECORDER))

    seed = "  # .Random.seed is set to the state of rcluster's stream"
    checked = ["print"] * (comparison.r_printout is not None) + ["warnings", "random stream"]
    return Report(
        differences=list(comparison.differences),
        explanation=_explanation(comparison, repaired)
        + platform_note(found.data[0], comparison.differences),
        table=component_table(comparison.ours, comparison.theirs, comparison.differences, checked)
        if comparison.ours is not NULL
        else pd.DataFrame(),
        result=comparison.result,
        printout=str(comparison.result) if isinstance(comparison.result, Result) else None,
        r_printout=comparison.r_printout,
        seconds=comparison.seconds,
        r_seconds=comparison.r_seconds,
        versions=our_versions() | dict(zip(found.names, found.data, strict=True)),
        r_code=comparison.code + ("" if np.array_equal(before, state) else seed),
    )


def compare(fit: Any, path: str | os.PathLike[str]) -> Report:
    """Compare a result with one that R saved by ``saveRDS``. No R is needed.

    Parameters
    ----------
    fit : result of rcluster
    path : str or path-like

    Returns
    -------
    Report
        Of every component but the call, which holds R's variable names. A frame equals R's
        matrix of the same numbers, and rows numbered from 0 equal R's numbered from 1.

    Examples
    --------
    >>> from rpy2.robjects import r
    >>> (path,) = r("path <- tempfile(); saveRDS(kmeans(c(0, 1, 9), c(0, 9)), path); path")
    >>> compare(rc.kmeans([0, 1, 9], [0, 9]), path).identical
    True
    """
    record, rows = _record_for(fit), rows_of(fit)
    ours, theirs, was_renumbered = in_one_form(record, fit, read_object(Path(path)))
    found = beyond_tolerance(record, ours, theirs)
    explanation = explain(ours, theirs, found, rows) if found else "Every component agrees."
    return Report(
        differences=list(found),
        explanation=explanation + _NUMBERING * was_renumbered,
        table=component_table(ours, theirs, found, ()),
        result=fit,
        printout=str(fit),
        r_printout=None,
        seconds=None,
        r_seconds=None,
        versions=our_versions(),
        r_code=f"readRDS({Path(path).name!r})",
    )


def to_r(fit: Any) -> Any:
    """Return a result as the rpy2 object that R would have made. This starts R in this process.

    Parameters
    ----------
    fit : result of rcluster

    Returns
    -------
    rpy2.robjects.RObject

    Examples
    --------
    >>> list(to_r(rc.pam(rc.data("ruspini"), 4)).rclass)
    ['pam', 'partition']
    """
    try:
        from rpy2 import rinterface, robjects
    except Exception as error:  # rpy2 raises several kinds when it finds no R
        raise RUnavailable(f"{HOW_TO_GET_R} ({error})") from error
    from rcluster.validate._worker import to_sexp

    robjects.r["loadNamespace"]("cluster")  # for its print and summary methods
    return robjects.default_converter.rpy2py(to_sexp(rinterface, as_r(fit)))


def _explanation(comparison: Comparison, repaired: bool) -> str:
    if comparison.r_stopped:
        return f"{comparison.r_error}. Only rcluster's side is known."
    if comparison.error is not None or comparison.r_error is not None:
        sides = {"rcluster": comparison.error, "R": comparison.r_error}
        return " ".join(
            f"{side} refused the call: {error}" for side, error in sides.items() if error
        )
    if not comparison.differences:
        return "Every component agrees, as do the warnings and the random stream afterwards."
    if not comparison.announced:
        return explain(
            comparison.ours, comparison.theirs, comparison.differences, rows_of(comparison.result)
        )
    cure = (
        "With r_faults=True the two are identical."
        if repaired
        else "r_faults=True does not remove it."
    )
    return f"A known fault of R. {' '.join(comparison.announced)} {cure}"


def _record_for(fit: Any) -> public:
    """Return the record of the function that made `fit`, as far as that can be told."""
    partition = partition_in(fit)
    if partition is not None and (partition._extras or partition is not fit):
        maker: Any = rcluster.eclust if partition is fit else rcluster.hcut
    else:
        functions = filter(record_of, vars(rcluster).values())
        makers = (f for f in functions if get_type_hints(f).get("return") is type(fit))
        maker = next(makers, None) if isinstance(fit, Result) else None
    return record_of(maker) or public(None)


def our_versions() -> dict[str, str]:
    """Return the versions of this side."""
    return {"rcluster": rcluster.__version__, "Python": platform.python_version()}
