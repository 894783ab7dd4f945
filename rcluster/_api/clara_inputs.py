"""The two kinds of input to `clara`: a table in memory, and rows that are read in blocks."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.distance.rows import cluster_rows
from rcluster._algorithms.medoids.clara import ClaraFit, HeldRows
from rcluster._algorithms.medoids.clara_assignment import final_labels
from rcluster._algorithms.medoids.clara_blocks import (
    BlockedRows,
    Medoids,
    absolute_deviation_scaling,
)
from rcluster._algorithms.shards.source import take
from rcluster._api.medoid_fits import METRICS, medoid_model, prepare
from rcluster._inputs.held import hold
from rcluster._inputs.lookalikes import warn_if_condensed, warn_if_distances
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_spread
from rcluster._results.prediction import MedoidModel
from rcluster._runtime.arrays import Ints
from rcluster._runtime.options import settings
from rcluster._sources.blockwise import labels_by_block
from rcluster._sources.checks import checked_ranges
from rcluster._sources.opening import open_rows


class Labelled(NamedTuple):
    """The final labels, under the `r_faults` in force."""

    labels: Any  # from 1; lazy for Dask
    sizes: Ints
    of_sample: Ints  # from 0
    mended: Ints  # the rows whose label is not R's


class TableInput:
    """Rows in memory, which may have missing values."""

    def __init__(self, x: Any, columns: Any, metric: str, stand: bool) -> None:
        self._x = hold(x, "x").chosen(columns)
        warn_if_condensed(x)
        self.table: Table = read_table(self._x, categories=True)
        warn_if_distances(self.table, "use pam(x, k, diss=True) if it is")
        self._prepared = prepare(self.table, metric, stand)
        self.names, self.names_at = self.table.rows, self.table.rows.take
        self.rows, self.has_missing = self._prepared.rows, self._prepared.has_missing
        self.population = HeldRows(self.rows, self.table.n, self.has_missing)

    def labelled(self, fit: ClaraFit, rescaling: int) -> Labelled:
        """Label all the rows."""
        medoids = fit.clusters.medoids
        labels, nearest = final_labels(self.rows, medoids, rescaling)
        labels[medoids], mended = np.arange(medoids.size), medoids[:0]
        if nearest is not None and not settings.r_faults:
            nearest[medoids] = labels[medoids]
            labels, mended = nearest, np.flatnonzero(labels != nearest)
        from_one = np.add(labels, 1, dtype=np.int64)
        return Labelled(from_one, np.bincount(from_one)[1:], labels[fit.sample], mended)

    def model(self, medoids: Ints, rescaling: int) -> MedoidModel:
        """Keep what `predict` needs."""
        return medoid_model(self._x, self._prepared, medoids, rescaling)


class BlockedInput:
    """Complete rows in a file or on Dask, of which no copy is kept."""

    table = None

    def __init__(self, x: Any, columns: Any, metric: str, stand: bool) -> None:
        self._opened = opened = open_rows(x, "x", columns=columns)
        (n, p), self.names, self.names_at = opened.source.shape, opened.names, opened.names_at
        ranges = checked_ranges(opened)
        power = 2 if metric == "euclidean" and not stand else 1
        check_spread((ranges.highs - ranges.lows).max(), power, "x")
        extremes, scaling = np.column_stack([ranges.lows, ranges.highs]), None
        if stand:
            scaling = absolute_deviation_scaling(opened.source, opened.is_integer, extremes)
        self.has_missing = scaling is not None and not scaling.scale.all()  # a constant column
        self.rows = cluster_rows(np.empty((p, 0)), n, METRICS[metric], self.has_missing)
        self.population = BlockedRows(opened.source, scaling, self.rows)

    def labelled(self, fit: ClaraFit, rescaling: int) -> Labelled:
        """Label all the rows."""
        medoids = self.population.medoids(fit.clusters.medoids, rescaling)
        mends = not settings.r_faults
        sizes, mended = self.population.census(medoids)
        in_sample = medoids._replace(positions=fit.sample.searchsorted(medoids.positions))
        of_sample = in_sample.label(take(self._opened.source, fit.sample).rows, 0)[mends]
        tied = np.flatnonzero(medoids.nearest(medoids.rows)[mends] != np.arange(len(medoids.rows)))
        medoid_labels = {int(medoids.positions[slot]): int(slot) + 1 for slot in tied}
        labels = labels_by_block(
            self._opened, partial(_labels_from_one, medoids, mends), medoid_labels
        )
        return Labelled(
            labels, sizes[int(mends)], of_sample, np.sort(mended) if mends else mended[:0]
        )

    def model(self, medoids: Ints, rescaling: int) -> MedoidModel:
        """Keep what `predict` needs."""
        opened, found = self._opened, self.population.medoids(medoids, rescaling)
        variables = found.rows.T.astype(np.float64)
        return MedoidModel(
            variables, opened.is_integer, opened.schema, found.scaling, found.metric, rescaling
        )


def _labels_from_one(medoids: Medoids, mends: bool, rows: NDArray[Any], _names: Any) -> Ints:
    return np.add(medoids.nearest(rows)[mends], 1, dtype=np.int64)
