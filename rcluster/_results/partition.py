"""What every partition of the rows shares."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, overload

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcluster._algorithms.distance.given import given_condensed
from rcluster._algorithms.distance.rows import dist_rows
from rcluster._algorithms.distance.spaces import EUCLIDEAN, Space
from rcluster._algorithms.scaling import Scaling
from rcluster._inputs.arguments import count
from rcluster._inputs.names import LabelVector, Names
from rcluster._inputs.table import Table, read_table
from rcluster._printing.calls import Call
from rcluster._r_objects.conversion import as_r, integers, matrix
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import OPAQUE, RValue
from rcluster._results.base import InR, Result, cluster_index, component, draw, series
from rcluster._results.dissimilarity import Dissimilarity, distances_in
from rcluster._results.gap import ClusGap
from rcluster._results.measure import Measure
from rcluster._results.nearness import Nearest
from rcluster._results.silhouette import SilhouetteInfo, silhouette_of
from rcluster._sources.blockwise import all_held
from rcluster._sources.opening import lives_outside_memory, open_rows

if TYPE_CHECKING:
    from plotnine import ggplot

NOISE = 0
_NO_CENTRES = "this partition has no centres or medoids to measure rows against"


class Extras(NamedTuple):
    """What `eclust` or `hcut` adds to a fit."""

    call: Call
    scaling: Scaling | None = None  # that was applied before the clusterer saw the rows
    gap_stat: ClusGap | None = None
    graph: bool = False
    is_shown: bool = True  # False if it only scales new rows, and R has no sign of it


def data_in_r(data: pd.DataFrame | Dissimilarity) -> RValue:
    """Return the form of the component ``data``."""
    return matrix(data) if isinstance(data, pd.DataFrame) else as_r(data)


GAP_STAT = InR("gap_stat", when=lambda fit: fit.gap_stat)
_ADDED_BY_ECLUST = (
    InR("clust_plot", lambda _: OPAQUE, "_extras", when=lambda fit: fit._has_plot()),
    InR("silinfo", when=lambda fit: fit.nbclust > 1),
    InR("nbclust", integers),
    InR("data", data_in_r),
    GAP_STAT,
)


class Partition(Result):
    """Rows in clusters 1 to k; a row with the label 0 is noise. The base of every fit.

    As in R, a component that a fit does not have is None.

    Examples
    --------
    >>> fit = rc.eclust(rc.data("ruspini"), "pam", 4)
    >>> isinstance(fit, rc.Partition), fit.nbclust, fit.size.tolist()
    (True, 4, [20, 23, 17, 15])
    """

    _predicts_without_rows: ClassVar[bool] = False

    _labels: Any  # an array, or a collection of Dask; None if it was saved without its rows
    _rows: Names
    _: KW_ONLY
    _data: Table | Dissimilarity | None = None
    _silinfo: SilhouetteInfo | None = None
    _measure: Measure | None = None
    _extras: Extras | None = None

    @component
    def cluster(self) -> LabelVector:
        """Each row's cluster: a Series if the input has an index, else an array; lazy for Dask."""
        if self._labels is None:
            raise ValueError("this fit was saved with rows=False; use predict to label rows")
        return labels_on(self._rows, self._labels)

    @component
    def size(self) -> pd.Series:
        """The number of rows in each cluster."""
        sizes = self._cluster_sizes()
        return series(sizes, cluster_index(sizes.size))

    @property
    def nbclust(self) -> int:
        """The number of clusters."""
        return self._cluster_sizes().size

    @component
    def data(self) -> pd.DataFrame | None:
        """The rows that were clustered, standardised if they were; or for `eclust` distances."""
        data: Any = self._data
        return data.to_frame() if isinstance(data, Table) else data

    @component
    def silinfo(self) -> SilhouetteInfo | None:
        """The silhouette, unless k is 1. That of `clara` covers only its best sample.

        That of `eclust` covers all rows, by Euclidean distance or by the distances given.
        """
        data = self._data
        if self._silinfo or self._extras is None or data is None or self.nbclust == 1:
            return self._silinfo
        space: Space
        if isinstance(data, Table):
            is_complete = not np.isnan(data.variables).any()
            space = dist_rows(data.columns, data.n, EUCLIDEAN, 2.0, is_complete)
        else:
            space = given_condensed(data.values, data.Size).space
        widths = silhouette_of(self._labels, space, self._rows, self._extras.call)
        return SilhouetteInfo(widths, _is_factoextras=True)

    @property
    def gap_stat(self) -> ClusGap | None:
        """The gap statistic, if `eclust` chose the number of clusters by it."""
        return None if self._extras is None else self._extras.gap_stat

    @property
    def clust_plot(self) -> "ggplot | None":
        """For `eclust` with ``graph`` and at least two columns, the default cluster plot."""
        return self.plot() if self._has_plot() else None

    @overload
    def predict(self, newdata: pd.DataFrame | pd.Series, *, device: str = ...) -> pd.Series: ...
    @overload
    def predict(
        self, newdata: NDArray[Any] | Sequence[Any] | PathLike[str], *, device: str = ...
    ) -> NDArray[np.int64]: ...
    @overload
    def predict(self, newdata: object, *, device: str = ...) -> LabelVector: ...
    def predict(self, newdata: Any, *, device: str = "cpu") -> LabelVector:
        """Label new rows by their nearest centre or medoid, under the fit's scaling and metric.

        Parameters
        ----------
        newdata : array-like of shape (m, n_variables)
            Columns are matched by name if both have names, and otherwise by position. Anything
            that `large_kmeans` reads will do.
        device : str
            For k-means, as in `large_kmeans`.

        Returns
        -------
        pandas.Series or ndarray
            Labels from 1 to k, on the index of `newdata` if it has one.
        """
        return self._predict(self._on(device, self._as_eclust_had(newdata, "newdata")))

    def nearest(self, newdata: Any, m: int = 1, *, device: str = "cpu") -> Nearest:
        """Find each row's `m` nearest centres or medoids, and its distances to them.

        Distances are in the fit's scaling and metric; for the cosine, ``sqrt(2 - 2 cos)``.

        Parameters
        ----------
        newdata : array-like of shape (n, n_variables)
            As in `predict`, whose label is the first here.
        m : int
        device : str
            As in `predict`.

        Returns
        -------
        Nearest
            The pair ``cluster, distance``.
        """
        newdata = self._on(device, self._as_eclust_had(newdata, "newdata"))
        return self._nearest(newdata, count("m", m))

    def nearest_rows(self, data: Any, m: int = 1) -> pd.DataFrame:
        """Find the `m` rows nearest to each centre or medoid, whichever cluster they are in.

        Parameters
        ----------
        data : array-like of shape (n, n_variables)
            As in `predict`.
        m : int

        Returns
        -------
        pandas.DataFrame
            By cluster and then by rising ``distance``. ``row`` holds the index values of `data`,
            or without an index its positions from 0.
        """
        return self._nearest_rows(self._as_eclust_had(data, "data"), count("m", m))

    def plot(self, data: Any = None, **options: Any) -> "ggplot":
        """Return the figure of `fviz_cluster`, or without any rows that of `fviz_silhouette`."""
        if data is None and self._data is None and self._silinfo is not None:
            return draw("fviz_silhouette", self, **{"print_summary": False, **options})
        return draw("fviz_cluster", self, data, **options)

    def __getstate__(self) -> dict[str, Any]:
        """Compute lazy labels, which hold on to the training rows."""
        if self._labels is None or isinstance(self._labels, np.ndarray):
            return self._fields()
        labels = self._labels.compute()
        rows = Names.of(labels.index) if isinstance(labels, pd.Series) else self._rows
        return self._fields() | {"_labels": np.array(labels), "_rows": rows}

    def _notes(self) -> dict[str, Any]:
        data, silinfo = self._data, self.silinfo
        return {
            "rows": self._rows,
            "schema": data.schema if isinstance(data, Table) else None,
            "measure": self._measure,
            "extras": self._extras,
            "silhouette": None if silinfo is None else (silinfo._order, silinfo._unsorted._call),
        }

    def _without_rows(self) -> Self:
        if not self._predicts_without_rows:
            return super()._without_rows()
        extras = self._extras and self._extras._replace(graph=False)
        nothing = dict.fromkeys(("_labels", "_data", "_silinfo"))
        return self._with(**nothing, _rows=Names.numbered(0), _extras=extras)

    def _cluster_sizes(self) -> NDArray[np.int64]:
        return np.bincount(self._labels)[NOISE + 1 :]

    def _predict(self, newdata: Any) -> LabelVector:
        raise ValueError("this partition has nothing to predict from")

    def _nearest(self, newdata: Any, m: int) -> Nearest:
        raise ValueError(_NO_CENTRES)

    def _nearest_rows(self, data: Any, m: int) -> pd.DataFrame:
        raise ValueError(_NO_CENTRES)

    def _on(self, device: str, newdata: Any) -> Any:
        if device != "cpu":
            raise ValueError("only the centres of k-means can be used on another 'device'")
        return newdata

    def _as_eclust_had(self, data: Any, name: str) -> Any:
        """Standardise rows, if that was done before the clusterer saw its own."""
        if not (self._extras and self._extras.scaling and self._measure):
            return data
        schema = self._measure.schema
        if lives_outside_memory(data):
            data = all_held(open_rows(data, name, like=schema), "pass some at a time")
        table = read_table(data, name, like=schema)
        self._extras.scaling.apply(table.variables)
        return table

    def _has_plot(self) -> bool:
        has_plane = isinstance(self._data, Table) and len(self._data.columns) > 1
        return has_plane and self._extras is not None and self._extras.graph

    def _listed(self) -> list[InR]:
        own = super()._listed()
        added = self._present(_ADDED_BY_ECLUST if self._is_eclust else ())
        return own + [part for part in added if part.name not in {known.name for known in own}]

    def _classes(self) -> tuple[str, ...]:
        return (*self._r_class, "eclust") if self._is_eclust else self._r_class

    @property
    def _is_eclust(self) -> bool:
        return self._extras is not None and self._extras.is_shown


