"""Checks on the values of a table, before any distances are computed from it."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rcluster._inputs.names import describe_columns, describe_rows
from rcluster._inputs.table import Table
from rcluster._runtime.arrays import Bools
from rcluster._runtime.conditions import RWarning, warn

# Outside these spreads, squared differences overflow or lose their digits to underflow.
_LEAST_SPREAD, _GREATEST_SPREAD = 1e-150, 1e150


def check_values(table: Table, squared: bool, name: str = "x") -> bool:
    """Refuse values whose distances would be meaningless; return whether any is missing."""
    variables = table.variables
    lows, highs = variables.min(axis=1), variables.max(axis=1)
    has_missing = math.isnan(lows.max())
    if has_missing:
        lows, highs = np.fmin.reduce(variables, axis=1), np.fmax.reduce(variables, axis=1)
    spreads = [high - low for low, high in zip(lows.tolist(), highs.tolist(), strict=True)]
    spread = max((s for s in spreads if s == s), default=0.0)
    if np.isinf(lows).any() or np.isinf(highs).any():
        raise ValueError(f"'{name}' holds infinite values, in {locate(table, np.isinf(variables))}")
    check_spread(spread, squared, name)
    return has_missing


def check_powers(table: Table, power: float) -> bool:
    """Refuse finite gaps that cannot be raised to `power`; return whether all values are finite."""
    values = table.variables
    lows, highs = values.min(axis=1), values.max(axis=1)
    all_finite = bool(np.isfinite([lows, highs]).all())
    if not all_finite:
        finite = np.isfinite(values)
        lows = values.min(axis=1, where=finite, initial=np.inf)
        highs = values.max(axis=1, where=finite, initial=-np.inf)
    spread = 2 * float((highs / 2 - lows / 2).max())
    if power > 1 and spread > 0 and abs(math.log(spread)) * power > 2 * math.log(_GREATEST_SPREAD):
        fate = "overflow" if spread > 1 else "vanish"
        raise ValueError(f"'x' spans {spread:.0e}, so its distances {fate}; rescale it")
    return all_finite


def check_spread(spread: float, squared: bool, name: str) -> None:
    """Refuse values whose widest range is `spread` if their distances cannot be computed."""
    if spread > (_GREATEST_SPREAD if squared else _GREATEST_SPREAD**2):
        raise ValueError(f"'{name}' spans {spread:.0e}, so its distances overflow; rescale it")
    if squared and 0 < spread < _LEAST_SPREAD:
        raise ValueError(f"'{name}' spans only {spread:.0e}, so its distances vanish; rescale it")


def check_complete(table: Table, name: str, squared: bool = True) -> None:
    """Like `check_values`, but also refuse missing values."""
    if check_values(table, squared, name):
        raise ValueError(
            f"'{name}' has missing values, in {locate(table, np.isnan(table.variables))}; "
            "drop those rows (dropna) or fill them in. pam and clara accept them"
        )


def locate(table: Table, faulty: Bools) -> str:
    """Name the columns and rows in which `faulty`, shaped like the variables, holds."""
    columns = describe_columns(table.schema.names, np.flatnonzero(faulty.any(axis=1)))
    return f"{columns}, {describe_rows(table.index, np.flatnonzero(faulty.any(axis=0)))}"


def incomparable_rows(table: Table) -> str:
    """Name two rows that have no variable in common, or one that has no values at all."""
    patterns, rows = np.unique(~np.isnan(table.variables.T), axis=0, return_index=True)
    if not patterns[0].any():
        empty = np.flatnonzero(np.isnan(table.variables).all(axis=0))
        return f"there are no values in {describe_rows(table.index, empty)}"
    partners = (rows[~(patterns & pattern).any(axis=1)] for pattern in patterns)
    pair = next([row, others[0]] for row, others in zip(rows, partners, strict=True) if others.size)
    return f"{describe_rows(table.index, np.sort(pair))} have no variable in common"


def warn_if_distances(table: Table, advice: str) -> None:
    """Warn if the rows form a symmetric, non-negative matrix with a zero diagonal."""
    matrix = table.variables
    if (
        len(matrix) == table.n > 2
        and not matrix.diagonal().any()
        and 0 == matrix.min() < matrix.max()
        and np.allclose(matrix, matrix.T, atol=0)
    ):
        warn(f"'x' looks like a distance matrix but is taken as rows of data; {advice}")


def warn_of_binary_columns(table: Table, numeric: Iterable[int]) -> None:
    """Give the warning of R's ``daisy`` about numeric columns with just two values."""
    if table.n > 9:
        binary = [str(j + 1) for j in numeric if pd.Series(table.variables[j]).nunique() == 2]
        if binary:
            warn(f"binary variable(s) {', '.join(binary)} treated as interval scaled", RWarning)
