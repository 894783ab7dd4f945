"""Saying what kind of difference there is, and where."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rcluster._inputs.arguments import listing
from rcluster._inputs.names import describe_rows
from rcluster.validate._values import Difference, RValue

_ROUNDING = 1e-9


def component_table(ours: RValue, found: Sequence[Difference], also: Sequence[str]) -> pd.DataFrame:
    """Tabulate `found` by the components of `ours`, and by the things checked beside them."""
    components = {f"value${name}": name for name in ours.names} if ours.kind == "list" else {}
    names = (components or {"value": "value"}) | {name: name for name in also}
    rows: dict[str, list[float]] = {name: [] for name in names.values()}
    for difference in found:
        path = "$".join(difference.path.split("@")[0].split("[")[0].split("$")[:2])
        rows.setdefault(names.get(path, path.split("$")[0]), []).append(difference.size)
    table = {
        name: (not sizes, np.fmax.reduce(sizes) if sizes else np.nan)
        for name, sizes in rows.items()
    }
    return pd.DataFrame.from_dict(table, "index", columns=["identical", "largest difference"])


def explain(
    ours: RValue, theirs: RValue, found: Sequence[Difference], index: pd.Index | None
) -> str:
    """Explain differences that no known fault of R accounts for."""
    mine, other = _labels(ours), _labels(theirs)
    if mine is not None and other is not None and mine.size == other.size and (mine != other).any():
        counts = pd.crosstab(mine, other)
        renamed = counts.idxmax(axis=1)
        moved = np.flatnonzero(renamed[mine].to_numpy() != other)
        if moved.size == 0 and renamed.is_unique:
            pairs = ", ".join(f"{a:g} is {b:g}" for a, b in renamed.items() if a != b)
            return f"The same partition under other labels: {pairs} in R."
        moved = moved if moved.size else np.flatnonzero(mine != other)
        rows = describe_rows(pd.RangeIndex(mine.size) if index is None else index, moved)
        return f"A real difference: {moved.size} of {mine.size} rows are grouped otherwise: {rows}."
    numeric = [difference for difference in found if difference.path.startswith("value")]
    if numeric and all(difference.relative < _ROUNDING for difference in numeric):
        return (
            "The numbers differ only in their last digits. R and pandas can read a decimal from a "
            "file one bit apart, and R's last bits differ between processors."
        )
    return f"A real difference, in {listing(list(dict.fromkeys(d.path for d in found)))}."


def _labels(value: RValue) -> np.ndarray | None:
    for name in ("clustering", "cluster"):
        if value.kind == "list" and name in value.names:
            value = value[name]
    is_labels = value.kind == "integer" and "dim" not in value.attributes
    return value.data if is_labels else None
