"""R's ``kmeans``."""

from typing import Any, NamedTuple

import numpy as np

from rcluster._algorithms.kmeans import restarts
from rcluster._algorithms.kmeans.distinct import distinct_rows
from rcluster._algorithms.kmeans.hartigan_wong import step_limit
from rcluster._algorithms.kmeans.restarts import Best, Problem, TooFewDistinctRows, total_squares
from rcluster._algorithms.kmeans.runs import CONVERGED, EMPTY_START, OUT_OF_ITERATIONS, OUT_OF_STEPS
from rcluster._api.sweeps import Request, Sweep, renumbered, sweep_on_array
from rcluster._inputs.arguments import choice, whole_number
from rcluster._inputs.lookalikes import warn_if_condensed
from rcluster._inputs.names import matching
from rcluster._inputs.public import public
from rcluster._inputs.signatures import Level, checks_types
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_complete
from rcluster._printing.numbers import format_number
from rcluster._rbase import LARGEST_INTEGER
from rcluster._rbase.stream import stream
from rcluster._rbase.summation import one_pass_means
from rcluster._results.kmeans import Kmeans
from rcluster._results.measure import Measure
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.conditions import RWarning, warn
from rcluster._runtime.memory import require_memory
from rcluster._runtime.progress import Progress

_ALGORITHMS = {
    "Hartigan-Wong": restarts.HARTIGAN_WONG,
    "Lloyd": restarts.LLOYD,
    "Forgy": restarts.LLOYD,
    "MacQueen": restarts.MACQUEEN,
}
_EMPTY_CLUSTER = "empty cluster: try a better set of initial centers"


def _sweep(request: Request) -> Sweep:
    """Draw every start now, in R's order, and leave the runs for any thread."""
    if "trace" in request.options:
        return sweep_on_array(request)
    method, x = kmeans_method(**request.options), request.x
    check_complete(table := x if isinstance(x, Table) else read_table(x), "x")
    problem = Problem(table.variables)
    all_starts, runs = [method.draw(problem, k) for k in request.counts], []

    def finish() -> Ints:
        for starts in all_starts:
            runs.append(method.run(problem, starts))
            request.advance(1)
        return np.array([run.labels if run.sizes.all() else renumbered(run.labels) for run in runs])

    def report() -> None:
        for best in runs:
            method.report(problem, best)

    return Sweep(finish, sum(problem.cost(k, method.nstart) for k in request.counts), report)


@public("stats", names_columns=True, sweep=_sweep)
def kmeans(
    x: Any,
    centers: Any,
    iter_max: int = 10,
    nstart: int = 1,
    algorithm: str = "Hartigan-Wong",
    trace: Level = False,
) -> Kmeans:
    """Partition around means, with the result of R's ``stats::kmeans`` from the same seed.

    Parameters
    ----------
    x : array-like of shape (n, n_variables)
        Numbers, none of them missing.
    centers : int or array-like of shape (k, n_variables)
        How many rows to draw from R's stream as the first centres, or those centres.
    iter_max : int
        The most iterations in one run. R's default is often too few for large data.
    nstart : int
        How many random starts to try, in parallel; the best run is kept.
    algorithm : {"Hartigan-Wong", "Lloyd", "Forgy", "MacQueen"}
        "Forgy" is another name for "Lloyd".
    trace : bool
        Whether to print how each run ended.

    Returns
    -------
    Kmeans

    Examples
    --------
    >>> rc.set_seed(1)
    >>> fit = rc.kmeans(rc.data("iris").iloc[:, :4], 3)
    >>> fit.size.tolist(), round(fit.tot_withinss, 4)
    ([62, 38, 50], 78.8514)
    """
    method = kmeans_method(iter_max, nstart, algorithm)
    table = read_table(x)
    check_complete(table, "x")
    warn_if_condensed(x)
    problem = Problem(table.variables)
    if np.size(centers) == 1:
        starts = method.draw(problem, whole_number("centers", np.ravel(centers).tolist()[0]))
    else:
        starts = _given_centres(centers, table)[None]
    with Progress("kmeans", "starts", len(starts)) as progress:
        best = method.run(problem, starts, progress.advance)
    method.report(problem, best)

    if trace:
        for number, (iterations, fault, _) in enumerate(best.log.tolist(), 1):
            print(f"kmeans: start {number} ended in iteration {iterations} with ifault {fault}")
        print(f"kmeans: start {best.start[0] + 1} is best, at {format_number(best.total[0])}")
    iterations, fault, _ = best.log[best.start[0]].tolist()
    has_fault = fault != CONVERGED or method.for_k(len(best.sizes)) == restarts.HARTIGAN_WONG
    totss = total_squares(table.variables, one_pass_means(table.variables))
    return Kmeans(
        _labels=np.add(best.labels, 1, dtype=np.int64),
        _rows=table.rows,
        _centres=best.centres,
        _schema=table.schema,
        _withinss=best.withinss,
        _sizes=best.sizes.astype(np.int64),
        _measure=Measure(table.schema, "euclidean", None),
        totss=totss,
        tot_withinss=float(best.total[0]),
        betweenss=totss - float(best.total[0]),
        iter=iterations,
        ifault=fault if has_fault else None,
    )


