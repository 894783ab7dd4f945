"""Checks on the values of a table, before any distances are computed from it."""

import math

import numpy as np

from rcluster._algorithms.scaling import extremes_of
from rcluster._inputs.names import Names
from rcluster._inputs.table import Table
from rcluster._runtime.arrays import Bools, Ints

_GREATEST_TERM = 1e300  # leaves room to add terms up


def check_values(table: Table, squared: bool, name: str = "x") -> bool:
    """Refuse values whose distances would be meaningless; return whether any is missing."""
    if check_powers(table, 2 if squared else 1, name):
        return False
    if (infinite := np.isinf(table.variables)).any():
        raise ValueError(f"'{name}' holds infinite values, in {locate(table, infinite)}")
    return True


def check_powers(table: Table, power: float | None, name: str = "x") -> bool:
    """Refuse finite gaps that cannot be raised to `power`; return whether all values are finite."""
    values = table.variables
    lows, highs = values.min(axis=1), values.max(axis=1)
    if not (all_finite := math.isfinite(lows.min()) and math.isfinite(highs.max())):
        lows, highs = extremes_of(np.where(np.isinf(values), np.nan, values)).T
    if power is not None:
        half = float(np.fmax.reduce(highs / 2 - lows / 2, initial=0))  # halves cannot overflow
        check_spread(2 * half, power, name)
    return all_finite


def check_spread(spread: float, power: float, name: str) -> None:
    """Refuse values whose widest range, raised to `power`, overflows or loses its digits."""
    limit = _GREATEST_TERM ** (1 / power)
    if spread > limit:
        raise ValueError(f"'{name}' spans {spread:.0e}, so its distances overflow; rescale it")
    if power > 1 and 0 < spread < 1 / limit:
        raise ValueError(f"'{name}' spans only {spread:.0e}, so its distances vanish; rescale it")


def check_complete(table: Table, name: str, squared: bool = True) -> None:
    """Like `check_values`, but also refuse missing values."""
    if check_values(table, squared, name):
        missing = np.isnan(table.variables)
        if (empty := np.flatnonzero(missing.all(axis=1))).size:
            raise ValueError(
                f"'{name}' has missing values: {describe_empty(table.schema.names, empty)}"
            )
        raise ValueError(
            f"'{name}' has missing values, in {locate(table, missing)}; "
            "drop those rows (dropna) or fill them in. pam and clara accept them"
        )


def describe_empty(columns: Names, empty: Ints) -> str:
    """Say that the `empty` columns have no values, with the likely causes."""
    verb, them = ("is", "it") if len(empty) == 1 else ("are", "them")
    return (
        f"{columns.describe(empty, 'column')} {verb} empty, as after a comma at the end of each "
        f'line or the scaling of a constant; dropna(axis=1, how="all") drops {them}'
    )


def locate(table: Table, faulty: Bools) -> str:
    """Name the columns and rows in which `faulty`, shaped like the variables, holds."""
    columns = table.schema.names.describe(np.flatnonzero(faulty.any(axis=1)), "column")
    return f"{columns}, {table.rows.describe(np.flatnonzero(faulty.any(axis=0)))}"


def incomparable_rows(table: Table) -> str:
    """Name two rows that have no variable in common, or one that has no values at all."""
    patterns, rows = np.unique(~np.isnan(table.variables.T), axis=0, return_index=True)
    if not patterns[0].any():
        empty = np.flatnonzero(np.isnan(table.variables).all(axis=0))
        return f"there are no values in {table.rows.describe(empty)}"
    partners = (rows[~(patterns & pattern).any(axis=1)] for pattern in patterns)
    pair = next([row, others[0]] for row, others in zip(rows, partners, strict=True) if others.size)
    return f"{table.rows.describe(np.sort(pair))} have no variable in common"
