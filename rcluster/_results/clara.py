"""The result of `clara`."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from rcluster._inputs.names import Names
from rcluster._printing.matrices import number_matrix
from rcluster._printing.numbers import format_number
from rcluster._printing.vectors import Limit, integer_digest, number_vector, string_vector
from rcluster._r_objects.conversion import called, matrix
from rcluster._r_objects.saved import Saved, places_among
from rcluster._results.base import CALL, LAZY, NOT_SAVED, InR, component, label_lines, size_list
from rcluster._results.dissimilarity import distances_in
from rcluster._results.medoid_partition import CLUSTERING, DATA, MEDOIDS, MedoidPartition
from rcluster._results.saved_medoids import medoid_fields
from rcluster._results.silhouette import silinfo_in
from rcluster._runtime.arrays import Ints, frozen

_FACTS = ("size", "max_diss", "av_diss", "isolation")


class Clara(MedoidPartition):
    """A partition found by `clara`, with the components of R's ``clara.object``.

    Attributes
    ----------
    objective : float
        The mean distance from all rows to their medoids.
    medoid_indices : ndarray of shape (k,)
        The medoids' positions counting from 0, for ``iloc``.
    diss : Dissimilarity
        The distances within the best sample.

    Examples
    --------
    >>> rc.clara(rc.data("ruspini"), 4).clusinfo["size"].astype(int).tolist()
    [20, 23, 17, 15]
    """

    _r_class = ("clara", "partition")
    _components = (
        InR("sample", called, "_sample"),
        MEDOIDS,
        *(InR("i.med"), CLUSTERING, InR("objective")),
        InR("clusinfo", matrix),
        InR("diss"),
        CALL,
        InR("silinfo", when=lambda fit: fit.nbclust > 1),
        DATA,
    )

    _sample: Names
    _shows_medoids: bool
    objective: float

    @component
    def sample(self) -> pd.Index | Ints:
        """The best sample: the input's index values, or without an index its positions from 0."""
        index = self._sample.index
        return index if self._sample.is_labelled else frozen(index.to_numpy())

    @component
    def medoids(self) -> pd.DataFrame | None:
        """The medoids' rows, unstandardised; None if ``medoids_x`` was False."""
        return self._medoid_frame(self._model) if self._model and self._shows_medoids else None

    @property
    def i_med(self) -> Ints:
        """The medoids' positions counting from 1, as in R."""
        return frozen(self.medoid_indices + 1)

    def _notes(self) -> dict[str, Any]:
        return super()._notes() | {"sample": self._sample}

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        fields = medoid_fields(saved, "clara", "i.med", _FACTS)
        rows, sample = fields["_rows"], saved.notes.get("sample")
        if sample is None:
            sample = rows.take(places_among(rows, list(saved["sample"].data)))
        return cls(
            **fields,
            _silinfo=silinfo_in(saved, rows if fields["_extras"] else sample, fields["_call"]),
            diss=distances_in(saved, "diss", replace(sample, chosen=np.arange(len(sample)))),
            _sample=sample,
            _shows_medoids="medoids" in saved,
            objective=saved.number("objective"),
        )

    def _precedence(self) -> Ints:
        return np.arange(self.medoid_indices.size)

    def _own_lines(self, limit: Limit) -> list[str]:
        is_lazy = not isinstance(self._labels, np.ndarray)
        absent = NOT_SAVED if self._labels is None else LAZY
        digest, *names = (
            [f" {absent}"] if is_lazy else integer_digest(self._labels, self._rows.in_r)
        )
        sizes = size_list(self._cluster_facts["size"] * 1.0, " ", limit)
        return [
            f"Call:\t {self.call} ",
            *self._medoid_lines(limit),
            f"Objective function:\t {format_number(self.objective)}",
            f"Clustering vector: \t{digest}",
            *names,
            f"Cluster sizes:\t    \t {sizes} ",
            *self._sample_lines(limit),
        ]

    def _summary_lines(self, limit: Limit) -> list[str]:
        averages, widths = [], []
        if self.silinfo is not None:
            overall = format_number(self.silinfo.avg_width)
            averages = self._cluster_width_lines(self.silinfo, limit)
            averages.append(f"Average silhouette width of best sample: {overall} ")
            widths = ["", "Silhouette plot information for best sample:"]
            widths += self.silinfo._silhouette._matrix_lines(limit)
        return [
            "Object of class 'clara' from call:",
            f" {self.call} ",
            *self._medoid_lines(limit),
            f"Objective function:\t  {format_number(self.objective)} ",
            *self._clusinfo_lines(limit),
            *averages,
            "",
            *self._sample_lines(limit),
            *label_lines(self._labels, self._rows, limit),
            *widths,
        ]

    def _medoid_lines(self, limit: Limit) -> list[str]:
        if self._model is None or not self._shows_medoids:
            return ["Medoids:", "NULL"]
        columns = self._medoid_columns(self._model)
        headers = self._model.schema.names.in_r
        return ["Medoids:", *number_matrix(columns, self._medoid_rows.in_r, headers, limit)]

    def _sample_lines(self, limit: Limit) -> list[str]:
        shown = self._sample.or_numbers
        if self._sample.is_named:
            return ["Best sample:", *string_vector(shown, quote=False, limit=limit)]
        return ["Best sample:", *number_vector(shown.to_numpy(), limit=limit)]
