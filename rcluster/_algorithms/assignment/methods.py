"""Keeping a shard's labels right as the centres move, by whichever exact method is asked for."""

import uuid
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rcluster._algorithms.assignment import sparse_search
from rcluster._algorithms.assignment.bounds import Bounds, in_packs
from rcluster._algorithms.assignment.codebook import is_screened
from rcluster._algorithms.assignment.elkan import sweep_elkan
from rcluster._algorithms.assignment.hamerly import (
    Leads,
    add_travel_kernel,
    slack,
    sweep_cost,
    sweep_hamerly_kernel,
)
from rcluster._algorithms.assignment.quantisation import Codes, frame_around, new_codes, tile_order
from rcluster._algorithms.assignment.single_contest import scratch_for, single_centres
from rcluster._algorithms.assignment.yinyang import (
    new_batch,
    new_screen,
    screening_cost,
    sweep_yinyang,
    takes_bytes,
)
from rcluster._algorithms.shards.ranges import Ranges
from rcluster._algorithms.shards.source import Shard
from rcluster._algorithms.shards.transforms import Points, SparsePoints, Transform, squares_between
from rcluster._runtime.arrays import Floats
from rcluster._runtime.memory import has_room
from rcluster._runtime.tile_product import WIDTH

AUTO, LLOYD, HAMERLY, ELKAN = range(4)

_MOST_GROUPS = 16
_CODE_BYTES = 56  # for a row, beside one for each variable
_MOST_UNSCREENED = 8  # so few centres do not repay rounding a row, and get a bound each


class Plan(NamedTuple):
    """What stays the same through one run, and is all that a shard needs beside the centres."""

    run: uuid.UUID
    transform: Transform
    method: int
    ranges: Ranges
    most_groups: int
    keeps_codes: bool = False  # in int8, from one sweep to the next


def new_plan(transform: Transform, ranges: Ranges, method: int) -> Plan:
    """Plan a run."""
    return Plan(uuid.uuid4(), transform, method, ranges, _MOST_GROUPS if method == AUTO else 1)


class Relabeller(NamedTuple):
    """One sweep over a shard."""

    relabel: Callable[[Any, slice], int]  # of points; returns how many distances it took
    needs_rows: Callable[[slice], bool]
    row_cost: float
    by_rows: bool


def new_labels(plan: Plan, centres: Floats, shard: Shard) -> "_LeadingLabels | _BoundedLabels":
    """Start the labels of a shard's rows for one run."""
    if not shard.is_sparse and (is_screened(*centres.shape) or plan.method == ELKAN):
        return _BoundedLabels(plan, centres, shard.reader.shape[0])
    return _LeadingLabels(plan, centres, shard)


class _LeadingLabels:
    """Labels with Hamerly's single bound: each row that is in doubt meets all the centres."""

    def __init__(self, plan: Plan, centres: Floats, shard: Shard) -> None:
        self._seen, self._travel = centres, np.zeros(len(centres))
        self._skips, n = plan.method != LLOYD, shard.reader.shape[0]
        self._sparse_width = shard.width if shard.is_sparse else 0
        if not shard.is_sparse:
            self._frame = frame_around(centres, plan.ranges.lows, plan.ranges.highs)
        self.values, self._safe_travel = np.zeros(n, np.int32), np.zeros(n * self._skips)

    def towards(self, centres: Floats) -> Relabeller:
        """Prepare the sweep that brings the labels from the last centres to these."""
        (k, p), travel = centres.shape, self._travel
        add_travel_kernel(self._seen, centres, travel)
        self._seen = centres

        def leads(span: slice) -> Leads:
            labels = self.values[span]
            return Leads(labels, self._safe_travel[span] if self._skips else np.zeros(labels.size))

        def needs_rows(span: slice) -> bool:
            labels, safe_travel = leads(span)
            return not (travel[labels] < safe_travel).all()

        def relabel(points: Points, span: slice) -> int:
            count = span.stop - span.start
            return k * sweep_hamerly_kernel(
                points, centres, travel, leads(span), scratch_for(p, singles), 0, count
            )

        def relabel_sparse(points: SparsePoints, span: slice) -> int:
            scratch = sparse_search.new_scratch(prepared)
            return k * sparse_search.sweep_sparse(points, prepared, travel, leads(span), scratch)

        if not self._sparse_width:
            singles = single_centres(centres, self._frame)
            return Relabeller(relabel, needs_rows, sweep_cost(1, p, k), by_rows=False)
        prepared = sparse_search.sparse_centres(centres)
        cost = sparse_search.sparse_cost(self._sparse_width, k)
        return Relabeller(relabel_sparse, needs_rows, cost, by_rows=True)


class _BoundedLabels:
    """Labels with a bound for each centre, or for each group of centres."""

    def __init__(self, plan: Plan, centres: Floats, n: int) -> None:
        (k, p), self.plan, self._seen = centres.shape, plan, centres
        groups = k
        self._codes: Codes | None = None
        self._frame = frame_around(centres, plan.ranges.lows, plan.ranges.highs)
        few = plan.method == AUTO and k <= min(_MOST_UNSCREENED, plan.most_groups)
        self._each_bounded = few or plan.method == ELKAN
        if not self._each_bounded:
            tiles = -(-k // WIDTH)
            self._order, self._tiles_in_group = tile_order(centres), -(-tiles // plan.most_groups)
            groups = -(-tiles // self._tiles_in_group)
            if plan.keeps_codes and takes_bytes(p) and has_room(2 * n * (p + _CODE_BYTES)):
                self._codes = new_codes(n, p, as_bytes=True)
        self.values, lower = np.zeros(n, np.int32), np.zeros((n, groups), np.float32)
        self._bounds = Bounds(self.values, np.full(n, np.inf), lower)

    def towards(self, centres: Floats) -> Relabeller:
        """Prepare the sweep that brings the labels from the last centres to these."""
        k, p = centres.shape
        drift = np.sqrt(squares_between(centres, self._seen)) * (1 + slack(p)) * self._frame.unit
        self._seen = centres
        if self.plan.method == LLOYD:
            self._bounds.lower[:] = 0

        def needs_rows(span: slice) -> bool:
            labels, upper, lower = self._part(span)
            return not ((upper + drift[labels] + drift.max()) * 1.001 < lower.min(axis=1)).all()

        if self._each_bounded:
            relabel, cost = self._by_elkan(in_packs(centres), drift), sweep_cost(1, p, k)
        else:
            relabel, cost = self._by_screening(centres, drift), screening_cost(p, k)
        return Relabeller(relabel, needs_rows, cost, by_rows=True)

    def _part(self, span: slice) -> Bounds:
        return Bounds._make(array[span] for array in self._bounds)

    def _by_elkan(self, wide: Floats, drift: Floats) -> Callable[[Points, slice], int]:
        from scipy.spatial.distance import cdist

        unit = self._frame.unit
        halves = cdist(wide, wide) * (unit / 2 * (1 - 2 * slack(wide.shape[1])))
        return lambda points, span: sweep_elkan(points, wide, halves, drift, unit, self._part(span))

    def _by_screening(self, centres: Floats, drift: Floats) -> Callable[[Points, slice], int]:
        codes = self._codes
        screen = new_screen(centres, self._frame, self._order, self._tiles_in_group, drift)
        return lambda points, span: sweep_yinyang(
            points,
            screen,
            self._part(span),
            new_batch(screen, len(points.rows), centres.shape[1], codes and codes.part(span)),
        )
