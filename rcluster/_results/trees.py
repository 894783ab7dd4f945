"""Trees: the results of `hclust`, `agnes` and `diana`."""

from dataclasses import KW_ONLY
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rcluster._algorithms.scaling import Scaling
from rcluster._algorithms.trees.layout import banner_coefficient, child_nodes, spans
from rcluster._inputs.arguments import real_number
from rcluster._inputs.names import LabelVector, Names
from rcluster._inputs.table import Table
from rcluster._printing.matrices import number_matrix
from rcluster._printing.numbers import format_number
from rcluster._printing.summaries import six_number_lines
from rcluster._printing.vectors import Limit, number_vector, string_vector
from rcluster._r_objects.conversion import integers
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import NULL, RValue, numbers, strings
from rcluster._rbase.quantiles import six_numbers
from rcluster._rbase.summation import sum_of
from rcluster._results.base import CALL, Called, InR, draw
from rcluster._results.dissimilarity import distances_in
from rcluster._results.gap import ClusGap
from rcluster._results.medoid_partition import DATA, OfClusterPackage, kept_data
from rcluster._results.partition import GAP_STAT, Partition, data_in_r, partition_fields
from rcluster._results.saved_medoids import scaling_in
from rcluster._results.silhouette import SilhouetteInfo, silinfo_in
from rcluster._runtime.arrays import Floats, Ints

if TYPE_CHECKING:
    from plotnine import ggplot

_ROUNDING = 1e-12
_OF_BASE_R = {"labels", "hang", "cex", "main", "sub", "xlab", "ylab", "axes"}
_ADDED_BY_HCUT = (
    InR("cluster"),
    InR("nbclust", integers),
    InR("silinfo", when=lambda tree: tree.nbclust > 1),
    InR("size", integers),
    InR("data", data_in_r),
    GAP_STAT,
)
_ORDER_LAB = InR("order.lab", strings, when=lambda tree: tree._rows.is_named)


class Tree(Called):
    """A hierarchy of n objects. One from `hcut` or `eclust` also holds a partition of them.

    Attributes
    ----------
    merge : ndarray of shape (n - 1, 2)
        Row t joins two parts: -i is object i, and s is the cluster of row s, counting from 1.
    height : ndarray of shape (n - 1,)
        For `hclust`, of each row. For `agnes` and `diana`, between neighbours in `order`.
    order : ndarray of shape (n,)
        The objects from left to right, counting from 1.

    Examples
    --------
    >>> tree = rc.hcut([0, 1, 5, 7], 2)
    >>> isinstance(tree, rc.Tree), tree.cluster
    (True, array([1, 1, 2, 2]))
    """

    merge: Ints
    height: Floats
    order: Ints
    _rows: Names
    _: KW_ONLY
    _cut: Partition | None = None

    @property
    def cluster(self) -> LabelVector:
        """Each row's cluster in the cut: a Series if the input has an index, else an array."""
        return self._partition.cluster

    @property
    def nbclust(self) -> int:
        """The number of clusters in the cut."""
        return self._partition.nbclust

    @property
    def size(self) -> pd.Series:
        """The number of rows in each cluster of the cut."""
        return self._partition.size

    @property
    def silinfo(self) -> SilhouetteInfo | None:
        """The silhouette of the cut, under the tree's distances; None for one cluster."""
        return self._partition.silinfo

    @property
    def gap_stat(self) -> ClusGap | None:
        """The gap statistic, if `eclust` chose the number of clusters by it."""
        return self._partition.gap_stat

    @property
    def data(self) -> pd.DataFrame | None:
        """The rows that were clustered, standardised if they were; None if not kept."""
        return None if self._cut is None else self._cut.data

    def to_linkage(self) -> Floats:
        """Return the tree as the linkage matrix that SciPy and seaborn take."""
        first, _, stop = spans(self.merge, self.order - 1).T
        return np.column_stack([child_nodes(self.merge), self._as_hclust().height, stop - first])

    def plot(self, **options: Any) -> "ggplot":
        """Return base R's figure of the tree, to which `rect_hclust` can be added.

        Parameters
        ----------
        **options
            Those of `pltree`: ``labels``, ``hang``, ``cex``, ``main``, ``sub``, ``xlab``, ``ylab``
            and ``axes``. Given any other, such as ``k``, the figure is that of `fviz_dend`.
        """
        if options.keys() <= _OF_BASE_R and (self._cut is None or options):
            return draw("pltree", self, **options)
        if options.get("h") is not None and options.get("k") is None:
            options["k"] = self._as_hclust()._groups_at(real_number("h", options.pop("h")))
        return draw("fviz_dend", self, **options)

    def _node_heights(self) -> Floats:
        """Return the heights of the leaves, and then of the rows of `merge`."""
        return np.r_[np.zeros(self.order.size), self._as_hclust().height]

    def _as_hclust(self) -> "Hclust":
        raise NotImplementedError

    @property
    def _partition(self) -> Partition:
        if self._cut is None:
            raise AttributeError("this tree has not been cut; use cutree(tree, k), or hcut(x, k)")
        return self._cut

    def _listed(self) -> list[InR]:
        return super()._listed() + self._present(_ADDED_BY_HCUT if self._cut else ())

    def _classes(self) -> tuple[str, ...]:
        return (*self._r_class, "hcut") if self._cut else self._r_class

    def _notes(self) -> dict[str, Any]:
        return {"rows": self._rows} if self._cut is None else self._cut._notes()


