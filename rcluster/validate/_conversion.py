"""Python's data and rcluster's results, as R would hold them.

Results are read through their public components, so a comparison checks what users see.
"""

from collections.abc import Mapping
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

from rcluster._inputs.columns import with_plain_categories
from rcluster._inputs.held import hold
from rcluster._inputs.names import Names
from rcluster._printing.calls import Call, Symbol, r_name
from rcluster._rbase import LARGEST_INTEGER
from rcluster._results.clara import Clara
from rcluster._results.components import Prcomp
from rcluster._results.dissimilarity import Dissimilarity, DissimilaritySummary
from rcluster._results.gap import ClusGap
from rcluster._results.kmeans import Kmeans
from rcluster._results.pam import Pam
from rcluster._results.partition import LongForm, MedoidPartition
from rcluster._results.silhouette import Silhouette, SilhouetteInfo, SilhouetteSummary
from rcluster._results.statistics import ClusterStats
from rcluster._results.trees import Agnes, Hclust, Twins
from rcluster.validate._values import NULL, OPAQUE, RValue, named_list, numbers, strings

_NA_MESSAGE = "NA-values in the dissimilarity matrix !"


@singledispatch
def as_r(value: Any) -> RValue:
    """Return `value` as R would hold it."""
    if value is None or isinstance(value, RValue):
        return NULL if value is None else value
    if isinstance(value, Mapping):
        return named_list({r_name(str(name)): as_r(element) for name, element in value.items()})
    if isinstance(value, str | int | float | np.generic | list | tuple | range):
        array = np.asarray(value)
        return as_r(array * 1.0 if array.dtype.kind in "iu" else array)  # R's literals are doubles
    return as_r(hold(value, "value").values)


@as_r.register
def _(array: np.ndarray) -> RValue:
    vector = _vector(pd.Series(array.ravel(order="F")))
    return vector.having({"dim": numbers(array.shape, "integer")}) if array.ndim > 1 else vector


@as_r.register
def _(series: pd.Series) -> RValue:
    return _vector(series).having({"names": strings(names_or_none(series.index))})


@as_r.register
def _(frame: pd.DataFrame) -> RValue:
    columns = [_vector(column) for _, column in frame.items()]
    kinds = {dtype.kind for dtype in frame.dtypes}
    if names_or_none(frame.columns) is None and kinds <= {*"iuf"}:  # R's frames cannot lack names
        is_whole = all(column.kind == "integer" for column in columns)
        return matrix(frame, names_or_none(frame.index), "integer" if is_whole else "double")
    automatic = numbers([np.nan, -len(frame)], "integer")
    attributes = {
        "names": strings(frame.columns),
        "class": strings(["data.frame"]),
        "row.names": strings(frame.index) if Names.of(frame.index).is_named else automatic,
    }
    return RValue("list", columns, attributes)


@as_r.register
def _(call: Call) -> RValue:
    def argument(value: object) -> RValue:
        return RValue("symbol", value.name) if isinstance(value, Symbol) else as_r(value)

    names = ["", *(r_name(name or "") for name, _ in call.arguments)]
    parts = [RValue("symbol", call.function), *(argument(value) for _, value in call.arguments)]
    return RValue("language", parts).having({"names": strings(names if any(names) else None)})


@as_r.register
def _(d: Dissimilarity) -> RValue:
    of_stats = d.Metric in (None, "unspecified") or d.method is not None
    attributes = {
        "Size": numbers(d.Size, "integer"),
        "Labels": strings(d.Labels),
        "Diag": as_r(d.Diag) if of_stats else NULL,
        "Upper": as_r(d.Upper) if of_stats else NULL,
        "method": as_r(d.method),
        "p": as_r(d.p),
        "Metric": as_r(d.Metric),
        "Types": strings(d.Types),
        "NA.message": as_r(_NA_MESSAGE) if d.Metric and np.isnan(d.values).any() else NULL,
        "class": strings(["dist"] if d.Metric is None else ["dissimilarity", "dist"]),
    }
    return numbers(d.values).having(attributes)


