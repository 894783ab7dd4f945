"""The result of FactoMineR's ``PCA``."""

from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.components import Decomposition
from rcluster._printing.vectors import Limit
from rcluster._r_objects.conversion import matrix
from rcluster._r_objects.printout import value_lines
from rcluster._results.base import InR
from rcluster._results.components import Components, PcaTables, eigenvalue_table
from rcluster._runtime.arrays import Floats


class PCAResult(Components):
    """Principal components, under the names of FactoMineR's ``PCA``.

    Examples
    --------
    >>> rc.PCA(rc.data("USArrests")).eig["eigenvalue"].round(2).tolist()
    [2.48, 0.99, 0.36, 0.17]
    """

    _is_of_base_r = False
    _r_class = ("PCA", "list")
    _components = (InR("eig", matrix), InR("var"), InR("ind"), InR("call"))

    _whole: Decomposition
    _centre: Floats
    _scale: Floats
    _scale_unit: bool

    @property
    def eig(self) -> pd.DataFrame:
        """Each eigenvalue, with its percentage of the variance and the running total."""
        names = "eigenvalue", "percentage of variance", "cumulative percentage of variance"
        return eigenvalue_table(self._whole.variances, "comp ", names)

    @property
    def var(self) -> PcaTables:
        """The tables of the variables."""
        return self._tables(of_rows=False)

    @property
    def ind(self) -> PcaTables:
        """The tables of the rows."""
        distances = pd.Series(np.sqrt(self._whole.squares), self._rows.index)  # type: ignore[arg-type]
        return self._tables(of_rows=True)._with(dist=distances)

    @property
    def call(self) -> dict[str, Any]:
        """The ``centre`` and ``ecart_type`` of the variables, ``scale_unit`` and ``ncp``."""
        scaling = {"centre": self._centre.copy(), "ecart_type": self._scale.copy()}
        return scaling | {"scale_unit": self._scale_unit, "ncp": self._whole.vectors.shape[1]}

    def _decomposition(self) -> Decomposition:
        return self._whole

    def _lines(self, limit: Limit) -> list[str]:
        sizes = f"{len(self._rows)} individuals and {len(self._schema.names)} variables"
        return [
            f"Principal component analysis of {sizes}",
            *value_lines(matrix(self.eig), limit),
            *("", "Available components:", *self._component_lines()),
        ]
