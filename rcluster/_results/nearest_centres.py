"""Measuring the rows of any source against the centres of k-means."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._algorithms.assignment.codebook import Codebook
from rcluster._algorithms.assignment.exemplars import Exemplars
from rcluster._algorithms.assignment.searches import exemplars_of, search
from rcluster._algorithms.shards.ranges import UnusableRow
from rcluster._algorithms.shards.transforms import Transform
from rcluster._inputs.names import Names
from rcluster._inputs.value_checks import check_spread
from rcluster._results.nearness import Nearest, blank_ranking, exemplar_table, nearest_in
from rcluster._runtime.arrays import Floats, Ints
from rcluster._sources.blockwise import NO_LABELS
from rcluster._sources.checks import checked_ranges
from rcluster._sources.devices import device_of, on_device
from rcluster._sources.opening import Rows, open_rows


class CentreModel(NamedTuple):
    """All that a fit needs to label new rows. Labels count from 1."""

    transform: Transform
    codebook: Codebook
    clusters: Ints  # the label of each of its centres
    strict: bool = True  # False for the rows of the fit, which may lie anywhere if they weigh 0

    @classmethod
    def of(cls, transform: Transform, centres: Floats) -> "CentreModel":
        """Prepare `centres`. One that is NaN, as R leaves for an empty cluster, never wins."""
        alive = np.flatnonzero(~np.isnan(centres[:, 0]))
        return cls(transform, Codebook(centres[alive]), alive + 1)

    def labels(self, rows: Rows) -> Any:
        """Label `rows`; for Dask, lazily."""
        if rows.lazily is not None:
            return _lazily(rows, self.labels, NO_LABELS)
        return self.clusters[self.search(rows, 1)[0][:, 0]]

    def nearest(self, rows: Rows, m: int) -> Nearest:
        """Find each row's `m` nearest centres."""
        if m > self.clusters.size:
            raise ValueError(f"'m' is {m}, but there are only {self.clusters.size} centres")
        task = partial(self._ranking, m)
        ranking = task(rows) if rows.lazily is None else _lazily(rows, task, blank_ranking(m))
        return nearest_in(ranking, rows.names)

    def nearest_rows(self, rows: Rows, m: int) -> pd.DataFrame:
        """Find each centre's `m` nearest rows."""
        self.check(rows)
        found = rows.source.fold(exemplars_of, Exemplars.merge, self.transform, self.codebook, m)
        found = found._replace(clusters=self.clusters[found.clusters])
        return exemplar_table(found._replace(distances=np.sqrt(found.distances)), rows.names_at)

    def search(self, rows: Rows, m: int) -> tuple[Ints, Floats]:
        """Return places in the codebook and squared distances, (n, m), for rows of one shard."""
        try:
            return rows.source.fold(search, max, self.transform, self.codebook, m, self.strict)
        except UnusableRow as error:
            row = rows.describe(error.args[0])
        self.check(rows)
        raise ValueError(f"{row} is so far from the centres that its distances overflow")

    def check(self, rows: Rows) -> None:
        """Refuse `rows` unless their distances to the centres can be computed."""
        ranges = checked_ranges(rows, self.transform)
        extremes = np.vstack([ranges.lows, ranges.highs, self.codebook.centres])
        check_spread(2 * np.ptp(extremes / 2, axis=0).max(), power=2, name=rows.name)

    def _ranking(self, m: int, rows: Rows) -> Floats:
        places, squares = self.search(rows, m)
        ranking = np.empty((2 * m, len(places)))
        ranking[:m], distances = self.clusters[places.T], np.sqrt(squares.T, out=ranking[m:])
        for nearer, farther in pairwise(distances):  # other sums than these have ranked them
            np.maximum(nearer, farther, out=farther)
        return ranking.T


def _lazily(rows: Rows, task: Callable[[Rows], NDArray[Any]], blank: NDArray[Any]) -> Any:
    assert rows.lazily is not None
    return rows.lazily(partial(_of_chunk, task, rows.name, device_of(rows)), blank, {})


def _of_chunk(
    task: Callable[[Rows], NDArray[Any]], name: str, device: str, chunk: NDArray[Any], names: Names
) -> NDArray[Any]:
    return task(on_device(replace(open_rows(chunk, name), names=names), device))
