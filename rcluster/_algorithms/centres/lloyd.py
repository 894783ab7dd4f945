"""Lloyd's (1957) iteration over any source: the one driver of the exact methods."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.centres.labelling import AUTO, Plan, new_plan
from rcluster._algorithms.centres.passes import Ranked, Swept, farthest, measure, sweep
from rcluster._algorithms.centres.survey import Moments, Ranges
from rcluster._algorithms.centres.totals import FixedPoint, fixed_point
from rcluster._algorithms.sources.points import Transform
from rcluster._algorithms.sources.shards import Source, take
from rcluster._runtime.arrays import Floats, Ints

# Bounds take 4 bytes for each group and row. Rows outside memory get two groups, and this more.
_SPARE_BOUND_BYTES = 2**27

Callback = Callable[[int, Floats], None]


class TooFewRows(Exception):
    """There are fewer distinct rows of positive weight than clusters."""


class Data(NamedTuple):
    """A source, how its rows are transformed, and what the first passes found."""

    source: Source
    transform: Transform
    ranges: Ranges
    moments: Moments

    def plan(self, centres: Floats, method: int = AUTO) -> Plan:
        """Plan a run that starts from `centres`."""
        plan = new_plan(self.transform, self.ranges, centres, method)
        affordable = 2 + _SPARE_BOUND_BYTES // (4 * self.source.shape[0])
        groups = plan.most_groups if self.source.is_in_memory else min(plan.most_groups, affordable)
        return plan._replace(most_groups=groups)

    def sum_form(self, n: int) -> FixedPoint:
        """Return the format for the totals of `n` weighted rows, and of their weights."""
        largest = np.append(np.maximum(-self.ranges.lows, self.ranges.highs), 1)
        return fixed_point(self.ranges.heaviest * largest, n)

    def square_form(self, centres: Floats, n: int) -> FixedPoint:
        """Return the format for `n` weighted squared distances to `centres`, and their count."""
        reach = np.ptp(np.vstack([self.ranges.lows, self.ranges.highs, centres]), axis=0)
        return fixed_point(np.array([self.ranges.heaviest * np.square(reach).sum(), 1]), n)

    def values_at(self, positions: Ints) -> Floats:
        """Fetch rows as they are clustered."""
        order = positions.argsort()
        return take(self.source, positions[order]).values(self.transform)[order.argsort()]

    def as_centres(self, values: Floats, otherwise: Floats | float = np.nan) -> Floats:
        """Round as the returned centres will be.

        For the cosine, first project onto the sphere; a row with no direction is as `otherwise`.
        """
        if self.transform.cosine:
            lengths = np.sqrt(np.square(values).sum(axis=1, keepdims=True))
            values = np.where(lengths > 0, values / np.where(lengths > 0, lengths, 1), otherwise)
        return values.astype(self.source.dtype, order="C").astype(np.float64, copy=False)


class Outcome(NamedTuple):
    """The end of one run. The labels are those of `centres`, and no cluster is empty."""

    plan: Plan
    centres: Floats
    withinss: Floats
    sizes: Ints
    history: list[tuple[float, float]]  # of each iteration: the objective, and the share skipped
    converged: bool


def iterate(
    data: Data, centres: Floats, method: int, limit: int, tolerance: float, callback: Callback
) -> Outcome:
    """Move the centres to their clusters' means until they move no more than `tolerance`.

    That is a sum of squared shifts. After `limit` moves the run ends regardless.
    """
    n, plan, converged = data.source.shape[0], data.plan(centres, method), False
    history: list[tuple[float, float]] = []
    form = data.sum_form(n)
    while True:
        swept = data.source.fold(sweep, Swept.merge, plan, centres, form)
        sums = form.to_floats(swept.totals)
        weights, (empty,) = sums[:, -1:], (sums[:, -1] == 0).nonzero()
        if converged or len(history) == limit:
            if empty.size == 0:
                break
            centres = _repaired(data, plan, centres, centres, empty)
            continue
        means = np.divide(sums[:, :-1], weights, out=centres.copy(), where=weights > 0)
        moved = data.as_centres(means, otherwise=centres)
        if empty.size:
            moved[empty] = centres[empty]
            moved = _repaired(data, plan, centres, moved, empty)
        skipped = 1 - swept.distances / (n * len(centres))
        history.append((_objective(data.moments, centres, means, weights), skipped))
        callback(len(history), moved)
        shift = np.square(moved - centres).sum()
        converged, centres = empty.size == 0 and shift <= tolerance, moved
        if converged and shift == 0:
            break
    form = data.square_form(centres, n)
    withinss, sizes = form.to_floats(data.source.fold(measure, np.add, plan, centres, form)).T
    return Outcome(plan, centres, withinss.copy(), sizes.astype(np.int64), history, converged)


def _objective(moments: Moments, centres: Floats, means: Floats, weights: Floats) -> float:
    """Return the sum of squares about `centres`, from the means of their clusters."""
    spreads = np.square(means - centres) - np.square(means - moments.means)
    return max(0.0, moments.squares.sum() + (weights * spreads).sum())


def _repaired(data: Data, plan: Plan, labelling: Floats, centres: Floats, empty: Ints) -> Floats:
    """Move the `empty` of `centres` to the rows that are farthest from the `labelling` ones."""
    found = data.source.fold(farthest, Ranked.merge, plan, labelling, empty.size)
    rows = data.as_centres(data.values_at(found.positions))
    rows = rows[np.array([not (labelling == row).all(axis=1).any() for row in rows], bool)]
    if len(rows) == 0:
        raise TooFewRows
    centres = centres.copy()
    centres[empty[: len(rows)]] = rows
    return centres