def partition_fields(
    saved: Saved, labels: str, k: int, call: Call, rows: Names | None = None
) -> dict[str, Any]:
    """Return the fields that all partitions have, but the silhouette, of one that was saved."""
    values = None
    if labels in saved or not saved.notes:
        values = saved.integers(labels, len(rows) if rows else None, within=range(NOISE + 1, k + 1))
    rows = rows or saved.rows(0 if values is None else values.size, saved[labels].names)
    data: Table | Dissimilarity | None = None
    if "data" in saved:
        is_dist = "dist" in saved["data"].classes
        data = distances_in(saved, "data", rows) if is_dist else saved.table("data", rows)
    extras = saved.notes.get("extras")
    if not saved.notes and "eclust" in saved.value.classes:
        gap = ClusGap._from_r(Saved(saved["gap_stat"])) if "gap_stat" in saved else None
        extras = Extras(call, gap_stat=gap)
    measure = saved.notes.get("measure")
    return {"_labels": values, "_rows": rows, "_data": data, "_extras": extras, "_measure": measure}


def has_rows(fit: Partition) -> bool:
    """Tell whether `fit` has what ``saveRDS(rows=False)`` leaves out."""
    return fit._labels is not None


def labels_on(rows: Names, labels: Any) -> LabelVector:
    """Return an array of labels as `Names.carrying` does, and a collection of Dask as it is."""
    return rows.carrying(labels) if isinstance(labels, np.ndarray) else labels
