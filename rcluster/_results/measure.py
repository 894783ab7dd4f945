"""How a fit measured its rows, so that they can be scored in the same way."""

from typing import Any, NamedTuple

from rcluster._algorithms.scaling import Scaling, to_unit_length
from rcluster._inputs.held import hold
from rcluster._inputs.table import Schema, Table, fitted_columns, read_table


class Measure(NamedTuple):
    """The columns, the units and the metric of a fit."""

    schema: Schema
    metric: str  # a method of `get_dist`, "jaccard", or "cosine" for Euclidean on unit rows
    scaling: Scaling | None

    def as_clustered(self, data: Any, name: str) -> Table:
        """Read the rows that were clustered, in the units in which they were.

        Rows that have other columns, or that have been scaled already, are left as they are.
        """
        held = hold(data, name)
        try:
            held, has_columns = fitted_columns(held, name, self.schema)[0], True
        except ValueError:
            has_columns = False
        table = read_table(held, name, like=self.schema if has_columns else None)
        variables = table.variables
        if has_columns and self.scaling is not None and self.scaling.is_due(variables):
            self.scaling.apply(variables)
        if self.metric == "cosine":
            to_unit_length(variables)
        return table
