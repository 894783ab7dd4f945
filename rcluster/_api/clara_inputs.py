"""The two kinds of input to `clara`: a table in memory, and rows that are read in blocks."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rcluster._algorithms.distance.rows import cluster_rows
from rcluster._algorithms.medoids.clara import ClaraFit, HeldRows, Rules
from rcluster._algorithms.medoids.clara_assignment import final_labels
from rcluster._algorithms.medoids.clara_blocks import (
    BlockedRows,
    Medoids,
    absolute_deviation_scaling,
)
from rcluster._algorithms.medoids.clara_screen import coarse_copy
from rcluster._algorithms.shards.source import take
from rcluster._api.medoid_fits import METRICS, medoid_model, prepare
from rcluster._inputs.held import Held, hold
from rcluster._inputs.lookalikes import warn_if_condensed, warn_if_distances, warn_if_empty
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_spread
from rcluster._results.prediction import MedoidModel
from rcluster._runtime.arrays import Ints
from rcluster._runtime.options import settings
from rcluster._sources.blockwise import all_held, by_block
from rcluster._sources.checks import checked_gaps
from rcluster._sources.keeping import fits_in_memory, keeping_some
from rcluster._sources.opening import Rows, lives_outside_memory, open_rows


class Labelled(NamedTuple):
    """The final labels, under the `r_faults` in force."""

    labels: Any  # from 1; lazy for Dask
    sizes: Ints
    of_sample: Ints  # from 0
    mended: Ints  # the rows whose label is not R's


def clara_input(x: Any, columns: Any, metric: str, stand: bool) -> "TableInput | BlockedInput":
    """Take in `x`. A file that fits in memory is read once, but the result keeps no copy of it."""
    if not lives_outside_memory(x):
        held = hold(x, "x").chosen(columns)
        warn_if_condensed(x)
        return TableInput(held, read_table(held, categories=True), metric, stand, True)
    opened = open_rows(x, "x", columns=columns)
    if opened.lazily is not None or not fits_in_memory(opened.source, copies=3):
        return BlockedInput(replace(opened, source=keeping_some(opened.source)), metric, stand)
    held = all_held(opened, "")
    table = replace(read_table(held), schema=opened.schema, has_integer_type=opened.is_integer)
    return TableInput(held, table, metric, stand, False)


class TableInput:
    """Rows in memory."""

    def __init__(self, x: Held, table: Table, metric: str, stand: bool, is_kept: bool) -> None:
        self._x, self.table, self.kept = x, table, table if is_kept else None
        warn_if_distances(self.table, "use pam(x, k, diss=True) if it is")
        self._prepared = prepare(self.table, metric, stand)
        self.names, self.names_at = self.table.rows, self.table.rows.take
        self.rows, self.has_missing = self._prepared.rows, self._prepared.has_missing

    def population(self, rules: Rules) -> HeldRows:
        """Return the rows as clara's search reads them."""
        coarse = coarse_copy(self.rows, rules.samples)
        return HeldRows(self.rows, self.table.n, self.has_missing, coarse)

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

    def empty_rows(self) -> Ints:
        """Return the rows that have no value at all."""
        return np.flatnonzero(np.isnan(self.table.variables).all(axis=0))

    def model(self, medoids: Ints, rescaling: int) -> MedoidModel:
        """Keep what `predict` needs."""
        return medoid_model(self._x, self._prepared, medoids, rescaling)


class BlockedInput:
    """Rows in a file or on Dask, of which no copy is kept."""

    kept = None

    def __init__(self, opened: Rows, metric: str, stand: bool) -> None:
        self._opened, self._gaps = opened, (gaps := checked_gaps(opened))
        (n, p), self.names, self.names_at = opened.source.shape, opened.names, opened.names_at
        check_spread(gaps.spread, 2 if metric == "euclidean" and not stand else 1, "x")
        scaling, is_empty = None, gaps.missing == n
        if stand:
            counts = n - gaps.missing
            scaling = absolute_deviation_scaling(
                opened.source, opened.is_integer, gaps.extremes, counts
            )
            is_empty |= scaling.scale == 0
        self.has_missing = bool(gaps.missing.any() or is_empty.any())
        if metric != "jaccard":
            warn_if_empty(opened.schema.names, is_empty)
        self.rows = cluster_rows(np.empty((p, 0)), n, METRICS[metric], self.has_missing)
        self._blocked = BlockedRows(opened.source, scaling, self.rows, self.has_missing)

    def population(self, rules: Rules) -> BlockedRows:
        """Return the rows as clara's search reads them."""
        return self._blocked

    def empty_rows(self) -> Ints:
        """Return the rows that have no value at all."""
        return self._gaps.empty_rows

    def labelled(self, fit: ClaraFit, rescaling: int) -> Labelled:
        """Label all the rows."""
        medoids = self._blocked.medoids(fit.clusters.medoids, rescaling)
        mends = not settings.r_faults
        sizes, mended = self._blocked.census(medoids)
        in_sample = medoids._replace(positions=fit.sample.searchsorted(medoids.positions))
        of_sample = in_sample.label(take(self._opened.source, fit.sample).rows, 0)[mends]
        tied = np.flatnonzero(medoids.nearest(medoids.rows)[mends] != np.arange(len(medoids.rows)))
        medoid_labels = {int(medoids.positions[slot]): int(slot) + 1 for slot in tied}
        labels = by_block(
            self._opened, partial(_labels_from_one, medoids, mends), fixed=medoid_labels
        )
        return Labelled(
            labels, sizes[int(mends)], of_sample, np.sort(mended) if mends else mended[:0]
        )

    def model(self, medoids: Ints, rescaling: int) -> MedoidModel:
        """Keep what `predict` needs."""
        opened, found = self._opened, self._blocked.medoids(medoids, rescaling)
        variables = found.rows.T.astype(np.float64)
        return MedoidModel(
            variables, opened.is_integer, opened.schema, found.scaling, found.metric, rescaling
        )


def _labels_from_one(medoids: Medoids, mends: bool, rows: NDArray[Any], _names: Any) -> Ints:
    return np.add(medoids.nearest(rows)[mends], 1, dtype=np.int64)
