"""R's ``scale``."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from rcluster._algorithms.scaling import Scaling, extremes_of
from rcluster._inputs.names import Names, describe_column, one_for_each_column
from rcluster._inputs.public import public
from rcluster._inputs.table import Table, read_table
from rcluster._r_objects.conversion import matrix
from rcluster._r_objects.values import RValue, numbers
from rcluster._rbase.summation import one_pass_means, root_mean_squares
from rcluster._runtime.arrays import Floats

_LEAST_SCALE = 1e-155  # below it, squares lose their digits


_Amounts: TypeAlias = bool | ArrayLike


def _in_r(scaled: Any) -> RValue:
    is_named = isinstance(scaled, pd.DataFrame) and Names.of(scaled.columns).is_named
    return matrix(scaled) if is_named else numbers(scaled)  # arrays carry no attributes


@overload
def scale(x: pd.Series, center: _Amounts = ..., scale: _Amounts = ...) -> pd.Series: ...  # type: ignore[overload-overlap]
@overload
def scale(  # type: ignore[overload-overlap]
    x: NDArray[Any] | Sequence[Any], center: _Amounts = ..., scale: _Amounts = ...
) -> Floats: ...
@overload
def scale(x: object, center: _Amounts = ..., scale: _Amounts = ...) -> pd.DataFrame: ...
@public("base", ours=_in_r)
def scale(x: Any, center: _Amounts = True, scale: _Amounts = True) -> Any:
    """Centre and scale the columns of `x`, to the last bit as R's ``scale`` does.

    Missing values are skipped. A constant column becomes NaN, as in R.

    Parameters
    ----------
    x : array-like of shape (n, n_variables) or (n,)
    center : bool or array-like of shape (n_variables,)
        True subtracts the column means.
    scale : bool or array-like of shape (n_variables,)
        True divides by the root mean squares (divisor n - 1) of the columns as they then are:
        their standard deviations if they were centred.

    Returns
    -------
    DataFrame, Series or ndarray
        Of the same shape and labels as `x`. A pandas object holds the numbers that were used in
        ``.attrs["scaled:center"]`` and ``.attrs["scaled:scale"]``.

    Examples
    --------
    >>> rc.scale([1, 2, 3])
    array([-1.,  0.,  1.])
    """
    table = read_table(x)
    used = scale_in_place(table, center, scale)
    variables, names = table.variables, table.schema.names
    if not (table.rows.is_labelled or names.is_labelled):
        is_vector = len(names) == 1 and np.ndim(x) == 1
        return variables[0] if is_vector else np.ascontiguousarray(variables.T)
    scaled: pd.Series | pd.DataFrame
    if isinstance(x, pd.Series):
        scaled = pd.Series(variables[0], table.rows.index, name=x.name, copy=False)
    else:
        scaled = pd.DataFrame(variables.T, table.rows.index, names.index, copy=False)
    scaled.attrs = {f"scaled:{name}": amounts.tolist() for name, amounts in used.items()}
    return scaled


def read_standardised(x: Any, stand: bool) -> tuple[Table, Scaling | None]:
    """Read rows, and with `stand` apply `scale` to them."""
    table = read_table(x)
    if not stand:
        return table, None
    extremes = extremes_of(table.variables)
    scaling = Scaling(**scale_in_place(table, True, True), extremes=extremes)
    return replace(table, has_integer_type=False), scaling


def scale_in_place(table: Table, center: _Amounts, scale: _Amounts) -> dict[str, Floats]:
    """Do what `scale` does to `table`; return the "center" and the "scale" that were used."""
    variables, used = table.variables, {}
    steps = (
        ("center", center, one_pass_means, np.subtract),
        ("scale", scale, root_mean_squares, np.divide),
    )
    with np.errstate(all="ignore"):
        for name, given, estimate, operation in steps:
            is_switch = isinstance(given, bool | np.bool_)
            if not is_switch or given:
                used[name] = (
                    estimate(variables)
                    if is_switch
                    else _by_column(name, given, table.schema.names)
                )
                if is_switch and name == "scale":
                    _check_scales(table, used[name])
                operation(variables, used[name][:, None], out=variables)
    return used


def _check_scales(table: Table, scales: Floats) -> None:
    for j in np.flatnonzero((scales < _LEAST_SCALE) | np.isinf(scales)).tolist():
        if 0 < np.fmax.reduce(np.abs(table.variables[j])) < np.inf:
            column = describe_column(table.schema.names, j, "x")
            raise ValueError(f"the squares of {column} overflow or vanish; change its unit")


def _by_column(name: str, given: Any, columns: Names) -> Floats:
    amounts = one_for_each_column(name, given, columns)
    if amounts.size != len(columns):
        raise ValueError(f"length of '{name}' must equal the number of columns of 'x'")
    return amounts
