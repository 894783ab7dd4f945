"""Letting running centres jump, so that a stream need not be shuffled.

The centres with their masses stand for all earlier rows, as in Guha and others (2003). Clustered
afresh together with the latest batch, some can merge and so free others for new ground.
"""

from typing import Any

import numpy as np

from rcluster._algorithms.assignment.methods import AUTO
from rcluster._algorithms.large_kmeans import run
from rcluster._algorithms.large_kmeans.data import Data
from rcluster._algorithms.large_kmeans.lloyd import TooFewRows, TooLight, outcome_at
from rcluster._algorithms.large_kmeans.minibatch import Running
from rcluster._algorithms.large_kmeans.passes import labels_of
from rcluster._algorithms.shards.ranges import find_ranges
from rcluster._algorithms.shards.source import Taken
from rcluster._algorithms.shards.sparse_rows import SparseRows
from rcluster._runtime.arrays import Floats, Ints

_ITERATIONS, _TOLERANCE = 20, 1e-3
_LEAST_GAIN = 0.05
_LEAST_STRAIN, _MORE_STRAIN = 0.1, 0.2  # see `absorbed`; the second as a share of what is left to 1


def is_strained(now: Running) -> bool:
    """Tell whether the latest batch lay apart, and clearly more so than one that did not matter."""
    least = now.borne + _MORE_STRAIN * (1 - now.borne) if now.borne else _LEAST_STRAIN
    return now.strain > least


def regrouped(
    data: Data, batch: Taken, before: Running, after: Running, rng: np.random.Generator
) -> Running:
    """Return `after`, which has absorbed `batch`, or centres that serve all the rows far better."""
    after = after._replace(borne=max(after.strain, 0))
    k, weights = before.masses.size, np.append(before.masses, batch.weights)
    rows = _stacked(before.centres.astype(batch.rows.dtype), batch.rows)
    pool = data.of_sample(Taken(np.arange(weights.size), rows, weights))
    pool = pool._replace(ranges=find_ranges(pool.source, pool.transform))
    try:
        afresh = run.from_start(
            pool, run.PARALLEL, run.Settings(k, AUTO, _ITERATIONS, _TOLERANCE), rng
        )
    except (TooFewRows, TooLight):
        return after
    owners = pool.source.fold(labels_of, np.append, afresh.plan, afresh.centres)[:k]
    if afresh.withinss.sum() > (1 - _LEAST_GAIN) * outcome_at(pool, after.centres).withinss.sum():
        return after
    order = _successors(owners, before.masses)
    return after._replace(
        centres=afresh.centres[order], masses=afresh.weights[order], shift=np.inf, borne=0
    )


def _stacked(centres: Floats, rows: Any) -> Any:
    if not isinstance(rows, SparseRows):
        return np.vstack([centres, rows])
    from scipy.sparse import csr_array, vstack

    return SparseRows.of(vstack([csr_array(centres), rows.to_scipy()], "csr"))


def _successors(owners: Ints, masses: Floats) -> Ints:
    """Hand each old label to the new cluster of which it is the heaviest member, or to a spare."""
    heaviest_first = np.argsort(-masses, kind="stable")
    taken, places = np.unique(owners[heaviest_first], return_index=True)
    order = np.full(owners.size, -1)
    order[heaviest_first[places]] = taken
    order[order < 0] = np.setdiff1d(np.arange(owners.size), taken)
    return order
