"""R's layout for matrices. Every function returns lines."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from numpy.typing import NDArray

from rcluster._printing.numbers import common_formats
from rcluster._printing.strings import encode, justified, widest
from rcluster._printing.vectors import LINE_WIDTH, MAX_PRINT, R_LIMIT, Limit, Names


def number_matrix(
    columns: Sequence[NDArray[Any]],
    row_names: Names | None,
    column_names: Names | None,
    limit: Limit = R_LIMIT,
    nan: str = "NA",
    digits: int = 7,
) -> list[str]:
    """Lay out columns of numbers, each in a format of its own."""
    shown = columns if limit is R_LIMIT else [c[: limit.lines] for c in columns[: limit.entries]]
    formats = common_formats(shown, digits, nan)

    def cells(column: int, rows: int) -> list[str]:
        return formats[column].render(columns[column][:rows])

    return cell_matrix(cells, (len(columns[0]), len(columns)), row_names, column_names, limit)


def cell_matrix(
    cells: Callable[[int, int], list[str]],
    shape: tuple[int, int],
    row_names: Names | None,
    column_names: Names | None,
    limit: Limit = R_LIMIT,
    right: bool = True,
) -> list[str]:
    """Lay out a matrix in blocks of columns; ``cells(column, rows)`` writes a column's top."""
    n_rows, n_columns = shape
    columns_shown = min(n_columns, limit.entries)
    rows_shown = min(n_rows, MAX_PRINT // columns_shown, limit.lines)
    if row_names is None:
        margin = len(f"[{n_rows + 1},]")
        labels = [f"[{row + 1},]".rjust(margin) for row in range(rows_shown)]
    else:
        names = encode(islice(row_names, limit.lines))
        margin = widest(names)
        labels = justified(names[:rows_shown], margin, right=False)
    headers = (
        [f"[,{j + 1}]" for j in range(n_columns)] if column_names is None else encode(column_names)
    )

    blocks: list[list[list[str]]] = []
    used = LINE_WIDTH
    for column, header in enumerate(headers[:columns_shown]):
        texts = [header, *cells(column, rows_shown)]
        width = widest(texts)
        if used + 1 + width >= LINE_WIDTH:
            if blocks and (len(blocks) + 1) * (rows_shown + 1) > limit.lines:
                columns_shown = column
                break
            blocks.append([[" " * margin, *labels]])
            used = margin
        blocks[-1].append(justified(texts, width, right))
        used += 1 + width
    lines = [" ".join(row) for block in blocks for row in zip(*block, strict=True)]

    counts = {"row": n_rows - rows_shown, "column": n_columns - columns_shown}
    omitted = [f"{count} {noun}{'s' * (count > 1)}" for noun, count in counts.items() if count]
    return [*lines, limit.note.format(" and ".join(omitted))] if omitted else lines
