"""Trees: the results of `hclust`, `agnes` and `diana`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rcluster._algorithms.scaling import Scaling
from rcluster._algorithms.trees.layout import banner_coefficient, child_nodes, spans
from rcluster._inputs.arguments import real_number
from rcluster._inputs.names import Names
from rcluster._inputs.table import Table
from rcluster._printing.calls import Call
from rcluster._printing.matrices import number_matrix
from rcluster._printing.numbers import format_number
from rcluster._printing.summaries import six_number_lines
from rcluster._printing.vectors import Limit, number_vector, string_vector
from rcluster._rbase.quantiles import six_numbers
from rcluster._results.base import Result, component
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.partition import LongForm, closing_lines, kept_data
from rcluster._runtime.arrays import Floats, Ints

if TYPE_CHECKING:
    from plotnine import ggplot

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class Tree(Result):
    """A hierarchy of n objects.

    Attributes
    ----------
    merge : ndarray of shape (n - 1, 2)
        Row t joins two parts: -i is object i, and s is the cluster of row s, counting from 1.
    height : ndarray of shape (n - 1,)
        For `hclust`, of each row. For `agnes` and `diana`, between neighbours in `order`.
    order : ndarray of shape (n,)
        The objects from left to right, counting from 1.
    """

    merge: Ints
    height: Floats
    order: Ints
    _rows: Names
    _call: Call

    @property
    def call(self) -> str:
        """The call that made the tree, in R's syntax."""
        return str(self._call)

    def to_linkage(self) -> Floats:
        """Return the tree as the linkage matrix that SciPy and seaborn take."""
        first, _, stop = spans(self.merge, self.order - 1).T
        return np.column_stack([child_nodes(self.merge), self._as_hclust().height, stop - first])

    def plot(self, **options: Any) -> "ggplot":
        """Return the dendrogram of `fviz_dend`, which takes the `options`."""
        if options.get("h") is not None and options.get("k") is None:
            options["k"] = self._as_hclust()._groups_at(real_number("h", options.pop("h")))
        return self._figure("fviz_dend", **options)

    def _as_hclust(self) -> "Hclust":
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False)
class Hclust(Tree):
    """A tree with the components of R's ``hclust``, which adds `method` and `dist_method`.

    Examples
    --------
    >>> rc.hclust(rc.dist([0, 1, 5])).to_linkage()
    array([[0., 1., 1., 2.],
           [2., 3., 5., 3.]])
    """

    method: str | None
    dist_method: str | None

    @property
    def labels(self) -> pd.Index | None:
        """The objects' names, if they have any."""
        return self._rows.in_r

    def coef(self) -> float:
        """Return the agglomerative coefficient."""
        self._rising_heights()
        total = np.cumsum((self.merge < 0).sum(axis=1) * self.height, dtype=np.longdouble)[-1]
        with np.errstate(invalid="ignore"):
            return float(1 - np.float64(total) / self.height.max() / self.order.size)

    def _groups_at(self, h: Any) -> Any:
        """Return how many groups a cut at each height leaves."""
        if np.isnan(h).any():
            raise ValueError("'h' must not be missing")
        return self.order.size - self._rising_heights().searchsorted(h, "right")

    def _rising_heights(self) -> Floats:
        """Return the heights, of which tied ones may have been rounded out of order."""
        rising = np.maximum.accumulate(self.height)
        if (rising - self.height > _ROUNDING * np.abs(rising)).any():
            raise ValueError("the 'height' component of 'tree' is not sorted (increasingly)")
        return rising

    def _as_hclust(self) -> "Hclust":
        return self

    def _lines(self, limit: Limit) -> list[str]:
        facts = {"Cluster method   ": self.method or "NA", "Distance         ": self.dist_method}
        shown = [f"{name}: {value} " for name, value in facts.items() if value is not None]
        call = "".join(self._call.wrapped())
        return ["", "Call:", call, "", *shown, f"Number of objects: {self.order.size} ", ""]


