"""Reading a saved `pam` or `clara`, and finding out how one that R saved measured its rows."""

from typing import Any

import numpy as np

from rcluster._algorithms.distance.spaces import EUCLIDEAN, JACCARD, MANHATTAN, METRIC_NAMES
from rcluster._algorithms.medoids.clara_assignment import SCALED_DOWN, SCALED_UP
from rcluster._algorithms.scaling import Scaling, extremes_of
from rcluster._inputs.table import Table
from rcluster._printing.calls import Call
from rcluster._r_objects.plain import dimension_names
from rcluster._r_objects.saved import Saved
from rcluster._results.partition import partition_fields
from rcluster._results.prediction import MedoidModel
from rcluster._runtime.arrays import Floats, Ints

_METRICS = (EUCLIDEAN, MANHATTAN, JACCARD)


def medoid_fields(saved: Saved, function: str, ids: str, facts: tuple[str, ...]) -> dict[str, Any]:
    """Return the fields that both have; `ids` names the medoids' positions, `facts` the table's."""
    table, call = saved.numbers("clusinfo", None, len(facts)), saved.call(function)
    fields = partition_fields(saved, "clustering", len(table), call)
    rows, model = fields["_rows"], saved.notes.get("model")
    medoids = saved.integers(ids, len(table), within=range(1, len(rows) + 1) or None) - 1
    if not saved.notes and "dim" in saved["medoids"].attributes:
        model = _model_of_r(saved, call, fields["_data"], medoids, fields["_labels"])
        fields["_measure"] = model.measure
    columns = [table[:, 0].astype(np.int64), *table.T[1:].copy()]
    return fields | {
        "_medoid_rows": rows.take(medoids) if len(rows) else saved.notes["medoid_rows"],
        "_cluster_facts": dict(zip(facts, columns, strict=True)),
        "_model": model,
        "_call": call,
        "_is_summary": f"summary.{function}" in saved.value.classes,
        "medoid_indices": medoids,
    }


def scaling_in(saved: Saved, data: Table) -> Scaling | None:
    """Return the scaling that R notes on the component ``data``."""
    noted = Saved(saved["data"])
    if "scaled:center" not in noted or "scaled:scale" not in noted:
        return None
    center, scale = (
        noted.numbers(f"scaled:{name}", len(data.columns)) for name in ("center", "scale")
    )
    return Scaling(center, scale, extremes_of(data.variables) * scale[:, None] + center[:, None])


def _model_of_r(
    saved: Saved, call: Call, data: Table | None, medoids: Ints, labels: Ints
) -> MedoidModel:
    """Take the metric and scaling from the numbers, or else from literals in the call."""
    variables = saved.numbers("medoids", medoids.size, None).T.copy()
    given, scaling = dict(call.arguments), None
    metric = _metric_named(
        Saved(saved["diss"]).single("Metric") or given.get("metric", "euclidean")
    )
    if data is None:
        metric = metric if given.get("stand", False) is False else None
    else:
        if not np.array_equal(variables, data.variables[:, medoids], equal_nan=True):
            scaling = scaling_in(saved, data)
        if metric is None:
            metric = _metric_giving(
                saved.numbers("objective", None)[-1], data.variables, medoids[labels - 1]
            )
    return MedoidModel(
        variables,
        saved["medoids"].kind == "integer",
        saved.schema(len(variables), dimension_names(saved["medoids"])[1]),
        scaling,
        metric,
        SCALED_DOWN if given.get("correct.d") is False else SCALED_UP,
    )


def _metric_named(name: object) -> int | None:
    fitting = (m for m in _METRICS if isinstance(name, str) and METRIC_NAMES[m].startswith(name))
    return next(fitting, None)


def _metric_giving(objective: float, variables: Floats, own_medoids: Ints) -> int | None:
    gaps = np.ma.masked_invalid(variables - variables[:, own_medoids])
    sums = {
        m: (abs(gaps) ** power).mean(axis=0) * len(gaps)
        for m, power in ((EUCLIDEAN, 2), (MANHATTAN, 1))
    }
    sums[EUCLIDEAN] **= 0.5
    return next(
        (m for m, each in sums.items() if np.isclose(each.mean(), objective, 1e-9, 0)), None
    )
