"""The result of `get_clust_tendency`."""

import copy
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from plotnine import ggplot


class ClusterTendency(NamedTuple):
    """The Hopkins statistic, and the heat map if one was asked for.

    Examples
    --------
    >>> with rc.options(r_faults=True):
    ...     rc.get_clust_tendency(rc.data("ruspini"), 20, graph=False).plot is None
    True
    """

    hopkins_stat: float
    plot: "ggplot | None"

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        """Show the heat map in a notebook, under the statistic."""
        if self.plot is None:
            return None
        titled = copy.deepcopy(self.plot)
        titled.labels.title = f"Hopkins statistic: {self.hopkins_stat:.7g}"
        return titled._repr_mimebundle_(include, exclude)
