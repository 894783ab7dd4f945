"""The public checks."""

import atexit
import functools
import os
import platform
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import rcluster
from rcluster._rbase.stream import stream
from rcluster._results.base import Result
from rcluster._runtime.options import options, settings
from rcluster.validate._comparison import Comparison, side_by_side, without_unkept
from rcluster.validate._conversion import as_r
from rcluster.validate._explanation import component_table, explain
from rcluster.validate._rds import read_rds
from rcluster.validate._report import Report
from rcluster.validate._session import HOW_TO_GET_R, RSession, RUnavailable
from rcluster.validate._values import NULL, RValue, differences
from rcluster.validate._views import VIEWS

_NOT_IN_R = ("data", "large_kmeans", "nbclust", "options", "set_seed")
_R_VERSIONS = """
packages <- intersect(c("cluster", "factoextra", "fpc"), loadedNamespaces())
c(R = format(getRversion()), sapply(packages, function(name) format(packageVersion(name))))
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
        name = getattr(given, "__name__", repr(given))
        if (
            name in _NOT_IN_R
            or isinstance(given, type)
            or getattr(rcluster, name, None) is not given
        ):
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
        found = session.evaluate(_R_VERSIONS)

    seed = "  # .Random.seed is set to the state of rcluster's stream"
    checked = ["print"] * (comparison.r_printout is not None) + ["warnings", "random stream"]
    return Report(
        differences=list(comparison.differences),
        explanation=_explanation(function, comparison, repaired),
        table=component_table(comparison.ours, comparison.differences, checked)
        if comparison.ours is not NULL
        else pd.DataFrame(),
        result=comparison.result,
        printout=str(comparison.result) if isinstance(comparison.result, Result) else None,
        r_printout=comparison.r_printout,
        seconds=comparison.seconds,
        r_seconds=comparison.r_seconds,
        versions=_our_versions() | dict(zip(found.names, found.data, strict=True)),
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
        Of every component but the call, which holds R's variable names.

    Examples
    --------
    >>> from rpy2.robjects import r
    >>> (path,) = r("path <- tempfile(); saveRDS(kmeans(c(0, 1, 9), c(0, 9)), path); path")
    >>> compare(rc.kmeans([0, 1, 9], [0, 9]), path).identical
    True
    """
    ours, theirs = (
        _without_calls(without_unkept(value)) for value in (as_r(fit), read_rds(Path(path)))
    )
    inexact = {rcluster.ClusGap: "clusGap", rcluster.Prcomp: "prcomp"}
    tolerance = VIEWS[inexact[type(fit)]].tolerance if type(fit) in inexact else 0
    found = list(differences(ours, theirs, "value", tolerance))
    return Report(
        differences=list(found),
        explanation=explain(ours, theirs, found, _index(fit))
        if found
        else "Every component agrees.",
        table=component_table(ours, found, ()),
        result=fit,
        printout=str(fit),
        r_printout=None,
        seconds=None,
        r_seconds=None,
        versions=_our_versions(),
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


def _explanation(function: Callable[..., Any], comparison: Comparison, repaired: bool) -> str:
    if comparison.r_stopped:
        return f"{comparison.r_error}. Only rcluster's side is known."
    if comparison.error is not None or comparison.r_error is not None:
        sides = {"rcluster": comparison.error, "R": comparison.r_error}
        return " ".join(
            f"{side} refused the call: {error}" for side, error in sides.items() if error
        )
    if not comparison.differences:
        return "Every component agrees, as do the warnings and the random stream afterwards."
    if function.__name__ == "get_clust_tendency":
        return "A known fault of R: factoextra 1.0.7 and 2.0.0 miscompute the Hopkins statistic."
    if not comparison.announced:
        return explain(
            comparison.ours, comparison.theirs, comparison.differences, _index(comparison.result)
        )
    cure = (
        "With r_faults=True the two are identical."
        if repaired
        else "r_faults=True does not remove it."
    )
    return f"A known fault of R. {' '.join(comparison.announced)} {cure}"


def _index(result: Any) -> pd.Index | None:
    return result.index if isinstance(result, pd.Series) else getattr(result, "_index", None)


def _without_calls(value: RValue) -> RValue:
    """Also drop the scaling that R's `data` inherits from an input made by ``scale``."""
    attributes = {
        n: a for n, a in value.attributes.items() if n != "call" and not n.startswith("scaled:")
    }
    if value.kind != "list":
        return RValue(value.kind, value.data, attributes)
    names = value.names or [""] * len(value.data)
    parts = [
        NULL if name == "call" else _without_calls(part)
        for name, part in zip(names, value.data, strict=True)
    ]
    return RValue("list", parts, attributes)


def _our_versions() -> dict[str, str]:
    return {"rcluster": rcluster.__version__, "Python": platform.python_version()}
