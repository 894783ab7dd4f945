"""The result of `nbclust`."""

import pandas as pd

from rcluster._printing.vectors import Limit, number_vector
from rcluster._results.base import Plotted, cluster_index, component, series
from rcluster._results.gap import ClusGap
from rcluster._runtime.arrays import Floats


class ClusterCount(Plotted):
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

    Examples
    --------
    >>> rc.nbclust(rc.data("ruspini"), rc.pam, k_max=3).scores.round(2).tolist()
    [0.0, 0.58, 0.63]
    """

    _figure = "fviz_nbclust"
    _scores: Floats
    method: str
    k: int | None
    gap_stat: ClusGap | None = None
    _errors: Floats | None = None

    @component
    def scores(self) -> pd.Series:
        """The score of each k, from 1."""
        return series(self._scores, cluster_index(self._scores.size).rename("k"), self.method)

    @component
    def std_errors(self) -> pd.Series | None:
        """With ``sample_size``, the standard error of each mean width."""
        return (
            None if self._errors is None else series(self._errors, self.scores.index, "std_error")
        )

    def _lines(self, limit: Limit) -> list[str]:
        errors = []
        if self._errors is not None:
            values = number_vector(self._errors.round(5), self.scores.index, limit)
            errors = ["Standard errors, since the widths are those of a sample:", *values]
        return [
            f"Number of clusters by {self.method}: {self.k or 'none stands out'}",
            *number_vector(self._scores, self.scores.index, limit),
            *errors,
        ]
