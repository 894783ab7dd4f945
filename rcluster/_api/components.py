"""``princomp``, FactoMineR's ``PCA``, and factoextra's tables of any principal components."""

from typing import Any

import numpy as np
import pandas as pd

from rcluster._algorithms.components import decomposition
from rcluster._inputs.public import current_call, public, synonym
from rcluster._inputs.signatures import Count
from rcluster._inputs.table import Table, read_table
from rcluster._inputs.value_checks import check_complete, check_values
from rcluster._r_objects.conversion import by_column_name
from rcluster._rbase.summation import one_pass_means
from rcluster._results.components import Components, PcaTables, eigenvalue_table
from rcluster._results.pca import PCAResult
from rcluster._results.prcomp import Prcomp
from rcluster._results.princomp import Princomp
from rcluster._runtime.arrays import Floats
from rcluster._runtime.conditions import DiffersFromR, RWarning, warn, warn_of_repair
from rcluster._runtime.options import settings

_LEAST_SCALE = 1e-16
_ROW_TABLES = ("coord", "cos2", "contrib")
_OF_PCA = (
    "eig",
    *(f"{side}${name}" for side in ("var", "ind") for name in _ROW_TABLES),
    "var$cor",
    "ind$dist",
)


@public("FactoMineR", tolerance=1e-8, compared=_OF_PCA)
def PCA(X: Any, scale_unit: bool = True, ncp: Count = 5, *, graph: bool = True) -> PCAResult:
    """Find principal components, with the result of FactoMineR's ``PCA``.

    Parameters
    ----------
    X : array-like of shape (n, n_variables)
        A missing value becomes its column's mean, with a warning.
    scale_unit : bool
        Whether to divide by the standard deviations, which have the divisor n.
    ncp : int
        The most components to keep.
    graph : bool
        Has no effect: `fviz_pca_ind` and `fviz_pca_var` give the figures.

    Returns
    -------
    PCAResult

    Examples
    --------
    >>> rc.PCA(rc.data("USArrests"), ncp=2).ind.coord.loc["Alabama"].round(2).tolist()
    [0.99, -1.13]
    """
    table = read_table(X, "X")
    if check_values(table, squared=True, name="X"):
        warn(
            "Missing values are imputed by the mean of the variable: you should use the imputePCA "
            "function of the missMDA package",
            RWarning,
        )
        means = np.broadcast_to(one_pass_means(table.variables)[:, None], table.variables.shape)
        np.copyto(table.variables, means, where=np.isnan(table.variables))
        check_complete(table, "X")
    centre, scale = _centred(table, "X")
    if scale_unit and centre[scale == 0].any():
        constant = table.schema.names.describe(np.flatnonzero(scale == 0), "column")
        warn(
            f"Constant, and so left at 0: {constant}. R can scale up the rounding in its mean.",
            DiffersFromR,
        )
    scale = np.where(scale_unit & (scale > _LEAST_SCALE), scale, 1)
    p, count = len(scale), min(table.n - 1, len(scale))
    is_signed = min(ncp, count) > 1 or p >= table.n
    whole = decomposition(
        table.variables / scale[:, None],
        table.n,
        min(ncp, count),
        _column_sums if is_signed else None,
    )
    return PCAResult(
        table.rows,
        table.schema,
        whole._replace(variances=whole.variances[:count]),
        centre,
        scale,
        scale_unit,
    )


@public("stats", tolerance=1e-8, names_columns=True)
def princomp(x: Any, cor: bool = False, scores: bool = True) -> Princomp:
    """Find principal components with the divisor n, as R's ``princomp`` does.

    Parameters
    ----------
    x : array-like of shape (n, n_variables)
    cor : bool
        Whether to scale the variables.
    scores : bool
        Has no effect: the scores are always kept.

    Returns
    -------
    Princomp

    Examples
    --------
    >>> rc.princomp(rc.data("USArrests"), cor=True).scores.loc["Alabama"].round(2).tolist()
    [0.99, 1.13, 0.44, 0.16]
    """
    check_complete(table := read_table(x), "x")
    if table.n < len(table.columns):
        raise ValueError("'princomp' can only be used with more units than variables")
    centre, scale = _centred(table, "x")
    if cor and not scale.all():
        constant = table.schema.names.describe(np.flatnonzero(scale == 0), "column")
        raise ValueError(f"cannot use 'cor = TRUE' with a constant variable: {constant}")
    scale = scale if cor else np.ones(scale.size)
    whole = decomposition(
        table.variables / scale[:, None], table.n, scale.size, lambda vectors: vectors[0]
    )
    fit = Prcomp(
        table.rows,
        table.schema,
        np.sqrt(whole.variances),
        whole.vectors,
        centre,
        scale,
        whole.scores,
        None,
    )
    return Princomp(table.rows, table.schema, fit, _call=current_call())


