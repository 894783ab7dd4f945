"""fpc's choice of the number of medoids."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rcluster._algorithms.quality.dispersion import squares_about_means
from rcluster._algorithms.scaling import Scaling, extremes_of
from rcluster._api.clara import clara
from rcluster._api.cluster_stats import calinhara, cluster_stats
from rcluster._api.pam import pam
from rcluster._api.random import sample_int
from rcluster._api.scale import scale, scale_in_place
from rcluster._api.silhouette import silhouette
from rcluster._inputs.arguments import choice, count
from rcluster._inputs.public import public
from rcluster._inputs.signatures import Count
from rcluster._inputs.table import read_table
from rcluster._printing.numbers import format_number
from rcluster._rbase.stream import reseed
from rcluster._results.dissimilarity import Dissimilarity
from rcluster._results.partition import Extras
from rcluster._results.statistics import Pamk
from rcluster._runtime.arrays import Ints
from rcluster._runtime.progress import Progress


@public(
    "fpc", tolerance=1e-9, compared=("nc", "crit", "pamobject$clustering", "pamobject$objective")
)
def pamk(
    data: Any,
    krange: Iterable[int] = range(2, 11),
    criterion: str = "asw",
    usepam: bool = True,
    scaling: bool | ArrayLike = False,
    alpha: float = 0.001,
    diss: bool | None = None,
    critout: bool = False,
    ns: Count = 10,
    seed: int | None = None,
    **options: Any,
) -> Pamk:
    """Run `pam` or `clara` for several k and keep the best, as R's ``fpc::pamk`` does.

    Parameters
    ----------
    data : array-like of shape (n, n_variables), or Dissimilarity
    krange : iterable of int
        If it holds 1 and 2, the test of Duda and Hart decides whether there is only one cluster.
    criterion : {"asw", "multiasw", "ch"}
        The mean silhouette width; its mean over `ns` random parts of the rows; or `calinhara`.
    usepam : bool
        If False, use `clara`.
    scaling : bool or array-like of shape (n_variables,)
        If not False, the ``scale`` argument of `scale`, which is applied first.
    alpha : float
        The level of that test.
    diss : bool, optional
        Whether `data` is dissimilarities.
    critout : bool
        Whether to print each criterion.
    ns, seed : int
        For "multiasw": the number of parts, and a seed to set before each k.
    **options
        For `pam` or `clara`.

    Returns
    -------
    Pamk

    Examples
    --------
    >>> rc.pamk(rc.data("ruspini")).nc
    4
    """
    criterion = choice("criterion", criterion, ("asw", "multiasw", "ch"))
    counts = [count("krange", k) for k in (krange if isinstance(krange, Iterable) else [krange])]
    diss = isinstance(data, Dissimilarity) if diss is None else diss
    if not counts or (1 in counts and 2 not in counts):
        raise ValueError(
            "'krange' must hold a number above 1, and with 1 also 2, to test it against"
        )
    if diss and (scaling is not False or criterion == "multiasw" or not usepam):
        raise ValueError("'scaling', 'multiasw' and clara need the rows, not their distances")
    if "cluster_only" in options:
        raise TypeError("pamk needs the whole fit, so 'cluster_only' cannot be passed on")
    if isinstance(scaling, str):
        raise TypeError(
            f"'scaling' must be True, False or a number for each column, not {scaling!r}"
        )
    sdata = data if scaling is False else scale(data, scale=scaling)
    scores, fits = np.zeros(max(counts)), {}
    with Progress("pamk", "fits", len(counts)) as progress:
        for k in counts:
            fits[k] = fit = pam(sdata, k, diss, **options) if usepam else clara(sdata, k, **options)
            if k > 1 and criterion == "asw":
                scores[k - 1] = fit.silinfo.avg_width
            elif k > 1 and criterion == "ch":
                scores[k - 1] = (
                    cluster_stats(sdata, fit._labels, wgap=False).ch
                    if diss
                    else calinhara(sdata, fit._labels)
                )
            elif k > 1:
                scores[k - 1] = _mean_width_in_parts(sdata, fit._labels, ns, seed)
            if critout:
                print(f"{k}  clusters  {format_number(scores[k - 1])} ")
            progress.advance(1)
    best = max(sorted(counts), key=lambda k: scores[k - 1])
    if 1 in counts and not diss:
        scores[0] = _duda_hart_p_value(sdata, fits[2]._labels)
        best = 1 if scores[0] >= alpha else best
    fit = fits[best]
    return Pamk(fit if scaling is False else _taking_raw_rows(fit, data, scaling), best, scores)


def _taking_raw_rows(fit: Any, data: Any, scaling: Any) -> Any:
    """Have `predict` apply the scaling."""
    table = read_table(data)
    extremes, used = extremes_of(table.variables), scale_in_place(table, True, scaling)
    applied = Scaling(used["center"], used["scale"], extremes)
    return fit._with(
        _measure=fit._measure._replace(scaling=applied),
        _extras=Extras(fit._call, applied, is_shown=False),
    )


def _mean_width_in_parts(data: Any, labels: Ints, parts: int, seed: int | None) -> float:
    table = read_table(data)
    if seed is not None:
        reseed(seed)
    runs = np.split(sample_int(table.n) - 1, table.n // parts * np.arange(1, parts))
    if any(not 1 < np.unique(labels[run]).size < run.size for run in runs):
        raise ValueError(f"one of the {parts} parts has no silhouette; lower 'ns'")
    widths = (silhouette(labels[run], data=table.variables.T[run])["sil_width"] for run in runs)
    return float(sum(map(np.sum, widths)) / table.n)


def _duda_hart_p_value(data: Any, labels: Ints) -> float:
    variables = read_table(data).variables
    p, n = variables.shape
    ratio = squares_about_means(variables, labels) / squares_about_means(variables, 0 * labels)
    z = (1 - 2 / (math.pi * p) - ratio) / math.sqrt(2 * (1 - 8 / (math.pi**2 * p)) / (n * p))
    return math.erfc(z / math.sqrt(2)) / 2
