"""The result of `cmdscale`."""

import pandas as pd

from rcluster._results.base import Listed
from rcluster._runtime.arrays import Floats


class Cmdscale(Listed):
    """The list that `cmdscale` returns when asked for more than the points.

    Attributes
    ----------
    points : pandas.DataFrame or ndarray
    eig, x : ndarray or None
        All the eigenvalues, and the doubly centred squared distances.
    ac : float
        The constant that was added.
    GOF : ndarray
        The kept eigenvalues' share of the sizes of all, and of the positive ones.

    Examples
    --------
    >>> rc.cmdscale(rc.dist(rc.data("USArrests")), eig=True).GOF.round(3)
    array([0.993, 0.993])
    """

    points: pd.DataFrame | Floats
    eig: Floats | None
    x: Floats | None
    ac: float
    GOF: Floats

    def _has(self, name: str) -> bool:
        return True
