"""The result of `dbscan`."""

from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.density.k_nearest import nearest_rows
from rcluster._algorithms.kmeans.distinct import distinct_rows
from rcluster._inputs.names import LabelVector, matching
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_complete
from rcluster._printing.matrices import number_matrix
from rcluster._printing.numbers import format_number
from rcluster._printing.vectors import Limit, number_vector
from rcluster._r_objects.conversion import as_r, integers
from rcluster._results.base import InR, component
from rcluster._results.partition import NOISE, Partition
from rcluster._runtime.arrays import Bools, Ints, frozen
from rcluster._runtime.conditions import DiffersFromR, RWarning, warn, warn_of_repair
from rcluster._runtime.options import settings

_CLUSTER, _EPS = InR("cluster", integers, "_labels"), InR("eps")


class Dbscan(Partition):
    """Clusters of dense rows, with the label 0 for noise.

    It prints, predicts and goes to R as the dbscan package's result, or as fpc's if it was asked
    for with fpc's keywords.

    Attributes
    ----------
    eps, minPts : float
    metric : str
    borderPoints : bool

    Examples
    --------
    >>> fit = rc.dbscan([0, 1, 2, 3, 9], eps=1, minPts=3)
    >>> fit.cluster, fit.isseed
    (array([1, 1, 1, 1, 0]), array([False,  True,  True, False, False]))
    """

    _r_class = ("dbscan_fast", "dbscan")
    _components = (_CLUSTER, _EPS, *map(InR, ("minPts", "metric", "borderPoints")))

    _is_core: Bools
    eps: float
    minPts: float
    metric: str
    borderPoints: bool
    _is_fpcs: bool
    _shows_seeds: bool

    @component
    def isseed(self) -> pd.Series | Bools:
        """Whether each row is core: it has at least `minPts` neighbours, itself included."""
        return self._rows.carrying(self._is_core, "isseed")

    @property
    def MinPts(self) -> float:
        """The name that fpc gives to `minPts`."""
        return self.minPts

    def predict(self, newdata: Any = None, data: Any = None) -> LabelVector:  # type: ignore[override]
        """Give new rows the label of the nearest clustered row within `eps`, or else 0.

        Parameters
        ----------
        newdata : array-like of shape (m, n_variables)
            Columns are matched by name if both have names. For fpc's result, only core rows count.
        data : array-like of shape (n, n_variables), optional
            The rows that were clustered; needed only if the fit was made from distances.

        Returns
        -------
        pandas.Series or ndarray
        """
        if newdata is None:
            return self.cluster
        if self._data is None and data is None:
            raise ValueError("this fit was made from distances, so pass its rows as 'data'")
        table = self._data if isinstance(self._data, Table) else read_table(data, "data")
        if table.n != len(self._rows):
            raise ValueError(f"'data' has {table.n} rows, but the fit {len(self._rows)}")
        if data is not None and self._is_fpcs and _is_table(newdata, table):
            newdata = data  # fpc's order of the two
        order = matching(table.rows, self._rows, "'data' and the rows of the fit")
        check_complete(
            new := read_table(newdata, "newdata", like=table.schema), "newdata", squared=False
        )
        if self.metric not in ("euclidean", "unknown") and not self._is_fpcs:
            warn(
                "dbscan used non-Euclidean distances, predict assigns new points using Euclidean "
                "distances!",
                RWarning,
            )
        scaling = self._measure and self._measure.scaling
        if scaling is None:
            return new.rows.carrying(self._nearest_labels(table.variables[:, order], new.variables))
        known, queries = np.array(table.variables), np.array(new.variables)
        as_in_r = self._nearest_labels(known, queries)
        scaling.apply(known)
        scaling.apply(queries)
        right = self._nearest_labels(known, queries)
        if not settings.r_faults and not np.array_equal(right, as_in_r):
            warn_of_repair("The new rows are scaled as the fit's were; R measures them unscaled.")
        return new.rows.carrying(as_in_r if settings.r_faults else right)

    def _nearest_labels(self, known: Any, queries: Any) -> Ints:
        eligible = np.flatnonzero(self._is_core if self._is_fpcs else self._labels != NOISE)
        if eligible.size == 0:
            return np.zeros(queries.shape[1], np.int64)
        rows = frozen(np.ascontiguousarray(known.T[eligible] + 0.0))
        distinct = distinct_rows(rows)
        squares, found = nearest_rows(
            rows[distinct], queries.T, min(1 + self._is_fpcs, distinct.size)
        )
        labels = self._labels[eligible[distinct[found]]]
        is_near = np.sqrt(squares) <= self.eps if self._is_fpcs else squares <= self.eps * self.eps
        if (
            tied := is_near[:, 0]
            & (squares[:, 0] == squares[:, -1])
            & (labels[:, 0] != labels[:, -1])
        ).any():
            warn(
                f"{tied.sum()} new rows are as near to two clusters, and take the first; R draws "
                "lots.",
                DiffersFromR,
            )
        return np.where(is_near[:, 0], labels[:, 0], NOISE)

    def _listed(self) -> list[InR]:
        if not self._is_fpcs:
            return list(self._components)
        seeds = [InR("isseed", as_r, "_is_core")] if self._has_seeds else []
        return [_CLUSTER, _EPS, InR("MinPts"), *seeds]

    def _classes(self) -> tuple[str, ...]:
        return self._r_class[self._is_fpcs :]

    @property
    def _has_seeds(self) -> bool:
        return self._shows_seeds and self.nbclust > 0

    def _lines(self, limit: Limit) -> list[str]:
        n, counts = len(self._rows), np.bincount(self._labels)
        present = np.flatnonzero(counts)
        table = ["", *number_vector(counts[present], present.tolist(), limit)]
        if not self._is_fpcs:
            eps, least = (format_number(number, 15) for number in (self.eps, self.minPts))
            return [
                f"DBSCAN clustering for {n} objects.",
                f"Parameters: eps = {eps}, minPts = {least}",
                f"Using {self.metric} distances and borderpoints = "
                f"{str(self.borderPoints).upper()}",
                f"The clustering contains {self.nbclust} cluster(s) and {counts[NOISE]} noise "
                "points.",
                *table,
                *("", "Available fields: cluster, eps, minPts, metric, borderPoints"),
            ]
        if self._has_seeds:
            seeds = np.bincount(self._labels[self._is_core], minlength=counts.size)
            rows = {"border": counts - seeds, "seed": seeds, "total": counts}
            rows = {name: row[present] for name, row in rows.items() if row.any()}
            table = number_matrix(
                list(np.transpose([*rows.values()])), rows, present.tolist(), limit
            )
        return [
            f"dbscan Pts={n} MinPts={format_number(self.minPts)} eps={format_number(self.eps)}",
            *table,
        ]


def _is_table(given: Any, table: Table) -> bool:
    return np.array_equal(read_table(given, "data").variables, table.variables)
