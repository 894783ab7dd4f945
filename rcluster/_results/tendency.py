"""The result of `get_clust_tendency`."""

from typing import TYPE_CHECKING, NamedTuple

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
