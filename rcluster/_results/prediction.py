"""Measuring new rows against a fit's medoids."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._algorithms.assignment.direct_ranking import MOST_INSERTED, rank_table
from rcluster._algorithms.assignment.exemplars import Exemplars, exemplars, exemplars_among, pieces
from rcluster._algorithms.distance.rows import cluster_rows
from rcluster._algorithms.distance.spaces import EUCLIDEAN, METRIC_NAMES, ClusterRows, CompleteRows
from rcluster._algorithms.medoids.clara_assignment import nearest_medoids, scores_of
from rcluster._algorithms.scaling import Scaling
from rcluster._algorithms.shards.source import Block, Shard
from rcluster._inputs.held import Held
from rcluster._inputs.names import Names
from rcluster._inputs.table import Schema, read_table
from rcluster._inputs.value_checks import check_values
from rcluster._results.measure import Measure
from rcluster._results.nearness import Nearest, blank_ranking, exemplar_table, nearest_in
from rcluster._results.partition import labels_on
from rcluster._runtime.arrays import Floats, Ints
from rcluster._runtime.simd import LANES
from rcluster._sources.blockwise import by_block
from rcluster._sources.opening import lives_outside_memory, open_rows


class _Beside(NamedTuple):
    """New rows, with the medoids in spare places after them."""

    rows: ClusterRows
    names: Names
    medoids: Ints  # those places
    labels: Ints  # and their clusters

    def tables(self, rescaling: int) -> Iterator[tuple[slice, Floats, Floats]]:
        """Yield a few rows at a time, with their scores for each medoid and their distances."""
        for span in pieces(self.rows.n, self.medoids.size, LANES):
            scores = scores_of(self.rows, self.medoids, rescaling, span)
            yield span, scores, np.sqrt(scores) if self.rows.metric == EUCLIDEAN else scores

    def refuse_unmeasured(self, costs: Floats) -> None:
        """Name the rows whose nearest medoid is at an infinite cost."""
        if (unmeasured := np.flatnonzero(np.isinf(costs))).size:
            raise ValueError(
                "no distance to a medoid can be computed, as values are missing or too large, for "
                f"{self.names.describe(unmeasured)} of 'newdata'"
            )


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
        if lives_outside_memory(newdata):
            opened = open_rows(newdata, "newdata", like=self.schema)
            labels = by_block(opened, partial(self._of_block, self._labels, precedence))
            return labels_on(opened.names, labels)
        beside = self._beside(newdata, "newdata", precedence)
        return beside.names.carrying(self._labels(beside))

    def nearest(self, newdata: Any, precedence: Ints, m: int) -> Nearest:
        """Find each row's `m` nearest medoids."""
        if m > precedence.size:
            raise ValueError(f"'m' is {m}, but there are only {precedence.size} medoids")
        task = partial(self._ranking, m)
        if lives_outside_memory(newdata):
            opened = open_rows(newdata, "newdata", like=self.schema)
            ranking = by_block(opened, partial(self._of_block, task, precedence), blank_ranking(m))
            return nearest_in(ranking, opened.names)
        beside = self._beside(newdata, "newdata", precedence)
        return nearest_in(task(beside), beside.names)

    def nearest_rows(self, data: Any, precedence: Ints, m: int) -> pd.DataFrame:
        """Find each medoid's `m` nearest rows."""
        if lives_outside_memory(data):
            opened = open_rows(data, "data", like=self.schema)
            found = opened.source.fold(self._exemplars_of_shard, Exemplars.merge, precedence, m)
            return exemplar_table(found, opened.names_at)
        beside = self._beside(data, "data", precedence)
        return exemplar_table(self._exemplars(m, 0, beside), beside.names.take)

    def _beside(self, data: Any, name: str, precedence: Ints) -> _Beside:
        if self.metric is None:
            raise ValueError(
                "R did not keep the metric or the standardisation of this fit, so it cannot "
                "predict; make it in R with keep.data = TRUE"
            )
        k = precedence.size
        table = read_table(data, name, like=self.schema, spare_rows=k)
        n = table.n
        table.columns[:, n : n + k] = self.variables[:, precedence]
        if self.scaling is not None:
            self.scaling.apply(table.columns[:, : n + k])
        has_missing = check_values(table, squared=False, name=name)
        has_missing |= bool(np.isnan(table.columns[:, n : n + k]).any())
        rows = cluster_rows(table.columns, n, self.metric, has_missing)
        return _Beside(rows, table.rows, np.arange(n, n + k), precedence + 1)

    def _of_block(
        self, task: Callable[[_Beside], Any], precedence: Ints, rows: Any, names: Names
    ) -> Any:
        return task(self._beside(Held(rows, names, self.schema.names), "newdata", precedence))

    def _labels(self, beside: _Beside) -> Ints:
        slots, costs = nearest_medoids(beside.rows, beside.medoids, self.rescaling)
        beside.refuse_unmeasured(costs)
        return beside.labels[slots]

    def _ranking(self, m: int, beside: _Beside) -> Floats:
        ranking = np.empty((beside.rows.n, 2 * m), order="F")
        for span, scores, distances in beside.tables(self.rescaling):
            # As in `nearest_medoids`, complete rows compare their roots.
            keys = distances if isinstance(beside.rows, CompleteRows) else scores
            if m > MOST_INSERTED:
                slots = keys.argsort(kind="stable")[:, :m]
            else:
                slots = np.empty((len(keys), m), np.int64)
                rank_table(np.ascontiguousarray(keys.T), np.empty(m), slots)
            ranking[span, :m] = beside.labels[slots]
            ranking[span, m:] = np.take_along_axis(distances, slots, axis=1)
        beside.refuse_unmeasured(ranking[:, m])
        return ranking

    def _exemplars(self, m: int, first: int, beside: _Beside) -> Exemplars:
        tables = ((first + span.start, found) for span, _, found in beside.tables(self.rescaling))
        _, slots, distances, positions = exemplars_among(m, tables)
        return exemplars(m, beside.labels[slots], distances, positions)

    def _exemplars_of_shard(self, shard: Shard, precedence: Ints, m: int) -> Exemplars:
        def of_block(block: Block) -> Exemplars:
            names = Names.numbered(len(block.rows), block.first)
            return self._of_block(
                partial(self._exemplars, m, block.first), precedence, block.rows, names
            )

        return shard.each_block(of_block, Exemplars.merge, 100 * shard.width * precedence.size)
