"""The result of `princomp`."""

from typing import Any, Self

import numpy as np
import pandas as pd

from rcluster._algorithms.components import Decomposition
from rcluster._printing.vectors import Limit, number_vector
from rcluster._r_objects.conversion import integers, matrix
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import named_list, strings
from rcluster._results.base import CALL, Called, InR
from rcluster._results.components import Components, dimensions
from rcluster._results.prcomp import Prcomp, PrcompSummary
from rcluster._runtime.arrays import Floats


class Princomp(Called, Components):
    """Principal components with the divisor n, under the names of R's ``princomp``.

    Examples
    --------
    >>> rc.princomp(rc.data("USArrests"), cor=True).sdev.round(2).tolist()
    [1.57, 0.99, 0.6, 0.42]
    """

    _r_class = ("princomp",)
    _components = (
        InR("sdev"),
        InR("loadings", lambda table: matrix(table).having({"class": strings(["loadings"])})),
        *(InR("center"), InR("scale"), InR("n.obs", integers)),
        *(InR("scores", matrix, "_score_frame"), CALL),
    )

    _fit: Prcomp  # which holds the numbers

    @property
    def sdev(self) -> pd.Series:
        """The standard deviation of each component."""
        return pd.Series(self._fit.sdev, self._names)

    @property
    def loadings(self) -> pd.DataFrame:
        """A row for each variable, and a column for each component."""
        return self._fit.rotation.set_axis(self._names, axis="columns")

    @property
    def center(self) -> pd.Series:
        """The variables' means."""
        return pd.Series(self._fit._center, self._schema.names.index)

    @property
    def scale(self) -> pd.Series:
        """What each variable was divided by."""
        return pd.Series(self._fit._scale, self._schema.names.index)

    @property
    def n_obs(self) -> int:
        """The number of rows."""
        return len(self._rows)

    @property
    def scores(self) -> pd.DataFrame | Floats:
        """The rows' scores: a frame if the input has an index."""
        return self._renamed(self._fit.x)

    def predict(self, newdata: Any) -> pd.DataFrame | Floats:
        """Return the scores of new rows, whose columns are matched by name if both have names."""
        return self._renamed(self._fit.predict(newdata))

    def summary(self) -> PrcompSummary:
        """Return each component's share of the variance."""
        shares = (sdev := self._fit.sdev) ** 2 / (sdev**2).sum()
        return PrcompSummary(np.vstack([sdev, shares, shares.cumsum()]), sdev.size, "Comp.", 7)

    @property
    def _names(self) -> pd.Index:
        return dimensions("Comp.", self._fit.sdev.size)

    @property
    def _score_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.scores, columns=self._names)

    def _renamed(self, scores: Any) -> Any:
        is_frame = isinstance(scores, pd.DataFrame)
        return scores.set_axis(self._names, axis="columns") if is_frame else scores

    def _decomposition(self) -> Decomposition:
        return self._fit._decomposition()

    def _notes(self) -> dict[str, Any]:
        return self._fit._notes()

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        names = {
            "sdev": "sdev",
            "rotation": "loadings",
            "center": "center",
            "scale": "scale",
            "x": "scores",
        }
        fit = Prcomp._from_r(
            Saved(named_list({new: saved[old] for new, old in names.items()}), saved.notes)
        )
        return cls(fit._rows, fit._schema, fit, _call=saved.call("princomp"))

    def _lines(self, limit: Limit) -> list[str]:
        return [
            *("Call:", *self._call.wrapped(), "", "Standard deviations:"),
            *number_vector(self._fit.sdev, self._names, limit),
            *("", f" {len(self._schema.names)}  variables and  {self.n_obs} observations."),
        ]