def _tree_fields(saved: Saved, function: str, names: list[Any] | None) -> dict[str, Any]:
    """Return the fields that all trees have, of one that was saved."""
    order, call = saved.integers("order", None), saved.call(function)
    n, cut = order.size, None
    merge = saved.integers("merge", n - 1, 2)
    each_once = np.array_equal(np.sort(merge, axis=None), np.r_[-n:0, 1 : n - 1])
    are_earlier = (merge.max(axis=1) <= np.arange(n - 1)).all()
    if not (each_once and are_earlier and sorted(order) == list(range(1, n + 1))):
        raise ValueError("its 'merge' and 'order' are not those of a tree")
    rows = saved.rows(n, names)
    if "cluster" in saved:
        fields = partition_fields(saved, "cluster", n, call, rows)
        cut = Partition(**fields, _silinfo=silinfo_in(saved, fields["_rows"], call))
    height = saved.numbers("height", n - 1)
    return {
        "merge": merge,
        "height": height,
        "order": order,
        "_rows": rows,
        "_call": call,
        "_cut": cut,
    }


class Hclust(Tree):
    """A tree with the components of R's ``hclust``, which adds `method` and `dist_method`.

    Examples
    --------
    >>> rc.hclust(rc.dist([0, 1, 5])).to_linkage()
    array([[0., 1., 1., 2.],
           [2., 3., 5., 3.]])
    """

    _r_class = ("hclust",)
    _components = (
        *map(InR, ("merge", "height", "order")),
        InR("labels", strings),
        InR("method"),
        CALL,
        InR("dist.method"),
    )

    method: str | None
    dist_method: str | None

    @property
    def labels(self) -> pd.Index | None:
        """The objects' names, if they have any."""
        return self._rows.in_r

    def coef(self) -> float:
        """Return the agglomerative coefficient."""
        self._rising_heights()
        total = sum_of((self.merge < 0).sum(axis=1) * self.height)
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

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        names = saved["labels"].data
        fields = _tree_fields(saved, "hclust", None if names is None else list(names))
        return cls(**fields, method=saved.single("method"), dist_method=saved.single("dist.method"))

    def _r_parts(self) -> dict[str, RValue]:
        parts = super()._r_parts()
        parts["method"] = numbers(np.nan, "logical") if parts["method"] is NULL else parts["method"]
        if self._call.function in ("agnes", "diana"):  # as.hclust lists the call before the method
            parts |= {name: parts.pop(name) for name in ("method", "dist.method")}
        return parts

    def _lines(self, limit: Limit) -> list[str]:
        facts = {"Cluster method   ": self.method or "NA", "Distance         ": self.dist_method}
        shown = [f"{name}: {value} " for name, value in facts.items() if value is not None]
        call = "".join(self._call.wrapped())
        return ["", "Call:", call, "", *shown, f"Number of objects: {self.order.size} ", ""]


