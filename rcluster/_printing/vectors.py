"""R's layouts for vectors. Every function returns lines."""

import sys
from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any, NamedTuple

from numpy.typing import NDArray

from rcluster._printing.numbers import format_numbers
from rcluster._printing.strings import encode, justified, widest

LINE_WIDTH = 80
MAX_PRINT = 99_999

Names = Collection[object]


class Limit(NamedTuple):
    """How much of a long vector or matrix is shown, and how the rest is announced."""

    entries: int
    whole_up_to: int
    note: str
    lines: int = sys.maxsize  # of each vector or matrix


R_LIMIT = Limit(
    MAX_PRINT, MAX_PRINT + 1, """ [ reached 'max' / getOption("max.print") -- omitted {} ]"""
)
REPR_LIMIT = Limit(1000, 1000, " [ omitted {}; print() shows more ]", 100)


def number_vector(
    values: NDArray[Any], names: Names | None = None, limit: Limit = R_LIMIT, nan: str = "NA"
) -> list[str]:
    """Lay out numbers, below their names if they have any."""
    shown, note = _cut(len(values), limit)
    cells = format_numbers(values[:shown], nan=nan)
    if names is None:
        empty = "numeric(0)" if values.dtype.kind == "f" else "integer(0)"
        return (_numbered_cells(cells) or [empty]) + note
    lines = named_cells(cells, encode(islice(names, shown)))
    if len(lines) > limit.lines:
        return number_vector(values, names, _shortened(limit, shown, len(lines)), nan)
    return lines + note


def string_vector(labels: Names, quote: bool, limit: Limit = R_LIMIT) -> list[str]:
    """Lay out labels as a character vector."""
    shown, note = _cut(len(labels), limit)
    cells = encode(islice(labels, shown), quote)
    padded = justified(cells, widest(cells), right=False)
    lines = _numbered_cells(padded) or ["character(0)"]
    if len(lines) > limit.lines:
        return string_vector(labels, quote, _shortened(limit, shown, len(lines)))
    return lines + note


def named_cells(cells: Sequence[str], names: Sequence[str]) -> list[str]:
    """Lay out finished cells in lines that alternate with lines of their names."""
    width = max(widest(cells), widest(names))
    per_line = max(1, LINE_WIDTH // (width + 1))
    both = [justified(texts, width, right=True) for texts in (names, cells)]
    return [
        " ".join(texts[start : start + per_line]) + " "
        for start in range(0, len(cells), per_line)
        for texts in both
    ]


def integer_digest(values: NDArray[Any], names: Names | None) -> list[str]:
    """Describe an integer vector as R's ``str`` does with ``vec.len = 7``."""
    n = len(values)

    def head(texts: list[str]) -> str:
        return f"[1:{n}] " + " ".join(texts) + (" ..." if n > len(texts) else "")

    numbers = head([str(value) for value in values[:18].tolist()])
    if names is None:
        return [" int " + numbers]
    quoted = [
        name if len(name) <= 128 else name[:112] + '"| __truncated__'
        for name in encode(islice(names, 7), quote=True)
    ]
    return [" Named int " + numbers, ' - attr(*, "names")= chr ' + head(quoted)]


def _shortened(limit: Limit, shown: int, lines: int) -> Limit:
    entries = shown * limit.lines // lines
    return limit._replace(entries=entries, whole_up_to=entries)


def _cut(length: int, limit: Limit) -> tuple[int, list[str]]:
    if length <= limit.whole_up_to:
        return length, []
    return limit.entries, [limit.note.format(f"{length - limit.entries} entries")]


def _numbered_cells(cells: Sequence[str]) -> list[str]:
    margin = len(f"[{len(cells)}]")
    per_line = max(1, (LINE_WIDTH - margin) // (widest(cells[:1]) + 1))
    return [
        " ".join([f"[{start + 1}]".rjust(margin), *cells[start : start + per_line]])
        for start in range(0, len(cells), per_line)
    ]
