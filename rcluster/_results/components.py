"""The results of `prcomp`, `princomp` and `PCA`."""

from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
import pandas as pd

from rcluster._algorithms.components import Decomposition
from rcluster._inputs.names import Names
from rcluster._inputs.table import Schema, read_table
from rcluster._printing.matrices import number_matrix
from rcluster._printing.numbers import round_like_r
from rcluster._printing.vectors import Limit, number_vector
from rcluster._r_objects.conversion import integers, matrix
from rcluster._r_objects.plain import dimension_names
from rcluster._r_objects.printout import value_lines
from rcluster._r_objects.saved import Saved
from rcluster._r_objects.values import named_list, strings
from rcluster._results.base import CALL, Called, InR, Listed, Result, component, draw, series
from rcluster._runtime.arrays import Floats

if TYPE_CHECKING:
    from plotnine import ggplot

_IMPORTANCE = ("Standard deviation", "Proportion of Variance", "Cumulative Proportion")


def dimensions(prefix: str, count: int) -> pd.Index:
    """Name `count` components."""
    return pd.Index([f"{prefix}{number}" for number in range(1, count + 1)])


_OF_BASE_R = {"npcs", "type", "main"}


class Components(Result):
    """Principal components, whichever function found them."""

    _rows: Names
    _schema: Schema

    def plot(self, **options: Any) -> "ggplot":
        """Return `screeplot`, as R's ``plot`` does; or `fviz_eig`, given one of its `options`."""
        is_of_base_r = options.keys() <= _OF_BASE_R and not isinstance(self, PCAResult)
        return draw("screeplot" if is_of_base_r else "fviz_eig", self, **options)

    def _decomposition(self) -> Decomposition:
        raise NotImplementedError

    def _tables(self, of_rows: bool, whole: Decomposition | None = None) -> "PcaTables":
        whole = whole or self._decomposition()
        found = whole.of_rows() if of_rows else whole.of_variables()
        index, columns = (
            (self._rows if of_rows else self._schema.names).index,
            dimensions("Dim.", whole.vectors.shape[1]),
        )
        tables = {name: pd.DataFrame(values, index, columns) for name, values in found.items()}
        return PcaTables(**{"cor": None, "dist": None} | tables)  # type: ignore[arg-type]


class Prcomp(Components):
    """Principal components, under the names of R's ``prcomp``.

    Attributes
    ----------
    sdev : ndarray
        The standard deviation of every component, also of those that were not kept.

    Examples
    --------
    >>> rc.prcomp(rc.data("USArrests"), rank_=2).x.shape
    (50, 2)
    """

    _r_class = ("prcomp",)
    _components = (
        InR("sdev"),
        InR("rotation", matrix),
        *map(InR, ("center", "scale")),
        InR("x", matrix, "_score_frame", when=lambda pca: pca._scores is not None),
    )

    sdev: Floats
    _rotation: Floats
    _center: Floats | None
    _scale: Floats | None
    _scores: Floats | None
    _whole: tuple[Floats, Floats] | None  # `spreads` and `squares`, if some components were dropped

    @component
    def rotation(self) -> pd.DataFrame:
        """The loadings: a row for each variable, and a column for each component."""
        return pd.DataFrame(self._rotation, self._variables, self._names, copy=False)

    @component
    def center(self) -> pd.Series | bool:
        """What was subtracted from each variable, or False."""
        return False if self._center is None else series(self._center, self._variables)

    @component
    def scale(self) -> pd.Series | bool:
        """What each variable was divided by, or False."""
        return False if self._scale is None else series(self._scale, self._variables)

    @component
    def x(self) -> pd.DataFrame | Floats | None:
        """The rows' scores: a frame if the input has an index. None without ``retx``."""
        return None if self._scores is None else self._by_component(self._scores, self._rows)

    @overload
    def predict(self, newdata: pd.DataFrame | pd.Series) -> pd.DataFrame: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, newdata: object) -> Floats: ...
    def predict(self, newdata: Any) -> Any:
        """Return the scores of new rows, whose columns are matched by name if both have names."""
        table = read_table(newdata, "newdata", like=self._schema)
        rows = table.variables.T - (0 if self._center is None else self._center)
        rows /= 1 if self._scale is None else self._scale
        return self._by_component(rows @ self._rotation, table.rows)

    def summary(self) -> "PrcompSummary":
        """Return each component's share of the variance."""
        with np.errstate(invalid="ignore"):
            shares = self.sdev**2 / (self.sdev**2).sum()
        rounded = [[round_like_r(share, 5) for share in row] for row in (shares, shares.cumsum())]
        return PrcompSummary(np.vstack([self.sdev, *rounded]), self._rotation.shape[1])

    def _notes(self) -> dict[str, Any]:
        return {"rows": self._rows, "schema": self._schema, "whole": self._whole}

    @classmethod
    def _from_r(cls, saved: Saved) -> Self:
        rotation = saved.numbers("rotation", None, None)
        p, k = rotation.shape
        center, scale = (
            saved.numbers(n, p) if saved[n].kind != "logical" else None for n in ("center", "scale")
        )
        scores = saved.numbers("x", None, k) if "x" in saved else None
        rows = saved.rows(0 if scores is None else len(scores), dimension_names(saved["x"])[0])
        schema = saved.schema(p, dimension_names(saved["rotation"])[0])
        return cls(
            rows,
            schema,
            saved.numbers("sdev", None),
            rotation,
            center,
            scale,
            scores,
            saved.notes.get("whole"),
        )

    def _without_rows(self) -> Self:
        return self._with(
            _scores=None,
            _whole=self._whole and (self._whole[0], np.empty(0)),
            _rows=Names.numbered(0),
        )

    def _decomposition(self) -> Decomposition:
        variances, vectors, scores = self.sdev**2, self._rotation, self._scores
        if vectors.shape[1] < variances.size:
            return Decomposition(variances, vectors, scores, *(self._whole or (None, None)))
        squares = None if scores is None else np.square(scores).sum(axis=1)
        return Decomposition(variances, vectors, scores, np.sqrt(vectors**2 @ variances), squares)

    @property
    def _variables(self) -> pd.Index:
        return self._schema.names.index

    @property
    def _names(self) -> pd.Index:
        return dimensions("PC", self._rotation.shape[1])

    @property
    def _score_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.x, columns=self._names)

    def _by_component(self, scores: Floats, rows: Names) -> Any:
        return rows.carrying(scores, columns=self._names)

    def _lines(self, limit: Limit) -> list[str]:
        p, k = self._rotation.shape
        names = self._schema.names.in_r
        return [
            f"Standard deviations (1, .., p={self.sdev.size}):",
            *number_vector(self.sdev, limit=limit),
            "",
            f"Rotation (n x k) = ({p} x {k}):",
            *number_matrix(list(self._rotation.T), names, dimensions("PC", k), limit),
        ]


