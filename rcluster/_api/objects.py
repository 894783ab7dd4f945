"""The input of `pam`, `agnes` and `diana`: rows, or their dissimilarities."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rcluster._algorithms.distance.spaces import Space
from rcluster._algorithms.distance.storage import to_condensed
from rcluster._api.dist import given_dissimilarities
from rcluster._api.medoid_fits import Prepared, prepare
from rcluster._inputs.arguments import choice
from rcluster._inputs.lookalikes import refuse_if_condensed, warn_if_distances
from rcluster._inputs.names import Names
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import incomparable_rows
from rcluster._results.dissimilarity import Dissimilarity

KEEPS_DISS_BELOW = 100


@dataclass(frozen=True)
class Objects:
    """Objects to be clustered; `prepared` is None if dissimilarities were given."""

    space: Space
    rows: Names
    metric: str
    prepared: Prepared | None = None
    given: Dissimilarity | None = None
    least: float = 0.0

    @property
    def table(self) -> Table | None:
        """The rows, if they were given."""
        return self.prepared and self.prepared.table

    def dissimilarity(self, alternative: str) -> Dissimilarity:
        """Return all the distances, or refuse with `alternative` if they cannot fit in memory."""
        if self.given is not None:
            return self.given._with(Metric=self.given.Metric or self.metric)
        return Dissimilarity(to_condensed(self.space, alternative), self.rows, Metric=self.metric)

    def refusal(self, infinite: bool, opening: str) -> ValueError:
        """Say why some distance cannot be used; `opening` is R's text for a missing one."""
        if infinite or self.table is None:
            return ValueError("the dissimilarities are infinite, or too large to add up")
        return ValueError(f"{opening}: {incomparable_rows(self.table)}")


def read_objects(x: Any, diss: bool | None, metric: str, stand: bool) -> Objects:
    """Take in `x`; by default only a `Dissimilarity` counts as dissimilarities."""
    is_object = isinstance(x, Dissimilarity)
    if is_object if diss is None else diss:
        (space, least), rows = given_dissimilarities(x, "x")
        if np.isnan(least):
            raise ValueError("NA values in the dissimilarity matrix not allowed.")
        return Objects(space, rows, "unspecified", given=x if is_object else None, least=least)
    table = read_table(x, categories=True)
    if diss is None:
        refuse_if_condensed(x, "diss=True")
        warn_if_distances(table, "pass diss=True or as_dist(x) if it is")
    return objects_of_rows(table, metric, stand)


def objects_of_rows(table: Table, metric: str, stand: bool) -> Objects:
    """Take in `table`, which with `stand` is standardised in place."""
    metric = choice("metric", metric, ("euclidean", "manhattan"))
    prepared = prepare(table, metric, stand)
    return Objects(prepared.rows, table.rows, metric, prepared)


def names_of(objects: Table | Dissimilarity) -> Names:
    """Return the names of some rows, or of the objects between which distances are."""
    return objects.rows if isinstance(objects, Table) else objects._rows
