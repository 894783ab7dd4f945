"""Labelling new rows by a fit's medoids."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rcluster._algorithms.distance.rows import cluster_rows
from rcluster._algorithms.distance.spaces import METRIC_NAMES
from rcluster._algorithms.medoids.clara_assignment import nearest_medoids
from rcluster._algorithms.scaling import Scaling
from rcluster._inputs.held import Held
from rcluster._inputs.names import Names
from rcluster._inputs.table import Schema, read_table
from rcluster._inputs.value_checks import check_values
from rcluster._results.measure import Measure
from rcluster._results.partition import labels_on
from rcluster._runtime.arrays import Floats, Ints
from rcluster._sources.blockwise import labels_by_block
from rcluster._sources.opening import lives_outside_memory, open_rows


class MedoidModel(NamedTuple):
    """All that a fit needs to know of its input to label new rows."""

    variables: Floats  # of the medoids, one column each, in the input's units
    is_integer: bool
    schema: Schema
    scaling: Scaling | None
    metric: int | None  # None if R saved the fit without saying how it measured
    rescaling: int

    @property
    def measure(self) -> Measure | None:
        """How the fit measured its rows."""
        if self.metric is None:
            return None
        return Measure(self.schema, METRIC_NAMES[self.metric], self.scaling)

    def predict(self, newdata: Any, precedence: Ints) -> Any:
        """Label rows; on ties, the cluster that comes first in `precedence` wins."""
        if self.metric is None:
            raise ValueError(
                "R did not keep the metric or the standardisation of this fit, so it cannot "
                "predict; make it in R with keep.data = TRUE"
            )
        if lives_outside_memory(newdata):
            opened = open_rows(newdata, "newdata", like=self.schema)
            labels = labels_by_block(opened, partial(self._of_block, precedence), {})
            return labels_on(opened.names, labels)
        k = precedence.size
        table = read_table(newdata, "newdata", like=self.schema, spare_rows=k)
        n = table.n
        table.columns[:, n : n + k] = self.variables[:, precedence]
        if self.scaling is not None:
            self.scaling.apply(table.columns[:, : n + k])
        has_missing = check_values(table, squared=False, name="newdata")
        has_missing |= bool(np.isnan(table.columns[:, n : n + k]).any())

        rows = cluster_rows(table.columns, n, self.metric, has_missing)
        slots, costs = nearest_medoids(rows, np.arange(n, n + k), self.rescaling)
        unmeasured = np.flatnonzero(np.isinf(costs))
        if unmeasured.size:
            raise ValueError(
                "no distance to a medoid can be computed, as values are missing or too large, for "
                f"{table.rows.describe(unmeasured)} of 'newdata'"
            )
        return table.rows.carrying(precedence[slots] + 1)

    def _of_block(self, precedence: Ints, rows: Any, names: Names) -> Ints:
        return np.array(self.predict(Held(rows, names, self.schema.names), precedence))
