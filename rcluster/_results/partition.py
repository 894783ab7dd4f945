"""What the results of pam and clara share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rcluster._algorithms.distance.spaces import METRIC_NAMES
from rcluster._algorithms.scaling import Scaling
from rcluster._inputs.names import Names
from rcluster._inputs.table import Table
from rcluster._printing.calls import Call
from rcluster._printing.matrices import number_matrix
from rcluster._printing.vectors import Limit, number_vector, string_vector
from rcluster._results.base import Result, cluster_index, component, frame, labels_on
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.measure import Measure
from rcluster._results.prediction import MedoidModel
from rcluster._results.silhouette import SilhouetteInfo
from rcluster._runtime.arrays import Ints, frozen

if TYPE_CHECKING:
    from plotnine import ggplot


@dataclass(frozen=True, eq=False, repr=False)
class MedoidPartition(Result):
    """A partition around medoids."""

    _labels: Any  # an array, or a collection of Dask
    _rows: Names
    _medoid_rows: Names
    _cluster_facts: dict[str, Any]
    _model: MedoidModel | None
    _table: Table | None
    _call: Call
    medoid_indices: Ints
    _silinfo: SilhouetteInfo | None
    diss: Dissimilarity | None

    @component
    def clustering(self) -> Any:
        """Each row's cluster, from 1 to k: a Series if the input has an index; lazy for Dask."""
        return labels_on(self._rows, self._labels)

    @property
    def cluster(self) -> Any:
        """The same as `clustering`, as R's partial matching allows."""
        return self.clustering

    @component
    def silinfo(self) -> SilhouetteInfo | None:
        """The silhouette, for `clara` of the best sample alone; None if k is 1."""
        return self._silinfo

    @component
    def clusinfo(self) -> pd.DataFrame:
        """Sizes and distances, by cluster."""
        return frame(self._cluster_facts, cluster_index(self.medoid_indices.size))

    @component
    def data(self) -> pd.DataFrame | None:
        """The numbers that were clustered, standardised if they were; None if not kept."""
        return kept_data(self._table, None if self._model is None else self._model.scaling)

    @property
    def call(self) -> str:
        """The call that made the fit, in R's syntax."""
        return str(self._call)

    def predict(self, newdata: Any) -> Any:
        """Label new rows by their nearest medoid, with the fit's metric and standardisation.

        Parameters
        ----------
        newdata : array-like of shape (m, n_variables)
            Columns are matched by name if both have names, and otherwise by position. Files and
            Dask collections are read a block at a time.

        Returns
        -------
        pandas.Series or ndarray
            Labels from 1 to k, on the index of `newdata` if it has one.
        """
        if self._model is None:
            raise ValueError("a fit made from dissimilarities has no medoid rows to predict from")
        return self._model.predict(newdata, self._precedence())

    def plot(self, data: Any = None, **options: Any) -> "ggplot":
        """Return the figure of `fviz_cluster`, or without any rows that of `fviz_silhouette`."""
        if data is None and self._table is None:
            return self._figure("fviz_silhouette", **{"print_summary": False, **options})
        return self._figure("fviz_cluster", data, **options)

    def summary(self) -> "LongForm":
        """Return the fit's summary, which prints as R's does and has the same components."""
        return LongForm(self)

    @property
    def _measure(self) -> Measure | None:
        model = self._model
        return model and Measure(model.schema, METRIC_NAMES[model.metric], model.scaling)

    def _precedence(self) -> Ints:
        """Return the clusters, from 0, in the order in which they win ties."""
        raise NotImplementedError

    def _component_names(self) -> list[str]:
        raise NotImplementedError

    def _summary_lines(self, limit: Limit) -> list[str]:
        raise NotImplementedError

    def _medoid_frame(self, model: MedoidModel) -> pd.DataFrame:
        names = self._medoid_rows.index, model.schema.names.index
        return pd.DataFrame(frozen(model.variables.T), *names, copy=False)

    def _medoid_columns(self, model: MedoidModel) -> list[Any]:
        """Return the medoids' variables in the type that R prints them as."""
        if not model.is_integer:
            return list(model.variables)
        return [v if np.isnan(v).any() else v.astype(np.int64) for v in model.variables]

    def _clusinfo_lines(self, limit: Limit) -> list[str]:
        columns = [column.astype(np.float64) for column in self._cluster_facts.values()]
        table = number_matrix(columns, None, self._cluster_facts, limit, nan="NaN")
        return ["Numerical information per cluster:", *table]

    def _cluster_width_lines(self, silinfo: SilhouetteInfo, limit: Limit) -> list[str]:
        averages = number_vector(silinfo._averages(), limit=limit)
        return ["Average silhouette width per cluster:", *averages]


@dataclass(frozen=True, eq=False, repr=False)
class LongForm(Result):
    """The summary of a fit or a tree: the same components, printed at length."""

    _fit: Any

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._fit, name)

    def __dir__(self) -> list[str]:
        return dir(self._fit)

    def _lines(self, limit: Limit) -> list[str]:
        fit = self._fit
        diss = [] if fit.diss is None else ["", *fit.diss.summary()._lines(limit)]
        return [*fit._summary_lines(limit), *diss, *closing_lines(fit._component_names())]


def kept_data(table: Table | None, scaling: Scaling | None) -> pd.DataFrame | None:
    """Return the `data` component of the cluster package's results."""
    if table is None:
        return None
    data = table.to_frame()
    if scaling is not None:
        data.attrs = {
            "scaled:center": scaling.center.tolist(),
            "scaled:scale": scaling.scale.tolist(),
        }
    return data


def closing_lines(names: list[str]) -> list[str]:
    """Return the list of components with which the cluster package ends a printout."""
    return ["", "Available components:", *string_vector(names, quote=True)]
