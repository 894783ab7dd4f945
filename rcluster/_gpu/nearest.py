"""Launching the kernels that find nearest centres. Only sending the centres waits for the card."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from rcluster._algorithms.assignment.codebook import UNRELATED
from rcluster._algorithms.assignment.quantisation import frame_around
from rcluster._gpu import label_kernels as labelling
from rcluster._gpu.cards import Card
from rcluster._gpu.label_kernels import MOVED, SETTLED_ROWS, SLOTS, WIDEST, DeviceCentres, Labelling
from rcluster._gpu.row_kernels import (
    EXACT,
    MAGNIFIED,
    MOST_DOMINANT,
    DeviceCodes,
    DeviceFrame,
    DevicePoints,
    encode,
    fill_squares,
)
from rcluster._gpu.sum_kernels import DeviceTotals, move_rows
from rcluster._gpu.tiling import by_rows, by_turns, tiling_for
from rcluster._gpu.totals import TALLIES
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.simd import padded

_DOMINANCE = 4  # a dominant column's usual size is so many times the length of all the lesser ones
_CENTRES_IN_MEDIAN = 256


class Searcher:
    """What stays the same while centres move: the frame, the tiling and the working space."""

    def __init__(self, card: Card, centres: Floats, lows: Floats, highs: Floats, rows: int) -> None:
        """Prepare for blocks of so many `rows`, mostly between `lows` and `highs`."""
        k, p = centres.shape
        self.card, self.tiling = card, tiling_for(p, card.shared_bytes)
        frame, dominant = frame_around(centres, lows, highs), dominant_columns(centres)
        places = np.full(p, -1, np.int32)
        places[dominant], self._dominant = np.arange(dominant.size), dominant.size
        unit = [frame.unit * MAGNIFIED.value]
        self._frame = DeviceFrame(*map(card.upload, (frame.origin, unit, places)))
        count, ones = padded(k, WIDEST.value), self._new(max(k, p), torch.float64).fill_(1)
        self._plain = self._new(p, torch.float64), ones, ones, ones
        self._coded_centres, self._terms = self._new_codes(count), self._new(count, torch.float32)
        self._work = Labelling(
            labels=self._new(0, torch.int32),
            safe_travel=ones,
            lengths=self._new(3, torch.int32),
            pending=self._new(rows, torch.int32),
            doubtful=self._new(rows, torch.int32),
            movers=self._new((rows, 2), torch.int32),
            candidates=self._new(
                (*by_turns(rows, SETTLED_ROWS), SETTLED_ROWS.value, SLOTS.value), torch.int32
            ),
            tallies=self._new(TALLIES, torch.int64),
        )

    def aimed_at(self, centres: Floats, travel: Floats) -> DeviceCentres:
        """Send the centres, and round them in the place of the last ones."""
        (k, p), values = centres.shape, self.card.upload(np.c_[centres, travel])
        self._encode(DevicePoints(values, p + 1, 1, p, *self._plain), self._coded_centres, k)
        aimed = DeviceCentres(values, k, self._coded_centres, self._terms, self._frame.unit)
        labelling.fill_terms[by_rows(k, WIDEST)](aimed, self.tiling.length, **EXACT)
        return aimed

    def coded(self, points: DevicePoints) -> DeviceCodes:
        """Round a block."""
        self._encode(points, coded := self._new_codes(n := len(points.rows)), n)
        return coded

    def relabel(
        self,
        points: DevicePoints,
        coded: DeviceCodes,
        centres: DeviceCentres,
        leads: tuple[Tensor, Tensor],
        totals: DeviceTotals,
    ) -> None:
        """Bring a block's labels and safe travel up to date, and with them the `totals`."""
        work = self._work._replace(
            labels=leads[0], safe_travel=leads[1], tallies=totals.totals[0, -TALLIES:]
        )
        self._launch(points, coded, centres, work, 0, True)
        move_rows[by_turns(len(points.rows))](
            points, work.movers, work.lengths[MOVED.value :], work.labels, totals, **EXACT
        )

    def ranked(self, points: DevicePoints, centres: DeviceCentres, m: int) -> Tensor:
        """Return the `m` nearest centres of a block's rows, (m, n)."""
        labels, coded = self._new((m, len(points.rows)), torch.int32), self.coded(points)
        work = self._work._replace(labels=labels)
        for rank in range(m):
            self._launch(points, coded, centres, work, rank, False)
        return labels

    def _launch(
        self,
        points: DevicePoints,
        coded: DeviceCodes,
        centres: DeviceCentres,
        work: Labelling,
        rank: int,
        fits: bool,
    ) -> None:
        n, (length, step, rows, width, warps, stages) = len(points.rows), self.tiling
        shared = points, coded, centres, work, n, rank, length, step, self._dominant, fits
        work.lengths.zero_()
        labelling.admit[by_rows(n, labelling.ADMITTED_ROWS)](centres, work, n, points.p, fits)
        labelling.screen[by_rows(n, rows)](
            *shared, rows, width, num_warps=warps, num_stages=stages, **EXACT
        )
        labelling.settle[by_turns(n, SETTLED_ROWS)](*shared, num_stages=2, **EXACT)

    def _encode(self, points: DevicePoints, out: DeviceCodes, n: int) -> None:
        encode[by_rows(n)](points, self._frame, out, n, self.tiling.length, **EXACT)

    def _new_codes(self, n: int) -> DeviceCodes:
        return DeviceCodes(
            self._new((n, self.tiling.length), torch.float16),
            self._new((n, MOST_DOMINANT.value), torch.float32),
            *(self._new(n, torch.float64) for _ in range(3)),
        )

    def _new(self, shape: Any, dtype: torch.dtype) -> Tensor:
        return torch.zeros(shape, dtype=dtype, device=self.card.device)


def dominant_columns(centres: Floats) -> Ints:
    """Return the few columns whose rounding in float16 would drown all the others."""
    some = centres[:: 1 + len(centres) // _CENTRES_IN_MEDIAN]
    sizes = np.median(np.abs(some - np.median(some, axis=0)), axis=0)
    order = np.argsort(-sizes, kind="stable")
    lesser = np.sqrt(np.square(sizes[order])[::-1].cumsum()[::-1])[1:]
    dominates = (sizes[order[:-1]] > _DOMINANCE * lesser)[: MOST_DOMINANT.value]
    return order[: np.flatnonzero(dominates).max(initial=-1) + 1]


def squares_to(points: DevicePoints, centres: Tensor, labels: Tensor) -> Tensor:
    """Return each row's squared distance to the one of `centres` that is its label."""
    squares, n = centres.new_empty(len(labels)), len(labels)
    fill_squares[by_rows(n)](points, centres, centres.stride(0), labels, squares, n, **EXACT)
    return squares.masked_fill_(points.factors[:n] == 0, UNRELATED)
