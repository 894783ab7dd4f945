"""The gap statistic."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from rcluster._algorithms.quality.dispersion import dispersions
from rcluster._algorithms.quality.gap import Box, box_around
from rcluster._api.dist import space_of_rows
from rcluster._api.sweeps import Clusterer, Request, Sweep, begin_sweep, read_rows
from rcluster._inputs.arguments import choice
from rcluster._inputs.lookalikes import warn_if_condensed, warn_if_distances
from rcluster._inputs.public import current_call, public
from rcluster._inputs.signatures import Count
from rcluster._inputs.table import Table
from rcluster._inputs.value_checks import check_complete, check_values
from rcluster._rbase.stream import stream
from rcluster._rbase.summation import one_pass_means
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.gap import ClusGap
from rcluster._runtime.arrays import Floats
from rcluster._runtime.memory import require_memory
from rcluster._runtime.options import settings
from rcluster._runtime.progress import Progress
from rcluster._runtime.simd import padded_zeros
from rcluster._runtime.threads import run_blocks

_VALUES_IN_BATCH = 2**22
_MOST_SETS_PER_THREAD = 8


# The statistic rests on a matrix product, whose last bits differ between builds of R too.
@public("cluster", tolerance=1e-12)
def clusGap(
    x: Any,
    FUNcluster: Clusterer,
    K_max: int,
    B: Count = 100,
    d_power: float = 1,
    spaceH0: str = "scaledPCA",
    verbose: bool = False,
    **options: Any,
) -> ClusGap:
    """Compute the gap statistic, with the result of R's ``cluster::clusGap`` from the same seed.

    It compares the dispersion within clusters to that of uniform reference sets. These are drawn
    in R's order and then fitted in parallel. No distances are stored.

    Parameters
    ----------
    x : array-like of shape (n, n_variables)
    FUNcluster : callable
        `kmeans`, `pam`, `clara`, or any ``f(x, k, **options)`` that takes a float64 array and
        returns labels or an object that holds them. Other functions are called one at a time.
        As in R, ``FUN=`` is short for it.
    K_max : int
        The largest number of clusters to try.
    B : int
        The number of reference sets.
    d_power : float
        The power of the distances. 2 is the paper's, and its time grows with n rather than n².
    spaceH0 : {"scaledPCA", "original"}
        Whether the reference box lies along the principal axes or along the variables.
    verbose : bool
        Whether to print R's dots as the sets are done. A progress bar is shown in any case.
    **options
        Passed on to `FUNcluster`. Fits of `large_kmeans` are scored under their own scaling and
        metric.

    Returns
    -------
    ClusGap

    Examples
    --------
    >>> rc.set_seed(1)
    >>> gap = rc.clusGap(rc.data("ruspini"), rc.pam, K_max=6, B=20)
    >>> rc.maxSE(gap.Tab["gap"], gap.Tab["SE.sim"])
    4
    """
    rotated = choice("spaceH0", spaceH0, ("scaledPCA", "original")) == "scaledPCA"
    if isinstance(x, Dissimilarity):
        raise TypeError("the gap statistic needs the rows, not their distances")
    table = read_rows(x, FUNcluster, options)
    require_memory(32 * B * min(K_max, table.n), f"'B' = {B:,}", "draw fewer reference sets")
    if not 2 <= K_max < table.n:
        raise ValueError(
            f"'K_max' must be at least 2 and less than the {table.n} rows, not {K_max}"
        )
    if not 0 < d_power < np.inf:
        raise ValueError(f"'d_power' must be positive, not {d_power}")
    check_complete(table, "x") if rotated else check_values(table, squared=True)
    warn_if_condensed(x)
    warn_if_distances(table, "the gap statistic needs the rows themselves")

    def begin(data: Table) -> tuple[Table, Sweep]:
        sweep = begin_sweep(Request(FUNcluster, data, range(2, K_max + 1), options))
        return sweep.scored(data), sweep

    say = sys.stdout.write if verbose else len
    say(f"Clustering k = 1,2,..., K.max (= {K_max}): .. ")
    table, sweep = begin(table)
    observed = _log_dispersions([(table, sweep)], d_power)[0]
    if sweep.measure is not None:  # the reference sets are drawn in the fits' units already
        options.pop("scale", None)
    say(f'done\nBootstrapping, b = 1,2,..., B (= {B})  [one "." per sample]:\n')
    box, simulated = box_around(table.variables, rotated), np.empty((B, K_max))
    fitting = _VALUES_IN_BATCH // (table.n * (len(table.columns) + K_max))
    batch = max(1, min(fitting, settings.thread_count * _MOST_SETS_PER_THREAD))
    with Progress("clusGap", "reference sets", B) as progress:
        for first in range(0, B, batch):
            numbers = range(first + 1, min(first + batch, B) + 1)
            begun = [begin(_reference_set(table, box)) for _ in numbers]
            simulated[first : first + batch] = _log_dispersions(begun, d_power, progress)
            say("".join("." + f" {b} \n" * (b % 50 == 0 or b == B) for b in numbers))

    expected = one_pass_means(simulated.T)
    with np.errstate(invalid="ignore"):
        variances = np.square(simulated - expected).sum(axis=0) / (B - 1)
        columns = observed, expected, expected - observed, np.sqrt((1 + 1 / B) * variances)
    shape = "scaledPCA" if rotated else "original"
    return ClusGap(np.column_stack(columns), shape, table.n, B, _call=current_call())


def _reference_set(table: Table, box: Box) -> Table:
    reference = replace(
        table, columns=padded_zeros(len(table.columns), table.n), has_integer_type=False
    )
    with stream as state:
        box.draw(state, reference.variables)
    return reference


def _log_dispersions(
    begun: list[tuple[Table, Sweep]], power: float, progress: Progress | None = None
) -> Floats:
    """Finish the fits of each set, and return its log W for k from 1."""
    found: list[Any] = [None] * len(begun)

    def finish(start: int, stop: int) -> None:
        for place, (table, sweep) in enumerate(begun[start:stop], start):
            labellings = np.vstack([np.zeros(table.n, np.int32), sweep.finish()])
            found[place] = dispersions(space_of_rows(table, "euclidean"), labellings, power)

    cost = sum(sweep.cost for _, sweep in begun)
    run_blocks(finish, len(begun), cost, advance=None if progress is None else progress.advance)
    for _, sweep in begun:
        sweep.report()
    with np.errstate(divide="ignore"):
        return np.log(0.5 * np.array(found))