class Method(NamedTuple):
    """The options of `kmeans`, and its three phases: only the middle one may run on any thread."""

    iter_max: int
    nstart: int
    algorithm: int

    def for_k(self, k: int) -> int:
        """Return the algorithm that R really uses."""
        return restarts.MACQUEEN if k == 1 else self.algorithm

    def draw(self, problem: Problem, k: int) -> Floats:
        """Draw the starts from R's stream."""
        if k < 1:
            raise ValueError(f"number of cluster centres must lie between 1 and nrow(x), not {k}")
        size = self.nstart * 8 * (min(k, len(problem.rows)) * (problem.rows.shape[1] + 3) + 20)
        require_memory(size, f"'nstart' = {self.nstart:,}", "try fewer starts")
        try:
            with stream as state:
                return problem.draw_starts(state, k, self.nstart)
        except TooFewDistinctRows as error:
            raise ValueError(
                f"more cluster centers than distinct data points. ({k} centers, {error} points)"
            ) from None

    def run(self, problem: Problem, starts: Floats, advance: Any = None) -> Best:
        """Run from every start."""
        k = starts.shape[1]
        if self.for_k(k) == restarts.HARTIGAN_WONG and k == len(problem.rows):
            raise ValueError(
                "number of cluster centres must lie between 1 and nrow(x); "
                "Hartigan-Wong needs fewer centres than rows"
            )
        return problem.best_of(starts, self.for_k(k), self.iter_max, advance)

    def report(self, problem: Problem, best: Best) -> None:
        """Give R's warnings for every run, in order."""
        if not best.log[:, restarts.FAULT :].any():
            return
        for _, fault, has_empty in best.log.tolist():
            if fault == EMPTY_START:
                raise ValueError(_EMPTY_CLUSTER)
            texts = [_EMPTY_CLUSTER] * has_empty
            if fault == OUT_OF_ITERATIONS:
                plural = "s" * (self.iter_max > 1)
                texts.append(f"did not converge in {self.iter_max} iteration{plural}")
            elif fault == OUT_OF_STEPS:
                limit = step_limit(len(problem.rows))
                texts.append(
                    f"Quick-TRANSfer stage steps exceeded maximum (= {limit}), so this run was "
                    "abandoned, as in R; large_kmeans has no such limit"
                )
            for text in texts + [_EMPTY_CLUSTER] * has_empty:
                warn(text, RWarning)


@checks_types
def kmeans_method(iter_max: int = 10, nstart: int = 1, algorithm: str = "Hartigan-Wong") -> Method:
    """Check the options of `kmeans`, which may have come through another function."""
    if iter_max < 1:
        raise ValueError("'iter.max' must be positive")
    if nstart < 1:
        raise ValueError("'nstart' must be at least 1")
    iter_max = min(iter_max, LARGEST_INTEGER)
    return Method(iter_max, nstart, _ALGORITHMS[choice("algorithm", algorithm, _ALGORITHMS)])


def _given_centres(centers: Any, table: Table) -> Floats:
    given = read_table(centers, "centers")
    check_complete(given, "centers", squared=False)
    variables, names = given.variables, table.schema.names
    if len(variables) != len(names):
        raise ValueError(
            "must have same number of columns in 'x' and 'centers': "
            f"they have {len(names)} and {len(variables)}"
        )
    order = matching(given.schema.names, names, "The columns of 'centers' and 'x'")
    centres = Problem(variables[order]).rows
    if distinct_rows(centres).size < given.n:
        raise ValueError("initial centers are not distinct")
    if given.n > table.n:
        raise ValueError("more cluster centers than data points")
    return centres.copy()
