"""Classical multidimensional scaling."""

from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.classical_scaling import Scaled, classical_scaling
from rcluster._api.dist import dissimilarity_of
from rcluster._inputs.public import public
from rcluster._r_objects.conversion import as_r
from rcluster._r_objects.values import RValue, named_list, numbers
from rcluster._results.cmdscale import Cmdscale
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._runtime.arrays import Floats
from rcluster._runtime.conditions import RWarning, warn
from rcluster._runtime.memory import require_memory


def _up_to_sign(result: Any) -> RValue:
    """Return the numbers, with each axis turned so that its largest coordinate is positive."""
    whole = as_r(result)
    parts = (
        dict(zip(whole.names, whole.data, strict=True))
        if whole.kind == "list"
        else {"points": whole}
    )
    points = parts["points"].array()
    largest = np.take_along_axis(points, np.abs(points).round(9).argmax(axis=0)[None], 0)
    found = {name: numbers(part.data) for name, part in parts.items() if part.data is not None}
    return named_list(found | {"points": numbers(points * np.sign(largest))})


@public("stats", tolerance=1e-6, slack=1e-7, ours=_up_to_sign, theirs=_up_to_sign)
def cmdscale(
    d: Any,
    k: int = 2,
    eig: bool = False,
    add: bool = False,
    x_ret: bool = False,
    list_: bool | None = None,
) -> pd.DataFrame | Floats | Cmdscale:
    """Place objects in `k` dimensions by their distances, as R's ``cmdscale`` does.

    The sign of each axis is LAPACK's, and is usually R's too.

    Parameters
    ----------
    d : Dissimilarity or array-like of shape (n, n)
    k : int
    eig, x_ret : bool
        Whether to return the eigenvalues, and the doubly centred matrix.
    add : bool
        Whether to add the least constant that makes the distances Euclidean.
    list_ : bool, optional
        Whether to return a `Cmdscale`; by default, if any of those three is set.

    Returns
    -------
    pandas.DataFrame, ndarray or Cmdscale
        The points: a frame if the objects have an index.

    Examples
    --------
    >>> abs(rc.cmdscale(rc.dist([0, 1, 5]), 1)).round(6).ravel()
    array([2., 1., 3.])
    """
    d = dissimilarity_of(d, "d")
    found = scaled_from(d, k, add)
    if (kept := found.points.shape[1]) < k:
        warn(f"only {kept} of the first {k} eigenvalues are > 0", RWarning)
    points = d._rows.carrying(found.points)
    if not (eig or add or x_ret if list_ is None else list_):
        return points
    return Cmdscale(
        points,
        found.eigenvalues if eig else None,
        found.centred if x_ret else None,
        found.constant,
        found.fits,
    )


def scaled_from(d: Dissimilarity, k: int, add: bool) -> Scaled:
    """Check the distances, and scale them."""
    if not np.isfinite(d.values).all():
        raise ValueError("NA values not allowed in 'd', and nor are infinite ones")
    if not 1 <= k < d.Size:
        raise ValueError(f"'k' must be in {{1, 2, ..  n - 1}} (k is {k} and n is {d.Size})")
    require_memory(
        8 * d.Size**2 * (14 if add else 5), f"scaling {d.Size:,} objects", "use prcomp on the rows"
    )
    return classical_scaling(d.as_matrix().to_numpy(), k, add)
