"""The cluster package's two trees: ``agnes`` and ``diana``."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rcluster._algorithms.distance.given import given_condensed
from rcluster._algorithms.distance.storage import to_square
from rcluster._algorithms.trees import linkage
from rcluster._algorithms.trees.divisive import divide
from rcluster._algorithms.trees.layout import banner_steps, leaf_order, merge_of_banner, merge_table
from rcluster._api.hclust import joined
from rcluster._api.objects import KEEPS_DISS_BELOW, read_objects
from rcluster._inputs.arguments import choice, real_numbers
from rcluster._inputs.public import current_call, public
from rcluster._inputs.signatures import Level
from rcluster._printing.numbers import format_number
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.trees import Agnes, Diana, Twins
from rcluster._runtime.conditions import DiffersFromR, warn
from rcluster._runtime.memory import require_memory

_METHODS = {
    "average": linkage.SHARED_AVERAGE,
    "single": linkage.SINGLE,
    "complete": linkage.COMPLETE,
    "ward": linkage.ROOTED_WARD,
    "weighted": linkage.MCQUITTY,
    "flexible": linkage.FLEXIBLE,
    "gaverage": linkage.FLEXIBLE_AVERAGE,
}
_ALTERNATIVE = "build the tree on a sample of the rows, or use clara"


@public("cluster", names_columns=True)
def agnes(
    x: Any,
    diss: bool | None = None,
    metric: str = "euclidean",
    stand: bool = False,
    method: str = "average",
    par_method: ArrayLike | None = None,
    keep_diss: bool | None = None,
    keep_data: bool | None = None,
    trace_lev: Level = 0,
) -> Agnes:
    """Build a tree by joining the nearest clusters, with the result of R's ``cluster::agnes``.

    It breaks ties the other way from `hclust`, and its "ward" is that function's "ward.D2".

    Parameters
    ----------
    x, diss, metric, stand
        As in `pam`.
    method : {"average", "single", "complete", "ward", "weighted", "flexible", "gaverage"}
    par_method : array-like of length 1, 3 or 4, optional
        The coefficients of Lance and Williams for the last two. A single one is alpha for
        "flexible", and beta (by default -0.1) for "gaverage".
    keep_diss, keep_data : bool, optional
        What the result holds: by default the rows, and the distances of fewer than 100 objects.
    trace_lev : int
        If positive, each join is printed.

    Returns
    -------
    Agnes

    Examples
    --------
    >>> round(rc.agnes(rc.data("agriculture")).ac, 4)
    0.7819
    """
    method = choice("method", method, _METHODS)
    rule = linkage.Rule(_METHODS[method], True, _coefficients(method, par_method))
    d, kept = _read(x, diss, metric, stand, keep_diss, keep_data, "NA-values in the")
    joins = joined(d.values, d.Size, rule)
    if any(rule.coefficients) and (negative := np.flatnonzero(joins.heights < 0)).size:
        raise ValueError(
            f"agnes(method={method!r}, par.method=*) lead to invalid merge; "
            f"step {negative[0] + 1}, D(.,.)={joins.heights[negative[0]]:g}. A single 'par_method' "
            "is alpha for 'flexible' (0.625 is usual), and beta for 'gaverage'"
        )
    merge = merge_table(joins.names, objects_first=False)
    order = leaf_order(merge)
    tree = Agnes(merge, joins.heights[banner_steps(merge, order)], order + 1, **kept, method=method)
    _trace("agnes", tree, trace_lev)
    return tree


@public("cluster", names_columns=True)
def diana(
    x: Any,
    diss: bool | None = None,
    metric: str = "euclidean",
    stand: bool = False,
    stop_at_k: Level = False,
    keep_diss: bool | None = None,
    keep_data: bool | None = None,
    trace_lev: Level = 0,
) -> Diana:
    """Build a tree by splitting clusters, with the result of R's ``cluster::diana``.

    Parameters
    ----------
    x, diss, metric, stand, keep_diss, keep_data, trace_lev
        As in `agnes`.
    stop_at_k : int
        Has no effect, as in R.

    Returns
    -------
    Diana

    Examples
    --------
    >>> round(rc.diana(rc.data("agriculture")).dc, 4)
    0.8711
    """
    d, kept = _read(x, diss, metric, stand, keep_diss, keep_data, "NA's in")
    require_memory(8 * d.Size**2, f"diana on {d.Size:,} objects", _ALTERNATIVE)
    order, heights = divide(to_square(given_condensed(d.values, d.Size).space).matrix, d.Size)
    tree = Diana(merge_of_banner(order, heights), heights, order + 1, **kept)
    _trace("diana", tree, trace_lev)
    return tree


def _read(
    x: Any,
    diss: bool | None,
    metric: str,
    stand: bool,
    keep_diss: bool | None,
    keep_data: bool | None,
    missing: str,
) -> tuple[Dissimilarity, dict[str, Any]]:
    """Return the distances, and the fields that both kinds of result have."""
    objects = read_objects(x, diss, metric, stand)
    n = len(objects.rows)
    if n < 2:
        raise ValueError("need at least 2 objects to cluster")
    if objects.metric == "manhattan" != metric:
        warn(f"metric={metric!r} was taken as Manhattan; R takes it as Euclidean.", DiffersFromR)
    require_memory(
        4 * n * n * (1 + (objects.given is None)), f"a tree of {n:,} objects", _ALTERNATIVE
    )
    d = objects.dissimilarity(_ALTERNATIVE)
    if not np.isfinite(total := d.values.sum()):
        opening = f"No clustering performed, {missing} dissimilarity matrix"
        raise objects.refusal(bool(np.isinf(total)), opening)
    keeps_diss = n < KEEPS_DISS_BELOW if keep_diss is None else keep_diss
    return d, {
        "_rows": objects.rows,
        "_call": current_call(),
        "diss": d if keeps_diss else None,
        "_data": None if keep_data is False else objects.table,
        "_scaling": objects.prepared and objects.prepared.scaling,
    }


def _coefficients(method: str, given: ArrayLike | None) -> tuple[float, float, float, float]:
    if method not in ("flexible", "gaverage"):
        return 0.0, 0.0, 0.0, 0.0
    if given is None and method == "flexible":
        raise TypeError("method='flexible' needs 'par_method'")
    values = real_numbers("par_method", -0.1 if given is None else given).ravel().tolist()
    if len(values) not in (1, 3, 4) or not np.isfinite(values).all():
        raise ValueError("'par.method' must be of length 1, 3, or 4, and finite")
    if len(values) == 1:
        v = values[0]
        values = [v, v, 1 - 2 * v] if method == "flexible" else [1 - v, 1 - v, v]
    first, second, beta, gamma = [*values, 0.0][:4]
    return first, second, beta, gamma


def _trace(name: str, tree: Twins, level: int) -> None:
    if level > 0:
        heights = tree.height[banner_steps(tree.merge, tree.order - 1).argsort()]
        for row, ((left, right), height) in enumerate(zip(tree.merge, heights, strict=True), 1):
            print(f"{name}: row {row} unites {left} and {right} at {format_number(height)}")
