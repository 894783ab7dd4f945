"""The result of `fanny`."""

from typing import Any, Self

import numpy as np
import pandas as pd

from rcluster._algorithms.scaling import Scaling
from rcluster._printing.matrices import number_matrix
from rcluster._printing.vectors import Limit, number_vector
from rcluster._r_objects.conversion import matrix_named
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import RValue
from rcluster._results.base import CALL, InR, cluster_index, component
from rcluster._results.dissimilarity import distances_in
from rcluster._results.medoid_partition import (
    CLUSTERING,
    DATA,
    PartitionOfClusterPackage,
    kept_data,
)
from rcluster._results.partition import partition_fields
from rcluster._results.saved_medoids import scaling_in
from rcluster._results.silhouette import silinfo_in
from rcluster._runtime.arrays import Floats


class Fanny(PartitionOfClusterPackage):
    """A fuzzy partition, with the components of R's ``fanny.object``.

    `cluster` holds each row's cluster of largest membership.

    Attributes
    ----------
    memb_exp : float
        The exponent of the memberships.
    diss : Dissimilarity or None
        The dissimilarities, if they were kept.

    Examples
    --------
    >>> rc.fanny([1, 2, 3, 11, 12, 13], 2).membership[:, 0].round(2)
    array([0.95, 0.98, 0.94, 0.06, 0.02, 0.05])
    """

    _r_class = ("fanny", "partition")
    _components = (
        InR("membership", source="_membership_in_r"),
        *(InR("coeff"), InR("memb.exp"), CLUSTERING),
        *map(InR, ("k.crisp", "objective", "convergence", "diss")),
        *(CALL, InR("silinfo", when=lambda fit: fit.silinfo), DATA),
    )

    _membership: Floats
    _dunn: float
    _objective: float
    _tolerance: float
    _iterations: int
    _limit: int
    _scaling: Scaling | None
    memb_exp: float

    @component
    def membership(self) -> pd.DataFrame | Floats:
        """Each row's share in each cluster: a frame, by label, if the input has an index."""
        return self._rows.carrying(
            self._membership, columns=cluster_index(self._membership.shape[1])
        )

    @property
    def coeff(self) -> pd.Series:
        """Dunn's partition coefficient, and that normalised: 0 for total fuzziness, 1 for none."""
        k = self._membership.shape[1]
        normalised = (k * self._dunn - 1) / (k - 1) if k > 1 else np.nan
        return pd.Series([self._dunn, normalised], ["dunn_coeff", "normalized"])

    @property
    def k_crisp(self) -> int:
        """The number of clusters in which some row has its largest membership."""
        return self.nbclust

    @property
    def objective(self) -> pd.Series:
        """The ``objective`` that was minimised, and the ``tolerance``."""
        return pd.Series([self._objective, self._tolerance], ["objective", "tolerance"])

    @property
    def convergence(self) -> pd.Series:
        """The ``iterations`` (-1 if they ran out), whether it ``converged``, and ``maxit``."""
        facts = self._iterations, int(self._iterations > 0), self._limit
        return pd.Series(facts, ["iterations", "converged", "maxit"])

    @component
    def data(self) -> pd.DataFrame | None:
        """The numbers that were clustered, standardised if they were; None if not kept."""
        return kept_data(self._data, self._scaling)

    @property
    def _membership_in_r(self) -> RValue:
        return matrix_named(pd.DataFrame(self._membership), self._rows.in_r)

    def _notes(self) -> dict[str, Any]:
        return super()._notes() | {"scaling": self._scaling}

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        memberships, call = saved.numbers("membership", None, None), saved.call("fanny")
        fields = partition_fields(saved, "clustering", memberships.shape[1], call)
        rows, data = fields["_rows"], fields["_data"]
        objective, tolerance = saved.numbers("objective", 2).tolist()
        iterations, _, limit = saved.integers("convergence", 3).tolist()
        return cls(
            **fields,
            _silinfo=silinfo_in(saved, rows, call),
            _call=call,
            diss=distances_in(saved, "diss", rows),
            _is_summary="summary.fanny" in saved.value.classes,
            _membership=saved.numbers("membership", len(rows), None),
            _dunn=saved.numbers("coeff", 2)[0].item(),
            _objective=objective,
            _tolerance=tolerance,
            _iterations=iterations,
            _limit=limit,
            _scaling=saved.notes.get("scaling", data and scaling_in(saved, data)),
            memb_exp=saved.number("memb.exp"),
        )

    def _own_lines(self, limit: Limit) -> list[str]:
        facts = {
            "m.ship.expon.": self.memb_exp,
            **self.objective,
            **self.convergence,
            "n": len(self._rows),
        }
        cells = [f"{value:8.7g}" for value in facts.values()]
        width, k = max(map(len, cells)), self._membership.shape[1]
        percentages = list(np.rint(100 * self._membership).T)
        return [
            "Fuzzy Clustering object of class 'fanny' :" + " " * (14 + width),
            *(f"{name:<13} {cell:<{width}}" for name, cell in zip(facts, cells, strict=True)),
            "Membership coefficients (in %, rounded):",
            *number_matrix(percentages, self._rows.in_r, None, limit),
            "Fuzzyness coefficients:",
            *number_vector(self.coeff.to_numpy(), self.coeff.index, nan="NaN"),
            "Closest hard clustering:",
            *number_vector(self._labels, self._rows.in_r, limit),
            *([f"k_crisp (= {self.k_crisp}) < k !!"] if self.k_crisp < k else []),
        ]

    def _summary_lines(self, limit: Limit) -> list[str]:
        return self._own_lines(limit) + self._silhouette_lines(limit)
