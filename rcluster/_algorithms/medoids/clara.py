"""Clustering large applications (Kaufman and Rousseeuw 1990, chapter 3)."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from rcluster._algorithms.distance.spaces import ClusterRows, JaccardRows, Square
from rcluster._algorithms.distance.storage import fill_square_in_parallel
from rcluster._algorithms.medoids.clara_assignment import (
    UNSCALED,
    Assignment,
    assignment_cost,
    new_assignment,
    over_rows,
    score_kernel,
)
from rcluster._algorithms.medoids.clara_screen import Coarse
from rcluster._algorithms.medoids.clara_trials import (
    DONE,
    GATHER,
    MEASURE,
    SEARCH,
    Trials,
    new_trial_status,
    run_trials,
)
from rcluster._algorithms.medoids.numbering import Clusters, number_clusters
from rcluster._algorithms.medoids.search import run_job
from rcluster._algorithms.medoids.state import LEGACY, ORIGINAL, Search, new_search
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.memory import require_memory
from rcluster._runtime.progress import Progress
from rcluster._runtime.simd import padded_zeros
from rcluster._runtime.threads import LONGEST_BLOCK

_NO_STREAM = np.zeros(0, np.int64)
_SEARCH_COST_PER_PAIR = 500

# Hears after each sample: its number, its rows, and the best medoids and total so far.
Observer = Callable[[int, Ints, Ints | None, float], None]


class Rules(NamedTuple):
    """How to run clara."""

    k: int
    samples: int
    sample_size: int
    pam_like: bool
    rescaling: int  # for rows with missing values; UNSCALED if there are none
    mends_faults: bool = False  # leave Jaccard distances unscaled; keep tiny ones from drowning


class ClaraFit(NamedTuple):
    """The outcome of `cluster_by_samples`."""

    clusters: Clusters  # of the scoring, whose ties can fall otherwise than the labels'
    total: float
    sample: Ints
    sample_distances: Square
    swamped: bool
    emptied: bool
    cycled: bool


class Population(Protocol):
    """All the rows, from which samples are drawn and on which their medoids are scored."""

    @property
    def rows(self) -> ClusterRows:
        """Their space; its columns are read only if fetching costs nothing."""

    @property
    def fetch_cost(self) -> float:
        """What it takes to get at the rows, in the units of `run_blocks`."""

    @property
    def scored_rows(self) -> int:
        """How many costs `score` writes: one for each row, or their total alone."""

    def variables(self, sample: Ints) -> Floats:
        """Return the ascending rows `sample` as they are clustered, a line for each variable."""

    def score(self, medoids: Ints, rescaling: int, best_total: float, out: Assignment) -> bool:
        """Write the costs under `medoids`; infinity will do if they surely pass `best_total`.

        Return whether they are the best and leave a cluster empty, if `out` does not show that.
        """

    def clusters(self, medoids: Ints, rescaling: int, spare: Assignment) -> Clusters:
        """Number the clusters by first appearance, and total their costs."""


class HeldRows(NamedTuple):
    """A population in memory."""

    rows: ClusterRows
    scored_rows: int
    has_missing: bool
    coarse: Coarse | None = None
    fetch_cost: float = 0

    def variables(self, sample: Ints) -> Floats:
        """Pick out the sample."""
        return self.rows.columns[:, sample]

    def score(self, medoids: Ints, rescaling: int, best_total: float, out: Assignment) -> bool:
        """Score every row, unless their coarse copy shows that these medoids are worse."""
        if self.coarse and self.coarse.exceeds(self.variables(medoids), best_total):
            out.costs[0] = np.inf
        else:
            task = partial(score_kernel, self.rows, medoids, rescaling, out)
            over_rows(self.rows, medoids.size, task)
        return False

    def clusters(self, medoids: Ints, rescaling: int, spare: Assignment) -> Clusters:
        """Score every row, and number the clusters."""
        self.score(medoids, rescaling, np.inf, spare)
        slots, k = spare.slots[: self.rows.n], medoids.size
        # With missing values R lets a medoid join an earlier one, even if that empties its cluster.
        if not (self.has_missing and np.bincount(slots, minlength=k).all()):
            slots[medoids] = np.arange(k)
        return number_clusters(medoids, slots, spare.costs)


def cluster_by_samples(
    data: Population, rules: Rules, r_stream: Ints | None, observer: Observer | None
) -> ClaraFit | None:
    """Run clara; return None if no sample has finite distances within it and to every row."""
    rows, k, size = data.rows, rules.k, rules.sample_size
    require_memory(12 * size * size, f"the distances in a sample of {size:,}", "lower 'sampsize'")
    sampled = rows._replace(columns=padded_zeros(len(rows.columns), size), n=size)
    square = Square(padded_zeros(size, size), size)
    trials = _new_trials(data, rules, r_stream)
    search = new_search(size, k, ORIGINAL if rules.pam_like else LEGACY, swaps=True, tolerance=0.0)
    search.rules["scale_free"] = rules.mends_faults
    _run(data, sampled, square, search, trials, rules, observer)
    status = trials.status
    if not status["has_best"]:
        return None

    sampled.columns[:, :size] = data.variables(trials.best_sample)
    fill_square_in_parallel(sampled, square)
    return ClaraFit(
        data.clusters(trials.best_medoids, int(status["rescaling"]), trials.scored),
        float(status["best_total"]),
        trials.best_sample,
        square,
        bool(status["swamped"]),
        bool(status["emptied"]),
        bool(search.progress["cycled"]),
    )


def isolation_ratios(fit: ClaraFit) -> Floats:
    """Divide each cluster's largest cost by its medoid's distance to the nearest other."""
    places = fit.sample.searchsorted(fit.clusters.medoids)
    between = fit.sample_distances.matrix[places][:, places]
    np.fill_diagonal(between, np.inf)
    gaps = between.min(axis=1)
    ratios = np.full(gaps.size, -1.0)
    np.divide(fit.clusters.largest_costs, gaps, out=ratios, where=gaps > 0)
    return ratios


def _new_trials(data: Population, rules: Rules, r_stream: Ints | None) -> Trials:
    rows, n, k, size = data.rows, data.rows.n, rules.k, rules.sample_size
    status = new_trial_status()
    status["uses_r_stream"], status["best_total"] = r_stream is not None, np.inf
    status["scored_rows"], status["fetch_cost"] = data.scored_rows, data.fetch_cost
    status["incomplete"] = rules.rescaling != UNSCALED and data.scored_rows == n
    if not (rules.mends_faults and isinstance(rows, JaccardRows)):
        status["rescaling"] = rules.rescaling
    return Trials(
        status=status,
        r_stream=_NO_STREAM if r_stream is None else r_stream,
        sample=np.empty(size, np.int64),
        left_out=np.empty(min(size, n - size), np.int64),
        medoids=np.empty(k, np.int64),
        best_sample=np.empty(size, np.int64),
        best_medoids=np.empty(k, np.int64),
        scored=new_assignment(data.scored_rows),
        occupied=np.empty(k, np.bool_),
    )


def _run(
    data: Population,
    sampled: ClusterRows,
    square: Square,
    search: Search,
    trials: Trials,
    rules: Rules,
    observer: Observer | None,
) -> None:
    """Run all the trials, in batches short enough for Ctrl-C, doing the jobs they hand back."""
    rows, k, size, status = data.rows, rules.k, rules.sample_size, trials.status
    samples = 1 if size == rows.n else rules.samples
    trial_cost = assignment_cost(rows, k) + _SEARCH_COST_PER_PAIR * size * size
    batch = 1 if observer else max(1, int(LONGEST_BLOCK / trial_cost))

    with Progress("clara", "samples", samples) as progress:
        for done in range(0, samples, batch):
            last = min(done + batch, samples)
            while (job := run_trials(rows, sampled, square, search, trials, last)) != DONE:
                if job == MEASURE:
                    fill_square_in_parallel(sampled, square)
                elif job == SEARCH:
                    run_job(square, search)
                elif job == GATHER:
                    sampled.columns[:, :size] = data.variables(trials.sample)
                else:
                    rescaling, best_total = int(status["rescaling"]), float(status["best_total"])
                    status["emptied"] |= data.score(
                        trials.medoids, rescaling, best_total, trials.scored
                    )
            progress.advance(last - done)
            if observer is not None:
                best = trials.best_medoids if status["has_best"] else None
                observer(last, trials.sample, best, float(status["best_total"]))