class Twins(OfClusterPackage, Tree):
    """What the results of `agnes` and `diana` share; `diss` holds the distances, if kept."""

    _data: Table | None
    _scaling: Scaling | None

    @property
    def order_lab(self) -> pd.Index | None:
        """The objects' names in `order`, if they have any."""
        return self._rows.index.take(self.order - 1) if self._rows.is_named else None

    @property
    def data(self) -> pd.DataFrame | None:
        """The numbers that were clustered, standardised if they were; None if not kept."""
        return self._cut.data if self._cut else kept_data(self._data, self._scaling)

    def coef(self) -> float:
        """Return the agglomerative or divisive coefficient."""
        return banner_coefficient(self.height)

    def _as_hclust(self) -> Hclust:
        metric = None if self.diss is None else self.diss.Metric
        method = getattr(self, "method", None)
        return Hclust(
            self.merge,
            np.sort(self.height),
            self.order,
            self._rows,
            method,
            metric,
            _call=self._call,
        )

    def _notes(self) -> dict[str, Any]:
        schema = {} if self._data is None else {"schema": self._data.schema}
        return super()._notes() | schema | {"scaling": self._scaling}

    @classmethod
    def _twins_from_r(cls, saved: Saved, **own: Any) -> Self:
        function, names = cls._r_class[0], saved["order.lab"].data
        names = names and [names[place] for place in saved.integers("order", len(names)).argsort()]
        fields = _tree_fields(saved, function, names)
        has_data = "data" in saved and fields["_cut"] is None
        data = saved.table("data", fields["_rows"]) if has_data else None
        return cls(
            **fields,
            **own,
            diss=distances_in(saved, "diss", fields["_rows"]),
            _data=data,
            _scaling=saved.notes.get("scaling", data and scaling_in(saved, data)),
            _is_summary=f"summary.{function}" in saved.value.classes,
        )

    def _order_lines(self, limit: Limit) -> list[str]:
        if self.order_lab is None:
            return ["Order of objects:", *number_vector(self.order, limit=limit)]
        return ["Order of objects:", *string_vector(self.order_lab, quote=False, limit=limit)]

    def _merge_lines(self, limit: Limit) -> list[str]:
        return ["Merge:", *number_matrix(list(self.merge.T), None, None, limit)]

    def _height_lines(self, limit: Limit) -> list[str]:
        return ["Height:", *number_vector(self.height, limit=limit)]


class Agnes(Twins):
    """A tree with the components of R's ``agnes.object``.

    Examples
    --------
    >>> rc.agnes([0, 5, 1]).order
    array([1, 3, 2])
    """

    _r_class = ("agnes", "twins")
    _components = (
        *map(InR, ("order", "height", "ac", "merge", "diss")),
        *(CALL, InR("method"), _ORDER_LAB, DATA),
    )

    method: str

    @property
    def ac(self) -> float:
        """The agglomerative coefficient: near 1 if the objects join early."""
        return self.coef()

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        return cls._twins_from_r(saved, method=saved.single("method"))

    def _opening_lines(self, limit: Limit) -> list[str]:
        return [f"Agglomerative coefficient:  {format_number(self.ac)} ", *self._order_lines(limit)]

    def _own_lines(self, limit: Limit) -> list[str]:
        return [
            f"Call:\t {self.call} ",
            *self._opening_lines(limit),
            "Height (summary):",
            *six_number_lines(six_numbers(self.height)),
        ]

    def _summary_lines(self, limit: Limit) -> list[str]:
        return [
            "Object of class 'agnes' from call:",
            f" {self.call} ",
            *self._opening_lines(limit),
            *self._merge_lines(limit),
            *self._height_lines(limit),
        ]


class Diana(Twins):
    """A tree with the components of R's ``diana.object``.

    Examples
    --------
    >>> rc.diana([0, 5, 1]).height
    array([1., 5.])
    """

    _r_class = ("diana", "twins")
    _components = (*map(InR, ("order", "height", "dc", "merge", "diss")), CALL, _ORDER_LAB, DATA)

    @property
    def dc(self) -> float:
        """The divisive coefficient: near 1 if the objects are split off late."""
        return self.coef()

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        return cls._twins_from_r(saved)

    def _own_lines(self, limit: Limit) -> list[str]:
        return self._summary_lines(limit)

    def _summary_lines(self, limit: Limit) -> list[str]:
        return [
            *self._merge_lines(limit),
            *self._order_lines(limit),
            *self._height_lines(limit),
            "Divisive coefficient:",
            *number_vector(np.array([self.dc]), nan="NaN"),
        ]