@as_r.register
def _(fit: Pam) -> RValue:
    medoids = fit.medoids
    components = {
        "medoids": _medoid_rows(fit, medoids) if medoids.ndim == 2 else _called(fit._medoid_rows),
        "id.med": as_r(fit.id_med),
        "clustering": as_r(fit.clustering),
        "objective": as_r(fit.objective),
        "isolation": _vector(fit.isolation).having({"names": strings(fit.isolation.index)}),
        "clusinfo": matrix(fit.clusinfo, None),
        "silinfo": as_r(fit.silinfo),
    }
    return _partition(fit, components, "pam")


@as_r.register
def _(fit: Clara) -> RValue:
    components = {
        "sample": _called(fit._sample),
        "medoids": NULL if fit.medoids is None else _medoid_rows(fit, fit.medoids),
        "i.med": as_r(fit.i_med),
        "clustering": as_r(fit.clustering),
        "objective": as_r(fit.objective),
        "clusinfo": matrix(fit.clusinfo, None),
        "silinfo": as_r(fit.silinfo),
    }
    return _partition(fit, components, "clara")


@as_r.register
def _(fit: Kmeans) -> RValue:
    components = {
        "cluster": as_r(fit.cluster),
        "centers": matrix(fit.centers, fit.centers.index),
        "totss": as_r(fit.totss),
        "withinss": numbers(fit.withinss),
        "tot.withinss": as_r(fit.tot_withinss),
        "betweenss": as_r(fit.betweenss),
        "size": numbers(fit.size, "integer"),
        "iter": numbers(fit.iter, "integer"),
        "ifault": NULL if fit.ifault is None else numbers(fit.ifault, "integer"),
    }
    return named_list(components, "kmeans")


@as_r.register
def _(tree: Hclust) -> RValue:
    components = {
        "merge": as_r(tree.merge),
        "height": as_r(tree.height),
        "order": as_r(tree.order),
        "labels": strings(tree.labels),
        "method": numbers(np.nan, "logical") if tree.method is None else as_r(tree.method),
        "call": as_r(tree._call),
        "dist.method": as_r(tree.dist_method),
    }
    if tree._call.function in ("agnes", "diana"):  # as.hclust lists the call before the method
        components |= {name: components.pop(name) for name in ("method", "dist.method")}
    return named_list(components, "hclust")


@as_r.register
def _(tree: Twins) -> RValue:
    data = NULL if tree.data is None else matrix(tree.data, names_or_none(tree.data.index))
    special = {"order.lab": strings(tree.order_lab), "call": as_r(tree._call), "data": data}
    components = {
        name: special[name] if name in special else as_r(getattr(tree, name))
        for name in tree._component_names()  # type: ignore[attr-defined]
    }
    return named_list(components, "agnes" if isinstance(tree, Agnes) else "diana", "twins")


@as_r.register
def _(pca: Prcomp) -> RValue:
    components = {
        "sdev": as_r(pca.sdev),
        "rotation": matrix(pca.rotation, names_or_none(pca.rotation.index)),
        "center": as_r(pca.center),
        "scale": as_r(pca.scale),
    }
    if pca.x is not None:
        components["x"] = matrix(pd.DataFrame(pca.x, columns=pca._names), pca._rows.in_r)
    return named_list(components, "prcomp")


@as_r.register
def _(stats: ClusterStats) -> RValue:
    figures = stats._fields().items()
    return named_list({r_name(name): NULL if v is None else numbers(v) for name, v in figures})


@as_r.register
def _(gap: ClusGap) -> RValue:
    components = {
        "Tab": matrix(gap.Tab, None),
        "call": as_r(gap._call),
        "spaceH0": as_r(gap.spaceH0),
        "n": numbers(gap.n, "integer"),
        "B": numbers(gap.B, "integer"),
        "FUNcluster": OPAQUE,
    }
    return named_list(components, "clusGap")


@as_r.register
def _(summary: LongForm) -> RValue:
    fit = as_r(summary._fit)
    return fit.having({"class": strings([f"summary.{fit.attributes['class'].data[0]}"])})


