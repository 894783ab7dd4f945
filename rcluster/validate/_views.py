"""For each function whose result is not compared whole and to the bit: what is compared."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._inputs.names import names_or_none
from rcluster.validate._conversion import as_r, matrix
from rcluster.validate._values import RValue, named_list, numbers


class View(NamedTuple):
    """The part of a result that is compared, in Python and as R code about ``value``."""

    ours: Callable[[Any], RValue] = as_r
    theirs: str = "value"
    tolerance: float = 0
    package: str = "cluster"
    prints: bool = True


def _scaled(result: Any) -> RValue:
    if isinstance(result, pd.DataFrame):
        return matrix(result, names_or_none(result.index))
    return numbers(result)  # arrays carry no attributes


def _plotted(*columns: str) -> View:
    def ours(plot: Any) -> RValue:
        return numbers(
            plot.data[[name for name in columns if name in plot.data]].to_numpy(np.float64)
        )

    listed = ", ".join(f'"{name}"' for name in columns)
    theirs = f"as.numeric(unlist(value$data[intersect(c({listed}), names(value$data))]))"
    return View(ours, theirs, 1e-9, "factoextra", prints=False)


def _enhanced(fit: Any) -> RValue:
    width = np.nan if fit.silinfo is None else fit.silinfo.avg_width
    return named_list({"cluster": numbers(fit.cluster, "integer"), "avg.width": numbers(width)})


VIEWS = {
    # The gap statistic rests on a matrix product, whose last bits differ between builds of R too.
    "clusGap": View(tolerance=1e-12),
    "scale": View(_scaled, "if (is.data.frame(data$x)) value else as.vector(value)"),
    "get_dist": View(package="factoextra"),
    "eclust": View(
        _enhanced,
        "list(cluster = unname(value$cluster), avg.width = c(value$silinfo$avg.width, NA)[1])",
        package="factoextra",
        prints=False,
    ),
    "get_clust_tendency": View(
        lambda result: numbers(result.hopkins_stat),
        "value$hopkins_stat",
        1e-12,
        "factoextra",
        False,
    ),
    "fviz_cluster": _plotted("x", "y"),
    "fviz_nbclust": _plotted("y", "gap", "SE.sim"),
    "fviz_gap_stat": _plotted("gap", "SE.sim"),
    "fviz_silhouette": _plotted("sil_width"),
    "fviz_dist": _plotted("value"),
}
