"""Dissimilarities between objects: R's classes ``dist`` and ``dissimilarity``."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from rcluster._inputs.held import Held
from rcluster._inputs.names import Names
from rcluster._printing.dissimilarities import triangle_lines
from rcluster._printing.numbers import signif
from rcluster._printing.summaries import six_number_lines
from rcluster._printing.vectors import Limit
from rcluster._r_objects.conversion import integers, six_number_table
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import NUMERIC_KINDS, RValue, numbers, strings
from rcluster._rbase.quantiles import SUMMARY_NAMES, six_numbers
from rcluster._results.base import InR, Plotted, Result, component, series
from rcluster._runtime.arrays import Floats
from rcluster._runtime.memory import require_memory

_NA_MESSAGE = "NA-values in the dissimilarity matrix !"


class Dissimilarity(Plotted):
    """The distances between all pairs of n objects.

    Attributes
    ----------
    values : ndarray of shape (n * (n - 1) / 2,)
        In R's order, which is also SciPy's condensed order. ``np.asarray(d)`` gives the same.
    method, p : str or None, float or None
        The method of `dist`, and the Minkowski power.
    Metric : str or None
        The metric, if a function of R's cluster package made the object.
    Types : tuple of str or None
        The letter of each variable's type, if `daisy` used Gower's coefficient.
    Diag, Upper : bool
        Whether the diagonal and the upper triangle are printed.

    Examples
    --------
    >>> rc.dist([0, 1, 5]).values
    array([1., 5., 4.])
    """

    _figure = "fviz_dist"
    _r_class = ("dist",)
    _components = (  # they are attributes in R
        InR("Size", integers),
        InR("Labels", strings),
        *(
            InR(name, when=lambda d: d.Metric in (None, "unspecified") or d.method)
            for name in ("Diag", "Upper")
        ),
        *map(InR, ("method", "p", "Metric")),
        InR("Types", strings),
        InR("NA.message", lambda _: strings([_NA_MESSAGE]), "Metric", lambda d: np.isnan(d).any()),
    )

    values: Floats
    _rows: Names
    method: str | None = None
    p: float | None = None
    Metric: str | None = None
    Diag: bool = False
    Upper: bool = False
    Types: tuple[str, ...] | None = None

    @property
    def index(self) -> pd.Index:
        """The index of the rows that were measured; positions from 0 if they had none."""
        return self._rows.index

    @property
    def Size(self) -> int:
        """The number of objects."""
        return len(self._rows)

    @property
    def Labels(self) -> pd.Index | None:
        """The objects' names, if they have any."""
        return self._rows.in_r

    def as_matrix(self) -> pd.DataFrame:
        """Return the symmetric n x n matrix, with `index` along both sides."""
        from scipy.spatial.distance import squareform

        n = self.Size
        require_memory(8 * n * n, f"a {n:,} x {n:,} matrix", "use .values, which is half the size")
        return pd.DataFrame(squareform(self.values), self.index, self.index, copy=False)

    def summary(self) -> "DissimilaritySummary":
        """Summarise the values as R's ``summary`` does."""
        missing = int(np.isnan(self.values).sum())
        return DissimilaritySummary(
            six_numbers(self.values), missing, self.Size, self.Metric, self.Types
        )

    def _to_r(self) -> RValue:
        classes = strings(["dist"] if self.Metric is None else ["dissimilarity", "dist"])
        return numbers(self.values).having(self._r_parts() | {"class": classes})

    def _notes(self) -> dict[str, Any]:
        return {"rows": self._rows}

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        n, values = int(saved.number("Size")), saved.value.data
        if saved.value.kind not in NUMERIC_KINDS or len(values) != n * (n - 1) // 2:
            raise ValueError(f"it does not hold the distances between {n} objects")
        labels, types = saved["Labels"].data, saved["Types"].data
        return cls(
            values,
            saved.rows(n, None if labels is None else list(labels)),
            **{name: saved.single(name) for name in ("method", "p", "Metric")},
            Diag=bool(saved.single("Diag")),
            Upper=bool(saved.single("Upper")),
            Types=None if types is None else tuple(types),
        )

    def _as_rows(self) -> Held:
        return Held(self.as_matrix().to_numpy(), self._rows, self._rows)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype, copy=copy)

    def __len__(self) -> int:
        return self.values.size

    def _lines(self, limit: Limit) -> list[str]:
        if self.Size < 2:
            triangle = ["dist(0)" if self.Metric is None else "dissimilarity(0)"]
        else:
            names = self._rows.or_numbers
            triangle = triangle_lines(self.values, names, self.Diag, self.Upper, limit)
        if self.Metric is None:
            return triangle
        return ["Dissimilarities :", *triangle, "", *_footer(self)]


class DissimilaritySummary(Result):
    """The summary of a `Dissimilarity`.

    Examples
    --------
    >>> float(rc.dist([0, 1, 5]).summary().summ["Median"])
    4.0
    """

    _numbers: Floats
    _missing: int
    Size: int
    Metric: str | None
    Types: tuple[str, ...] | None

    @property
    def n(self) -> int:
        """The number of dissimilarities."""
        return self.Size * (self.Size - 1) // 2

    @component
    def summ(self) -> pd.Series:
        """The extremes, quartiles and mean."""
        return series(self._numbers, pd.Index(SUMMARY_NAMES))

    def _to_r(self) -> RValue:
        return six_number_table(self.summ)

    def _lines(self, limit: Limit) -> list[str]:
        if self.Metric is None:
            return six_number_lines(self._numbers, self._missing)
        rounded = np.array([signif(number, 5) for number in self._numbers.tolist()])
        return [
            f"{self.n} dissimilarities, summarized :",
            *six_number_lines(rounded, self._missing),
            *_footer(self),
        ]


def _footer(d: Dissimilarity | DissimilaritySummary) -> list[str]:
    types = "" if d.Types is None else f";  Types = {', '.join(d.Types)} "
    return [f"Metric :  {d.Metric} {types}", f"Number of objects : {d.Size}"]


def distances_in(saved: Saved, name: str, rows: Names) -> Dissimilarity | None:
    """Return the component `name` of a saved fit, which is between its `rows`."""
    return Dissimilarity._from_r(Saved(saved[name], {"rows": rows})) if name in saved else None
