"""A source that is ready to be clustered, and the sums of squares about its centres."""

import math
from typing import NamedTuple

import numpy as np

from rcluster._algorithms.assignment.codebook import Codebook
from rcluster._algorithms.assignment.methods import AUTO, Plan, new_plan
from rcluster._algorithms.large_kmeans.exact_sums import FixedPoint, Means, last_bit, means_of
from rcluster._algorithms.large_kmeans.moments import Weighting, weighting_of
from rcluster._algorithms.large_kmeans.passes import measure, squares_by, totals_by
from rcluster._algorithms.shards.local import in_memory
from rcluster._algorithms.shards.ranges import Ranges
from rcluster._algorithms.shards.source import Source, Taken, take
from rcluster._algorithms.shards.transforms import Transform, values_of
from rcluster._runtime.arrays import Floats, Ints

# Bounds take 4 bytes for each group and row. Rows outside memory get two groups, and this more.
_SPARE_BOUND_BYTES = 2**27
# `Anchor` is trusted for objectives down to these shares of its own, and of the means' moment.
_LEAST_SHARE, _LEAST_SHARE_OF_MOMENT = 2.0**-8, 2.0**-48


class Data(NamedTuple):
    """A source, how its rows are transformed, and what the first pass found."""

    source: Source
    transform: Transform
    ranges: Ranges
    weighting: Weighting

    def of_sample(self, sample: Taken) -> "Data":
        """Stand for some of these rows."""
        source, weighting = in_memory(*sample[1:]), weighting_of(sample.weights, len(sample.rows))
        return self._replace(source=source, weighting=weighting)

    def plan(self, method: int = AUTO) -> Plan:
        """Plan a run."""
        plan = new_plan(self.transform, self.ranges, method)
        affordable = 2 + _SPARE_BOUND_BYTES // (4 * self.source.shape[0])
        groups = plan.most_groups if self.source.is_in_memory else min(plan.most_groups, affordable)
        return plan._replace(
            most_groups=groups, keeps_codes=self.source.is_in_memory and method == AUTO
        )

    def sum_form(self, n: int) -> FixedPoint:
        """Return the format for the totals of `n` weighted rows, and of their weights."""
        finest = last_bit(self.ranges.smallest)
        if self.source.dtype == np.float32 and not (
            self.transform.rescales or self.transform.cosine
        ):
            finest += 53 - 24
        return self.weighting.form(np.append(self.ranges.largest, 1), np.append(finest, 0), n)

    def square_form(self, centres: Floats, n: int) -> FixedPoint:
        """Return the format for `n` weighted squared distances to `centres`."""
        sizes = np.abs(centres)
        reach = np.square(self.ranges.largest + sizes.max(axis=0)).sum(keepdims=True)
        smallest = min(self.ranges.smallest.min(), sizes.min(initial=math.inf, where=sizes > 0))
        return self.weighting.form(reach, 2 * last_bit(smallest), n)

    def measure(self, plan: Plan, centres: Floats) -> tuple[Floats, Ints]:
        """Pass over the rows, and return each cluster's sum of squares and its size."""
        form = self.square_form(centres, self.source.shape[0])
        return form.by_label(self.source.fold(measure, np.add, plan, centres, form))

    def squares_about_means(self, labels: Ints) -> float:
        """Return the sum of squares of the rows about the means of their `labels`, from 0."""
        (n, p), k, transform = self.source.shape, int(labels.max()) + 1, self.transform
        form = self.sum_form(n)
        totals: Ints = self.source.fold(totals_by, np.add, transform, labels, k, form)
        means = means_of(form, totals, np.zeros((k, p)))
        form = self.square_form(centres := means.values + means.rests, n)
        totals = self.source.fold(squares_by, np.add, transform, labels, Codebook(centres), form)
        return float(form.by_label(totals)[0].sum())

    def values_at(self, positions: Ints) -> Floats:
        """Fetch rows as they are clustered."""
        order = positions.argsort()
        return values_of(take(self.source, positions[order]).rows, self.transform)[order.argsort()]

    def as_centres(self, values: Floats, otherwise: Floats | float = np.nan) -> Floats:
        """Round as the returned centres will be.

        For the cosine, first project onto the sphere; a row with no direction is as `otherwise`.
        """
        if self.transform.cosine:
            lengths = np.sqrt(np.square(values).sum(axis=1, keepdims=True))
            values = values / np.where(lengths > 0, lengths, 1)
            if not lengths.all():
                values = np.where(lengths > 0, values, otherwise)
        return np.asarray(np.asarray(values, self.source.dtype), np.float64, order="C")


class Anchor(NamedTuple):
    """A measured objective, from which others follow without a pass over the rows.

    Every objective is the rows' squared lengths, which never change, less the `moment` of the
    means, plus their `offset` from the centres.
    """

    objective: float
    means: Means

    def objective_at(self, means: Means) -> float | None:
        """Return the objective that goes with `means`, unless cancellation would spoil it."""
        theirs, ours = self.means.moment.tolist(), (-means.moment).tolist()
        found = math.fsum([self.objective, *theirs, *ours, means.offset, -self.means.offset])
        least = max(_LEAST_SHARE * self.objective, _LEAST_SHARE_OF_MOMENT * means.moment.sum())
        return found if found >= least else None
