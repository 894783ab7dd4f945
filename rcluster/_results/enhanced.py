"""The results of `eclust`: ordinary fits with a few more components."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rcluster._algorithms.distance.given import given_condensed
from rcluster._algorithms.distance.rows import dist_rows
from rcluster._algorithms.distance.spaces import EUCLIDEAN, Space
from rcluster._algorithms.scaling import Scaling
from rcluster._inputs.names import Names
from rcluster._inputs.table import Table, read_table
from rcluster._printing.calls import Call
from rcluster._results.base import Result, component
from rcluster._results.clara import Clara
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.gap import ClusGap
from rcluster._results.kmeans import Kmeans
from rcluster._results.measure import Measure
from rcluster._results.pam import Pam
from rcluster._results.silhouette import AveragedSilhouetteInfo, SilhouetteInfo, silhouette_of

if TYPE_CHECKING:
    from plotnine import ggplot


class Extras(NamedTuple):
    """What `eclust` adds to a fit."""

    given: Table | Dissimilarity  # the rows are standardised if `scaling` is there
    scaling: Scaling | None
    call: Call
    gap_stat: ClusGap | None
    graph: bool


class Enhanced(Result):
    """The components of `eclust`. The dear ones are computed on first use."""

    _extras: Extras
    _labels: Any
    _rows: Names

    @property
    def nbclust(self) -> int:
        """The number of clusters."""
        return int(self._labels.max())

    @property
    def gap_stat(self) -> ClusGap | None:
        """The gap statistic, if it chose the number of clusters."""
        return self._extras.gap_stat

    @component
    def data(self) -> Any:
        """The rows, standardised if they were; or the distances that were given."""
        given = self._extras.given
        return given.to_frame() if isinstance(given, Table) else given

    @component
    def silinfo(self) -> SilhouetteInfo | None:
        """The silhouette of all rows, by Euclidean or the given distances; None for one cluster."""
        given = self._extras.given
        if self.nbclust == 1:
            return None
        space: Space
        if isinstance(given, Table):
            is_complete = not np.isnan(given.variables).any()
            space = dist_rows(given.columns, given.n, EUCLIDEAN, 2.0, is_complete)
        else:
            space = given_condensed(given.values, given.Size).space
        return AveragedSilhouetteInfo(
            silhouette_of(self._labels, space, self._rows, self._extras.call)
        )

    def predict(self, newdata: Any) -> Any:
        """Label new rows as the clusterer's fit does, standardising them if the rows were."""
        given, scaling = self._extras.given, self._extras.scaling
        if scaling is not None and isinstance(given, Table):
            newdata = read_table(newdata, "newdata", like=given.schema)
            scaling.apply(newdata.variables)
        return super().predict(newdata)  # type: ignore[misc]

    @property
    def _measure(self) -> Any:
        own: Measure | None = super()._measure  # type: ignore[misc]
        return own and own._replace(scaling=self._extras.scaling)

    @property
    def clust_plot(self) -> "ggplot | None":
        """The default cluster plot; None without ``graph``, or with one column."""
        return self.plot() if self._has_plot() else None

    def plot(self, data: Any = None, **options: Any) -> "ggplot":
        """Return the figure of `fviz_cluster`, which takes the `options`."""
        return self._figure("fviz_cluster", data, **options)

    def _has_plot(self) -> bool:
        given = self._extras.given
        return self._extras.graph and isinstance(given, Table) and len(given.columns) > 1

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
