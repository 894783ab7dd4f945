"""R's layout for the distances between objects."""

import numpy as np
import pandas as pd

from rcluster._algorithms.distance.spaces import first_pair
from rcluster._printing.matrices import cell_matrix
from rcluster._printing.numbers import common_format
from rcluster._printing.vectors import Limit
from rcluster._runtime.arrays import Floats


def triangle_lines(
    values: Floats, names: pd.Index, diag: bool, upper: bool, limit: Limit
) -> list[str]:
    """Lay out condensed `values` below the diagonal, and on or above it if asked to."""
    n = len(names)
    # The columns that can be shown begin in the first rows of the condensed order.
    leading = values[: first_pair(n, min(n, limit.lines))]
    number_format = common_format(np.append(leading, 0.0))
    skipped = 0 if diag or upper else 1

    def cells(column: int, count: int) -> list[str]:
        rows = np.arange(skipped, skipped + count)
        low, high = np.minimum(rows, column), np.maximum(rows, column)
        entries = np.where(low < high, values[first_pair(n, low) + high - low - 1], 0)
        shown = np.where(rows == column, diag, upper | (rows > column))
        texts = np.full(count, " " * number_format.width, object)
        texts[shown] = number_format.render(entries[shown])
        return list(texts)

    size = n - skipped
    return cell_matrix(cells, (size, size), names[skipped:], names[:size], limit)
