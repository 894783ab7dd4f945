"""Keeping a shard's labels right as the centres move, by whichever exact method is asked for."""

import uuid
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.assignment.bounds import FARTHEST, Bounds
from rcluster._algorithms.assignment.elkan import sweep_elkan
from rcluster._algorithms.assignment.hamerly import (
    Leads,
    add_travel_kernel,
    new_scratch,
    slack,
    sweep_cost,
    sweep_hamerly_kernel,
)
from rcluster._algorithms.assignment.quantisation import (
    MOST_BYTES_IN_ROW,
    frame_around,
    new_centre_tiles,
    tile_order,
)
from rcluster._algorithms.assignment.yinyang import Screen, new_batch, sweep_yinyang
from rcluster._algorithms.shards.ranges import Ranges
from rcluster._algorithms.shards.transforms import Points, Transform
from rcluster._runtime.arrays import Floats
from rcluster._runtime.simd import aligned_zeros, padded
from rcluster._runtime.tile_product import WIDTH, has_byte_products

AUTO, LLOYD, HAMERLY, ELKAN = range(4)

_MOST_GROUPS = 16
# Measured: where screening overtakes direct differences, and where int8 overtakes float32.
_SCREENED_FROM_TERMS, _SCREENED_FROM_VARIABLES, _BYTES_FROM_VARIABLES = 3000, 48, 32
_MOST_UNSCREENED = 8  # so few centres do not repay rounding a row, and get a bound each


class Plan(NamedTuple):
    """What stays the same through one run, and is all that a shard needs beside the centres."""

    run: uuid.UUID
    transform: Transform
    method: int
    ranges: Ranges
    most_groups: int


def new_plan(transform: Transform, ranges: Ranges, method: int) -> Plan:
    """Plan a run."""
    return Plan(uuid.uuid4(), transform, method, ranges, _MOST_GROUPS if method == AUTO else 1)


class Relabeller(NamedTuple):
    """One sweep over a shard."""

    relabel: Callable[[Points, slice], int]  # returns how many distances it took
    needs_rows: Callable[[slice], bool]
    row_cost: float
    by_rows: bool


def new_labels(
    plan: Plan, centres: Floats, n: int, single_sweep: bool = False
) -> "_DirectLabels | _BoundedLabels":
    """Start the labels of `n` rows for one run; for a `single_sweep`, keep nothing beside them."""
    k, p = centres.shape
    screens = k * (p + 3) > _SCREENED_FROM_TERMS or p >= _SCREENED_FROM_VARIABLES
    kind = _BoundedLabels if screens or plan.method == ELKAN else _DirectLabels
    return kind(plan, centres, n, single_sweep)


class _DirectLabels:
    """Labels among few or narrow centres, all of which meet each row that is in doubt."""

    def __init__(self, plan: Plan, centres: Floats, n: int, single_sweep: bool) -> None:
        self._seen, self._travel = centres, np.zeros(len(centres))
        self._skips = not (single_sweep or plan.method == LLOYD)
        self.values, self._safe_travel = np.zeros(n, np.int32), np.zeros(n * self._skips)

    def towards(self, centres: Floats) -> Relabeller:
        """Prepare the sweep that brings the labels from the last centres to these."""
        (k, p), travel = centres.shape, self._travel
        add_travel_kernel(self._seen, centres, travel)
        self._seen = centres

        def leads(span: slice) -> Leads:
            labels = self.values[span]
            return Leads(labels, self._safe_travel[span] if self._skips else np.zeros(labels.size))

        def relabel(points: Points, span: slice) -> int:
            count = span.stop - span.start
            return k * sweep_hamerly_kernel(
                points, centres, travel, leads(span), new_scratch(p), 0, count
            )

        def needs_rows(span: slice) -> bool:
            labels, safe_travel = leads(span)
            return not (travel[labels] < safe_travel).all()

        return Relabeller(relabel, needs_rows, sweep_cost(1, p, k), by_rows=False)


class _BoundedLabels:
    """Labels with a bound for each centre, or for each group of centres."""

    def __init__(self, plan: Plan, centres: Floats, n: int, single_sweep: bool) -> None:
        k, bounded = len(centres), 0 if single_sweep else n
        self.plan, self._seen, groups = plan, centres, k
        self._frame = frame_around(centres, plan.ranges.lows, plan.ranges.highs)
        few = plan.method == AUTO and k <= min(_MOST_UNSCREENED, plan.most_groups)
        self._each_bounded = few or plan.method == ELKAN
        if not self._each_bounded:
            tiles, most = -(-k // WIDTH), 1 if single_sweep else plan.most_groups
            self._order, self._tiles_in_group = tile_order(centres), -(-tiles // most)
            groups = -(-tiles // self._tiles_in_group)
        self.values, lower = np.zeros(n, np.int32), np.zeros((bounded, groups), np.float32)
        self._bounds = Bounds(self.values, np.full(bounded, np.inf), lower)

    def towards(self, centres: Floats) -> Relabeller:
        """Prepare the sweep that brings the labels from the last centres to these."""
        k, p = centres.shape
        drift = np.linalg.norm(centres - self._seen, axis=1) * (1 + slack(p)) * self._frame.unit
        self._seen, wide = centres, aligned_zeros(k, padded(p))
        wide[:, :p] = centres
        if self.plan.method == LLOYD:
            self._bounds.lower[:] = 0

        def needs_rows(span: slice) -> bool:
            labels, upper, lower = self._part(span)
            return not ((upper + drift[labels] + drift.max()) * 1.001 < lower.min(axis=1)).all()

        if self._each_bounded:
            relabel, cost = self._by_elkan(wide, drift), sweep_cost(1, p, k)
        else:
            relabel, cost = self._by_screening(wide, drift), k * (p + 30) / 2 + 5000
        return Relabeller(relabel, needs_rows, cost, by_rows=True)

    def _part(self, span: slice) -> Bounds:
        labels, upper, lower = Bounds._make(array[span] for array in self._bounds)
        if upper.size < labels.size:
            upper = np.full(labels.size, np.inf)
            lower = np.zeros((labels.size, lower.shape[1]), np.float32)
        return Bounds(labels, upper, lower)

    def _by_elkan(self, wide: Floats, drift: Floats) -> Callable[[Points, slice], int]:
        from scipy.spatial.distance import cdist

        unit = self._frame.unit
        halves = cdist(wide, wide) * (unit / 2 * (1 - 2 * slack(wide.shape[1])))
        return lambda points, span: sweep_elkan(points, wide, halves, drift, unit, self._part(span))

    def _by_screening(self, wide: Floats, drift: Floats) -> Callable[[Points, slice], int]:
        (k, p), frame = self._seen.shape, self._frame
        as_bytes = _BYTES_FROM_VARIABLES <= p <= MOST_BYTES_IN_ROW and has_byte_products()
        tiled = new_centre_tiles(self._seen, self._order, frame, as_bytes)
        most = np.maximum.reduceat(drift[self._order], range(0, k, WIDTH * self._tiles_in_group))
        group_drift = np.nextafter(
            np.minimum(most, FARTHEST).astype(np.float32),
            np.float32(np.inf),
            where=most > 0,
            out=np.zeros(most.size, np.float32),
        )
        screen = Screen(wide, frame, tiled, self._tiles_in_group, drift, group_drift)
        return lambda points, span: sweep_yinyang(
            points, screen, self._part(span), new_batch(p, as_bytes)
        )
