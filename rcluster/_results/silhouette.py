"""Silhouettes, their summary, and the silhouette information inside a fit."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray

from rcluster._algorithms.distance.spaces import Space
from rcluster._algorithms.quality.sampled_silhouette import standard_error
from rcluster._algorithms.quality.silhouette import Surroundings, surroundings, widths_of_labels
from rcluster._inputs.names import Names
from rcluster._printing.calls import Call
from rcluster._printing.matrices import number_matrix
from rcluster._printing.numbers import format_number
from rcluster._printing.summaries import six_number_lines
from rcluster._printing.vectors import Limit, number_vector
from rcluster._r_objects.conversion import as_r, integers, matrix_named, six_number_table
from rcluster._r_objects.plain import dimension_names, plain_value
from rcluster._r_objects.saved import Saved, places_among
from rcluster._r_objects.values import RValue, numbers, strings
from rcluster._rbase import ordering
from rcluster._rbase.quantiles import SUMMARY_NAMES, six_numbers
from rcluster._rbase.summation import mean
from rcluster._results.base import (
    CALL,
    Called,
    InR,
    Result,
    cluster_index,
    component,
    draw,
    frame,
    series,
)
from rcluster._runtime.arrays import Floats, Ints, frozen

if TYPE_CHECKING:
    from plotnine import ggplot

_COLUMNS = ("cluster", "neighbor", "sil_width")


class Silhouette(Called):
    """Each object's cluster, its nearest other cluster, and its silhouette width.

    `to_frame` gives all three, on the index of the input, and ``sil["sil_width"]`` one of them.
    Without an index that is an array, unless the rows are sorted or are only some: then it is a
    Series on their positions from 0.

    Attributes
    ----------
    Ordered : bool
        Whether the rows are sorted by cluster and then by falling width.
    codes : ndarray or None
        The distinct labels, if they are not 1 to k.
    iOrd : ndarray or None
        After `sortSilhouette`, where each row stood before, counting from 1.

    Examples
    --------
    >>> rc.silhouette([1, 1, 2], data=[0, 1, 5])["sil_width"].tolist()
    [0.8, 0.75, 0.0]
    """

    _r_class = ("silhouette",)
    _components = (  # they are attributes in R
        *(InR("codes"), InR("Ordered"), CALL),
        *(InR("class", lambda _: strings(["silhouette"]), "_call"), InR("iOrd")),
    )

    _clusters: Ints
    _neighbours: Ints
    _widths: Floats
    _rows: Names
    _of_fit: bool = False
    Ordered: bool = False
    codes: Ints | None = None
    iOrd: Ints | None = None
    _drawn_from: int | None = None  # so many rows, if these are a sample

    @property
    def std_error(self) -> float | None:
        """With ``sample_size``, the standard error of the mean width as that of all the rows."""
        return self._drawn_from and standard_error(self._widths, self._drawn_from)

    def to_frame(self) -> pd.DataFrame:
        """Return the columns ``cluster``, ``neighbor`` and ``sil_width``."""
        return self._frame

    def summary(self, FUN: Callable[[Floats], float] = mean) -> "SilhouetteSummary":
        """Summarise the widths; `FUN` averages them, overall and by cluster."""
        labels, sizes = np.unique(self._clusters, return_counts=True)
        by_cluster = self._widths[np.argsort(self._clusters, kind="stable")]
        averages = np.array([FUN(part) for part in np.split(by_cluster, np.cumsum(sizes)[:-1])])
        numbers, overall = six_numbers(self._widths), float(FUN(self._widths))
        figures = labels, sizes, averages, numbers, overall, self.codes, self.Ordered
        return SilhouetteSummary(*figures, self.std_error, self._drawn_from, _call=self._call)

    def plot(self, **options: Any) -> "ggplot":
        """Return the figure of `fviz_silhouette`, which takes the `options`."""
        return draw("fviz_silhouette", self, **{"print_summary": False, **options})

    def __getitem__(self, column: str) -> "pd.Series[Any] | NDArray[Any]":
        if not isinstance(column, str) or column not in _COLUMNS:
            raise KeyError(f"a silhouette has the columns {_COLUMNS}, not {column!r}")
        if self._rows.chosen is None:
            return self._rows.carrying(self._columns()[_COLUMNS.index(column)], column)
        return self._frame[column]

    def __len__(self) -> int:
        return self._widths.size

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(np.column_stack(self._columns()), dtype, copy=copy)

    @component
    def _frame(self) -> pd.DataFrame:
        return self._new_frame()

    def _new_frame(self) -> pd.DataFrame:
        return frame(dict(zip(_COLUMNS, self._columns(), strict=True)), self._rows.index)

    def _columns(self) -> tuple[Ints, Ints, Floats]:
        return self._clusters, self._neighbours, self._widths

    def _sorted(self) -> "Silhouette":
        order = ordering.order(self._clusters, -self._widths)
        return self._with(
            _clusters=self._clusters[order],
            _neighbours=self._neighbours[order],
            _widths=self._widths[order],
            _rows=self._rows.take(order),
            Ordered=True,
            iOrd=None if self._of_fit else order + 1,
        )

    def _r_row_names(self) -> Collection[object] | None:
        """R names the rows of a fit's silhouette, and numbers others once they are sorted."""
        if not self._of_fit:
            return None if self.iOrd is None else self.iOrd.tolist()
        names = self._rows.or_numbers
        if self._rows.is_named or self._call.function != "clara":
            return names
        return [number if number % 100_000 else format_number(number, 15) for number in names]

    def _listed(self) -> list[InR]:
        is_last = self.Ordered and not self._of_fit  # R's sorting drops Ordered and sets it again
        return sorted(self._components, key=lambda part: is_last and part.name == "Ordered")

    def _matrix_in_r(self) -> RValue:
        return matrix_named(self.to_frame(), self._r_row_names())

    def _to_r(self) -> RValue:
        return self._matrix_in_r().having(self._r_parts())

    def _notes(self) -> dict[str, Any]:
        return {"rows": self._rows, "of_fit": self._of_fit, "drawn_from": self._drawn_from}

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        clusters, neighbours, widths = _columns_in(saved.value)
        n, names = widths.size, dimension_names(saved.value)[0]
        order = saved.integers("iOrd", n, within=range(1, n + 1)) if "iOrd" in saved else None
        rows = saved.rows(n, names if order is None else None)
        return cls(
            clusters,
            neighbours,
            widths,
            rows if order is None or saved.notes else rows.take(order - 1),
            saved.notes.get("of_fit", order is None and names is not None),
            bool(saved.single("Ordered")),
            saved.integers("codes", None) if "codes" in saved else None,
            order,
            saved.notes.get("drawn_from"),
            _call=saved.call("silhouette"),
        )

    def _matrix_lines(self, limit: Limit) -> list[str]:
        columns = [column.astype(np.float64) for column in self._columns()]
        return number_matrix(columns, self._r_row_names(), _COLUMNS, limit, nan="NaN")

    def _lines(self, limit: Limit) -> list[str]:
        attributes = {
            "codes": None if self.codes is None else number_vector(self.codes, limit=limit),
            "Ordered": [f"[1] {str(self.Ordered).upper()}"],
            "call": self._call.wrapped(),
            "class": ['[1] "silhouette"'],
            "iOrd": None if self.iOrd is None else number_vector(self.iOrd, limit=limit),
        }
        lines = self._matrix_lines(limit)
        for name, *_ in self._listed():
            value = attributes[name]
            lines += [] if value is None else [f'attr(,"{name}")', *value]
        return lines + sampling_lines(
            len(self), self._drawn_from, self._widths.mean(), self.std_error
        )


