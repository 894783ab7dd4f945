"""What the results of `prcomp`, `princomp` and `PCA` share."""

import functools
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rcluster._algorithms.components import Decomposition
from rcluster._inputs.names import Names
from rcluster._inputs.table import Schema
from rcluster._results.base import Listed, Result, draw
from rcluster._runtime.arrays import Floats

if TYPE_CHECKING:
    from plotnine import ggplot


def dimensions(prefix: str, count: int) -> pd.Index:
    """Name `count` components."""
    return _dimensions(prefix, count).view()  # a view has its own name


@functools.lru_cache
def _dimensions(prefix: str, count: int) -> pd.Index:
    return pd.Index([f"{prefix}{number}" for number in range(1, count + 1)])


_OF_BASE_R = {"npcs", "type", "main"}


class Components(Result):
    """Principal components, whichever function found them."""

    _is_of_base_r = True

    _rows: Names
    _schema: Schema

    def plot(self, **options: Any) -> "ggplot":
        """Return `screeplot`, as R's ``plot`` does; or `fviz_eig`, given one of its `options`."""
        is_of_base_r = self._is_of_base_r and options.keys() <= _OF_BASE_R
        return draw("screeplot" if is_of_base_r else "fviz_eig", self, **options)

    def _decomposition(self) -> Decomposition:
        raise NotImplementedError

    def _tables(self, of_rows: bool, whole: Decomposition | None = None) -> "PcaTables":
        whole = whole or self._decomposition()
        found = whole.of_rows() if of_rows else whole.of_variables()
        index = (self._rows if of_rows else self._schema.names).index
        columns = dimensions("Dim.", whole.vectors.shape[1])
        tables = {name: pd.DataFrame(values, index, columns) for name, values in found.items()}
        return PcaTables(**{"cor": None, "dist": None} | tables)  # type: ignore[arg-type]


class PcaTables(Listed):
    """How the variables, or the rows, stand to each component: a column for each.

    Attributes
    ----------
    coord : pandas.DataFrame
    cor : pandas.DataFrame or None
        The variables' correlations with the components.
    cos2 : pandas.DataFrame
        The share of each item that a component represents.
    contrib : pandas.DataFrame
        The share of each component, in percent, that an item makes up.
    dist : pandas.Series or None
        In ``PCA(...).ind``, each row's distance from the centre.

    Examples
    --------
    >>> rc.get_pca_var(rc.PCA(rc.data("USArrests"))).contrib["Dim.1"].round().tolist()
    [29.0, 34.0, 8.0, 30.0]
    """

    coord: pd.DataFrame
    cor: pd.DataFrame | None
    cos2: pd.DataFrame
    contrib: pd.DataFrame
    dist: pd.Series | None


def eigenvalue_table(variances: Floats, prefix: str, names: tuple[str, ...]) -> pd.DataFrame:
    """Tabulate the variances, their percentages and the running total of those."""
    shares = 100 * variances / variances.sum()
    return pd.DataFrame(
        np.transpose([variances, shares, shares.cumsum()]), dimensions(prefix, shares.size), names
    )
