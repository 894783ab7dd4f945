"""The result of `nbclust`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from rcluster._printing.vectors import Limit, number_vector
from rcluster._results.base import Result, cluster_index, component, series
from rcluster._results.gap import ClusGap
from rcluster._runtime.arrays import Floats

if TYPE_CHECKING:
    from plotnine import ggplot


@dataclass(frozen=True, eq=False, repr=False)
class ClusterCount(Result):
    """A score for each number of clusters, and the number that it favours.

    Attributes
    ----------
    method : str
        What was scored.
    k : int or None
        For "silhouette" the first maximum. For "wss" the elbow: the point farthest from the line
        that joins the ends of the curve, or None if the curve is straight. For "gap_stat" the
        choice of `maxSE`.
    gap_stat : ClusGap or None
        For that method, the whole statistic.
    """

    _scores: Floats
    method: str
    k: int | None
    gap_stat: ClusGap | None = None

    @component
    def scores(self) -> pd.Series:
        """The score of each k, from 1."""
        return series(self._scores, cluster_index(self._scores.size).rename("k"), self.method)

    def plot(self, **options: Any) -> "ggplot":
        """Return the figure of `fviz_nbclust`, with its `linecolor` and `mark_optimal`."""
        return self._figure("fviz_nbclust", **options)

    def _lines(self, limit: Limit) -> list[str]:
        return [
            f"Number of clusters by {self.method}: {self.k or 'none stands out'}",
            *number_vector(self._scores, self.scores.index, limit),
        ]
