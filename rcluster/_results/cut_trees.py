"""The results of `hcut`: ordinary trees that also hold a partition."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._inputs.names import Names
from rcluster._inputs.table import Table
from rcluster._results.base import cluster_index, component, series
from rcluster._results.gap import ClusGap
from rcluster._results.measure import Measure
from rcluster._results.silhouette import SilhouetteInfo
from rcluster._results.trees import Agnes, Diana, Hclust
from rcluster._runtime.arrays import Ints, frozen


class Cut(NamedTuple):
    """What `hcut` adds to a tree, and `eclust` to that."""

    labels: Ints
    silinfo: SilhouetteInfo | None
    table: Table | None
    measure: Measure | None
    gap_stat: ClusGap | None = None


class HasCut:
    """The components of `hcut`."""

    _cut: Cut
    _rows: Names

    @component
    def cluster(self) -> Any:
        """Each row's cluster, from 1 to k: a Series if the input has an index, else an array."""
        return self._rows.carrying(frozen(self._cut.labels))

    @property
    def _measure(self) -> Measure | None:
        return self._cut.measure

    @property
    def nbclust(self) -> int:
        """The number of clusters."""
        return int(self._cut.labels.max())

    @component
    def size(self) -> pd.Series:
        """The number of rows in each cluster."""
        return series(np.bincount(self._cut.labels)[1:], cluster_index(self.nbclust))

    @property
    def silinfo(self) -> SilhouetteInfo | None:
        """The silhouette under the tree's distances; None for one cluster."""
        return self._cut.silinfo

    @component
    def data(self) -> pd.DataFrame | None:
        """The rows, standardised if they were; None if distances were given."""
        return None if self._cut.table is None else self._cut.table.to_frame()

    @property
    def gap_stat(self) -> ClusGap | None:
        """The gap statistic, if `eclust` chose the number of clusters by it."""
        return self._cut.gap_stat

    def _component_names(self) -> list[str]:
        own = super()._component_names()  # type: ignore[misc]
        return [*own, "cluster", "nbclust", *["silinfo"] * (self.nbclust > 1), "size", "data"]


@dataclass(frozen=True, eq=False, repr=False)
class CutHclust(HasCut, Hclust):
    """A result of `hclust` with the components of `hcut`."""

    _cut: Cut


@dataclass(frozen=True, eq=False, repr=False)
class CutAgnes(HasCut, Agnes):
    """A result of `agnes` with the components of `hcut`."""

    _cut: Cut


@dataclass(frozen=True, eq=False, repr=False)
class CutDiana(HasCut, Diana):
    """A result of `diana` with the components of `hcut`."""

    _cut: Cut
