"""The summary of a result of `large_kmeans`."""

from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.assignment.searches import search_matrix
from rcluster._printing.vectors import Limit
from rcluster._results.base import Result, cluster_index
from rcluster._results.nearest_centres import CentreModel
from rcluster._runtime.arrays import Floats, Ints

_STANDING_OUT = 3


class KmeansProfile(Result):
    """What the clusters of `large_kmeans` are like.

    Attributes
    ----------
    explained : float
        The share of the total sum of squares that lies between the clusters.

    Examples
    --------
    >>> profile = rc.large_kmeans(rc.data("USArrests"), 2, scale="standard", seed=0).summary()
    >>> profile.clusters.sort_values("size")["stands_out"].iloc[0]
    '+Assault, +Murder, +Rape'
    """

    _clusters: pd.DataFrame
    _centers: pd.DataFrame
    explained: float

    @property
    def clusters(self) -> pd.DataFrame:
        """A row for each cluster, with distances in the fit's scaling and metric.

        ``size``, ``weight`` if the rows had any, and ``share`` of the whole; ``radius``, the root
        mean square about the centre; the nearest other centre, ``neighbor``, and the
        ``separation`` from it; and the columns by which it most ``stands_out`` from the mean.
        """
        return self._clusters.copy()

    @property
    def centers(self) -> pd.DataFrame:
        """The centres in the data's own units."""
        return self._centers.copy()

    def _lines(self, limit: Limit) -> list[str]:
        layout: dict[str, Any] = {"max_rows": limit.lines, "float_format": "{:.4g}".format}
        shares = {"share": "{:.1%}".format, "weight": "{:.7g}".format}
        return [
            f"{len(self._clusters):,} clusters of {self._clusters['size'].sum():,} rows, which "
            f"account for {self.explained:.1%} of the sum of squares",
            "",
            self._clusters.to_string(formatters=shares, **layout),
            "",
            "Centres in the data's units:",
            self._centers.to_string(max_cols=10, **layout),
        ]


def profile_of(
    model: CentreModel,
    centres: pd.DataFrame,
    sizes: Ints,
    weights: Floats | None,
    withinss: Floats,
    explained: float,
) -> KmeansProfile:
    """Describe the clusters of `model`, whose `centres` are given in the data's units."""
    masses, clustered = sizes if weights is None else weights, model.codebook.centres
    (k, p), shares = clustered.shape, masses / masses.sum()
    columns: dict[str, Any] = {"size": sizes} | ({} if weights is None else {"weight": weights})
    columns |= {"share": shares, "radius": np.sqrt(withinss / np.where(masses > 0, masses, np.nan))}
    if k > 1:
        places, squares = search_matrix(clustered, model.codebook, 2)
        others = np.where(places[:, 0] == np.arange(k), places[:, 1], places[:, 0])
        columns |= {"neighbor": model.clusters[others], "separation": np.sqrt(squares[:, 1])}
        offsets, most = clustered - shares @ clustered, min(_STANDING_OUT, p)
        columns["stands_out"] = [_standing_out(offset, centres.columns, most) for offset in offsets]
    return KmeansProfile(pd.DataFrame(columns, cluster_index(k)), centres, explained)


def _standing_out(offset: Floats, names: pd.Index, count: int) -> str:
    sizes = np.abs(offset)
    largest = np.flatnonzero((sizes >= np.partition(sizes, -count)[-count]) & (sizes > 0))
    chosen = largest[np.argsort(-sizes[largest], kind="stable")[:count]]
    return ", ".join(f"{'+' if offset[j] > 0 else '-'}{names[j]}" for j in chosen)