class PrcompSummary(Result):
    """The summary of a `Prcomp` or a `Princomp`.

    Examples
    --------
    >>> rc.prcomp(rc.data("USArrests"), scale_=True).summary().importance["PC1"].round(2).tolist()
    [1.57, 0.62, 0.62]
    """

    _importance: Floats
    _kept: int
    _prefix: str = "PC"
    _digits: int = 4

    @component
    def importance(self) -> pd.DataFrame:
        """The standard deviations and shares of the variance; for `prcomp`, to five decimals."""
        names = dimensions(self._prefix, self._importance.shape[1])
        return pd.DataFrame(self._importance, _IMPORTANCE, names, copy=False)

    def _lines(self, limit: Limit) -> list[str]:
        p, k = self._importance.shape[1], self._kept
        which = f"first k={k} (out of {p}) " if k < p else ""
        columns, names = list(self._importance.T[:k]), dimensions(self._prefix, k)
        return [
            f"Importance of {which}components:",
            *number_matrix(columns, _IMPORTANCE, names, limit, nan="NaN", digits=self._digits),
        ]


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


class PCAResult(Components):
    """Principal components, under the names of FactoMineR's ``PCA``.

    Examples
    --------
    >>> rc.PCA(rc.data("USArrests")).eig["eigenvalue"].round(2).tolist()
    [2.48, 0.99, 0.36, 0.17]
    """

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


def eigenvalue_table(variances: Floats, prefix: str, names: tuple[str, ...]) -> pd.DataFrame:
    """Tabulate the variances, their percentages and the running total of those."""
    shares = 100 * variances / variances.sum()
    return pd.DataFrame(
        np.transpose([variances, shares, shares.cumsum()]), dimensions(prefix, shares.size), names
    )


class Cmdscale(Listed):
    """The list that `cmdscale` returns when asked for more than the points.

    Attributes
    ----------
    points : pandas.DataFrame or ndarray
    eig, x : ndarray or None
        All the eigenvalues, and the doubly centred squared distances.
    ac : float
        The constant that was added.
    GOF : ndarray
        The kept eigenvalues' share of the sizes of all, and of the positive ones.

    Examples
    --------
    >>> rc.cmdscale(rc.dist(rc.data("USArrests")), eig=True).GOF.round(3)
    array([0.993, 0.993])
    """

    points: pd.DataFrame | Floats
    eig: Floats | None
    x: Floats | None
    ac: float
    GOF: Floats

    def _has(self, name: str) -> bool:
        return True
