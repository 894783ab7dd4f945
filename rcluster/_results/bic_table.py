"""The table by which `Mclust` chooses."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rcluster._printing.matrices import number_matrix
from rcluster._printing.vectors import R_LIMIT, number_vector
from rcluster._r_objects.conversion import integers, matrix_named
from rcluster._r_objects.values import RValue, strings


def ranked(table: pd.DataFrame) -> list[tuple[int, str]]:
    """Return the cells that have a value, best first. R breaks ties by G as text, then by name."""
    values = table.to_numpy()
    cells: Mapping[tuple[int, str], float] = {
        (int(g), name): values[i, j]
        for i, g in enumerate(table.index.tolist())
        for j, name in enumerate(table.columns.tolist())
    }
    known = (cell for cell, value in cells.items() if not np.isnan(value))
    return sorted(known, key=lambda cell: (-cells[cell], str(cell[0]), cell[1]))


class MclustBIC(pd.DataFrame):
    """The BIC for each number of components and each model: a DataFrame that prints as R's table.

    Whatever is selected or computed from it is a plain DataFrame.

    Examples
    --------
    >>> rc.Mclust(rc.data("iris").iloc[:, :4], G=[2, 3]).BIC.summary().round(1)
              VEV,2  VEV,3  VVV,2
    BIC      -561.7 -562.6 -574.0
    BIC diff    0.0   -0.8  -12.3
    """

    def summary(self) -> pd.DataFrame:
        """Return the three best values, and how far each is from the first."""
        cells = ranked(self)[:3]
        values = np.array([self.loc[cell] for cell in cells])
        return pd.DataFrame(
            [values, values - values[0]], ["BIC", "BIC diff"], [f"{name},{g}" for g, name in cells]
        )

    def __repr__(self) -> str:
        best = self.summary().iloc[0]
        missing = min(3, self.size) - best.size
        top = number_vector(np.r_[best, [np.nan] * missing], [*best.index, *" " * missing])
        table = number_matrix(list(self.to_numpy().T), self.index, self.columns, R_LIMIT)
        heading = "Top 3 models based on the BIC criterion: "
        return "\n".join(["Bayesian Information Criterion (BIC): ", *table, "", heading, *top])


def table_in_r(table: pd.DataFrame) -> RValue:
    """Return R's form of the table."""
    attributes = {
        "G": integers(table.index),
        "modelNames": strings(table.columns),
        "class": strings(["mclustBIC"]),
    }
    return matrix_named(table, table.index).having(attributes)
