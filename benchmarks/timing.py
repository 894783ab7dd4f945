"""Timing both sides of a race, and reporting it."""

import functools
import timeit
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import rcluster as rc
from rcluster._results.base import Result
from rcluster.validate._comparison import side_by_side
from rcluster.validate._session import RSession

_ROUNDS = 3
_SHORTEST_ROUND = 0.1
_R_TIMER = """
call <- parse(text = code)[[1]]
once <- function(number) {
    started <- Sys.time()
    for (i in seq_len(number)) {
        if (!is.null(seed)) set.seed(seed)
        eval(call, data)
    }
    as.numeric(Sys.time() - started, units = "secs") / number
}
first <- once(1)
number <- ceiling(shortest / first)
if (first > 10) rounds <- 1
min(if (number == 1) first, unlist(replicate(rounds - (number == 1), once(number))))
"""


class Race(NamedTuple):
    """One line of the report. The ratio is the peer's time divided by ours."""

    task: str
    peer: str
    peer_seconds: float
    our_seconds: float
    target: float | None
    agrees: bool

    @property
    def ratio(self) -> float:
        """How many times quicker we are."""
        return self.peer_seconds / self.our_seconds

    def __str__(self) -> str:
        target = "" if self.target is None else f"{self.target:g}x"
        if self.target is not None and self.ratio < self.target:
            target += " (missed)"
        ratio = f"{self.ratio:.3g}x" if self.agrees else "ANSWERS DIFFER"
        times = f"{duration(self.peer_seconds)} | {duration(self.our_seconds)}"
        return row(self.task, self.peer, times, ratio, target)


HEADER = "| Task | Peer | Peer's time | Ours | Ratio | Target |\n|---|---|--:|--:|--:|--:|"


def row(*cells: str) -> str:
    """Write a line of a Markdown table."""
    return f"| {' | '.join(cells)} |"


def header(*titles: str) -> str:
    """Open a Markdown table whose first column is text and whose others are figures."""
    return f"{row(*titles)}\n|---|{'--:|' * (len(titles) - 1)}"


def duration(seconds: float) -> str:
    """Write a time with three digits."""
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def seconds(call: Callable[[], object]) -> float:
    """Time `call` once it is warm: the best of three rounds, repeating it if it is quick."""
    call()
    number = int(_SHORTEST_ROUND / timeit.timeit(call, number=1)) + 1
    return min(timeit.repeat(call, number=number, repeat=_ROUNDS)) / number


def r_seconds(r: RSession, code: str, seed: int | None = None, **data: Any) -> float:
    """Time R `code` in the same way, inside R, with `data` already there."""
    timed = r.evaluate(
        _R_TIMER, code=code, data=data, seed=seed, rounds=_ROUNDS, shortest=_SHORTEST_ROUND
    )
    return float(timed.data[0])


def read_everything(result: Any) -> None:
    """Read every public component, since R computes them all."""
    if isinstance(result, Result):
        for name in _components(type(result)):
            read_everything(getattr(result, name, None))  # an uncut tree has no sizes


def against_r(
    r: RSession, task: str, target: float | None, function: Any, *args: Any, **kwargs: Any
) -> Race:
    """Race a function against its namesake in R, checking that everything about them agrees."""
    rc.set_seed(1)
    comparison = side_by_side(r, function, *args, **kwargs)
    seeded = function in (
        rc.kmeans,
        rc.clusGap,
        rc.Mclust,
    )  # so that both sides do the same work each time
    agrees = comparison.error is None and not comparison.differences
    theirs = r_seconds(r, comparison.code, seed=1 if seeded else None, **comparison.data)

    def run() -> None:
        if seeded:
            rc.set_seed(1)
        read_everything(function(*args, **kwargs))

    with warnings.catch_warnings(action="ignore", category=rc.RWarning):
        ours = seconds(run)
    return Race(task, "R", theirs, ours, target, agrees)


@functools.cache
def _components(kind: type[Result]) -> list[str]:
    names = {*dir(kind), *kind._field_names} - {"cluster"}  # another name for clustering
    return [n for n in names if not n.startswith("_") and not callable(getattr(kind, n, None))]
