"""Saying what kind of difference there is, and where."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rcluster._inputs.arguments import listing
from rcluster._inputs.names import Names
from rcluster._r_objects.values import RValue
from rcluster.validate._differences import Difference

_ROUNDING = 1e-9


def component_table(
    ours: RValue, theirs: RValue, found: Sequence[Difference], also: Sequence[str]
) -> pd.DataFrame:
    """Tabulate `found` by the components that were compared, and by the things checked beside."""
    by_component = ours.kind == theirs.kind == "list"
    parts = zip(ours.names if by_component else [], ours.data if by_component else [], strict=False)
    compared = [name for name, part in parts if part.kind != "opaque"] or ["value"]
    rows: dict[str, list[float]] = {name: [] for name in (*compared, *also)}
    for difference in found:
        subject = re.split(r"[$@[]", difference.path)[0]
        name = difference.component if subject == "value" else None
        rows.setdefault(name or subject, []).append(difference.size)
    table = {
        name: (not sizes, np.fmax.reduce(sizes) if sizes else np.nan)
        for name, sizes in rows.items()
    }
    return pd.DataFrame.from_dict(table, "index", columns=["identical", "largest difference"])


def explain(ours: RValue, theirs: RValue, found: Sequence[Difference], rows: Names | None) -> str:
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
        which = (rows or Names.numbered(mine.size)).describe(moved)
        return (
            f"A real difference: {moved.size} of {mine.size} rows are grouped otherwise: {which}."
        )
    if all(re.search(r"@(names|dimnames|row\.names|Labels)", d.path) for d in found):
        return "The numbers agree, but not their names."
    numeric = [difference for difference in found if difference.path.startswith("value")]
    if numeric and all(difference.relative < _ROUNDING for difference in numeric):
        return (
            "The numbers differ only in their last digits. R and pandas can read a decimal from a "
            "file one bit apart, and R's last bits differ between processors."
        )
    return f"A real difference, in {listing(list(dict.fromkeys(d.path for d in found)))}."


def platform_note(r_platform: str, found: Sequence[object]) -> str:
    """Return a sentence to add if there are differences from an R that is not the reference."""
    if not found or "x86_64" in r_platform:
        return ""
    return (
        f" This is R {r_platform}, whose last bits are not those of R on x86-64, which rcluster "
        "follows. That is a likely cause of small differences, and of other choices among ties."
    )


def _labels(value: RValue) -> np.ndarray | None:
    for name in ("clustering", "cluster"):
        if value.kind == "list" and name in value.names:
            value = value[name]
    is_labels = value.kind == "integer" and "dim" not in value.attributes
    return value.data if is_labels else None
