"""What the results of pam and clara share, and with them those of agnes and diana."""

from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
import pandas as pd

from rcluster._algorithms.scaling import Scaling
from rcluster._inputs.names import LabelVector, Names
from rcluster._inputs.table import Table
from rcluster._printing.matrices import number_matrix
from rcluster._printing.vectors import Limit, number_vector
from rcluster._r_objects.conversion import called, matrix_named
from rcluster._r_objects.values import NULL, RValue
from rcluster._results.base import Called, InR, cluster_index, component, frame
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.nearness import Nearest
from rcluster._results.partition import Partition, data_in_r, has_rows
from rcluster._results.prediction import MedoidModel
from rcluster._results.silhouette import SilhouetteInfo
from rcluster._runtime.arrays import Ints, frozen

CLUSTERING = InR("clustering", when=has_rows)
MEDOIDS = InR("medoids", source="_medoids_in_r")
DATA = InR("data", data_in_r, when=lambda fit: fit._data is not None)


class OfClusterPackage(Called):
    """A result of R's cluster package, whose summary has the same components."""

    _: KW_ONLY
    diss: Dissimilarity | None
    _is_summary: bool = False

    def summary(self) -> Self:
        """Return the summary, which has the same components and prints at length, as R's does."""
        return self._with(_is_summary=True)

    def _own_lines(self, limit: Limit) -> list[str]:
        raise NotImplementedError

    def _summary_lines(self, limit: Limit) -> list[str]:
        raise NotImplementedError

    def _lines(self, limit: Limit) -> list[str]:
        lines = self._summary_lines(limit) if self._is_summary else self._own_lines(limit)
        if self._is_summary and self.diss is not None:
            lines += ["", *self.diss.summary()._lines(limit)]
        return [*lines, "", "Available components:", *self._component_lines()]

    def _classes(self) -> tuple[str, ...]:
        return (f"summary.{self._r_class[0]}",) if self._is_summary else super()._classes()


class PartitionOfClusterPackage(OfClusterPackage, Partition):
    """A result of `pam`, `clara` or `fanny`, which holds its silhouette."""

    @property
    def clustering(self) -> LabelVector:
        """R's full name for `cluster`, which its partial matching allows."""
        return self.cluster

    def _cluster_width_lines(self, silinfo: SilhouetteInfo, limit: Limit) -> list[str]:
        averages = number_vector(silinfo._averages(), limit=limit)
        return ["Average silhouette width per cluster:", *averages]

    def _silhouette_lines(self, limit: Limit) -> list[str]:
        if self.silinfo is None:
            return []
        return [
            *("", "Silhouette plot information:"),
            *self.silinfo._silhouette._matrix_lines(limit),
            *self._cluster_width_lines(self.silinfo, limit),
            "Average silhouette width of total data set:",
            *number_vector(np.array([self.silinfo.avg_width])),
        ]


class MedoidPartition(PartitionOfClusterPackage):
    """A partition around medoids."""

    _predicts_without_rows = True

    _medoid_rows: Names
    _cluster_facts: dict[str, Any]
    _model: MedoidModel | None
    medoid_indices: Ints

    @component
    def clusinfo(self) -> pd.DataFrame:
        """Sizes and distances, by cluster."""
        return frame(self._cluster_facts, cluster_index(self.medoid_indices.size))

    @component
    def data(self) -> pd.DataFrame | None:
        """The numbers that were clustered, standardised if they were; None if not kept."""
        return kept_data(self._data, None if self._model is None else self._model.scaling)

    def _cluster_sizes(self) -> Any:
        return self._cluster_facts["size"]

    def _predict(self, newdata: Any) -> LabelVector:
        return self._measurable().predict(newdata, self._precedence())

    def _nearest(self, newdata: Any, m: int) -> Nearest:
        return self._measurable().nearest(newdata, self._precedence(), m)

    def _nearest_rows(self, data: Any, m: int) -> pd.DataFrame:
        return self._measurable().nearest_rows(data, self._precedence(), m)

    def _measurable(self) -> MedoidModel:
        if self._model is None:
            raise ValueError("a fit made from dissimilarities has no medoid rows to predict from")
        return self._model

    def _notes(self) -> dict[str, Any]:
        own = {"model": self._model, "medoid_rows": self._medoid_rows}
        return super()._notes() | own

    def _without_rows(self) -> Self:
        if self._model is None:
            raise ValueError("rows=False keeps what predict needs, but a fit of distances has none")
        return super()._without_rows()._with(diss=None)

    def _precedence(self) -> Ints:
        """Return the clusters, from 0, in the order in which they win ties."""
        raise NotImplementedError

    @property
    def _medoids_in_r(self) -> RValue:
        medoids = self.medoids  # type: ignore[attr-defined]
        if self._model is None or medoids is None:
            return NULL if medoids is None else called(self._medoid_rows)
        kind = "integer" if self._model.is_integer else "double"
        return matrix_named(medoids, self._medoid_rows.in_r, kind)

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


def kept_data(table: Any, scaling: Scaling | None) -> Any:
    """Return the `data` component of the cluster package's results."""
    data = table.to_frame() if isinstance(table, Table) else table
    if data is not None and scaling is not None:
        data.attrs = {
            "scaled:center": scaling.center.tolist(),
            "scaled:scale": scaling.scale.tolist(),
        }
    return data