@dataclass(frozen=True, eq=False, repr=False)
class Twins(Tree):
    """What the results of `agnes` and `diana` share; `diss` holds the distances, if kept."""

    diss: Dissimilarity | None
    _table: Table | None
    _scaling: Scaling | None

    @property
    def order_lab(self) -> pd.Index | None:
        """The objects' names in `order`, if they have any."""
        return self._rows.index.take(self.order - 1) if self._rows.is_named else None

    @component
    def data(self) -> pd.DataFrame | None:
        """The numbers that were clustered, standardised if they were; None if not kept."""
        return kept_data(self._table, self._scaling)

    def coef(self) -> float:
        """Return the agglomerative or divisive coefficient."""
        return banner_coefficient(self.height)

    def summary(self) -> LongForm:
        """Return the tree's summary, which prints as R's does and has the same components."""
        return LongForm(self)

    def _as_hclust(self) -> Hclust:
        metric = None if self.diss is None else self.diss.Metric
        method = getattr(self, "method", None)
        return Hclust(
            self.merge, np.sort(self.height), self.order, self._rows, self._call, method, metric
        )

    def _optional_names(self) -> list[str]:
        return ["order.lab"] * self._rows.is_named + ["data"] * (self._table is not None)

    def _order_lines(self, limit: Limit) -> list[str]:
        if self.order_lab is None:
            return ["Order of objects:", *number_vector(self.order, limit=limit)]
        return ["Order of objects:", *string_vector(self.order_lab, quote=False, limit=limit)]

    def _merge_lines(self, limit: Limit) -> list[str]:
        return ["Merge:", *number_matrix(list(self.merge.T), None, None, limit)]

    def _height_lines(self, limit: Limit) -> list[str]:
        return ["Height:", *number_vector(self.height, limit=limit)]


@dataclass(frozen=True, eq=False, repr=False)
class Agnes(Twins):
    """A tree with the components of R's ``agnes.object``.

    Examples
    --------
    >>> rc.agnes([0, 5, 1]).order
    array([1, 3, 2])
    """

    method: str

    @property
    def ac(self) -> float:
        """The agglomerative coefficient: near 1 if the objects join early."""
        return self.coef()

    def _component_names(self) -> list[str]:
        return ["order", "height", "ac", "merge", "diss", "call", "method", *self._optional_names()]

    def _opening_lines(self, limit: Limit) -> list[str]:
        return [f"Agglomerative coefficient:  {format_number(self.ac)} ", *self._order_lines(limit)]

    def _lines(self, limit: Limit) -> list[str]:
        return [
            f"Call:\t {self.call} ",
            *self._opening_lines(limit),
            "Height (summary):",
            *six_number_lines(six_numbers(self.height)),
            *closing_lines(self._component_names()),
        ]

    def _summary_lines(self, limit: Limit) -> list[str]:
        return [
            "Object of class 'agnes' from call:",
            f" {self.call} ",
            *self._opening_lines(limit),
            *self._merge_lines(limit),
            *self._height_lines(limit),
        ]


@dataclass(frozen=True, eq=False, repr=False)
class Diana(Twins):
    """A tree with the components of R's ``diana.object``.

    Examples
    --------
    >>> rc.diana([0, 5, 1]).height
    array([1., 5.])
    """

    @property
    def dc(self) -> float:
        """The divisive coefficient: near 1 if the objects are split off late."""
        return self.coef()

    def _component_names(self) -> list[str]:
        return ["order", "height", "dc", "merge", "diss", "call", *self._optional_names()]

    def _lines(self, limit: Limit) -> list[str]:
        return [*self._summary_lines(limit), *closing_lines(self._component_names())]

    def _summary_lines(self, limit: Limit) -> list[str]:
        return [
            *self._merge_lines(limit),
            *self._order_lines(limit),
            *self._height_lines(limit),
            "Divisive coefficient:",
            *number_vector(np.array([self.dc]), nan="NaN"),
        ]
