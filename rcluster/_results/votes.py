"""The result of `NbClust`."""

from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from rcluster._inputs.names import LabelVector
from rcluster._r_objects.conversion import by_cluster
from rcluster._results.base import Listed, draw

if TYPE_CHECKING:
    from plotnine import ggplot


class NbClustResult(Listed):
    """The indices of `NbClust`, rounded to four decimals, and their votes.

    For a single index, the tables are series. As in R, what an index does not give is None.

    Attributes
    ----------
    All_index, All_CriticalValues : pandas.DataFrame
        By k: each index, and the critical values of those that are tests.
    Best_nc : pandas.DataFrame
        The ``Number_clusters`` that each index picks, and the ``Value_Index`` that decided.
    Best_partition : pandas.Series or ndarray
        The labels at the k with most votes. Rows with missing values are not among them.

    Examples
    --------
    >>> rc.NbClust(rc.data("ruspini"), method="ward.D2", index="ch").Best_nc.tolist()
    [4.0, 425.3273]
    """

    _forms: ClassVar = dict.fromkeys(("All_index", "All_CriticalValues"), by_cluster)

    All_index: pd.DataFrame | pd.Series
    All_CriticalValues: pd.DataFrame | pd.Series | None
    Best_nc: pd.DataFrame | pd.Series | None
    Best_partition: LabelVector | None
    _curves: pd.DataFrame  # Hubert's index and Dindex, unrounded

    @property
    def cluster(self) -> LabelVector:
        """`Best_partition`, under the name by which other functions take a fit's labels."""
        if self.Best_partition is None:
            raise ValueError("the index has picked no number of clusters, so there is no partition")
        return self.Best_partition

    def plot(self, index: str | None = None, **options: Any) -> "ggplot":
        """Return the votes of `fviz_nbclust`, or the curves of the `index` "hubert" or "dindex"."""
        return draw("fviz_nbclust", self, **{"print_summary": False, "index": index, **options})
