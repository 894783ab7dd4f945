"""Labelling the rows of any source by the centres of k-means."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.assignment.methods import AUTO, Plan, new_plan
from rcluster._algorithms.large_kmeans.passes import labels_of
from rcluster._algorithms.shards.transforms import Transform
from rcluster._inputs.names import Names
from rcluster._inputs.value_checks import check_spread
from rcluster._runtime.arrays import Floats, Ints
from rcluster._sources.checks import checked_ranges
from rcluster._sources.opening import Rows, open_rows


def nearest_centres(
    rows: Rows, transform: Transform, centres: Floats, plan: Plan | None = None
) -> Any:
    """Return labels from 1: an array, or for Dask a lazy collection. A NaN centre never wins.

    With the `plan` of a run that has just ended at `centres`, its labels are reused.
    """
    if rows.lazily is not None:
        return rows.lazily(partial(_of_chunk, transform, centres, plan, rows.is_on_gpu), {})
    alive = np.flatnonzero(~np.isnan(centres[:, 0]))
    centres = np.array(centres[alive], np.float64)
    if plan is None:
        ranges = checked_ranges(rows, transform)
        spread = np.ptp(np.vstack([ranges.lows, ranges.highs, centres]), axis=0).max()
        check_spread(spread, power=2, name="newdata")
        plan = new_plan(transform, ranges, AUTO)
    labels = rows.source.fold(labels_of, np.append, plan, centres)
    return np.add(labels, 1, dtype=np.int64) if alive[-1] < alive.size else (alive + 1)[labels]


def _of_chunk(
    transform: Transform,
    centres: Floats,
    plan: Plan | None,
    uses_gpu: bool,
    chunk: NDArray[Any],
    names: Names,
) -> Ints:
    rows = replace(open_rows(chunk, "newdata"), names=names)
    return nearest_centres(on_gpu(rows) if uses_gpu else rows, transform, centres, plan)


def on_gpu(rows: Rows) -> Rows:
    """Have the passes of k-means over `rows` run on a CUDA device."""
    try:
        from rcluster._gpu.source import DeviceSource
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"device='cuda' needs torch and Triton, which the extra 'gpu' installs ({error})"
        ) from error
    return replace(rows, source=DeviceSource(rows.source), is_on_gpu=True)
