"""The result of `prcomp`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rcluster._inputs.names import Names
from rcluster._inputs.table import Schema, read_table
from rcluster._printing.matrices import number_matrix
from rcluster._printing.numbers import round_like_r
from rcluster._printing.vectors import Limit, number_vector
from rcluster._results.base import Result, component, series
from rcluster._runtime.arrays import Floats

if TYPE_CHECKING:
    from plotnine import ggplot

_IMPORTANCE = ("Standard deviation", "Proportion of Variance", "Cumulative Proportion")


def _component_names(count: int) -> pd.Index:
    return pd.Index([f"PC{number}" for number in range(1, count + 1)])


@dataclass(frozen=True, eq=False, repr=False)
class Prcomp(Result):
    """Principal components, under the names of R's ``prcomp``.

    Attributes
    ----------
    sdev : ndarray
        The standard deviation of every component, also of those that were not kept.

    Examples
    --------
    >>> rc.prcomp(rc.data("USArrests"), rank_=2).x.shape
    (50, 2)
    """

    sdev: Floats
    _rotation: Floats
    _center: Floats | None
    _scale: Floats | None
    _scores: Floats | None
    _rows: Names
    _schema: Schema

    @component
    def rotation(self) -> pd.DataFrame:
        """The loadings: a row for each variable, and a column for each component."""
        return pd.DataFrame(self._rotation, self._variables, self._names, copy=False)

    @component
    def center(self) -> pd.Series | bool:
        """What was subtracted from each variable, or False."""
        return False if self._center is None else series(self._center, self._variables)

    @component
    def scale(self) -> pd.Series | bool:
        """What each variable was divided by, or False."""
        return False if self._scale is None else series(self._scale, self._variables)

    @component
    def x(self) -> pd.DataFrame | Floats | None:
        """The rows' scores: a frame if the input has an index. None without ``retx``."""
        return None if self._scores is None else self._by_component(self._scores, self._rows)

    def predict(self, newdata: Any) -> pd.DataFrame | Floats:
        """Return the scores of new rows, whose columns are matched by name if both have names."""
        table = read_table(newdata, "newdata", like=self._schema)
        rows = table.variables.T - (0 if self._center is None else self._center)
        rows /= 1 if self._scale is None else self._scale
        return self._by_component(rows @ self._rotation, table.rows)

    def summary(self) -> "PrcompSummary":
        """Return each component's share of the variance."""
        with np.errstate(invalid="ignore"):
            shares = self.sdev**2 / (self.sdev**2).sum()
        rounded = [[round_like_r(share, 5) for share in row] for row in (shares, shares.cumsum())]
        return PrcompSummary(np.vstack([self.sdev, *rounded]), self._rotation.shape[1])

    def plot(self, **options: Any) -> "ggplot":
        """Return the scree plot of `fviz_eig`, which takes the `options`."""
        return self._figure("fviz_eig", **options)

    @property
    def _variables(self) -> pd.Index:
        return self._schema.names.index

    @property
    def _names(self) -> pd.Index:
        return _component_names(self._rotation.shape[1])

    def _by_component(self, scores: Floats, rows: Names) -> Any:
        return rows.carrying(scores, columns=self._names)

    def _lines(self, limit: Limit) -> list[str]:
        p, k = self._rotation.shape
        names = self._schema.names.in_r
        return [
            f"Standard deviations (1, .., p={self.sdev.size}):",
            *number_vector(self.sdev, limit=limit),
            "",
            f"Rotation (n x k) = ({p} x {k}):",
            *number_matrix(list(self._rotation.T), names, _component_names(k), limit),
        ]


@dataclass(frozen=True, eq=False, repr=False)
class PrcompSummary(Result):
    """The summary of a `Prcomp`."""

    _importance: Floats
    _kept: int

    @component
    def importance(self) -> pd.DataFrame:
        """The standard deviations, and the shares of the variance to five decimals."""
        names = _component_names(self._importance.shape[1])
        return pd.DataFrame(self._importance, _IMPORTANCE, names, copy=False)

    def _lines(self, limit: Limit) -> list[str]:
        p, k = self._importance.shape[1], self._kept
        which = f"first k={k} (out of {p}) " if k < p else ""
        columns, names = list(self._importance.T[:k]), _component_names(k)
        return [
            f"Importance of {which}components:",
            *number_matrix(columns, _IMPORTANCE, names, limit, nan="NaN", digits=4),
        ]
