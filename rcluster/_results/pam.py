"""The result of `pam`."""

from typing import Self

import numpy as np
import pandas as pd

from rcluster._printing.matrices import cell_matrix, number_matrix
from rcluster._printing.strings import encode
from rcluster._printing.vectors import Limit, number_vector, string_vector
from rcluster._r_objects.conversion import by_cluster, matrix
from rcluster._r_objects.saved import Saved
from rcluster._results.base import CALL, InR, cluster_index, component, label_lines, series
from rcluster._results.dissimilarity import distances_in
from rcluster._results.medoid_partition import CLUSTERING, DATA, MEDOIDS, MedoidPartition
from rcluster._results.saved_medoids import medoid_fields
from rcluster._results.silhouette import silinfo_in
from rcluster._runtime.arrays import Floats, Ints, frozen

_ISOLATION = pd.CategoricalDtype(["no", "L", "L*"])
_FACTS = ("size", "max_diss", "av_diss", "diameter", "separation")
_STAGES = pd.Index(["build", "swap"])


class Pam(MedoidPartition):
    """A partition found by `pam`, with the components of R's ``pam.object``.

    Attributes
    ----------
    medoid_indices : ndarray of shape (k,)
        The medoids' positions counting from 0, for ``iloc``.
    diss : Dissimilarity or None
        The dissimilarities, if they were kept.

    Examples
    --------
    >>> rc.pam([0, 1, 2, 10, 11, 12], 2).predict([3, 9]).tolist()
    [1, 2]
    """

    _r_class = ("pam", "partition")
    _components = (
        MEDOIDS,
        *(InR("id.med"), CLUSTERING, InR("objective")),
        InR("isolation", by_cluster),
        InR("clusinfo", matrix),
        *map(InR, ("silinfo", "diss")),
        CALL,
        DATA,
    )

    _objective: Floats
    _isolation: Ints

    @component
    def medoids(self) -> pd.DataFrame | pd.Series:
        """The medoids' rows, unstandardised; from dissimilarities, their index values.

        If the input has no index, those are positions from 0.
        """
        if self._model is not None:
            return self._medoid_frame(self._model)
        names = self._medoid_rows.index
        return pd.Series(names.to_flat_index().array, cluster_index(len(names)))

    @property
    def id_med(self) -> Ints:
        """The medoids' positions counting from 1, as in R."""
        return frozen(self.medoid_indices + 1)

    @component
    def objective(self) -> pd.Series:
        """The mean distance to the nearest medoid after ``build`` and after ``swap``."""
        return series(self._objective, _STAGES)

    @component
    def isolation(self) -> pd.Series:
        """Whether each cluster is an L*-cluster, only an L-cluster, or neither ("no")."""
        levels = pd.Categorical.from_codes(self._isolation, dtype=_ISOLATION, validate=False)
        return pd.Series(levels, cluster_index(len(levels)), copy=False)

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        fields = medoid_fields(saved, "pam", "id.med", _FACTS)
        rows, k = fields["_rows"], fields["medoid_indices"].size
        return cls(
            **fields,
            _silinfo=silinfo_in(saved, rows, fields["_call"]),
            diss=distances_in(saved, "diss", rows),
            _objective=saved.numbers("objective", 2),
            _isolation=saved.integers("isolation", k, within=range(1, 4)).astype(np.int8) - 1,
        )

    def _precedence(self) -> Ints:
        return np.argsort(self.medoid_indices)

    def _summary_lines(self, limit: Limit) -> list[str]:
        lines = [*self._own_lines(limit), "", *self._clusinfo_lines(limit)]
        lines += ["", "Isolated clusters:"]
        for code, level in ((1, "L"), (2, "L*")):
            clusters = np.flatnonzero(self._isolation == code) + 1
            first, *rest = string_vector(clusters.tolist(), quote=False, limit=limit)
            lines += [f" {level}-clusters: {first}", *rest]
        return lines + self._silhouette_lines(limit)

    def _own_lines(self, limit: Limit) -> list[str]:
        return [
            "Medoids:",
            *self._medoid_lines(limit),
            *label_lines(self._labels, self._rows, limit),
            "Objective function:",
            *number_vector(self._objective, _STAGES),
        ]

    def _medoid_lines(self, limit: Limit) -> list[str]:
        ids, model = self.id_med, self._model
        if model is not None:
            names = model.schema.names.in_r
            headers = ["ID", *([""] * len(model.variables) if names is None else names)]
            columns = [ids if model.is_integer else ids * 1.0, *self._medoid_columns(model)]
            return number_matrix(columns, self._medoid_rows.in_r, headers, limit)
        if not self._rows.is_named:
            return number_matrix([ids, ids], None, ["ID", ""], limit)
        texts = [encode(column, quote=True) for column in (ids.tolist(), self.medoids)]
        shape = (ids.size, 2)
        return cell_matrix(lambda j, n: texts[j][:n], shape, None, ["ID", ""], limit, right=False)