def _column_sums(vectors: Floats) -> Floats:
    return vectors.sum(axis=0)


def _centred(table: Table, name: str) -> tuple[Floats, Floats]:
    """Centre `table` in place; return its means, and its deviations with the divisor n."""
    variables = table.variables
    is_constant = np.ptp(variables, axis=1) == 0
    if is_constant.all():
        raise ValueError(f"'{name}' has no components, as its rows are all the same")
    centre = np.where(is_constant, variables[:, 0], one_pass_means(variables))
    variables -= centre[:, None]
    return centre, np.sqrt(np.square(variables).mean(axis=1))


@public(
    "factoextra",
    tolerance=1e-9,
    compared=("eigenvalue", "variance.percent", "cumulative.variance.percent"),
    theirs=by_column_name,
)
def get_eig(X: Components) -> pd.DataFrame:
    """Tabulate the variance of each principal component, as factoextra's ``get_eig`` does.

    Parameters
    ----------
    X : result of prcomp, princomp or PCA

    Returns
    -------
    pandas.DataFrame
        ``eigenvalue``, ``variance.percent`` and ``cumulative.variance.percent``.

    Examples
    --------
    >>> rc.get_eig(rc.PCA(rc.data("USArrests")))["variance.percent"].round().tolist()
    [62.0, 25.0, 9.0, 4.0]
    """
    names = "eigenvalue", "variance.percent", "cumulative.variance.percent"
    return eigenvalue_table(components_in(X, "X")._decomposition().variances, "Dim.", names)


get_eigenvalue = synonym(get_eig, "get_eigenvalue")


@public("factoextra", tolerance=1e-8, compared=(*_ROW_TABLES, "cor"))
def get_pca_var(res_pca: Components) -> PcaTables:
    """Relate the variables to the components, as factoextra's ``get_pca_var`` does.

    Parameters
    ----------
    res_pca : result of prcomp, princomp or PCA

    Returns
    -------
    PcaTables

    Examples
    --------
    >>> rc.get_pca_var(rc.PCA(rc.data("USArrests"))).cor["Dim.1"].round(2).tolist()
    [0.84, 0.92, 0.44, 0.86]
    """
    return tables_of(components_in(res_pca, "res_pca"), of_rows=False, uses_cos2=True)


@public("factoextra", tolerance=1e-8, compared=_ROW_TABLES)
def get_pca_ind(res_pca: Components) -> PcaTables:
    """Relate the rows to the components, as factoextra's ``get_pca_ind`` does.

    Parameters
    ----------
    res_pca : result of prcomp, princomp or PCA

    Returns
    -------
    PcaTables
        On the input's index.

    Examples
    --------
    >>> rc.get_pca_ind(rc.PCA(rc.data("USArrests"))).contrib["Dim.1"].idxmax()
    'Florida'
    """
    return tables_of(components_in(res_pca, "res_pca"), of_rows=True, uses_cos2=True)


def components_in(given: Any, name: str) -> Components:
    """Accept principal components."""
    if not isinstance(given, Components):
        raise TypeError(
            f"'{name}' must be a result of prcomp, princomp or PCA, not a {type(given).__name__}"
        )
    return given


def tables_of(fit: Components, of_rows: bool, uses_cos2: bool) -> PcaTables:
    """Return the tables under the `r_faults` in force, and say where R's are others."""
    right = as_in_r = fit._decomposition()
    if isinstance(fit, PCAResult):
        return fit._tables(of_rows)
    is_cut = right.vectors.shape[1] < right.variances.size
    if of_rows and is_cut and right.scores is not None:
        as_in_r = right._replace(squares=np.square(right.scores).sum(axis=1))
        change = "cos2 is a share of each row's whole length; R counts only the components kept."
    elif not of_rows and (right.spreads is None or not np.allclose(right.spreads, 1, 1e-10, 0)):
        as_in_r = right._replace(spreads=np.ones(len(right.vectors)))
        change = "cor and cos2 are correlations; R takes each variable's variance to be 1."
    if is_cut and not of_rows:
        warn(
            "Each coordinate uses its own component's variance; R mixes in those dropped.",
            DiffersFromR,
        )
    if as_in_r is not right and uses_cos2 and not settings.r_faults:
        warn_of_repair(change)
    return fit._tables(of_rows, as_in_r if settings.r_faults else right)
