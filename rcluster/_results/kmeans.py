"""The result of `kmeans`."""

from typing import Any, ClassVar, Literal, Self, overload

import numpy as np
import pandas as pd

from rcluster._algorithms.kmeans.runs import OUT_OF_ITERATIONS
from rcluster._algorithms.shards.transforms import Transform, new_transform
from rcluster._inputs.arguments import choice
from rcluster._inputs.names import LabelVector
from rcluster._inputs.table import Schema
from rcluster._printing.matrices import cell_matrix, number_matrix
from rcluster._printing.vectors import Limit, number_vector
from rcluster._r_objects.conversion import by_cluster, integers
from rcluster._r_objects.plain import dimension_names
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import numbers
from rcluster._results.base import (
    InR,
    Result,
    cluster_index,
    component,
    frame,
    label_lines,
    series,
    size_list,
)
from rcluster._results.measure import Measure
from rcluster._results.nearest_centres import CentreModel
from rcluster._results.nearness import Nearest
from rcluster._results.partition import Partition, has_rows, labels_on, partition_fields
from rcluster._results.profile import KmeansProfile, profile_of
from rcluster._results.silhouette import silinfo_in
from rcluster._runtime.arrays import Floats, Ints, frozen
from rcluster._sources.devices import on_device
from rcluster._sources.opening import Rows, open_rows


class Kmeans(Partition):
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

    _predicts_without_rows = True
    _title: ClassVar[str] = "K-means"
    _r_class: ClassVar[tuple[str, ...]] = ("kmeans",)
    _components = (
        InR("cluster", when=has_rows),
        InR("centers", by_cluster),
        *(InR(name, numbers) for name in ("totss", "withinss", "tot.withinss", "betweenss")),
        *(InR(name, integers) for name in ("size", "iter", "ifault")),
    )

    _centres: Floats
    _schema: Schema
    _withinss: Floats
    _sizes: Ints
    totss: float
    tot_withinss: float
    betweenss: float
    iter: int
    ifault: int | None
    _transform: Transform | None = None
    _history: Floats | None = None
    _weights: Floats | None = None  # of the clusters, if the rows had any

    @component
    def centers(self) -> pd.DataFrame:
        """The centres, by cluster."""
        return pd.DataFrame(self._centres, self._clusters, self._schema.names.index, copy=False)

    @component
    def centers_unscaled(self) -> pd.DataFrame:
        """The centres in the data's own units, if the fit scaled the columns; else `centers`."""
        scaling = (self._extras and self._extras.scaling) or (
            self._measure and self._measure.scaling
        )
        if scaling is None:
            return self.centers
        steps = np.where(np.isinf(scaling.scale), 0, scaling.scale)  # of a constant column
        values = frozen(self._centres * steps + scaling.center)
        return pd.DataFrame(values, self._clusters, self._schema.names.index, copy=False)

    @component
    def withinss(self) -> pd.Series:
        """Each cluster's sum of squares about its centre."""
        return series(self._withinss, self._clusters)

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

    @overload
    def fitted(self, method: Literal["centers"] = ...) -> pd.DataFrame | Floats: ...
    @overload
    def fitted(self, method: Literal["classes"]) -> LabelVector: ...
    def fitted(self, method: str = "centers") -> Any:
        """Return each row's centre, or for "classes" its cluster, on the input's index if any."""
        if choice("method", method, ("centers", "classes")) == "classes":
            return self.cluster
        whole, columns = type(self)(**self.__getstate__()), self._schema.names.index
        return whole._rows.carrying(self._centres[np.asarray(whole.cluster) - 1], columns=columns)

    def summary(self) -> "KmeansSummary | KmeansProfile":
        """List the components and their lengths, as R does; for `large_kmeans`, profile them."""
        if self._history is not None:
            figures = self._sizes, self._weights, self._withinss, self.betweenss / (self.totss or 1)
            return profile_of(self._model, self.centers_unscaled, *figures)
        labels, *others = (part.name for part in Kmeans._components)
        values = {name: getattr(self, name.replace(".", "_")) for name in others}
        lengths = {name: 0 if value is None else np.size(value) for name, value in values.items()}
        return KmeansSummary({labels: len(self._rows), **lengths})

    def _notes(self) -> dict[str, Any]:
        own = {"schema": self._schema, "transform": self._transform, "history": self._history}
        return (
            super()._notes()
            | own
            | {"precision": self._centres.dtype.name, "weights": self._weights}
        )

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        centres, notes = saved.numbers("centers", None, None), saved.notes
        (k, p), call = centres.shape, saved.call("eclust")
        schema = saved.schema(p, dimension_names(saved["centers"])[1])
        fields = partition_fields(saved, "cluster", k, call)
        fields["_measure"] = fields["_measure"] or Measure(schema, "euclidean", None)
        return cls(
            **fields,
            totss=saved.number("totss"),
            tot_withinss=saved.number("tot.withinss"),
            betweenss=saved.number("betweenss"),
            _silinfo=silinfo_in(saved, fields["_rows"], call),
            _centres=centres.astype(notes.get("precision", "float64")),
            _schema=schema,
            _withinss=saved.numbers("withinss", k),
            _sizes=saved.integers("size", k),
            iter=int(saved.number("iter")),
            ifault=saved.single("ifault"),
            _transform=notes.get("transform"),
            _history=notes.get("history"),
            _weights=notes.get("weights"),
        )

    def _cluster_sizes(self) -> Any:
        return self._sizes

    def _on(self, device: str, newdata: Any) -> Rows:
        return on_device(open_rows(newdata, "newdata", like=self._schema), device)

    def _predict(self, newdata: Rows) -> LabelVector:
        return labels_on(newdata.names, self._model.labels(newdata))

    def _nearest(self, newdata: Rows, m: int) -> Nearest:
        return self._model.nearest(newdata, m)

    def _nearest_rows(self, data: Any, m: int) -> pd.DataFrame:
        return self._model.nearest_rows(open_rows(data, "data", like=self._schema), m)

    @component
    def _model(self) -> CentreModel:
        transform = self._transform or new_transform(len(self._schema.names))
        return CentreModel.of(transform, self._centres)

    @property
    def _clusters(self) -> pd.Index:
        return cluster_index(len(self._centres))

    def _lines(self, limit: Limit) -> list[str]:
        sizes, headers = size_list(self._sizes, ", ", limit), self._schema.names.in_r
        share = f"{100 * self.betweenss / self.totss:5.1f}" if self.totss else "  NaN"
        means = list(self._centres.T.astype(np.float64))
        unconverged = ["Warning: did *not* converge in specified number of iterations"]
        return [
            f"{self._title} clustering with {self._sizes.size} clusters of sizes {sizes}",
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
            *self._component_lines(),
            *(unconverged if self.ifault == OUT_OF_ITERATIONS else []),
        ]


class KmeansSummary(Result):
    """The lengths of the components of a `Kmeans`.

    Examples
    --------
    >>> str(rc.kmeans([0, 2, 10], 2).summary()).splitlines()[1].split()
    ['cluster', '3', '-none-', 'numeric']
    """

    _lengths: dict[str, int]

    def _lines(self, limit: Limit) -> list[str]:
        lengths = self._lengths.values()
        columns = [
            [str(length).rjust(len(str(max(lengths)))) for length in lengths],
            ["-none-"] * len(lengths),
            ["numeric" if length else "NULL" for length in lengths],
        ]
        shape, headers = (len(lengths), 3), ("Length", "Class", "Mode")
        return cell_matrix(
            lambda j, _: columns[j], shape, self._lengths, headers, limit, right=False
        )
