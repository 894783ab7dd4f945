"""The result of `clusGap`."""

from typing import Any, Self

import numpy as np
import pandas as pd

from rcluster._algorithms.quality.gap import RULES, chosen_count
from rcluster._inputs.arguments import choice, real_numbers
from rcluster._inputs.names import matched
from rcluster._inputs.public import public
from rcluster._printing.matrices import number_matrix
from rcluster._printing.vectors import R_LIMIT, Limit
from rcluster._r_objects.conversion import integers, matrix
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import OPAQUE
from rcluster._results.base import CALL, Called, InR, Plotted, cluster_index, component
from rcluster._runtime.arrays import Floats

_COLUMNS = ("logW", "E.logW", "gap", "SE.sim")


@public("cluster")
def maxSE(f: Any, SE_f: Any, method: str = "firstSEmax", SE_factor: float = 1) -> int:
    """Choose k from a curve and its standard errors, as R's ``cluster::maxSE`` does.

    Parameters
    ----------
    f, SE_f : array-like of shape (K,)
    method : {"firstSEmax", "Tibs2001SEmax", "globalSEmax", "firstmax", "globalmax"}
        The first local or the global maximum; with "SE", the smallest k that is within the margin
        of it. "Tibs2001SEmax" takes the first k that is within the margin of the next.
    SE_factor : float
        The margin, in standard errors.

    Returns
    -------
    int
        Counting from 1.

    Examples
    --------
    >>> rc.maxSE([1, 1.9, 2, 1.5], [0.2] * 4)
    2
    """
    SE_f = matched(SE_f, f, "'SE_f' and 'f'")
    gaps, errors = real_numbers("f", f), real_numbers("SE_f", SE_f)
    if gaps.ndim != 1 or gaps.size == 0 or gaps.shape != errors.shape or np.isnan(gaps).any():
        raise ValueError(
            "'f' and 'SE_f' must be vectors of one length, with nothing missing in 'f'"
        )
    if not (errors >= 0).all() or not SE_factor >= 0:
        raise ValueError("SE.f >= 0 are not all TRUE, or 'SE_factor' is negative")
    return chosen_count(gaps, SE_factor * errors, choice("method", method, RULES))


class ClusGap(Called, Plotted):
    """The gap statistic for each number of clusters.

    Attributes
    ----------
    spaceH0 : str
        The shape of the reference sets.
    n, B : int
        The numbers of rows and of reference sets.

    Examples
    --------
    >>> rc.clusGap(rc.data("ruspini"), rc.pam, 3, B=2).Tab.columns.tolist()
    ['logW', 'E.logW', 'gap', 'SE.sim']
    """

    _figure = "fviz_gap_stat"
    _r_class = ("clusGap",)
    _components = (
        *(InR("Tab", matrix), CALL, InR("spaceH0"), InR("n", integers), InR("B", integers)),
        InR("FUNcluster", lambda _: OPAQUE, "_call"),
    )

    _table: Floats
    spaceH0: str
    n: int
    B: int

    @component
    def Tab(self) -> pd.DataFrame:
        """The columns ``logW``, ``E.logW``, ``gap`` and ``SE.sim``, indexed by k."""
        return pd.DataFrame(self._table, cluster_index(len(self._table)), _COLUMNS, copy=False)

    def print(self, method: str = "firstSEmax", SE_factor: float = 1) -> None:
        """Print the table with the k that `maxSE` picks, as R's ``print(gap, method)`` does."""
        print("\n".join(self._lines(R_LIMIT, method, SE_factor)))

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        table, counts = saved.numbers("Tab", None, 4), (int(saved.number(name)) for name in "nB")
        return cls(table, saved.single("spaceH0"), *counts, _call=saved.call("clusGap"))

    def _chosen(self, **rule: Any) -> int:
        if self.B < 2:
            raise ValueError("choosing k needs at least 2 reference sets")
        return maxSE(self._table[:, 2], self._table[:, 3], **rule)

    def _lines(self, limit: Limit, method: str = "firstSEmax", factor: float = 1) -> list[str]:
        method = choice("method", method, RULES)
        k = "NA" if np.isnan(self._table).any() else self._chosen(method=method, SE_factor=factor)
        margin = f", SE.factor={factor:g}" if "SE" in method else ""
        return [
            'Clustering Gap statistic ["clusGap"] from call:',
            self.call,
            f"B={self.B} simulated reference sets, k = 1..{len(self._table)}; "
            f'spaceH0="{self.spaceH0}"',
            f" --> Number of clusters (method '{method}'{margin}): {k}",
            *number_matrix(list(self._table.T), None, _COLUMNS, limit),
        ]
