"""The steps that `pam` and `clara` share before and after their searches."""

from typing import Any, NamedTuple

import numpy as np

from rcluster._algorithms.distance.rows import cluster_rows
from rcluster._algorithms.distance.spaces import EUCLIDEAN, JACCARD, MANHATTAN, ClusterRows
from rcluster._algorithms.quality.silhouette import Surroundings, widths_of_fit
from rcluster._algorithms.scaling import Scaling, mean_and_absolute_deviation
from rcluster._inputs.held import hold
from rcluster._inputs.lookalikes import warn_of_empty_columns
from rcluster._inputs.names import Names
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_values
from rcluster._printing.calls import Call
from rcluster._results.prediction import MedoidModel
from rcluster._results.silhouette import Silhouette, SilhouetteInfo
from rcluster._runtime.arrays import Ints

METRICS = {"euclidean": EUCLIDEAN, "manhattan": MANHATTAN, "jaccard": JACCARD}
CYCLE = "stopped a cycle: rounding made equally good medoids swap back and forth"
TINY_SCALE = (
    "The distances are so small that R's rounding drowns them, and R chooses other medoids than "
    "it would for the same data on a larger scale."
)


class Prepared(NamedTuple):
    """Rows that are ready to be clustered."""

    table: Table
    rows: ClusterRows
    scaling: Scaling | None
    has_missing: bool


def prepare(table: Table, metric: str, stand: bool) -> Prepared:
    """Check the values of `table`, and with `stand` standardise it in place."""
    has_missing = check_values(table, squared=metric == "euclidean" and not stand)
    scaling = None
    if stand:
        is_integer = table.has_integer_type and table.is_integer(table.variables)
        scaling = mean_and_absolute_deviation(table.variables, is_integer)
        scaling.apply(table.variables)
        has_missing |= not scaling.scale.all()
    if has_missing and metric != "jaccard":
        warn_of_empty_columns(table)
    rows = cluster_rows(table.columns, table.n, METRICS[metric], has_missing)
    return Prepared(table, rows, scaling, has_missing)


def medoid_model(x: Any, prepared: Prepared, medoids: Ints, rescaling: int) -> MedoidModel:
    """Keep the medoids in the input's units, reading them again if they were standardised."""
    table = prepared.table
    if prepared.scaling is None:
        variables = table.columns[:, medoids]
    else:
        variables = read_table(hold(x, "x").take(medoids), categories=True).variables
    return MedoidModel(
        variables,
        table.is_integer(variables),
        table.schema,
        prepared.scaling,
        prepared.rows.metric,
        rescaling,
    )


def silhouette_info(found: Surroundings, labels: Ints, rows: Names, call: Call) -> SilhouetteInfo:
    """Wrap the silhouette of `rows` of the input, whose `labels` count from 1."""
    widths = widths_of_fit(found.within[0], found.between[0])
    neighbours = np.add(found.neighbours[0], 1, dtype=np.int64)
    return SilhouetteInfo(Silhouette(labels, neighbours, widths, rows, _call=call, _of_fit=True))
