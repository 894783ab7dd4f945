"""The result of `prcomp`, and its summary."""

from typing import Any, Self, overload

import numpy as np
import pandas as pd

from rcluster._algorithms.components import Decomposition
from rcluster._inputs.names import Names
from rcluster._inputs.table import read_table
from rcluster._printing.matrices import number_matrix
from rcluster._printing.numbers import round_like_r
from rcluster._printing.vectors import Limit, number_vector
from rcluster._r_objects.conversion import matrix
from rcluster._r_objects.plain import dimension_names
from rcluster._r_objects.saved import Saved
from rcluster._results.base import InR, Result, component, series
from rcluster._results.components import Components, dimensions
from rcluster._runtime.arrays import Floats

_IMPORTANCE = ("Standard deviation", "Proportion of Variance", "Cumulative Proportion")


class Prcomp(Components):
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

    _r_class = ("prcomp",)
    _components = (
        InR("sdev"),
        InR("rotation", matrix),
        *map(InR, ("center", "scale")),
        InR("x", matrix, "_score_frame", when=lambda pca: pca._scores is not None),
    )

    sdev: Floats
    _rotation: Floats
    _center: Floats | None
    _scale: Floats | None
    _scores: Floats | None
    _whole: tuple[Floats, Floats] | None  # `spreads` and `squares`, if some components were dropped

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

    @overload
    def predict(self, newdata: pd.DataFrame | pd.Series) -> pd.DataFrame: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, newdata: object) -> Floats: ...
    def predict(self, newdata: Any) -> Any:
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

    def _notes(self) -> dict[str, Any]:
        return {"rows": self._rows, "schema": self._schema, "whole": self._whole}

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        rotation = saved.numbers("rotation", None, None)
        p, k = rotation.shape
        center, scale = (
            saved.numbers(n, p) if saved[n].kind != "logical" else None for n in ("center", "scale")
        )
        scores = saved.numbers("x", None, k) if "x" in saved else None
        rows = saved.rows(0 if scores is None else len(scores), dimension_names(saved["x"])[0])
        schema = saved.schema(p, dimension_names(saved["rotation"])[0])
        return cls(
            rows,
            schema,
            saved.numbers("sdev", None),
            rotation,
            center,
            scale,
            scores,
            saved.notes.get("whole"),
        )

    def _without_rows(self) -> Self:
        return self._with(
            _scores=None,
            _whole=self._whole and (self._whole[0], np.empty(0)),
            _rows=Names.numbered(0),
        )

    def _decomposition(self) -> Decomposition:
        variances, vectors, scores = self.sdev**2, self._rotation, self._scores
        if vectors.shape[1] < variances.size:
            return Decomposition(variances, vectors, scores, *(self._whole or (None, None)))
        squares = None if scores is None else np.square(scores).sum(axis=1)
        return Decomposition(variances, vectors, scores, np.sqrt(vectors**2 @ variances), squares)

    @property
    def _variables(self) -> pd.Index:
        return self._schema.names.index

    @property
    def _names(self) -> pd.Index:
        return dimensions("PC", self._rotation.shape[1])

    @property
    def _score_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.x, columns=self._names)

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
            *number_matrix(list(self._rotation.T), names, dimensions("PC", k), limit),
        ]


class PrcompSummary(Result):
    """The summary of a `Prcomp` or a `Princomp`.

    Examples
    --------
    >>> rc.prcomp(rc.data("USArrests"), scale_=True).summary().importance["PC1"].round(2).tolist()
    [1.57, 0.62, 0.62]
    """

    _importance: Floats
    _kept: int
    _prefix: str = "PC"
    _digits: int = 4

    @component
    def importance(self) -> pd.DataFrame:
        """The standard deviations and shares of the variance; for `prcomp`, to five decimals."""
        names = dimensions(self._prefix, self._importance.shape[1])
        return pd.DataFrame(self._importance, _IMPORTANCE, names, copy=False)

    def _lines(self, limit: Limit) -> list[str]:
        p, k = self._importance.shape[1], self._kept
        which = f"first k={k} (out of {p}) " if k < p else ""
        columns, names = list(self._importance.T[:k]), dimensions(self._prefix, k)
        return [
            f"Importance of {which}components:",
            *number_matrix(columns, _IMPORTANCE, names, limit, nan="NaN", digits=self._digits),
        ]