def sampling_lines(size: int, n: int | None, mean: float, error: float | None) -> list[str]:
    """Say how sure the `mean` width is, if it is that of a sample of `n` rows."""
    if n is None:
        return []
    return [
        f"A sample of {size:,} of {n:,} rows: mean width {mean:.4f}, standard error {error:.2g}"
    ]


def _columns_in(table: RValue) -> tuple[Ints, Ints, Floats]:
    """Return the columns of R's matrix of widths, or of factoextra's frame of them."""
    clusters, neighbours, widths = np.asarray(plain_value(table), np.float64).T
    return clusters.astype(np.int64), neighbours.astype(np.int64), widths.copy()


def _table_by_cluster(values: pd.Series, dimension: str | None = None) -> RValue:
    names = RValue("list", [strings(values.index)]).having({"names": as_r(dimension)})
    return as_r(values.to_numpy()).having({"dim": integers(len(values)), "dimnames": names})


class SilhouetteSummary(Called):
    """The summary of a `Silhouette`; `avg_width` is the average over all its rows.

    If those are a sample, `std_error` is that of their mean.

    Examples
    --------
    >>> rc.silhouette([1, 1, 2], data=[0, 1, 5]).summary().clus_avg_widths.tolist()
    [0.775, 0.0]
    """

    _r_class = ("summary.silhouette",)
    _components = (
        InR("si.summary", six_number_table),
        InR("clus.avg.widths", _table_by_cluster),
        InR(
            "clus.sizes",
            lambda sizes: _table_by_cluster(sizes, "cl").having({"class": strings(["table"])}),
        ),
        *(InR("avg.width"), CALL, InR("codes"), InR("Ordered")),
    )

    _labels: Ints
    _sizes: Ints
    _averages: Floats
    _numbers: Floats
    avg_width: float
    codes: Ints | None
    Ordered: bool
    std_error: float | None = None
    _drawn_from: int | None = None

    @component
    def si_summary(self) -> pd.Series:
        """The extremes, quartiles and mean of the widths."""
        return series(self._numbers, pd.Index(SUMMARY_NAMES))

    @component
    def clus_avg_widths(self) -> pd.Series:
        """The average width of each cluster."""
        return series(self._averages, pd.Index(self._labels))

    @component
    def clus_sizes(self) -> pd.Series:
        """The size of each cluster."""
        return series(self._sizes, pd.Index(self._labels))

    def _lines(self, limit: Limit) -> list[str]:
        ids = "" if self.codes is None else f", ids = ({', '.join(map(str, self.codes))}),"
        units, clusters = self._sizes.sum(), self._sizes.size
        return [
            f"Silhouette of {units} units in {clusters} clusters from {self.call} :",
            f" Cluster sizes{ids} and average silhouette widths:",
            *number_vector(self._averages, self._sizes.tolist(), limit),
            "Individual silhouette widths:",
            *six_number_lines(self._numbers),
            *sampling_lines(int(units), self._drawn_from, self._numbers[3], self.std_error),
        ]


