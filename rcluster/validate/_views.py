"""For each function whose result is not compared whole and to the bit: what is compared."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rcluster._printing.calls import r_name
from rcluster._results.statistics import ClusterStats
from rcluster.validate._conversion import as_r, matrix, names_or_none
from rcluster.validate._values import RValue, named_list, numbers


class View(NamedTuple):
    """The part of a result that is compared, in Python and as R code about ``value``."""

    ours: Callable[[Any], RValue] = as_r
    theirs: str = "value"
    tolerance: float = 0
    package: str = "cluster"
    prints: bool = True


def _scaled(result: Any) -> RValue:
    if isinstance(result, pd.DataFrame) and names_or_none(result.columns) is not None:
        return matrix(result, names_or_none(result.index))
    return numbers(result)  # arrays carry no attributes


def _plotted(*groups: tuple[str, ...], source: str = "value$data") -> View:
    """Compare columns of a plot's data; those of one group are in one unit."""

    def ours(plot: Any) -> RValue:
        present = ([name for name in group if name in plot.data] for group in groups)
        columns = (numbers(plot.data[names].to_numpy(np.float64)) for names in present)
        return named_list({group[0]: values for group, values in zip(groups, columns, strict=True)})

    def theirs(group: tuple[str, ...]) -> str:
        listed = ", ".join(f'"{name}"' for name in group)
        return f"{group[0]} = as.numeric(unlist({source}[intersect(c({listed}), names({source}))]))"

    return View(ours, f"list({', '.join(map(theirs, groups))})", 1e-9, "factoextra", prints=False)


def _partition_and(*names: str) -> View:
    def ours(fit: Any) -> RValue:
        width = np.nan if fit.silinfo is None else fit.silinfo.avg_width
        shared = {"cluster": numbers(fit.cluster, "integer"), "avg.width": numbers(width)}
        return named_list(shared | {name: as_r(getattr(fit, name)) for name in names})

    others = "".join(f", {name} = value${name}" for name in names)
    width = "c(value$silinfo$avg.width, NA)[1]"
    theirs = f"list(cluster = unname(value$cluster), avg.width = {width}{others})"
    return View(ours, theirs, package="factoextra", prints=False)


_STATISTICS = ", ".join(f'"{r_name(field.name)}"' for field in fields(ClusterStats))
# R leaves a given centre or scale unnamed, where a Series is always on the columns.
_NAMED_SCALING = """modifyList(value, lapply(
    Filter(is.numeric, value[c("center", "scale")]), setNames, rownames(value$rotation)
))"""
VIEWS = {
    # The gap statistic rests on a matrix product, whose last bits differ between builds of R too.
    "clusGap": View(tolerance=1e-12),
    "scale": View(_scaled, "if (is.data.frame(data$x)) value else as.vector(value)"),
    "cutree": View(lambda cuts: numbers(cuts, "integer"), "as.vector(value)"),
    "hcut": _partition_and("merge", "height", "order"),
    "prcomp": View(theirs=_NAMED_SCALING, tolerance=1e-9),
    "cluster_stats": View(
        as_r, f"lapply(value[c({_STATISTICS})], as.vector)", 1e-9, "fpc", prints=False
    ),
    "get_dist": View(package="factoextra"),
    "eclust": _partition_and(),
    "get_clust_tendency": View(
        lambda result: numbers(result.hopkins_stat),
        "value$hopkins_stat",
        1e-12,
        "factoextra",
        False,
    ),
    "fviz_cluster": _plotted(("x", "y")),
    "fviz_nbclust": _plotted(("y", "gap", "SE.sim")),
    "fviz_gap_stat": _plotted(("gap", "SE.sim")),
    "fviz_silhouette": _plotted(("sil_width",)),
    "fviz_dist": _plotted(("value",)),
    "fviz_eig": _plotted(("eig",)),
    "fviz_dend": _plotted(("x", "xend"), ("y", "yend"), source="value$layers[[1]]$data"),
}