@as_r.register
def _(info: SilhouetteInfo) -> RValue:
    return named_list(
        {
            "widths": matrix(info.widths, info._silhouette._r_row_names()),
            "clus.avg.widths": numbers(info.clus_avg_widths),
            "avg.width": numbers(info.avg_width),
        }
    )


@as_r.register
def _(sil: Silhouette) -> RValue:
    attributes = {
        "codes": as_r(sil.codes),
        "Ordered": as_r(sil.Ordered),
        "call": as_r(sil._call),
        "class": strings(["silhouette"]),
        "iOrd": as_r(sil.iOrd),
    }
    in_order = {name: attributes[name] for name in sil._attribute_names()}
    return matrix(sil.to_frame(), sil._r_row_names()).having(in_order)


@as_r.register
def _(summary: SilhouetteSummary) -> RValue:
    def by_cluster(values: pd.Series, dimension: str | None) -> RValue:
        names = RValue("list", [strings(values.index)]).having({"names": as_r(dimension)})
        return _vector(values).having({"dim": numbers(len(values), "integer"), "dimnames": names})

    components = {
        "si.summary": _six_numbers(summary.si_summary),
        "clus.avg.widths": by_cluster(summary.clus_avg_widths, None),
        "clus.sizes": by_cluster(summary.clus_sizes, "cl").having({"class": as_r("table")}),
        "avg.width": as_r(summary.avg_width),
        "call": as_r(summary._call),
        "codes": as_r(summary.codes),
        "Ordered": as_r(summary.Ordered),
    }
    return named_list(components, "summary.silhouette")


@as_r.register
def _(summary: DissimilaritySummary) -> RValue:
    return _six_numbers(summary.summ)


def matrix(frame: pd.DataFrame, row_names: Any, kind: str = "double") -> RValue:
    """Return the numbers of `frame` as a matrix, with the attributes that `scale` leaves."""
    names = [strings(row_names), strings(names_or_none(frame.columns))]
    attributes = {
        "dim": numbers(frame.shape, "integer"),
        "dimnames": RValue("list", names) if names != [NULL, NULL] else NULL,
    }
    for name in ("scaled:center", "scaled:scale"):
        if name in frame.attrs:
            attributes[name] = numbers(frame.attrs[name])
    return numbers(frame.to_numpy(np.float64, na_value=np.nan), kind).having(attributes)


def names_or_none(index: pd.Index) -> pd.Index | None:
    """Return `index` if R would see names in it."""
    return Names.of(index).in_r


def _called(rows: Names) -> RValue:
    return strings(rows.index) if rows.is_named else numbers(rows.or_numbers, "integer")


def _vector(column: pd.Series) -> RValue:
    column = with_plain_categories(column)
    if isinstance(dtype := column.dtype, pd.CategoricalDtype):
        classes = ["ordered", "factor"] if dtype.ordered else ["factor"]
        codes = numbers(np.where(column.isna(), np.nan, column.cat.codes + 1), "integer")
        return codes.having({"levels": strings(dtype.categories), "class": strings(classes)})
    if dtype.kind == "O":
        column = column.convert_dtypes()
    if column.dtype.kind not in "biuf":
        return strings(column.astype(object).where(column.notna(), None))
    values = column.to_numpy(np.float64, na_value=np.nan)
    is_integer = column.dtype.kind in "iu" and not (np.abs(values) > LARGEST_INTEGER).any()
    return numbers(
        values, "logical" if column.dtype.kind == "b" else "integer" if is_integer else "double"
    )


def _medoid_rows(fit: MedoidPartition, rows: Any) -> RValue:
    kind = "integer" if fit._model is not None and fit._model.is_integer else "double"
    return matrix(rows, fit._medoid_rows.in_r, kind)


def _partition(fit: MedoidPartition, components: dict[str, RValue], name: str) -> RValue:
    data = NULL if fit.data is None else matrix(fit.data, names_or_none(fit.data.index))
    components |= {"diss": as_r(fit.diss), "call": as_r(fit._call), "data": data}
    return named_list(
        {name: components[name] for name in fit._component_names()}, name, "partition"
    )


def _six_numbers(values: pd.Series) -> RValue:
    return as_r(values).having({"class": strings(["summaryDefault", "table"])})