class SilhouetteInfo(Result):
    """A fit's ``silinfo``.

    Examples
    --------
    >>> round(rc.pam(rc.data("ruspini"), 4).silinfo.avg_width, 2)
    0.74
    """

    _components = (
        InR("widths", lambda sil: sil._matrix_in_r(), "_silhouette"),
        InR("clus.avg.widths", numbers),
        InR("avg.width"),
    )

    _unsorted: Silhouette
    _is_factoextras: bool = False  # then the averages are those of R's ``summary``

    @component
    def widths(self) -> pd.DataFrame:
        """The silhouette, by cluster and then by falling width."""
        return self._silhouette._new_frame()

    @component
    def clus_avg_widths(self) -> pd.Series:
        """The average width of each cluster."""
        averages = self._averages()
        return series(averages, cluster_index(averages.size))

    @property
    def avg_width(self) -> float:
        """The average of all the widths."""
        if self._is_factoextras:
            return self._unsorted.summary().avg_width
        return float(self._sums.cumsum()[-1] / len(self._unsorted))

    @component
    def _silhouette(self) -> Silhouette:
        return self._unsorted._sorted()

    @component
    def _sums(self) -> Floats:
        """Each cluster's widths, added in their sorted order as in R."""
        sorted_ = self._silhouette
        return frozen(np.bincount(sorted_._clusters, sorted_._widths)[1:].astype(np.float64))

    @property
    def _order(self) -> Ints:
        """Where each row of `widths` stands among the rows that were measured."""
        return ordering.order(self._unsorted._clusters, -self._unsorted._widths)

    def _averages(self) -> Floats:
        if self._is_factoextras:
            return self._unsorted.summary()._averages
        return self._sums / np.bincount(self._unsorted._clusters)[1:]

    def _lines(self, limit: Limit) -> list[str]:
        parts = {
            "widths": self._silhouette._matrix_lines(limit),
            "clus.avg.widths": number_vector(self._averages(), limit=limit),
            "avg.width": number_vector(np.array([self.avg_width])),
        }
        return [line for name, lines in parts.items() for line in (f"${name}", *lines, "")]


def silhouette_of(labels: Ints, space: Space, rows: Names, call: Call) -> Silhouette:
    """Measure the silhouette of `rows` under whole-number `labels`."""
    codes, numbers = numbered(labels)
    return silhouette_in(surroundings(space, numbers[None, :]), labels, codes, rows, call)


def numbered(labels: Ints) -> tuple[Ints, Ints]:
    """Return the distinct `labels` and each one's place among them, if they have a silhouette."""
    codes, numbers = np.unique(labels, return_inverse=True)
    if not 1 < codes.size < labels.size:
        raise ValueError(
            f"a silhouette needs 2 to n - 1 clusters, but there are {codes.size} among "
            f"{labels.size} objects"
        )
    return codes, numbers


def silhouette_in(
    found: Surroundings, labels: Ints, codes: Ints, rows: Names, call: Call
) -> Silhouette:
    """Wrap what was `found` for `rows`; `codes` are the distinct labels."""
    unmeasured = np.flatnonzero(np.isinf(found.within[0]))
    if unmeasured.size:
        raise ValueError(f"distances are missing or infinite for {rows.describe(unmeasured)}")
    widths = widths_of_labels(found.within[0], found.between[0])
    is_recoded = codes[0] != 1 or codes[-1] != codes.size
    neighbours = codes[found.neighbours[0]]
    return Silhouette(
        labels, neighbours, widths, rows, _call=call, codes=codes if is_recoded else None
    )


def silinfo_in(saved: Saved, rows: Names, call: Call) -> SilhouetteInfo | None:
    """Return the silhouette of `rows` that a saved fit holds."""
    widths = saved["silinfo"].get("widths")
    if widths.kind == "NULL":
        return None
    order, call = saved.notes.get("silhouette") or (None, call)
    if order is None:
        order = places_among(rows, dimension_names(widths)[0] or list(rows.or_numbers))
    (clusters, neighbours, sorted_widths), back = _columns_in(widths), np.argsort(order)
    is_factoextras = not {"eclust", "hcut"}.isdisjoint(saved.value.classes)
    unsorted = Silhouette(
        clusters[back], neighbours[back], sorted_widths[back], rows, not is_factoextras, _call=call
    )
    return SilhouetteInfo(unsorted, is_factoextras)
