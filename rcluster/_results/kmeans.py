"""The result of `kmeans`."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rcluster._algorithms.kmeans.runs import OUT_OF_ITERATIONS
from rcluster._algorithms.scaling import Scaling
from rcluster._algorithms.shards.transforms import Transform, new_transform
from rcluster._inputs.arguments import choice
from rcluster._inputs.names import Names
from rcluster._inputs.table import Schema
from rcluster._printing.matrices import cell_matrix, number_matrix
from rcluster._printing.vectors import Limit, number_vector, string_vector
from rcluster._results.base import (
    Result,
    cluster_index,
    component,
    frame,
    label_lines,
    labels_on,
    series,
    size_list,
)
from rcluster._results.measure import Measure
from rcluster._results.nearest_centres import nearest_centres
from rcluster._runtime.arrays import Floats, Ints
from rcluster._sources.opening import open_rows

if TYPE_CHECKING:
    from plotnine import ggplot

_COMPONENTS = (
    *("cluster", "centers", "totss", "withinss", "tot.withinss", "betweenss"),
    *("size", "iter", "ifault"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Kmeans(Result):
    """A k-means partition, with the components of R's ``kmeans``. It does not hold the data.

    Attributes
    ----------
    totss, tot_withinss, betweenss : float
        The sums of squares about the overall mean and about the clusters' centres, and the part of
        the first that the clusters account for.
    iter : int
        The iterations of the winning run. If `kmeans` ran out, one more than the limit, as in R.
    ifault : int or None
        2 if that run ran out of iterations, 4 if out of quick-transfer steps; otherwise 0 for
        Hartigan-Wong and None for the other algorithms.

    Examples
    --------
    >>> rc.kmeans([0, 2, 10, 12], [[0], [10]]).fitted().ravel()
    array([ 1.,  1., 11., 11.])
    """

    _labels: Any  # an array, or a collection of Dask
    _rows: Names
    _centres: Floats
    _schema: Schema
    _withinss: Floats
    _sizes: Ints
    totss: float
    tot_withinss: float
    betweenss: float
    iter: int
    ifault: int | None
    _transform: Transform | None = field(default=None, kw_only=True)
    _extremes: Floats | None = field(default=None, kw_only=True)  # of the rows, if they are scaled
    _history: Floats | None = field(default=None, kw_only=True)

    @component
    def cluster(self) -> Any:
        """Each row's cluster, from 1 to k: a Series if the input has an index; lazy for Dask."""
        return labels_on(self._rows, self._labels)

    @component
    def centers(self) -> pd.DataFrame:
        """The centres, by cluster."""
        return pd.DataFrame(self._centres, self._clusters, self._schema.names.index, copy=False)

    @component
    def withinss(self) -> pd.Series:
        """Each cluster's sum of squares about its centre."""
        return series(self._withinss, self._clusters)

    @component
    def size(self) -> pd.Series:
        """The number of rows in each cluster."""
        return series(self._sizes, self._clusters)

    @component
    def history(self) -> pd.DataFrame | None:
        """For `large_kmeans`, each iteration's ``objective`` and share of distances ``skipped``.

        The objective is that of the centres before they moved; for a mini-batch, an estimate.
        """
        if self._history is None:
            return None
        index = cluster_index(len(self._history)).rename("iteration")
        return pd.DataFrame(self._history, index, ["objective", "skipped"], copy=False)

    @component
    def scaling(self) -> pd.DataFrame | None:
        """For `large_kmeans`, each column was clustered as ``(x - shift) * factor``."""
        if self._transform is None:
            return None
        p = len(self._schema.names)
        columns = {"shift": self._transform.shift[:p], "factor": self._transform.scale[:p]}
        return frame(columns, self._schema.names.index)

    def fitted(self, method: str = "centers") -> Any:
        """Return each row's centre, or for "classes" its cluster, on the input's index if any."""
        if choice("method", method, ("centers", "classes")) == "classes":
            return self.cluster
        labels = self.cluster if isinstance(self._labels, np.ndarray) else self._labels.compute()
        rows = Names.of(labels.index) if isinstance(labels, pd.Series) else self._rows
        return rows.carrying(
            self._centres[np.asarray(labels) - 1], columns=self._schema.names.index
        )

    def predict(self, newdata: Any) -> Any:
        """Label new rows by their nearest centre, the lowest on ties.

        Parameters
        ----------
        newdata : array-like of shape (m, n_variables)
            Columns are matched by name if both have names, and otherwise by position. Anything
            that `large_kmeans` reads will do, and the fit's scaling and metric apply.

        Returns
        -------
        pandas.Series or ndarray
            Labels from 1 to k, on the index of `newdata` if it has one.
        """
        rows = open_rows(newdata, "newdata", like=self._schema)
        transform = self._transform or new_transform(len(self._schema.names))
        return labels_on(rows.names, nearest_centres(rows, transform, self._centres))

    def plot(self, data: Any = None, **options: Any) -> "ggplot":
        """Return the figure of `fviz_cluster` for `data`, the rows that were clustered."""
        return self._figure("fviz_cluster", data, **options)

    def summary(self) -> "ComponentSummary":
        """List the components and their lengths, which is all that R's ``summary`` does here."""
        values = (getattr(self, name.replace(".", "_")) for name in _COMPONENTS[1:])
        lengths = (0 if value is None else np.size(value) for value in values)
        return ComponentSummary((len(self._rows), *lengths))

    def _component_names(self) -> list[str]:
        return list(_COMPONENTS)

    @property
    def _measure(self) -> Measure:
        transform, p, scaling = self._transform, len(self._schema.names), None
        if transform is not None and self._extremes is not None:
            with np.errstate(divide="ignore"):
                scaling = Scaling(transform.shift[:p], 1 / transform.scale[:p], self._extremes)
        is_cosine = transform is not None and transform.cosine
        return Measure(self._schema, "cosine" if is_cosine else "euclidean", scaling)

    @property
    def _clusters(self) -> pd.Index:
        return cluster_index(len(self._centres))

    def _lines(self, limit: Limit) -> list[str]:
        sizes, headers = size_list(self._sizes, ", ", limit), self._schema.names.in_r
        share = f"{100 * self.betweenss / self.totss:5.1f}" if self.totss else "  NaN"
        means = list(self._centres.T.astype(np.float64))
        unconverged = ["Warning: did *not* converge in specified number of iterations"]
        return [
            f"K-means clustering with {self._sizes.size} clusters of sizes {sizes}",
            "",
            "Cluster means:",
            *number_matrix(means, self._clusters, headers, limit, nan="NaN"),
            "",
            *label_lines(self._labels, self._rows, limit),
            "",
            "Within cluster sum of squares by cluster:",
            *number_vector(self._withinss, limit=limit, nan="NaN"),
            f" (between_SS / total_SS = {share} %)",
            "",
            "Available components:",
            "",
            *string_vector(self._component_names(), quote=True),
            *(unconverged if self.ifault == OUT_OF_ITERATIONS else []),
        ]


@dataclass(frozen=True, eq=False, repr=False)
class ComponentSummary(Result):
    """The lengths of a fit's components."""

    _lengths: tuple[int, ...]

    def _lines(self, limit: Limit) -> list[str]:
        width = len(str(max(self._lengths)))
        columns = [
            [str(length).rjust(width) for length in self._lengths],
            ["-none-"] * len(self._lengths),
            ["numeric" if length else "NULL" for length in self._lengths],
        ]
        shape, headers = (len(_COMPONENTS), 3), ("Length", "Class", "Mode")
        return cell_matrix(lambda j, _: columns[j], shape, _COMPONENTS, headers, limit, right=False)
