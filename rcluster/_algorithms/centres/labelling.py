"""Keeping a shard's labels right as the centres move, by whichever exact method is asked for."""

import uuid
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.centres.elkan import sweep_elkan
from rcluster._algorithms.centres.nearest import (
    Bounds,
    new_scratch,
    slack,
    sweep_cost,
    sweep_directly_kernel,
)
from rcluster._algorithms.centres.panels import Frame, new_panels, tile_order
from rcluster._algorithms.centres.screening import Screen, new_batch, sweep_screened
from rcluster._algorithms.centres.survey import Ranges
from rcluster._algorithms.sources.points import Points, Transform
from rcluster._runtime.arrays import Floats
from rcluster._runtime.simd import aligned_zeros, padded
from rcluster._runtime.tiles import WIDTH, has_byte_products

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
    frame: Frame
    most_groups: int


def new_plan(transform: Transform, ranges: Ranges, centres: Floats, method: int) -> Plan:
    """Plan a run that starts from `centres`."""
    p = centres.shape[1]
    middle = np.zeros(padded(p))
    middle[:p] = centres.mean(axis=0)
    reach = np.abs(np.vstack([ranges.lows, ranges.highs, centres]) - middle[:p]).max()
    frame = Frame(middle, float(np.ldexp(1.0, -np.frexp(reach)[1])))
    return Plan(uuid.uuid4(), transform, method, frame, _MOST_GROUPS if method == AUTO else 1)


class Relabeller(NamedTuple):
    """One sweep over a shard."""

    relabel: Callable[[Points, slice], int]  # returns how many distances it took
    needs_rows: Callable[[slice], bool]
    row_cost: float
    by_rows: bool


class Labels:
    """The labels and bounds of `n` rows during one run; for a `single_sweep`, only the labels."""

    def __init__(self, plan: Plan, centres: Floats, n: int, single_sweep: bool = False) -> None:
        (k, p), bounded = centres.shape, 0 if single_sweep else n
        self.plan, self._seen = plan, centres
        self._screens = k * (p + 3) > _SCREENED_FROM_TERMS or p >= _SCREENED_FROM_VARIABLES
        few = self._screens and k <= min(_MOST_UNSCREENED, plan.most_groups)
        self._each_bounded = plan.method == ELKAN or (plan.method == AUTO and few)
        lower: NDArray[np.floating]
        if self._each_bounded:
            lower = np.zeros((bounded, k), np.float32)
        elif self._screens:
            tiles, groups = -(-k // WIDTH), 1 if single_sweep else plan.most_groups
            self._order, self._tiles_in_group = tile_order(centres), -(-tiles // groups)
            lower = np.zeros((bounded, -(-tiles // self._tiles_in_group)), np.float32)
        else:
            lower = np.zeros(bounded)
        self.bounds = Bounds(np.zeros(n, np.int32), np.full(bounded, np.inf), lower)

    def towards(self, centres: Floats) -> Relabeller:
        """Prepare the sweep that brings the labels from the last centres to these."""
        (k, p), unit = centres.shape, self.plan.frame.unit
        drift = np.linalg.norm(centres - self._seen, axis=1) * (1 + slack(p))
        self._seen = centres
        if self.plan.method == LLOYD:
            self.bounds.lower[:] = 0
        in_units = self._each_bounded or self._screens
        drift *= unit if in_units else 1

        def needs_rows(span: slice) -> bool:
            labels, upper, lower = self._part(span)
            weakest = lower.reshape(labels.size, -1).min(axis=1)
            return not ((upper + drift[labels] + drift.max()) * 1.001 < weakest).all()

        if not in_units:
            return Relabeller(
                self._directly(centres, drift), needs_rows, sweep_cost(1, p, k), False
            )
        wide = aligned_zeros(k, padded(p))
        wide[:, :p] = centres
        if self._each_bounded:
            return Relabeller(self._by_elkan(wide, drift), needs_rows, sweep_cost(1, p, k), True)
        return Relabeller(
            self._by_screening(wide, drift), needs_rows, k * (p + 30) / 2 + 5000, True
        )

    def _part(self, span: slice) -> Bounds:
        labels, upper, lower = Bounds._make(array[span] for array in self.bounds)
        if upper.size < labels.size:
            upper = np.full(labels.size, np.inf)
            lower = np.zeros((labels.size, *lower.shape[1:]), lower.dtype)
        return Bounds(labels, upper, lower)

    def _directly(self, centres: Floats, drift: Floats) -> Callable[[Points, slice], int]:
        def relabel(points: Points, span: slice) -> int:
            scratch, count = new_scratch(centres.shape[1]), span.stop - span.start
            return len(centres) * sweep_directly_kernel(
                points, centres, drift, self._part(span), scratch, 0, count
            )

        return relabel

    def _by_elkan(self, wide: Floats, drift: Floats) -> Callable[[Points, slice], int]:
        from scipy.spatial.distance import cdist

        unit = self.plan.frame.unit
        halves = cdist(wide, wide) * (unit / 2 * (1 - 2 * slack(wide.shape[1])))
        return lambda points, span: sweep_elkan(points, wide, halves, drift, unit, self._part(span))

    def _by_screening(self, wide: Floats, drift: Floats) -> Callable[[Points, slice], int]:
        (k, p), frame = self._seen.shape, self.plan.frame
        as_bytes = p >= _BYTES_FROM_VARIABLES and has_byte_products()
        panels = new_panels(self._seen, self._order, frame, as_bytes)
        most = np.maximum.reduceat(drift[self._order], range(0, k, WIDTH * self._tiles_in_group))
        group_drift = np.nextafter(
            most.astype(np.float32),
            np.float32(np.inf),
            where=most > 0,
            out=np.zeros(most.size, np.float32),
        )
        screen = Screen(wide, frame, panels, self._tiles_in_group, drift, group_drift)
        return lambda points, span: sweep_screened(
            points, screen, self._part(span), new_batch(p, as_bytes)
        )
