"""The results of `eclust`: ordinary fits with a few more components."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._algorithms.distance.rows import dist_rows
from rcluster._algorithms.distance.spaces import EUCLIDEAN
from rcluster._inputs.table import Table
from rcluster._printing.calls import Call
from rcluster._results.base import Result, component
from rcluster._results.clara import Clara
from rcluster._results.gap import ClusGap
from rcluster._results.kmeans import Kmeans
from rcluster._results.pam import Pam
from rcluster._results.silhouette import AveragedSilhouetteInfo, SilhouetteInfo, silhouette_of

if TYPE_CHECKING:
    from plotnine import ggplot


class Extras(NamedTuple):
    """What `eclust` adds to a fit."""

    table: Table
    call: Call
    gap_stat: ClusGap | None
    graph: bool


class Enhanced(Result):
    """The components of `eclust`. The dear ones are computed on first use."""

    _extras: Extras
    _labels: Any

    @property
    def nbclust(self) -> int:
        """The number of clusters."""
        return int(self._labels.max())

    @property
    def gap_stat(self) -> ClusGap | None:
        """The gap statistic, if it chose the number of clusters."""
        return self._extras.gap_stat

    @component
    def data(self) -> pd.DataFrame | None:
        """The rows, standardised if they were."""
        return self._extras.table.to_frame()

    @component
    def silinfo(self) -> SilhouetteInfo | None:
        """The silhouette of all rows, always by Euclidean distance; None for one cluster."""
        table = self._extras.table
        if self.nbclust == 1:
            return None
        rows = dist_rows(
            table.columns, table.n, EUCLIDEAN, 2.0, not np.isnan(table.variables).any()
        )
        return AveragedSilhouetteInfo(
            silhouette_of(self._labels, rows, table.index, None, self._extras.call)
        )

    @property
    def clust_plot(self) -> "ggplot | None":
        """The default cluster plot; None without ``graph``, or with one column."""
        return self.plot() if self._has_plot() else None

    def plot(self, data: Any = None, **options: Any) -> "ggplot":
        """Return the figure of `fviz_cluster`, which takes the `options`."""
        return self._figure("fviz_cluster", data, **options)

    def _has_plot(self) -> bool:
        return self._extras.graph and len(self._extras.table.columns) > 1

    def _component_names(self) -> list[str]:
        added = {
            "clust_plot": self._has_plot(),
            "silinfo": self.nbclust > 1,
            "nbclust": True,
            "data": True,
            "gap_stat": self.gap_stat is not None,
        }
        own = super()._component_names()  # type: ignore[misc]
        return [*own, *(name for name, present in added.items() if present and name not in own)]


@dataclass(frozen=True, eq=False, repr=False)
class EnhancedKmeans(Enhanced, Kmeans):
    """A result of `kmeans` with the components of `eclust`."""

    _extras: Extras


@dataclass(frozen=True, eq=False, repr=False)
class EnhancedPam(Enhanced, Pam):
    """A result of `pam` with the components of `eclust`."""

    _extras: Extras


@dataclass(frozen=True, eq=False, repr=False)
class EnhancedClara(Enhanced, Clara):
    """A result of `clara` with the components of `eclust`."""

    _extras: Extras
