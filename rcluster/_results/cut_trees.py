"""The results of `hcut`: ordinary trees that also hold a partition."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rcluster._inputs.table import Table
from rcluster._results.base import cluster_index, component, series
from rcluster._results.gap import ClusGap
from rcluster._results.silhouette import SilhouetteInfo
from rcluster._results.trees import Agnes, Diana, Hclust
from rcluster._runtime.arrays import Ints, frozen


class Cut(NamedTuple):
    """What `hcut` adds to a tree, and `eclust` to that."""

    labels: Ints
    silinfo: SilhouetteInfo | None
    table: Table | None
    gap_stat: ClusGap | None = None


class HasCut:
    """The components of `hcut`."""

    _cut: Cut
    _index: pd.Index

    @component
    def cluster(self) -> pd.Series:
        """Each row's cluster, from 1 to k, on the index of the input."""
        return series(frozen(self._cut.labels), self._index, "cluster")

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
