"""R's ``prcomp``."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rcluster._algorithms.components import principal_axes
from rcluster._api.scale import scale_in_place
from rcluster._inputs.public import public
from rcluster._inputs.table import read_table
from rcluster._inputs.value_checks import check_complete
from rcluster._r_objects.plain import dimension_names
from rcluster._r_objects.values import RValue, strings
from rcluster._results.prcomp import Prcomp


def _with_named_scaling(pca: RValue) -> RValue:
    """Name a centre or scale that was given: R leaves it bare, where a Series is on the columns."""
    names = {"names": strings(dimension_names(pca["rotation"])[0])}
    parts = [
        part.having(names) if name in ("center", "scale") and part.kind != "logical" else part
        for name, part in zip(pca.names, pca.data, strict=True)
    ]
    return RValue("list", parts, pca.attributes)


def _without_earlier_scaling(pca: RValue, ours: RValue) -> RValue:
    """R reports the centre and the scale of an earlier ``scale`` where it has used none itself."""
    parts = [
        ours[name] if name in ("center", "scale") and ours[name].kind == "logical" else part
        for name, part in zip(pca.names, pca.data, strict=True)
    ]
    return RValue("list", parts, pca.attributes)


@public(
    "stats",
    tolerance=1e-9,
    theirs=_with_named_scaling,
    leftovers=_without_earlier_scaling,
    names_columns=True,
)
def prcomp(
    x: Any,
    retx: bool = True,
    center: bool | ArrayLike = True,
    scale_: bool | ArrayLike = False,
    tol: float | None = None,
    rank_: int | None = None,
) -> Prcomp:
    """Find principal components, with the result of R's ``prcomp``.

    The signs are LAPACK's, as in R. They can differ between builds of it, in either language.

    Parameters
    ----------
    x : array-like of shape (n, n_variables)
    retx : bool
        Whether the result holds the rows' scores.
    center, scale_ : bool or array-like of shape (n_variables,)
        As in `scale`. R spells the second ``scale.``.
    tol : float, optional
        Keep only components whose standard deviation exceeds this share of the first's.
    rank_ : int, optional
        Keep at most so many.

    Returns
    -------
    Prcomp

    Examples
    --------
    >>> rc.prcomp(rc.data("USArrests"), scale_=True).sdev.round(4)
    array([1.5749, 0.9949, 0.5971, 0.4164])
    """
    table = read_table(x)
    check_complete(table, "x")
    used = scale_in_place(table, center, scale_)
    if "scale" in used and not used["scale"].all():
        columns = table.schema.names.describe(np.flatnonzero(used["scale"] == 0), "column")
        raise ValueError(f"cannot rescale a constant/zero column to unit variance: {columns}")
    check_complete(table, "x, once centred and scaled,")
    values, vectors = principal_axes(table.variables.T)
    kept = values.size if rank_ is None else rank_
    if tol is not None:
        kept = min(kept, int(np.count_nonzero(values > tol * values[0])))
    if kept < 1:
        raise ValueError("'rank_' and 'tol' must leave at least one component")
    rotation = vectors[:, :kept]
    scores = table.variables.T @ rotation if retx else None
    whole = None
    if kept < values.size:  # what the other components hold cannot be worked out later
        whole = (
            np.linalg.norm(table.variables, axis=1) / math.sqrt(max(1, table.n - 1)),
            np.square(table.variables).sum(axis=0),
        )
    sdev = values / math.sqrt(max(1, table.n - 1))
    return Prcomp(
        table.rows,
        table.schema,
        sdev,
        rotation,
        used.get("center"),
        used.get("scale"),
        scores,
        whole,
    )
